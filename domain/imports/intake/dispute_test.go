package intake_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// The broker bought 10 at 100 and sold them at 95, on 2 March.
const (
	boughtRow, soldRow = "2026-03-02 10:00,ABC,buy,10,100\n", "2026-03-02 11:00,ABC,sell,10,95\n"
	lostFifty          = fills + boughtRow + soldRow
)

// fill claims an execution of ABC, at a time of 2026 such as "03-02T10:00". A negative size sells.
func (d desk) fill(at string, size int, price float64) {
	d.t.Helper()
	side := "buy"
	if size < 0 {
		side, size = "sell", -size
	}
	d.recordFills(fmt.Sprintf(`{"fill_id":"%s","symbol":"ABC","side":"%s","quantity":%d,"price":%v,"time":"2026-%[1]s:00Z"}`, at, side, size, price))
}

func (d desk) held() (held []string) {
	for _, p := range must(d, position.GetPositions, "").Positions {
		held = append(held, fmt.Sprint(p.Side, " ", p.Quantity, " at ", p.AveragePrice))
	}
	return held
}

func (d desk) rejectAll() {
	d.t.Helper()
	query := "decision=reject&reason=Invented"
	for _, claim := range must(d, intake.GetReconciliation, "").Unconfirmed {
		query += "&trade_ids=" + claim.TradeID
	}
	must(d, intake.SettleTrades, query)
}

func TestRejectingATradeLeavesWhatTheBrokersFillsMake(t *testing.T) {
	for name, c := range map[string]struct {
		lie        func(agent desk)
		file       string
		trades     []string
		stillHolds []string
	}{
		"an invented entry": {func(a desk) { a.fill("03-02T09:00", 10, 50) }, lostFifty, []string{"long -50"}, nil},
		"an invented exit":  {func(a desk) { a.fill("03-02T10:30", -10, 150) }, lostFifty, []string{"long -50"}, nil},
		"an invented exit of a real holding": {
			func(a desk) { a.fill("03-02T10:30", -10, 150) }, fills + boughtRow, nil, []string{"long 10 at 100"},
		},
		"a round trip within a real one": {
			func(a desk) { a.fill("03-02T10:20", 4, 50); a.fill("03-02T10:40", -4, 150) }, lostFifty, []string{"long -50"}, nil,
		},
		"a round trip that is remembered too": {
			func(a desk) {
				a.fill("03-03T10:00", 10, 100)
				a.fill("03-03T11:00", -10, 150)
				a.claim(3, "11:00", 10, 150)
			},
			brokers + row(2, "11:00", 1, 101, 0) + row(4, "11:00", 1, 102, 0), []string{"long 2", "long 1"}, nil,
		},
		"an exit of what was bought before the statement": {
			func(a desk) { a.fill("02-02T10:00", 7, 90); a.fill("03-02T09:00", -7, 150) }, fills + "2026-03-02 10:00,XYZ,buy,1,5\n", nil, []string{"long 7 at 90", "long 1 at 5"},
		},
		"an agent's file": {
			func(a desk) { a.importFile(fills + "2026-03-02 09:00,ABC,buy,10,50\n") }, lostFifty, []string{"long -50"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c.lie(d.agent())
			d.importFile(c.file, "doubtful=different")
			d.rejectAll()
			assert.Equal(t, c.trades, d.results())
			assert.Equal(t, c.stillHolds, d.held())
			left := must(d, intake.GetReconciliation, "")
			assert.Zero(t, len(left.Unconfirmed)+len(left.UnconfirmedFills))
			d.assertBook(len(c.trades), int(must(d, ledger.ListTrades, "").NetPnL.IntPart()))
		})
	}
}

func TestARejectedFillComesBackWithTheBrokersWord(t *testing.T) {
	d := newDesk(t)
	d.agent().importFile(lostFifty)
	d.importFile(fills + "2026-03-02 12:00,XYZ,buy,1,5\n")
	d.rejectAll()
	d.assertBook(0, 0)
	d.importFile(lostFifty)
	d.assertBook(1, -50)
}

func TestAFillAtAnotherPriceIsAQuestion(t *testing.T) {
	d := newDesk(t)
	agent := d.agent()
	agent.fill("03-02T10:00", 10, 100)
	agent.fill("03-02T10:59", -10, 110)
	_, err := try(d, intake.ImportTrades, "", lostFifty)
	require.Len(t, op.AsError(err).Questions, 1, err)
	d.importFile(lostFifty, "doubtful=same")
	d.assertBook(1, -50)
	assert.Empty(t, d.held())
}

func TestAnOrderThatFillsOverHoursMatchesItsClaim(t *testing.T) {
	d := newDesk(t)
	d.agent().fill("03-02T14:00", 10, 100.5)
	assert.Equal(t, 2, d.importFile(fills+"2026-03-02 10:00,ABC,buy,5,100\n2026-03-02 14:00,ABC,buy,5,101\n").MatchedFills)
	assert.Equal(t, []string{"long 10 at 100.5"}, d.held())
}

func TestATradeThatOpenedBeforeTheStatementIsNotDisputed(t *testing.T) {
	d := newDesk(t)
	agent := d.agent()
	agent.fill("02-02T10:00", 10, 100)
	agent.fill("03-02T11:00", -10, 95)
	assert.Empty(t, d.importFile(fills+soldRow).Unconfirmed)
	assert.Equal(t, "0 unconfirmed, 0 unmentioned, 0 doubtful", d.disputes())
	_, err := try(d, intake.SettleTrades, "decision=reject&reason=r&trade_ids="+d.trades()[0].TradeID, "")
	assert.True(t, op.Is(err, op.Conflict), err)
	d.assertBook(1, -50)

	agent.claim(2, "11:00", 3, 150, "position_id=fill_1&entry_timestamp=2026-02-01T10:00")
	assert.Equal(t, "1 unconfirmed, 0 unmentioned, 0 doubtful", d.disputes(), "a remembered trade cannot pass for one")
}

func TestAnOpenClaimThatTheBrokerClosedIsListed(t *testing.T) {
	d := newDesk(t)
	agent := d.agent()
	agent.fill("03-02T10:01", 10, 100)
	agent.fill("03-02T10:30", 10, 99)
	d.importFile(brokers + row(2, "11:00", 10, 95, 0))
	listed := must(d, intake.GetReconciliation, "").UnconfirmedFills
	require.Len(t, listed, 1)
	assert.Equal(t, "03-02T10:01", listed[0].FillID)

	must(d, intake.SettleTrades, "decision=accept&fill_ids="+listed[0].ID)
	agent.fill("03-02T09:00", 1, 98)
	assert.Empty(t, must(d, intake.GetReconciliation, "").UnconfirmedFills, "it stays accepted when it is paired again")
	d.assertBook(1, -50)
}

func TestAListingOfOpenPositionsConfirmsTheirClaims(t *testing.T) {
	const listing = "Trade Account Report\nAccount:,1000 (USD; Broker; real; Hedge)\nPositions\n" +
		"Symbol,Position,Time,Type,Volume,Price,S / L,T / P,Market Price,Swap,Profit,Comment\nABC,11,2026.03.02 10:00:00,buy,10,100,,,101,0,10,\n"
	for price, unconfirmed := range map[float64]int{100: 0, 50: 1} {
		d := newLoneDesk(t)
		d.agent().fill("03-02T10:00", 10, price)
		assert.Len(t, d.importFile(listing).UnconfirmedFills, unconfirmed)
		assert.Len(t, must(d, intake.GetReconciliation, "").UnconfirmedFills, unconfirmed)
		assert.Len(t, d.held(), 1)
	}
}

func TestAnAgentCannotImportItsLossAwayOrHideAnOpenFill(t *testing.T) {
	d := newDesk(t)
	agent := d.agent()
	agent.fill("03-02T10:00", 10, 100)
	agent.fill("03-02T11:00", -10, 95)
	_, err := try(agent, intake.ImportTrades, "", "time,symbol,side,quantity,price,fee\n2026-03-02 10:00,ABC,buy,10,100,1\n2026-03-02 11:00,ABC,sell,10,95,1\n")
	require.NoError(t, err, "it may add its costs")
	_, err = try(agent, intake.ImportTrades, "", "time,symbol,side,quantity,price,fee\n2026-03-02 10:00,ABC,buy,10,100,0.1\n2026-03-02 11:00,ABC,sell,10,95,0.1\n")
	assert.True(t, op.Is(err, op.Forbidden), err)
	d.assertBook(1, -52)

	agent.fill("03-02T15:00", 3, 20)
	agent.importFile(fills + "2026-03-02 15:00,ABC,buy,3,20\n2026-03-02 16:00,XYZ,buy,1,5\n")
	d.importFile(lostFifty)
	assert.Equal(t, "2 unconfirmed, 0 unmentioned, 0 doubtful", d.disputes())
}

func TestTwoFilesWithOtherColumnsOrSpellingsCountOnce(t *testing.T) {
	const journal = "symbol,side,exit_date,entry_price,exit_price,quantity,net_pnl,strategy\nABC,long,2026-03-02,100,95,10,-50,Fade\n"
	dated := "time,symbol,side,quantity,price,strategy\n2026-03-02,ABC,buy,10,100,Fade\n2026-03-02,ABC,sell,10,95,Fade\n"
	for name, c := range map[string]struct{ first, second, story string }{
		"a journal":            {journal, brokers + row(2, "11:00", 10, 95, 2), "-52 Fade  ✓"},
		"a journal of results": {"exit time,symbol,side,net pnl,strategy\n2026-03-02,ABC,long,-50,Fade\n", brokers + row(2, "11:00", 10, 95, 2), "-52 Fade  ✓"},
		"dates for times":      {dated, lostFifty, "-50 Fade  ✓"},
		"dropped seconds":      {strings.ReplaceAll(lostFifty, ":00,", ":00:37,"), lostFifty, "-50 imported  ✓"},
		"two spellings":        {strings.ReplaceAll(lostFifty, "ABC", "BTC/USD"), strings.ReplaceAll(lostFifty, "ABC", "BTCUSD"), "-50 imported  ✓"},
	} {
		for _, files := range [][2]string{{c.first, c.second}, {c.second, c.first}} {
			t.Run(name, func(t *testing.T) {
				d := newDesk(t)
				first := d.importFile(files[0])
				assert.Equal(t, "0 new, 0 matched, 1 duplicates, 0 unconfirmed", counts(d.importFile(files[1])))
				assert.Equal(t, []string{c.story}, d.story())
				again := d.importFile(files[1])
				assert.Empty(t, again.ImportID)
				assert.Nil(t, again.Reread)
				d.void(first)
				d.assertBook(1, int(again.NetPnL.IntPart()))
			})
		}
	}
}

func TestTradesOfTwoFilesThatDifferAtAllAreTwo(t *testing.T) {
	for _, files := range [][2]string{
		{brokers + row(2, "11:00", 10, 95, 0), brokers + row(2, "11:01", 10, 95, 0)},
		{strings.ReplaceAll(lostFifty, ":00,", ":00:01,"), strings.ReplaceAll(lostFifty, ":00,", ":00:02,")},
		{"account," + fills + "A," + boughtRow + "A," + soldRow, "account," + fills + "B," + boughtRow + "B," + soldRow},
	} {
		d := newLoneDesk(t)
		d.importFile(files[0])
		d.importFile(files[1])
		d.assertBook(2, -100)
	}
}

func TestATimeOnTheMinuteIsOnlyThatSecondInAFileThatGivesSeconds(t *testing.T) {
	later := brokers + row(2, "11:00:37", 10, 95, 0)
	for name, c := range map[string]struct {
		file   string
		trades int
	}{
		"minutes":                {brokers + row(2, "11:00", 10, 95, 0) + row(20, "11:00", 10, 95, 0), 2},
		"seconds on another day": {brokers + row(2, "11:00:00", 10, 95, 0) + row(20, "11:00:12", 10, 95, 0), 3},
	} {
		for _, files := range [][2]string{{c.file, later}, {later, c.file}} {
			t.Run(name, func(t *testing.T) {
				d := newLoneDesk(t)
				d.importFile(files[0])
				d.importFile(files[1])
				d.assertBook(c.trades, -50*c.trades)
			})
		}
	}
}

func TestAStatementConfirmsTheFillsOfAnAgentsFile(t *testing.T) {
	d := newDesk(t)
	d.agent().importFile(strings.ReplaceAll(lostFifty, ":00,", ":02,"), "strategy=Fade")
	assert.Equal(t, "0 new, 1 matched, 0 duplicates, 0 unconfirmed", counts(d.importFile(lostFifty)))
	assert.Equal(t, []string{"-50 Fade  ✓"}, d.story())
	assert.Equal(t, "0 unconfirmed, 0 unmentioned, 0 doubtful", d.disputes())
}

func TestLikeFillsSecondsApartInTwoFilesAreBothKept(t *testing.T) {
	d := newDesk(t)
	d.importFile(fills + "2026-07-01T10:05:00Z,ABC,buy,1,100\n2026-07-01T10:05:01Z,ABC,sell,1,101\n")
	d.importFile(fills + "2026-07-01T10:05:02Z,ABC,buy,1,100\n2026-07-01T10:05:03Z,ABC,sell,1,101\n")
	d.assertBook(2, 2)
}

func TestAFillUnderAnotherReadingOfItsTickerIsAQuestion(t *testing.T) {
	for claimed, filed := range map[string]string{
		"NYSE:SUI": "SUI", "LTC": "NYSE:LTC", "NASDAQ:LINK": "LINK", "BTC/USDT:USDT": "BTCUSDT", "ETH/USD": "ETH",
		"ES1!": "ESM6", "/ES": "ES 06-26", "ESM6": "/ES",
	} {
		t.Run(claimed, func(t *testing.T) {
			d, file := newDesk(t), fills+"2026-03-02 10:00,"+filed+",buy,10,100\n"
			d.agent().recordFills(`{"fill_id":"1","symbol":"` + claimed + `","side":"buy","quantity":10,"price":100,"time":"2026-03-02T10:00:20Z"}`)
			_, err := try(d, intake.ImportTrades, "", file)
			require.ErrorContains(t, err, "add an alias")
			assert.Len(t, op.AsError(err).Questions, 1)
			_, err = try(d, intake.ImportTrades, "doubtful=same", file)
			require.ErrorContains(t, err, "add an alias")
			assert.Len(t, d.held(), 1)
			d.importFile(file, "doubtful=different")
			assert.Len(t, d.held(), 2)
		})
	}
}

func TestAClaimThatAStatementHasUnderAnotherReadingOfItsTickerIsRefused(t *testing.T) {
	for claimed, filed := range map[string]string{"NYSE:SUI": "SUI", "BTC/USDT:USDT": "BTCUSDT", "/ES": "ESM6"} {
		t.Run(claimed, func(t *testing.T) {
			d := newDesk(t)
			d.importFile(fills + "2026-03-02 10:00," + filed + ",buy,10,100\n")
			bought := func(id, symbol, at string) string {
				return fmt.Sprintf(`{"fill_id":%q,"symbol":%q,"side":"buy","quantity":10,"price":100,"time":"2026-03-02T%sZ"}`, id, symbol, at)
			}
			var in position.RecordFillsInput
			require.NoError(t, json.Unmarshal([]byte(`{"fills":[`+bought("1", claimed, "10:00:20")+`]}`), &in))
			_, err := position.RecordFills.Call(t.Context(), d.Runner, d.Owner, in)
			require.ErrorContains(t, err, "a statement has such a fill")

			require.NoError(t, json.Unmarshal([]byte(`{"fills":[`+bought("1", claimed, "10:00:20")+","+bought("3", filed, "11:00:00")+`]}`), &in))
			_, err = position.RecordFills.Call(t.Context(), d.Runner, d.Owner, in)
			require.ErrorContains(t, err, "a statement has such a fill", "an unrelated fill has the statement's symbol")

			d.recordFills(bought("2", claimed, "10:30:00"))
			d.recordFills(bought("1", filed, "10:00:20"))
			assert.Equal(t, []string{"long 10 at 100", "long 10 at 100"}, d.held())

			two := newLoneDesk(t)
			two.importFile(fills + "2026-03-02 10:00," + filed + ",buy,10,100\n")
			two.recordFills(bought("1", claimed, "10:00:20") + "," + bought("2", filed, "10:00:20"))
			assert.Equal(t, []string{"long 10 at 100", "long 10 at 100"}, two.held())
		})
	}
}

func TestAShareAndTheCoinOfItsTickerStayApartAtTheirOwnPrices(t *testing.T) {
	d := newDesk(t)
	d.importFile(fills + "2026-03-02 10:00,NYSE:SUI,buy,10,120\n")
	d.importFile(fills + "2026-03-02 10:00,SUI,buy,10,3\n")
	assert.ElementsMatch(t, []string{"long 10 at 120", "long 10 at 3"}, d.held())
	_, err := try(d, intake.ImportTrades, "", fills+"2026-03-02 10:00,SUI,buy,10,120\n")
	require.ErrorContains(t, err, "add an alias")
}

func TestAFrontMonthsTradeAtAnotherPriceIsAQuestion(t *testing.T) {
	d, file := newDesk(t), brokers+"ESM6,long,2026-03-02 10:00,2026-03-02 11:00,5000,5010,1,4,496\n"
	must(d, ledger.RememberTrade, "symbol=ES1!&direction=long&entry_price=5000&exit_price=5015&lot_size=1&pnl=750&strategy_name=Fade&market_context=Calm&exit_timestamp=2026-03-02T11:00")
	_, err := try(d, intake.ImportTrades, "", file)
	require.ErrorContains(t, err, "alike but not the same")
	d.importFile(file, "doubtful=same")
	d.assertBook(1, 496)
}

func TestAFrontMonthsEntryThatAStatementHasClosedIsListed(t *testing.T) {
	d := newDesk(t)
	d.recordFills(`{"fill_id":"1","symbol":"ES1!","side":"buy","quantity":1,"price":5000,"time":"2026-03-02T10:00:00Z"}`)
	d.importFile(brokers + "ESM6,long,2026-03-02 10:00,2026-03-02 11:00,5000,5010,1,4,496\n")
	assert.Len(t, must(d, intake.GetReconciliation, "").UnconfirmedFills, 1)
}
