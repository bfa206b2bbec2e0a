package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// draft is all that a statement would change in a book, so that a dry run and the import are one computation.
type draft struct {
	request   Request
	statement *imports.Statement
	// added is the import, without its counts. readFor is the book whose settings the file was read with.
	added   Import
	readFor op.Book
	// locked means that the book's lock is held. separate means that the rows are written before that lock is taken.
	locked, separate bool
	// overtaken means that this is a retry: the first attempt planned the fills without the lock, and another writer changed them.
	overtaken bool

	result Result
	// rows is nil if the file's trades and fills are left alone. replaces has the imports whose rows they replace.
	rows     *rowsDraft
	replaces []Import
	plans    []keyedPlan
	cash     cashDraft
}

func (d *draft) warn(format string, args ...any) {
	d.result.Warnings = append(d.result.Warnings, fmt.Sprintf(format, args...))
}

// lock takes the book's lock, unless the draft has it or is a dry run, and checks that the rows planned so far still hold. rows may be nil.
func (s *Service) lock(ctx context.Context, call *op.Call, d *draft, rows *rowsDraft) error {
	if d.locked || d.request.DryRun {
		return nil
	}
	d.locked = true
	if err := call.LockBook(ctx); err != nil {
		return err
	}
	if call.Book.Currency != d.readFor.Currency || call.Book.Zone.String() != d.readFor.Zone.String() {
		return op.Errorf(op.Conflict, "the book's currency or time zone changed while the file was read, so nothing was added: import it again")
	}
	if rows == nil || rows.fills == nil {
		return nil
	}
	return s.Positions.Recheck(ctx, call, rows.fills)
}

// fill works out the whole draft. The caller holds the lock on the book's imports.
func (s *Service) fill(ctx context.Context, call *op.Call, d *draft) error {
	if d.statement.Foreign {
		return d.previewForeign(call.Book)
	}
	earlier, err := s.sameFile(ctx, d)
	if err != nil {
		return err
	}
	rows, err := s.draftAnswered(ctx, call, d, earlier)
	if err != nil {
		return err
	}
	d.rows, d.result = rows, report(d.statement, rows.outcome)
	if err := s.lighten(ctx, d, len(earlier) > 0); err != nil {
		return err
	}
	if err := s.planTrades(ctx, call, d, rows); err != nil {
		return err
	}
	if d.countRows(); len(earlier) > 0 {
		d.compareReadings(earlier)
	}
	if reread := d.result.Reread; reread != nil && rows.fills != nil {
		if reread.Positions, err = s.changedPositions(ctx, call.Book, d.added.Provenance, rows.fills.Plan); err != nil {
			return err
		}
	}
	if err := s.compareClaims(ctx, call, d); err != nil {
		return err
	}
	if err := s.draftPlans(ctx, call, d, d.statement.Plans); err != nil {
		return err
	}
	if err := s.draftCash(ctx, call, d, earlier); err != nil {
		return err
	}
	r := &d.result
	r.Stores = len(d.replaces)+r.New+r.Matched+r.NewFills+r.MatchedFills+r.NewPlans > 0 || d.cash.stores ||
		// A file that adds nothing is still stored as a source of its rows, so that they stay if another import is voided.
		d.rows != nil && d.rows.count > 0 && lacksRows(earlier)
	if r.Stores && !d.request.DryRun && d.rows != nil && len(earlier) > len(d.replaces) {
		// The rows were planned as replacing the earlier ones, only to compare the two.
		d.rows, err = s.draftRows(ctx, call, d, nil)
	}
	return err
}

// lighten frees what planning the trades does not need, which for a large file is hundreds of megabytes, and
// writes the fills early if it can. known means that the book already has the file. Its fills are then kept in
// memory and not written, since they may be paired again or not stored at all.
func (s *Service) lighten(ctx context.Context, d *draft, known bool) error {
	rows := d.rows
	if rows.closes, rows.outcome = len(rows.outcome.Trades), (imports.Outcome{}); known || rows.fills == nil {
		return nil
	}
	if d.statement.Fills = nil; d.request.DryRun {
		rows.fills.Discard()
	}
	return s.Positions.WriteAhead(ctx, rows.fills)
}

// draftAnswered is pairRows, with the questions that only the book's own fills can raise or settle.
func (s *Service) draftAnswered(ctx context.Context, call *op.Call, d *draft, earlier []Import) (*rowsDraft, error) {
	rows, err := s.pairRows(ctx, call, d, earlier)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(d.statement.Unbought.Ask(rows.outcome.Unmatched), rows.outcome.AskOfResults(d.request.Answers)); err != nil {
		return nil, err
	}
	if added, err := s.endExpired(ctx, call, d, rows); err != nil || !added {
		return rows, err
	}
	return s.pairRows(ctx, call, d, earlier)
}

func (d *draft) previewForeign(book op.Book) error {
	outcome := d.statement.Settle()
	d.result = report(d.statement, outcome)
	d.result.New, d.result.NewNetPnL, d.result.NewFills = len(outcome.Trades), d.result.NetPnL, len(d.statement.Fills)
	d.warn("The file is in %s and the book in %s, so nothing of it can be added. Import it into a book in %[1]s.", d.statement.Currency, book.Currency)
	if d.request.Cash {
		d.warn(noCash)
	}
	return d.statement.Unbought.Ask(outcome.Unmatched)
}

// countRows counts the file's trades and fills as new, matched, duplicate, updated or replaced, and adds the warnings that follow.
func (d *draft) countRows() {
	r, plan := &d.result, d.rows.trades
	voided := 0
	for i := range d.rows.reports {
		switch plan.Outcome(i) {
		case source.New:
			r.New, r.NewNetPnL = r.New+1, op.Dec(r.NewNetPnL.Add(d.rows.reports[i].PnL))
		case source.Matched:
			r.Matched++
		case source.Duplicate:
			if r.Duplicates++; plan.Trade(i).Voided {
				voided++
			}
		}
	}
	for _, change := range plan.Revised {
		if !change.Before.Voided && change.Before.Confirmed == change.After.Confirmed && !change.Before.PnL.Equal(change.After.PnL) {
			r.Updated++
		}
	}
	r.Duplicates += d.rows.closes - len(d.rows.reports)
	if r.Replaced = plan.Withdrawn(); d.rows.fills != nil {
		r.NewFills, r.MatchedFills = d.rows.fills.New, d.rows.fills.Matched
	}
	if voided > 0 {
		d.warn("A person has voided %d of the file's trades. They stay out of the book.", voided)
	}
	if d.rows.renamed > 0 {
		d.warn("%d of the trades get new ids, because theirs are taken in this book or cannot be used.", d.rows.renamed)
	}
	if d.rows.replacing {
		return
	}
	if r.Updated > 0 {
		d.warn("The file gives other results for %d of the book's trades, as when fees come late. They take the file's, and keep any corrections.", r.Updated)
	}
	if r.Replaced > 0 {
		d.warn("The file has fills from before ones that were already paired. Importing it voids %d of the book's trades, and pairs their fills again.", r.Replaced)
	}
}

// rewritesResults reports whether the file takes trades away, improves the result of a claimed one, or changes that of a confirmed one.
func (d *draft) rewritesResults() bool {
	return d.rows != nil && (d.result.Replaced > 0 || slices.ContainsFunc(d.rows.trades.Revised, func(r source.Revision) bool {
		return r.After.PnL.GreaterThan(r.Before.PnL) || r.Before.Confirmed && !r.Before.PnL.Equal(r.After.PnL)
	}))
}

// compareClaims lists what a statement and the book's claims disagree on.
func (s *Service) compareClaims(ctx context.Context, call *op.Call, d *draft) error {
	if d.rows == nil || !d.added.Confirmed || d.added.PeriodFrom == nil || d.added.Provenance != ledger.Live && d.added.Provenance != ledger.Paper {
		return nil
	}
	r, plan, covered := &d.result, d.rows.trades, d.added.coverage(call.Book.Zone)
	r.Doubtful = doubtsOf(plan.Doubts)
	if err := s.compareClaimedFills(ctx, call, d, covered); err != nil {
		return err
	}
	unconfirmed, err := s.Sources.Unconfirmed(ctx, call.Book, covered)
	if unconfirmed = slices.DeleteFunc(unconfirmed, func(t ledger.Trade) bool { return plan.Explains(t.ID) }); err == nil && d.rows.fills != nil {
		unconfirmed, err = s.disputedTrades(ctx, call, unconfirmed, []source.Coverage{covered}, d.rows.fills.Confirms)
	}
	if err != nil {
		return err
	}
	r.Unconfirmed = briefsOf(unconfirmed)
	expected, err := s.Sources.Claimable(ctx, call.Book, covered)
	if len(expected) > 0 {
		r.Unmentioned = plan.Unmentioned()
	}
	if n := len(r.Unconfirmed); n > 0 {
		d.warn("The statement lacks %s that the book has for its period. Until a person rejects such a claim, it counts.", op.Plural(n, "claimed trade"))
	}
	if n := len(r.UnconfirmedFills); n > 0 {
		d.warn("The statement lacks %s of its period that the book holds as open.", op.Plural(n, "claimed fill"))
	}
	if doubts := len(plan.Doubts) + len(r.DoubtfulFills); doubts > 0 && d.request.Doubtful == "" {
		r.Questions = append(slices.Clip(r.Questions), doubtQuestion(doubts, r.Doubtful, aliasAdvice(call.Book, r.DoubtfulFills)))
	}
	return err
}

// AskDoubtful is the argument that says whether rows which are like the book's claims are the same trades.
const AskDoubtful op.Parameter = "doubtful"

// DoubtChoices are its answers.
var DoubtChoices = []op.Choice{
	{Value: string(source.Same), Label: "The same: count each once, with the broker's figures"},
	{Value: string(source.Different), Label: "Different: count both"},
	{Value: string(source.Later), Label: "Count both until I decide on each"},
}

// aliasAdvice suggests an alias for the first doubtful pair of fills whose instruments differ. It returns "" if there is no such pair.
func aliasAdvice(book op.Book, doubts []FillDoubt) string {
	for _, d := range doubts {
		if stored, filed := book.Instrument(d.Claimed.Symbol).Name, book.Instrument(d.Confirmed.Symbol).Name; stored != filed {
			return fmt.Sprintf(" The file has %s where the book has %s. If those are one instrument, first add an alias from one to the other.", filed, stored)
		}
	}
	return ""
}

func doubtQuestion(count int, doubts []Doubt, advice string) op.Question {
	text := fmt.Sprintf("For %d of the file's rows, the book has a claim that is alike but not the same.", count)
	if len(doubts) > 0 {
		describe := func(t BriefTrade) string {
			return fmt.Sprintf("%s from %s to %s, closed at %s", t.Symbol, t.EntryPrice, t.ExitPrice, t.ClosedAt.Format("15:04 MST on 2 Jan 2006"))
		}
		text += fmt.Sprintf(" The first is %s; the claim has %s.", describe(doubts[0].Confirmed), describe(doubts[0].Claimed))
	}
	if slices.ContainsFunc(doubts, func(d Doubt) bool { return d.Differs == "time" }) {
		text += " If only the hours differ, set the file's time zone."
	}
	return op.Question{Parameter: AskDoubtful, Text: text + advice + " Are they the same trades?", Choices: DoubtChoices}
}
