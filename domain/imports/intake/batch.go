package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// recordsAtOnce is whole pages, and some two megabytes of usual records.
const recordsAtOnce = 32 * audit.PageSize

// batch is trades that one event vouches for.
type batch struct {
	bookID, id string
	trades     []memory.Trade
	// appendRecord adds the record of the trade at an index.
	appendRecord func(dst []byte, index int) ([]byte, error)
	// holdsKeys makes later files know the trades again.
	holdsKeys bool
}

func (s *Service) storeRecords(ctx context.Context, b batch) (audit.Commitment, error) {
	var tree audit.Batch
	written, room := 0, 0
	for run := range slices.Chunk(b.trades, recordsAtOnce) {
		var pages []audit.Page
		var keys []string
		for trades := range slices.Chunk(run, audit.PageSize) {
			page := audit.Page{Number: written / audit.PageSize, Content: make([]byte, 0, room)}
			for i := range trades {
				content, err := b.appendRecord(page.Content, written)
				if err != nil {
					return audit.Commitment{}, fmt.Errorf("write the record of %s: %w", trades[i].ID, err)
				}
				content = append(content, '\n')
				page.Content, page.TradeIDs = content, append(page.TradeIDs, trades[i].ID)
				if written++; b.holdsKeys {
					keys = append(keys, string(trades[i].Fingerprint))
				}
			}
			page.Seal()
			tree.Add(page)
			pages, room = append(pages, page), cap(page.Content)
		}
		if err := s.Store.AddPages(ctx, b.bookID, b.id, pages, keys); err != nil {
			return audit.Commitment{}, err
		}
	}
	return tree.Commitment(), nil
}

// addTrades stores an import with its trades and their records, which freeze the book as it was before any of them.
// The caller goes on to learn from the trades, and to record the value.
func (s *Service) addTrades(ctx context.Context, book op.Book, added Import, trades []memory.Trade) (importedValue, error) {
	recorder, err := s.Memory.Recorder(ctx, book)
	if err != nil {
		return importedValue{}, err
	}
	if err := s.Store.AddImport(ctx, added); err != nil {
		return importedValue{}, err
	}
	if err := s.Store.AddTrades(ctx, book.ID, trades); err != nil {
		return importedValue{}, err
	}
	commitment, err := s.storeRecords(ctx, batch{
		bookID: book.ID, id: added.ID, trades: trades, holdsKeys: true,
		appendRecord: func(dst []byte, i int) ([]byte, error) { return recorder.AppendRecord(dst, trades[i]) },
	})
	if err == nil && len(trades) > fewTrades {
		err = s.Store.NoteGrowth(ctx)
	}
	return importedValue{
		Commitment: commitment, FileSHA256: added.FileSHA256, Format: added.Format, Provenance: added.Provenance, Currency: book.Currency,
		NetPnL: added.NetPnL, Duplicates: added.Duplicates, Fills: added.Fills, Reconciled: added.Reconciled,
	}, err
}

// voidTrades voids those that stand, as one event, and returns their count. The caller holds the book's lock.
func (s *Service) voidTrades(ctx context.Context, call *op.Call, ids []string, value voidedValue) (int, error) {
	book := call.Book
	trades, err := s.standing(ctx, book.ID, ids)
	if err != nil {
		return 0, err
	}
	ids = make([]string, len(trades))
	for i := range trades {
		trades[i].Voided, ids[i] = true, trades[i].ID
	}
	replaces, err := s.History.LastVouched(ctx, book.ID, ids)
	if err != nil {
		return 0, err
	}
	if err := s.Store.UpdateTrades(ctx, book.ID, trades); err != nil {
		return 0, err
	}
	voided := batch{bookID: book.ID, id: op.NewID("void"), trades: trades, appendRecord: func(dst []byte, i int) ([]byte, error) {
		return memory.Amendment{Trade: trades[i].Value(), Currency: book.Currency, Replaces: replaces[i], Reason: value.Reason}.AppendRecord(dst)
	}}
	if value.Commitment, err = s.storeRecords(ctx, voided); err != nil {
		return 0, err
	}
	call.Record(op.Event{Type: audit.TradesVoided, BookID: book.ID, SubjectID: voided.id, Value: value})
	return len(trades), s.Memory.Refresh(ctx, book, trades...)
}
