package position

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// rowsBeside reads the other files' executions that could be the same fills as some rows, which must not be empty.
func (s *Service) rowsBeside(ctx context.Context, book op.Book, set Set, rows []*Report) ([]*Report, error) {
	near := around(rows)
	first, last := near.CloseFrom.Add(nearby), near.CloseTo.Add(-nearby)
	// A file that gives only dates has the first day's fills at its start.
	year, month, day := first.In(book.Zone).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, book.Zone)
	dated := s.Store.Executions(ctx, set, near.Instruments, midnight, midnight)
	timed := s.Store.Executions(ctx, set, near.Instruments, near.CloseFrom, near.CloseTo.Add(ledger.Precision(last, book.Zone)))
	some, err1 := dated()
	more, err2 := timed()
	return slices.DeleteFunc(append(some, more...), func(r *Report) bool { return !r.isRow() }), cmp.Or(err1, err2)
}

// joinTwins links each new execution that another file has under a different key to that fill, and returns the rest.
// Keys differ if the files have different columns or spellings, or if one file is an agent's own record of its fills.
func (p *ImportPlan) joinTwins(book op.Book, e *edit, fresh, stored []*Report) []*Report {
	// A stored fill that already matched one of the file's rows by key cannot match another.
	seen := make(map[string]bool, len(e.added))
	for _, r := range e.added {
		seen[r.FillID] = true
	}
	m := &matcher{zone: book.Zone, claims: slices.DeleteFunc(slices.Clone(fresh), func(r *Report) bool { return r.Kind != lots.Execution })}
	rowsOf := map[string][]*Report{}
	for _, r := range stored {
		if rowsOf[r.FillID] = append(rowsOf[r.FillID], r); !seen[r.FillID] {
			seen[r.FillID], m.confirmed = true, append(m.confirmed, r)
		}
	}
	if len(m.confirmed) == 0 {
		return fresh
	}
	m.sort()
	joined := map[*Report]bool{}
	join := func(r, was *Report) {
		joined[r] = true
		p.joinDuplicate(e, r, was, rowsOf[was.FillID])
	}
	givesSeconds := map[string]bool{}
	for _, r := range slices.Concat(e.added, stored) {
		if r.At.Second() != 0 || r.AsOf.Second() != 0 {
			givesSeconds[r.ImportID] = true
		}
	}
	sameMoment := func(a, b *Report) bool {
		return ledger.SameStatedMoment(a.At, b.At, givesSeconds[a.ImportID], givesSeconds[b.ImportID], book.Zone)
	}
	m.pass(bySize, bySize, time.Minute, func(r, was *Report) bool {
		return r.mayBe(was) && r.Price.Equal(was.Price) && sameMoment(r, was) &&
			(r.Ref == "" || was.Ref == "" || r.Ref == was.Ref) && !imports.HaveOtherSerials(r.Key, was.Key)
	}, join)
	m.pass(bySize, bySize, nearby, func(r, was *Report) bool {
		return r.mayBe(was) && r.Confirmed != anyConfirmed(rowsOf[was.FillID]) && samePrice(r.Price, was.Price, roundedPrice)
	}, join)
	return slices.DeleteFunc(fresh, func(r *Report) bool { return joined[r] })
}

func anyConfirmed(reports []*Report) bool {
	return slices.ContainsFunc(reports, func(r *Report) bool { return r.Confirmed })
}

// mayBe reports whether nothing that both rows name keeps them apart.
func (r *Report) mayBe(other *Report) bool {
	return (r.Account == "" || other.Account == "" || strings.EqualFold(r.Account, other.Account)) && (r.Side == "" || other.Side == "" || r.Side == other.Side)
}
