package statement_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
)

// A history ends flat, so its result is the cash that moved, however a reader pairs it.
func TestRandomHistoriesReadBackTheirMoney(t *testing.T) {
	for name, platform := range writers {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(25) {
				history := platform.randomHistory(rand.New(rand.NewPCG(17, seed)))
				file := platform.write(history)
				s, err := tryRead(t, file, platform.currency, imports.Answers{})
				require.NoError(t, err, "seed %d:\n%s", seed, file)
				outcome := s.Settle()
				require.Equal(t, cashOf(history).StringFixed(6), outcome.NetPnL.StringFixed(6), "seed %d:\n%s", seed, file)
				assert.Empty(t, outcome.Open, "seed %d:\n%s", seed, file)
				assert.Len(t, slices.Compact(fillKeys(s)), len(s.Fills))
			}
		})
	}
}

type eventKind int

const (
	traded eventKind = iota
	funded
	split
	expired
)

// event is one thing that happened in an account. Its size is the change in the position, and held the position before it.
type event struct {
	kind                   eventKind
	id                     int
	symbol                 string
	at                     time.Time
	size, held, multiplier decimal.Decimal
	price, fee             decimal.Decimal
	wasSplit               bool
	// entry is the position's mean price. entryAt and entryFee are those of the trade that opened it.
	entry, entryFee decimal.Decimal
	entryAt         time.Time
}

func (e event) buys() bool     { return e.size.IsPositive() }
func (e event) opens() bool    { return e.held.Sign() != -e.size.Sign() }
func (e event) isOption() bool { return e.symbol == option }

// value is the cash that a trade brought in, before its fee.
func (e event) value() decimal.Decimal { return e.size.Mul(e.price).Mul(e.multiplier).Neg() }
func (e event) cash() decimal.Decimal  { return e.value().Sub(e.fee) }

// result is what a trade realised before its fee, at the position's mean price.
func (e event) result() decimal.Decimal {
	if e.opens() {
		return decimal.Zero
	}
	return e.entry.Sub(e.price).Mul(e.size).Mul(e.multiplier).Round(8)
}

func cashOf(history []event) (sum decimal.Decimal) {
	for _, e := range history {
		sum = sum.Add(e.cash())
	}
	return sum
}

// option stands for the 50 call on ABC that expires on expiryDay, which each platform spells its own way.
const option = "option"

var expiryDay = time.Date(2025, time.June, 20, 20, 0, 0, 0, time.UTC)

// writer writes a platform's file, and says what its accounts can do.
type writer struct {
	header, currency string
	symbols          []string
	// multiplier applies to every symbol but the option, and is 1 if it is left out.
	multiplier int64
	// whole means that a position is opened and closed at once, as a list of closed trades needs.
	shorts, fees, funding, splits, whole bool
	newestFirst                          bool
	// row gives an event's lines, or "" if it has none.
	row func(event) string
}

func (w writer) write(history []event) string {
	var rows []string
	for _, e := range history {
		if row := w.row(e); row != "" {
			rows = append(rows, row)
		}
	}
	if w.newestFirst {
		slices.Reverse(rows)
	}
	return w.header + "\n" + strings.Join(rows, "\n") + "\n"
}

func (w writer) randomHistory(random *rand.Rand) (history []event) {
	open := map[string]event{}
	// Days after the 12th show the order of a date, on platforms that follow the user's locale.
	now := time.Date(2025, time.March, 13, 14, 0, 0, 0, time.UTC)
	add := func(symbol string, ends bool) {
		now = now.Add(time.Duration(1+random.IntN(2000)) * time.Minute)
		e := open[symbol]
		e.id, e.symbol, e.at = 1001+len(history), symbol, now
		w.decide(&e, random, ends)
		history = append(history, e)
		open[symbol] = e.after()
	}
	for range 4 + random.IntN(30) {
		add(w.symbols[random.IntN(len(w.symbols))], false)
	}
	for _, symbol := range w.symbols {
		if !open[symbol].held.IsZero() {
			add(symbol, true)
		}
	}
	slices.SortStableFunc(history, func(a, b event) int { return a.at.Compare(b.at) })
	return history
}

// decide chooses what happens next to a position.
func (w writer) decide(e *event, random *rand.Rand, ends bool) {
	count := func(most int64) decimal.Decimal { return decimal.NewFromInt(1 + random.Int64N(most)) }
	e.kind, e.price, e.fee, e.multiplier = traded, decimal.New(9000+25*random.Int64N(80), -2), decimal.Zero, decimal.NewFromInt(max(w.multiplier, 1))
	if e.isOption() {
		e.price, e.multiplier = count(400).Shift(-2).Add(decimal.New(5, -1)), decimal.NewFromInt(100)
	}
	if w.fees {
		e.fee = count(90).Shift(-2)
	}
	side, choice := decimal.NewFromInt(int64(e.held.Sign())), random.IntN(6)
	switch {
	case e.held.IsZero():
		if e.size = count(40); w.shorts && choice < 3 {
			e.size = e.size.Neg()
		}
	case ends && e.isOption():
		e.kind, e.at, e.size, e.price, e.fee = expired, expiryDay, e.held.Neg(), decimal.Zero, decimal.Zero
	case ends, w.whole, choice == 0:
		e.size = e.held.Neg()
	case choice == 1 && w.funding:
		e.kind, e.size, e.fee = funded, decimal.Zero, e.fee.Sub(decimal.New(305, -3))
	case choice == 1 && w.splits && e.held.IsPositive() && !e.isOption() && !e.wasSplit:
		e.kind, e.size, e.price, e.fee = split, e.held, decimal.Zero, decimal.Zero
	case choice < 4:
		e.size = count(e.held.Abs().IntPart()).Mul(side).Neg()
	default:
		e.size = count(40).Mul(side)
	}
}

// after is the position that an event leaves.
func (e event) after() event {
	next := event{wasSplit: e.wasSplit || e.kind == split, held: e.held.Add(e.size), entry: e.entry, entryFee: e.entryFee, entryAt: e.entryAt}
	if e.held.IsZero() {
		next.entryAt, next.entryFee = e.at, e.fee
	}
	if e.opens() {
		next.entry = e.entry.Mul(e.held).Add(e.price.Mul(e.size)).Div(next.held)
	}
	return next
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func line(cells ...any) string {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if texts[i] = fmt.Sprint(cell); strings.Contains(texts[i], ",") {
			texts[i] = `"` + texts[i] + `"`
		}
	}
	return strings.Join(texts, ",")
}
