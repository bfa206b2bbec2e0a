package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// workset is the part of a book that a change can affect. It always holds whole entries and whole matches.
type workset struct {
	*Service
	call    *op.Call
	entries []*entry
	byKey   map[string]*entry
	// rows are the stored trades of the entries.
	rows    map[string]*ledger.Trade
	matches map[string]bool
	// amended is what a trade was before this call corrected or voided it.
	amended *ledger.Trade
}

func (s *Service) newWorkset(call *op.Call, size int) *workset {
	return &workset{Service: s, call: call, byKey: make(map[string]*entry, size), rows: map[string]*ledger.Trade{}, matches: map[string]bool{}}
}

func (w *workset) entry(key string) *entry {
	if w.byKey[key] == nil {
		w.byKey[key] = &entry{key: key, recordedAt: w.call.Now}
		w.entries = append(w.entries, w.byKey[key])
	}
	return w.byKey[key]
}

// load adds the entries that a query finds, and returns the symbols of its rivals.
func (w *workset) load(ctx context.Context, query Query) ([]string, error) {
	found, err := w.Store.Find(ctx, w.call.Book.ID, query)()
	if err != nil {
		return nil, err
	}
	return found.RivalSymbols, w.add(ctx, found.Reports)
}

// add takes in the entries that are new to the set, and those that they were matched with.
func (w *workset) add(ctx context.Context, reports []Stored) error {
	reports = slices.DeleteFunc(reports, func(r Stored) bool { return w.byKey[r.Key] != nil })
	if len(reports) == 0 {
		return nil
	}
	slices.SortFunc(reports, func(a, b Stored) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Source, b.Source)) })
	reports = slices.CompactFunc(reports, func(a, b Stored) bool { return a.Key == b.Key && a.Source == b.Source })
	var tradeIDs, matchIDs []string
	for _, r := range reports {
		if r.TradeID != "" && w.rows[r.TradeID] == nil {
			tradeIDs = append(tradeIDs, r.TradeID)
		}
		if r.MatchID != "" && !w.matches[r.MatchID] {
			w.matches[r.MatchID], matchIDs = true, append(matchIDs, r.MatchID)
		}
	}
	rows, err := w.Store.Trades(ctx, w.call.Book.ID, slices.Compact(tradeIDs))
	if err != nil {
		return err
	}
	for i := range rows {
		w.rows[rows[i].ID] = &rows[i]
	}
	known := len(w.entries)
	for i := range reports {
		if err := w.hold(ctx, &reports[i]); err != nil {
			return err
		}
	}
	for _, e := range w.entries[known:] {
		if err := e.merge(); err != nil {
			return err
		}
		e.stood = e.stands()
	}
	if len(matchIDs) > 0 {
		_, err = w.load(ctx, Query{MatchIDs: matchIDs})
	}
	return err
}

func (w *workset) hold(ctx context.Context, stored *Stored) error {
	e, row := w.entry(stored.Key), w.rows[stored.TradeID]
	e.reports = append(e.reports, &heldReport{Stored: *stored, was: stored, inStore: true})
	e.tradeID, e.ruling = stored.TradeID, stored.Ruling
	e.wasConfirmed = e.wasConfirmed || !stored.Withdrawn && (stored.Confirmed || row != nil && row.Confirmed && !row.Voided)
	switch {
	case row == nil && stored.SameAsTrade:
		return fmt.Errorf("the trade %q of a report is missing", stored.TradeID)
	case row == nil:
		return nil
	case w.amended != nil && w.amended.ID == row.ID:
		row = w.amended
	}
	if e.recordedAt = row.RecordedAt; !stored.SameAsTrade {
		return nil
	}
	if stored.Facts = row.Facts; !row.Corrected || len(e.ruling.Corrections) > 0 {
		return nil
	}
	// The trade was corrected before reports were kept, so only its events say what was reported.
	first, err := w.Ledger.FirstFacts(ctx, w.call.Book, row.ID)
	stored.Facts, e.ruling.Corrections = first, []Correction{newCorrection("before_"+row.ID, first, row.Facts)}
	return err
}

// reach is the time that the entries span, and the ranks that could match them.
func (w *workset) reach() (span Period, rivalRanks []Rank) {
	var present [ranks]bool
	for _, e := range w.entries {
		if e.stands() && (reconciles(e.reported.Provenance) || reconciles(e.corrected.Provenance)) {
			span, present[e.rank] = span.Union(e.lifetime(w.call.Book.Zone)), true
		}
	}
	return span, rivalsOf(present)
}

func rivalsOf(present [ranks]bool) (found []Rank) {
	for rank := range ranks {
		for other, isPresent := range present {
			if isPresent && rivals(rank, Rank(other)) {
				found = append(found, rank)
				break
			}
		}
	}
	return found
}

// related keeps the symbols that share an underlying with an entry of the set. It also returns the set's own.
func (w *workset) related(others []string) (kept []string, symbols map[string]bool) {
	book := w.call.Book
	symbols, underlyings := map[string]bool{}, map[string]bool{}
	for _, e := range w.entries {
		if e.stands() && !symbols[e.corrected.Symbol] {
			symbols[e.corrected.Symbol], underlyings[book.Instrument(e.corrected.Symbol).Underlying] = true, true
		}
	}
	return slices.DeleteFunc(others, func(symbol string) bool { return !underlyings[book.Instrument(symbol).Underlying] }), symbols
}

// loadRivals adds the entries that may match those of the set. rivalSymbols were found within the span.
func (w *workset) loadRivals(ctx context.Context, span Period, rivalSymbols []string) error {
	rivalSymbols, symbols := w.related(rivalSymbols)
	if len(rivalSymbols) == 0 {
		return nil
	}
	for symbol := range symbols {
		rivalSymbols = append(rivalSymbols, symbol)
	}
	if _, err := w.load(ctx, Query{Symbols: rivalSymbols, Period: span}); err != nil {
		return err
	}
	// A rival may be a whole position, or one of its parts. The other parts closed during its lifetime, if that is known.
	wider, _ := w.reach()
	if slices.ContainsFunc(w.entries, func(e *entry) bool { return e.stands() && e.corrected.EntryAt == nil }) {
		wider = wider.widened(day)
	}
	if span.Has(wider.From) && span.Has(wider.To) {
		return nil
	}
	_, err := w.load(ctx, Query{Symbols: rivalSymbols, Period: wider})
	return err
}

// loadAround adds all that may match the set's entries, within a margin of their times.
func (w *workset) loadAround(ctx context.Context, margin time.Duration) error {
	span, rivalRanks := w.reach()
	if len(rivalRanks) == 0 {
		return nil
	}
	span = span.widened(margin)
	symbols, err := w.load(ctx, Query{Rivals: rivalRanks, Period: span})
	if err != nil {
		return err
	}
	return w.loadRivals(ctx, span, symbols)
}
