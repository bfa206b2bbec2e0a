package report

import (
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
	"sort"
	"time"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Recap is what a book's live trades say of one week, as they stood at its end.
type Recap struct {
	Result, Before Totals
	Insights
	// Opening is the book as the week before began, and Entries are its trades and adjustments since, in order.
	Opening ledger.State
	Entries []ledger.Entry
	// Earlier yields the entries before those.
	Earlier iter.Seq[ledger.Entry]
}

// Insights are the parts of a [Recap] that take a pass of statistics over the whole record. They must not be changed.
type Insights struct {
	// Habits are the findings of the behaviour report, over every trade until then.
	Habits []Finding
	Tested bool
	Moves  []VerdictMove
}

// keptInsights are the last that were drawn from a journal, with all else that they depend on.
type keptInsights struct {
	Insights
	basis insightsBasis
}

type insightsBasis struct {
	book        op.Book
	start, end  int64
	trades      int
	adjustments []ledger.Adjustment
}

// VerdictMove is a strategy whose verdict at the end of a week is not the one at its start.
type VerdictMove struct {
	Strategy string       `json:"strategy"`
	From     gate.Tier    `json:"from" enum:"full,reduced,skip"`
	To       gate.Tier    `json:"to" enum:"full,reduced,skip"`
	Reason   gate.Finding `json:"reason" doc:"The finding that decides it at the end."`
}

// Week covers the trades that closed from start and before end, and compares them with those from previous to start.
func (s *Service) Week(ctx context.Context, call *op.Call, previous, start, end time.Time) (Recap, error) {
	chosen, err := s.choose(ctx, call, Input{BookInput: BookInput{Provenance: ledger.Live}})
	if err != nil {
		return Recap{}, err
	}
	chosen, _ = chosen.split(end)
	all := chosen.journal.trades
	chosen.journal.trades = all[:sort.Search(len(all), func(i int) bool { return all[i].closed >= end.UnixMicro() })]

	week := Recap{Insights: chosen.insights(call.Book, start, end)}
	var result, before tally
	for _, t := range chosen.trades {
		if t.closed >= start.UnixMicro() {
			result.add(t.pnl)
		} else if t.closed >= previous.UnixMicro() {
			before.add(t.pnl)
		}
	}
	week.Result, week.Before = result.totals(), before.totals()
	earlier, lately := chosen.split(previous)
	var last *balance
	earlier.walk(call.Book, earlier.asTraded, func(b *balance) { last = b })
	week.Opening, week.Entries, week.Earlier = last.state(), slices.Collect(lately.entries), earlier.entries
	return week, ctx.Err()
}

// split divides the chosen trades and the adjustments into those before a moment and the rest.
func (s selection) split(at time.Time) (before, rest selection) {
	trades := sort.Search(len(s.trades), func(i int) bool { return s.trades[i].closed >= at.UnixMicro() })
	adjustments := sort.Search(len(s.journal.adjustments), func(i int) bool { return !s.journal.adjustments[i].At.Before(at) })
	before, rest = s, s
	before.trades, before.journal.adjustments = s.trades[:trades], s.journal.adjustments[:adjustments]
	rest.trades, rest.journal.adjustments = s.trades[trades:], s.journal.adjustments[adjustments:]
	return before, rest
}

// entries yields the chosen trades and the adjustments, in order.
func (s selection) entries(yield func(ledger.Entry) bool) {
	trades, adjustments := s.trades, s.adjustments()
	for len(trades)+len(adjustments) > 0 {
		var next ledger.Entry
		if len(adjustments) > 0 && (len(trades) == 0 || trades[0].follows(adjustments[0])) {
			next, adjustments = adjustments[0].Entry(), adjustments[1:]
		} else {
			next, trades = ledger.Entry{Place: ledger.Place{At: instant(trades[0].closed)}, Amount: trades[0].pnl.decimal()}, trades[1:]
		}
		if !yield(next) {
			return
		}
	}
}

// insights caches its result, since a week that has ended is read many times and seldom changes. The journal must end with the week.
func (s selection) insights(book op.Book, start, end time.Time) Insights {
	basis := insightsBasis{book, start.UnixMicro(), end.UnixMicro(), len(s.journal.trades), s.journal.adjustments}
	if kept := s.journal.kept.Load(); kept != nil && kept.basis.equal(basis) {
		return kept.Insights
	}
	strategies := map[string]bool{}
	for _, t := range s.trades {
		strategies[s.setupOf(t).Strategy] = true
	}
	behavior := s.byPosition().behavior(s.journal.equityBefore(book))
	found := Insights{behavior.Findings, len(behavior.Tested) > 0, s.verdictMoves(book, slices.Sorted(maps.Keys(strategies)), start, end)}
	s.journal.kept.Store(&keptInsights{found, basis})
	return found
}

// equal leaves out the book's zone, catalog and bars, since a journal does not outlive those.
func (b insightsBasis) equal(other insightsBasis) bool {
	return b.start == other.start && b.end == other.end && b.trades == other.trades && b.book.Currency == other.book.Currency &&
		b.book.StartingEquity.Equal(other.book.StartingEquity) && b.book.DrawdownLimit.Equal(other.book.DrawdownLimit) &&
		reflect.DeepEqual(b.adjustments, other.adjustments)
}

func (s selection) verdictMoves(book op.Book, strategies []string, start, end time.Time) (moves []VerdictMove) {
	past := s.history(book)
	verdictsAt := func(moment time.Time) (verdicts []gate.Verdict) {
		then := past.gateAt(moment.UnixMicro())
		for _, name := range strategies {
			verdicts = append(verdicts, then.Legitimacy(gate.Setup{Strategy: name}, moment))
		}
		return verdicts
	}
	were := verdictsAt(start)
	for i, is := range verdictsAt(end) {
		if is.Tier != were[i].Tier {
			moves = append(moves, VerdictMove{strategies[i], were[i].Tier, is.Tier, is.Deciding()[0]})
		}
	}
	return moves
}
