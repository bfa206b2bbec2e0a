package position

import (
	"context"
	"errors"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// largestValue is the exclusive limit on a fill's value. It keeps the fill's result within the amounts that the ledger can hold.
var largestValue = decimal.New(1, op.MaxWholeDigits)

// settling calls the BeforeFills hook for a batch of live fills. Without a hook or such fills, the Settle that it returns does nothing.
func (s *Service) settling(ctx context.Context, call *op.Call, b *batch) Settle {
	if s.beforeFills == nil || b.set.Provenance != ledger.Live || len(b.fills) == 0 {
		return func([]*Report) error { return nil }
	}
	return s.beforeFills(ctx, call, instrumentsOf(reportsOf(b.fills)))
}

// complete gives the batch's fills what they left out, from their orders, their positions and their instruments.
func (s *Service) complete(ctx context.Context, call *op.Call, b *batch, now *standing, settle Settle) error {
	if len(b.fills) == 0 {
		return nil
	}
	if err := s.checkDecisions(ctx, call.Book, b.fills); err != nil {
		return err
	}
	// All the fills of a position must have one multiplier, or its result would mean nothing.
	terms := map[string]lots.Terms{}
	for name, held := range now.positions {
		if held[0].Valued() {
			terms[name] = held[0].Terms
		}
	}
	for _, c := range b.fills {
		switch known, ok := terms[c.Instrument]; {
		case c.Multiplier.IsZero():
		case !ok:
			terms[c.Instrument] = lots.Terms{Multiplier: c.Multiplier}
		case !known.Multiplier.Equal(c.Multiplier):
			return c.invalid("multiplier", "must be %s, as for the other fills of %s, or be left out; got %s", known.Multiplier, c.Symbol, c.Multiplier)
		}
	}
	unsettled := slices.DeleteFunc(slices.Clone(b.fills), func(c claim) bool { return c.settled || c.Kind != lots.Execution })
	rateless := slices.DeleteFunc(slices.Clone(unsettled), func(c claim) bool { return !c.Rate.IsZero() })
	if err := settle(reportsOf(unsettled)); err != nil {
		return err
	}
	for _, c := range rateless {
		// An order is judged at its position's rate if its own is lower, so the lower one must not value its fill.
		if held := now.positions[c.Instrument]; len(held) > 0 && held[0].Valued() && c.Rate.IsPositive() {
			if rate := held[0].Rate; c.Rate.LessThan(rate) || rate.IsZero() && c.Rate.LessThan(decimal.New(1, 0)) {
				c.Rate = rate
			}
		}
	}
	for _, c := range b.fills {
		if c.Kind != lots.Execution && c.Kind != lots.Held {
			continue
		}
		if err := c.setTerms(call.Book, terms[c.Instrument], now); err != nil {
			return err
		}
		if _, ok := terms[c.Instrument]; !ok {
			terms[c.Instrument] = lots.Terms{Multiplier: c.Multiplier}
		}
	}
	return nil
}

// setTerms takes the multiplier from the position, else the order, else the last claim, else the instrument, else the last row of a file.
func (c claim) setTerms(book op.Book, known lots.Terms, now *standing) error {
	of, last, held := book.Instrument(c.Symbol), now.last[c.Instrument], now.positions[c.Instrument]
	switch {
	case known.Multiplier.IsPositive():
		c.Multiplier = known.Multiplier
	case c.Multiplier.IsZero() && last != nil && last.lendsMultiplier(of):
		c.Multiplier = last.Multiplier
	}
	if of.InLots && c.Multiplier.IsZero() && !c.Confirmed && c.Quantity.Abs().LessThan(instrument.FewestUnits) {
		return c.invalid("multiplier", "is required: %s", of.AskLots().Text)
	}
	err := c.SetTerms(of, book.Currency)
	if len(held) > 0 && held[0].Valued() {
		// A statement may know more of the contract than its symbol says.
		c.Inverse, c.PairRate, err = known.Inverse, known.PairRate && c.Rate.IsZero(), nil
		if c.Rate.IsZero() && !known.Rate.IsZero() && !of.PricedIn(book.Currency) && instrument.SameMoney(of.Base, book.Currency) {
			c.PairRate = true
		} else if c.Rate.IsZero() && !known.Rate.IsZero() {
			return c.invalid("rate", "is required, since the position in %s is priced in another currency than the book's", c.Symbol)
		}
	}
	if question, ok := errors.AsType[*instrument.Question](err); ok {
		return c.invalid(question.Term, "is required: %s", question.Text)
	}
	value := c.Quantity.Abs().Mul(c.Multiplier).Mul(decimal.Max(c.Rate, decimal.New(1, 0)))
	switch {
	case c.Price.IsZero() && (c.Inverse || c.PairRate):
		return c.invalid("price", "must be more than 0, since it converts the result of %s", c.Symbol)
	case value.Mul(c.Price).GreaterThanOrEqual(largestValue):
		return c.invalid("quantity", "times the price and the multiplier must be under %s", largestValue)
	}
	return err
}

// LastMultiplier reads the multiplier that a fill which states none would take from the fill before it. It is zero if it would take none.
func (s *Service) LastMultiplier(ctx context.Context, book op.Book, provenance ledger.Provenance, symbol string) Pending[decimal.Decimal] {
	of := book.Instrument(symbol)
	read := s.Store.Last(ctx, Set{book.ID, provenance}, []string{of.Name})
	return func() (decimal.Decimal, error) {
		last, err := read()
		if len(last) == 0 || !last[0].lendsMultiplier(of) {
			return decimal.Zero, err
		}
		return last[0].Multiplier, err
	}
}

func (r *Report) lendsMultiplier(of instrument.Instrument) bool { return !r.isRow() || !of.Known() }

func (s *Service) checkDecisions(ctx context.Context, book op.Book, fills []claim) error {
	checked := map[string]bool{"": true}
	for _, c := range fills {
		if checked[c.DecisionID] {
			continue
		}
		decision, err := s.Decisions.Decision(ctx, book.ID, c.DecisionID)
		if err != nil {
			return err
		}
		if checked[c.DecisionID] = true; decision == nil {
			return c.invalid("decision_id", "must come from a recall or check in the book %q, or be left out; got %q", book.Name, c.DecisionID)
		}
	}
	return nil
}
