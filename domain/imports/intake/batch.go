package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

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

// sealedRun is some pages of a batch, with the keys of their trades if it holds keys.
type sealedRun struct {
	pages []audit.Page
	keys  []string
}

// seal writes and hashes the records of recordsAtOnce trades, or of those that are left.
func (b batch) seal(from int) (run sealedRun, err error) {
	room := 0
	for trades := range slices.Chunk(b.trades[from:min(from+recordsAtOnce, len(b.trades))], audit.PageSize) {
		page := audit.Page{Number: from / audit.PageSize, Content: make([]byte, 0, room)}
		for i := range trades {
			content, err := b.appendRecord(page.Content, from)
			if err != nil {
				return sealedRun{}, fmt.Errorf("write the record of %s: %w", trades[i].ID, err)
			}
			content = append(content, '\n')
			page.Content, page.TradeIDs = content, append(page.TradeIDs, trades[i].ID)
			if from++; b.holdsKeys {
				run.keys = append(run.keys, string(trades[i].Fingerprint))
			}
		}
		page.Seal()
		run.pages, room = append(run.pages, page), cap(page.Content)
	}
	return run, nil
}

// storeRecords seals each run of records while the database stores the one before.
func (s *Service) storeRecords(ctx context.Context, b batch) (audit.Commitment, error) {
	var tree audit.Batch
	run, err := b.seal(0)
	for from := recordsAtOnce; err == nil && len(run.pages) > 0; from += recordsAtOnce {
		var next sealedRun
		var sealing errgroup.Group
		sealing.Go(func() (err error) {
			next, err = b.seal(min(from, len(b.trades)))
			return err
		})
		for _, page := range run.pages {
			tree.Add(page)
		}
		err = s.Store.AddPages(ctx, b.bookID, b.id, run.pages, run.keys)
		err = cmp.Or(err, sealing.Wait())
		run = next
	}
	return tree.Commitment(), err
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
