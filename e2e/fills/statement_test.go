package fills

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

func TestAStatementAndAClaimCountOnceInEitherOrder(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	byID := claim(90_000, "buy", "10", "100.5")
	byID.FillID = "T-77"
	for name, c := range map[string]struct {
		claims []position.FillInput
		file   string
		want   []string
	}{
		"by size, price and nearby time": {
			[]position.FillInput{claim(40, "buy", "10", "100"), claim(3640, "sell", "10", "105")},
			headings + row(0, "buy", "10", "100", "1") + row(3600, "sell", "10", "105", "1"),
			[]string{"long 10 = 48, Breakout, confirmed true"},
		},
		"by the broker's id": {
			[]position.FillInput{byID},
			"trade id," + headings + "T-77," + row(0, "buy", "10", "100.5", "1") + "T-78," + row(3600, "sell", "10", "105", "1"),
			[]string{"long 10 = 43, Breakout, confirmed true"},
		},
		"by the day, if the file has no times": {
			[]position.FillInput{claim(0, "buy", "10", "100"), claim(86_400, "sell", "10", "105")},
			"date,symbol,side,quantity,price\n2026-03-02,AAPL,buy,10,100\n2026-03-03,AAPL,sell,10,105\n",
			[]string{"long 10 = 50, Breakout, confirmed true"},
		},
		"an order that the broker filled in parts": {
			[]position.FillInput{claim(5, "buy", "10", "100.4"), claim(3605, "sell", "10", "105")},
			headings + row(0, "buy", "6", "100", "0") + row(1, "buy", "4", "101", "0") + row(3600, "sell", "6", "105", "0") + row(3601, "sell", "4", "105", "0"),
			[]string{"long 6 = 30, Breakout, confirmed true", "long 4 = 16, Breakout, confirmed true"},
		},
		"an order that filled over hours": {
			[]position.FillInput{claim(7200, "buy", "10", "100.4"), claim(10_800, "sell", "10", "105")},
			headings + row(0, "buy", "6", "100", "0") + row(7200, "buy", "4", "101", "0") + row(10_800, "sell", "10", "105", "0"),
			[]string{"long 10 = 46, Breakout, confirmed true"},
		},
		"parts, hours apart, that the statement has as one order": {
			[]position.FillInput{claim(0, "buy", "6", "100"), claim(7200, "buy", "4", "101"), claim(10_800, "sell", "10", "105")},
			headings + row(0, "buy", "10", "100.4", "0") + row(10_800, "sell", "10", "105", "0"),
			[]string{"long 10 = 46, Breakout, confirmed true"},
		},
		"parts that the statement has as one order": {
			[]position.FillInput{claim(0, "buy", "6", "100"), claim(1, "buy", "4", "101"), claim(3600, "sell", "10", "105")},
			headings + row(0, "buy", "10", "100.4", "0") + row(3600, "sell", "10", "105", "0"),
			[]string{"long 10 = 46, Breakout, confirmed true"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			alone := newDesk(t, a)
			alone.record(c.claims...)
			for _, claimsFirst := range []bool{true, false} {
				d := newDesk(t, a)
				if claimsFirst {
					d.record(c.claims...)
				}
				imported := d.importFile(c.file)
				for _, one := range c.claims {
					d.record(one)
				}
				assert.Equal(t, c.want, d.results(), "claims first: %t", claimsFirst)
				assert.Empty(t, d.held())

				d.voidImport(imported.ImportID)
				assert.Equal(t, alone.results(), d.results(), "the claims stand as they were")
				assert.Equal(t, alone.held(), d.held())
			}
		})
	}
}

func TestADoubtfulFillIsAQuestion(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	file := headings + row(0, "buy", "10", "100", "0")
	for answer, want := range map[string]string{"same": "long 10 AAPL at 100", "different": "long 20 AAPL at 100.25"} {
		d := newDesk(t, a)
		d.record(claim(7200, "buy", "10", "100.5"))
		status, reply := d.Send(t, http.MethodPost, "/api/v1/teams/"+d.Owner.TeamSlug+"/imports", d.Bearer, file)
		require.Equal(t, http.StatusBadRequest, status, reply)
		assert.Contains(t, reply, `"parameter":"doubtful"`)

		d.importFile(file, "doubtful="+answer)
		assert.Equal(t, []string{want}, d.held())
		unconfirmed := call(d, d.Owner, position.ListUnconfirmedFills, position.UnconfirmedInput{}).Fills
		assert.Equal(t, answer == "different", len(unconfirmed) == 1)
	}
}

func TestAClaimClosesWhatAStatementsAccountHolds(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	d.importFile("account," + headings + "U123," + row(0, "buy", "10", "100", "1"))
	open := d.open().Positions[0]
	assert.Equal(t, "U123 true "+opening.String(), fmt.Sprint(open.Account, " ", open.Confirmed, " ", open.MarkTime.UTC()))

	d.record(claim(3600, "sell", "10", "105"))
	assert.Empty(t, d.held())
	require.Len(t, d.trades(), 1)
	assert.Equal(t, "49 false", fmt.Sprint(d.trades()[0].PnL, d.trades()[0].Confirmed))
}

func TestAStatementInUnitsCannotCloseAClaimInLots(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	bought := claim(0, "buy", "1", "1.1")
	bought.Symbol, bought.Multiplier = "EURUSD", new(dec("100000"))
	d.record(bought)
	sale := at(3600) + ",EURUSD,sell,100000,1.11,0\n"
	status, reply := d.Send(t, http.MethodPost, "/api/v1/teams/"+d.Owner.TeamSlug+"/imports", d.Bearer, headings+sale)
	require.Equal(t, http.StatusConflict, status, reply)
	assert.Equal(t, []string{"long 1 EURUSD at 1.1"}, d.held())

	d.importFile(headings+at(0)+",EURUSD,buy,100000,1.1,0\n"+sale, "doubtful=same")
	assert.Equal(t, []string{"long 100000 = 1000, Breakout, confirmed true"}, d.results())
}

func TestTheLaterExportsFeesStandInEitherOrder(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	early := headings + row(0, "buy", "10", "100", "0") + row(60, "sell", "10", "101", "0.5")
	late := headings + row(0, "buy", "10", "100", "1") + row(60, "sell", "10", "101", "0.75") + row(90_000, "buy", "1", "99", "1")
	for _, files := range [][]string{{early, late}, {late, early}} {
		d := newDesk(t, a)
		for _, file := range files {
			d.importFile(file)
		}
		assert.Equal(t, []string{"long 10 = 8.25, imported, confirmed true"}, d.results())
	}
}

func TestACorrectionOutlivesAnEarlierFileAndItsVoid(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	d.importFile(headings + row(90_000, "buy", "10", "100", "0") + row(93_600, "sell", "10", "105", "0"))
	id := d.trades()[0].ID
	d.rest(http.MethodPut, "trades/"+id, `{"reflection": "Sold too soon.", "reason": "A note."}`)
	check := func(pnl string) {
		t.Helper()
		require.Len(t, d.trades(), 1)
		trade := d.trades()[0]
		assert.Equal(t, []string{id, "Sold too soon.", pnl}, []string{trade.ID, trade.Reflection, trade.PnL.String()})
	}
	january := d.importFile(headings + row(0, "buy", "10", "90", "0"))
	check("150")
	d.voidImport(january.ImportID)
	check("50")
}

func TestAStopKeepsItsPlaceWhenAStatementMovesItsFill(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	d.record(claim(0, "buy", "10", "100"))
	call(d, d.agent, position.RecordFills, position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec("98")}}})
	imported := d.importFile(headings + row(30, "buy", "10", "100", "0"))
	assert.Equal(t, "20", d.open().OpenRisk.String())
	d.voidImport(imported.ImportID)
	assert.Equal(t, "20", d.open().OpenRisk.String())
}

func TestANewerBarMarksAPosition(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	d.record(claim(0, "buy", "10", "100"))
	d.rest(http.MethodPost, "bars?symbol=AAPL&timeframe=1d", "time,open,high,low,close,volume\n"+
		"2026-03-02T00:00:00Z,100,101,95,96,1\n2026-03-03T00:00:00Z,96,97,79,80,1\n2026-03-04T00:00:00Z,80,86,79,85,1\n")
	open := d.open()
	assert.Equal(t, "85 bar -150 150", fmt.Sprintf("%s %s %s %s", open.Positions[0].Mark, open.Positions[0].MarkSource, open.UnrealizedPnL, open.OpenRisk))
	d.record(claim(400_000, "buy", "10", "100"))
	assert.Equal(t, position.FromFill, d.open().Positions[0].MarkSource)
}

func TestTheLargestBatchIsOneEventThatVerifiesInABundle(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	fills := make([]position.FillInput, 1000)
	for i := range fills {
		fills[i] = claim(i, []string{"buy", "sell"}[i%2], "1", fmt.Sprint(100+i%2))
		fills[i].Fee, fills[i].StopLoss, fills[i].Multiplier = new(dec("0.1")), new(dec("99")), new(dec("1"))
		fills[i].ClientOrderID, fills[i].PositionSide = fmt.Sprint("order-", i), ledger.Long
	}
	arguments, err := json.Marshal(position.RecordFillsInput{Fills: slices.Delete(slices.Clone(fills), 2, 3)})
	require.NoError(t, err)
	_, reply := d.RPC(t, d.Owner.TeamSlug, d.Bearer, "tools/call", `{"name":"record_fills","arguments":`+string(arguments)+`}`)
	require.Contains(t, reply, `"recorded":999`)
	assert.Equal(t, 1, strings.Count(d.rest(http.MethodGet, "audit/events", ""), `"type":"fills.recorded"`))
	d.record(fills[2])
	call(d, d.Owner, position.VoidFill, position.VoidFillInput{FillID: fills[999].FillID, Reason: "It never happened."})
	require.Len(t, d.trades(), 499)

	file := []byte(d.rest(http.MethodGet, "audit/bundle", ""))
	verdict, err := bundle.Verify(bytes.NewReader(file), int64(len(file)), bundle.Trust{})
	require.NoError(t, err)
	assert.True(t, verdict.Intact, verdict.String())
}

// The fills have no times and no ids, so only their order and their count in each file tell them apart.
func TestOverlappingExportsOfIdenticalFillsGiveOneHistory(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	const header = "date,symbol,side,quantity,price\n"
	days := []string{
		"2026-03-02,AAPL,buy,3,10\n2026-03-02,AAPL,buy,3,10\n2026-03-02,AAPL,sell,1,11\n",
		"2026-03-03,AAPL,sell,3,12\n2026-03-03,AAPL,buy,1,10\n2026-03-03,AAPL,sell,3,12\n",
		"2026-03-04,AAPL,buy,2,9\n2026-03-04,AAPL,sell,2,10\n",
	}
	files := []string{header + days[0] + days[1], header + days[1] + days[2], header + days[0] + days[1] + days[2]}
	for _, order := range [][]int{{0, 1}, {1, 0}, {1, 2, 0}, {2, 0, 1}} {
		d := newDesk(t, a)
		for _, i := range order {
			d.importFile(files[i], "unbought=short")
		}
		var results []string
		for _, trade := range d.trades() {
			results = append(results, trade.PnL.String())
		}
		assert.ElementsMatch(t, []string{"1", "6", "6", "2"}, results, order)
		assert.Empty(t, d.held())
	}
}

func TestAPositionFollowsARenameAndASplitThatArriveLate(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	const header = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
	bought := claim(0, "buy", "100", "10")
	bought.Symbol, bought.StopLoss = "OLD", new(dec("9"))
	d.record(bought)
	renamed := d.importFile(header + "03/25/2026,Stock Split,NEW,NEW CORP,100,,,\n" +
		"03/24/2026,Name Change,NEW,NEW CORP,100,,,\n03/24/2026,Name Change,OLD,OLD CORP,-100,,,\n03/02/2026,Buy,OLD,OLD CORP,100,$10.00,,-$1000.00\n")
	assert.Equal(t, []string{"long 200 NEW at 5"}, d.held())
	assert.Equal(t, "100", d.open().OpenRisk.String())

	sold := claim(40*86_400, "sell", "50", "6")
	sold.Symbol = "NEW"
	assert.Equal(t, "50", d.record(sold).ClosedTrades[0].PnL.String())
	d.voidImport(renamed.ImportID)
	assert.Equal(t, []string{"long 100 OLD at 10", "short 50 NEW at 6"}, d.held())
}

func TestAStopThatWasMovedAfterASplitIsNotScaledByIt(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	for change, stop := range map[string]string{"100": "4.5", "-90": "90"} {
		d := newDesk(t, a)
		d.record(claim(0, "buy", "100", "10"))
		call(d, d.agent, position.RecordFills, position.RecordFillsInput{Stops: []position.StopInput{{Symbol: "AAPL", StopLoss: dec(stop)}}})
		d.importFile("Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n" +
			"03/25/2026,Stock Split,AAPL,X CORP," + change + ",,,\n03/02/2026,Buy,AAPL,X CORP,100,$10.00,,-$1000.00\n")
		assert.Equal(t, "100", d.open().OpenRisk.String(), change)
	}
}

func TestASplitCountsOnceAsARatioAndAsAQuantity(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	const header, bought = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n", "03/02/2026,Buy,AAPL,X CORP,100,$10.00,,-$1000.00\n"
	const ratio = header + "03/25/2026,Stock Split,AAPL,X CORP,200,,,\n03/25/2026,Stock Split,AAPL,X CORP,-100,,,\n" + bought
	for _, day := range []string{"03/24/2026", "03/25/2026"} {
		quantity := header + day + ",Stock Split,AAPL,X CORP,100,,,\n" + bought
		for _, files := range [][2]string{{ratio, quantity}, {quantity, ratio}} {
			d := newDesk(t, a)
			first := d.importFile(files[0])
			d.importFile(files[1])
			assert.Equal(t, []string{"long 200 AAPL at 5"}, d.held(), day)
			d.voidImport(first.ImportID)
			assert.Equal(t, []string{"long 200 AAPL at 5"}, d.held(), day)
		}
	}
}

func TestFundingAndASplitCountOnceUnderTwoSpellings(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	const funded = "Time,Symbol,Type,Side,Quantity,Price,Fee\n2026-03-02 07:00:00,ETHUSDT,Trade,Buy,2,2000,2\n" +
		"2026-03-02 08:00:00,ETHUSDT,Funding,Sell,2,2010,0.4\n2026-03-02 16:00:00,ETHUSDT,Funding,Sell,2,2020,0.4\n2026-03-02 17:00:00,ETHUSDT,Trade,Sell,2,2100,2\n"
	const split = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n" +
		"03/25/2026,Stock Split,BRK.B,X CORP,100,,,\n03/02/2026,Buy,BRK.B,X CORP,100,$10.00,,-$1000.00\n"
	respell := strings.NewReplacer("ETHUSDT", "ETH/USDT", "BRK.B", "BRK/B")
	for _, file := range []string{funded, split} {
		d.importFile(file)
		d.importFile(respell.Replace(file))
	}
	assert.Equal(t, []string{"long 2 = 195.2, imported, confirmed true"}, d.results())
	assert.Equal(t, []string{"long 200 BRK.B at 5"}, d.held())
}

func TestAListedPositionLastsUntilAStatementClosesIt(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	listed := "Trade Account Report\nAccount:,1000 (USD; Live-Server; real; Hedge)\nPositions\n" +
		"Symbol,Position,Time,Type,Volume,Price,S / L,T / P,Market Price,Swap,Profit,Comment\n" +
		"XAUUSD,12,2026.03.13 11:00:00,buy,0.1,2940,2900,,2950,0,100,\n,,,,,,,,,0,100,\n"
	closed := "symbol,side,entry time,exit time,entry price,exit price,quantity,net pnl\nXAUUSD,long,2026-03-13 11:00:00,2026-03-20 09:00:00,2940,2960,0.1,200\n"

	d := newDesk(t, a)
	d.importFile(listed)
	open := d.open()
	assert.Equal(t, []string{"long 0.1 XAUUSD at 2940"}, d.held())
	assert.Equal(t, "100 400", fmt.Sprint(open.UnrealizedPnL, open.OpenRisk))
	later := d.importFile(closed)
	assert.Empty(t, d.held())
	d.voidImport(later.ImportID)
	assert.Len(t, d.held(), 1)

	d = newDesk(t, a)
	d.importFile(closed)
	d.importFile(listed)
	assert.Empty(t, d.held(), "in the other order too")
}

func TestAnAliasKeepsAStatedMultiplierAndMixesNone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, apptest.New(t))
	fill := func(second int, symbol, side, price, multiplier string) position.FillInput {
		in := claim(second, side, "1", price)
		in.Symbol, in.Multiplier = symbol, new(dec(multiplier))
		return in
	}
	d.record(fill(0, "GOLD.X", "buy", "2900", "100"), fill(1, "XAUUSD", "sell", "2910", "100"), fill(2, "XAU.MICRO", "buy", "2900", "1"))
	d.rest(http.MethodPost, "instruments/aliases", `{"symbol": "GOLD.X", "same_as": "XAUUSD"}`)
	assert.Equal(t, []string{"long 1 = 1000, Breakout, confirmed false"}, d.results())

	status, reply := d.Send(t, http.MethodPost, "/api/v1/teams/"+d.Owner.TeamSlug+"/instruments/aliases", d.Bearer, `{"symbol": "XAU.MICRO", "same_as": "XAUUSD"}`)
	assert.Equal(t, http.StatusConflict, status, reply)
	assert.Len(t, d.held(), 1)
}
