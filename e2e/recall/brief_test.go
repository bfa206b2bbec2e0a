package recall_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

func TestAShortBriefOfAFullBookFitsAndSaysWhatItLeftOut(t *testing.T) {
	for name, filler := range map[string]string{"English": "and so it went on ", "wide characters": "非农<\"数据\x01"} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			long, _ := json.Marshal("CPI " + strings.Repeat(filler, 50))
			d.routine(24)
			for i := range 12 {
				d.remember(fmt.Sprint("cpi-", i), -1, "", `"market_context":`+string(long), `"reflection":`+string(long))
				must(d, d.Owner, position.RecordFills, fmt.Sprintf(`"fills":[{"fill_id":"f%d","symbol":%q,"side":"buy","quantity":1,"price":50,"stop_loss":48}]`,
					i, strings.Fields("MSFT KO PEP IBM GE GM NKE AMD TSLA META NFLX AAPL")[i]))
				must(d, d.Owner, constitution.AddLesson, fmt.Sprintf(`"strategy_name":"Fade","category":"risk","severity":"critical","evidence":"e","description":"%d %s`, i, long[1:]))
				must(d, d.Owner, plan.Create, fmt.Sprintf(`"trigger_type":"market_condition","trigger_condition":{"regime":"volatile"},"planned_action":{"type":"skip_trade"},"reasoning":"%d %s`, i, long[1:]))
			}
			bearer := d.app.NewToken(t, apptest.Tenant{Owner: d.Owner}, team.CreateTokenInput{Scopes: []op.Scope{op.ScopeTrade}})
			status, body := d.app.Send(t, http.MethodPost, "/api/v1/teams/"+d.Owner.TeamSlug+"/briefs", bearer,
				`{`+proposal+`,"market_context":"inflation data","current_regime":"volatile","proposed_lot_size":1,"entry_price":50,"stop_loss":48}`)
			require.Equal(t, http.StatusOK, status, body)
			assert.LessOrEqual(t, len(body), 2500)

			assert.NotContains(t, body, "triggered_plans", "an empty list would say that none applies")
			brief := apptest.Decode[gate.Brief](t, body)
			assert.Contains(t, brief.Memories[0], "trade cpi-")
			assert.NotNil(t, brief.Room.OpenRisk)
			assert.Contains(t, brief.LeftOut, fmt.Sprintf("%d plans, %d critical lessons, %d open positions", 12-len(brief.Plans), 12-len(brief.Lessons), 12-len(brief.Positions)))
			recorded := must(d, d.Owner, ledger.GetDecision, fmt.Sprintf(`"decision_id":%q`, brief.DecisionID))
			assert.Len(t, recorded.Check.PlanIDs, len(brief.Plans), "the record has what was shown")
			assert.LessOrEqual(t, len(recorded.Warnings), len(brief.Memories))
			if name == "English" {
				assert.Contains(t, brief.Plans[0], "skip_trade")
				assert.NotEmpty(t, brief.Lessons)
				assert.Equal(t, "AAPL", brief.Positions[0].Symbol)
			}
		})
	}
}

func TestLongNamesLeaveAShortBriefItsFiguresAndItsHalt(t *testing.T) {
	d := newDesk(t)
	names := fmt.Sprintf(`"strategy_name":%q,"context_regime":%q`, strings.Repeat("均值回归<策略>", 16), strings.Repeat("震荡", 32))
	for i := range 14 {
		d.remember(fmt.Sprint(strings.Repeat("x", 120), i), -1, strings.Repeat("非农<数据>", 40), names)
	}
	must(d, d.Owner, halt.Raise, `"scope":"book","reason":"review"`)
	brief := d.brief("NFP", names)
	assert.Regexp(t, `(?s)R a trade.*Trading is halted|Trading is halted.*R a trade`, strings.Join(brief.Reasons, "\n"))
	assert.NotEmpty(t, brief.Memories)
	body, err := json.Marshal(brief)
	require.NoError(t, err)
	assert.LessOrEqual(t, len(body), 2500)
}

func TestAShortBriefLeavesOutAnRThatContradictsTheMoney(t *testing.T) {
	d := newDesk(t)
	d.remember("unsigned", -2, "quiet", `"pnl_r":2`)
	d.remember("signed", -3, "quiet")
	told := strings.Join(d.brief("quiet").Memories, "\n")
	assert.Contains(t, told, "lost 20 USD on 2026-02-11")
	assert.Contains(t, told, "lost 30 USD (-3.0R) on 2026-02-11")
}

func TestATradingAgentsTokenHasOnlyTheLoop(t *testing.T) {
	d := newDesk(t)
	bearer := d.app.NewToken(t, apptest.Tenant{Owner: d.Owner}, team.CreateTokenInput{Scopes: []op.Scope{op.ScopeTrade}})
	_, body := d.app.RPC(t, d.Owner.TeamSlug, bearer, "tools/list", `{}`)
	tools := apptest.Decode[struct {
		Result struct{ Tools []map[string]json.RawMessage }
	}](t, body).Result.Tools
	var names []string
	for _, tool := range tools {
		names = append(names, strings.Trim(string(tool["name"]), `"`))
		delete(tool, "outputSchema")
	}
	assert.ElementsMatch(t, strings.Fields(`pre_trade_brief check_order release_order record_fills get_positions remember_trade check_active_plans`), names)
	list, err := json.Marshal(tools)
	require.NoError(t, err)
	assert.Less(t, len(list), 14_000)
	t.Log(len(list), "bytes")

	status, _ := d.app.Send(t, http.MethodGet, "/api/v1/teams/"+d.Owner.TeamSlug+"/trades", bearer, "")
	assert.Equal(t, http.StatusForbidden, status)
}

func TestTheChecksTakeOneAnothersNamesForTheMarket(t *testing.T) {
	d := newDesk(t)
	for _, market := range []string{`"context_regime":"Volatile","context_atr_d1":2`, `"current_regime":"Volatile","current_atr_d1":2`} {
		legitimacy, quality := must(d, d.Owner, gate.CheckLegitimacy, proposal, market).Context, must(d, d.Owner, gate.ComputeQuality, proposal, market).Context
		assert.Equal(t, []any{"volatile", 2.0, "volatile", 2.0}, []any{*legitimacy.Regime, *legitimacy.ATRD1, *quality.Regime, *quality.ATRD1})
	}
	_, err := try(d, d.Owner, gate.PreTradeBrief, proposal, `"context_regime":"volatile","current_regime":"ranging"`)
	assert.ErrorContains(t, err, "differs")
}

func TestAsOfEachEntryGivesTheVerdictsOfTheReplayReport(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(3, 4))
	type entry struct {
		question string
		pnl      float64
	}
	var entries []entry
	for i := range 90 {
		strategy, r := []string{"Sound", "Poor"}[i%2], -1.0
		if random.Float64() < []float64{0.7, 0.1}[i%2] {
			r = 1.5
		}
		// Dates are bare and trades overlap, so that many close at the moment when another opens.
		opened := time.Date(2021, 1, 1+i, 0, 0, 0, 0, time.UTC)
		name := fmt.Sprintf(`"strategy_name":%q`, strategy)
		d.remember(fmt.Sprint(i), r, "quiet", name,
			fmt.Sprintf(`"timestamp":%q,"entry_timestamp":%[1]q,"exit_timestamp":%q`, opened.Format(time.DateOnly), opened.AddDate(0, 0, random.IntN(5)).Format(time.DateOnly)))
		entries = append(entries, entry{fmt.Sprintf(`%s,"as_of":%q`, name, opened.Format(time.DateOnly)), 10 * r})
	}
	must(d, d.Owner, halt.Raise, `"scope":"book","reason":"today's"`)

	want, said, gated := map[gate.Tier]int{}, map[gate.Tier]int{}, 0.0
	for _, i := range random.Perm(len(entries)) {
		verdict := must(d, d.Owner, gate.CheckLegitimacy, proposal, entries[i].question)
		said[verdict.Tier]++
		gated += entries[i].pnl * verdict.PositionMultiplier
		if i%5 == 0 {
			assert.Equal(t, verdict.Tier, d.brief("quiet", entries[i].question).Verdict)
		}
	}
	replay := must(d, d.Owner, report.ReplayGate)
	for _, v := range replay.Verdicts {
		want[v.Tier] += v.TradeCount
	}
	assert.Len(t, said, 3)
	assert.Equal(t, want, said)
	assert.InDelta(t, replay.All.GatedPnL.InexactFloat64(), gated, 1e-9)
}

func TestATradeWithOnlyADateIsSeenOnceItsDayHasEnded(t *testing.T) {
	d := newDesk(t)
	must(d, d.Owner, team.UpdateBook, `"timezone":"America/New_York","reason":"r"`)
	// The clocks go back on this day, so it has 25 hours. The crash is past the drawdown limit of 20%.
	d.remember("crash", -300, "CPI", `"timestamp":"2025-11-02"`)
	timed := func(id string, r float64, entry, exit string) {
		d.remember(id, r, "CPI", fmt.Sprintf(`"timestamp":%q,"entry_timestamp":%[1]q,"exit_timestamp":%q`, entry, exit))
	}
	timed("midnight", -1, "2025-11-01T22:00", "2025-11-02T00:00")
	timed("morning", -1, "2025-11-02T09:00", "2025-11-02T10:00")
	timed("late", 2, "2025-11-02T23:30", "2025-11-02T23:45")
	timed("next-day", 4, "2025-11-03T00:00", "2025-11-03T01:00")

	for asOf, want := range map[string][]any{
		"2025-11-02T09:00": {gate.Reduced, 1, "9990", 1, 1},
		"2025-11-02T23:30": {gate.Reduced, 2, "9980", 2, 2},
		"2025-11-03T00:00": {gate.Skip, 4, "7000", 4, 4},
	} {
		then := fmt.Sprintf(`"as_of":%q`, asOf)
		checked, brief := must(d, d.Owner, gate.CheckLegitimacy, proposal, then), d.brief("CPI", then, full)
		recalled := must(d, d.Owner, recall.RecallMemories, `"symbol":"AAPL","market_context":"CPI"`, then)
		assert.Equal(t, want, []any{checked.Tier, checked.Context.TotalTrades, brief.State.CurrentEquity.String(), brief.Recall.TradesSearched, recalled.TradesSearched}, asOf)
	}
	// Only the next day's trade is skipped, and the others are halved.
	assert.Equal(t, "-1500", must(d, d.Owner, report.ReplayGate).All.GatedPnL.String())
}

func TestAReplaySeesNothingLaterAndIsMarked(t *testing.T) {
	d := newDesk(t)
	const then = `"as_of":"2026-02-20"`
	d.remember("earlier", -1, "CPI")
	ask := func() gate.Brief {
		brief := d.brief("CPI", then, full, `"context_regime":"volatile"`)
		brief.DecisionID, brief.Recall.DecisionID = "", ""
		return brief
	}
	before := ask()
	d.routine(6)
	d.remember("at-the-time", -9, "CPI", `"timestamp":"2026-02-20"`)
	d.remember("elsewhere", -9, "CPI", `"timestamp":"2026-02-21","symbol":"KO"`)
	must(d, d.Owner, position.RecordFills, `"fills":[{"fill_id":"f","symbol":"AAPL","side":"buy","quantity":1,"price":50}]`)
	must(d, d.Owner, constitution.AddLesson, `"strategy_name":"Fade","category":"risk","severity":"critical","evidence":"e","description":"Learnt later."`)
	must(d, d.Owner, plan.Create, `"trigger_type":"market_condition","trigger_condition":{"regime":"volatile"},"planned_action":{"type":"skip_trade"},"reasoning":"Later."`)
	must(d, d.Owner, halt.Raise, `"scope":"book","reason":"later"`)
	was, _ := json.Marshal(before)
	is, _ := json.Marshal(ask())
	assert.JSONEq(t, string(was), string(is))

	brief := d.brief("CPI", then)
	assert.Contains(t, brief.Recommendation, "A replay as of 2026-02-20T00:00:00Z, which clears no order")
	assert.True(t, brief.AsOf.Equal(*must(d, d.Owner, ledger.GetDecision, fmt.Sprintf(`"decision_id":%q`, brief.DecisionID)).Check.AsOf))

	must(d, d.Owner, ledger.VoidTrade, `"trade_id":"earlier","reason":"not ours"`)
	assert.Nil(t, ask().Evidence.Live)
	_, err := try(d, d.Owner, gate.ComputeQuality, proposal, `"as_of":"2027-01-01"`)
	assert.ErrorContains(t, err, "as_of is in the future")
}
