package export

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// amendments finds the corrections and voids of a book's trades. To save memory, it keeps only their positions in the chain.
type amendments struct {
	*Service
	call   *op.Call
	places map[string][]place
	// last caches the voucher that was read last. A batch voids trades in about the
	// order they were recorded, so it is often reused.
	last audit.Voucher
}

// place is an event, and a record of its batch if it has one.
type place struct {
	seq        int64
	page, line int
}

func (s *Service) findAmendments(ctx context.Context, call *op.Call, lastSeq int64) (*amendments, error) {
	a := &amendments{Service: s, call: call, places: map[string][]place{}}
	return a, s.eachLink(ctx, call, 1, lastSeq, func(link audit.Link) error {
		if link.BookID != call.Book.ID {
			return nil
		}
		switch link.Type {
		case ledger.TradeCorrected, ledger.TradeVoided:
			a.places[link.SubjectID] = append(a.places[link.SubjectID], place{seq: link.Seq})
		case audit.TradesRevised, audit.TradesVoided:
			return audit.EachPage(s.pages(ctx, call, link.Seq), func(page audit.Page) error {
				for line, id := range page.TradeIDs {
					a.places[id] = append(a.places[id], place{link.Seq, page.Number, line})
				}
				return nil
			})
		}
		return nil
	})
}

// of returns a trade's amendments, oldest first, each as an event about that trade alone.
func (a *amendments) of(ctx context.Context, tradeID string) (events [][]byte, err error) {
	for _, at := range a.places[tradeID] {
		if err := a.turnTo(ctx, at); err != nil {
			return nil, err
		}
		events = append(events, a.last.Document())
	}
	return events, nil
}

func (a *amendments) turnTo(ctx context.Context, at place) error {
	if a.last.Seq != at.seq {
		err := a.eachLink(ctx, a.call, at.seq, at.seq, func(link audit.Link) error {
			a.last = audit.Voucher{Link: link}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if a.last.Line = at.line; !audit.HasBatch(a.last.Type) || a.last.Page != nil && a.last.Page.Number == at.page {
		return nil
	}
	pages, err := a.pages(ctx, a.call, at.seq)(at.page, 1)
	switch {
	case err != nil:
		return err
	case len(pages) == 0:
		return fmt.Errorf("page %d of event %d is gone", at.page, at.seq)
	}
	a.last.Page = &pages[0]
	return nil
}
