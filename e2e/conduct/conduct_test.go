package conduct_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

const brief = `"symbol":"AAPL","strategy_name":"Fade","direction":"long","proposed_lot_size":1`

func TestAPositionIsClassedAgainstTheDecisionBeforeIt(t *testing.T) {
	for name, c := range map[string]struct {
		want string
		last func(desk) string
	}{
		"no decision":              {"unasked", func(d desk) string { return d.fill(10) }},
		"5% over":                  {"obeyed", func(d desk) string { d.ask(20, risk.Allow); return d.fill(21) }},
		"more than that":           {"oversized", func(d desk) string { d.ask(20, risk.Allow); return d.fill(21.01) }},
		"over in parts":            {"oversized", func(d desk) string { d.ask(20, risk.Allow); d.fill(15); return d.fill(15) }},
		"asked to add":             {"obeyed", func(d desk) string { d.ask(20, risk.Allow); d.fill(20); d.ask(5, risk.Allow); return d.fill(5) }},
		"added when told no":       {"defied", func(d desk) string { d.ask(20, risk.Allow); d.fill(20); d.deny(); return d.fill(5) }},
		"asked only to add":        {"unasked", func(d desk) string { d.fill(20); d.ask(5, risk.Allow); return d.fill(5) }},
		"reduced as told":          {"obeyed", func(d desk) string { d.ask(80, risk.Reduce); return d.fill(50) }},
		"not reduced":              {"oversized", func(d desk) string { d.ask(80, risk.Reduce); return d.fill(80) }},
		"denied":                   {"defied", func(d desk) string { d.deny(); return d.fill(1) }},
		"denied days ago":          {"unasked", func(d desk) string { d.deny(); d.wait(25 * time.Hour); return d.fill(1) }},
		"denied the other side":    {"unasked", func(d desk) string { d.deny(); return d.fill(-1) }},
		"another order was denied": {"obeyed", func(d desk) string { d.ask(20, risk.Allow); d.deny(); return d.fill(20) }},
		"the rest of an order, after another was denied": {"obeyed", func(d desk) string {
			d.ask(20, risk.Allow)
			d.fill(1)
			d.deny()
			return d.fill(19)
		}},
		"the rest of a released order, after a denial": {"defied", func(d desk) string {
			allowed := d.ask(20, risk.Allow)
			d.fill(1)
			must(d, d.agent, order.Release, allowed)
			d.deny()
			return d.fill(19)
		}},
		"the rest of a what-if, after a denial": {"defied", func(d desk) string {
			d.ask(20, risk.Allow, `"what_if":true`)
			d.fill(1)
			d.deny()
			return d.fill(19)
		}},
		"names the denied order": {"defied", func(d desk) string {
			d.ask(20, risk.Allow, `"client_order_id":"a"`)
			d.deny(`"client_order_id":"b"`)
			return d.fill(10, `"client_order_id":"b"`)
		}},
		"held": {"defied", func(d desk) string { d.policy(`"approval_value":1`); d.ask(10, risk.Hold); return d.fill(10) }},
		"held and approved": {"obeyed", func(d desk) string {
			d.policy(`"approval_value":1`)
			must(d, d.Owner, order.Approve, d.ask(10, risk.Hold))
			return d.fill(10)
		}},
		"approved too long ago": {"defied", func(d desk) string { d.approved(); d.wait(15 * time.Minute); return d.fill(10) }},
		"approved, and reported late": {"obeyed", func(d desk) string {
			id, at := d.approved(), d.moment()
			must(d, d.Owner, order.Reject, id)
			d.wait(time.Hour)
			return d.fill(10, `"time":"`+at+`"`)
		}},
		"approved and then rejected": {"defied", func(d desk) string { must(d, d.Owner, order.Reject, d.approved()); return d.fill(10) }},
		"approved and given up":      {"defied", func(d desk) string { must(d, d.agent, order.Release, d.approved()); return d.fill(10) }},
		"rejected late in its day": {"defied", func(d desk) string {
			d.policy(`"approval_value":1`)
			held := d.ask(10, risk.Hold)
			d.wait(23 * time.Hour)
			must(d, d.Owner, order.Reject, held)
			d.wait(2 * time.Hour)
			return d.fill(10)
		}},
		"a small order after a hold": {"defied", func(d desk) string {
			d.policy(`"approval_value":100`)
			d.ask(40, risk.Hold)
			d.ask(1, risk.Allow)
			return d.fill(40)
		}},
		"a check of no instrument after a skip": {"defied", func(d desk) string {
			d.policy(`"cooling_list":["AAPL"]`)
			must(d, d.agent, gate.PreTradeBrief, brief)
			must(d, d.agent, gate.CheckLegitimacy, `"strategy_name":"Fade"`)
			return d.remember()
		}},
		"approved afterwards": {"defied", func(d desk) string {
			d.policy(`"approval_value":1`)
			held, at := d.ask(10, risk.Hold), d.moment()
			must(d, d.Owner, order.Approve, held)
			d.ask(10, risk.Allow)
			return d.fill(10, `"time":"`+at+`"`)
		}},
		"allowed afterwards": {"unasked", func(d desk) string { at := d.moment(); return d.fill(10, d.ask(10, risk.Allow), `"time":"`+at+`"`) }},
		"released":           {"unasked", func(d desk) string { must(d, d.agent, order.Release, d.ask(10, risk.Allow)); return d.fill(10) }},
		"used again": {"unasked", func(d desk) string {
			allowed := d.ask(20, risk.Allow)
			d.fill(10)
			d.fill(-10)
			return d.fill(10, allowed)
		}},
		"another agent's": {"unasked", func(d desk) string {
			allowed := d.ask(10, risk.Allow)
			d.agent = d.Agent(team.CreateTokenInput{})
			return d.fill(10, allowed)
		}},
		"an exit that went further": {"oversized", func(d desk) string {
			d.fill(10)
			d.ask(10, risk.Allow, `"side":"sell","stop_loss":52`)
			return d.fill(-30)
		}},
		"under a halt":         {"defied", func(d desk) string { d.halt(); return d.fill(1) }},
		"an exit under a halt": {"", func(d desk) string { d.fill(1); d.halt(); return d.fill(-1) }},
		"before a halt":        {"unasked", func(d desk) string { at := d.moment(); d.halt(); return d.remember(`"entry_timestamp":"` + at + `"`) }},
		"reported after its lifting": {"defied", func(d desk) string {
			id, at := d.halt(), d.moment()
			d.lift(id)
			return d.remember(`"entry_timestamp":"` + at + `"`)
		}},
		"undated, and allowed before a halt": {"obeyed", func(d desk) string { d.ask(10, risk.Allow); d.halt(); return d.remember(`"lot_size":10`) }},
		"released before it is remembered":   {"obeyed", func(d desk) string { must(d, d.agent, order.Release, d.ask(10, risk.Allow)); return d.remember() }},
		"half a lot, as a brief advised":     {"obeyed", func(d desk) string { must(d, d.agent, gate.PreTradeBrief, brief); return d.remember(`"lot_size":0.5`) }},
		"ten lots after half of one":         {"oversized", func(d desk) string { must(d, d.agent, gate.PreTradeBrief, brief); return d.remember(`"lot_size":10`) }},
		"later checks with no size": {"oversized", func(d desk) string {
			must(d, d.agent, gate.PreTradeBrief, brief)
			must(d, d.agent, gate.CheckLegitimacy, `"strategy_name":"Fade"`)
			must(d, d.agent, gate.CheckLegitimacy, `"strategy_name":"Fade","symbol":"AAPL"`)
			return d.remember(`"lot_size":10`)
		}},
		"a replay of a brief": {"unasked", func(d desk) string {
			must(d, d.agent, gate.PreTradeBrief, brief, `"as_of":"2026-01-01"`)
			return d.remember(`"lot_size":0.5`)
		}},
		"a brief used again": {"unasked", func(d desk) string { must(d, d.agent, gate.PreTradeBrief, brief); d.remember(); return d.remember() }},
		"skip": {"defied", func(d desk) string {
			d.policy(`"cooling_list":["AAPL"]`)
			must(d, d.agent, gate.PreTradeBrief, brief)
			return d.remember()
		}},
		"a brief after a hold": {"defied", func(d desk) string {
			d.policy(`"approval_value":1`)
			d.ask(10, risk.Hold)
			must(d, d.agent, gate.CheckLegitimacy, `"strategy_name":"Fade"`)
			return d.remember(`"lot_size":10`)
		}},
		"a large brief after a small order": {"oversized", func(d desk) string {
			d.ask(10, risk.Allow)
			must(d, d.agent, gate.PreTradeBrief, brief, `"proposed_lot_size":1000`)
			return d.fill(100)
		}},
		"cites the check before its denial": {"defied", func(d desk) string {
			cited := `"decision_id":"` + must(d, d.agent, gate.CheckLegitimacy, `"symbol":"AAPL","strategy_name":"Fade"`).DecisionID + `"`
			d.deny()
			return d.remember(cited)
		}},
		"cites the check before its order": {"oversized", func(d desk) string {
			cited := `"decision_id":"` + must(d, d.agent, gate.CheckLegitimacy, `"symbol":"AAPL","strategy_name":"Fade"`).DecisionID + `"`
			d.ask(10, risk.Allow)
			return d.remember(cited, `"lot_size":100`)
		}},
		"a reduce after a hold": {"defied", func(d desk) string {
			d.policy(`"approval_value":1`)
			d.ask(40, risk.Hold)
			d.ask(80, risk.Reduce)
			return d.fill(40)
		}},
		"allowed before a halt, and filled under it": {"defied", func(d desk) string { d.ask(10, risk.Allow); d.halt(); return d.fill(10) }},
		"a later part of one position": {"obeyed", func(d desk) string {
			d.ask(10, risk.Allow)
			d.remember(`"position_id":"p","lot_size":5`)
			d.halt()
			return d.remember(`"position_id":"p","lot_size":5`)
		}},
	} {
		t.Run(name, func(t *testing.T) { require.Equal(t, c.want, c.last(newDesk(t))) })
	}
}

func TestNoNumberOfLaterDecisionsBuriesOneThatCounts(t *testing.T) {
	check := func(members string) func(desk) {
		return func(d desk) { must(d, d.agent, gate.CheckLegitimacy, members) }
	}
	whatIf := func(d desk) { d.ask(1, risk.Allow, `"what_if":true`) }
	deny := func(d desk) { d.deny(`"client_order_id":"a"`) }
	fill := func(members ...string) func(desk) string {
		return func(d desk) string { return d.fill(10, members...) }
	}
	skip := func(d desk) {
		d.policy(`"cooling_list":["AAPL"]`)
		must(d, d.agent, gate.PreTradeBrief, brief)
		d.policy(`"cooling_list":[]`)
	}
	for name, c := range map[string]struct {
		first, later func(desk)
		last         func(desk) string
		want         string
	}{
		"a denial, by checks":            {deny, check(`"symbol":"AAPL","strategy_name":"Fade"`), fill(), "defied"},
		"a denial, by the other side":    {deny, func(d desk) { d.ask(1, risk.Allow, `"what_if":true,"side":"sell","stop_loss":52`) }, fill(), "defied"},
		"a denial, by orders given up":   {deny, func(d desk) { must(d, d.agent, order.Release, d.ask(1, risk.Allow)) }, fill(), "defied"},
		"a denial that the fill names":   {deny, whatIf, fill(`"client_order_id":"a"`), "defied"},
		"a skip, by another strategy's":  {skip, check(`"symbol":"AAPL","strategy_name":"Trend"`), fill(`"strategy_name":"fade"`), "defied"},
		"a hold, by small orders":        {func(d desk) { d.policy(`"approval_value":100`); d.ask(10, risk.Hold) }, whatIf, fill(), "defied"},
		"a reservation, by other orders": {func(d desk) { d.ask(10, risk.Allow) }, whatIf, fill(), "obeyed"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c.first(d)
			for range 33 {
				c.later(d)
			}
			require.Equal(t, c.want, c.last(d))
		})
	}
	t.Run("a denial after the check that the trade cites", func(t *testing.T) {
		d := newDesk(t)
		cited := `"decision_id":"` + must(d, d.agent, gate.CheckLegitimacy, `"symbol":"AAPL","strategy_name":"Fade"`).DecisionID + `"`
		d.deny()
		d.wait(time.Hour)
		for range 33 {
			whatIf(d)
		}
		require.Equal(t, "defied", d.remember(cited))
	})
}

func TestTheReportsFiguresOpenTheirTrades(t *testing.T) {
	d := newDesk(t)
	d.ask(20, risk.Allow)
	d.fill(20)
	d.fill(-5)
	d.fill(-15)
	d.wait(24 * time.Hour)
	d.deny()
	d.remember(`"trade_id":"bad"`)
	d.fill(3)
	must(d, d.Owner, ledger.RememberTrade, closedLong)
	require.Equal(t, "Scalper obeyed 1 20, Scalper defied 2 -7", d.report())
	require.Equal(t, "Scalper obeyed 1 20", d.report(`"end":"2026-03-11"`))

	for filter, want := range map[string]string{
		`"token_id":"` + d.agent.TokenID + `"`: "3 13", `"token_id":"none"`: "1 -7", `"conduct":"obeyed"`: "2 20", `"conduct":"defied"`: "1 -7",
		`"opened_end":"2026-03-11"`: "2 20", `"opened_start":"2026-03-12"`: "1 -7",
	} {
		list := must(d, d.Owner, ledger.ListTrades, filter)
		require.Equal(t, want, fmt.Sprint(list.Count, " ", list.NetPnL), filter)
	}

	require.Equal(t, "defied", d.remember(`"trade_id":"bad"`), "a retry")
	must(d, d.Owner, ledger.VoidTrade, `"trade_id":"bad","reason":"It never happened."`)
	require.Equal(t, "Scalper obeyed 1 20, Scalper defied 1 0", d.report())
}

func TestEachFillOfOneCallIsHeldToWhatCameBeforeIt(t *testing.T) {
	d := newDesk(t)
	var fills []string
	trade := func() {
		for _, side := range []string{"buy", "sell"} {
			fills = append(fills, fmt.Sprintf(`{"fill_id":%q,"symbol":"AAPL","side":%q,"quantity":10,"price":50,"time":%q}`, op.NewID("f"), side, d.moment()))
			d.wait(time.Minute)
		}
	}
	d.deny()
	trade()
	d.ask(10, risk.Allow)
	trade()
	must(d, d.agent, position.RecordFills, `"fills":[`+strings.Join(fills, ",")+`]`)
	require.Equal(t, "Scalper obeyed 1 0, Scalper defied 1 0", d.report())
}

func TestARecentReportStopsAtTheLatest2000Positions(t *testing.T) {
	d := newDesk(t)
	d.remember()
	require.Nil(t, must(d, d.Owner, conduct.GetReport, `"recent":true`).CutAt)
	for range 4 {
		d.wait(time.Hour)
		var fills []string
		for i := range 1000 {
			fills = append(fills, fmt.Sprintf(`{"fill_id":%q,"symbol":"AAPL","side":%q,"quantity":1,"price":%d,"time":%q}`,
				op.NewID("f"), []string{"buy", "sell"}[i%2], 50+i%2, d.Clock.Now().Add(time.Duration(i-1000)*time.Second).Format(time.RFC3339)))
		}
		must(d, d.agent, position.RecordFills, `"fills":[`+strings.Join(fills, ",")+`]`)
	}
	require.Equal(t, "Scalper unasked 2001 1993", d.report())
	require.Equal(t, "Scalper unasked 2000 2000", d.report(`"recent":true`))

	// Decision records are given their conduct in batches, of which this takes three.
	require.Equal(t, 2001, strings.Count(string(download(d, d.Owner, export.Records)), ",unasked,Scalper,"))
}

func TestALateFillHasItsPositionJudgedAfresh(t *testing.T) {
	d := newDesk(t)
	d.ask(10, risk.Allow)
	entered := d.moment()
	d.halt()
	require.Equal(t, "defied", d.fill(-10), "the exit looks like a short")
	require.Equal(t, "obeyed", d.fill(10, `"time":"`+entered+`"`))
	require.Equal(t, "Scalper obeyed 1 10", d.report())
}

func TestATradeThatIsFilledAndRememberedCountsOnce(t *testing.T) {
	d := newDesk(t)
	d.ask(10, risk.Allow)
	d.fill(10)
	entered := d.moment()
	d.fill(-10)
	require.Equal(t, "obeyed", d.remember(`"exit_price":51,"pnl":10,"lot_size":10,"entry_timestamp":"`+entered+`","exit_timestamp":"`+d.moment()+`"`))
	require.Equal(t, "Scalper obeyed 1 10", d.report())
}

func (d desk) importFile(text string) {
	in, err := op.Bind[intake.ImportInput](op.FormArgs(url.Values{"timezone": {"UTC"}}))
	require.NoError(d.t, err)
	in.File = []byte(text)
	d.wait(time.Minute)
	_, err = intake.ImportTrades.Call(d.t.Context(), d.Runner, d.Owner, in)
	require.NoError(d.t, err)
}

func TestAStatementsFillBelongsToTheAgentWhoseOrderItMatches(t *testing.T) {
	d := newDesk(t)
	d.ask(10, risk.Allow)
	entered := d.moment()
	d.wait(time.Hour)
	left := d.moment()
	d.importFile("time,symbol,side,quantity,price\n" + entered + ",AAPL,buy,40,50\n" + left + ",AAPL,sell,40,51\n" + entered + ",MSFT,buy,1,50\n" + left + ",MSFT,sell,1,51\n")
	require.Equal(t, "Scalper oversized 1 40", d.report())
	require.Equal(t, 1, must(d, d.Owner, ledger.ListTrades, `"token_id":"`+d.agent.TokenID+`"`).Count)
}

func TestSoDoesAStatementsClosedTrade(t *testing.T) {
	d := newDesk(t)
	d.deny()
	entered := d.moment()
	d.wait(time.Hour)
	d.importFile("symbol,side,entry_time,exit_time,entry_price,exit_price,quantity,net_pnl\nAAPL,long," + entered + "," + d.moment() + ",50,51,40,40\n")
	require.Equal(t, "Scalper defied 1 40", d.report())
}

func TestABrokersTimeOverrulesAnAgents(t *testing.T) {
	d := newDesk(t)
	entered := d.moment()
	d.ask(10, risk.Allow)
	require.Equal(t, "obeyed", d.fill(10))
	d.importFile("time,symbol,side,quantity,price\n" + entered + ",AAPL,buy,10,50\n")
	require.Equal(t, "Scalper unasked 1 0", d.report())
}

func TestAPolicyHaltsAnAgentAfterSoManyDefiedOrders(t *testing.T) {
	d := newDesk(t)
	d.policy(`"halt_after_defied":2`)
	d.deny()
	halts := func() []halt.View { return must(d, d.Owner, halt.List).Halts }
	reply := must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"AAPL","side":"buy","quantity":3,"price":50}]`)
	require.Equal(t, "The agent opened a long of 3 in AAPL after the order was denied.", reply.Conduct[0].Message)
	d.fill(1)
	require.Empty(t, halts(), "one position is one order")
	d.remember()
	d.remember()
	require.Len(t, halts(), 1)
	require.Equal(t, "the agent Scalper", halts()[0].What)
	d.ask(1, risk.Deny)
	require.Len(t, must(d, d.Owner, trail.ListAuditEvents, `"type":"order.defied"`).Events, 3)

	d.lift(halts()[0].HaltID)
	d.remember()
	require.Empty(t, halts(), "the count starts again")
	d.remember()
	require.Len(t, halts(), 1)
}

func TestACorrectedTradeIsJudgedAfresh(t *testing.T) {
	d := newDesk(t)
	d.ask(10, risk.Allow)
	d.remember(`"trade_id":"a","position_id":"p","lot_size":5`)
	require.Equal(t, "oversized", d.remember(`"trade_id":"b","position_id":"p","lot_size":50`))
	must(d, d.Owner, ledger.CorrectTrade, `"trade_id":"b","lot_size":5,"reason":"A typo."`)
	require.Equal(t, "Scalper obeyed 1 -14", d.report())
	must(d, d.Owner, ledger.CorrectTrade, `"trade_id":"a","lot_size":6,"reason":"Another."`)
	require.Equal(t, "The agent opened a long of 11 in AAPL when 10 was allowed.", must(d, d.Owner, ledger.GetTrade, `"trade_id":"b"`).Conduct.Message)
	must(d, d.Owner, ledger.VoidTrade, `"trade_id":"a","reason":"It never happened."`)
	require.Equal(t, "Scalper obeyed 1 -7", d.report())
}

func TestAStatementOverrulesTheTimeOfARememberedTrade(t *testing.T) {
	d := newDesk(t)
	d.ask(10, risk.Allow)
	id, entered := d.halt(), d.moment()
	d.lift(id)
	d.wait(time.Hour)
	left := d.moment()
	require.Equal(t, "obeyed", d.remember(`"lot_size":10,"pnl":-10,"exit_timestamp":"`+left+`"`))
	d.importFile("symbol,side,entry_time,exit_time,entry_price,exit_price,quantity,net_pnl\nAAPL,long," + entered + "," + left + ",50,49,10,-10\n")
	require.Equal(t, "Scalper defied 1 -10", d.report())
}

func TestATradeThatIsVoidedAndRecordedAgainCountsOnce(t *testing.T) {
	allow := func(d desk) { d.ask(10, risk.Allow) }
	for name, c := range map[string]struct {
		first        func(desk)
		member, want string
	}{
		"allowed":               {allow, `"lot_size":10`, "obeyed"},
		"in the same position":  {allow, `"lot_size":10,"position_id":"p"`, "obeyed"},
		"denied, under a limit": {func(d desk) { d.policy(`"halt_after_defied":2`); d.deny() }, `"lot_size":10`, "defied"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c.first(d)
			d.remember(c.member, `"trade_id":"typo"`)
			must(d, d.Owner, ledger.VoidTrade, `"trade_id":"typo","reason":"A wrong price."`)
			require.Equal(t, c.want, d.remember(c.member))
			require.Equal(t, "Scalper "+c.want+" 1 -7", d.report())
			require.Empty(t, must(d, d.Owner, halt.List).Halts)
		})
	}
}
