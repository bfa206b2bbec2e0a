package statement_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	fillHeader    = "time,symbol,side,quantity,price\n"
	tradeHeader   = "symbol,side,qty,entry time,exit time,entry price,exit price,pnl,fees\n"
	plainUSD      = "table USD live"
	reconciledUSD = plainUSD + " reconciled"
)

func inZone(name string) imports.Answers {
	return imports.Answers{Spelling: imports.Spelling{Timezone: name}}
}

var plainExamples = map[string]example{
	"a flip": {
		file:  fillHeader + "2026-03-02 10:00,ABC,sell,10,100\n2026-03-02 11:00,ABC,buy,15,98\n2026-03-02 12:00,ABC,sell,5,101\n",
		about: plainUSD, trades: []string{"ABC short 10 100>98 = 20", "ABC long 5 98>101 = 15"}, warning: "read in the book's, UTC",
	},
	"newest first, with the symbol given": {
		file: "date,time,side,qty,price\n2026-03-02,11:00,sell,10,52\n2026-03-02,10:00,buy,10,50\n", answers: imports.Answers{Symbol: "abc"},
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"}, firstExit: "2026-03-02T11:00:00Z",
	},
	"newest first, with dates alone": {
		file:  "date,symbol,side,qty,price\n2026-03-03,ABC,buy,1,9\n2026-03-02,ABC,sell,10,52\n2026-03-02,ABC,buy,10,50\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"}, open: 1, warning: "order of the file's rows",
	},
	"a known future": {
		file:  fillHeader + "2026-03-02 10:00,/NQM26,buy,1,20000\n2026-03-02 11:00,/NQM26,sell,1,20002.5\n",
		about: plainUSD, trades: []string{"/NQM26 long 1 20000>20002.5 = 50"},
	},
	"a future whose multiplier is given leaves shares alone": {
		file:    fillHeader + "2026-03-02,/XYM26,buy,1,10\n2026-03-03,/XYM26,sell,1,11\n2026-03-04,ABC,buy,1,10\n2026-03-05,ABC,sell,1,11\n",
		answers: imports.Answers{Multiplier: "25"}, about: plainUSD, trades: []string{"/XYM26 long 1 10>11 = 25", "ABC long 1 10>11 = 1"},
	},
	"a given zone": {
		file: fillHeader + "2026-07-14 20:00,ABC,buy,1,5\n2026-07-15 00:30,ABC,sell,1,6\n", answers: inZone("Europe/Berlin"),
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1"}, firstExit: "2026-07-14T22:30:00Z",
	},
	"pence": {
		file:  "date;symbol;side;qty;price;currency\n2026-03-02;VOD;buy;100;250,5;GBX\n2026-03-03;VOD;sell;100;260,5;GBX\n",
		about: "table GBP live", trades: []string{"VOD long 100 2.505>2.605 = 10"},
	},
	"several currencies": {
		file:    "date,symbol,side,qty,price\n2026-03-02,SAP,buy,1,€5\n2026-03-02,ABC,buy,1,$5\n2026-03-03,ABC,sell,1,$7\n2026-03-03,SAP,sell,1,€9\n",
		answers: oneCurrency, about: plainUSD, trades: []string{"ABC long 1 5>7 = 2"}, skipped: []string{"2 in EUR, not USD", "5 in EUR"},
	},
	"a pair whose first currency is the book's gives its own rate": {
		file:  fillHeader + "2026-03-02,USDJPY,buy,10000,150\n2026-03-03,USDJPY,sell,10000,160\n",
		about: plainUSD, trades: []string{"USDJPY long 10000 150>160 = 625"},
	},
	"German, with a title, negative fees and totals": {
		file:  "Depotauszug\n\nDatum;Wertpapier;Typ;Stück;Kurs (EUR);Gebühren\n02.03.2026;SAP;Kauf;1.000;120,50;-4,90\n03.03.2026;SAP;Verkauf;1.000;121,00;-4,90\nSumme;;;2.000;;-9,80\n",
		about: "table EUR live", trades: []string{"SAP long 1000 120.5>121 = 490.2"}, skipped: []string{"6 totals"},
	},
	"signed quantities, several fees and a cancelled order": {
		file:  "time,ticker,shares,price,comm,SEC,ECN Fee,status\n2026-03-02,ABC,10,5,1,0,0.1,Filled\n2026-03-03,ABC,-10,9,0,0,0,Cancelled\n2026-03-04,ABC,-10,6,1,0.02,0.1,Filled\n",
		about: plainUSD, trades: []string{"ABC long 10 5>6 = 7.78"}, skipped: []string{"3 not filled"},
	},
	"options with their terms in columns": {
		file:    "date,symbol,action,qty,price,expiry,strike,put/call\n2026-03-02,SPY,STO,1,2,2026-03-20,500,P\n2026-03-02,SPY,BTO,1,1,2026-03-20,490,P\n2026-03-03,SPY,BTC,1,1.5,2026-03-20,500,P\n",
		answers: imports.Answers{Multiplier: "SPY options=100"}, about: plainUSD, trades: []string{"SPY 2026-03-20 500 PUT short 1 2>1.5 = 50"}, open: 1,
	},
	"bad rows": {
		file:    fillHeader + "2026-03-02,ABC,buy,1,5\n2026-03-02,DEF,buy,1,n/a\n2026-02-30,DEF,buy,1,5\n2026-03-02,DEF,hold,1,5\n2026-03-02,DEF,buy,1,1,200.50\n2026-03-03,ABC,sell,1,6\n",
		answers: imports.Answers{Unreadable: imports.Skip, Rows: "hold=trade"}, about: plainUSD, trades: []string{"ABC long 1 5>6 = 1"}, warning: "could not be read",
		skipped: []string{`3 price: "n/a" is not a number`, "4 not a date", "5 neither a buy nor a sell", "6 more cells"},
	},
	"one symbol spelled three ways": {
		file:  fillHeader + "2026-03-02,ＡＢＣ,buy,2,5\n2026-03-03,abc,sell,1,6\n2026-03-04,NYSE:ABC,sell,1,7\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1", "ABC long 1 5>7 = 2"},
	},
	"shares under the headings of Binance's futures": {
		file:  "Date,Symbol,Side,Price,Quantity,Fee,Realized Profit\n2026-03-02,ABC,BUY,5,1,0.1,0\n2026-03-03,ABC,SELL,6,1,0.1,1\n",
		about: "table USD live reconciled", trades: []string{"ABC long 1 5>6 = 0.8"},
	},
	"a journal as wide as MetaTrader's report": {
		file: "My trades\nOpen Time,No,Symbol,Type,Qty,Open Price,Stop,Target,Close Time,Close Price,Net Profit,Pips,Days\n" +
			"2026-03-02,1,ABC,buy,1,5,4,7,2026-03-03,6,1,100,1\n",
		about: plainUSD, trades: []string{"ABC long 1 5>6 = 1"},
	},
	"no headings, and columns by number": {
		file: "2026-03-02,ABC,buy,10,50\n2026-03-03,ABC,sell,10,52\n", answers: imports.Answers{Columns: "time=#1,symbol=#2,quantity=#4,price=#5"},
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"},
	},
	"strange headings, and columns by name": {
		file: "wann,was,wie,wieviel,wofür\n2026-03-02,ABC,buy,10,50\n2026-03-03,ABC,sell,10,52\n", answers: imports.Answers{Columns: "time=wann,symbol=was,quantity=wieviel,price=wofür"},
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"},
	},
	"JSON records": {
		file:  `{"fills": [{"timestamp": 1772445600000, "symbol": "ABC", "side": "buy", "amount": 2, "price": 1.125, "cost": 2.25}, {"timestamp": 1772449200000, "symbol": "ABC", "side": "sell", "amount": 2, "price": 2.125, "cost": 4.25}]}`,
		about: reconciledUSD, trades: []string{"ABC long 2 1.125>2.125 = 2"}, firstExit: "2026-03-02T11:00:00Z",
	},
	"closed trades whose prices show a gross P&L": {
		file:  tradeHeader + "ABC,long,10,2026-03-02,2026-03-03,5,6,10,1\nABC,short,10,2026-03-04,2026-03-05,5,6,(10),1\nABC,long,10,2026-03-06,,5,,,\nTotal,,,,,,,0,2\n",
		about: "table USD live reconciled", trades: []string{"ABC long 10 5>6 = 9", "ABC short 10 5>6 = -11"}, open: 1, skipped: []string{"4 still open", "5 totals"},
	},
	"closed trades whose prices show a net P&L": {
		file:    tradeHeader + "ABC,long,10,2026-03-02,2026-03-03,5,6,9,1\nABC,long,10,2026-03-04,2026-03-03,5,6,9,1\n",
		answers: skipBad, about: plainUSD, trades: []string{"ABC long 10 5>6 = 9"}, skipped: []string{"3 exit is before the entry"},
	},
	"closed trades with one date, and no P&L": {
		file:  "Date,Symbol,Side,Entry_Price,Exit_Price,Shares,Entry_Time,Exit_Time,Fees\n2026-03-23,ABC,short,3,2.5,100,06:30,06:31,1\n",
		about: plainUSD, trades: []string{"ABC short 100 3>2.5 = 49"}, firstExit: "2026-03-23T06:31:00Z",
	},
	"a broker's orders under the headings of QuantConnect's": {
		file:  "Time,Symbol,Type,Quantity,Price,Value,Status\n2026-03-02,ABC,Buy,10,50,500,Filled\n2026-03-03,ABC,Sell,10,52,520,Filled\n",
		about: reconciledUSD, trades: []string{"ABC long 10 50>52 = 20"},
	},
	"the price's currency among several others": {
		file: "Action,Time,Ticker,No. of shares,Price / share,Currency (Price / share),Total,Currency (Total)\n" +
			"Market buy,2026-03-02,VOD,100,250.5,GBX,250.5,GBP\nMarket sell,2026-03-03,VOD,100,260.5,GBX,260.5,GBP\n",
		about: "table GBP live reconciled", trades: []string{"VOD long 100 2.505>2.605 = 10"},
	},
	"pence under a strange heading": {
		file:  "date,symbol,side,qty,price,quoted in\n2026-03-02,VOD,buy,100,250.5,GBX\n2026-03-03,VOD,sell,100,260.5,GBX\n",
		about: "table GBP live", trades: []string{"VOD long 100 2.505>2.605 = 10"},
	},
	"short headings": {
		file:  "ts,sym,side,qty,px,mult,costs\n1772445600,ABC,buy,1,1,100,1\n1772449200,ABC,sell,1,2,100,1\n",
		about: plainUSD, trades: []string{"ABC long 1 1>2 = 98"},
	},
	"French": {
		file:  "Date;Sens;Titre;Qté;Prix unitaire;Frais\n14/03/2026;Achat;AIR;10;1 050,50;2,00\n16/03/2026;Vente;AIR;10;1 060,50;2,00\n",
		about: plainUSD, trades: []string{"AIR long 10 1050.5>1060.5 = 96"},
	},
	"fees beside their total and their rates": {
		file: "date,symbol,side,qty,price,commission,sec fee,total commission,commission per share,fee_bps\n" +
			"2026-03-02,ABC,buy,10,50,1,,1,0.1,20\n2026-03-03,ABC,sell,10,52,1,0.5,1.5,0.1,20\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 17.5"},
	},
	"a total commission that leaves out another fee": {
		file:  "date,symbol,side,qty,price,total commission,sec fee\n2026-03-02,ABC,buy,10,50,1,\n2026-03-03,ABC,sell,10,52,1,0.5\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 17.5"},
	},
	"an option that only its description tells from the shares": {
		file: "Activity Date,Instrument,Description,Trans Code,Quantity,Price\n3/2/2026,ABC,Abc Inc,Buy,1,$49.00\n" +
			"3/3/2026,ABC,ABC 3/20/2026 Call $50.00,BTO,1,$0.40\n3/16/2026,ABC,ABC 3/20/2026 Call $50.00,STC,1,$0.60\n",
		answers: imports.Answers{Multiplier: "ABC options=100"}, about: plainUSD, trades: []string{"ABC 3/20/2026 50 CALL long 1 0.4>0.6 = 20"}, open: 1,
	},
	"a journal of longs and shorts with one price": {
		file:  "Date,Symbol,Side,Qty,Price,PnL\n2026-03-02,ABC,long,10,50,20\n2026-03-04,DEF,short,10,55,30\n",
		about: plainUSD, trades: []string{"ABC long 10 0>0 = 20", "DEF short 10 0>0 = 30"}, warning: "each is read as a closed trade",
	},
	"a journal of buys and sells with one price": {
		file:  "Date,Symbol,Side,Qty,Price,PnL\n2026-03-02,ABC,buy,10,50,20\n2026-03-04,ABC,sell,10,55,-5\n",
		about: plainUSD, trades: []string{"ABC long 10 0>0 = 20", "ABC short 10 0>0 = -5"},
	},
	"fills whose entry has its fee as its P&L": {
		file:  "Date,Symbol,Side,Qty,Price,Fee,Net PnL\n2026-03-02,ABC,buy,10,50,1,-1\n2026-03-04,ABC,sell,10,55,1,49\n",
		about: reconciledUSD, trades: []string{"ABC long 10 50>55 = 48"},
	},
	"an entry and an exit under the same headings": {
		file:  "Date,Symbol,Side,Qty,Price,Date,Price,Profit\n2026-03-02,ABC,buy,10,50,2026-03-03,52,20\n2026-03-04,ABC,sell,10,55,2026-03-05,52,30\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20", "ABC short 10 55>52 = 30"}, firstExit: "2026-03-03T00:00:00Z",
	},
	"prices headed open and close, and times headed entry and exit": {
		file:  "Symbol,Side,Qty,Entry,Exit,Open,Close\nABC,long,10,2026-03-02 10:00,2026-03-02 11:00,50,52\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"}, firstExit: "2026-03-02T11:00:00Z",
	},
	"fills with the position's side and the order's": {
		file:  "time,symbol,side,action,qty,price\n2026-03-02,ABC,long,buy,10,50\n2026-03-03,ABC,long,sell,10,52\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"},
	},
	"fills with the position's side, that open and close it": {
		file:  "time,symbol,type,side,qty,price\n2026-03-02,ABC,Open,short,10,52\n2026-03-03,ABC,Close,short,10,50\n",
		about: plainUSD, trades: []string{"ABC short 10 52>50 = 20"},
	},
	"pence in the price's heading": {
		file:  "time,symbol,side,qty,Price (GBp)\n2026-03-02,VOD,buy,100,250.5\n2026-03-03,VOD,sell,100,260.5\n",
		about: "table GBP live", trades: []string{"VOD long 100 2.505>2.605 = 10"},
	},
	"a currency after the price, under no heading": {
		file:  "Date,Product,Quantity,Price,,Transaction costs,\n16-03-2026,SAP,-10,52,EUR,-2,EUR\n02-03-2026,SAP,10,50,EUR,-2,EUR\n",
		about: "table EUR live", trades: []string{"SAP long 10 50>52 = 16"},
	},
	"a coin priced in another, beside a fund that ends like it": {
		file:    fillHeader + "2026-03-02,SOLBTC,buy,1000,0.002\n2026-03-03,SOLBTC,sell,1000,0.003\n2026-03-04,GBTC,buy,1,5\n2026-03-05,GBTC,sell,1,7\n",
		answers: oneCurrency, about: plainUSD, trades: []string{"GBTC long 1 5>7 = 2"}, skipped: []string{"2 in BTC", "3 in BTC"},
	},
	"an order that was cancelled after a part of it was filled": {
		file: "Time,Symbol,Side,Status,Filled,Total Qty,Avg Price\n2026-03-02,ABC,Buy,Cancelled,5,10,50\n" +
			"2026-03-03,ABC,Buy,Cancelled,0,10,\n2026-03-04,ABC,Sell,Filled,5,5,52\n",
		about: plainUSD, trades: []string{"ABC long 5 50>52 = 10"}, skipped: []string{"3 not filled"},
	},
	"a date beside a time that repeats it": {
		file: "symbol,trade_date,trade_type,quantity,price,order_execution_time\n" +
			"ABC,2026-03-02,sell,10,52,2026-03-02T11:00:00\nABC,2026-03-02,buy,10,50,2026-03-02T10:00:00\n",
		about: plainUSD, trades: []string{"ABC long 10 50>52 = 20"}, firstExit: "2026-03-02T11:00:00Z",
	},
	"closed trades with two dates and one price": {
		file:  "Symbol,Side,Qty,Open Date,Close Date,Price,Profit\nABC,buy,10,2026-03-02,2026-03-03,50,20\n",
		about: plainUSD, trades: []string{"ABC long 10 0>0 = 20"}, firstExit: "2026-03-03T00:00:00Z",
	},
	"closed trades as a buy and a sell": {
		file:  "symbol,qty,buy date,buy price,sell date,sell price\nABC,1,2026-03-05,5,2026-03-02,7\n",
		about: plainUSD, trades: []string{"ABC short 1 7>5 = 2"}, firstExit: "2026-03-05T00:00:00Z",
	},
}

func TestPlainTablesAreRead(t *testing.T) { checkAll(t, plainExamples) }

func TestWhatATableLeavesOpenIsAskedAndTheAnswerTaken(t *testing.T) {
	const roundTrip = "2026-03-02,ABC,buy,1,5\n2026-03-03,ABC,sell,1,6\n"
	const strayPnL = "date,symbol,side,qty,entry,exit,Trade PnL\n2026-03-02,DAX,long,1,5,6,25\n"
	for _, c := range []struct {
		file, asked string
		answers     imports.Answers
		net         string
	}{
		{fillHeader + "03/04/2026,ABC,buy,1,5\n04/03/2026,ABC,sell,1,6\n", "date_order ", imports.Answers{Spelling: imports.Spelling{DateOrder: imports.MonthFirst}}, "1"},
		{"time;symbol;side;qty;price\n2026-03-02;ABC;buy;1;1,250\n2026-03-03;ABC;sell;1;1,375\n", "decimal_mark ", imports.Answers{Spelling: imports.Spelling{DecimalMark: imports.Comma}}, "0.125"},
		{fillHeader + "2026-03-02,/XYM26,buy,1,5\n2026-03-03,/XYM26,sell,1,6\n", "multiplier /XY", imports.Answers{Multiplier: "/XY=12.5"}, "12.5"},
		{fillHeader + "2026-03-02,CL,buy,1,5\n2026-03-03,CL,sell,1,6\n", "multiplier CL", imports.Answers{Multiplier: "1"}, "1"},
		{fillHeader + "2026-03-02,EURUSD,buy,0.1,1.10\n2026-03-03,EURUSD,sell,0.1,1.11\n", "multiplier EURUSD", imports.Answers{Multiplier: "100000"}, "100"},
		{"time,symbol,type,side,qty,price\n2026-03-02,SPY,Option,buy,1,5\n2026-03-03,SPY,Option,sell,1,6\n", "multiplier SPY", imports.Answers{Multiplier: "100"}, "100"},
		{"time,thing,side,qty,price\n" + roundTrip, "symbol ", imports.Answers{Columns: "symbol=thing"}, "1"},
		{"time,symbol,side,amount,price\n2026-03-02,ABC,buy,2,5\n2026-03-03,ABC,sell,1,6\n", "columns quantity", imports.Answers{Columns: "quantity=amount"}, "1"},
		{"time,symbol,side,amount,price,held\n2026-03-02,BTC,buy,100,50000,0.002\n2026-03-03,BTC,sell,100,51000,0.002\n", "columns quantity", imports.Answers{Columns: "quantity=held", Amounts: imports.Ignore}, "2"},
		{"time,side,qty,price\n2026-03-02,buy,2,5\n2026-03-03,sell,1,6\n", "symbol ", imports.Answers{Symbol: "ABC"}, "1"},
		{"time,code,side,qty,price\n2026-03-02,7203,buy,1,5\n2026-03-03,7203,sell,1,6\n", "symbol ", imports.Answers{Columns: "symbol=code"}, "1"},
		{strayPnL, "columns pnl", imports.Answers{Columns: "pnl=#7"}, "25"},
		{strayPnL, "columns pnl", imports.Answers{Columns: "pnl=" + imports.NoColumn}, "1"},
		{tradeHeader + "DAX,long,1,2026-03-02,2026-03-03,5,6,25,2\n", "pnl_is ", imports.Answers{PnLIs: imports.Gross}, "23"},
		{zipped("a.csv", fillHeader+roundTrip, "b.csv", fillHeader+roundTrip+roundTrip), "part ", imports.Answers{Part: "b.csv"}, "2"},
	} {
		_, err := tryRead(t, c.file, "", imports.Answers{})
		questions := op.AsError(err).Questions
		require.Len(t, questions, 1, "%s: %v", c.asked, err)
		assert.Equal(t, c.asked, string(questions[0].Parameter)+" "+questions[0].Subject)
		assert.Equal(t, string(questions[0].Parameter), op.AsError(err).Field)

		_, outcome := read(t, c.file, c.answers)
		assert.Equal(t, c.net, outcome.NetPnL.String(), c.asked)
	}
}

func TestAFileOrAnswerThatCannotBeUsedIsRefused(t *testing.T) {
	const twoShares = fillHeader + "2026-03-02,ABC,buy,1,5\n2026-03-03,DEF,buy,1,6\n"
	for want, c := range map[string]example{
		"has no table of trades":            {file: "Dear diary\nnothing happened\n"},
		`on line 2, price: "x" is not`:      {file: fillHeader + "2026-03-02,ABC,buy,1,x\n"},
		"multiplier must name its symbol":   {file: twoShares, answers: imports.Answers{Multiplier: "5"}},
		"the table has no such column":      {file: twoShares, answers: imports.Answers{Columns: "price=Kurs"}},
		"is not in the format binance":      {file: twoShares, answers: imports.Answers{Format: "binance"}},
		"format must be one of tradememory": {file: twoShares, answers: imports.Answers{Format: "lotus"}},
		"are cash and not prices":           {file: fillHeader + strings.Repeat("2026-03-02,ABC,buy,1,-5\n2026-03-03,ABC,sell,1,6\n", 3)},
		"is not a time zone":                {file: "time,tz,symbol,side,qty,price\n2026-03-02 10:00,IST,ABC,buy,1,5\n"},
		"Which column has the quantity?":    {file: "2026-03-02,ABC,buy,10,50,1\n2026-03-03,ABC,sell,10,52,1\n"},
		"Which column has the side?":        {file: fillHeader + "2026-03-02,ABC,1,1,5\n2026-03-03,ABC,2,1,6\n"},
		"part must name":                    {file: twoShares, answers: imports.Answers{Part: "Sheet9"}},
	} {
		_, err := tryRead(t, c.file, "", c.answers)
		assert.ErrorContains(t, err, want)
		assert.True(t, op.Is(err, op.InvalidArgument), want)
	}
}

func TestOptionsSoldInOneFileAreClosedByTheNext(t *testing.T) {
	const header = "time,symbol,side,quantity,price,fee\n"
	first, _ := read(t, header+"2026-03-02,SPY   260320P00500000,sell,4,1.00,4\n", imports.Answers{})
	s, _ := read(t, header+"2026-03-09,SPY 260320P00500000,buy,1,0.40,1\n", imports.Answers{})
	second := settleAfter(first, s)
	assert.Equal(t, "58", second.NetPnL.String())
	assert.Equal(t, "-3", second.Open[0].Quantity.String())
}

func TestAFileSavedAgainOrReadInAnotherZoneAddsNothing(t *testing.T) {
	original, first := read(t, fillHeader+"2026-03-20 09:30:00,ABC,buy,100,5.00\n2026-03-20 09:30:00,ABC,buy,100,5.00\n2026-03-20 10:30:00,ABC,sell,200,5.10\n", imports.Answers{})
	require.Len(t, original.Fills, 3)
	assert.Equal(t, "20", first.NetPnL.String())
	assert.Equal(t, time.Hour, first.Trades[0].ExitAt.Sub(*first.Trades[0].EntryAt))

	s, again := read(t, inUTF16("PRICE;Qty;Side;Ticker;Time\r\n5,1;200;Sell;abc;20.03.2026 10:30\r\n5;100;Buy;abc;20.03.2026 09:30\r\n5;100;Buy;abc;20.03.2026 09:30\r\n"), inZone("Asia/Tokyo"))
	assert.Equal(t, fillKeys(original), fillKeys(s))
	assert.Equal(t, keysOf(first), keysOf(again))
}

func TestAnOverlappingListOfTradesRepeatsTheirKeys(t *testing.T) {
	const a, b = "ABC,long,10,2026-03-02,2026-03-03,5,6,9,1\n", "ABC,long,10,2026-03-04,2026-03-05,5,6,9,1\n"
	_, first := read(t, tradeHeader+a, imports.Answers{})
	_, second := read(t, tradeHeader+b+a+a, imports.Answers{Strategy: "Breakout"})
	keys := keysOf(second)
	assert.Equal(t, first.Trades[0].Key, keys[1])
	assert.NotContains(t, []string{keys[0], keys[2]}, keys[1])
}
