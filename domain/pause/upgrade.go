package pause

import (
	"cmp"
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// finePlaces lets a quantity times its average price give back the cost, to costPlaces.
const finePlaces = 2 * costPlaces

// repricedBeyond is the most that one mock price differs from another of the same symbol, with a margin.
var repricedBeyond = decimal.New(5, -2)

// ReleasedPosition is a position as Ballast's first release stored it: one for each spelling of a symbol, at average cost.
type ReleasedPosition struct {
	// FillID and IntentID are those of its first fill.
	FillID, IntentID, Symbol, Strategy, Reasoning string
	// Quantity and Cost are negative for a short.
	Quantity, Cost decimal.Decimal
	StopLoss       *decimal.Decimal
	OpenedAt       time.Time
}

// AdoptPositions moves the book's positions of the first release into the ledger, each as one lot. The caller holds the book's lock.
// Cash does not depend on them, and spellings of one instrument net out, so the account's equity stays as it was.
func (s *Service) AdoptPositions(ctx context.Context, book op.Book, now time.Time) error {
	released, err := s.Store.TakeReleasedPositions(ctx, book.ID)
	if err != nil || len(released) == 0 {
		return err
	}
	byName := map[string]ReleasedPosition{}
	for _, p := range released {
		name := book.Instrument(p.Symbol).Name
		byName[name] = byName[name].with(p.repriced())
	}
	var held []lots.Fill
	for _, p := range byName {
		if !p.Quantity.IsZero() {
			held = append(held, lots.Fill{
				Key: p.FillID, Ref: p.FillID, Account: ledgerAccount, Symbol: p.Symbol, At: p.OpenedAt, Quantity: p.Quantity, Price: p.price(), Multiplier: oneUnit,
				Stop: p.StopLoss, Strategy: cmp.Or(p.Strategy, defaultStrategy), Note: p.Reasoning, Tag: p.IntentID,
			})
		}
	}
	return s.Positions.AdoptHoldings(ctx, book, now, ledger.Mock, held)
}

func (p ReleasedPosition) price() decimal.Decimal { return p.Cost.DivRound(p.Quantity, finePlaces) }

// repriced restates a position in a symbol that had a mock price of its own, such as BTCFDUSD, as the quantity that its cost now buys.
func (p ReleasedPosition) repriced() ReleasedPosition {
	was, is := p.price(), paper.Price(p.Symbol, p.OpenedAt)
	if was.Sub(is).Abs().LessThanOrEqual(is.Mul(repricedBeyond)) {
		return p
	}
	p.Quantity = p.Cost.DivRound(is, paper.QuantityPlaces)
	if p.StopLoss != nil {
		p.StopLoss = new(p.StopLoss.Mul(is).DivRound(was, paper.QuantityPlaces))
	}
	return p
}

// with adds a later position in the same instrument. If they are on opposite sides, what is left keeps its average price.
func (p ReleasedPosition) with(later ReleasedPosition) ReleasedPosition {
	net := p.Quantity.Add(later.Quantity)
	switch {
	case p.Quantity.IsZero():
		return later
	case p.Quantity.Sign()*later.Quantity.Sign() >= 0:
		p.Quantity, p.Cost, p.StopLoss = net, p.Cost.Add(later.Cost), cmp.Or(later.StopLoss, p.StopLoss)
		return p
	case net.Sign() == later.Quantity.Sign():
		p = later
	}
	p.Quantity, p.Cost = net, net.Mul(p.price()).Round(costPlaces)
	return p
}
