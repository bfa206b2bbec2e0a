package statement_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

const unheadedFills = "2026-03-02,11:00,sell,10,52\n2026-03-02,10:00,buy,10,50\n"

// inJuly is a round trip that ends at 10:00 on a summer's day, under a heading of times and with more after each time.
func inJuly(heading, after string) string {
	return "symbol,side,qty,price," + heading + "\nABC,buy,1,5,2026-07-15 09:00" + after + "\nABC,sell,1,6,2026-07-15 10:00" + after + "\n"
}

var gainOfOne = []string{"ABC long 1 5>6 = 1"}

// untidyExamples are tables whose headings say too little, or mislead.
var untidyExamples = map[string]example{
	"no headings and no symbol, newest first": {
		file: unheadedFills, about: plainUSD, trades: []string{"UNKNOWN long 10 50>52 = 20"}, firstExit: "2026-03-02T11:00:00Z", warning: "set the symbol",
	},
	"no headings, with the symbol given": {
		file: unheadedFills, answers: imports.Answers{Symbol: "/ESM26"}, about: plainUSD, trades: []string{"/ESM26 long 10 50>52 = 1000"},
	},
	"no headings, with the price first and in pence": {
		file:  "2026-03-02;VOD;buy;250,5;100;GBX\n2026-03-03;VOD;sell;260,5;100;GBX\n2026-03-04;VOD;buy;255;7;GBX\n",
		about: "table GBP live", trades: []string{"VOD long 100 2.505>2.605 = 10"}, open: 1,
	},
	"no headings, and a coin that is spelled as a side": {
		file: "2026-03-02,BTC,buy,0.5,60000\n2026-03-03,BTC,sell,0.5,61000\n", about: plainUSD, trades: []string{"BTC long 0.5 60000>61000 = 500"},
	},
	"fills whose sides are 1 and -1": {
		file: fillHeader + "2026-03-02,ABC,-1,1,6\n2026-03-03,ABC,1,1,5\n", about: plainUSD, trades: []string{"ABC short 1 6>5 = 1"},
	},
	"closed trades whose sides are 1 and -1": {
		file:  "date,symbol,direction,qty,entry,exit\n2026-03-02,ABC,1.0,1,5,6\n2026-03-03,ABC,-1.0,1,5,6\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1", "ABC short 1 5>6 = -1"},
	},
	"an amount that is the quantity": {
		file: "time,symbol,side,amount,price\n2026-03-02,ABC,buy,1,5\n2026-03-03,ABC,sell,1,6\n", about: plainUSD, trades: gainOfOne,
	},
	"initials of a zone in the heading":  {file: inJuly("Time (ET)", ""), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T14:00:00Z"},
	"winter's zone over a summer's rows": {file: inJuly("time_est", ""), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T14:00:00Z"},
	"a place in the heading":             {file: inJuly("Time (America/Los_Angeles)", ""), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T17:00:00Z"},
	"initials of a zone after the time":  {file: inJuly("time", " CT"), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T15:00:00Z"},
	"a place after the time":             {file: inJuly("time", " US/Eastern"), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T14:00:00Z"},
	"created at, as the only time":       {file: inJuly("created at", "Z"), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T10:00:00Z"},
	"created at, beside the trade's own date": {
		file: inJuly("date,created_at", ",2026-08-01 12:00"), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T10:00:00Z",
	},
	"a zone for each row, which decides their order": {
		file:  "time,timezone,symbol,side,qty,price\n2026-07-15 10:00,America/New_York,ABC,sell,1,6\n2026-07-15 15:00,+02:00,ABC,buy,1,5\n",
		about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T14:00:00Z",
	},
	"a side that is headed as the exit's": {
		file:  "Symbol,Closing Direction,Qty,Entry Price,Exit Price,Closed P&L,Trade Time\nABC,SELL,1,5,6,0.9,2026-03-16 10:00:00\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 0.9"},
	},
	"a side that the gains show to be the exit's": {
		file:  "date,symbol,side,qty,entry,exit,pnl\n2026-03-02,ABC,sell,1,5,6,1\n2026-03-03,ABC,buy,1,6,4,2\n2026-03-04,ABC,sell,1,6,5,-1\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1", "ABC short 1 6>4 = 2", "ABC long 1 6>5 = -1"}, warning: "the order that closed",
	},
	"two gains against their side, among losses that bear it out": {
		file: "date,symbol,side,qty,entry,exit,pnl\n2026-03-02,ABC,sell,1,5,6,1\n2026-03-03,ABC,sell,1,5,6,1\n" +
			"2026-03-04,ABC,buy,1,6,5,-1\n2026-03-05,ABC,buy,1,6,5,-1\n",
		about: plainUSD, trades: []string{"ABC short 1 5>6 = 1", "ABC short 1 5>6 = 1", "ABC long 1 6>5 = -1", "ABC long 1 6>5 = -1"}, warning: "Check the side",
	},
	"a position of 1 or -1 beside the order's side": {
		file: "time,symbol,side,action,qty,price\n2026-03-02,ABC,-1,sell,1,6\n2026-03-03,ABC,-1,buy,1,5\n", about: plainUSD, trades: []string{"ABC short 1 6>5 = 1"},
	},
	"winter's zone in a column of a summer's rows": {file: inJuly("time,tz", ",EST"), about: plainUSD, trades: gainOfOne, firstExit: "2026-07-15T14:00:00Z"},
	"one gain against its side": {
		file:  "date,symbol,side,qty,entry,exit,pnl\n2026-03-02,ABC,buy,1,5,6,1\n2026-03-03,ABC,sell,1,5,6,1\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1", "ABC short 1 5>6 = 1"}, warning: "the first on line 3",
	},
	"a P&L headed only as net": {
		file:  "Symbol,Direction,Closing Time,Entry price,Closing Price,Quantity,Commission,Net USD\nUS500,Buy,2026-03-16,5000,5010,1,-0.6,99.40\n",
		about: plainUSD, trades: []string{"US500 long 1 5000>5010 = 99.4"},
	},
	"prices that are the cash for a contract": {
		file: "Date,Action,Symbol,Instrument Type,Value,Quantity,Average Price,Commissions,Multiplier,Root Symbol,Call or Put\n" +
			"2026-03-17,BUY_TO_CLOSE,SPY   260320P00500000,Equity Option,-80.00,2,-40.00,0.00,100,SPY,PUT\n" +
			"2026-03-16,SELL_TO_OPEN,SPY   260320P00500000,Equity Option,200.00,2,100.00,-2.00,100,SPY,PUT\n",
		about: reconciledUSD, trades: []string{"SPY 260320P00500000 short 2 1>0.4 = 118"},
	},
	"a price that is truly below nothing": {
		file:  fillHeader + "2020-04-20,/CLK20,buy,1,-37\n2020-04-21,/CLK20,sell,1,10\n",
		about: plainUSD, trades: []string{"/CLK20 long 1 -37>10 = 47000"}, warning: "taken as written",
	},
	"a split and a deposit among the fills": {
		file: "Date,Action,Symbol,Quantity,Price,Amount\n2026-03-02,Buy,NVDA,10,100,-1000\n2026-03-03,Stock Split,NVDA,90,,\n2026-03-04,Sell,NVDA,100,12,1200\n" +
			"2026-03-05,Wire In,,,,500\n2026-03-06,Buy,ABC,1,5,-5\n2026-03-09,Sell,ABC,1,6,6\n",
		about: reconciledUSD, trades: []string{"NVDA long 100 10>12 = 200", "ABC long 1 5>6 = 1"}, skipped: []string{"5 deposits"},
	},
	"fees in each coin of the pair": {
		file:  "time,symbol,side,qty,price,fee\n2026-03-16,BTCUSDT,buy,0.1,60000,0.0001BTC\n2026-03-17,BTCUSDT,sell,0.1,61000,6.1USDT\n",
		about: plainUSD, trades: []string{"BTCUSDT long 0.1 60000>61000 = 87.9"},
	},
}

func TestUntidyTablesAreRead(t *testing.T) { checkAll(t, untidyExamples) }

func TestALongTableListsItsLateBadRowOnce(t *testing.T) {
	const trips = 1100
	file := fillHeader + strings.Repeat("2026-03-02,ABC,buy,1,5\n2026-03-02,ABC,sell,1,6\n", trips) + "2026-03-03,DEF,buy,1,x\n"
	_, outcome := read(t, file, skipBad)
	assert.Len(t, outcome.Trades, trips)
	assert.Equal(t, []imports.Skipped{{Line: 2*trips + 2, Reason: `price: "x" is not a number`}}, outcome.Skipped)
}

func TestAFutureIsKnownAmongAFeedsOwnMarks(t *testing.T) {
	for symbol, pointValue := range map[string]string{
		"CME_MINI:NQZ2026": "20", "F.US.MNQZ26": "2", "CON.F.US.MNQ.Z26": "2", "MESZ26_FUT_CME": "5", "ESZ26-CME": "50", "ESZ6 Index": "50", "NQ Dec'26": "20",
		"M2KZ6.CME": "5", "NASDAQ:AAPL": "1", "BRK.B": "1", "0700.HK": "1",
	} {
		_, outcome := read(t, roundTripOf(symbol), imports.Answers{})
		assert.Equal(t, pointValue, outcome.NetPnL.String(), symbol)
	}
	_, err := tryRead(t, roundTripOf("EUREX:FSMIZ2026"), "", imports.Answers{})
	assert.ErrorContains(t, err, "multiplier as /FSMI=")
}

func TestFillsOfNoSymbolAreNotKeptAndAreKnownAgainOnceNamed(t *testing.T) {
	s, unnamed := read(t, unheadedFills, imports.Answers{})
	assert.Empty(t, s.Fills)
	s, named := read(t, unheadedFills, imports.Answers{Symbol: "ABC"})
	require.Len(t, s.Fills, 2)
	assert.Equal(t, "ABC", s.Fills[0].Symbol)
	assert.Equal(t, keysOf(unnamed), keysOf(named))
}

func TestRowsThatASpreadsheetSavedAsOneCellAreRead(t *testing.T) {
	const file = `date,symbol,side,price,qty;;
"2026-03-02,ABC,buy,""1,000.50"",2";;
2026-03-03,ABC,sell,999.50,1;;
"""2026-03-04"",""ABC"",""sell"",""1,010.50"",""1""";;
`
	assert.Equal(t, []string{"ABC long 1 1000.5>999.5 = -1", "ABC long 1 1000.5>1010.5 = 10"}, moneyOf(t, file, "USD"))
}

func TestARowOfTotalsUnderAPlatformsFileIsLeftOut(t *testing.T) {
	for _, name := range []string{"hedge_mode_binance.csv", "platforms/kraken_ledger.csv"} {
		assert.Equal(t, moneyOf(t, fixture(name), "USD"), moneyOf(t, fixture(name)+"Total,,,,4,7800,0,,200,\n", "USD"))
	}
}
