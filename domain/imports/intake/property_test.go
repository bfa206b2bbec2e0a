package intake_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// truth is all that the model knows of one real trade. The trade of day n makes 10n before fees.
type truth struct {
	remembered, filled, voided bool
	// pnl and note are a person's latest corrections.
	pnl, note string
}

// modelFile has the trades from one day to another. An agent's is a claim.
type modelFile struct {
	first, last, fees int
	byPerson, stands  bool
	result            intake.Result
}

// model derives a book from its standing sources and from people's corrections, with no memory of how it came about.
type model struct {
	trades [modelDays + 1]truth
	files  []*modelFile
}

const modelDays = 6

// trade describes the book's trade of a day, or is empty if it has none.
func (m *model) trade(day int) string {
	known, pnl, confirmed, strategy := m.trades[day], 10*day, false, "imported"
	stands := known.remembered || known.filled
	for _, f := range m.files {
		if f.stands && f.first <= day && day <= f.last {
			if stands, confirmed = true, confirmed || f.byPerson; f.fees > 0 {
				pnl = 10*day - f.fees
			}
		}
	}
	switch {
	case !stands || known.voided:
		return ""
	case known.remembered:
		strategy = "Fade"
	case known.filled:
		strategy = "Filled"
	}
	if known.pnl == "" {
		known.pnl = fmt.Sprint(pnl)
	}
	return fmt.Sprint(day, " ", known.pnl, " ", strategy, " ", known.note, " ", confirmed)
}

func TestTheBookIsAFunctionOfItsSourcesAndCorrections(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := newDesk(t)
			run := modelRun{desk: d, agent: d.agent(), random: rand.New(rand.NewPCG(seed, 15))}
			for step := range 40 {
				run.step(step)
				var want, got []string
				for day := modelDays; day > 0; day-- {
					want = append(want, run.trade(day))
				}
				for _, trade := range d.trades() {
					got = append(got, fmt.Sprint(trade.ClosedAt.Day(), " ", trade.PnL, " ", trade.StrategyName, " ", trade.Reflection, " ", trade.Confirmed))
				}
				require.ElementsMatch(t, slices.DeleteFunc(want, func(s string) bool { return s == "" }), got, strings.Join(run.log, "\n"))
			}
			list := must(d, ledger.ListTrades, "voided=include&limit=500")
			d.assertBook(len(d.trades()), int(list.NetPnL.IntPart()))
			for _, trade := range list.Trades {
				d.assertProven(trade.TradeID)
			}
		})
	}
}

// modelRun does the same things to a book and to a model.
type modelRun struct {
	model
	desk, agent desk
	random      *rand.Rand
	log         []string
}

func (r *modelRun) step(step int) {
	day := 1 + r.random.IntN(modelDays)
	known, did := &r.trades[day], func(what ...any) { r.log = append(r.log, fmt.Sprintln(what...)) }
	var id string
	for _, trade := range r.desk.trades() {
		if trade.ClosedAt.Day() == day {
			id = trade.TradeID
		}
	}
	// A ruling is kept with the sources that told of its trade. A source that was never among them starts afresh.
	orphaned := id == "" && (known.voided || known.pnl+known.note != "")
	switch choice := r.random.IntN(20); {
	case choice < 6:
		did(r.importFile(day))
	case choice < 10 && len(r.files) > 0:
		if f := r.files[r.random.IntN(len(r.files))]; f.stands {
			did("void", f.first, f.last, f.fees, f.byPerson)
			f.stands = false
			r.desk.void(f.result)
		}
	case choice < 13 && !orphaned:
		did("remember", day)
		known.remembered = true
		r.agent.claim(day, "11:03", 10, 100+day, fmt.Sprint("trade_id=t", day))
	case choice < 15 && !orphaned:
		did("fills", day)
		known.filled = true
		r.agent.recordFills(fmt.Sprintf(`{"fill_id":"b%d","symbol":"ABC","side":"buy","quantity":10,"price":100,"time":"2026-03-0%[1]dT10:00:09Z","strategy_name":"Filled"},
			{"fill_id":"s%[1]d","symbol":"ABC","side":"sell","quantity":10,"price":10%[1]d,"time":"2026-03-0%[1]dT11:00:09Z"}`, day))
	case id == "":
	case choice < 17:
		did("note", day)
		known.note = fmt.Sprint("note", step)
		must(r.desk, ledger.CorrectTrade, "reason=r&reflection="+known.note+"&trade_id="+id)
	case choice < 19:
		did("correct", day)
		known.pnl = fmt.Sprint(100 + step)
		must(r.desk, ledger.CorrectTrade, "reason=r&pnl="+known.pnl+"&trade_id="+id)
	default:
		did("void the trade", day)
		known.voided = true
		must(r.desk, ledger.VoidTrade, "reason=r&trade_id="+id)
	}
}

func (r *modelRun) importFile(first int) string {
	f, importer := &modelFile{first: first, last: first + r.random.IntN(modelDays-first+1), byPerson: r.random.IntN(4) > 0}, r.agent
	if f.byPerson {
		f.fees, importer = r.random.IntN(3), r.desk
	}
	file := brokers
	for day := f.first; day <= f.last; day++ {
		file += row(day, "11:00", 10, 100+day, f.fees)
	}
	if f.result = importer.importFile(file); f.result.ImportID != "" {
		f.stands, r.files = true, append(r.files, f)
	}
	return fmt.Sprint("import ", f.first, f.last, f.fees, f.byPerson, f.stands)
}
