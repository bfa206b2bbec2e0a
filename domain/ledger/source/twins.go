package source

import (
	"context"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Recognise finds the reports of one file that another file has under other keys, because it has other columns or
// spells the symbol differently. It gives them those keys, and reports whether there were any. known has the keys
// of the file's reports that are already stored.
func (s *Service) Recognise(ctx context.Context, call *op.Call, reports []Report, known map[string]bool) (found bool, err error) {
	book, w := call.Book, s.newWorkset(call, 0)
	entryOf := func(r *Report) entry {
		return entry{key: r.Key, reported: &r.Facts, corrected: &r.Facts, ref: r.Ref, account: r.Account, token: r.TokenID}
	}
	var span Period
	fresh, symbols := []*Report{}, map[string]bool{}
	for i := range reports {
		if r := &reports[i]; !known[r.Key] && reconciles(r.Provenance) {
			e := entryOf(r)
			fresh, span, symbols[r.Symbol] = append(fresh, r), span.Union(e.closingTime(book.Zone, &r.Facts)), true
		}
	}
	if len(fresh) == 0 {
		return false, nil
	}
	rank, instruments := fresh[0].rank(), map[string]bool{}
	for symbol := range symbols {
		instruments[book.Instrument(symbol).Name] = true
	}
	stored, err := w.load(ctx, Query{Rivals: []Rank{rank}, Period: span})
	if stored = slices.DeleteFunc(stored, func(symbol string) bool { return !instruments[book.Instrument(symbol).Name] }); err != nil || len(stored) == 0 {
		return false, err
	}
	if _, err := w.load(ctx, Query{Symbols: stored, Period: span}); err != nil {
		return false, err
	}
	others := slices.DeleteFunc(w.entries, func(e *entry) bool { return !e.stands() || e.rank != rank || known[e.key] })
	if len(others) == 0 {
		return false, nil
	}
	rows, reportOf, files := make([]*entry, len(fresh)), make(map[*entry]*Report, len(fresh)), clocks{}
	for i, r := range fresh {
		rows[i] = new(entryOf(r))
		reportOf[rows[i]] = r
	}
	for i := range reports {
		files.note(&reports[i])
	}
	for _, e := range others {
		files.note(e.first())
	}
	copies, unsure := files.findCopies(book, others, rows, reportOf)
	if len(unsure) > 0 {
		// Only the rest of those files can show that they give seconds.
		whole := s.newWorkset(call, 0)
		if _, err := whole.load(ctx, Query{Sources: unsure}); err != nil {
			return false, err
		}
		for _, e := range whole.entries {
			for _, r := range e.reports {
				files.note(r.Report)
			}
		}
		copies, _ = files.findCopies(book, others, rows, reportOf)
	}
	for r, key := range copies {
		r.Key = key
	}
	return len(copies) > 0, nil
}

// first is the earliest standing report of the entry's rank, whose times it has.
func (e *entry) first() *Report {
	return e.reports[slices.IndexFunc(e.reports, func(r *heldReport) bool { return !r.Withdrawn && r.rank() == e.rank })].Report
}

// clocks has the sources that are known to give their times to the second.
type clocks map[string]bool

func (c clocks) note(r *Report) {
	for _, at := range [...]*time.Time{r.EntryAt, r.ExitAt, r.Timestamp} {
		if at != nil && at.Second() != 0 {
			c[r.Source] = true
		}
	}
}

// findCopies maps each row that another file also has to its key in that file. unsure lists the files that matched only
// because a time on the minute was taken to cover the whole minute, which is wrong if the file gives seconds.
func (c clocks) findCopies(book op.Book, others, rows []*entry, reportOf map[*entry]*Report) (copies map[*Report]string, unsure []string) {
	copies = map[*Report]string{}
	isCopy := func(other, row *likeness, otherGivesSeconds bool) bool {
		rowGivesSeconds := c[reportOf[row.entry].Source]
		return other.isCopy(row, func(a, b time.Time) bool {
			return ledger.SameStatedMoment(a, b, otherGivesSeconds, rowGivesSeconds, book.Zone)
		})
	}
	pairUp(newSides(book, others, rows, func(e *entry) *ledger.Facts { return e.reported }),
		func(l *likeness) (lane, bool) { return l.lane, true },
		func(other, row *likeness) bool { return isCopy(other, row, c[other.first().Source]) },
		func(other, row *likeness) {
			copies[reportOf[row.entry]] = other.key
			if source := other.first().Source; !isCopy(other, row, true) && !slices.Contains(unsure, source) {
				unsure = append(unsure, source)
			}
		})
	return copies, unsure
}

// isCopy reports whether two files' rows agree in all that both state. Unlike a claim, both have the broker's own times and prices, so any
// difference makes them two trades. Only the result may differ, by fees, where the prices and size are known.
func (a *likeness) isCopy(b *likeness, sameMoment func(a, b time.Time) bool) bool {
	priced := a.priced() && b.priced()
	switch {
	case !a.mayBe(b), a.ref != "" && b.ref != "" && a.ref != b.ref, !a.sameSize(b), priced && (a.opening != b.opening || a.closing != b.closing):
		return false
	case !sameMoment(a.closed, b.closed), !a.opened.IsZero() && !b.opened.IsZero() && !sameMoment(a.opened, b.opened):
		return false
	default:
		return priced && a.size != 0 && b.size != 0 || a.net == b.net || within(noise, a.gross, b.gross)
	}
}
