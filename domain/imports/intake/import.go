package intake

import (
	"context"
	"errors"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) importUpload(ctx context.Context, call *op.Call, in ImportInput) (Result, error) {
	return s.importFile(ctx, call, in.Request, in.File)
}

// importFile takes the book's lock as late as it can, so that other writers are not held up. If one of them meanwhile
// changes the fills that the plan was based on, it tries once more, and takes the lock before it plans the fills.
func (s *Service) importFile(ctx context.Context, call *op.Call, in Request, file []byte) (Result, error) {
	result, err := s.attempt(ctx, call, in, file, false)
	if errors.Is(err, position.ErrOvertaken) {
		result, err = s.attempt(ctx, call, in, file, true)
	}
	if err == nil && result.ImportID != "" && s.Imported != nil {
		s.Imported(ctx, call.Actor.TeamID, call.Book.Name, result.New+result.Matched+result.Replaced)
	}
	return result, err
}

func (s *Service) attempt(ctx context.Context, call *op.Call, in Request, file []byte, overtaken bool) (Result, error) {
	if err := in.permits(call.Actor); err != nil {
		return Result{}, err
	}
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
	if err := leaveOutFuture(statement, call.Now, in.Unreadable); err != nil {
		return Result{}, err
	}
	in.Answers = options.Answers
	fileHash := audit.ContentHash(file)

	return op.Answer(ctx, call, func(ctx context.Context) (Result, error) {
		if err := s.Store.LockImports(ctx, book.ID); err != nil {
			return Result{}, err
		}
		// The id is made under the lock, since the order of imports is that of their ids.
		d := &draft{request: in, statement: statement, readFor: book, overtaken: overtaken, added: newImport(call, statement, in.Filename, fileHash)}
		if err := s.fill(ctx, call, d); err != nil {
			return Result{}, err
		}
		d.result.Figures = d.result.figures()
		if d.result.DryRun = in.DryRun; in.DryRun || !d.result.Stores {
			return d.result, nil
		}
		if err := d.check(call.Actor); err != nil {
			return Result{}, err
		}
		// The draft has its own copy of all that is stored, and a large file's takes hundreds of megabytes.
		statement.Trades, statement.Fills = nil, nil
		d.result.ImportID = d.added.ID
		return d.result, s.store(ctx, call, d)
	})
}

func (in Request) permits(actor op.Actor) error {
	switch {
	case in.DryRun:
	case in.Cash && ledger.RecordCashMovement.Permits(actor) != nil:
		return op.Errorf(op.Forbidden, "only a person may record cash: use the console or a person's token, or import the trades alone")
	case in.AcceptChanges && VoidImport.Permits(actor) != nil:
		return op.Errorf(op.Forbidden, "only a person may accept a new reading of a file: use the console or a person's token")
	}
	return nil
}

// check refuses a draft if its question about doubtful rows is unanswered, if its figures differ from the caller's
// preview, or if it rewrites results and the caller is not a person.
func (d *draft) check(actor op.Actor) error {
	if i := slices.IndexFunc(d.result.Questions, func(q op.Question) bool { return q.Parameter == AskDoubtful }); i >= 0 {
		return imports.Ask(d.result.Questions[i])
	}
	if !d.request.expects(d.result.Figures) {
		return errOtherFigures
	}
	if actor.Kind != op.Person && d.rewritesResults() {
		return op.Errorf(op.Forbidden, "the file's fills differ from the book's or come before them, so importing it voids or changes trades of the book, "+
			"which only a person may do: use the console or a person's token")
	}
	return nil
}

func newImport(call *op.Call, statement *imports.Statement, filename, fileHash string) Import {
	added := Import{
		ID: op.NewID("import"), BookID: call.Book.ID, MemberID: call.Actor.MemberID, CreatedAt: call.Now,
		Filename: filename, FileSHA256: fileHash, Format: statement.Format, Provenance: statement.Provenance,
		Confirmed: call.Actor.Kind == op.Person && statement.Format != journalFormat,
	}
	if span := periodOf(statement).Union(periodOfFills(statement.Fills)); !span.To.IsZero() {
		added.PeriodFrom, added.PeriodTo = &span.From, &span.To
	}
	return added
}

// store writes a draft, and records its event.
func (s *Service) store(ctx context.Context, call *op.Call, d *draft) error {
	r, added := &d.result, &d.added
	added.Trades, added.Duplicates, added.Matched, added.Fills, added.Plans = r.New, r.Duplicates, r.Matched, r.NewFills+r.MatchedFills, r.NewPlans
	added.NetPnL, added.Reconciled = r.NewNetPnL.Decimal, r.Reconciled
	added.CashFrom, added.CashTo, added.Opening, added.SharedCash = d.cash.from, d.cash.to, d.cash.opening, d.cash.shared
	if d.rows == nil {
		added.PeriodFrom, added.PeriodTo = nil, nil
	}
	if err := s.Store.AddImport(ctx, *added); err != nil {
		return err
	}
	value := d.value(call.Book)
	for _, earlier := range d.replaces {
		earlier.ReplacedBy, value.Replaces = added.ID, append(value.Replaces, earlier.ID)
		if err := s.Store.SaveFate(ctx, earlier); err != nil {
			return err
		}
	}
	before, err := s.storeRows(ctx, call, d, &value)
	if err != nil {
		return err
	}
	if value.Plans, err = s.addPlans(ctx, call, *added, d.plans); err != nil {
		return err
	}
	if err := s.storeCash(ctx, call, *added, d.cash); err != nil {
		return err
	}
	call.Record(op.Event{Type: audit.TradesImported, BookID: added.BookID, SubjectID: added.ID, Value: value})
	return s.finish(ctx, call, d, before)
}

// storeRows locks the book, and returns its state from before the rows.
func (s *Service) storeRows(ctx context.Context, call *op.Call, d *draft, value *importedValue) (before ledger.State, err error) {
	lock := func(ctx context.Context) error {
		if err := s.lock(ctx, call, d, d.rows); err != nil {
			return err
		}
		if before, err = s.Ledger.State(ctx, call.Book); err != nil || d.rows == nil {
			return err
		}
		return s.commitFills(ctx, d.rows)
	}
	cause := source.Cause{BatchID: d.added.ID, ImportID: d.added.ID, Code: source.Reconciled, Reason: "An imported file tells of the same trade."}
	switch {
	case len(d.replaces) > 0:
		cause.Code, cause.Reason = source.ReadAgain, "Its file was read again, and a person accepted the changes."
	case d.result.Replaced > 0:
		cause.Code, cause.Reason = source.PairedAgain, "Earlier fills were imported, so its own pair differently."
	}
	if d.separate = !d.locked && d.rows != nil; d.separate {
		cause.Lock = lock
	} else if err := lock(ctx); err != nil || d.rows == nil {
		return before, err
	}
	commitment, err := s.Sources.Apply(ctx, call, d.rows.trades, cause)
	value.Commitment = commitment
	return before, err
}

func (s *Service) commitFills(ctx context.Context, rows *rowsDraft) error {
	for _, plan := range rows.misfiled {
		if err := s.Positions.Commit(ctx, plan); err != nil {
			return err
		}
	}
	if rows.fills == nil {
		return nil
	}
	return s.Positions.Commit(ctx, rows.fills.Plan)
}

// finish matches any claim that came while the rows were written, and has the brakes judge the result.
func (s *Service) finish(ctx context.Context, call *op.Call, d *draft, before ledger.State) error {
	var move ledger.Move
	rewrites := len(d.cash.entries) > 0
	if d.rows != nil {
		plan := d.rows.trades
		move, rewrites = plan.Move(), rewrites || len(plan.Revised)+len(plan.Voided) > 0
	}
	switch {
	case d.rows == nil:
	case d.rows.fills == nil:
		move.Executions = ledger.ExecutionsOf(d.rows.trades.Added, "", call.Now)
	case d.added.Provenance == ledger.Live:
		move.Executions = d.rows.fills.Executions
	}
	if d.separate {
		if err := s.Sources.CatchUp(ctx, call, d.rows.trades); err != nil {
			return err
		}
	}
	if d.rows != nil && d.rows.fills == nil {
		if err := s.Ledger.JudgeImported(ctx, call, d.rows.trades.Added); err != nil {
			return err
		}
	}
	if err := s.Positions.Relist(ctx, call, d.added.Provenance); err != nil {
		return err
	}
	// Changing trades or moving cash through an import takes the same role as doing so directly.
	if rewrites {
		if err := s.Ledger.GuardBrakes(ctx, call, before); err != nil {
			return err
		}
	}
	move.Restated = call.Actor.Kind == op.Person
	return s.Ledger.Moved(ctx, call, move)
}
