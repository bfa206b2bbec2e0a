package preview

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// history is a book's past as steps in order of time.
type history struct {
	book      op.Book
	equity    decimal.Decimal
	since     *time.Time
	positions []*position
	steps     []step
}

// position is the trades that closed one position.
type position struct {
	symbol, strategy string
	// risk and value are the most that it held at once. They are nil unless every one of its trades gives them.
	risk, value *decimal.Decimal
	result      decimal.Decimal
	trades      []*ledger.Trade
	// dated means that its first trade has only dates, so it may have opened at any time of its day.
	dated bool
}

// step opens a position, closes part of one or, with no position, moves cash.
type step struct {
	at       time.Time
	position *position
	opens    bool
	amount   decimal.Decimal
}

// newHistory takes trades in closing order, and the equity just before the first closed.
// A trade with no entry time is opened at the instant that it closes.
func newHistory(book op.Book, equity decimal.Decimal, trades []ledger.Trade, cash []ledger.Adjustment) history {
	h := history{book: book, equity: equity, since: new(trades[0].ClosedAt())}
	// Positions open before the first trade closes, so cash that moved in between is taken back and replayed.
	began := *h.since
	for i := range trades {
		if at := trades[i].EntryAt; at != nil && at.Before(began) {
			began = *at
		}
	}
	for _, entry := range cash {
		if entry.At.Before(began) {
			continue
		}
		if entry.At.Before(*h.since) {
			h.equity = h.equity.Sub(entry.Signed())
		}
		h.steps = append(h.steps, step{at: entry.At, amount: entry.Signed()})
	}
	known := map[ledger.PositionKey]*position{}
	for i := range trades {
		trade := &trades[i]
		key := trade.PositionKey(book)
		p := known[key]
		if p == nil || key == 0 {
			p = &position{symbol: trade.Symbol, strategy: trade.Strategy}
			p.dated = trade.HasOnlyDates(book.Zone)
			known[key], h.positions = p, append(h.positions, p)
			opened := trade.ClosedAt()
			if trade.EntryAt != nil && trade.EntryAt.Before(opened) {
				opened = *trade.EntryAt
			}
			h.steps = append(h.steps, step{at: opened, position: p, opens: true})
		}
		p.result, p.trades = p.result.Add(trade.PnL), append(p.trades, trade)
		h.steps = append(h.steps, step{at: trade.ClosedAt(), position: p, amount: trade.PnL})
	}
	for _, p := range h.positions {
		p.risk = mostHeld(p.trades, riskOf)
		p.value = mostHeld(p.trades, func(t *ledger.Trade) *decimal.Decimal { return valueOf(book, t) })
	}
	slices.SortStableFunc(h.steps, func(a, b step) int { return a.at.Compare(b.at) })
	return h
}

// mostHeld is the largest sum of an amount over the trades that were open together, or nil if a trade lacks the amount.
// A trade with no entry time is held from the start.
func mostHeld(trades []*ledger.Trade, amountOf func(*ledger.Trade) *decimal.Decimal) *decimal.Decimal {
	var entries, exits []step
	for _, t := range trades {
		amount := amountOf(t)
		if amount == nil {
			return nil
		}
		entry := step{amount: *amount}
		if t.EntryAt != nil && !t.EntryAt.After(t.ClosedAt()) {
			entry.at = *t.EntryAt
		}
		entries, exits = append(entries, entry), append(exits, step{at: t.ClosedAt(), amount: amount.Neg()})
	}
	// Entries come before the exits of the same instant, which may be a whole day.
	steps := slices.Concat(entries, exits)
	slices.SortStableFunc(steps, func(a, b step) int { return a.at.Compare(b.at) })
	held, most := decimal.Zero, decimal.Zero
	for _, s := range steps {
		held = held.Add(s.amount)
		most = decimal.Max(most, held)
	}
	return &most
}

func riskOf(t *ledger.Trade) *decimal.Decimal {
	if r := t.R(); t.Risk == nil && r != nil && *r != 0 {
		return new(t.PnL.Div(decimal.NewFromFloat(*r)))
	}
	return t.Risk
}

// valueOf trusts a trade's size only if it explains the result to within a factor of two.
// A size may be in lots or in units, and the two differ by a factor of a hundred or more.
func valueOf(book op.Book, t *ledger.Trade) *decimal.Decimal {
	if t.LotSize == nil {
		return nil
	}
	terms, money := book.Instrument(t.Symbol), instrument.Money{Currency: book.Currency}
	value, err := terms.Value(*t.LotSize, t.EntryPrice, money)
	if err != nil {
		return nil
	}
	move, err := terms.Gain(*t.LotSize, t.EntryPrice, t.ExitPrice, money)
	gross := t.PnL
	if t.Fees != nil {
		gross = gross.Add(*t.Fees)
	}
	move, gross = move.Abs(), gross.Abs()
	if err != nil || move.IsZero() || move.GreaterThan(gross.Add(gross)) || gross.GreaterThan(move.Add(move)) {
		return nil
	}
	return new(value.Abs())
}
