package op

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/vault"
)

// formLifetime is how long a form's answer is kept: enough for a double click, or a reload after a lost connection.
// It is short because the answer may hold a session.
const formLifetime = 10 * time.Minute

// FormAnswers keeps the first answers of [Repeatable] operations, outside any team, in the open transaction.
type FormAnswers interface {
	// ClaimForm waits for any concurrent call under the id, and returns its sealed answer, or nil if it has none that lasts.
	ClaimForm(ctx context.Context, id []byte, now time.Time) ([]byte, error)
	KeepForm(ctx context.Context, id, sealed []byte, expiresAt time.Time) error
}

// Repeatable gives a console form that is sent again its first answer, for a Staged operation on an account. Such an
// operation has no team to keep its answer in, and uses up what it checks: a link, a code or the old password.
// The handler must call [Answer] once, with the directory open.
//
// The first answer is given with no further proof. That is safe only in the console, whose key is a hash of a random
// nonce and all that was typed. The key is not stored, and the answer is encrypted under it.
func Repeatable[In, Out any](handler Handler[In, Out]) Handler[In, Out] {
	return func(ctx context.Context, call *Call, in In) (out Out, err error) {
		request := RequestFrom(ctx)
		if request.Channel != ChannelConsole || request.IdempotencyKey == "" {
			return handler(ctx, call, in)
		}
		if call.form, err = newSentForm(call.definition.Name, request.IdempotencyKey); err != nil {
			return out, err
		}
		if answered, err := call.findFormAnswer(ctx, &out); err != nil || answered {
			return out, err
		}
		if out, err = handler(ctx, call, in); err == nil {
			return out, nil
		}
		// The first submission may have committed meanwhile, and used up the link, code or password that this one needed.
		if answered, _ := call.findFormAnswer(ctx, &out); answered {
			return out, nil
		}
		return out, err
	}
}

// sentForm finds and opens the answer to one form.
type sentForm struct {
	id    []byte
	vault *vault.Vault
}

func newSentForm(operation, key string) (*sentForm, error) {
	id, secret := sha256.Sum256([]byte("id\n"+operation+"\n"+key)), sha256.Sum256([]byte("secret\n"+operation+"\n"+key))
	sealer, err := vault.New(secret[:])
	return &sentForm{id: id[:], vault: sealer}, err
}

func (c *Call) findFormAnswer(ctx context.Context, out any) (answered bool, err error) {
	err = c.runner.transact(ctx, Access{Directory: true}, "", func(ctx context.Context) (err error) {
		answered, err = c.claimForm(ctx, out)
		return err
	})
	return answered && err == nil, err
}

// claimForm puts the form's first answer in out, if it has one.
func (c *Call) claimForm(ctx context.Context, out any) (answered bool, err error) {
	sealed, err := c.runner.ports.Answers.ClaimForm(ctx, c.form.id, c.Now)
	if err != nil || sealed == nil {
		return false, err
	}
	answer, _, err := c.form.vault.Open(sealed, c.form.id)
	if err != nil {
		return false, fmt.Errorf("open a form's answer: %w", err)
	}
	return true, json.Unmarshal(answer, out)
}

func (c *Call) keepForm(ctx context.Context, answer []byte) error {
	return c.runner.ports.Answers.KeepForm(ctx, c.form.id, c.form.vault.Seal(answer, c.form.id), c.Now.Add(formLifetime))
}
