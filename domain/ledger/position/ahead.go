package position

import (
	"context"
	"errors"
	"reflect"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// ErrOvertaken means that a plan was made without the book's lock, and that another writer has changed what it rests on.
// The transaction must be given up.
var ErrOvertaken = errors.New("the fills changed while a file was planned")

// basis records the data that a plan was made from without the book's lock, so that [Service.Recheck] can detect a change.
type basis struct {
	book        op.Book
	importID    string
	instruments []string
	stamp       string
}

// Separate reports whether the plan was made without the book's lock, and the file's own fills close all of its trades.
// No other writer can then wait for their rows, so they may be written before the book is locked.
func (p *ImportPlan) Separate() bool { return p.basis != nil && !p.closesStored }

// WriteAhead stores the file's own rows, if the plan was made without the book's lock. [Service.Commit] stores the rest.
func (s *Service) WriteAhead(ctx context.Context, plan *ImportPlan) error {
	if plan.basis == nil {
		return nil
	}
	var own, others []*Report
	for _, r := range plan.rows.Added {
		if r.ImportID == plan.basis.importID {
			own = append(own, r)
		} else {
			others = append(others, r)
		}
	}
	plan.rows.Added = others
	return s.Store.Save(ctx, plan.set, Rows{Added: own})
}

// Discard lets go of the reports of a plan that will not be stored.
func (p *ImportPlan) Discard() { p.rows.Added = nil }

// Recheck returns [ErrOvertaken] unless a plan that was made without the book's lock still holds. The caller now has the lock.
func (s *Service) Recheck(ctx context.Context, call *op.Call, plan *ImportPlan) error {
	was := plan.basis
	if was == nil {
		return nil
	}
	stamp, err := s.Store.Stamp(ctx, plan.set, was.instruments, was.importID)
	if err == nil && (stamp != was.stamp || !reflect.DeepEqual(call.Book, was.book)) {
		return ErrOvertaken
	}
	return err
}

// basisOf must be called before the plan reads anything else. The basis covers the file's instruments and those of every rename.
func (s *Service) basisOf(ctx context.Context, book op.Book, set Set, importID string, rows []*Report) (*basis, error) {
	renames, err := s.Store.Renames(ctx, set)()
	if err != nil {
		return nil, err
	}
	b := &basis{book: book, importID: importID, instruments: instrumentsOf(rows)}
	for _, reports := range [][]*Report{renames, rows} {
		for _, r := range reports {
			if r.Kind == lots.Rename {
				b.instruments = append(b.instruments, r.Instrument, book.Instrument(r.NewSymbol).Name)
			}
		}
	}
	b.stamp, err = s.Store.Stamp(ctx, set, b.instruments, importID)
	return b, err
}
