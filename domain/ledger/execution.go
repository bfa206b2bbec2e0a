package ledger

import (
	"time"

	"github.com/shopspring/decimal"
)

// Execution is a purchase or a sale that may have filled a reserved order.
type Execution struct {
	// DecisionID is the decision that it cites, if any.
	DecisionID, Symbol string
	// Side is Long for a purchase. Quantity is zero if it is unknown.
	Side            Direction
	Quantity, Price decimal.Decimal
	At              time.Time
}

// longestDay is more than any trading day lasts.
const longestDay = 26 * time.Hour

// MayFillReservation reports whether an execution at a time can be of an order that is still reserved.
func MayFillReservation(at, now time.Time) bool { return now.Sub(at) < longestDay }

// ExecutionsOf lists the entries and exits of the live trades that closed within the last day.
// An entry with no time is given the time of its exit.
func ExecutionsOf(trades []Trade, decisionID string, now time.Time) (executions []Execution) {
	for i := range trades {
		t := &trades[i]
		if t.Provenance != Live || t.Voided || !MayFillReservation(t.ClosedAt(), now) {
			continue
		}
		exit := Execution{Symbol: t.Symbol, Side: Long, Price: t.ExitPrice, At: t.ClosedAt()}
		if t.Direction == Long {
			exit.Side = Short
		}
		if t.LotSize != nil {
			exit.Quantity = *t.LotSize
		}
		entry := exit
		if entry.DecisionID, entry.Side, entry.Price = decisionID, t.Direction, t.EntryPrice; t.EntryAt != nil {
			entry.At = *t.EntryAt
		}
		executions = append(executions, entry, exit)
	}
	return executions
}
