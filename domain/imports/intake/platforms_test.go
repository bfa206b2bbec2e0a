package intake_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger/position"
)

func TestAReportsOpenPositionStandsUntilALaterReportClosesIt(t *testing.T) {
	d := newDesk(t)
	const open = `Trade Account Report
Symbol,Position,Time,Type,Volume,Price,S / L,T / P,Market Price,Swap,Profit,Comment
XAUUSD,11,2026.03.13 10:00:00,sell,0.1,2900,2960,,2950,0,-500,
`
	d.importFile(open)
	d.importFile(open)
	positions := must(d, position.GetPositions, "").Positions
	require.Len(t, positions, 1)
	// The loss of 500 over 50 points shows a lot to be 100 ounces.
	assert.Equal(t, "short 0.1 -500 600", fmt.Sprintf("%v %v %v %v", positions[0].Side, positions[0].Quantity, positions[0].UnrealizedPnL, positions[0].OpenRisk))

	d.importFile(`Trade History Report
Time,Position,Symbol,Type,Volume,Price,S / L,T / P,Time,Price,Commission,Swap,Profit
2026.03.13 10:00:00,11,XAUUSD,sell,0.1,2900,2960,,2026.03.14 10:00:00,2960,0,0,-600
`)
	assert.Empty(t, must(d, position.GetPositions, "").Positions)
	d.assertBook(1, -600)
	assert.InDelta(t, -1, *d.trades()[0].PnLR, 1e-9)
}

func TestALaterCopyOfFreqtradesTradesReplacesOneThatWasPartlySold(t *testing.T) {
	d := newDesk(t)
	for _, amount := range []string{"0.5", "0.25"} {
		d.importFile("id,pair,is_open,amount,open_rate,close_rate,open_date,close_date,close_profit_abs,stake_currency\n" +
			"7,ETH/USDT,1," + amount + ",2000,,2026-03-06 10:00:00,,,USDT\n")
	}
	positions := must(d, position.GetPositions, "").Positions
	require.Len(t, positions, 1)
	assert.Equal(t, "0.25", positions[0].Quantity.String())
}

// goldReport lists long tickets that were bought at 2900 and stand at 2905, each as "hour lots stop". A lot is 100 ounces.
func goldReport(tickets ...string) string {
	report := "Trade Account Report\nSymbol,Position,Time,Type,Volume,Price,S / L,T / P,Market Price,Swap,Profit,Comment\n"
	for _, ticket := range tickets {
		var hour, lots, stop int
		_, _ = fmt.Sscan(ticket, &hour, &lots, &stop)
		report += fmt.Sprintf("XAUUSD,%d,2026.03.13 %d:00:00,buy,%d,2900,%d,,2905,0,%d,\n", hour, hour, lots, stop, 500*lots)
	}
	return report
}

func TestAListedPositionRisksWhatItsTicketsDo(t *testing.T) {
	for name, c := range map[string]struct {
		reports [][]string
		want    string
	}{
		"two stops":                               {[][]string{{"10 3 2850", "11 1 2890"}}, "4 16000"},
		"a ticket has no stop":                    {[][]string{{"10 3 0", "11 1 2890"}}, "4 116000"},
		"partly closed":                           {[][]string{{"10 3 2850"}, {"10 1 2850"}}, "1 5000"},
		"partly closed, in the other order":       {[][]string{{"10 1 2850"}, {"10 3 2850"}}, "1 5000"},
		"partly closed before another opened":     {[][]string{{"10 3 2850"}, {"10 1 2850", "11 1 2890"}}, "2 6000"},
		"a stop was widened":                      {[][]string{{"10 1 2890"}, {"10 1 2800"}}, "1 10000"},
		"a stop was widened, in the other order":  {[][]string{{"10 1 2800"}, {"10 1 2890"}}, "1 10000"},
		"a stop was removed, with no trade since": {[][]string{{"10 1 2890"}, {"10 1 0"}}, "1 29000"},
		"a stop was removed":                      {[][]string{{"10 3 2850"}, {"10 3 0", "11 1 0"}}, "4 116000"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			for _, tickets := range c.reports {
				d.importFile(goldReport(tickets...))
			}
			positions := must(d, position.GetPositions, "").Positions
			require.Len(t, positions, 1)
			assert.Equal(t, c.want, fmt.Sprintf("%v %v", positions[0].Quantity, positions[0].OpenRisk))
		})
	}
}

func TestABrokersResultsAreComparedWithTheBooksEarlierLots(t *testing.T) {
	d := newDesk(t)
	const header = "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Realized P/L,Code\n"
	const march = header + `Trades,Data,Order,Stocks,USD,ABC,"2026-03-03, 10:00:00",100,10,-1000,0,0,O`
	const april = header + `Trades,Data,Order,Stocks,USD,ABC,"2026-04-01, 10:00:00",50,20,-1000,0,0,O
Trades,Data,Order,Stocks,USD,ABC,"2026-04-02, 10:00:00",-50,21,1050,0,550,C`
	const may = header + `Trades,Data,Order,Stocks,USD,ABC,"2026-05-04, 10:00:00",-100,21,2100,0,600,C`

	_, err := try(d, intake.ImportTrades, "", april)
	require.ErrorContains(t, err, "as 550, and its fills come to 50")

	// The last file alone implies a holding, which the earlier files then explain.
	d.importFile(may)
	d.assertBook(1, 600)
	d.importFile(march)
	assert.True(t, d.importFile(april).Reconciled)
	d.assertBook(2, 1150)
	assert.Empty(t, must(d, position.GetPositions, "").Positions)
}
