package intake

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) importUpload(ctx context.Context, call *op.Call, in ImportInput) (Result, error) {
	return s.inTurn(ctx, func() (Result, error) { return s.importFile(ctx, call, in.Request, in.File) })
}

func (s *Service) importFile(ctx context.Context, call *op.Call, in Request, file []byte) (Result, error) {
	// An empty transaction finds the book, whose currency and zone the reading needs.
	if err := call.Transact(ctx, func(context.Context) error { return nil }); err != nil {
		return Result{}, err
	}
	book := call.Book
	options, err := in.For(book)
	if err != nil {
		return Result{}, err
	}
	statement, err := s.Reader.Read(ctx, file, options)
	if err != nil {
		return Result{}, err
	}
	if statement.Foreign && !in.DryRun {
		return Result{}, op.Invalid("book", "must be in the file's currency, %s, and %q is in %s: nothing was added", statement.Currency, book.Name, book.Currency)
	}
	if len(statement.Trades)+len(statement.Fills) > manyRows {
		defer keepHeapLean()()
	}
	leaveOutFuture(statement, call.Now)
	fileHash := audit.ContentHash(file)

	return op.Answer(ctx, call, func(ctx context.Context) (Result, error) {
		if err := s.Store.LockImports(ctx, book.ID); err != nil {
			return Result{}, err
		}
		d, err := s.draft(ctx, call, statement)
		if err != nil {
			return Result{}, err
		}
		// The draft has its own copy of all that is stored, and a large file's takes hundreds of megabytes.
		statement.Trades, statement.Fills = nil, nil
		if d.result.DryRun = in.DryRun; in.DryRun || !d.result.AddsAnything() {
			return d.result, nil
		}
		if d.result.Replaced > 0 && call.Actor.Kind != op.Person {
			return Result{}, op.Errorf(op.Forbidden, "the file's fills come before ones that are already paired, so importing it voids %d of the book's trades, "+
				"which only a person may do: use the console or a person's token", d.result.Replaced)
		}
		added := d.toImport(call, in.Filename, fileHash)
		d.result.ImportID = added.ID
		return d.result, s.store(ctx, call, book, added, d, options.Answers)
	})
}

func (d *draft) toImport(call *op.Call, filename, fileHash string) Import {
	r := d.result
	return Import{
		ID: op.NewID("import"), BookID: call.Book.ID, MemberID: call.Actor.MemberID, CreatedAt: call.Now,
		Filename: filename, FileSHA256: fileHash, Format: r.Format, Provenance: r.Provenance,
		Trades: r.New, Duplicates: r.Duplicates, Fills: r.NewFills, Plans: r.NewPlans, NetPnL: r.NewNetPnL.Decimal,
		Reconciled: r.Reconciled, Overlapping: r.Duplicates+d.knownFills > 0,
	}
}

// store writes a draft that was read for a book's settings.
func (s *Service) store(ctx context.Context, call *op.Call, readFor op.Book, added Import, d *draft, answers imports.Answers) error {
	if err := s.Store.AddFills(ctx, added, d.fills); err != nil {
		return err
	}
	d.fills = nil
	value, err := s.addTrades(ctx, readFor, added, d.trades)
	if err != nil {
		return err
	}
	value.Timezone, value.Answers, value.Skipped = d.result.Timezone, valueOfAnswers(answers), len(d.result.Skipped)

	if err := call.LockBook(ctx); err != nil {
		return err
	}
	if call.Book.Currency != readFor.Currency || call.Book.Zone.String() != readFor.Zone.String() {
		return op.Errorf(op.Conflict, "the book's currency or time zone changed while the file was read, so nothing was added: import it again")
	}
	if value.Plans, err = s.addPlans(ctx, call, added, d.plans); err != nil {
		return err
	}
	if err := s.Memory.LearnAll(ctx, call.Book, d.trades); err != nil {
		return err
	}
	if len(d.superseded) > 0 {
		replaced, err := s.Store.ReleaseKeys(ctx, call.Book.ID, d.superseded)
		if err != nil {
			return err
		}
		why := voidedValue{ImportID: added.ID, Cause: pairedAgain, Reason: "Earlier fills were imported, so its own pair differently."}
		if _, err := s.voidTrades(ctx, call, replaced, why); err != nil {
			return err
		}
	}
	call.Record(added.event(value))
	return nil
}

func (i Import) event(value importedValue) op.Event {
	return op.Event{Type: audit.TradesImported, BookID: i.BookID, SubjectID: i.ID, Value: value}
}
