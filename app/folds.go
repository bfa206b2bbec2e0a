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

// thisBuild returns an id of this executable: its version, size and checksum. A stored fold depends on too much code for a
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

// attachFolds turns on the storing of folds, which save a check from reading its whole book. A check stores
// its own book's fold, and a sweep stores those of books that no one has checked.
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

// storeFoldAfter stores the book's fold after an import, if that had enough trades. A failure is only logged, and the import stands.
func (r *Replica) storeFoldAfter(ctx context.Context, teamID, bookName string, trades int) {
	if trades < stream.WorthStoring {
		return
	}
	if err := r.checks.StoreRecord(ctx, r.Runner, teamID, bookName); err != nil && ctx.Err() == nil {
		r.Logger.WarnContext(ctx, "the checks' record was not stored after an import", "team_id", teamID, "book", bookName, "cause", err)
	}
}
