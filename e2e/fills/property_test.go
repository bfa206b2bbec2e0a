package fills

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
)

// spellings are those of two instruments. The first of each is its name.
var spellings = [][]string{{"AAPL", "aapl", "NASDAQ:AAPL"}, {"BTCUSDT", "BTC/USDT", "btc-usdt"}}

// event is one fill of a made-up history, in whole units and cents, with what has become of it so far.
type event struct {
	second, instrument, quantity, price int
	// stop is 0 for none. The broker's fee and the agent's are for each unit, and may differ.
	stop, brokersFee, agentsFee int
	// invented fills are in no file.
	invented        bool
	claimed, voided bool
	// files counts the standing imports that have it.
	files int
	input position.FillInput
}

func cents(amount int) decimal.Decimal { return decimal.New(int64(amount), -2) }

func sign(n int) int { return min(max(n, -1), 1) }

func (e *event) side() string { return map[int]string{1: "buy", -1: "sell"}[sign(e.quantity)] }

func (e *event) size() int { return e.quantity * sign(e.quantity) }

func inventHistory(random *rand.Rand, count int) []*event {
	history := make([]*event, count)
	for i := range history {
		e := &event{
			second: 1200*i + 7, instrument: random.IntN(len(spellings)), quantity: []int{-5, -3, -2, -1, 1, 2, 3, 5}[random.IntN(8)],
			price: 10_000 + random.IntN(400), brokersFee: random.IntN(7) - 1, agentsFee: random.IntN(2), invented: random.IntN(6) == 0,
		}
		e.input = position.FillInput{
			FillID: fmt.Sprint("f", i), Symbol: spellings[e.instrument][random.IntN(3)], Side: e.side(), Time: at(e.second + random.IntN(30)),
			Quantity: op.Dec(decimal.NewFromInt(int64(e.size()))), Price: op.Dec(cents(e.price)), Fee: new(op.Dec(cents(e.agentsFee * e.size()))),
		}
		if random.IntN(2) == 0 {
			e.stop = e.price - sign(e.quantity)*(500+random.IntN(100))
			e.input.StopLoss = new(op.Dec(cents(e.stop)))
		}
		history[i] = e
	}
	return history
}

// unit is one share of the model's position.
type unit struct {
	price, fee int
	confirmed  bool
}

// model is what a book must hold. It pairs share by share, in cents, and shares no code with the ledger.
type model struct {
	trades, lots []string
	realised     int
	// cashGap is realised P&L less the cash that moved, at the times when an instrument is flat. It must be zero.
	cashGap int
}

func modelOf(history []*event) (m model) {
	type book struct {
		units                       []unit
		side, firstStop, cash, made int
	}
	books := make([]book, len(spellings))
	for _, e := range history {
		if e.files == 0 && (!e.claimed || e.voided) {
			continue
		}
		b, fee, confirmed := &books[e.instrument], e.agentsFee, e.files > 0
		if confirmed {
			fee = e.brokersFee
		}
		b.cash -= e.quantity*e.price + e.size()*fee
		left, closed, pnl, risk, allConfirmed := e.size(), 0, 0, 0, confirmed
		for ; left > 0 && len(b.units) > 0 && b.side != sign(e.quantity); left-- {
			oldest := b.units[0]
			b.units, closed, allConfirmed = b.units[1:], closed+1, allConfirmed && oldest.confirmed
			pnl += b.side*(e.price-oldest.price) - oldest.fee - fee
			if b.firstStop != 0 {
				risk += b.side * (oldest.price - b.firstStop)
			}
		}
		if closed > 0 {
			m.trades = append(m.trades, fmt.Sprint(spellings[e.instrument][0], " ", b.side*closed, " ", cents(pnl), " ", cents(risk), " ", allConfirmed))
			m.realised, b.made = m.realised+pnl, b.made+pnl
		}
		if len(b.units) == 0 {
			b.side, b.firstStop = sign(e.quantity), 0
		}
		for range left {
			b.units = append(b.units, unit{e.price, fee, confirmed})
		}
		if left > 0 && e.claimed && b.firstStop == 0 {
			b.firstStop = e.stop
		}
		if len(b.units) == 0 {
			m.cashGap += max(b.made-b.cash, b.cash-b.made)
		}
	}
	for i, b := range books {
		for _, u := range b.units {
			m.lots = append(m.lots, fmt.Sprint(spellings[i][0], " ", b.side, " ", cents(u.price), " ", cents(u.fee), " ", u.confirmed))
		}
	}
	return m
}

// observe reads the book in the model's terms, and checks that its stored sums are those of its lots.
func (d *desk) observe() (m model) {
	sides := map[ledger.Direction]int64{ledger.Long: 1, ledger.Short: -1}
	d.inBook(func(ctx context.Context, book op.Book) error {
		set := position.Set{BookID: book.ID, Provenance: ledger.Live}
		open, err := positionstore.Store{}.Holdings(ctx, set, []string{spellings[0][0], spellings[1][0]}, 1000)()
		require.NoError(d.t, err)
		var value, fees decimal.Decimal
		for _, p := range open {
			var size decimal.Decimal
			for _, lot := range p.Lots {
				for range lot.Size.IntPart() {
					m.lots = append(m.lots, fmt.Sprint(p.Symbol, " ", sides[p.Side], " ", lot.Cost.Div(lot.Size), " ", lot.Fee.Div(lot.Size), " ", lot.Confirmed))
				}
				size, fees = size.Add(lot.Size), fees.Add(lot.Fee)
			}
			require.Equal(d.t, size.String(), p.Size.String())
			value = value.Add(size.Mul(p.Mark))
		}
		totals, err := positionstore.Store{}.Totals(ctx, set, decimal.Zero)()
		require.Equal(d.t, fmt.Sprint(len(open), value, fees), fmt.Sprint(totals.Count, totals.Value, totals.Fees))
		return err
	})
	for _, t := range d.trades() {
		risk := decimal.Zero
		if t.Risk != nil {
			risk = *t.Risk
		}
		m.trades = append(m.trades, fmt.Sprint(op.Book{}.Instrument(t.Symbol).Name, " ", sides[t.Direction]*t.LotSize.IntPart(), " ", t.PnL, " ", risk, " ", t.Confirmed))
	}
	equity := call(d, d.agent, ledger.GetAgentState, ledger.StateInput{}).CurrentEquity
	m.realised = int(equity.Shift(2).IntPart()) - 1_000_000
	return m
}

// player does random things to a book, and notes each in the history.
type player struct {
	*desk
	random  *rand.Rand
	history []*event
	// imports has the fills of each import that stands.
	imports []standingImport
	// next is the first fill that has not been sent in its turn.
	next int
}

type standingImport struct {
	id   string
	rows []*event
}

func (p *player) send(events []*event) string {
	var fills []position.FillInput
	fresh := 0
	for _, e := range events {
		if fills = append(fills, e.input); !e.claimed {
			e.claimed, fresh = true, fresh+1
		}
	}
	recorded := p.record(fills...)
	require.Equal(p.t, []int{fresh, len(fills) - fresh}, []int{recorded.Recorded, recorded.Duplicates})
	return fmt.Sprint("record ", len(fills))
}

func (p *player) sendNext() string {
	if p.next == len(p.history) {
		return p.sendAny()
	}
	from := p.next
	p.next = min(from+1+p.random.IntN(3), len(p.history))
	return p.send(p.history[from:p.next])
}

func (p *player) sendAny() string {
	events := make([]*event, 1+p.random.IntN(3))
	for i := range events {
		events[i] = p.history[p.random.IntN(len(p.history))]
	}
	return p.send(events)
}

func (p *player) importSome() string {
	from := p.random.IntN(len(p.history))
	rows := slices.DeleteFunc(slices.Clone(p.history[from:min(from+2+p.random.IntN(10), len(p.history))]), func(e *event) bool { return e.invented })
	if len(rows) == 0 {
		return p.sendAny()
	}
	var file strings.Builder
	for _, e := range rows {
		fmt.Fprintf(&file, "%s,%s,%s,%d,%s,%s\n", at(e.second), spellings[e.instrument][0], e.side(), e.size(), cents(e.price), cents(e.brokersFee*e.size()))
	}
	// A file that the book already has is not stored again.
	if id := p.importFile(headings+file.String(), "unbought=short", "doubtful=different", "currency=USD").ImportID; id != "" {
		p.imports = append(p.imports, standingImport{id, rows})
		for _, e := range rows {
			e.files++
		}
	}
	return "import\n" + file.String()
}

func (p *player) voidSomeImport() string {
	if len(p.imports) == 0 {
		return p.importSome()
	}
	i := p.random.IntN(len(p.imports))
	p.voidImport(p.imports[i].id)
	for _, e := range p.imports[i].rows {
		e.files--
	}
	p.imports = slices.Delete(p.imports, i, i+1)
	return "void an import"
}

func (p *player) voidInvented() string {
	i := slices.IndexFunc(p.history, func(e *event) bool { return e.invented && e.claimed && !e.voided })
	if i < 0 {
		return p.sendNext()
	}
	p.history[i].voided = true
	call(p.desk, p.Owner, position.VoidFill, position.VoidFillInput{FillID: p.history[i].input.FillID, Reason: "It never happened."})
	return "void " + p.history[i].input.FillID
}

// The model sees only which sources stand, and nothing of how they arrived. The book must equal it after every step.
func TestABookIsAFunctionOfItsStandingSources(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// Each history is played in two ways.
			p := &player{desk: newDesk(t, a), random: rand.New(rand.NewPCG(seed, 2)), history: inventHistory(rand.New(rand.NewPCG(seed/2, 1)), 30)}
			moves := []func() string{p.sendNext, p.sendNext, p.sendNext, p.sendAny, p.importSome, p.importSome, p.voidSomeImport, p.voidInvented}
			for step := range 30 {
				did := moves[p.random.IntN(len(moves))]()
				require.Equal(t, modelOf(p.history), p.observe(), "after step %d: %s", step, did)
			}
			verdict := p.rest(http.MethodGet, "audit/verification", "")
			require.True(t, gjson.Get(verdict, "verified").Bool(), verdict)
		})
	}
}
