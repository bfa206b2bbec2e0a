package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// briefPositions is few enough that an agent reads them before every trade.
const briefPositions = 10

// addPositions lists the book's open positions or, if it has many, those in the proposal's underlying.
func (s *Service) addPositions(ctx context.Context, call *op.Call, symbol string, brief *Brief, kept *assessment) error {
	positions, underlying := s.ports.Positions, call.Book.Instrument(symbol).Underlying
	assumedPct, err := positions.AssumedStop(ctx, call.Book)
	if err != nil {
		return err
	}
	readTotals, readRelated := positions.Totals(ctx, call.Book, ledger.Live, assumedPct), positions.Open(ctx, call.Book, ledger.Live, underlying)
	totals, err := readTotals()
	if err != nil {
		return err
	}
	related, err := readRelated()
	listed := related
	if err == nil && len(related) < totals.Count && totals.Count <= briefPositions {
		listed, err = positions.Open(ctx, call.Book, ledger.Live, "")()
		listed = slices.Concat(related, slices.DeleteFunc(listed, func(p position.Position) bool { return p.Underlying == underlying }))
	}
	kept.positions, kept.related = totals.Count, len(related)
	brief.Positions = make([]position.View, min(len(listed), briefPositions))
	for i := range brief.Positions {
		brief.Positions[i] = listed[i].View(assumedPct)
	}
	if len(related) > 0 {
		brief.Reasons = append(brief.Reasons, fmt.Sprintf("The book already holds %s: see positions.", underlying))
	}
	if len(brief.Positions) < totals.Count {
		brief.Reasons = append(brief.Reasons, fmt.Sprintf("The book has %d open positions, of which %d are listed here; get_positions has all.", totals.Count, len(brief.Positions)))
	}
	return err
}
