package app

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
	"time"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
)

// thisBuild tells this program from any other. A stored fold depends on too much code for a
// version number to be trusted: a change in how a symbol is read, or in rounding, would outdate it.
var thisBuild = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer program.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, program)
	return fmt.Sprintf("%s %d %x", version(), size, sum.Sum32()), err
})

// attachFolds has the checks' records stored. A check stores that of its own book, and the sweep those of books that no one has checked.
func (r *Replica) attachFolds() {
	build, err := thisBuild()
	if err != nil {
		r.Logger.Warn("the program cannot read its own file, so the first check of each book will read the whole book", "cause", err)
		return
	}
	r.build = build
	r.changes.StoreFoldsIn(ledgerstore.Store{}, build)
	r.every(time.Minute, "store_folds", r.storeFolds)
}

func (r *Replica) storeFolds(ctx context.Context) error {
	if r.build == "" {
		return nil
	}
	books, err := ledgerstore.BooksAheadOfFolds(ctx, r.DB, gate.FoldName, r.build)
	for _, book := range books {
		err = errors.Join(err, r.checks.StoreRecord(ctx, r.Runner, book.TeamID, book.Name))
	}
	return err
}

// storeFoldAfter follows an import of so many trades, which stands whatever happens here.
func (r *Replica) storeFoldAfter(ctx context.Context, teamID, bookName string, trades int) {
	if trades < stream.WorthStoring {
		return
	}
	if err := r.checks.StoreRecord(ctx, r.Runner, teamID, bookName); err != nil && ctx.Err() == nil {
		r.Logger.WarnContext(ctx, "the checks' record was not stored after an import", "team_id", teamID, "book", bookName, "cause", err)
	}
}
