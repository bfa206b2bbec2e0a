package source

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// compose returns the facts of a leader's trade: its own figures, its followers' strategy and notes, and then people's corrections.
// In a book that has a feed, a claim cannot move the feed's trade to another strategy, or change what its order risked.
func (e *entry) compose(witnessed bool) (*ledger.Facts, error) {
	if len(e.matches) == 0 {
		return e.corrected, nil
	}
	facts := *e.reported
	// Later ranks overwrite earlier ones, so a remembered trade, which says the most, comes last.
	for _, rank := range []Rank{ConfirmedFills, ClaimedTrade, ClaimedFills, Remembered} {
		for _, m := range e.matches {
			if m.followers[0].rank == rank {
				m.inform(&facts)
			}
		}
	}
	if own := e.reported; witnessed && e.rank == ConfirmedFills {
		if own.Strategy != UnnamedStrategy {
			facts.Strategy = own.Strategy
		}
		if own.Risk != nil {
			facts.StopLoss, facts.Risk, facts.PnLR = own.StopLoss, own.Risk, own.PnLR
		}
	}
	return e.ruling.correct(&facts)
}

// inform adds what the followers know to the facts of one of their leaders.
func (m *match) inform(f *ledger.Facts) {
	first := m.followers[0].corrected
	for _, follower := range slices.Backward(m.followers) {
		takeWords(f, follower.corrected)
	}
	if m.oneToOne() {
		fillGaps(f, first)
	}
	if f.PositionID = cmp.Or(f.PositionID, first.PositionID); f.PositionID == "" && len(m.leaders) > 1 {
		f.PositionID = cmp.Or(m.followers[0].tradeID, m.followers[0].key)
	}
	if f.Risk != nil && (first.StopLoss == nil || f.StopLoss != nil && first.StopLoss.Equal(*f.StopLoss)) {
		return
	}
	// A statement gives the last stop, and a claim the first.
	if first.StopLoss != nil {
		f.StopLoss, f.PnLR = first.StopLoss, nil
		if f.FollowStop(); f.Risk != nil {
			return
		}
	}
	if risk := m.claimedRisk(f); risk.IsPositive() {
		if f.SetRisk(risk); f.StopLoss == nil {
			f.Risk = nil
		}
	}
}

// claimedRisk is the money that the followers' R implies was at risk on a leader's quantity, or zero if that is unknown.
func (m *match) claimedRisk(leader *ledger.Facts) decimal.Decimal {
	var risk, size decimal.Decimal
	for _, follower := range m.followers {
		f := follower.corrected
		r := f.R()
		if r == nil || *r == 0 {
			return decimal.Zero
		}
		if risk = risk.Add(f.PnL.Div(decimal.NewFromFloat(*r))); f.LotSize != nil {
			size = size.Add(*f.LotSize)
		}
	}
	if len(m.leaders) == 1 || leader.LotSize == nil || !size.IsPositive() {
		return risk
	}
	return risk.Mul(*leader.LotSize).Div(size)
}

// takeWords overwrites f with all that the other says of the trade's reasons and circumstances.
func takeWords(f, other *ledger.Facts) {
	if other.Strategy != ImportedStrategy && other.Strategy != UnnamedStrategy {
		f.Strategy = cmp.Or(other.Strategy, f.Strategy)
	}
	if other.Confidence != ledger.UnstatedConfidence {
		f.Confidence = other.Confidence
	}
	if len(other.Tags) > 0 {
		f.Tags = other.Tags
	}
	f.MarketContext, f.Regime = cmp.Or(other.MarketContext, f.MarketContext), cmp.Or(other.Regime, f.Regime)
	f.Reflection, f.ATRD1 = cmp.Or(other.Reflection, f.Reflection), cmp.Or(other.ATRD1, f.ATRD1)
}

// fillGaps gives f the figures that its own source leaves out.
func fillGaps(f, other *ledger.Facts) {
	if f.EntryPrice.IsZero() && f.ExitPrice.IsZero() {
		f.EntryPrice, f.ExitPrice = other.EntryPrice, other.ExitPrice
	}
	if closed := cmp.Or(f.ExitAt, f.Timestamp); f.EntryAt == nil && other.EntryAt != nil && closed != nil && !closed.Before(*other.EntryAt) {
		f.EntryAt = other.EntryAt
	}
	f.LotSize, f.MaxAdverseExcursion = cmp.Or(f.LotSize, other.LotSize), cmp.Or(f.MaxAdverseExcursion, other.MaxAdverseExcursion)
}

func hasFees(f *ledger.Facts) bool { return f.Fees != nil && !f.Fees.IsZero() }

func takeMoney(f, other *ledger.Facts) {
	changed := !f.PnL.Equal(other.PnL)
	f.PnL, f.Fees = other.PnL, cmp.Or(other.Fees, f.Fees)
	if changed && f.Risk != nil {
		f.SetRisk(*f.Risk)
	} else if changed {
		f.PnLR = other.PnLR
	}
}
