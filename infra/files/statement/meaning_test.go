package statement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	amountHeader = "date,symbol,side,qty,price,amount\n"
	typedHeader  = "date,symbol,type,side,qty,price,amount\n"
	resultHeader = "time,symbol,side,qty,price,fee,realized pnl\n"
	// financedTrip gains 10 on its prices, and is held from 2 to 4 March.
	financedTrip = "TICKET,TRANSACTION DATE,TRANSACTION TYPE,INSTRUMENT,PRICE,UNITS,DIRECTION,FINANCING,PL\n" +
		"12,2026-03-02 10:00:00,ORDER_FILL,EUR/USD,1.1,10000,Buy,0,0\n19,2026-03-04 10:00:00,ORDER_FILL,EUR/USD,1.101,10000,Sell,0,10\n"
)

// meaningExamples are tables that need no question, although their spelling alone would mislead.
var meaningExamples = map[string]example{
	"fees only in the amount": {file: fixture("fees_only_in_amount.csv"), about: plainUSD, trades: []string{"ABC long 100 10>10.05 = -5"}},
	"an option counted in shares": {
		file: fixture("multiplier_answer_ignored.csv"), about: reconciledUSD, trades: []string{"ABC250321C50 long 100 0.04>0.9 = 84.8"}, open: 1,
	},
	"an option counted in shares, as the caller says": {
		file: fixture("multiplier_answer_ignored.csv"), answers: imports.Answers{Multiplier: "1"},
		about: reconciledUSD, trades: []string{"ABC250321C50 long 100 0.04>0.9 = 84.8"}, open: 1,
	},
	"a contract that only its amounts show": {
		file: amountHeader + "2026-03-02,SPY,buy,1,5,-500.65\n2026-03-03,SPY,sell,1,6,599.35\n", about: plainUSD, trades: []string{"SPY long 1 5>6 = 98.7"},
	},
	"a future that only its amounts size": {
		file: amountHeader + "2026-03-02,/XYM26,buy,2,400,-10000\n2026-03-03,/XYM26,sell,2,402,10050\n", about: reconciledUSD, trades: []string{"/XYM26 long 2 400>402 = 50"},
	},
	"a future that only its result sizes": {
		file: resultHeader + "2026-03-02,/XYM26,buy,2,400,1,0\n2026-03-03,/XYM26,sell,2,402,1,50\n", about: plainUSD, trades: []string{"/XYM26 long 2 400>402 = 48"},
	},
	"a bond that its amounts size": {
		file: amountHeader + "2026-03-02,XS0000000001,buy,5000,97,-4850\n2026-03-03,XS0000000001,sell,5000,98,4900\n", about: reconciledUSD, trades: []string{"XS0000000001 long 5000 97>98 = 50"},
	},
	"a value that is only quantity times price": {
		file:  "date,symbol,side,qty,price,value\n2026-03-02,SPY260320C500,buy,2,5,10\n2026-03-03,SPY260320C500,sell,2,6,12\n",
		about: plainUSD, trades: []string{"SPY260320C500 long 2 5>6 = 200"},
	},
	"rebates that the amounts show": {
		file:  "date,symbol,side,qty,price,fee,net amount\n2026-03-02,ABC,buy,1000,5,-2,-4998\n2026-03-03,ABC,sell,1000,6,-2,6002\n",
		about: reconciledUSD, trades: []string{"ABC long 1000 5>6 = 1004"},
	},
	"fees in the account's currency": {file: fixture("fee_in_account_currency.csv"), about: plainUSD, trades: []string{"ABC long 100 100>100.1 = -20"}},
	"a pair that gives the rate": {
		file: fixture("usdjpy_account_currency.csv"), about: plainUSD, trades: []string{"USD/JPY long 10000 150>151 = 66.225165562914"},
	},
	"an inverse contract that its amounts show": {
		file:  "time,symbol,side,qty,price,value (BTC)\n2026-03-02,BTCUSD,buy,2000,80000,0.025\n2026-03-03,BTCUSD,sell,2000,100000,0.02\n",
		about: plainUSD, trades: []string{"BTCUSD long 2000 80000>100000 = 500"},
	},
	"a closed inverse trade, whose P&L is in the coin": {
		file:  "date,symbol,side,qty,entry price,exit price,net pnl\n2026-03-02,BTCUSD,long,2000,80000,100000,0.005\n",
		about: plainUSD, trades: []string{"BTCUSD long 2000 80000>100000 = 500"},
	},
	"results that are net": {file: fixture("fill_pnl_is_net.csv"), about: reconciledUSD, trades: []string{"ABC/USDC:USDC long 10 100>101 = 9"}},
	"results after fees that have no column": {
		file:  "time,symbol,side,qty,price,pnl\n2026-03-02,ABC,buy,10,100,0\n2026-03-03,ABC,sell,10,101,8\n",
		about: plainUSD, trades: []string{"ABC long 10 100>101 = 8"},
	},
	"an opening fee that only the result shows": {
		file:  resultHeader + "2026-03-02,ABC,open long,10,100,,-0.5\n2026-03-03,ABC,close long,10,101,0.5,9.5\n",
		about: plainUSD, trades: []string{"ABC long 10 100>101 = 9"},
	},
	"hedged sides that only the results show": {
		file:  resultHeader + "2026-03-02,ETHUSDT,buy,1,2000,0,0\n2026-03-03,ETHUSDT,sell,1,1900,0,0\n2026-03-04,ETHUSDT,buy,1,1800,0,100\n2026-03-05,ETHUSDT,sell,1,2100,0,100\n",
		about: reconciledUSD, trades: []string{"ETHUSDT short 1 1900>1800 = 100", "ETHUSDT long 1 2000>2100 = 100"},
	},
	"hedged sides in a column": {
		file:  "time,symbol,side,position side,qty,price\n2026-03-02,ETHUSDT,buy,long,1,2000\n2026-03-03,ETHUSDT,sell,short,1,1900\n2026-03-04,ETHUSDT,buy,short,1,1800\n",
		about: plainUSD, trades: []string{"ETHUSDT short 1 1900>1800 = 100"}, open: 1,
	},
	"a result for what the file never bought": {
		file:  resultHeader + "2026-03-02,ABC,sell,3,50,0,-10\n2026-03-03,XYZ,buy,1,5,0,0\n2026-03-04,XYZ,sell,1,6,0,1\n",
		about: plainUSD, trades: []string{"ABC long 3 53.333333333333333333>50 = -10", "XYZ long 1 5>6 = 1"},
	},
	"funding":                      {file: fixture("funding_rows.csv"), about: plainUSD, trades: []string{"ETHUSDT long 2 2000>2100 = 195.2"}},
	"a side with its order's type": {file: fixture("side_with_order_type.csv"), about: reconciledUSD, trades: []string{"ABC long 10 10>11 = 10"}},
	"an assignment": {
		file: fixture("option_assignment_row.csv"), about: reconciledUSD, trades: []string{"ABC 250321P00050000 short 1 3>0 = 300", "ABC long 100 50>49 = -100"},
	},
	"a reverse split written as trades": {file: fixture("reverse_split_as_trades.csv"), about: reconciledUSD, trades: []string{"ABC long 50 10>12 = 100"}},
	"a new ticker":                      {file: fixture("ticker_rename.csv"), about: reconciledUSD, trades: []string{"NEW long 100 10>12 = 200"}},
	"sentences for sides and kinds": {
		file: "Run Date,Action,Symbol,Type,Quantity,Price ($),Amount ($)\n06/23/2025,EXPIRED PUT (ET) ENERGY TRANSFER (Cash),-ET250620P15,Cash,2,,0\n" +
			"06/17/2025,DIVIDEND RECEIVED ENERGY TRANSFER (ET) (Cash),ET,Cash,0,,5\n06/13/2025,YOU SOLD OPENING TRANSACTION PUT (ET) (Cash),-ET250620P15,Cash,-2,0.5,98.65\n",
		about: plainUSD, trades: []string{"-ET250620P15 short 2 0.5>0 = 98.65"}, skipped: []string{"3 dividends"},
	},
	"a reinvested dividend with no price": {
		file:  "date,symbol,type,qty,price,amount,description\n2026-03-02,ABC,Dividend,3,0,-10,Reinvested\n2026-03-03,ABC,Sold,-3,4,12,\n",
		about: plainUSD, trades: []string{"ABC long 3 3.333333333333>4 = 2"},
	},
	"coins that were sent away": {
		file:  typedHeader + "2026-03-02,BTC,Trade,buy,2,100,\n2026-03-03,BTC,Withdrawal,,1,,\n2026-03-04,BTC,Trade,sell,1,110,\n",
		about: plainUSD, trades: []string{"BTC long 1 100>110 = 10"},
	},
	"coins that came from elsewhere": {
		file:  typedHeader + "2026-03-02,BTC,Deposit,,1,,\n2026-03-04,BTC,Trade,sell,1,110,\n",
		about: plainUSD, skipped: []string{"2 transfer", "3 no fill opened"},
	},
	"a spot sale of an earlier holding": {
		file: fixture("spot_sale_of_earlier_holding.csv"), about: reconciledUSD, trades: []string{"ABC-USD long 100 8>9 = 100"}, skipped: []string{"2 no fill opened"},
	},
	"a plain sale where shorts are marked": {
		file:  fillHeader + "2026-03-02,ABC,sell,5,10\n2026-03-03,XYZ,sell short,1,6\n2026-03-20,XYZ,buy,1,5\n2026-03-25,ABC,buy,5,9\n",
		about: plainUSD, trades: []string{"XYZ short 1 6>5 = 1"}, open: 1, skipped: []string{"2 no fill opened"},
	},
	"a closed trade with no entry price": {
		file: fixture("closed_trade_blank_entry.csv"), about: plainUSD, trades: []string{"ABC long 100 0>11 = 100", "XYZ long 10 20>19 = -10"},
	},
	"closed trades among a deposit, an order and a fee": {
		file: "close time,symbol,type,qty,open price,close price,net profit\n2026-03-01,,balance,,,,1000\n2026-03-02,ABC,buy limit,1,4,5,0\n" +
			"2026-03-02,ABC,overnight fee,,,,-0.25\n2026-03-03,ABC,buy,1,5,6,1\nTotal,,,,,,1000.75\n",
		about: reconciledUSD, trades: []string{"ABC long 1 5>6 = 0.75"}, skipped: []string{"2 deposits", "3 not filled", "6 totals"},
	},
	"a swap, a rollover and financing": {
		file:  "date,symbol,side,qty,entry price,exit price,gross pnl,commission,swap,rollover,financing\n2026-03-02,ABC,long,10,100,102,20,-1,-2,-3,-4\n",
		about: plainUSD, trades: []string{"ABC long 10 100>102 = 10"},
	},
	"funding that was received, where costs have a minus": {
		file:  "date,symbol,side,qty,entry price,exit price,gross pnl,fee,funding fee\n2026-03-02,ETHUSDT,short,1,2100,2000,100,-2,3\n",
		about: plainUSD, trades: []string{"ETHUSDT short 1 2100>2000 = 101"},
	},
	"nightly financing, with and without a row for each position": {
		file: financedTrip + "13,2026-03-02 22:00:00,DAILY_FINANCING,,,,,-3,\n,2026-03-02 22:00:00,DAILY_FINANCING,EUR/USD,,,,-3,\n" +
			"14,2026-03-03 22:00:00,DAILY_FINANCING,,,,,-4,\n",
		about: reconciledUSD, trades: []string{"EUR/USD long 10000 1.1>1.101 = 3"}, skipped: []string{"4 sums up financing"},
	},
	"a list of open positions": {
		file:  "open time,symbol,side,qty,open price,current price,pnl\n2026-03-02,ABC,long,10,5,6,10\n",
		about: plainUSD, open: 1, skipped: []string{"2 left out of the book's positions and open risk"},
	},
	"the hour that comes twice": {
		file: fixture("dst_repeated_hour.csv"), answers: inZone("America/New_York"), about: plainUSD,
		trades: []string{"ETHUSD long 1 1900>1910 = 10", "ETHUSD long 1 2000>2050 = 50", "ETHUSD long 1 2100>2110 = 10"},
	},
	"the hour that comes twice, newest first in Berlin": {
		file:    fillHeader + "2025-10-26 05:00,ABC,sell,1,9\n2025-10-26 04:00,ABC,buy,1,8\n2025-10-26 02:10,ABC,sell,1,6\n2025-10-26 02:50,ABC,buy,1,5\n",
		answers: inZone("Europe/Berlin"), about: plainUSD, trades: []string{"ABC long 1 5>6 = 1", "ABC long 1 8>9 = 1"}, firstExit: "2025-10-26T01:10:00Z",
	},
	"a closed trade across the hour that comes twice": {
		file: tradeHeader + "ABC,long,1,2025-11-02 01:50,2025-11-02 01:10,5,6,1,0\n", answers: inZone("America/New_York"),
		about: plainUSD, trades: gainOfOne, firstExit: "2025-11-02T06:10:00Z",
	},
}

func TestATableIsReadByWhatItMeans(t *testing.T) { checkAll(t, meaningExamples) }

// questionsOf includes the question that a book with no earlier fills would be asked.
func questionsOf(t *testing.T, file string) []op.Question {
	t.Helper()
	s, err := tryRead(t, file, "", imports.Answers{})
	if err == nil {
		err = s.Unbought.Ask(s.Settle().Unmatched)
	}
	require.Error(t, err)
	return op.AsError(err).Questions
}

func TestWhatWouldGiveAWrongFigureIsOneQuestion(t *testing.T) {
	const (
		oddAmount = amountHeader + "2026-03-02,ABC,buy,100,10,-1000\n2026-03-03,ABC,sell,100,11,1300\n"
		soldFirst = fillHeader + "2026-03-02,ABC,sell,10,6\n2026-03-02,XYZ,sell,1,9\n2026-04-20,ABC,buy,10,5\n"
		trip      = "2026-03-02,ABC,Trade,buy,10,5,-50\n2026-03-09,ABC,Trade,sell,10,6,60\n"
	)
	for name, c := range map[string]struct {
		file, asked string
		answers     imports.Answers
		net         string
	}{
		"an option past its expiry":  {fixture("option_expired_no_row.csv"), "expired ", imports.Answers{Expired: imports.Worthless}, "-300"},
		"one that another file ends": {fixture("option_expired_no_row.csv"), "expired ", imports.Answers{Expired: imports.StillOpen}, "100"},
		"an inverse contract":        {fixture("inverse_contract.csv"), "multiplier XBTUSD", imports.Answers{Multiplier: "1"}, "500"},
		"a bond":                     {fixture("bond_percent_of_par.csv"), "multiplier IT0000000001", imports.Answers{Multiplier: "0.01"}, "50"},
		"many options of unknown size": {
			fillHeader + "2026-03-02,AAA 50 CALL,buy,1,5\n2026-03-02,BBB 9 PUT,buy,1,2\n2026-03-03,AAA 50 CALL,sell,1,6\n2026-03-03,BBB 9 PUT,sell,1,4\n",
			"multiplier OPTIONS", imports.Answers{Multiplier: "options=100"}, "300",
		},
		"an amount that is the money": {oddAmount, "amounts ", imports.Answers{Amounts: imports.Trust}, "300"},
		"an amount that is not":       {oddAmount, "amounts ", imports.Answers{Amounts: imports.Ignore}, "100"},
		"a flat fee that is headed as a cost": {
			"date,symbol,side,qty,price,cost\n2026-03-02,ABC,buy,10,50,5\n2026-03-03,ABC,sell,10,52,5\n", "amounts ", imports.Answers{Columns: "fees=cost"}, "10",
		},
		"a stake beside both its fills": {amountHeader + "2026-03-02,ABC,buy,10,100,1000\n2026-03-03,ABC,sell,10,101,1000\n", "amounts ", imports.Answers{Amounts: imports.Ignore}, "10"},
		"sales that were shorts":        {soldFirst, "unbought ", imports.Answers{Unbought: imports.SoldShort}, "10"},
		"sales of earlier holdings":     {soldFirst, "unbought ", imports.Answers{Unbought: imports.HeldEarlier}, "0"},
		"a row of unknown kind": {
			typedHeader + trip + "2026-03-04,ABC,Delivery,sell,4,7,28\n2026-03-05,ABC,Delivery,buy,4,6,-24\n", "rows Delivery", imports.Answers{Rows: "delivery=trade"}, "14",
		},
		"money of unknown kinds": {
			typedHeader + trip + "2026-03-04,ABC,Borrow,,,,-2\n2026-03-05,ABC,Locate,,,,-1\n", "rows other money", imports.Answers{Rows: "other money=fee"}, "7",
		},
		"half of an exchange": {
			typedHeader + "2026-03-02,ABC,Trade,buy,10,5,-50\n2026-03-09,ABC,Name Change,,-10,,70\n", "rows Name Change", imports.Answers{Rows: "Name Change=sell"}, "20",
		},
		"a split of more than the file bought": {
			typedHeader + "2026-03-02,ABC,Trade,buy,10,100,\n2026-03-03,ABC,Split,,990,,\n2026-03-04,ABC,Trade,sell,100,11,\n",
			"rate ABC SPLIT LINE 3", imports.Answers{Rate: "ABC split line 3=10"}, "100",
		},
		"a split whose ratio would be usual, but for the prices": {
			typedHeader + "2026-03-02,ABC,Trade,buy,10,100,\n2026-03-03,ABC,Split,,20,,\n2026-03-04,ABC,Trade,sell,10,51,\n",
			"rate ABC SPLIT LINE 3", imports.Answers{Rate: "ABC split line 3=2"}, "10",
		},
		"a split of 28 for 1": {
			typedHeader + "2026-03-02,ABC,Trade,buy,5,100,\n2026-03-03,ABC,Split,,135,,\n", "rate ABC SPLIT LINE 3", imports.Answers{Rate: "ABC split line 3=10"}, "0",
		},
		"an odd split of a fraction of a share": {
			typedHeader + "2026-03-02,ABC,Trade,buy,0.1,100,\n2026-03-03,ABC,Split,,0.27,,\n", "rate ABC SPLIT LINE 3", imports.Answers{Rate: "ABC split line 3=2"}, "0",
		},
		"an unknown status": {
			"time,symbol,side,qty,price,status\n2026-03-02,ABC,buy,1,5,Matched\n2026-03-03,ABC,sell,1,6,Matched\n", "rows Matched", imports.Answers{Rows: "matched=trade"}, "1",
		},
		"a second table": {
			roundTripOf("ABC") + "\ndate,ticker,action,shares,price\n2026-03-04,XYZ,buy,1,5\n2026-03-05,XYZ,sell,1,7\n", "rows line 5", imports.Answers{Rows: "line 5=trade"}, "3",
		},
		"a fee in a third asset": {
			"time,symbol,side,qty,price,fee\n2026-03-02,ETHUSDT,buy,1,100,0.01 BNB\n2026-03-03,ETHUSDT,sell,1,110,0\n", "rate BNB", imports.Answers{Rate: "BNB=600"}, "4",
		},
		"a loss in another currency": {
			roundTripOf("ABC") + "2026-03-02,SAP,buy,100,€50\n2026-03-03,SAP,sell,100,€40\n", "rows other currencies", oneCurrency, "1",
		},
		"funding whose sign nothing explains": {
			"date,symbol,side,qty,entry price,exit price,gross pnl,fee,funding\n2026-03-02,ETHUSDT,short,1,2100,2000,100,2,-3\n",
			"columns swap", imports.Answers{Columns: "swap=#9"}, "95",
		},
		"financing of two positions in one row": {
			financedTrip + "13,2026-03-02 11:00:00,ORDER_FILL,GBP/USD,1.3,10000,Buy,0,0\n14,2026-03-02 22:00:00,DAILY_FINANCING,,,,,-4,\n",
			"rows financing with no symbol", imports.Answers{Rows: "financing with no symbol=ignore"}, "10",
		},
		"fees beside pence": {
			"date,symbol,side,qty,price,currency,fee\n2026-03-02,VOD,buy,100,250,GBX,2\n2026-03-03,VOD,sell,100,260,GBX,2\n", "rate FEES", imports.Answers{Rate: "FEES=1"}, "6",
		},
		"a cross in a third currency": {
			"time,symbol,side,qty,price,currency\n2026-03-02,EURGBP,buy,10000,0.85,USD\n2026-03-03,EURGBP,sell,10000,0.86,USD\n", "rate GBP", imports.Answers{Rate: "GBP=1.25"}, "125",
		},
		"a fee that a spreadsheet lost": {"time,symbol,side,qty,price,fee\n2026-03-02,XYZ,buy,1,5,#DIV/0!\n2026-03-02,ABC,buy,1,5,0\n", "unreadable ", skipBad, "0"},
		"a total that differs":          {tradeHeader + "ABC,long,1,2026-03-02,2026-03-03,5,6,1,0\nTotal,,,,,,,7,0\n", "totals ", imports.Answers{Totals: imports.Ignore}, "1"},
		"results that differ":           {resultHeader + "2026-03-02,ABC,buy,10,50,1,0\n2026-03-03,ABC,sell,10,52,1,75\n", "totals ", imports.Answers{Totals: imports.Ignore}, "18"},
		"a row that cannot be read, which takes its symbol with it": {
			roundTripOf("ABC") + "2026-03-02,XYZ,buy,1,x\n2026-03-03,XYZ,buy,1,5\n2026-03-04,XYZ,sell,1,9\n", "unreadable ", skipBad, "1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			questions := questionsOf(t, c.file)
			require.Len(t, questions, 1)
			assert.Equal(t, c.asked, string(questions[0].Parameter)+" "+questions[0].Subject)
			assert.Contains(t, questions[0].Text, " Give "+string(questions[0].Parameter)+" as ", "the console cuts a question there")

			_, outcome := read(t, c.file, c.answers)
			assert.Equal(t, c.net, outcome.NetPnL.String())
			if c.answers.Amounts != "" || c.answers.Totals != "" || c.answers.Unreadable != "" {
				assert.False(t, outcome.Reconciled())
			}
		})
	}
}

func TestASaleIsNoQuestionIfTheBookHoldsWhatItSells(t *testing.T) {
	january, _ := read(t, fillHeader+"2026-01-05,ABC,buy,10,5\n", imports.Answers{})
	february, err := tryRead(t, fillHeader+"2026-02-05,ABC,sell,10,6\n", "", imports.Answers{})
	require.NoError(t, err)
	require.Error(t, february.Unbought.Ask(february.Settle().Unmatched))

	both := settleAfter(january, february)
	require.NoError(t, february.Unbought.Ask(both.Unmatched))
	assert.Equal(t, "10", both.NetPnL.String())
}

func TestSharesPaidForInAnotherCurrencyGiveTheAccountsCash(t *testing.T) {
	s, err := tryRead(t, fixture("fee_in_account_currency.csv"), "GBP", imports.Answers{})
	require.NoError(t, err)
	assert.Equal(t, "GBP -16", s.Currency+" "+s.Settle().NetPnL.String())
}

func TestAnInverseContractGivesItsCoinToABookInThatCoin(t *testing.T) {
	s, err := tryRead(t, fixture("inverse_contract.csv"), "BTC", imports.Answers{Multiplier: "1"})
	require.NoError(t, err)
	assert.Equal(t, "BTC 0.005", s.Currency+" "+s.Settle().NetPnL.String())
}

func TestATableIsNotReconciledByAPartOfItsRows(t *testing.T) {
	const trip = "2026-03-02,ABC,buy,1,5,-5\n2026-03-03,ABC,sell,1,6,6\n"
	for name, file := range map[string]string{
		"a fill has no amount":          amountHeader + trip + "2026-03-04,XYZ,buy,1,5,\n",
		"a fill is in another currency": amountHeader + trip + "2026-03-04,SAP,buy,1,€5,-€5\n",
		"a close has no result":         resultHeader + "2026-03-02,ABC,buy,1,5,0,0\n2026-03-03,ABC,sell,1,6,0,1\n2026-03-04,XYZ,sell to close,1,6,0,\n",
	} {
		_, outcome := read(t, file, imports.Answers{})
		assert.False(t, outcome.Reconciled(), name)
	}
}

func TestATablesStopGivesRAndItsExtremesTheExcursion(t *testing.T) {
	_, outcome := read(t, "date,symbol,side,qty,entry,exit,stop,lowest price,highest price\n2026-03-02,ABC,long,10,50,54,48,49,55\n2026-03-03,ABC,short,10,50,51,52,47,51.5\n", imports.Answers{})
	for i, want := range [][]any{{2.0, "1"}, {-0.5, "1.5"}} {
		assert.Equal(t, want, []any{*outcome.Trades[i].PnLR, outcome.Trades[i].MaxAdverseExcursion.String()})
	}
	_, outcome = read(t, "time,symbol,side,qty,price,stop loss\n2026-03-02,ABC,buy,10,50,48\n2026-03-03,ABC,sell,10,53,\n", imports.Answers{})
	assert.InDelta(t, 1.5, *outcome.Trades[0].PnLR, 1e-9)
}

// The keys are those that release 527b398 gave these rows, when it took them all for fills.
func TestARowKeepsItsKeyWhenItIsReadAsAnotherKind(t *testing.T) {
	for file, want := range map[string]map[int]string{
		"funding_rows.csv":            {3: "81cf684b29dcf26503fa35eaee679479", 4: "9e85d42a711ddf7fc89521fd722e6c3d"},
		"reverse_split_as_trades.csv": {3: "56c5216f860a5d8d29b6e2a532651ca0", 4: "a7864da17ec5c72121d21bba2411e0b6"},
		"dst_repeated_hour.csv":       {4: "9e1b02ec53bda7ab5f3ceaf8617fa94b", 5: "1c54f9385281472e1e2d32d1dcbbe543"},
	} {
		s, _ := read(t, fixture(file), inZone("America/New_York"))
		keys := map[int]string{}
		for _, fill := range s.Fills {
			keys[fill.Line] = fill.Key
		}
		assert.Subset(t, keys, want, file)
	}
}

func TestASplitThatThePricesOrTheSalesBearOutIsNoQuestion(t *testing.T) {
	const split = typedHeader + "2026-03-02,ABC,Trade,buy,10,100,\n2026-03-03,ABC,Split,,10,,\n"
	assert.Equal(t, []string{"ABC long 5 50>52 = 10", "open ABC 15"}, moneyOf(t, split+"2026-03-04,ABC,Trade,sell,5,52,\n", "USD"))
	assert.Equal(t, []string{"ABC long 5 50>90 = 200", "ABC long 15 50>90 = 600"},
		moneyOf(t, split+"2026-06-04,ABC,Trade,sell,5,90,\n2026-06-05,ABC,Trade,sell,15,90,\n", "USD"))
}
