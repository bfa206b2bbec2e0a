package op

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"
)

const (
	// AnswerLifetime is how long an idempotency key is honoured: past any sane retry, even over a weekend.
	AnswerLifetime = 7 * 24 * time.Hour

	maxIdempotencyKey = 200
)

// Attempt is a call made under an idempotency key.
type Attempt struct {
	// Owner is the agent's token or the person's membership: callers never share keys.
	Owner string
	Key   string
	// Digest identifies the operation and its arguments.
	Digest []byte
	At     time.Time
	// Answer is the JSON of the first result.
	Answer []byte
}

// Answers keeps the first answer to each idempotency key, in the open transaction.
type Answers interface {
	FormAnswers

	// Claim waits for any concurrent call under the same key, and returns the
	// attempt that answered it, or nil if the key is now this transaction's.
	Claim(ctx context.Context, owner, key string) (*Attempt, error)
	Keep(ctx context.Context, attempt Attempt) error
}

// secretive is an input that holds a password, of which not even a digest may be kept.
type secretive interface {
	// WithoutSecrets returns the rest of the arguments.
	WithoutSecrets() any
}

// claimKey returns the attempt to keep once the call has an answer, or puts
// an earlier answer in out. Without a key it does neither.
func (c *Call) claimKey(ctx context.Context, out any) (attempt *Attempt, replayed bool, err error) {
	if c.form != nil {
		replayed, err = c.claimForm(ctx, out)
		return nil, replayed, err
	}
	key := RequestFrom(ctx).IdempotencyKey
	if key == "" || c.definition.Effect == Reads || c.definition.Audience != Members || c.definition.Downloads() {
		return nil, false, nil
	}
	if err := checkText("Idempotency-Key", key, maxIdempotencyKey); err != nil {
		return nil, false, err
	}
	input := c.input
	if in, ok := input.(secretive); ok {
		input = in.WithoutSecrets()
	}
	arguments, err := json.Marshal(input)
	if err != nil {
		return nil, false, fmt.Errorf("digest the arguments: %w", err)
	}
	if upload := c.definition.Upload; upload != nil {
		arguments = append(arguments, upload.Of(c.input).digest()...)
	}
	digest := sha256.Sum256(append([]byte(c.definition.Name), arguments...))
	attempt = &Attempt{Owner: c.Actor.TokenID, Key: key, Digest: digest[:], At: c.Now}
	if c.Actor.Kind == Person {
		attempt.Owner = c.Actor.MemberID
	}

	first, err := c.runner.ports.Answers.Claim(ctx, attempt.Owner, key)
	switch {
	case err != nil:
		return nil, false, err
	case first == nil:
		return attempt, false, nil
	case !bytes.Equal(first.Digest, attempt.Digest):
		return nil, false, Errorf(Conflict, "the Idempotency-Key %q was used for another request: send a new key, or the same request", key)
	}
	return nil, true, json.Unmarshal(first.Answer, out)
}

func (c *Call) keepAnswer(ctx context.Context, attempt *Attempt, out any) error {
	if attempt == nil && c.form == nil {
		return nil
	}
	answer, err := json.Marshal(out)
	if err != nil {
		return fmt.Errorf("keep the answer: %w", err)
	}
	if c.form != nil {
		return c.keepForm(ctx, answer)
	}
	attempt.Answer = answer
	return c.runner.ports.Answers.Keep(ctx, *attempt)
}
