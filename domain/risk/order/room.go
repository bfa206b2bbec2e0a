package order

import (
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

func (s *Service) getRoom(ctx context.Context, call *op.Call, _ op.InBook) (BookRoom, error) {
	return s.Room(ctx, call)
}

// Room says how near the call's book is to each limit. It takes no lock, and reserves nothing.
func (s *Service) Room(ctx context.Context, call *op.Call) (BookRoom, error) {
	f, err := s.gather(ctx, call, newOrder(call, Terms{}))
	if err != nil {
		return BookRoom{}, err
	}
	digits := places(call.Book)
	out := BookRoom{
		Book: call.Book.Name, Currency: call.Book.Currency, Equity: op.Dec(f.Equity), PositionRisk: op.Dec(f.totals.OpenRisk.RoundCeil(digits)),
		ReservedRisk: op.Dec(f.Risk.RoundCeil(digits)), ReservedOrders: f.Reserved, WorstCase: op.Dec(f.WorstCase().RoundFloor(digits)),
		Unvalued: f.Unvalued, Room: roomLeft(call.Book, f.policy.Room(f.Account)), DayEndsAt: f.standing.Floors.Day.End,
	}
	gauge := func(code, unit string, limit, used decimal.Decimal, floor *decimal.Decimal) {
		out.Gauges = append(out.Gauges, Gauge{
			Code: code, Unit: unit, Limit: op.Dec(limit.RoundFloor(digits)), Used: op.Dec(decimal.Max(used, decimal.Zero).RoundCeil(digits)),
			Room: op.Dec(decimal.Max(limit.Sub(used), decimal.Zero).RoundFloor(digits)), Floor: op.OptionalDec(floor),
		})
	}
	loss := func(code string, limit, floor *decimal.Decimal) {
		if limit != nil && floor != nil {
			gauge(code, "money", *limit, floor.Add(*limit).Sub(f.WorstCase()), new(floor.RoundCeil(digits)))
		}
	}
	loss(risk.DailyLoss, f.policy.MaxDailyLoss, f.Floors.DailyLoss)
	loss(risk.MaxLoss, f.policy.MaxLoss, f.Floors.MaxLoss)
	loss(risk.Drawdown, new(f.standing.Floors.Peak.Sub(*f.Floors.Drawdown)), f.Floors.Drawdown)
	if floor := f.OvernightFloor(); floor != nil {
		gauge(risk.Overnight, "money", f.Realized.Sub(*floor), f.OpenRisk, nil)
	}
	gauge(risk.OpenRisk, "money", f.Share(f.policy.MaxOpenRiskPct), f.OpenRisk, nil)
	gauge(risk.Exposure, "money", f.Share(f.policy.MaxExposurePct), f.Exposure, nil)
	gauge(risk.DailyFrequency, "count", decimal.NewFromInt(int64(f.policy.MaxOrdersPerDay)), decimal.NewFromInt(int64(f.Today)), nil)
	return out, nil
}

// Outlook is what the limits would say to opening a position.
type Outlook struct {
	// Refusals are the rules under which no size would pass, halts included. Cuts are those that the quantity breaks, if a smaller one would pass.
	Refusals, Cuts []risk.Rule
	// MaxQuantity is nil unless the order can be valued and has a stop. So is Risk, which needs a quantity too.
	MaxQuantity, Risk *decimal.Decimal
	Room              RoomLeft
}

// Outlooks judges a quantity, which may be zero, for a strategy that has earned a multiplier. A multiplier of 0 is no refusal here, nor is a halt of the strategy.
type Outlooks func(strategy string, quantity decimal.Decimal, multiplier float64) Outlook

// Preview is one reading of a book, for the checks that advise on an order.
type Preview struct {
	State    ledger.State
	Halts    halt.Standing
	Outlooks Outlooks
}

// Preview reads the book for an order that has not been asked for, of which any term but the side may be missing. It assumes nothing about
// those, and leaves out the counts of orders. It takes no lock and reserves nothing. Quantities are in the instrument's own units, never in lots.
func (s *Service) Preview(ctx context.Context, call *op.Call, terms Terms) (Preview, error) {
	terms.PositionSide = terms.Side.opens()
	f, err := s.gather(ctx, call, newOrder(call, terms))
	if err != nil {
		return Preview{}, err
	}
	if own := call.Book.Instrument(terms.Symbol); own.Known() {
		inUnits := func(h *risk.Holding) { h.Quantity = h.Quantity.Mul(f.Order.Instrument.Multiplier).Div(own.Multiplier) }
		for i := range f.Held {
			inUnits(&f.Held[i])
		}
		for i := range f.Pending {
			inUnits(&f.Pending[i])
		}
		f.Order.Instrument.Multiplier, f.Order.Instrument.InLots = own.Multiplier, false
	}
	if err := s.addLosses(ctx, call, f.state, f.policy.Limits, &f.Standing); err != nil {
		return Preview{}, err
	}
	return Preview{State: f.state, Halts: f.standing, Outlooks: f.outlook}, nil
}

// outlook works on a copy of the facts, so that it can be called again.
func (f facts) outlook(strategy string, quantity decimal.Decimal, multiplier float64) Outlook {
	f.Order.Strategy, f.Order.Quantity, f.Multiplier = strategy, quantity, decimal.NewFromFloat(multiplier)
	if multiplier == 0 {
		f.Multiplier = decimal.NewFromFloat(unprovenMultiplier)
	}
	limits, order := f.policy.For(f.Order.Instrument), &f.Order
	limits.MaxOrdersPerDay, limits.MaxOrdersPerMinute, limits.RequireStop = f.Today+1, f.OrdersThisMinute+1, false
	if order.Symbol == "" {
		limits.AllowedSymbols, order.Symbol = nil, "A symbol"
	}
	valued := order.Price.IsPositive() && order.Instrument.Check(instrument.Money{Currency: f.Book.Currency, Rate: order.Rate}) == nil
	if !valued {
		// Judge the smallest order of a placeholder instrument at a price of 1. It fails only the rules that every order would fail.
		one := decimal.NewFromInt(1)
		order.Instrument = instrument.Instrument{Underlying: order.Instrument.Underlying, Multiplier: one}
		order.Price, order.Quantity, order.Stop, f.Mark = one, decimal.Zero, nil, nil
	}
	if order.Stop == nil {
		// Likewise, a stop that costs almost nothing fails only the limits on risk that have no room at all.
		limits.AssumedStopPct, f.Mark = decimal.New(1, -instrument.Places), nil
		f.Held, f.Pending = nil, nil
	}

	verdict := limits.Judge(f.Case)
	out := Outlook{Room: roomLeft(f.Book, verdict.Room)}
	switch verdict.Decision {
	case risk.Deny:
		out.Refusals = verdict.LimitedBy
	case risk.Reduce:
		out.Cuts = slices.DeleteFunc(verdict.Rules, func(rule risk.Rule) bool { return rule.Passed })
	default:
	}
	if order.Stop != nil {
		if out.MaxQuantity = &verdict.MaxQuantity; multiplier == 0 {
			out.MaxQuantity = new(decimal.Zero)
		}
		if order.Quantity.IsPositive() && verdict.Risk.IsPositive() {
			out.Risk = new(verdict.Risk.RoundCeil(places(f.Book)))
		}
	}
	return out
}
