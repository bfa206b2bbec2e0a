package reports_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAFigureOfConductOpensItsTradesAndTheReviewHasIt(t *testing.T) {
	d := consoletest.NewDesk(t)
	browser := d.SignIn()
	require.Contains(t, browser.Get(d.Home+"/conduct").MustBeOK().Text(), "No agent has opened a position")

	agent := d.Actor(d.Invoke("create_token", "name", "<i>Scalper</i>").(team.NewToken).Token)
	remember := func(pnl string) {
		_, err := d.Runner.Invoke(t.Context(), agent, "remember_trade", op.FormArgs(consoletest.With(consoletest.With(map[string][]string{}, consoletest.GoldTrade...), "pnl", pnl, "entry_timestamp", "", "exit_timestamp", "", "timestamp", "")))
		require.NoError(t, err)
	}
	remember("11")
	d.Invoke("raise_halt", "scope", "book", "reason", "Enough.")
	remember("-23")

	page := browser.Get(d.Home + "/conduct").MustBeOK()
	require.Contains(t, page.Text(), "1 of 2 positions defied or exceeded a verdict")
	trades := page.Follow("-23.00").MustBeOK().Text()
	require.Contains(t, trades, "Defied trades: <i>Scalper</i>")
	require.Contains(t, trades, "1 trade ·")
	require.Contains(t, browser.Get(d.Home+"/trades?token_id="+agent.TokenID).MustBeOK().Text(), "2 trades ·")
	require.Contains(t, browser.Get(d.Home+"/conduct?start=soon").ProblemAt("start"), "must be")

	week := browser.Get(d.Home + "/review").MustBeOK().Follow("Later week").MustBeOK()
	require.Contains(t, week.Text(), "Trading was halted for the book main: Enough.")
	require.Contains(t, week.Follow("-23.00").MustBeOK().Text(), "1 trade ·")
}

func TestATradesPageShowsItsConduct(t *testing.T) {
	d := consoletest.NewDesk(t)
	agent := d.Actor(d.Invoke("create_token", "name", "Scalper").(team.NewToken).Token)
	d.Invoke("raise_halt", "scope", "book", "reason", "Enough.")
	gold := consoletest.With(map[string][]string{}, consoletest.GoldTrade...)
	_, err := d.Runner.Invoke(t.Context(), agent, "remember_trade", op.FormArgs(consoletest.With(gold, "trade_id", "one", "entry_timestamp", "", "exit_timestamp", "", "timestamp", "")))
	require.NoError(t, err)
	text := d.SignIn().Get(d.Home + "/trades/view?trade_id=one").MustBeOK().Text()
	require.Contains(t, text, "Defied")
	require.Contains(t, text, "under a halt.")
}
