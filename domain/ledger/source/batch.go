package source

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// recordsAtOnce is how many records are hashed and stored together: whole pages, and about two megabytes.
const recordsAtOnce = 32 * audit.PageSize

// batch is the trades of one event, which holds only the Merkle root of their records.
type batch struct {
	bookID, id string
	trades     []ledger.Trade
	// appendRecord adds the record of the trade at an index.
	appendRecord func(dst []byte, index int) ([]byte, error)
}

// seal writes and hashes the records of recordsAtOnce trades, or of those that are left.
func (b batch) seal(from int) (run []audit.Page, err error) {
	room := 0
	for trades := range slices.Chunk(b.trades[from:min(from+recordsAtOnce, len(b.trades))], audit.PageSize) {
		page := audit.Page{Number: from / audit.PageSize, Content: make([]byte, 0, room)}
		for i := range trades {
			content, err := b.appendRecord(page.Content, from)
			if err != nil {
				return nil, fmt.Errorf("write the record of %s: %w", trades[i].ID, err)
			}
			content = append(content, '\n')
			page.Content, page.TradeIDs = content, append(page.TradeIDs, trades[i].ID)
			from++
		}
		page.Seal()
		run, room = append(run, page), cap(page.Content)
	}
	return run, nil
}

// storeRecords seals each run of records while the database stores the one before.
func (s *Service) storeRecords(ctx context.Context, b batch) (audit.Commitment, error) {
	var tree audit.Batch
	run, err := b.seal(0)
	for from := recordsAtOnce; err == nil && len(run) > 0; from += recordsAtOnce {
		var next []audit.Page
		var sealing errgroup.Group
		sealing.Go(func() (err error) {
			next, err = b.seal(min(from, len(b.trades)))
			return err
		})
		for _, page := range run {
			tree.Add(page)
		}
		err = s.Store.AddPages(ctx, b.bookID, b.id, run)
		err = cmp.Or(err, sealing.Wait())
		run = next
	}
	return tree.Commitment(), err
}
