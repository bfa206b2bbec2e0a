package source

import (
	"context"
	"slices"
)

// pairedTrade identifies a trade that was paired from fills. The trade's key cannot do that once the fills' file has been voided:
// the key is the closing fill's id, and the fill gets a new one when it is imported again.
type pairedTrade struct {
	lane
	account, size, opening, closing string
	at                              int64
}

func (w *workset) pairedTradeOf(r *Report) (pairedTrade, bool) {
	if r.Source != Fills || r.LotSize == nil || r.ExitAt == nil {
		return pairedTrade{}, false
	}
	return pairedTrade{
		lane: lane{w.call.Book.Instrument(r.Symbol).Name, r.Direction, r.Provenance}, account: r.Account,
		size: r.LotSize.String(), opening: r.EntryPrice.String(), closing: r.ExitPrice.String(), at: r.ExitAt.UnixMicro(),
	}, true
}

// findRuled asks for the withdrawn reports that were kept for their rulings, and whose trades a file's fills make again.
func (w *workset) findRuled(ctx context.Context, change Change) func() ([]Stored, error) {
	if !change.Imported || !slices.ContainsFunc(change.Put, func(r Report) bool { return r.Source == Fills }) {
		return func() ([]Stored, error) { return nil, nil }
	}
	// [Plan.file] stores an entry that does not stand after the last rank, with no symbol and the zero period.
	answer := w.Store.Find(ctx, w.call.Book.ID, Query{Ranks: []Rank{ranks}, Symbols: []string{""}})
	return func() (ruled []Stored, err error) {
		found, err := answer()
		if err != nil || len(found.Reports) == 0 {
			return nil, err
		}
		kept := map[pairedTrade][]Stored{}
		for _, r := range found.Reports {
			if trade, ok := w.pairedTradeOf(r.Report); ok {
				kept[trade] = append(kept[trade], r)
			}
		}
		for i := range change.Put {
			if trade, ok := w.pairedTradeOf(&change.Put[i]); ok {
				ruled = append(ruled, kept[trade]...)
				delete(kept, trade)
			}
		}
		return ruled, nil
	}
}

// resumeRulings gives the trade and the ruling of an entry that was withdrawn earlier to a new one that is the same trade.
func (w *workset) resumeRulings() error {
	kept := map[pairedTrade][]*entry{}
	for _, e := range w.entries {
		if e.stood || e.stands() || e.ruling.IsZero() {
			continue
		}
		if trade, ok := w.pairedTradeOf(e.reports[0].Report); ok {
			kept[trade] = append(kept[trade], e)
		}
	}
	for _, e := range w.entries {
		if len(kept) == 0 || e.stood || !e.stands() || e.reports[0].inStore {
			continue
		}
		trade, ok := w.pairedTradeOf(e.reports[0].Report)
		if !ok || len(kept[trade]) == 0 {
			continue
		}
		old := kept[trade][0]
		e.tradeID, e.ruling = old.tradeID, old.ruling
		old.tradeID, old.ruling, kept[trade] = "", Ruling{}, kept[trade][1:]
		if err := e.merge(); err != nil {
			return err
		}
	}
	return nil
}
