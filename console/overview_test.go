package console_test

import (
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	across "github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// addOverview attaches the rest of what a team's home reads.
func addOverview(t *testing.T, replica *pgtest.Replica, memories *memory.Service, proofs *trail.Service) {
	intents := &pause.Service{
		Store: postgres.Pause{}, Timers: redistest.New(t), Trades: memories, History: postgres.Chain{},
		Logger: slog.New(slog.DiscardHandler), DemoCooldown: time.Second,
	}
	intents.Register(replica.Runner)
	reader := &across.Service{
		Links: postgres.Desk{}, Index: postgres.Desk{}, Memory: postgres.Memory{}, States: memories, History: postgres.Chain{}, Prover: proofs,
	}
	reader.Register(replica.Runner)
}

func (d *desk) invoke(name string, pairs ...string) any {
	d.t.Helper()
	out, err := d.Runner.Invoke(d.t.Context(), d.Owner, name, op.FormArgs(with(url.Values{}, pairs...)))
	require.NoError(d.t, err)
	return out
}

func (d *desk) armPlan(regime, reasoning string) {
	d.t.Helper()
	d.invoke("create_trading_plan", "trigger_type", "market", "trigger_condition", `{"regime": "`+regime+`"}`, "planned_action", `{"type": "skip"}`, "reasoning", reasoning)
}

func TestTheOverviewNamesWhatNeedsAPersonAndNothingElse(t *testing.T) {
	d := newDesk(t)
	d.SetTime(time.Now())
	d.remember()
	b := d.owner()
	assert.Contains(t, b.get("/").text(), "Nothing needs you now")

	d.invoke("create_book", "name", "yen", "currency", "JPY")
	d.remember("book", "yen", "pnl", "-2500")
	held := d.invoke("capture_trade_intent", "text", rashOrder).(pause.Captured)
	d.invoke("run_preflight", "intent_id", held.IntentID)
	d.armPlan("volatile", "Spreads widen")
	d.armPlan("ranging", "Never triggered")
	d.invoke("check_active_plans", "context_regime", "volatile")
	home := b.get("/").mustBeOK()
	for _, shown := range []string{"The book yen is 25% below its peak", "Stop trading", "A paper order, held for position size", "Spreads widen", "10,115.00"} {
		assert.Contains(t, home.text(), shown)
	}
	for _, absent := range []string{"Nothing needs you", "Never triggered", "not sealed"} {
		assert.NotContains(t, home.text(), absent)
	}
	assert.Contains(t, b.get(d.home+"/overview?book=yen").text(), "Orders are waiting in the book main")

	d.SetTime(d.Clock.Now().Add(49 * time.Hour))
	later := d.owner().get("/").text()
	assert.Contains(t, later, "has ended but is not sealed")
	assert.NotContains(t, later, "Spreads widen")
}

func TestADayWithNoTimestampIsNoAlarmWhereAnchoringIsOff(t *testing.T) {
	d := newDesk(t)
	d.remember()
	days := []string{d.Chain()[0].ChainedAt.Format(time.DateOnly), time.Now().UTC().Format(time.DateOnly)}
	d.SetTime(time.Now().AddDate(0, 0, 2))
	for _, day := range days {
		d.invoke("get_daily_root", "date", day, "rebuild", "true")
	}
	require.Positive(t, d.invoke("get_audit_status").(trail.Status).UnanchoredDays)
	assert.Contains(t, d.owner().get("/").text(), "Nothing needs you now")
}

func TestADayWithNoTimestampIsAnAlarmUntilTheAuthorityAnswers(t *testing.T) {
	d, authority := newDesk(t), tsatest.Start(t)
	d.trail.Authority, d.trail.Checker = tsa.Client{URL: authority.URL}, tsa.Checker{Roots: authority.Roots()}
	d.remember()
	chain := d.Chain()
	days := slices.Compact([]string{chain[0].ChainedAt.Format(time.DateOnly), chain[len(chain)-1].ChainedAt.Format(time.DateOnly)})
	d.SetTime(time.Now().AddDate(0, 0, 2))
	seal := func() page {
		for _, day := range days {
			d.invoke("get_daily_root", "date", day, "rebuild", "true", "request_tsa", "true")
		}
		return d.owner().get("/")
	}

	authority.Down.Store(true)
	home := seal()
	assert.NotContains(t, home.text(), "Nothing needs you")
	alarm := home.follow("No timestamp yet for " + format.Plural(len(days), "sealed day", "sealed days")).mustBeOK()
	assert.Equal(t, d.home+"/audit/day?date="+days[0], alarm.address)

	authority.Down.Store(false)
	assert.Contains(t, seal().text(), "Nothing needs you now")
}

func TestSimulatedEquityIsNeverShownAsLive(t *testing.T) {
	d := newDesk(t)
	d.remember("provenance", "paper")
	b := d.owner()
	assert.Contains(t, b.get("/").text(), "The book has no live trades")
	d.remember("pnl", "-20")
	assert.Contains(t, b.get("/").text(), "Net P&L-20.00From 1 live trade")
}

func TestATimelineOpensFromItsTradeAndItsCheck(t *testing.T) {
	d := newDesk(t)
	const markup = `"><blink>x</blink>`
	b := d.owner()
	checked := b.get(d.home+"/check").send("/check", "symbol", "XAUUSD", "strategy_name", markup).mustBeOK()
	check := d.invoke("list_decisions").(memory.ListDecisionsOutput).Decisions[0].DecisionID
	d.remember("trade_id", "a/b?c", "decision_id", check, "strategy_name", markup, "reflection", markup)
	chain := d.Chain()

	for _, shown := range []page{checked.follow("Open its timeline"), b.get(d.home + "/trades").follow("XAUUSD").follow("Timeline")} {
		for _, part := range []string{"Half size", "+115.00 USD", markup, "Not sealed yet"} {
			assert.Contains(t, shown.mustBeOK().text(), part)
		}
		assert.Contains(t, shown.source, chain[len(chain)-1].DataHash)
		assert.Contains(t, shown.source, chain[len(chain)-2].DataHash)
		assert.Empty(t, find(shown.root, "blink"))
	}
	assert.Equal(t, http.StatusNotFound, b.get(d.home+"/decisions/view?id=nothing").status)
}

func TestASearchResultOpensInItsOwnBook(t *testing.T) {
	d := newDesk(t)
	d.invoke("create_book", "name", "fx", "currency", "EUR")
	d.remember("book", "fx", "market_context", "<blink>ECB</blink> day")
	d.armPlan("volatile", "The ECB speaks")
	d.armPlan("ranging", "A newer plan")
	b := d.owner()
	for _, address := range []string{"/search?q=ecb", "/search/suggestions?q=ecb"} {
		found := b.get(d.home + address).mustBeOK()
		assert.Contains(t, found.text(), "<blink>ECB</blink> day")
		assert.Empty(t, find(found.root, "blink"))
	}
	results := b.get(d.home + "/search?q=ecb")
	assert.Contains(t, results.follow("XAUUSD long · Breakout").text(), "P&L (EUR)")
	assert.Contains(t, rawText(find(results.follow("Plan for volatile").root, "td")[0]), "The ECB speaks")
	assert.Contains(t, b.get(d.home+"/search?q=ecb+fomc").text(), "Nothing was found")
}

func TestAnOwnerHandsTheTeamOverAndIsOfferedItNoMore(t *testing.T) {
	d := newDesk(t)
	heir := d.Member(op.Trader)
	after := d.owner().get(d.home + "/team").send("/team/transfer").mustBeOK()
	assert.Contains(t, after.text(), "and you are an admin")
	assert.NotContains(t, after.source, "/team/transfer")
	members := d.invoke("list_members").(team.MemberList).Members
	assert.Equal(t, []any{heir.MemberID, op.Owner}, []any{members[1].ID, members[1].Role})
}
