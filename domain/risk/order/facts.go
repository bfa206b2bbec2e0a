package order

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

const (
	// FreshMark is how long a mark may be used in place of an order's price, or to check that price against the price band.
	FreshMark = 15 * time.Minute
	// maxClockGap is well over the time that a call may wait for a lock, and well under what would move a day's end by much.
	maxClockGap = 2 * time.Minute
)

// facts are a book as an order finds it.
type facts struct {
	policy   risk.Policy
	state    ledger.State
	standing halt.Standing
	totals   position.Totals
	// closableSince is when the oldest position that the order would close was opened. It is zero if there is none.
	closableSince time.Time
	Commitments
	// Case lacks the strategy's record until [Live.addRecord].
	risk.Case
}

// gather reads the book in two round trips, or three if reserved orders may change a stop. With no symbol, it reads only what concerns the whole book.
func (s *Service) gather(ctx context.Context, call *op.Call, o Order) (f facts, err error) {
	book := call.Book
	policy, positions := s.Policies.CurrentLater(ctx, book), s.Positions.SharingBars()
	if f.state, err = s.Ledger.State(ctx, book); err != nil {
		return f, err
	}
	if f.policy, err = policy(); err != nil {
		return f, err
	}
	dayStart, _ := f.policy.Day(book, call.Now)
	commitments := s.Store.Commitments(ctx, book.ID, o, dayStart, f.policy.MaxOrdersPerMinute)
	totals := positions.Totals(ctx, book, ledger.Live, f.policy.AssumedStopPct)
	addInstrument := readInstrument(ctx, call, positions, o)
	if f.standing, err = s.Halts.Standing(ctx, call); err != nil {
		return f, err
	}
	if f.Commitments, err = commitments(); err != nil {
		return f, err
	}
	if f.totals, err = totals(); err != nil {
		return f, err
	}
	witnessed, err := s.witness(ctx, call, o, &f)
	if err != nil {
		return f, err
	}
	pending, err := f.countStacks(ctx, book, positions, o)
	if err != nil {
		return f, err
	}
	floors := f.standing.Floors
	f.Case = risk.Case{Book: book, Now: call.Now, Order: o.Terms.question(book), Account: risk.Account{
		Equity: floors.Equity, Realized: floors.Equity.Sub(decimal.Max(f.totals.Fees, decimal.Zero)),
		OpenRisk: f.totals.OpenRisk.Add(f.Risk), Unvalued: f.totals.Unvalued,
		Exposure: f.totals.Value.Add(f.Value), SymbolExposure: f.SymbolValue,
		Floors: floors.Levels(), NextFloors: f.standing.NextFloors.Levels(),
		OrdersToday: f.Today, Closable: witnessed.closable, Pending: pending, Fed: book.Witnessed,
	}}
	if f.AtRate {
		f.OrdersThisMinute = f.policy.MaxOrdersPerMinute
	}
	f.Obstacles = slices.Concat(halted(call, f.standing, f.Order), s.faults(call, f.Clock), witnessed.obstacles)
	err = addInstrument(&f)
	return f, err
}

// readInstrument queues the reading of what the ledger knows of the order's instrument, and returns the function that takes it in.
func readInstrument(ctx context.Context, call *op.Call, held *position.Service, o Order) func(*facts) error {
	if o.Instrument == "" {
		return func(*facts) error { return nil }
	}
	open, mark := held.Open(ctx, call.Book, ledger.Live, o.Underlying), held.Mark(ctx, call.Book, ledger.Live, o.Instrument)
	lastMultiplier := func() (decimal.Decimal, error) { return decimal.Zero, nil }
	if o.Terms.Multiplier.IsZero() {
		lastMultiplier = held.LastMultiplier(ctx, call.Book, ledger.Live, o.Instrument)
	}
	return func(f *facts) error {
		positions, openErr := open()
		latest, markErr := mark()
		multiplier, multiplierErr := lastMultiplier()
		f.raiseMultiplier(multiplier)
		f.addPositions(o, positions)
		if latest != nil && latest.Price.IsPositive() && call.Now.Sub(latest.At) <= FreshMark {
			// In a book with a feed, a mark that another token claimed does not price the order. An asker may state any price itself,
			// but an order that package guard asks about must not be sized by the guarded agent's claim.
			others := call.Book.Witnessed && latest.Source == position.Claimed && latest.TokenID != call.Actor.TokenID
			if f.Mark = &latest.Price; f.Order.Price.IsZero() && !others {
				f.Order.Price = latest.Price
			}
		}
		return cmp.Or(openErr, markErr, multiplierErr)
	}
}

// raiseMultiplier values the order as its fills will be, so that someone who has been trading lots is not answered in units.
func (f *facts) raiseMultiplier(multiplier decimal.Decimal) {
	if asked := &f.Order.Instrument; multiplier.IsPositive() {
		asked.Multiplier, asked.InLots = decimal.Max(asked.Multiplier, multiplier), false
	}
}

// question converts the terms to the order that is judged. A stated multiplier or rate may only raise
// a known one, since a smaller one would understate the order's risk.
func (t Terms) question(book op.Book) risk.Order {
	asked := book.Instrument(t.Symbol)
	asked.InLots = asked.InLots && t.Multiplier.IsZero()
	if instrument.SameMoney(asked.Base, book.Currency) {
		t.Rate = decimal.Zero // the price is the rate
	}
	return risk.Order{
		Symbol: t.Symbol, Instrument: asked.WithMultiplier(decimal.Max(asked.Multiplier, t.Multiplier)), Rate: t.Rate,
		Sell: t.Side == Sell, Quantity: t.Quantity, Price: t.Price, Stop: t.Stop, Strategy: t.Strategy,
	}
}

// addPositions takes in the open positions of the order's underlying.
func (f *facts) addPositions(o Order, positions []position.Position) {
	for _, p := range positions {
		f.SymbolExposure = f.SymbolExposure.Add(p.Value())
		if p.Symbol != o.Instrument {
			continue
		}
		f.raiseMultiplier(p.Multiplier)
		f.Order.Rate = decimal.Max(f.Order.Rate, p.Rate)
		switch {
		case p.Side == o.Terms.Side.opens():
			paid := p.Cost
			if p.Inverse {
				paid = p.Size.Mul(p.AveragePrice()) // it breaks even at the harmonic mean
			}
			f.Held = append(f.Held, risk.Holding{
				Quantity: p.Size, Price: paid.DivRound(p.Size, 2*reservedPlaces), Risk: p.OpenRisk(f.policy.AssumedStopPct), Stop: p.Stop,
			})
		case o.Terms.closes(p.Side) && p.Account != lots.Hearsay:
			if f.closableSince.IsZero() || p.OpenedAt.Before(f.closableSince) {
				f.closableSince = p.OpenedAt
			}
			f.Closable = f.Closable.Add(p.Size)
			f.Opposite = append(f.Opposite, risk.Holding{Quantity: p.Size, Price: p.AveragePrice(), Risk: p.OpenRisk(f.policy.AssumedStopPct)})
		}
	}
}

// faults returns an obstacle for each server problem that makes the room unreliable: full storage, or a clock that is wrong.
func (s *Service) faults(call *op.Call, databaseClock time.Time) (obstacles []risk.Obstacle) {
	if call.StorageSpent() {
		obstacles = append(obstacles, risk.Obstacle{
			Code: risk.StorageFull, Message: "The team's storage is full, so new fills may not be recorded. The server's operator must raise --storage-limit.",
		})
	}
	if gap := call.Now.Sub(databaseClock).Abs(); s.SystemClock && gap > maxClockGap {
		obstacles = append(obstacles, risk.Obstacle{
			Code: risk.Clock, Message: fmt.Sprintf("The server's clock is %s from the database's, so the trading day is in doubt. Its operator must set it right.", gap.Round(time.Second)),
		})
	}
	return obstacles
}
