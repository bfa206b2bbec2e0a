package statement_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

// moneyOf gives a file's trades, each as "symbol direction size entry>exit = P&L", and then what is open.
func moneyOf(t *testing.T, file, currency string) (money []string) {
	t.Helper()
	s, err := tryRead(t, file, currency, imports.Answers{})
	require.NoError(t, err)
	outcome := s.Settle()
	for _, trade := range outcome.Trades {
		money = append(money, fmt.Sprintf("%s %s %v %s>%s = %s", trade.Symbol, trade.Direction, trade.LotSize, trade.EntryPrice.Round(4), trade.ExitPrice.Round(4), trade.PnL.Round(6)))
	}
	for _, open := range outcome.Open {
		money = append(money, fmt.Sprintf("open %s %s", open.Symbol, open.Quantity))
	}
	return money
}

// activity is an activity statement. Its rows are trades, until one is another section's header.
func activity(rows ...string) string {
	section := "Trades"
	file := "Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds,Comm/Fee,Basis,Realized P/L,Code\n"
	for _, row := range rows {
		if name, _, isHeader := strings.Cut(row, ",Header,"); isHeader {
			section, file = name, file+row+"\n"
		} else {
			file += section + ",Data," + row + "\n"
		}
	}
	return file
}

const (
	ibkrActions = "Corporate Actions,Header,Asset Category,Currency,Report Date,Date/Time,Description,Quantity,Proceeds,Value,Realized P/L,Code"
	buysABC     = `Order,Stocks,USD,ABC,"2025-03-03, 10:00:00",100,10,-1000,0,1000,0,O`
	sellsSPXPut = `Order,Equity and Index Options,USD,SPX 21MAR25 5600 P,"2025-03-18, 10:00:00",-1,5,500,-1,-499,0,O`
)

func action(description, quantity, proceeds string) string {
	return fmt.Sprintf(`Stocks,USD,2025-03-11,"2025-03-10, 20:25:00","%s",%s,%s,0,0,`, description, quantity, proceeds)
}

func TestInteractiveBrokersMoneyAddsUp(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"commission details repeat the trades": {fixture("ibkr_flex_commission_details.csv"), []string{"ABC long 100 10>11 = 98"}},
		"a closed lot from before the file":    {fixture("ibkr_closed_lot_earlier.csv"), []string{"XYZ long 10 10>20 = 98", "ABC long 100 60.01>50 = -1002"}},
		"an earlier holding that only the results show": {
			activity(`Order,Stocks,USD,ABC,"2025-03-03, 10:00:00",50,20,-1000,0,1000,0,O`,
				`Order,Stocks,USD,ABC,"2025-03-04, 10:00:00",-60,21,1260,-1,-600,659,C`,
				`Order,Stocks,USD,ABC,"2025-03-05, 10:00:00",-90,22,1980,-1,-1400,579,C`),
			[]string{"ABC long 60 10>21 = 659", "ABC long 90 15.5556>22 = 579"},
		},
		"a split": {
			activity(buysABC, `Order,Stocks,USD,ABC,"2025-03-20, 10:00:00",-400,3,1200,0,-1000,200,C`,
				ibkrActions, action("ABC(US01) Split 4 for 1 (ABC, ABC INC, US01)", "300", "0"), "Total,,,,,,0,0,0,"),
			[]string{"ABC long 400 2.5>3 = 200"},
		},
		"a reverse split under a new name": {
			activity(buysABC, `Order,Stocks,USD,NEW,"2025-03-20, 10:00:00",-10,90,900,0,-1000,-100,C`, ibkrActions,
				action("ABC(US01) Split 1 for 10 (NEW, NEW INC, US02)", "10", "0"), action("ABC(US01) Split 1 for 10 (ABC.OLD, ABC INC, US01)", "-100", "0")),
			[]string{"NEW long 10 100>90 = -100"},
		},
		"a takeover for cash": {
			activity(buysABC, ibkrActions, action("ABC(US01) Merged(Acquisition) FOR USD 12.50 PER SHARE (ABC, ABC INC, US01)", "-100", "1250")),
			[]string{"ABC long 100 10>12.5 = 250"},
		},
		"a merger for cash and shares": {
			activity(buysABC, `Order,Stocks,USD,BIG,"2025-03-20, 10:00:00",-20,40,800,0,-750,50,C`, ibkrActions,
				action("ABC(US01) Cash and Stock Merger (Acquisition) US02 1 for 5 AND USD 3 (ABC, ABC INC, US01)", "-100", "300"),
				action("ABC(US01) Cash and Stock Merger (Acquisition) US02 1 for 5 AND USD 3 (BIG, BIG INC, US02)", "20", "0")),
			[]string{"BIG long 20 50>40 = 100"},
		},
		"a spin-off": {
			activity(buysABC, `Order,Stocks,USD,KID,"2025-03-20, 10:00:00",-10,7,70,0,-60,10,C`,
				ibkrActions, action("ABC(US01) Spinoff  1 for 10 (KID, KID INC, US02)", "10", "0")),
			[]string{"KID long 10 0>7 = 70", "open ABC 100"},
		},
		"an index option assigned for cash": {
			activity(sellsSPXPut, `Order,Equity and Index Options,USD,SPX 21MAR25 5600 P,"2025-03-21, 16:20:00",1,0,0,0,499,-701,A;C`),
			[]string{"SPX 21MAR25 5600 P short 1 5>12 = -701"},
		},
		"a cash settlement in a list of its own": {
			`<FlexQueryResponse><Trades>
<Trade currency="USD" assetCategory="OPT" symbol="SPX   250321C05600000" multiplier="100" tradeID="1" dateTime="20250318;100000" quantity="2" tradePrice="5" ibCommission="-2" openCloseIndicator="O"/>
<Trade currency="USD" assetCategory="OPT" symbol="SPX   250321C05600000" multiplier="100" tradeID="2" dateTime="20250321;162000" quantity="-2" tradePrice="0" ibCommission="0" openCloseIndicator="C" notes="Ex"/>
</Trades><OptionEAE>
<OptionEAE symbol="SPX   250321C05600000" date="20250321" transactionType="Exercise" quantity="-2" proceeds="0"/>
<OptionEAE symbol="SPX   250321C05600000" date="20250321" transactionType="Cash Settlement" quantity="0" proceeds="1600"/>
</OptionEAE></FlexQueryResponse>`,
			[]string{"SPX 250321C05600000 long 2 5>8 = 598"},
		},
		"a put assigned for shares": {
			activity(`Order,Equity and Index Options,USD,ABC 21MAR25 50 P,"2025-03-18, 10:00:00",-1,3,300,0,-300,0,O`,
				`Order,Equity and Index Options,USD,ABC 21MAR25 50 P,"2025-03-21, 16:20:00",1,0,0,0,300,0,A;C`,
				`Order,Stocks,USD,ABC,"2025-03-21, 16:20:00",100,50,-5000,0,4700,0,A;O`, `Order,Stocks,USD,ABC,"2025-03-24, 10:00:00",-100,49,4900,0,-4700,200,C`),
			[]string{"ABC 21MAR25 50 P short 1 3>0 = 300", "ABC long 100 50>49 = -100"},
		},
		"shares sent to another broker": {
			activity(buysABC, "Transfers,Header,Asset Category,Currency,Symbol,Date,Type,Direction,Xfer Company,Xfer Account,Qty,Xfer Price,Market Value",
				"Stocks,USD,ABC,2025-03-10,ACATS,Out,--,1,-60,--,-660"),
			[]string{"open ABC 40"},
		},
		"open positions, of which the fills explain one": {
			activity(buysABC, "Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Quantity,Mult,Cost Price,Cost Basis,Close Price,Value,Unrealized P/L,Code",
				"Summary,Stocks,USD,ABC,100,1,10,1000,11,1100,100,", "Lot,Stocks,USD,ABC,100,1,10,1000,11,1100,100,", "Summary,Stocks,USD,XYZ,-5,1,20,-100,19,-95,5,"),
			[]string{"open ABC 100", "open XYZ -5"},
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, moneyOf(t, c.file, "")) })
	}
}

func TestInteractiveBrokersRowsThatCannotBeValuedAreAQuestion(t *testing.T) {
	for want, file := range map[string]string{
		"corporate action": activity(buysABC, ibkrActions, action("ABC(US01) Tendered to US09 1 FOR 1 (ABC, ABC INC, US01)", "-100", "0")),
		"neither its delivery nor its cash settlement": activity(sellsSPXPut, `Order,Equity and Index Options,USD,SPX 21MAR25 5600 P,"2025-03-21, 16:20:00",1,0,0,0,,,A;C`),
	} {
		_, err := tryRead(t, file, "", imports.Answers{})
		require.ErrorAs(t, err, new(imports.Questions))
		assert.ErrorContains(t, err, want)
	}
}

func TestACashSettlementKeepsTheKeyOfItsRow(t *testing.T) {
	const closes = `Order,Equity and Index Options,USD,SPX 21MAR25 5600 P,"2025-03-21, 16:20:00",1,0,0,0,499,`
	settled, _ := read(t, activity(sellsSPXPut, closes+"-701,A;C"), imports.Answers{})
	worthless, _ := read(t, activity(sellsSPXPut, closes+"499,C;Ep"), imports.Answers{})
	assert.Equal(t, worthless.Fills[1].Key, settled.Fills[1].Key)
}

func TestResultsFromLotsThatTheBookLacksAreAQuestion(t *testing.T) {
	earlier, _ := read(t, activity(buysABC), imports.Answers{})
	later, alone := read(t, activity(`Order,Stocks,USD,ABC,"2025-04-01, 10:00:00",50,20,-1000,0,1000,0,O`,
		`Order,Stocks,USD,ABC,"2025-04-02, 10:00:00",-50,21,1050,0,-500,550,C`), imports.Answers{})
	require.ErrorContains(t, alone.AskOfResults(imports.Answers{}), "as 550, and its fills come to 50")
	assert.NoError(t, alone.AskOfResults(imports.Answers{Totals: imports.Ignore}))
	assert.NoError(t, settleAfter(earlier, later).AskOfResults(imports.Answers{}))
}

func TestAnExerciseWithNoDeliveryInQuantConnectsOrdersIsAQuestion(t *testing.T) {
	const orders = `Time,Symbol,Price,Quantity,Type,Status,Value,Tag
2026-03-02T15:00:00Z,ABC   260320C00050000,1.5,1,Market,Filled,1.5,
2026-03-21T04:00:00Z,ABC   260320C00050000,0,-1,Option Exercise,Filled,0,Automatic Exercise
`
	_, err := tryRead(t, orders, "", imports.Answers{})
	require.ErrorContains(t, err, "neither its delivery nor its cash settlement")
	assert.Equal(t, []string{"ABC 260320C00050000 long 1 1.5>0 = -150", "open ABC 100"},
		moneyOf(t, orders+"2026-03-21T04:00:00Z,ABC,50,100,Option Exercise,Filled,5000,Option Exercise\n", ""))
}
