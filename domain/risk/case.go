package risk

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// Case is an order, with all that the rules need to know.
type Case struct {
	Book  op.Book
	Now   time.Time
	Order Order
	Account
	Standing
}

// Order is what is asked for.
type Order struct {
	// Symbol is how the asker wrote the Instrument.
	Symbol     string
	Instrument instrument.Instrument
	// Rate is the book's money for 1 of the instrument's currency, or zero if none was given.
	Rate decimal.Decimal
	Sell bool
	// Quantity is zero to ask for the most that would pass. Price is zero if it is not known.
	Quantity, Price decimal.Decimal
	Stop            *decimal.Decimal
	Strategy        string
}

// Account is what the book holds and has reserved, live or on paper, before the order.
type Account struct {
	// Equity is what percentages are of. Realized leaves out all that is still open, but for the fees paid on it.
	Equity, Realized decimal.Decimal
	// OpenRisk is what every position and reserved order would lose at its stop, or at its mark if that is worse.
	OpenRisk decimal.Decimal
	// Exposure is the value of all positions and reserved orders, long plus short. SymbolExposure is the part in the order's underlying.
	Exposure, SymbolExposure decimal.Decimal
	// Unvalued counts the positions that those sums leave out, because their terms are not known.
	Unvalued int
	// NextFloors are where the Floors would lie tomorrow if nothing more were realised today.
	Floors, NextFloors Floors

	// Closable is the size of the position that the order would reduce. Closing is how much of it other reserved orders will close.
	Closable, Closing decimal.Decimal
	// Opposite are the positions that make up Closable.
	Opposite []Holding
	// Held are the positions that the order may add to, one for each account. They are kept apart so that one's gain offsets no other's loss.
	Held []Holding
	// Pending are the unfilled parts of the reserved orders that will add to those positions too.
	Pending []Holding
	// Fed is as in [Stack]. A paper account has no feed, whatever its book has.
	Fed bool
	// Mark is the instrument's price, if there is a fresh one.
	Mark *decimal.Decimal

	// OrdersToday are the book's, and OrdersThisMinute the asker's.
	OrdersToday, OrdersThisMinute int
	// HoldSeconds is what is left of an earlier hold on the same paper order.
	HoldSeconds int
}

// Holding is a position, or what is reserved to join one: its size, its average price, its share of the open risk, and any stop.
type Holding struct {
	Quantity, Price, Risk decimal.Decimal
	Stop                  *decimal.Decimal
}

// Floors are the equities at which the loss limits are reached. One is nil if its limit is not set.
type Floors struct{ DailyLoss, MaxLoss, Drawdown *decimal.Decimal }

// highest is nil if there is no floor.
func (f Floors) highest() (highest *decimal.Decimal) {
	for _, floor := range []*decimal.Decimal{f.DailyLoss, f.MaxLoss, f.Drawdown} {
		if floor != nil && (highest == nil || floor.GreaterThan(*highest)) {
			highest = floor
		}
	}
	return highest
}

// OvernightFloor is the highest of tomorrow's floors, or nil unless today's gains have lifted it above all of today's.
// A position may outlive the day, so it must fit above this one too.
func (a Account) OvernightFloor() *decimal.Decimal {
	today, next := a.Floors.highest(), a.NextFloors.highest()
	if today == nil || next == nil || !next.GreaterThan(*today) {
		return nil
	}
	return next
}

// Standing is what the book's live record means for an order, whether that is paper or real.
type Standing struct {
	// Obstacles each refuse all new risk.
	Obstacles []Obstacle
	// Multiplier is the share of the full risk that the strategy has earned, and WhyLess the reason if that is none.
	Multiplier decimal.Decimal
	WhyLess    string
	// Losses counts the latest run of losing positions, which last grew at LastLoss.
	Losses   int
	LastLoss time.Time
}

// Obstacle is a reason to refuse new risk that the policy does not give, such as a halt.
type Obstacle struct{ Code, Message string }

// Room is how much more the worst case may lose before it reaches each limit. One is nil if its limit is not set.
type Room struct{ DailyLoss, MaxLoss, Drawdown, OpenRisk *decimal.Decimal }

// WorstCase is the equity that is left if every stop is hit. Unrealised gains add nothing to it.
func (a Account) WorstCase() decimal.Decimal { return a.Realized.Sub(a.OpenRisk) }

// roomAbove is never below zero, and is nil if the floor is.
func (a Account) roomAbove(floor *decimal.Decimal) *decimal.Decimal {
	if floor == nil {
		return nil
	}
	return new(decimal.Max(a.WorstCase().Sub(*floor), decimal.Zero))
}

// Room measures the account against the limits. It is never below zero.
func (l Limits) Room(a Account) Room {
	return Room{
		DailyLoss: a.roomAbove(a.Floors.DailyLoss), MaxLoss: a.roomAbove(a.Floors.MaxLoss), Drawdown: a.roomAbove(a.Floors.Drawdown),
		OpenRisk: new(decimal.Max(a.Share(l.MaxOpenRiskPct).Sub(a.OpenRisk), decimal.Zero)),
	}
}

// unclaimed is the part of the position that no other order is reserved to close.
func (a Account) unclaimed() decimal.Decimal {
	return decimal.Max(a.Closable.Sub(a.Closing), decimal.Zero)
}

// Share is a percentage of equity, as an amount.
func (a Account) Share(percent decimal.Decimal) decimal.Decimal {
	return a.Equity.Mul(percent).Shift(-2)
}

// percentPlaces is how many decimals a percentage is shown with. The rules themselves compare exact amounts.
const percentPlaces = 2

// Percent returns an amount's absolute size as a percentage of equity, or nil if equity is not positive. It
// rounds up, so that an amount just over a limit is never shown as equal to it.
func Percent(amount, equity decimal.Decimal) *decimal.Decimal {
	if !equity.IsPositive() {
		return nil
	}
	share, rest := amount.Abs().Shift(2).QuoRem(equity, percentPlaces)
	if !rest.IsZero() {
		share = share.Add(decimal.New(1, -percentPlaces))
	}
	return &share
}
