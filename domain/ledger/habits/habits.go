// Package habits serves [ledger.GetBehavioralAnalysis]. It adds to the ledger's sums how much each strategy
// usually risks, which depends on the equity before each trade and so cannot be kept as a sum.
package habits

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

type service struct {
	ledger  *ledger.Service
	windows stream.View[*window]
}

// Register attaches the operation to the Runner.
func Register(runner *op.Runner, trades *ledger.Service, changes *stream.Stream) {
	s := service{trades, stream.NewView(changes, stream.Figures, newWindow)}
	op.Handle(runner, ledger.GetBehavioralAnalysis, s.behavior)
}

func (s service) behavior(ctx context.Context, call *op.Call, in ledger.ReportInput) (ledger.BehaviorOutput, error) {
	hasKelly := func(b ledger.Behavior) bool { return b.KellyFractionSuggested != nil && *b.KellyFractionSuggested > 0 }
	out, err := s.ledger.Behaviors(ctx, call.Book, in)
	// Only live trades were risked out of the book's equity.
	if err != nil || in.Provenance != ledger.Live || !slices.ContainsFunc(out.Behaviors, hasKelly) {
		return out, err
	}
	state, err := s.ledger.State(ctx, call.Book)
	if err != nil {
		return out, err
	}
	cash, err := s.ledger.CashEntries(ctx, call.Book)
	if err != nil {
		return out, err
	}
	var risks map[ledger.Cell]float64
	if err := s.windows.Read(ctx, call, func(w *window) { risks = w.usualRisks(state.Equity.InexactFloat64(), cash) }); err != nil {
		return out, err
	}
	for i, b := range out.Behaviors {
		if risk, known := risks[ledger.Cell{Provenance: ledger.Live, Strategy: b.Strategy, Symbol: b.Symbol}]; known && hasKelly(b) {
			out.Behaviors[i].LotVsKellyRatio = new(ledger.Round(risk / *b.KellyFractionSuggested))
		}
	}
	return out, nil
}
