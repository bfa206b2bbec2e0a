package ledger

import "github.com/shopspring/decimal"

const (
	// cutEarlyRatio is how much shorter winners must be held to be flagged. A ratio a little under 1 is noise.
	cutEarlyRatio = 0.5
	// minHolds is the fewest winners, and the fewest losers, that can show a habit. One odd trade is not enough.
	minHolds = 2
)

// Holds sums how long winning and losing positions were held. Flat ones are left out.
type Holds struct {
	Winners, Losers             int
	WinnerSeconds, LoserSeconds decimal.Decimal
}

// count adds a position once, or takes it out if times is -1.
func (h *Holds) count(o Observation, times int) {
	if !o.Held {
		return
	}
	switch seconds := decimal.New(int64(times)*(o.Closed-o.Opened), -6); {
	case o.Net() > 0:
		h.Winners, h.WinnerSeconds = h.Winners+times, h.WinnerSeconds.Add(seconds)
	case o.Net() < 0:
		h.Losers, h.LoserSeconds = h.Losers+times, h.LoserSeconds.Add(seconds)
	}
}

func (h *Holds) merge(other Holds) {
	h.Winners, h.WinnerSeconds = h.Winners+other.Winners, h.WinnerSeconds.Add(other.WinnerSeconds)
	h.Losers, h.LoserSeconds = h.Losers+other.Losers, h.LoserSeconds.Add(other.LoserSeconds)
}

// disposition is the mean hold of winners over that of losers.
func (h Holds) disposition() *float64 {
	return quotient(h.WinnerSeconds.Mul(decimalOf(h.Losers)), h.LoserSeconds.Mul(decimalOf(h.Winners)))
}

// CutsWinnersEarly reports whether winners are held much less long than losers.
// The reverse is not flagged: letting winners run is no fault.
func (h Holds) CutsWinnersEarly() bool {
	if h.Winners < minHolds || h.Losers < minHolds {
		return false
	}
	ratio := h.disposition()
	return ratio != nil && *ratio < cutEarlyRatio
}
