package postgres

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Answers keeps the first answer to each idempotency key. It encrypts them,
// since an answer may hold a token that is otherwise shown once and never stored.
type Answers struct {
	cipher cipher.AEAD
}

// NewAnswers returns the store, which encrypts under the 32-byte key.
func NewAnswers(key []byte) (Answers, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return Answers{}, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return Answers{cipher: sealer}, err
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
	answer, err := a.cipher.Open(nil, nil, row.Answer, row.Digest)
	if err != nil {
		return nil, fmt.Errorf("decrypt a kept answer: %w", err)
	}
	return &op.Attempt{Owner: owner, Key: key, Digest: row.Digest, At: row.CreatedAt, Answer: answer}, nil
}

// Keep stores an answer under a key that this transaction has claimed.
func (a Answers) Keep(ctx context.Context, attempt op.Attempt) error {
	return tx(ctx).Create(&answerRow{
		Owner: attempt.Owner, Key: attempt.Key, Digest: attempt.Digest, CreatedAt: attempt.At,
		Answer: a.cipher.Seal(nil, nil, attempt.Answer, attempt.Digest),
	}).Error
}
