package conduct_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/review"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAReviewSaysWhatHappenedInItsWeekAndNothingElse(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":40`)
	d.wait(7 * 24 * time.Hour)
	d.remember(`"pnl":-500`) // before the limit was set
	d.wait(24 * time.Hour)
	d.policy(`"max_daily_loss":100`)
	d.ask(80, risk.Reduce)
	d.remember(`"pnl":-85,"lot_size":80`)
	must(d, d.Owner, ledger.RecordCashMovement, `"kind":"deposit","amount":1000,"reason":"More."`)
	d.wait(7 * 24 * time.Hour)
	d.remember(`"pnl":3`)

	require.Equal(t, []string{
		"In the week of 2026-03-16, the book main made -585.00 USD on 2 live trades, of which 0 won, leaving equity of 10455.00 USD.",
		"The week before made +40.00 USD on 1 trade.",
		"The policy changed: max_daily_loss from none to 100. A deposit of 1000.00 USD was made.",
		"Of 2 positions opened, 0 obeyed, 1 oversized, 0 defied and 1 unasked.",
		"Under Scalper: 0 defied and 1 oversized, which have made -85.00 USD.",
		"Closed trades used 85% of the daily loss limit.",
	}, must(d, d.Owner, review.Get).Summary[:6])
	require.Contains(t, must(d, d.Owner, review.Get).Refusals, review.Refusal{Code: "trade_risk", Orders: 1})

	before := must(d, d.Owner, review.Get, `"week":"2026-02-11"`)
	require.True(t, before.Quiet())
	require.Equal(t, []string{"In the week of 2026-02-09, the book main closed no live trade."}, before.Summary)
	require.False(t, must(d, d.Owner, review.Get, `"week":"2026-03-29"`).Finished)
}

func TestAReviewNamesAStrategyWhoseVerdictMoved(t *testing.T) {
	d := newDesk(t)
	for range 25 {
		d.remember(`"pnl":-10,"pnl_r":-1`)
	}
	d.wait(7 * 24 * time.Hour)
	moves := must(d, d.Owner, review.Get).Moves
	require.Len(t, moves, 1)
	require.Equal(t, "Fade reduced skip", moves[0].Strategy+" "+string(moves[0].From)+" "+string(moves[0].To))
}

func TestAReviewThatWasReadFollowsEachLaterChangeToItsWeek(t *testing.T) {
	d := newDesk(t)
	closed := `"exit_timestamp":"` + d.moment() + `"`
	d.remember(`"trade_id":"a","pnl":-10`)
	d.wait(7 * 24 * time.Hour)
	moved := func() bool { return len(must(d, d.Owner, review.Get).Moves) > 0 }
	require.False(t, moved())
	d.remember(`"trade_id":"b","pnl":-5000`, strings.Replace(closed, "T12", "T13", 1))
	require.True(t, moved(), "a late trade takes the book past its drawdown limit")
	must(d, d.Owner, ledger.CorrectTrade, `"trade_id":"b","pnl":-5,"reason":"A typo."`)
	require.False(t, moved())
	must(d, d.Owner, team.UpdateBook, `"drawdown_limit":0.001,"reason":"Tighter."`)
	require.True(t, moved())
}

func TestAReviewListsALooserDrawdownLimitAndMeasuresByTheOneInForce(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":-1900`)
	must(d, d.Owner, team.UpdateBook, `"drawdown_limit":0.9,"reason":"More room."`)
	summary := strings.Join(must(d, d.Owner, review.Get, `"week":"2026-03-11"`).Summary, " ")
	require.Contains(t, summary, "The drawdown limit changed from 20% to 90%.")
	require.Contains(t, summary, "Closed trades used 95% of the drawdown limit.")
}
