package stream

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Derived is what bars say of a market at a moment. It is never stored or hashed.
type Derived struct {
	Regime  string    `json:"regime,omitempty"`
	ATRD1   *float64  `json:"atr_d1,omitempty"`
	Bars    string    `json:"bars" doc:"The series' symbol and timeframe."`
	Through time.Time `json:"through" doc:"When the last day that was used ended."`
}

// Fill puts derived values where none is stated, and returns those that it used, or nil. A nil Derived has none.
func (d *Derived) Fill(regime *string, atr **float64) *Derived {
	if d == nil {
		return nil
	}
	used := Derived{Bars: d.Bars, Through: d.Through}
	if *regime == "" {
		*regime, used.Regime = d.Regime, d.Regime
	}
	if *atr == nil {
		*atr, used.ATRD1 = d.ATRD1, d.ATRD1
	}
	if used.Regime == "" && used.ATRD1 == nil {
		return nil
	}
	return &used
}

// Markets is what a team's bars say of a book's instruments. It never changes.
type Markets interface {
	// ID differs between two Markets that would give different answers. It is the same in every process.
	ID() uint64
	// At is an instrument's market at a moment, and OfTrade a trade's at its entry. Both are nil where the bars cannot tell.
	At(symbol string, moment time.Time) *Derived
	OfTrade(trade ledger.Trade) *Derived
}

// Deriver reads the bars of the open transaction's team.
type Deriver interface {
	Markets(ctx context.Context, teamID string, book op.Book) (Markets, error)
	Forget(teamID string)
}

// DeriveWith gives the stream its Deriver, before any call is served.
func (s *Stream) DeriveWith(deriver Deriver) { s.deriver = deriver }

// Markets are those from which the view's trades take their derived values. For a team with no bars, nothing is read.
func (v *view) Markets(ctx context.Context, call *op.Call, book op.Book) (Markets, error) {
	if book.BarsID == "" || v.stream.deriver == nil || v.fields&Figures == 0 {
		return noMarkets{}, nil
	}
	return v.stream.deriver.Markets(ctx, call.Actor.TeamID, book)
}

type noMarkets struct{}

func (noMarkets) ID() uint64                    { return 0 }
func (noMarkets) At(string, time.Time) *Derived { return nil }
func (noMarkets) OfTrade(ledger.Trade) *Derived { return nil }
