package position

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// joinEntries links each new funding, split, assignment or similar entry to a stored report of the same entry from another file or a feed,
// so that it applies once. It returns the rows that it did not link. All of fresh must come from one file or one delivery.
func (s *Service) joinEntries(ctx context.Context, book op.Book, set Set, e *edit, fresh []*Report) ([]*Report, error) {
	var entries []*Report
	for _, r := range fresh {
		// A holding or a rename does nothing the second time.
		if r.Kind != lots.Execution && r.Kind != lots.Held && r.Kind != lots.Rename {
			entries = append(entries, r)
		}
	}
	if len(entries) == 0 {
		return fresh, nil
	}
	near := aroundParts(entries)
	stored, err := s.Store.Entries(ctx, set, near.Instruments, near.From, near.To)()
	if err != nil || len(stored) == 0 {
		return fresh, err
	}
	// A stored entry that this source has already reported cannot match another of its rows.
	taken := make(map[string]bool, len(e.added))
	for _, r := range e.added {
		taken[r.FillID] = true
	}
	for _, r := range stored {
		taken[r.FillID] = taken[r.FillID] || r.isFed() && entries[0].isFed() || r.Voided && !r.Confirmed
	}
	slices.SortFunc(stored, func(a, b *Report) int { return strings.Compare(a.ID, b.ID) })
	key := func(r *Report) string { return byEffect(r, book.Zone) }
	index, joined := indexBy(stored, key), map[*Report]bool{}
	for _, r := range entries {
		candidates := index[key(r)]
		for len(candidates) > 0 && taken[candidates[0].FillID] {
			candidates = candidates[1:]
		}
		index[key(r)] = candidates
		for _, was := range candidates[:min(len(candidates), mostCandidates)] {
			if !taken[was.FillID] && r.mayBeEntry(was, book.Zone) {
				taken[was.FillID], joined[r] = true, true
				r.FillID, r.Voided = was.FillID, was.Voided
				e.touch(r.Instrument, was.PairedAt)
				break
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(fresh), func(r *Report) bool { return joined[r] }), nil
}

// byEffect is what an entry does, and on which day.
func byEffect(r *Report, zone *time.Location) string {
	amount := r.Quantity.Abs()
	if r.Kind == lots.Funding || r.Kind == lots.Charge {
		amount = r.Fee
	}
	return strings.Join([]string{r.Instrument, string(r.Kind), amount.String(), r.From.String(), r.To.String(), r.At.In(zone).Format(time.DateOnly)}, "\x00")
}

// mayBeEntry reports whether nothing keeps apart two entries with one effect. A feed names no account, and has ids of its own.
func (r *Report) mayBeEntry(other *Report, zone *time.Location) bool {
	sameIDs := (r.Ref == "" || other.Ref == "" || r.Ref == other.Ref) && !imports.HaveOtherSerials(r.Key, other.Key)
	return ledger.SameMoment(r.At, other.At, zone) && (r.isFed() || other.isFed() || sameIDs && r.mayBe(other))
}
