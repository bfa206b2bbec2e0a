package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// draft is all that a statement would change in a book, so that a dry run and the import are one computation.
type draft struct {
	result Result
	// trades are the new ones, in the order that they closed.
	trades []memory.Trade
	fills  []imports.Fill
	plans  []keyedPlan
	// superseded are the keys of trades whose fills now pair differently.
	superseded []string
	knownFills int
}

func (d *draft) warn(format string, args ...any) {
	d.result.Warnings = append(d.result.Warnings, fmt.Sprintf(format, args...))
}

func (s *Service) draft(ctx context.Context, call *op.Call, statement *imports.Statement) (_ *draft, err error) {
	// A backtest is a world of its own: what one run leaves open, no other closes.
	keepsFills := statement.Provenance != memory.Backtest && len(statement.Fills) > 0
	var earlier []imports.Fill
	if keepsFills {
		set := FillSet{BookID: call.Book.ID, Currency: statement.Currency, Provenance: statement.Provenance, Symbols: statement.Symbols()}
		if earlier, err = s.Store.Fills(ctx, set); err != nil {
			return nil, err
		}
	}
	outcome := statement.Settle(earlier)
	d := &draft{result: report(statement, outcome)}
	if keepsFills {
		d.fills, d.knownFills = outcome.NewFills, len(statement.Fills)-len(outcome.NewFills)
		d.compareFills(statement.Fills, earlier)
	}

	fresh := outcome.Trades
	if statement.Foreign {
		d.result.Warnings = append(d.result.Warnings, fmt.Sprintf(
			"The file is in %s and the book in %s, so nothing of it can be added. Import it into a book in %[1]s.", statement.Currency, call.Book.Currency))
	} else if fresh, err = s.unheld(ctx, call.Book.ID, fresh); err != nil {
		return nil, err
	}
	d.trades = toTrades(fresh, call.Now)
	if statement.Format == formatWithIDs {
		if err := s.keepIDs(ctx, call.Book.ID, d, fresh); err != nil {
			return nil, err
		}
	}
	d.result.New, d.result.Duplicates, d.result.NewNetPnL = len(d.trades), len(outcome.Trades)-len(d.trades), op.Dec(netPnL(d.trades))
	d.result.NewFills = len(d.fills)

	if err := s.draftReplaced(ctx, call.Book.ID, d, statement.Provenance, outcome.Superseded); err != nil {
		return nil, err
	}
	return d, s.draftPlans(ctx, call, d, statement.Plans)
}

// compareFills tells someone who imports again to mend a multiplier or a zone that it has no effect.
func (d *draft) compareFills(read, stored []imports.Fill) {
	known := make(map[string]*imports.Fill, len(stored))
	for i := range stored {
		known[stored[i].Key] = &stored[i]
	}
	differing := 0
	for i := range read {
		is, was := &read[i], known[read[i].Key]
		if was != nil && (!was.Fee.Equal(is.Fee) || !was.Multiplier.Equal(is.Multiplier) || was.At.UnixMicro() != is.At.UnixMicro()) {
			differing++
		}
	}
	if differing > 0 {
		d.warn("The book has %d of these fills with another fee, multiplier or time. They stay as they were, and the figures use them. "+
			"To replace them, void the import that added them.", differing)
	}
}

func (s *Service) draftReplaced(ctx context.Context, bookID string, d *draft, provenance memory.Provenance, superseded []string) error {
	if len(superseded) == 0 {
		return nil
	}
	for _, key := range superseded {
		d.superseded = append(d.superseded, storedKey(provenance, key))
	}
	held, err := s.Store.HeldTrades(ctx, bookID, d.superseded)
	if err != nil {
		return err
	}
	var ids []string
	for _, key := range d.superseded {
		if id := held[key]; id != "" {
			ids = append(ids, id)
		}
	}
	trades, err := s.standing(ctx, bookID, ids)
	if d.result.Replaced = len(trades); len(trades) > 0 {
		d.warn("The file has fills from before ones that were already paired. Importing it voids %d of the book's trades, with a net P&L of %s, and pairs their fills again.",
			len(trades), netPnL(trades))
	}
	if slices.ContainsFunc(trades, func(t memory.Trade) bool { return t.Corrected }) {
		d.warn("Some of those were corrected. The corrections and notes stay on the voided trades.")
	}
	return err
}
