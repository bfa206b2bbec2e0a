package postgres

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/vault"
)

// Answers keeps the first answer to each idempotency key. It encrypts them,
// since an answer may hold a token that is otherwise shown once and never stored.
type Answers struct {
	vault *vault.Vault
}

// NewAnswers returns a store that encrypts with the 32-byte key. It can still read what a retired key encrypted.
func NewAnswers(key []byte, retired ...[]byte) (Answers, error) {
	keys, err := vault.New(key, retired...)
	return Answers{vault: keys}, err
}

// Claim locks the key, and returns the attempt that answered it, if one has.
func (a Answers) Claim(ctx context.Context, owner, key string) (*op.Attempt, error) {
	Later(ctx, lockName, "answer/"+owner+"/"+key)
	first, err := Find(ctx, func(row Scanner) (op.Attempt, error) {
		found := op.Attempt{Owner: owner, Key: key}
		err := row.Scan(&found.Digest, &found.At, &found.Answer)
		return found, err
	}, "SELECT digest, created_at, answer FROM idempotency_keys WHERE owner = $1 AND key = $2", owner, key)
	if err != nil || first == nil {
		return nil, err
	}
	if first.Answer, _, err = a.vault.Open(first.Answer, first.Digest); err != nil {
		return nil, op.Errorf(op.Conflict, "a request with the Idempotency-Key %q was carried out, but its answer went with the server's former secret: do not send it again", key)
	}
	return first, nil
}

// Keep stores an answer under a key that this transaction has claimed.
func (a Answers) Keep(ctx context.Context, attempt op.Attempt) error {
	Later(ctx, "INSERT INTO idempotency_keys (owner, key, digest, created_at, answer) VALUES ($1, $2, $3, $4, $5)",
		attempt.Owner, attempt.Key, attempt.Digest, attempt.At, a.vault.Seal(attempt.Answer, attempt.Digest))
	return nil
}

type formAnswerRow struct {
	ID        []byte `gorm:"primaryKey"`
	Answer    []byte
	ExpiresAt time.Time
}

func (formAnswerRow) TableName() string { return "form_answers" }

// ClaimForm locks the form's id, and returns its answer if there is one that has not expired.
func (Answers) ClaimForm(ctx context.Context, id []byte, now time.Time) ([]byte, error) {
	// This cannot use LockName, which locks within a team: each submission of a sign-up form runs in a new team.
	if err := Tx(ctx).Exec(`SELECT pg_advisory_xact_lock(hashtextextended(?, 0))`, fmt.Sprintf("form/%x", id)).Error; err != nil {
		return nil, err
	}
	var row formAnswerRow
	err := Tx(ctx).Where("id = ? AND expires_at > ?", id, now).Find(&row).Error
	return row.Answer, err
}

// KeepForm stores the answer to a form that this transaction has claimed, in place of one that has expired.
func (Answers) KeepForm(ctx context.Context, id, sealed []byte, expiresAt time.Time) error {
	return Tx(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(&formAnswerRow{ID: id, Answer: sealed, ExpiresAt: expiresAt}).Error
}
