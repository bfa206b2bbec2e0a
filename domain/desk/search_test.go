package desk_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func (f fixture) found(query string, pairs ...string) (ids []string) {
	f.t.Helper()
	for _, hit := range do(f, f.Owner, desk.Search, append(pairs, "query", query)...).Hits {
		ids = append(ids, string(hit.Kind)+" "+hit.ID)
	}
	return ids
}

func TestWordsAreFoundInEveryBookAndKind(t *testing.T) {
	f := newFixture(t)
	do(f, f.Owner, team.CreateBook, "name", "fx", "currency", "EUR")
	f.remember(f.Owner, "old", "market_context", "FOMC spike, thin book")
	f.remember(f.Owner, "new", "book", "fx", "symbol", "EURUSD", "reflection", strings.Repeat("A long story. ", 30)+"Never trade the fomc at 100%")
	f.remember(f.Owner, "unrelated", "reflection", "Zürich ÖFFNET")
	lesson := do(f, f.agent, constitution.AddLesson, "strategy_name", "Fade", "category", "timing", "description", "Sit out the FOMC.", "new_ban", "chase_it")
	armed := do(f, f.agent, plan.Create, "trigger_type", "market_condition", "trigger_condition", `{"regime": "volatile"}`,
		"planned_action", `{"type": "skip"}`, "reasoning", "Fomc days are wild")

	assert.Equal(t, []string{"lesson " + lesson.LessonID, "plan " + armed.PlanID, "trade new", "trade old"}, f.found("fomc"))
	assert.Equal(t, []string{"trade old"}, f.found(" thin  xauusd "))
	assert.Equal(t, []string{"lesson " + lesson.LessonID}, f.found("chase_it"))
	assert.Equal(t, []string{"trade unrelated"}, f.found("öffnet RICH"))
	assert.Equal(t, []string{"trade new"}, f.found("%"), "nothing is a wildcard")

	results := do(f, f.Owner, desk.Search, "query", "fomc", "limit", "1")
	assert.Equal(t, []desk.Kind{desk.Trade}, results.More)
	hit := results.Hits[2]
	assert.Equal(t, []string{"fx", "EUR", "… story. Never trade the fomc at 100%"}, []string{hit.Book, hit.Trade.Currency, hit.Excerpt})

	_, err := desk.Search.Call(t.Context(), f.Runner, f.Owner, desk.SearchInput{Query: "  "})
	assert.True(t, op.Is(err, op.InvalidArgument))
}

func TestAnIdFindsWhatItNames(t *testing.T) {
	f := newFixture(t)
	check := f.brief(f.agent)
	fill, preflight := f.fill("buy", "0.1", "2000")
	f.remember(f.agent, "T-1")
	f.remember(f.agent, "T-10")
	for query, want := range map[string][]string{
		check:                 {"decision " + check},
		fill.IntentID:         {"intent " + fill.IntentID},
		preflight:             {"intent " + fill.IntentID},
		fill.FillID:           {"intent " + fill.IntentID},
		"T-1":                 {"trade T-1", "trade T-10"},
		f.agent.TokenID:       {"event " + f.agent.TokenID},
		f.Chain()[0].DataHash: {"event " + f.Chain()[0].SubjectID},
	} {
		assert.Equal(t, want, f.found(query), query)
	}
}

func TestAQuickSearchMissesOnlyTheWordsOfOldTrades(t *testing.T) {
	f := newFixture(t)
	f.remember(f.Owner, "needle-1", "market_context", "A flash crash")
	f.remember(f.Owner, "hay")
	_, err := pgtest.DB().Pool().ExecContext(t.Context(), `
		INSERT INTO trades (team_id, book_id, id, revision, symbol, direction, strategy, provenance, entry_price, exit_price, pnl, confidence,
			market_context, regime, reflection, tags, recorded_at, corrected, voided, fingerprint)
		SELECT team_id, book_id, id || n, revision + n, symbol, direction, strategy, provenance, entry_price, exit_price, pnl, confidence,
			market_context, regime, reflection, tags, recorded_at, corrected, voided, fingerprint
		FROM trades, generate_series(1, $2::integer) n WHERE team_id = $1 AND id = 'hay'`, f.Owner.TeamID, desk.QuickTrades)
	require.NoError(t, err)
	assert.Empty(t, f.found("flash", "quick", "true"))
	assert.Equal(t, []string{"trade needle-1"}, f.found("needle", "quick", "true"))
	assert.Equal(t, []string{"trade needle-1"}, f.found("flash"))
}
