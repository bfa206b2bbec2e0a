package source

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Change is what some sources now report.
type Change struct {
	// Put adds reports, or replaces those with the same source and key. The plan keeps the slice.
	Put []Report
	// Withdrawn has keys that [Fills] no longer reports.
	Withdrawn []string
	// Voided has imports whose reports are all withdrawn.
	Voided []string
	// Fresh means that the caller knows the store to have none of the reports' keys, which saves looking for them.
	Fresh bool
	// Imported means that the reports come from a file, which may have been imported and voided before.
	Imported bool
	// Doubtful, if set, makes the plan look for doubts about the reports, and is the verdict that it gives to each.
	Doubtful Verdict
}

// Outcome is what a report is to the book.
type Outcome int

// The outcomes.
const (
	// New means that the report adds a trade.
	New Outcome = iota
	// Duplicate means that the book had the trade.
	Duplicate
	// Matched means that the book had it only as a claim, which the report confirms.
	Matched
)

// Revision is a stored trade and what becomes of it.
type Revision struct{ Before, After ledger.Trade }

// Plan is all that a change does to a book. It is valid only while the book's lock is held, unless it is [Plan.Separate].
type Plan struct {
	// Added is in the order of the reports.
	Added []ledger.Trade
	// Revised has trades that change or stand again, and Voided those that no longer stand. Both are in closing order.
	Revised, Voided []Revision
	// Doubts are those that the change found, whatever its verdict.
	Doubts []Doubt

	set *workset
	// span covers the reports of the change that a broker could know of, and rivals are the ranks that could match them.
	span   Period
	rivals []Rank
	// put has the entry of each report of the change.
	put []*entry
	// shown maps an entry to its trade, if it has one. cites maps an added trade's id to the decision that it cites, if any.
	shown map[*entry]*ledger.Trade
	cites map[string]string
	// lone has the stored trades that will stand alone, with no doubt about them.
	lone map[string]bool

	added, changed, dropped []*Stored
}

// Plan works out what a change does. It writes nothing, and takes one round trip if no other source is affected.
func (s *Service) Plan(ctx context.Context, call *op.Call, change Change) (*Plan, error) {
	return s.newWorkset(call, len(change.Put)).begin(ctx, change)()
}

// begin asks the store about a change. The function that it returns makes the plan.
func (w *workset) begin(ctx context.Context, change Change) func() (*Plan, error) {
	var margin time.Duration
	if change.Doubtful != "" {
		margin = doubtfulTime
	}
	query := w.queryFor(change, margin)
	answer, findRuled := w.Store.Find(ctx, w.call.Book.ID, query), w.findRuled(ctx, change)
	return func() (*Plan, error) {
		found, err := answer()
		ruled, ruledErr := findRuled()
		if err = cmp.Or(err, ruledErr); err == nil {
			err = w.add(ctx, append(found.Reports, ruled...))
		}
		if err != nil {
			return nil, err
		}
		knewNone := len(w.entries) == 0
		put, err := w.take(change)
		switch {
		case err != nil:
		case knewNone:
			err = w.loadRivals(ctx, query.Period, found.RivalSymbols)
		default:
			err = w.loadAround(ctx, margin)
		}
		if err != nil {
			return nil, err
		}
		plan, err := w.plan(put, change.Doubtful)
		plan.span, plan.rivals = query.Period, query.Rivals
		return plan, err
	}
}

func (w *workset) queryFor(change Change, margin time.Duration) Query {
	query := Query{Keys: slices.Clone(change.Withdrawn), Sources: change.Voided}
	var present [ranks]bool
	for i := range change.Put {
		r := &change.Put[i]
		if r.Claimed = r.Claimed || !r.Confirmed; !change.Fresh {
			query.Keys = append(query.Keys, r.Key)
		}
		if !reconciles(r.Provenance) {
			continue
		}
		alone := entry{reported: &r.Facts, corrected: &r.Facts, recordedAt: w.call.Now}
		if query.Period, present[r.rank()] = query.Period.Union(alone.lifetime(w.call.Book.Zone).widened(margin)), true; r.Ref != "" {
			query.Refs = append(query.Refs, r.Ref)
		}
	}
	query.Rivals = rivalsOf(present)
	return query
}

// take applies a change to the entries, and returns that of each report.
func (w *workset) take(change Change) ([]*entry, error) {
	withdraw := func(e *entry, sources ...string) {
		for _, r := range e.reports {
			if slices.Contains(sources, r.Source) {
				r.Withdrawn, e.touched = true, true
			}
		}
	}
	for _, e := range w.entries {
		withdraw(e, change.Voided...)
	}
	for _, key := range change.Withdrawn {
		if e := w.byKey[key]; e != nil {
			withdraw(e, Fills)
		}
	}
	put := make([]*entry, len(change.Put))
	for i := range change.Put {
		report := &change.Put[i]
		put[i] = w.entry(report.Key)
		if put[i].put(report); report.Source == remembered {
			put[i].tradeID = report.WantedID
		}
	}
	if err := w.mergeTouched(); err != nil {
		return nil, err
	}
	if err := w.handOver(); err != nil || !change.Imported {
		return put, err
	}
	return put, w.resumeRulings()
}

func (w *workset) mergeTouched() error {
	for _, e := range w.entries {
		if e.touched {
			if err := e.merge(); err != nil {
				return err
			}
		}
	}
	return nil
}

// handOver gives the trade and the ruling of an entry that is withdrawn to a new one that closed at the same
// instant. It is the same trade under another key, as when a file is read in a new way.
func (w *workset) handOver() error {
	type closing struct {
		lane
		at int64
	}
	closingOf := func(e *entry, f *ledger.Facts) closing {
		return closing{lane{w.call.Book.Instrument(f.Symbol).Name, f.Direction, f.Provenance}, e.closedAt(f).UnixMicro()}
	}
	gone := map[closing][]*entry{}
	for _, e := range w.entries {
		if e.stood && !e.stands() {
			at := closingOf(e, &e.reports[0].Facts)
			gone[at] = append(gone[at], e)
		}
	}
	for _, e := range w.entries {
		if len(gone) == 0 || !e.stands() || slices.ContainsFunc(e.reports, func(r *heldReport) bool { return r.inStore }) {
			continue
		}
		at := closingOf(e, e.reported)
		if len(gone[at]) == 0 {
			continue
		}
		i := max(slices.IndexFunc(gone[at], func(old *entry) bool { return old.reports[0].EntryPrice.Equal(e.reported.EntryPrice) }), 0)
		old := gone[at][i]
		e.tradeID, e.ruling, e.stood, e.wasConfirmed = old.tradeID, old.ruling, true, old.wasConfirmed
		old.tradeID, old.ruling, gone[at] = "", Ruling{}, slices.Delete(gone[at], i, i+1)
		if err := e.merge(); err != nil {
			return err
		}
	}
	return nil
}

// plan matches the entries, and derives their trades.
func (w *workset) plan(put []*entry, doubtful Verdict) (*Plan, error) {
	p := &Plan{set: w, put: put}
	for _, e := range w.entries {
		row := w.rows[e.tradeID]
		e.hearsay = w.call.Book.Witnessed && e.unproven() && (row == nil || row.Hearsay)
		e.counted = row != nil && !row.Voided && !row.Hearsay
	}
	matchAll(w.call.Book, w.entries)
	if doubtful != "" {
		p.Doubts = slices.DeleteFunc(findDoubts(w.call.Book, w.entries), func(d Doubt) bool { return !d.witness.touched || d.witness.wasConfirmed })
		for _, doubt := range p.Doubts {
			doubt.rule(doubtful)
		}
		if len(p.Doubts) > 0 && doubtful == Same {
			matchAll(w.call.Book, w.entries)
		}
	}
	return p, p.derive()
}

// Trade is the trade in which a report of the change counts: the first, if there are several. It has no id if
// a person voided the trade before it had one.
func (p *Plan) Trade(report int) ledger.Trade {
	e := p.put[report]
	if p.shown[e] == nil {
		e = e.root()
	}
	return *p.shown[e]
}

// Outcome says what a report of the change is to the book.
func (p *Plan) Outcome(report int) Outcome {
	e := p.put[report]
	known, wasConfirmed := e.stood || e.follows || e.void(), e.wasConfirmed || e.follows
	for _, m := range e.matches {
		for _, follower := range m.followers {
			known, wasConfirmed = known || follower.stood, wasConfirmed || follower.wasConfirmed
		}
	}
	switch {
	case !known:
		return New
	case e.confirmed && !wasConfirmed && !e.ruling.Voided:
		return Matched
	default:
		return Duplicate
	}
}

// Unmentioned counts the change's confirmed trades that nobody claimed, other than those in doubt.
func (p *Plan) Unmentioned() (count int) {
	for _, e := range p.put {
		if e.confirmed && e.alone() && !e.ruling.Accepted && !e.doubted {
			count++
		}
	}
	return count
}

// Explains reports whether a stored claim will be confirmed or gone, or is in doubt.
func (p *Plan) Explains(tradeID string) bool { return p.set.rows[tradeID] != nil && !p.lone[tradeID] }

// Withdrawn counts the trades that are voided because their reports are withdrawn, not because others tell of them.
func (p *Plan) Withdrawn() (count int) {
	for _, e := range p.set.entries {
		if e.stood && !e.stands() && e.tradeID != "" && !p.set.rows[e.tradeID].Voided {
			count++
		}
	}
	return count
}

// Separate reports whether the plan only adds trades, which no stored report has a bearing on.
// Such a plan may be made without the book's lock: see [Cause.Lock].
func (p *Plan) Separate() bool {
	// An entry that is not touched was read only because it is near, as an agent's latest trades are to the end of a file.
	borneOn := func(e *entry) bool {
		return e.touched && (e.stood || e.follows || len(e.matches) > 0 || !e.ruling.IsZero())
	}
	return len(p.Revised)+len(p.Voided)+len(p.Doubts)+len(p.changed)+len(p.dropped) == 0 && !slices.ContainsFunc(p.set.entries, borneOn)
}

// Move is what the plan does to the book's equity, for [ledger.Service.Moved].
func (p *Plan) Move() ledger.Move { return p.move() }

// move is Move, but also counts the earlier trades, which the call has already added.
// An added and a removed trade with the same provenance, P&L and closing time cancel out.
func (p *Plan) move(earlier ...ledger.Trade) ledger.Move {
	if len(p.Revised)+len(p.Voided)+len(earlier) == 0 {
		return ledger.Move{Added: p.Added}
	}
	move := ledger.Move{Added: slices.DeleteFunc(slices.Concat(earlier, p.Added), func(t ledger.Trade) bool { return t.Withheld })}
	for _, r := range slices.Concat(p.Revised, p.Voided) {
		if !r.Before.Voided && !r.Before.Withheld {
			move.Removed = append(move.Removed, r.Before)
		}
		if !r.After.Voided && !r.After.Withheld {
			move.Added = append(move.Added, r.After)
		}
	}
	type result struct {
		provenance ledger.Provenance
		pnl        string
		at         int64
	}
	surplus := map[result]int{}
	resultOf := func(t ledger.Trade) result { return result{t.Provenance, t.PnL.String(), t.ClosedAt().UnixMicro()} }
	for _, t := range move.Added {
		surplus[resultOf(t)]++
	}
	for _, t := range move.Removed {
		surplus[resultOf(t)]--
	}
	cancelled := func(sign int) func(ledger.Trade) bool {
		return func(t ledger.Trade) bool {
			if surplus[resultOf(t)]*sign <= 0 {
				return true
			}
			surplus[resultOf(t)] -= sign
			return false
		}
	}
	return ledger.Move{Added: slices.DeleteFunc(move.Added, cancelled(1)), Removed: slices.DeleteFunc(move.Removed, cancelled(-1))}
}

// Gain is what the plan adds to the book's equity.
func (p *Plan) Gain() (gain decimal.Decimal) {
	move := p.Move()
	for i := range move.Added {
		if move.Added[i].Provenance == ledger.Live {
			gain = gain.Add(move.Added[i].PnL)
		}
	}
	for i := range move.Removed {
		if move.Removed[i].Provenance == ledger.Live {
			gain = gain.Sub(move.Removed[i].PnL)
		}
	}
	return gain
}
