package memory

import "github.com/shopspring/decimal"

const (
	// cutEarlyRatio is how much shorter winners must be held to be flagged. A ratio a little under 1 is noise.
	cutEarlyRatio = 0.5
	// leastHolds on each side keeps one odd trade from being called a habit.
	leastHolds = 2
)

// Holds sums how long winners and losers were held. Flat trades are left out.
type Holds struct {
	Winners, Losers             int
	WinnerSeconds, LoserSeconds decimal.Decimal
}

func (h *Holds) add(pnl decimal.Decimal, seconds *decimal.Decimal) {
	switch {
	case seconds == nil:
	case pnl.IsPositive():
		h.Winners, h.WinnerSeconds = h.Winners+1, h.WinnerSeconds.Add(*seconds)
	case pnl.IsNegative():
		h.Losers, h.LoserSeconds = h.Losers+1, h.LoserSeconds.Add(*seconds)
	}
}

// disposition is the mean hold of winners over that of losers.
func (h Holds) disposition() *float64 {
	return quotient(h.WinnerSeconds.Mul(whole(h.Losers)), h.LoserSeconds.Mul(whole(h.Winners)))
}

// CutsWinnersEarly flags one direction only: letting winners run is no fault.
func (h Holds) CutsWinnersEarly() bool {
	if h.Winners < leastHolds || h.Losers < leastHolds {
		return false
	}
	ratio := h.disposition()
	return ratio != nil && *ratio < cutEarlyRatio
}
