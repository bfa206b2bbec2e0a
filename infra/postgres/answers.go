package postgres

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/vault"
)

// Answers keeps the first answer to each idempotency key. It encrypts them,
// since an answer may hold a token that is otherwise shown once and never stored.
type Answers struct {
	vault *vault.Vault
}

// NewAnswers returns the store, which encrypts under the 32-byte key, and still reads what is under a retired one.
func NewAnswers(key []byte, retired ...[]byte) (Answers, error) {
	keys, err := vault.New(key, retired...)
	return Answers{vault: keys}, err
}

type answerRow struct {
	Owner     string
	Key       string
	Digest    []byte
	Answer    []byte
	CreatedAt time.Time
}

func (answerRow) TableName() string { return "idempotency_keys" }

// Claim locks the key, and returns the attempt that answered it, if one has.
func (a Answers) Claim(ctx context.Context, owner, key string) (*op.Attempt, error) {
	if err := lockName(ctx, "answer/"+owner+"/"+key); err != nil {
		return nil, err
	}
	var rows []answerRow
	if err := tx(ctx).Where("owner = ? AND key = ?", owner, key).Find(&rows).Error; err != nil || len(rows) == 0 {
		return nil, err
	}
	row := rows[0]
	answer, _, err := a.vault.Open(row.Answer, row.Digest)
	if err != nil {
		return nil, op.Errorf(op.Conflict, "a request with the Idempotency-Key %q was carried out, but its answer went with the server's former secret: do not send it again", key)
	}
	return &op.Attempt{Owner: owner, Key: key, Digest: row.Digest, At: row.CreatedAt, Answer: answer}, nil
}

// Keep stores an answer under a key that this transaction has claimed.
func (a Answers) Keep(ctx context.Context, attempt op.Attempt) error {
	return tx(ctx).Create(&answerRow{
		Owner: attempt.Owner, Key: attempt.Key, Digest: attempt.Digest, CreatedAt: attempt.At,
		Answer: a.vault.Seal(attempt.Answer, attempt.Digest),
	}).Error
}
