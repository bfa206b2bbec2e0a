package statement_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
)

func fixture(name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		panic(err)
	}
	return string(content)
}

// knownOf gives each trade's strategy, and its R if it has one.
func knownOf(t *testing.T, file string, answers imports.Answers) (known []string) {
	t.Helper()
	s, _ := read(t, file, answers)
	for _, trade := range s.Trades {
		if trade.PnLR != nil {
			trade.Strategy += fmt.Sprintf(" %vR", *trade.PnLR)
		}
		known = append(known, trade.Strategy)
	}
	return known
}

const mt4Headings = "Ticket|Open Time|Type|Size|Item|Price|S / L|T / P|Close Time|Price|Commission|Taxes|Swap|Profit"

// mt4Buy is 0.1 lots of EURUSD bought at 1.1000 and sold at 1.1020, for 20.
func mt4Buy(ticket int, stop string) string {
	return fmt.Sprintf("%d|2026.03.02 09:00:00|buy|0.10|eurusd|1.1000|%s|0|2026.03.02 11:00:00|1.1020|0.00|0.00|0.00|20.00", ticket, stop)
}

func TestAMetaTrader4CommentOrMagicNumberNamesTheStrategy(t *testing.T) {
	file := strings.NewReplacer(
		"<td>1<", `<td title="#77 Breakout[tp]">1<`, "<td>2<", `<td title="#77 to #9">2<`, "<td>3<", `<td title="#88 [sl]">3<`,
	).Replace(report("Statement", "Account: 1|Currency: USD", mt4Headings,
		mt4Buy(1, "0"), mt4Buy(2, "0"), mt4Buy(3, "0"), mt4Buy(4, "0"), "|||||||||99|Fade[sl]", mt4Buy(5, "0"), "||||||||||||0.00|100.00"))

	assert.Equal(t, []string{"Breakout", "Breakout", "88", "Fade", "imported"}, knownOf(t, file, imports.Answers{}))
	assert.Equal(t, "Mine", knownOf(t, file, imports.Answers{Strategy: "Mine"})[0])
	assert.Equal(t, "imported", knownOf(t, file, imports.Answers{Columns: "strategy="})[0])
}

func TestCommentsThatNeverRepeatAreNotStrategies(t *testing.T) {
	rows := []string{"Account: 1|Currency: USD", mt4Headings + "|Comment"}
	for ticket := range 30 {
		rows = append(rows, mt4Buy(ticket+1, "0")+fmt.Sprintf("|signal %d", ticket))
	}
	s, _ := read(t, report("Statement", rows...), imports.Answers{})
	assert.Equal(t, []string{"imported", "signal 0"}, []string{s.Trades[0].Strategy, s.Trades[0].MarketContext})
}

func TestAStopGivesRUnlessItWasTrailed(t *testing.T) {
	statement := func(rows ...string) string {
		return report("Statement", append([]string{"Account: 1|Currency: USD", mt4Headings}, rows...)...)
	}
	assert.Equal(t, []string{"imported 2R", "imported", "imported"},
		knownOf(t, statement(mt4Buy(1, "1.0990"), mt4Buy(2, "1.1010"), mt4Buy(3, "0")), imports.Answers{}))
	assert.Equal(t, "imported",
		knownOf(t, statement(mt4Buy(1, "1.0999"), mt4Buy(2, "1.1010"), mt4Buy(3, "1.1000"), mt4Buy(4, "1.1015")), imports.Answers{})[0],
		"a strategy that trails its stops has moved this one too")
}

func TestMetaTrader5TakesTheFirstStopFromTheOpeningOrder(t *testing.T) {
	file := report("History", "Account:|1 (USD, Broker-Demo, real, Hedge)",
		"Time|Position|Symbol|Type|Volume|Price|S / L|T / P|Time|Price|Commission|Swap|Profit",
		"2026.03.02 09:00:00|7|EURUSD|sell|0.1|1.1000|1.1005||2026.03.02 11:00:00|1.1005|-1.00|0.00|-5.00",
		"Orders", "Open Time|Order|Symbol|Type|Volume|Price|S / L|T / P|Time|State|Comment",
		"2026.03.02 09:00:00|7|EURUSD|sell|0.1 / 0.1|market|1.1020||2026.03.02 09:00:00|filled|Fade",
		"2026.03.02 11:00:00|8|EURUSD|buy|0.1 / 0.1|market|||2026.03.02 11:00:00|filled|[sl 1.1005]")
	assert.Equal(t, []string{"Fade -0.3R"}, knownOf(t, file, imports.Answers{}))
}

func TestARealMetaTrader5ReportNamesItsStrategies(t *testing.T) {
	counts := map[string]int{}
	s, _ := read(t, corpus(t, "mt5_history_en.html"), imports.Answers{})
	for _, trade := range s.Trades {
		counts[trade.Strategy]++
	}
	// These were counted from the hidden cells of the positions, which the reader does not see.
	assert.Equal(t, []int{82, 56, 54}, []int{len(counts), counts["100009"], counts["100030"]})
}

func TestADemoAccountIsPaperInAnyLanguage(t *testing.T) {
	plain := report("Statement", "Account: 1|Name: Demostenes|Currency: USD", mt4Headings, mt4Buy(1, "0"))
	for file, want := range map[string]ledger.Provenance{
		plain: ledger.Live,
		strings.Replace(plain, "<table>", "<div><b>Cuenta de demostración</b></div><table>", 1): ledger.Paper,
		strings.Replace(plain, "Demostenes", "Cuenta de demostración", 1):                       ledger.Paper,
		strings.Replace(plain, "Statement", "Statement: 1 - Демо-счет", 1):                      ledger.Paper,
	} {
		s, _ := read(t, file, imports.Answers{})
		assert.Equal(t, want, s.Provenance, file)
	}
}

func TestARolloverCarriesATestersPositionOn(t *testing.T) {
	s, outcome := read(t, fixture("mt4_tester_swap_reopen.htm"), imports.Answers{})
	assert.Equal(t, "mt4_tester USD backtest: 2 trades, net -30, 1 wins, 1 losses, 0 open, reconciled true", figures(s, outcome))
	assert.NotEmpty(t, s.Trades[0].PositionID)
	assert.Equal(t, s.Trades[0].PositionID, s.Trades[1].PositionID)
}

func TestAReportOfOpenPositionsClosesNothing(t *testing.T) {
	english := fixture("mt5_open_positions_report.csv")
	german := strings.Replace(english, "Time,Type,Volume,Price,S / L,T / P,Market Price,Swap,Profit", "Zeit,Typ,Volumen,Preis,S / L,T / P,Marktpreis,Swap,Gewinn", 1)
	for _, file := range []string{english, german} {
		s, outcome := read(t, file, imports.Answers{})
		assert.Equal(t, "mt5_statement USD live: 0 trades, net 0, 0 wins, 0 losses, 2 open, reconciled false", figures(s, outcome))
	}
}

func TestFreqtradeGivesTheFirstStopTheExcursionAndTheEntryTag(t *testing.T) {
	const table = `pair,is_short,amount,open_rate,close_rate,profit_abs,fee_open,fee_close,open_date,close_date,enter_tag,initial_stop_loss_abs,stop_loss_abs,min_rate,max_rate,strategy
ETH/USDT,False,2,100,110,20,0,0,2026-03-03 09:00:00,2026-03-03 10:00:00,dip,95,108,97,112,
ETH/USDT,True,2,100,102,-4,0,0,2026-03-04 09:00:00,2026-03-04 10:00:00,spike,104,102,99,102.5,Swing
ETH/USDT,False,1,100,110,35,0,0,2026-03-05 09:00:00,2026-03-05 10:00:00,dip,95,95,100,130,Swing
`
	assert.Equal(t, []string{"dip 2R", "Swing -0.5R", "Swing"}, knownOf(t, table, imports.Answers{}), "the last was closed in parts")
	byTag := imports.Answers{Columns: "strategy=enter_tag"}
	assert.Equal(t, []string{"dip 2R", "spike -0.5R", "dip"}, knownOf(t, table, byTag))

	s, outcome := read(t, table, imports.Answers{})
	assert.Equal(t, "3 2.5", fmt.Sprint(s.Trades[0].MaxAdverseExcursion, s.Trades[1].MaxAdverseExcursion))
	_, renamed := read(t, table, byTag)
	assert.Equal(t, keysOf(outcome), keysOf(renamed))
}

func TestATradeMemoryEpisodeKeepsItsHoldEntryTimeAndFees(t *testing.T) {
	s, _ := read(t, database(t, `
		CREATE TABLE episodic_memory (id, timestamp, context_json, strategy, direction, entry_price REAL, exit_price REAL, pnl REAL, hold_duration_seconds INTEGER);
		INSERT INTO episodic_memory VALUES
			('all', '2026-03-02T12:00:00Z', '{"symbol": "ABC", "entry_time": "2026-03-02T09:00:00Z", "fees": 1.5}', 'S', 'long', 10, 11, 8.5, 5400),
			('hold', '2026-03-03T12:00:00Z', '{"symbol": "ABC", "entry_time": "soon"}', 'S', 'long', 10, 11, 10, 600)`), imports.Answers{})
	require.Len(t, s.Trades, 2)
	all, hold := s.Trades[0], s.Trades[1]
	assert.Equal(t, []string{"09:00", "5400", "1.5", "8.5"}, []string{all.EntryAt.Format("15:04"), all.Hold().String(), all.Fees.String(), all.PnL.String()})
	assert.Equal(t, []string{"11:50", "600"}, []string{hold.EntryAt.Format("15:04"), hold.Hold().String()})
}

func TestAStopThatWasTightenedGivesNoR(t *testing.T) {
	file := report("Statement", "Account: 1|Currency: USD", mt4Headings, mt4Buy(1, "1.0980"), mt4Buy(2, "1.0999"), mt4Buy(3, "1.0980"), mt4Buy(4, "1.0990"))
	assert.Equal(t, []string{"imported 1R", "imported", "imported 1R", "imported 2R"}, knownOf(t, file, imports.Answers{}))
}
