package ledger

import "github.com/shopspring/decimal"

// Direction is the side of a position.
type Direction string

// The directions.
const (
	Long  Direction = "long"
	Short Direction = "short"
)

// Opposite is the other direction.
func (d Direction) Opposite() Direction {
	if d == Long {
		return Short
	}
	return Long
}

// Signed is an amount as it counts in this direction: negated for a short.
func (d Direction) Signed(amount decimal.Decimal) decimal.Decimal {
	if d == Short {
		return amount.Neg()
	}
	return amount
}

// Provenance says how real a trade was.
type Provenance string

// The provenances.
const (
	// Live trades had money at stake. They alone move a book's state.
	Live Provenance = "live"
	// Paper trades had real prices and no money.
	Paper Provenance = "paper"
	// Backtest trades were simulated on past prices.
	Backtest Provenance = "backtest"
	// Mock trades had invented prices, and are never evidence.
	Mock Provenance = "mock"
)

// Outcome is the sign of a trade's P&L.
type Outcome string

// The outcomes.
const (
	Win  Outcome = "win"
	Loss Outcome = "loss"
	Flat Outcome = "flat"
)

// Voided says what a listing does with voided trades.
type Voided string

// The choices.
const (
	ExcludeVoided Voided = "exclude"
	IncludeVoided Voided = "include"
	OnlyVoided    Voided = "only"
)

// AdjustmentKind is a way that a person moves a book's equity or peak.
type AdjustmentKind string

// The kinds of adjustment.
const (
	Deposit    AdjustmentKind = "deposit"
	Withdrawal AdjustmentKind = "withdrawal"
	PeakReset  AdjustmentKind = "peak_reset"
)

// Action is what a book's drawdown calls for.
type Action string

// The actions.
const (
	Normal      Action = "normal"
	ReduceSize  Action = "reduce_size"
	StopTrading Action = "stop_trading"
)

// The kinds of memory.
const (
	// Episodic memories are trades.
	Episodic = "episodic"
	// Semantic memories are beliefs.
	Semantic = "semantic"
)
