package report

import (
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetEquityCurve reports a book's equity and drawdown through time.
var GetEquityCurve = op.Define[BookInput, EquityReport](op.Definition{
	Name:        "get_equity_curve",
	Title:       "Equity curve",
	Description: "Get a book's equity and drawdown through time. Of live trades, it ends at the figures of get_agent_state.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reports/equity",
})

// EquityReport is the output of [GetEquityCurve].
type EquityReport struct {
	Coverage
	Curve
	DrawdownLimit float64 `json:"drawdown_limit" doc:"The fraction at which to stop."`
}

// Curve is equity through time. Its figures cover every trade, even when its points are fewer.
type Curve struct {
	StartingEquity op.Decimal   `json:"starting_equity"`
	NetPnL         op.Decimal   `json:"net_pnl"`
	NetDeposits    op.Decimal   `json:"net_deposits" doc:"Deposits less withdrawals. 0 unless the trades are live."`
	CurrentEquity  op.Decimal   `json:"current_equity" doc:"The sum of those three."`
	PeakEquity     op.Decimal   `json:"peak_equity"`
	DrawdownPct    float64      `json:"drawdown_pct" doc:"A fraction of the peak, from 0 to 1."`
	MaxDrawdownPct float64      `json:"max_drawdown_pct" doc:"The deepest that it has been."`
	Points         []CurvePoint `json:"points" doc:"In order: at most 801, or 1,401 in a replay. The first is the starting equity. Highs, lows and the deepest drawdown are kept."`
}

// CurvePoint is the book just after a trade or an adjustment.
type CurvePoint struct {
	At          time.Time  `json:"at"`
	Equity      op.Decimal `json:"equity"`
	NetPnL      op.Decimal `json:"net_pnl" doc:"So far. Deposits and withdrawals do not move it."`
	DrawdownPct float64    `json:"drawdown_pct"`
}

func (s *Service) equityCurve(ctx context.Context, call *op.Call, in BookInput) (EquityReport, error) {
	chosen, err := s.choose(ctx, call, Input{BookInput: in})
	if err != nil {
		return EquityReport{}, err
	}
	return EquityReport{
		Coverage: chosen.coverage, DrawdownLimit: call.Book.DrawdownLimit.InexactFloat64(),
		Curve: chosen.curves(call.Book, chosen.asTraded)[0],
	}, nil
}
