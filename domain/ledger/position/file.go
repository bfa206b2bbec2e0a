package position

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// File is the fills of one import, in order and with their keys. A plan tidies them in place, and points into them.
type File struct {
	ImportID   string
	Provenance ledger.Provenance
	Fills      []lots.Fill
	// Confirmed means that a person imports it.
	Confirmed bool
	// AcceptDoubts takes each [Doubt] to be one fill. Otherwise it is two.
	AcceptDoubts bool
	// Replaces has imports whose rows are withdrawn at once, as when a file is read in a new way.
	Replaces []string
	// Unlocked means that the caller will store the plan, and has yet to lock the book. See [Service.Recheck].
	Unlocked bool
}

// ImportPlan is what a file's fills do to a book.
type ImportPlan struct {
	*Plan
	// Each of the file's fills is New, among the Duplicates of another file, or Matched with a claim or an agent's row.
	// Changed counts the duplicates that no stored row reads as this file does.
	New, Duplicates, Matched, Changed int
	Doubts                            []Doubt
	// Executions are those of the New fills that are recent enough to be of a reserved order.
	Executions []ledger.Execution
	// marked counts the other duplicates that only this file marks as opening or closing.
	marked int
	// Confirms has the ids that the matched claims have had until now.
	Confirms map[string]bool
	// Pairing has every trade that the file closes or changes, and what is left open of its instruments.
	// A trade's Key is that of its report in [Plan.Change], where it is only if it is new or changed.
	Pairing imports.Pairing
	// basis is set if the file is Unlocked.
	basis *basis
}

// PlanImport works out what a file's fills do. It writes nothing.
func (s *Service) PlanImport(ctx context.Context, call *op.Call, file File) (*ImportPlan, error) {
	set, rows := Set{call.Book.ID, file.Provenance}, file.rows(call.Book)
	e, out, hearsay := &edit{added: rows}, &ImportPlan{Confirms: map[string]bool{}}, isHearsay(call, file.Provenance)
	for _, r := range rows {
		if hearsay {
			r.Hearsay, r.TokenID = true, call.Actor.TokenID
		}
	}
	if err := s.withdraw(ctx, call.Book, e, file.Replaces...); err != nil {
		return nil, err
	}
	if file.Unlocked {
		var err error
		if out.basis, err = s.basisOf(ctx, call.Book, set, file.ImportID, rows); err != nil {
			return nil, err
		}
	}
	instruments := instrumentsOf(rows)
	standing := s.standing(ctx, call.Book, set, instruments)
	if len(rows) > 0 {
		prefixes := make([]string, len(rows))
		for i, r := range rows {
			prefixes[i] = imports.ContentOf(r.Key)
		}
		near := around(rows)
		earlier, unmatched, delivered := s.Store.Rows(ctx, set, instruments, prefixes), s.Store.Unmatched(ctx, set, false, near), s.Store.Unshared(ctx, set, true, near)
		stored, err := earlier()
		claims, claimsErr := unmatched()
		fed, fedErr := delivered()
		if err := cmp.Or(err, claimsErr, fedErr); err != nil {
			return nil, err
		}
		fresh := out.joinDuplicates(e, rows, file.binding(stored))
		if len(fresh) > 0 {
			if stored, err = s.rowsBeside(ctx, call.Book, set, fresh); err != nil {
				return nil, err
			}
			fresh = out.joinTwins(call.Book, e, fresh, file.binding(stored))
		}
		unfed, err := s.joinEntries(ctx, call.Book, set, e, fresh)
		if err != nil {
			return nil, err
		}
		unfed = matchFeeds(call.Book, unfed, fed, e)
		out.Duplicates += len(fresh) - len(unfed)
		// Hearsay must not take the place of a claim that counts.
		out.matchClaims(call, e, unfed, slices.DeleteFunc(claims, func(r *Report) bool { return hearsay && !r.Hearsay }), file.AcceptDoubts)
		if err := s.doubtNamesakes(ctx, call.Book, file, out, e, unfed); err != nil {
			return nil, err
		}
	}
	now, err := standing()
	if err == nil {
		out.Plan, err = s.plan(ctx, call, set, e, now)
	}
	if err != nil {
		return nil, err
	}
	// An open doubt is asked about first, since its answer may give the recorded fills the file's figures.
	if len(out.mixed) > 0 && (len(out.Doubts) == 0 || file.AcceptDoubts) {
		f := out.mixed[0]
		return nil, op.Errorf(op.Conflict, "line %d trades %s with the multiplier %s, and the recorded fills of its open position have another: "+
			"import a statement that also has the position's opening, or void those fills", f.Line, f.Symbol, f.Multiplier)
	}
	if moved := out.rows.Change; moved.Count != 0 || !moved.Value.IsZero() {
		// A mark matters only if the fills then leave something else open.
		out.Changed += out.marked
	}
	for _, lot := range out.rows.Lots {
		// A listing of what is held confirms a claim's lot, with no match.
		out.Confirms[lot.Key] = out.Confirms[lot.Key] || lot.Confirmed
	}
	out.Pairing = out.pairing(rows)
	return out, nil
}

func (f File) rows(book op.Book) []*Report {
	rows, asOf := make([]*Report, len(f.Fills)), time.Time{}
	for i := range f.Fills {
		fill := &f.Fills[i]
		fill.At, fill.Confirmed = fill.At.UTC().Truncate(time.Microsecond), f.Confirmed
		if fill.Account == lots.AnyAccount || fill.Account == lots.Hearsay {
			fill.Account = ""
		}
		// An expiry may have been put in after the file's last row, so it does not date the file.
		if rows[i] = newReport(book, fill); fill.At.After(asOf) && (fill.Kind != lots.Expiry || asOf.IsZero()) {
			asOf = fill.At
		}
	}
	for _, r := range rows {
		r.ImportID, r.AsOf = f.ImportID, asOf
	}
	return rows
}

// binding returns the stored reports that the file's rows may duplicate. It leaves out a feed's reports, which are matched by other rules.
// For a confirmed file it also leaves out voided unconfirmed rows, since voiding an agent's row must not void a statement's.
func (f File) binding(stored []*Report) []*Report {
	return slices.DeleteFunc(stored, func(r *Report) bool { return r.isFed() || f.Confirmed && r.Voided && !r.Confirmed })
}

// joinDuplicates links each row that an earlier file also has to the stored fill, and returns the other rows.
func (p *ImportPlan) joinDuplicates(e *edit, rows, stored []*Report) (fresh []*Report) {
	keys, inFile := make([]string, len(rows)), make(map[string]bool, len(rows))
	for i, r := range rows {
		keys[i], inFile[r.Key] = r.Key, true
	}
	// Files with other columns give one fill other keys. It is known by this file's, or else by the most specific.
	known, rowsOf := map[string]*Report{}, map[string][]*Report{}
	for _, r := range stored {
		if best := known[r.FillID]; best == nil || !inFile[best.Key] && (inFile[r.Key] || len(r.Key) > len(best.Key)) {
			known[r.FillID] = r
		}
		rowsOf[r.FillID] = append(rowsOf[r.FillID], r)
	}
	ids := slices.Sorted(maps.Keys(known))
	storedKeys := make([]string, len(ids))
	for i, id := range ids {
		storedKeys[i] = known[id].Key
	}
	for i, at := range imports.Match(keys, storedKeys) {
		r := rows[i]
		if at < 0 {
			fresh = append(fresh, r)
			continue
		}
		p.joinDuplicate(e, r, known[ids[at]], rowsOf[ids[at]])
	}
	return fresh
}

// joinDuplicate links the row r to the fill of the stored row was. readings are that fill's stored rows.
func (p *ImportPlan) joinDuplicate(e *edit, r, was *Report, readings []*Report) {
	r.FillID, r.Voided, r.Ended = was.FillID, was.Voided, was.Ended
	e.touch(r.Instrument, was.PairedAt)
	if r.Confirmed && !anyConfirmed(readings) {
		p.Matched, p.Confirms[r.FillID] = p.Matched+1, true
		return
	}
	if p.Duplicates++; !slices.ContainsFunc(readings, r.readsAs) {
		p.Changed++
	} else if !slices.ContainsFunc(readings, func(other *Report) bool { return r.Effect == other.Effect }) {
		p.marked++
	}
}

// readsAs reports whether two rows with the same key agree in their time, side and terms.
func (r *Report) readsAs(other *Report) bool {
	return r.At.Equal(other.At) && r.Side == other.Side && r.Fee.Equal(other.Fee) &&
		r.Multiplier.Equal(other.Multiplier) && r.Rate.Equal(other.Rate) && r.Inverse == other.Inverse && r.PairRate == other.PairRate &&
		r.From.Equal(other.From) && r.To.Equal(other.To)
}

func (p *ImportPlan) matchClaims(call *op.Call, e *edit, fresh, claims []*Report, acceptDoubts bool) {
	if p.New = len(fresh); len(claims) == 0 {
		p.Executions = executions(fresh, nil, call.Now)
		return
	}
	m := match(call.Book, slices.Concat(fresh, claims))
	p.Doubts = m.doubts(acceptDoubts)
	for _, r := range m.joined {
		if r.isRow() {
			p.New, p.Matched = p.New-1, p.Matched+1
		} else {
			p.Confirms[r.FillID] = true
		}
	}
	p.Executions = executions(fresh, m.joined, call.Now)
	m.amend(e)
}

// executions lists the recent rows that no claim has told of.
func executions(rows, claimed []*Report, now time.Time) (found []ledger.Execution) {
	told := make(map[*Report]bool, len(claimed))
	for _, r := range claimed {
		told[r] = true
	}
	for _, r := range rows {
		if r.Kind == lots.Execution && !told[r] && !r.Quantity.IsZero() && ledger.MayFillReservation(r.At, now) {
			found = append(found, ledger.Execution{Symbol: r.Symbol, Side: r.Direction(), Quantity: r.Quantity.Abs(), Price: r.Price, At: r.At})
		}
	}
	return found
}

// pairing gives the plan in the terms of the file.
func (p *Plan) pairing(rows []*Report) imports.Pairing {
	typed, put := map[string]string{}, p.change.Put
	for _, r := range rows {
		typed[r.Instrument] = r.Symbol
	}
	pairing := imports.Pairing{Trades: make([]imports.Trade, 0, len(p.closed)), Unmatched: p.unmatched}
	for _, t := range p.closed {
		facts := t.unchanged
		if facts == nil {
			facts, put = &put[0].Facts, put[1:]
		}
		pairing.Trades, pairing.Stated = append(pairing.Trades, imports.Trade{Key: t.key, Line: t.line, Facts: *facts}), append(pairing.Stated, t.realized)
	}
	p.closed = nil
	for _, open := range p.rows.Positions {
		pairing.Open = append(pairing.Open, lots.Fill{Symbol: cmp.Or(typed[open.Symbol], open.Symbol), Quantity: open.Quantity()})
	}
	return pairing
}

// OpenAfter lists all that a plan leaves open of its provenance, in any instrument.
func (s *Service) OpenAfter(ctx context.Context, plan *Plan) ([]Position, error) {
	stored, err := s.Store.Positions(ctx, plan.set, "")()
	replaced := map[string]bool{}
	for _, id := range plan.rows.Dropped {
		replaced[id] = true
	}
	var written []Position
	for _, p := range plan.rows.Positions {
		replaced[p.ID], written = true, append(written, *p)
	}
	return append(slices.DeleteFunc(stored, func(p Position) bool { return replaced[p.ID] }), written...), err
}

// PlanVoid works out what is left without an import's fills. It writes nothing.
func (s *Service) PlanVoid(ctx context.Context, call *op.Call, provenance ledger.Provenance, importID string) (*Plan, error) {
	e := &edit{}
	if err := s.withdraw(ctx, call.Book, e, importID); err != nil {
		return nil, err
	}
	return s.planRevision(ctx, call, Set{call.Book.ID, provenance}, e)
}

// withdraw makes an edit remove the rows of some imports.
func (s *Service) withdraw(ctx context.Context, book op.Book, e *edit, importIDs ...string) error {
	for _, id := range importIDs {
		spellings, err := s.Store.Spellings(ctx, book.ID, id)()
		if err != nil {
			return err
		}
		for _, spelling := range spellings {
			e.touch(spelling.Instrument, time.Time{})
		}
		e.revise = func(reports []*Report) []*Report {
			return rematch(book, slices.DeleteFunc(reports, func(r *Report) bool { return slices.Contains(importIDs, r.ImportID) }))
		}
	}
	return nil
}

// planRevision plans an edit that adds nothing.
func (s *Service) planRevision(ctx context.Context, call *op.Call, set Set, e *edit) (*Plan, error) {
	if len(e.since) == 0 {
		return &Plan{set: set}, nil
	}
	renames, err := s.Store.Renames(ctx, set)()
	if err != nil {
		return nil, err
	}
	return s.plan(ctx, call, set, e, &standing{renames: renames})
}

// Relist ends the holdings that one statement listed as open and another has as closed trades, and brings back
// any whose trade is gone. Call it after an import or its void, once the trades are stored.
func (s *Service) Relist(ctx context.Context, call *op.Call, provenance ledger.Provenance) error {
	set := Set{call.Book.ID, provenance}
	listings, err := s.Store.Listed(ctx, set)()
	if err != nil {
		return err
	}
	e, ended := &edit{}, map[string]bool{}
	for _, l := range listings {
		if closed := l.closed(call.Book); closed != l.Ended {
			ended[l.ID] = closed
			e.touch(l.Instrument, time.Time{})
		}
	}
	e.revise = func(reports []*Report) []*Report {
		for _, r := range reports {
			if closed, changes := ended[r.ID]; changes {
				r.Ended = closed
			}
		}
		return reports
	}
	return s.revise(ctx, call, set, e, "A statement has closed a position that another listed as open.")
}
