package position

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// isHearsay reports whether the call is an agent's, about live trading, in a book that has a feed.
// What it reports cannot reduce risk until it is confirmed.
func isHearsay(call *op.Call, provenance ledger.Provenance) bool {
	return call.Book.Witnessed && call.Actor.Kind == op.Agent && provenance == ledger.Live
}

const hearsayNote = "this book has a feed, so exits, gains, tighter stops and better marks count only once the feed tells of them; losses count now"

// doubt marks the batch's fills, stops and marks as hearsay.
// It drops a mark that would lessen a position's loss or exposure, so that such a mark never replaces a worse one.
func (b *batch) doubt(now *standing) {
	b.hearsay = true
	for _, c := range slices.Concat(b.fills, b.stops) {
		c.Hearsay = true
	}
	for name, mark := range b.marks {
		mark.Source = Claimed
		if b.marks[name] = mark; slices.ContainsFunc(now.positions[name], func(p Position) bool { return p.EasedBy(mark.Price) }) {
			delete(b.marks, name)
		}
	}
}

// noteDelivered marks as settled the claims that a feed has already delivered, since the feed's fills have used up their reservations.
func (b *batch) noteDelivered(book op.Book, rows []*Report) {
	fed := slices.DeleteFunc(slices.Clone(rows), func(r *Report) bool { return !r.isFed() })
	if len(fed) == 0 {
		return
	}
	m := match(book, slices.Concat(reportsOf(b.fills), fed))
	for i, c := range b.fills {
		b.fills[i].settled = m.links[c.FillID] != ""
	}
}

// withoutHearsay returns the positions and last reports that are not hearsay. A feed's fills take their terms only from these.
func (now *standing) withoutHearsay() *standing {
	trusted := &standing{positions: map[string][]Position{}, last: maps.Clone(now.last)}
	maps.DeleteFunc(trusted.last, func(_ string, r *Report) bool { return r.Hearsay })
	for name, held := range now.positions {
		for _, p := range held {
			if p.Account != lots.Hearsay {
				trusted.positions[name] = append(trusted.positions[name], p)
			}
		}
	}
	return trusted
}

// Heard reads the live positions that only agents tell of, in a book that has a feed.
func (s *Service) Heard(ctx context.Context, book op.Book) Pending[[]Position] {
	return s.Store.InAccount(ctx, Set{book.ID, ledger.Live}, lots.Hearsay)
}

// TrustHearsay pairs the book's hearsay as ordinary claims, once it has no feed that could confirm them.
// The caller holds the book's lock, and then calls [ledger.Service.Moved].
func (s *Service) TrustHearsay(ctx context.Context, call *op.Call) error {
	set := Set{call.Book.ID, ledger.Live}
	instruments, err := s.Store.WithHearsay(ctx, set)()
	if err != nil {
		return err
	}
	e := &edit{revise: func(reports []*Report) []*Report {
		for _, r := range reports {
			// What a feed has confirmed stays as the feed had it.
			r.Hearsay = r.Hearsay && r.Matched && !r.isRow()
		}
		return reports
	}}
	for _, name := range instruments {
		e.touch(name, time.Time{})
	}
	return s.revise(ctx, call, set, e, "The book no longer has a feed, so its agents' fills count as they were recorded.")
}
