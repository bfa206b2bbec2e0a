package position

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// FillVoided is the event of a person's void. That of a batch is [audit.FillsRecorded].
const FillVoided = "fill.voided"

// The types here are hashed into the chain: their JSON is a released format.

// recordedValue is the value of fills.recorded. Its commitment covers the trades that the fills added.
type recordedValue struct {
	audit.Commitment
	Provenance ledger.Provenance `json:"provenance"`
	Currency   string            `json:"currency"`
	Fills      []fillValue       `json:"fills,omitempty"`
	Stops      []stopValue       `json:"stops,omitempty"`
	Marks      []markValue       `json:"marks,omitempty"`
}

type fillValue struct {
	ID     string    `json:"id"`
	FillID string    `json:"fill_id"`
	Kind   lots.Kind `json:"kind,omitzero"`
	Symbol string    `json:"symbol"`
	// Quantity is negative for a sale.
	Quantity      decimal.Decimal  `json:"quantity"`
	Price         decimal.Decimal  `json:"price"`
	Time          op.Instant       `json:"time"`
	Fee           decimal.Decimal  `json:"fee"`
	Multiplier    decimal.Decimal  `json:"multiplier"`
	Inverse       bool             `json:"inverse,omitzero"`
	Rate          decimal.Decimal  `json:"rate,omitzero"`
	PositionSide  ledger.Direction `json:"position_side,omitzero"`
	StopLoss      *decimal.Decimal `json:"stop_loss,omitzero"`
	StrategyName  string           `json:"strategy_name,omitzero"`
	Reasoning     string           `json:"reasoning,omitzero"`
	ClientOrderID string           `json:"client_order_id,omitzero"`
	DecisionID    string           `json:"decision_id,omitzero"`
}

func (r *Report) value() fillValue {
	return fillValue{
		ID: r.FillID, FillID: r.Ref, Kind: r.Kind, Symbol: r.Symbol, Quantity: r.Quantity, Price: r.Price, Time: op.At(r.At), Fee: r.Fee,
		Multiplier: r.Multiplier, Inverse: r.Inverse, Rate: r.Rate, PositionSide: r.Side, StopLoss: r.Stop,
		StrategyName: r.Strategy, Reasoning: r.Note, ClientOrderID: r.OrderID, DecisionID: r.DecisionID,
	}
}

type stopValue struct {
	Symbol       string           `json:"symbol"`
	PositionSide ledger.Direction `json:"position_side"`
	StopLoss     decimal.Decimal  `json:"stop_loss"`
}

type markValue struct {
	Symbol string          `json:"symbol"`
	Price  decimal.Decimal `json:"price"`
	Time   op.Instant      `json:"time"`
}

// voidedValue is the value of fill.voided.
type voidedValue struct {
	Fill       fillValue         `json:"fill"`
	Provenance ledger.Provenance `json:"provenance"`
	Reason     string            `json:"reason"`
}
