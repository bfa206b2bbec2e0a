package position

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// Adopt pairs the fills that a migration has brought from an earlier release, which SQL cannot do. It stores
// their lots and positions, and changes no trade and records no event. The caller holds the book's lock.
func (s *Service) Adopt(ctx context.Context, book op.Book, now time.Time) error {
	call, unfiled := &op.Call{Book: book, Now: now}, map[string]time.Time{"": {}}
	for _, provenance := range []ledger.Provenance{ledger.Live, ledger.Paper, ledger.Mock} {
		var keys map[string]string
		plan, err := s.planRevision(ctx, call, Set{book.ID, provenance}, &edit{since: unfiled, revise: func(reports []*Report) []*Report {
			keys = releasedKeys(provenance, reports)
			fileByInstrument(book, reports)
			return reports
		}})
		if err == nil {
			err = cmp.Or(s.Commit(ctx, plan), s.Store.Rekey(ctx, book.ID, keys))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// releasedKeys pairs the rows as their release did, and gives the closing fill of each key that it gave a trade.
func releasedKeys(provenance ledger.Provenance, reports []*Report) map[string]string {
	fills, ids := make([]lots.Fill, 0, len(reports)), make(map[string]string, len(reports))
	for _, r := range reports {
		// The others are a later file's copies, which that release did not store.
		if r.ID == r.FillID {
			fills, ids[r.Key] = append(fills, *r.Fill), r.FillID
		}
	}
	lots.Sort(fills)
	keys, closes := map[string]string{}, lots.Pair(fills).Closes
	for i := range closes {
		keys[string(provenance)+":"+imports.PairKey(&closes[i])] = ids[closes[i].By.Key]
	}
	return keys
}

// fileByInstrument names each report's instrument. Two spellings of one were paired apart, and their trades must
// stand, so all but the one that was used last are kept as accounts of their own.
func fileByInstrument(book op.Book, reports []*Report) {
	spelling := map[string]string{}
	for _, r := range slices.SortedStableFunc(slices.Values(reports), func(a, b *Report) int { return a.At.Compare(b.At) }) {
		r.Instrument = book.Instrument(r.Symbol).Name
		spelling[r.Instrument] = r.Symbol
	}
	for _, r := range reports {
		if r.isRow() && r.Symbol != spelling[r.Instrument] {
			r.Account += " as " + r.Symbol
		}
	}
}
