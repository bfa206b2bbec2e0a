package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// cash is the members of a deposit, or of a withdrawal if the amount is negative. A blank time is now.
func cash(amount int, at string) string {
	kind := ledger.Deposit
	if amount < 0 {
		kind, amount = ledger.Withdrawal, -amount
	}
	return fmt.Sprintf(`"kind":%q,"amount":%d,"timestamp":%q,"reason":"r"`, kind, amount, at)
}

func (d desk) move(amount int, at string) (ref string) {
	d.t.Helper()
	return fmt.Sprintf(`"adjustment_id":%q,"reason":"typo"`, must(d, ledger.RecordCashMovement, cash(amount, at)).AdjustmentID)
}

func (d desk) equity() string { return must(d, ledger.GetAgentState, "").CurrentEquity.String() }

// as is the same desk, called by a new member with the role.
func (d desk) as(role op.Role) desk {
	other := *d.Desk
	other.Owner = d.Member(role)
	return desk{&other, d.t}
}

// refused checks that a call fails for the reason given, and leaves no trace.
func refused[In, Out any](d desk, o *op.Operation[In, Out], members, because string) {
	d.t.Helper()
	snapshot := func() string {
		return fmt.Sprint(must(d, ledger.GetAgentState, ""), must(d, ledger.ListAdjustments, ""), len(d.Chain()))
	}
	before := snapshot()
	_, err := try(d, o, members)
	require.ErrorContains(d.t, err, because)
	assert.Equal(d.t, before, snapshot())
}

func TestAMistypedDepositIsCorrectedOrVoidedAndHidesNoDrawdown(t *testing.T) {
	d := newDesk(t)
	typo := d.move(100_000, "2026-03-01")
	d.remember(`"pnl":-3000,"timestamp":"2026-03-02"`)

	corrected := must(d, ledger.CorrectCashMovement, typo+`,"amount":10000`)
	assert.Equal(t, "17000", corrected.State.CurrentEquity.String())
	assert.InDelta(t, 0.15, corrected.State.DrawdownPct, 1e-9)
	assert.Equal(t, "2026-03-01", corrected.OccurredAt.Format(time.DateOnly), "what is left out stays")
	refused(d, ledger.CorrectCashMovement, typo+`,"amount":20000`, "already been voided or corrected")

	voided := must(d, ledger.VoidCashMovement, `"reason":"never came","adjustment_id":"`+corrected.AdjustmentID+`"`)
	assert.Equal(t, "7000", voided.State.CurrentEquity.String())
	assert.Equal(t, ledger.StopTrading, voided.State.RecommendedAction)
	history := must(d, ledger.ListAdjustments, "").Adjustments
	require.Len(t, history, 2)
	assert.Equal(t, history[1].AdjustmentID, history[0].Replaces)
	assert.Equal(t, []string{"never came", "typo"}, []string{history[0].VoidReason, history[1].VoidReason})
}

func TestCashThatIsNotThereIsRefused(t *testing.T) {
	const underZero = "under zero"
	now := time.Now()
	day := func(days int) string { return now.AddDate(0, 0, days).Add(-time.Hour).Format(time.RFC3339) }

	d := newDesk(t)
	d.move(-8000, "")
	refused(d, ledger.RecordCashMovement, cash(-8000, day(-7)), "-6000 USD")
	refused(d, ledger.RecordCashMovement, cash(1, day(1)), "in the future")

	d = newDesk(t)
	d.move(-6000, "")
	refused(d, team.UpdateBook, `"starting_equity":5000`, underZero)
	must(d, team.UpdateBook, `"starting_equity":6000`)

	d = newDesk(t)
	deposit, withdrawal := d.move(5000, day(-9)), d.move(-12_000, day(-5))
	d.move(50_000, day(-1))
	refused(d, ledger.VoidCashMovement, deposit, underZero)
	for _, change := range []string{`"amount":1999`, `"kind":"withdrawal"`, `"timestamp":"` + day(-2) + `"`} {
		refused(d, ledger.CorrectCashMovement, deposit+","+change, underZero)
	}
	refused(d, ledger.CorrectCashMovement, withdrawal+`,"amount":15001`, underZero)
	refused(d, ledger.CorrectCashMovement, withdrawal+`,"timestamp":"`+day(1)+`"`, "in the future")
	must(d, ledger.CorrectCashMovement, deposit+`,"amount":2000,"timestamp":"`+day(-5)+`"`)
	assert.Equal(t, "50000", d.equity())
}

func TestABookThatTradedUnderZeroCanBeMendedStepByStep(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":-15000,"timestamp":"2026-03-02"`)
	must(d, team.UpdateBook, `"starting_equity":11000`)
	must(d, ledger.CorrectCashMovement, d.move(1000, "2026-03-01")+`,"amount":2000`)
	refused(d, ledger.VoidCashMovement, d.move(9000, "2026-03-03"), "-2000 USD on 2026-03-03")
	d.move(-7000, "2026-03-04")
	assert.Equal(t, "0", d.equity())
}

func TestOnlyAnAdminEasesTheDrawdownBrake(t *testing.T) {
	d := newDesk(t)
	withdrawal := d.move(-5000, "2026-03-01")
	d.remember(`"trade_id":"loss","pnl":-1000,"timestamp":"2026-03-03"`)
	trader := d.as(op.Trader)

	const needsAdmin = "admin"
	refused(trader, ledger.ResetPeak, `"reason":"r"`, needsAdmin)
	refused(trader, ledger.RecordCashMovement, cash(100_000, "2026-03-02"), needsAdmin)
	refused(trader, ledger.VoidCashMovement, withdrawal, needsAdmin)
	refused(trader, ledger.CorrectCashMovement, withdrawal+`,"amount":1`, needsAdmin)
	refused(trader, ledger.VoidTrade, `"trade_id":"loss","reason":"r"`, needsAdmin)
	refused(trader, ledger.CorrectTrade, `"trade_id":"loss","provenance":"paper","reason":"r"`, needsAdmin)
	for _, setting := range []string{`"drawdown_limit":0.5`, `"starting_equity":90000`, `"timezone":"Asia/Tokyo"`} {
		refused(trader, team.UpdateBook, setting, needsAdmin)
	}

	trader.move(100_000, "")
	must(trader, ledger.CorrectTrade, `"trade_id":"loss","reflection":"too large","reason":"r"`)
	must(trader, team.UpdateBook, `"drawdown_limit":0.15`)
	assert.Equal(t, ledger.StopTrading, must(d, ledger.GetAgentState, "").RecommendedAction)
	assert.Equal(t, ledger.Normal, must(d.as(op.Admin), ledger.ResetPeak, `"reason":"r"`).State.RecommendedAction)
}

func TestCashEventsKeepTheirBytes(t *testing.T) {
	replica := newReplica(t)
	replica.SetTime(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))
	d := desk{replica.NewDesk(t), t}
	typo := d.move(1000, "2026-03-01")
	skip := len(d.Chain())
	corrected := must(d, ledger.CorrectCashMovement, typo+`,"amount":100`)
	must(d, ledger.VoidCashMovement, `"reason":"never came","adjustment_id":"`+corrected.AdjustmentID+`"`)
	d.AssertGolden(t, d.Chain()[skip:], "cash.jsonl")
}
