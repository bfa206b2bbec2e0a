package op_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type noteInput struct {
	op.InBook
	Text string `json:"text"`
}

type noted struct {
	Book  string   `json:"book"`
	Run   int64    `json:"run"`
	Notes []string `json:"notes"`
	op.Receipt
}

// withNote adds an operation that renames its book's currency to the text, records that, and then fails if told to.
func withNote(t *testing.T, effect op.Effect) (*pgtest.Desk, *op.Operation[noteInput, noted]) {
	desk := pgtest.NewReplica(t).NewDesk(t)
	note := op.Define[noteInput, noted](op.Definition{Name: "note", Scope: op.ScopeMemory, Effect: effect})
	var runs atomic.Int64
	op.Handle(desk.Runner, note, func(ctx context.Context, call *op.Call, in noteInput) (noted, error) {
		if in.Text != "look" {
			call.Book.Currency = in.Text
			if err := (teamstore.Books{}).SaveBook(ctx, call.Book); err != nil {
				return noted{}, err
			}
			call.Record(op.Event{Type: "note.made", BookID: call.Book.ID, SubjectID: "note", Value: in.Text})
		}
		if in.Text == "fail" {
			return noted{}, errors.New("the password is hunter2")
		}
		return noted{Book: call.Book.Name, Run: runs.Add(1)}, nil
	})
	return desk, note
}

func currency(t *testing.T, desk *pgtest.Desk) string {
	book, err := team.GetBook.Call(t.Context(), desk.Runner, desk.Owner, op.InBook{})
	require.NoError(t, err)
	return book.Currency
}

func TestAChangeCommitsWithItsEventAndGetsItsReceipt(t *testing.T) {
	t.Parallel()
	desk, note := withNote(t, op.Writes)
	out, err := note.Call(t.Context(), desk.Runner, desk.Owner, noteInput{Text: "EUR"})
	require.NoError(t, err)

	chain := desk.Chain()
	assert.Equal(t, "EUR", currency(t, desk))
	assert.Equal(t, chain[len(chain)-1].Receipt(), out.Receipt)
	assert.Equal(t, "note.made", chain[len(chain)-1].Type)
	assert.Equal(t, []string{}, out.Notes, "a list is never null")
}

func TestAFailureLeavesNothingAndRevealsNothing(t *testing.T) {
	t.Parallel()
	desk, note := withNote(t, op.Writes)
	before := desk.Chain()
	_, err := note.Call(t.Context(), desk.Runner, desk.Owner, noteInput{Text: "fail"})

	assert.Equal(t, op.Internal, op.AsError(err).Code)
	assert.NotContains(t, op.AsError(err).Message, "hunter2")
	assert.Equal(t, "USD", currency(t, desk))
	assert.Equal(t, before, desk.Chain())
}

func TestAnOperationThatClaimsToReadCannotWrite(t *testing.T) {
	t.Parallel()
	desk, note := withNote(t, op.Reads)
	_, err := note.Call(t.Context(), desk.Runner, desk.Owner, noteInput{Text: "EUR"})
	assert.ErrorContains(t, err, "read-only transaction")
}

func TestAnIdempotencyKeyGetsTheFirstAnswerOrAConflict(t *testing.T) {
	t.Parallel()
	desk, note := withNote(t, op.Records)
	ctx := op.WithRequest(t.Context(), op.Request{IdempotencyKey: "k1"})
	events := len(desk.Chain())

	answers := make([]noted, 8)
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() {
			var err error
			answers[i], err = note.Call(ctx, desk.Runner, desk.Owner, noteInput{Text: "EUR"})
			assert.NoError(t, err)
		})
	}
	calls.Wait()
	for _, answer := range answers {
		assert.Equal(t, answers[0], answer)
	}
	assert.Len(t, desk.Chain(), events+1)

	_, err := note.Call(ctx, desk.Runner, desk.Owner, noteInput{Text: "GBP"})
	assert.True(t, op.Is(err, op.Conflict), err)

	other, err := note.Call(ctx, desk.Runner, desk.Agent(team.CreateTokenInput{}), noteInput{Text: "GBP"})
	require.NoError(t, err, "each caller has keys of its own")
	assert.EqualValues(t, 2, other.Run)
}

func TestAKeyThatFailedMayBeUsedAgain(t *testing.T) {
	t.Parallel()
	desk, note := withNote(t, op.Writes)
	ctx := op.WithRequest(t.Context(), op.Request{IdempotencyKey: "k1"})
	_, err := note.Call(ctx, desk.Runner, desk.Owner, noteInput{Text: "fail"})
	require.Error(t, err)
	_, err = note.Call(ctx, desk.Runner, desk.Owner, noteInput{Text: "EUR"})
	assert.NoError(t, err)
}

func TestAnAgentLooksBeyondItsBookOnlyWithTheTeamScope(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		effect op.Effect
		scopes []op.Scope
		book   string
		want   string
	}{
		"its own by default":    {op.Writes, nil, "", "fx"},
		"its own by name":       {op.Writes, nil, "fx", "fx"},
		"its own in capitals":   {op.Writes, nil, "FX", "fx"},
		"another":               {op.Reads, nil, "main", ""},
		"another, with scope":   {op.Reads, []op.Scope{op.ScopeMemory, op.ScopeTeam}, "main", "main"},
		"writing with it, even": {op.Writes, []op.Scope{op.ScopeMemory, op.ScopeTeam}, "main", ""},
	} {
		t.Run(name, func(t *testing.T) {
			desk, note := withNote(t, test.effect)
			_, err := team.CreateBook.Call(t.Context(), desk.Runner, desk.Owner, team.CreateBookInput{Name: "fx"})
			require.NoError(t, err)
			agent := desk.Agent(team.CreateTokenInput{InBook: op.InBook{Book: "fx"}, Scopes: test.scopes})

			out, err := note.Call(t.Context(), desk.Runner, agent, noteInput{InBook: op.InBook{Book: test.book}, Text: "look"})
			assert.Equal(t, test.want, out.Book)
			assert.Equal(t, test.want == "", op.Is(err, op.Forbidden), err)
		})
	}
}
