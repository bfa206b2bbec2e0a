package conduct

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// OrderDefied is recorded when a position is first found to be oversized, and when it is first found to be defied. Its subject is the position.
const OrderDefied = "order.defied"

// Value is the value of [OrderDefied]. It is hashed into the chain, so its JSON is a released format.
type Value struct {
	// Class is oversized or defied. Cause is deny, skip, hold or halt, and is empty for the former.
	Class Class `json:"class"`
	Cause Cause `json:"cause,omitzero"`
	// TokenID is empty if a feed told of a position that matches no agent.
	TokenID  string           `json:"token_id"`
	Symbol   string           `json:"symbol"`
	Side     ledger.Direction `json:"side"`
	OpenedAt op.Instant       `json:"opened_at"`
	// Quantity is zero if the report gave no size. Allowed takes omitempty, because omitzero would also leave out a 0.
	Quantity   decimal.Decimal  `json:"quantity"`
	Allowed    *decimal.Decimal `json:"allowed,omitempty"`
	DecisionID string           `json:"decision_id,omitzero"`
	HaltID     string           `json:"halt_id,omitzero"`
}

// Deed says what was done, as in "opened a long of 10 in AAPL when 5 was allowed".
func (v Value) Deed() string {
	deed := "opened a " + string(v.Side)
	if v.Quantity.IsPositive() {
		deed += " of " + v.Quantity.String()
	}
	if deed += " in " + v.Symbol + " "; v.Cause == "" && v.Allowed != nil {
		return deed + "when " + v.Allowed.String() + " was allowed"
	}
	return deed + v.Cause.Words()
}
