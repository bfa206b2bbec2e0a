package position

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// firstLots is how many of a position's oldest lots are read at first. Few fills close more.
const firstLots = 16

// Plan is all that a change of fills does to a book. It is valid while the book's lock is held.
type Plan struct {
	set    Set
	rows   Rows
	change source.Change
	// closed has the trades of the change and the others that a file closes, and unmatched what found no position.
	closed    []closing
	unmatched []lots.Fill
	// mixed is as in [lots.Holdings].
	mixed []*lots.Fill
	// closesStored means that a stored fill closes one of the change's trades, whose key may therefore be stored too.
	closesStored bool

	call     *op.Call
	openings ledger.Openings
	// current marks a plan for fills that are being reported now, rather than imported or paired again.
	// Commit then only sets judge, which the caller runs after its next round trip.
	current bool
	judge   func() ([]ledger.Conduct, error)
}

// Change returns the change that package source must apply to the book's trades.
func (p *Plan) Change() source.Change {
	change := p.change
	change.Fresh = !p.closesStored
	return change
}

// Commit stores a plan's fills, lots and positions, and has what it opens judged. The caller applies its [Plan.Change], and then calls [ledger.Service.Moved].
func (s *Service) Commit(ctx context.Context, plan *Plan) error {
	rows, openings := plan.rows, plan.openings
	// A large file's reports take hundreds of megabytes, which its trades need next.
	plan.rows.Added, plan.openings = nil, ledger.Openings{}
	if err := s.Store.Save(ctx, plan.set, rows); err != nil || plan.set.Provenance != ledger.Live || plan.call == nil {
		return err
	}
	openings.History = !plan.current
	judge := s.Ledger.Referee().Judging(ctx, plan.call, openings)
	if plan.current {
		plan.judge = judge
		return nil
	}
	_, err := judge()
	return err
}

// edit is a change to the reports of a set.
type edit struct {
	added []*Report
	// links maps each matched FillID to the one that replaces it.
	links map[string]string
	// since has the earliest time at which each instrument's stored fills change. The zero time stands for all of them.
	since map[string]time.Time
	// revise, if set, may change and remove the stored reports that since covers, and the added ones.
	revise func(reports []*Report) []*Report
	marks  map[string]Mark
	// formerly is the book as it was, if the edit changes what its symbols mean.
	formerly *op.Book
}

// touch notes that an instrument changes from a time on.
func (e *edit) touch(instrument string, at time.Time) {
	if e.since == nil {
		e.since = map[string]time.Time{}
	}
	if earliest, ok := e.since[instrument]; !ok || at.Before(earliest) {
		e.since[instrument] = at
	}
}

// standing is what is stored of some instruments before an edit.
type standing struct {
	positions map[string][]Position
	last      map[string]*Report
	posted    map[string]Mark
	renames   []*Report
	// renamedAt is when each instrument last received a renamed one's positions.
	renamedAt map[string]time.Time
	// movedAt is when a move of each instrument's stop was last reported.
	movedAt map[string]time.Time
}

func (s *Service) standing(ctx context.Context, book op.Book, set Set, instruments []string) Pending[*standing] {
	holdings, lasts := s.Store.Holdings(ctx, set, instruments, firstLots), s.Store.Last(ctx, set, instruments)
	marks, renamings := s.Store.Posted(ctx, set, instruments), s.Store.Renames(ctx, set)
	lastMoves := s.Store.LastMoves(ctx, set, instruments)
	return func() (*standing, error) {
		positions, err1 := holdings()
		last, err2 := lasts()
		posted, err3 := marks()
		renames, err4 := renamings()
		moves, err5 := lastMoves()
		now := &standing{
			positions: byInstrument(positions), last: map[string]*Report{}, posted: map[string]Mark{}, renames: renames, renamedAt: map[string]time.Time{},
			movedAt: map[string]time.Time{},
		}
		for _, r := range moves {
			now.movedAt[r.Instrument] = r.At
		}
		for _, r := range last {
			now.last[r.Instrument] = r
		}
		for _, mark := range posted {
			now.posted[mark.Instrument] = mark
		}
		for _, r := range renames {
			if name := book.Instrument(r.NewSymbol).Name; r.PairedAt.After(now.renamedAt[name]) {
				now.renamedAt[name] = r.PairedAt
			}
		}
		return now, cmp.Or(err1, err2, err3, err4, err5)
	}
}

func byInstrument(positions []Position) map[string][]Position {
	held := map[string][]Position{}
	for _, p := range positions {
		held[p.Symbol] = append(held[p.Symbol], p)
	}
	return held
}

// follows reports whether a new report pairs after all that is stored of its instrument, with no need of the history.
func (now *standing) follows(r *Report) bool {
	last := now.last[r.Instrument]
	switch {
	case r.isStop():
		return true
	case r.Kind != lots.Execution || r.Hearsay || !r.At.After(now.renamedAt[r.Instrument]):
		return false
	case r.mayPrecede(now.movedAt[r.Instrument]):
		// The move may be meant for a position that this fill opens, and only the history has it.
		return false
	case last == nil || r.At.After(last.PairedAt):
		return true
	default:
		// Claims of one instant pair in the order that they arrive.
		return r.At.Equal(last.PairedAt) && !r.isRow() && !last.isRow() && !last.Matched
	}
}

// plan works out an edit. now must cover the instruments that it adds to or marks.
func (s *Service) plan(ctx context.Context, call *op.Call, set Set, e *edit, now *standing) (*Plan, error) {
	for _, r := range e.added {
		if !now.follows(r) {
			e.touch(r.Instrument, r.PairedAt)
		}
	}
	e.touchRenamed(call.Book, now.renames)
	var inOrder, late []*Report
	for _, r := range e.added {
		if _, again := e.since[r.Instrument]; again {
			e.touch(r.Instrument, r.PairedAt)
			late = append(late, r)
		} else {
			inOrder = append(inOrder, r)
		}
	}
	plan := &Plan{set: set, call: call, rows: Rows{Marks: slices.Collect(maps.Values(e.marks))}}
	if err := s.extend(ctx, call, plan, e, inOrder, now); err != nil || len(e.since) == 0 {
		return plan, err
	}
	return plan, s.pairAgain(ctx, call, plan, e, late)
}

// touchRenamed makes instruments that renames connect pair again together, from the start, if any of them does.
func (e *edit) touchRenamed(book op.Book, stored []*Report) {
	neighbours := map[string][]string{}
	for _, r := range slices.Concat(stored, e.added) {
		if r.Kind == lots.Rename {
			to := book.Instrument(r.NewSymbol).Name
			neighbours[r.Instrument], neighbours[to] = append(neighbours[r.Instrument], to), append(neighbours[to], r.Instrument)
		}
	}
	for queue := slices.Collect(maps.Keys(e.since)); len(queue) > 0; queue = queue[1:] {
		for _, next := range neighbours[queue[0]] {
			e.touch(next, time.Time{})
			queue = append(queue, next)
		}
		delete(neighbours, queue[0])
	}
}

// positionsOf lists what the holdings leave open, marked by their fills.
func positionsOf(call *op.Call, holdings *lots.Holdings) (open []*Position) {
	for _, held := range holdings.Open() {
		of := call.Book.Instrument(held.Symbol)
		position := &Position{Position: *held, Underlying: of.Underlying, IsOption: of.Kind == instrument.Option}
		if position.MarkHeard {
			position.MarkSource = Claimed
		} else if !position.MarkedAt.IsZero() {
			position.MarkSource = FromFill
		}
		if position.MarkedAt.After(call.Now) {
			// A fill that is dated ahead must not outrank the marks that follow it.
			position.MarkedAt = call.Now
		}
		open = append(open, position)
	}
	return open
}

// keep writes a position, with the edit's mark if it has one.
func (p *Plan) keep(position *Position, marks map[string]Mark) {
	if mark, ok := marks[position.Symbol]; ok {
		position.mark(mark)
	}
	p.rows.Change.add(1, position, position.riskToStop())
	p.rows.Positions = append(p.rows.Positions, position)
}
