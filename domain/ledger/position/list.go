package position

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// GetPositions reads a book's open positions.
var GetPositions = op.Define[GetPositionsInput, Positions](op.Definition{
	Name: "get_positions", Title: "Get open positions",
	Description: "The book's open positions, whichever agent opened them, with their stops, marks, unrealised P&L and open risk.",
	Scope:       op.ScopeMemory, InLoop: true, Effect: op.Reads, Tool: true,
	Method: http.MethodGet, Path: "/positions",
})

// GetPositionsInput is the input of [GetPositions].
type GetPositionsInput struct {
	op.InBook
	Symbol     string            `json:"symbol,omitempty" maxLength:"64" doc:"Only this instrument, or all that have it as their underlying."`
	Provenance ledger.Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock"`
	Limit      int               `json:"limit,omitempty" default:"1000" minimum:"1" maximum:"10000" doc:"The most to list, the oldest first. The totals cover all."`
}

// Positions is the output of [GetPositions].
type Positions struct {
	Positions     []View     `json:"positions"`
	Count         int        `json:"count"`
	OpenRisk      op.Decimal `json:"open_risk" doc:"The sum over the positions that match."`
	UnrealizedPnL op.Decimal `json:"unrealized_pnl"`
	Unvalued      int        `json:"unvalued,omitempty" doc:"The positions that the sums leave out, because their multiplier is unknown."`
	Currency      string     `json:"currency"`
}

// View is an open position as the API gives it.
type View struct {
	PositionID    string           `json:"position_id" doc:"The id of its first fill. Its trades have it too."`
	Symbol        string           `json:"symbol" doc:"The instrument's name, however its fills spelled it."`
	Underlying    string           `json:"underlying"`
	Side          ledger.Direction `json:"side"`
	Quantity      op.Decimal       `json:"quantity"`
	AveragePrice  op.Decimal       `json:"average_price"`
	StopLoss      *op.Decimal      `json:"stop_loss"`
	Mark          *op.Decimal      `json:"mark"`
	MarkTime      *time.Time       `json:"mark_time"`
	MarkSource    MarkSource       `json:"mark_source,omitempty" enum:"fill,posted,bar,claimed"`
	UnrealizedPnL *op.Decimal      `json:"unrealized_pnl" doc:"At the mark, before fees."`
	OpenRisk      *op.Decimal      `json:"open_risk" doc:"The loss at the stop, or at the mark if that is worse. With no stop, the policy's assumed_stop_pct stands in, or an option's whole premium."`
	Value         *op.Decimal      `json:"value" doc:"The exposure at the mark. It is positive for a short too."`
	OpenedAt      time.Time        `json:"opened_at"`
	StrategyName  string           `json:"strategy_name,omitempty"`
	TokenID       string           `json:"token_id,omitempty" doc:"The agent that opened it."`
	Account       string           `json:"account,omitempty"`
	Confirmed     bool             `json:"confirmed" doc:"A statement or a feed tells of all that is open."`
}

// View is the position as the API gives it.
func (p *Position) View(assumedPct decimal.Decimal) View {
	view := View{
		PositionID: p.ID, Symbol: p.Symbol, Underlying: p.Underlying, Side: p.Side, Quantity: op.Dec(p.Size), AveragePrice: op.Dec(p.AveragePrice()),
		StopLoss: op.OptionalDec(p.Stop), OpenedAt: p.OpenedAt, StrategyName: p.Strategy, TokenID: p.TokenID, Account: named(p.Account), Confirmed: p.Claimed == 0,
	}
	if !p.MarkedAt.IsZero() {
		view.Mark, view.MarkTime, view.MarkSource = new(op.Dec(p.Mark)), new(p.MarkedAt), p.MarkSource
	}
	if p.Valued() {
		view.OpenRisk, view.Value = new(op.Dec(p.OpenRisk(assumedPct))), new(op.Dec(p.Value()))
	}
	if p.Valued() && view.Mark != nil {
		view.UnrealizedPnL = new(op.Dec(p.Unrealized()))
	}
	return view
}

func named(account string) string {
	if account == lots.AnyAccount || account == lots.Hearsay {
		return ""
	}
	return account
}

func (s *Service) getPositions(ctx context.Context, call *op.Call, in GetPositionsInput) (Positions, error) {
	open, err := s.Open(ctx, call.Book, in.Provenance, call.Book.Instrument(in.Symbol).Name)()
	var assumedPct decimal.Decimal
	if err == nil && slices.ContainsFunc(open, func(p Position) bool { return p.Stop == nil }) {
		assumedPct, err = s.AssumedStop(ctx, call.Book)
	}
	out := Positions{Count: len(open), Currency: call.Book.Currency}
	for i := range open {
		view := open[i].View(assumedPct)
		out.OpenRisk, out.UnrealizedPnL = op.Dec(out.OpenRisk.Add(orZero(view.OpenRisk))), op.Dec(out.UnrealizedPnL.Add(orZero(view.UnrealizedPnL)))
		if view.OpenRisk == nil {
			out.Unvalued++
		}
		if i < in.Limit {
			out.Positions = append(out.Positions, view)
		}
	}
	return out, err
}
