package report

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// journal is a book's standing trades, of every provenance, and its adjustments, each in order.
type journal struct {
	trades      []trade
	setups      []setup
	adjustments []ledger.Adjustment
	// kept caches the last weekly insights. Copies of the journal share it for as long as trades are only appended.
	kept *atomic.Pointer[keptInsights]
}

// projection is the reports' projection of a book: a journal without the adjustments, which are few and read each time.
// Apply never changes what an earlier copy of the journal holds, so a report works on its copy with no lock.
type projection struct {
	journal
	book op.Book
}

func newProjection(book op.Book) *projection {
	return &projection{journal{kept: new(atomic.Pointer[keptInsights])}, book}
}

// setup is what many trades have in common.
type setup struct {
	ledger.Cell
	regime    string
	direction ledger.Direction
}

// trade is what the reports keep of one. A figure that was not stated is NaN.
type trade struct {
	id  string
	pnl amount
	// result is pnl for statistics.
	result float64
	// closed and opened are in Unix microseconds. With no entry time, opened is the earliest time that is known.
	closed, opened                int64
	r, lot, excursion, confidence float64
	// closedBy is the latest that it may have closed. It is after closed if the trade has only dates.
	closedBy int64
	// risk and stop are 0 if they were not stated.
	risk, stop            float64
	position              ledger.PositionKey
	localClose, localOpen localTime
	// setup is an index into the journal's.
	setup int32
	// dated means that the closing time was stated, and held that both entry and exit were.
	dated, hasEntry, held bool
	hearsay               bool
}

func tradeOf(t ledger.Trade, setup int32, book op.Book) trade {
	closed, zone, piece := t.ClosedAt(), book.Zone, t.Piece()
	opened := *cmp.Or(t.EntryAt, t.Timestamp, &closed)
	if opened.After(closed) {
		opened = closed
	}
	kept := trade{
		id: t.ID, pnl: amountOf(t.PnL), setup: setup,
		closed: closed.UnixMicro(), opened: opened.UnixMicro(), localClose: localTimeOf(closed, zone), localOpen: localTimeOf(opened, zone),
		dated: t.ExitAt != nil || t.Timestamp != nil, hasEntry: t.EntryAt != nil, held: t.EntryAt != nil && t.ExitAt != nil,
		hearsay: t.Hearsay, position: t.EvidenceKey(book), r: piece.R, risk: piece.Risk, stop: piece.Stop, lot: math.NaN(), excursion: math.NaN(), confidence: math.NaN(),
	}
	kept.result, kept.closedBy = kept.pnl.float(), t.ClosedBy(zone).UnixMicro()
	if piece.Size > 0 {
		kept.lot = piece.Size
	}
	if t.MaxAdverseExcursion != nil {
		kept.excursion = math.Abs(t.MaxAdverseExcursion.InexactFloat64())
	}
	if t.Confidence != ledger.UnstatedConfidence {
		kept.confidence = t.Confidence
	}
	return kept
}

func stated(figure float64) bool { return !math.IsNaN(figure) }

func inClosingOrder(a, b trade) int {
	if a.closed != b.closed {
		return cmp.Compare(a.closed, b.closed)
	}
	return cmp.Compare(a.id, b.id)
}

// follows reports whether the trade closed after the adjustment, in the order that the book's state takes them.
func (t *trade) follows(a ledger.Adjustment) bool {
	return a.Compare(ledger.Place{At: instant(t.closed), ID: t.id}) < 0
}

func instant(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

func (p *projection) Apply(trades iter.Seq[ledger.Trade]) bool {
	var added []trade
	var setups map[setup]int32
	written := map[string]bool{}
	for t := range trades {
		if len(p.trades) > 0 {
			written[t.ID] = true
		}
		if t.Voided {
			continue
		}
		if setups == nil {
			setups = indexOf(p.setups)
		}
		s := setup{ledger.Cell{Provenance: t.Provenance, Strategy: t.Strategy, Symbol: t.Symbol}, t.Regime, t.Direction}
		if _, known := setups[s]; !known {
			setups[s], p.setups = int32(len(p.setups)), append(p.setups, s)
		}
		added = append(added, tradeOf(t, setups[s], p.book))
	}
	if len(written)+len(added) > 0 {
		p.revise(written, added)
	}
	return true
}

func indexOf(setups []setup) map[setup]int32 {
	index := make(map[setup]int32, len(setups))
	for i, s := range setups {
		index[s] = int32(i)
	}
	return index
}

// revise drops the trades whose ids are in written, and merges in added, which must be sorted. It builds a new
// slice unless the change is only an append.
func (j *journal) revise(written map[string]bool, added []trade) {
	trades := j.trades
	stale := func(t trade) bool { return written[t.id] }
	onTheEnd := len(trades) == 0 || len(added) == 0 || inClosingOrder(trades[len(trades)-1], added[0]) < 0
	if onTheEnd && !slices.ContainsFunc(trades, stale) {
		j.trades = append(j.trades, added...)
		return
	}
	merged := make([]trade, 0, len(trades)+len(added))
	for _, t := range trades {
		for len(added) > 0 && inClosingOrder(added[0], t) < 0 {
			merged, added = append(merged, added[0]), added[1:]
		}
		if !stale(t) {
			merged = append(merged, t)
		}
	}
	merged = append(merged, added...)
	j.trades, j.kept = merged, new(atomic.Pointer[keptInsights])
}

// Bytes estimates the memory that is held, including ids and names.
func (p *projection) Bytes() int64 {
	const tradeBytes, setupBytes = 193, 200
	return int64(tradeBytes*cap(p.trades) + setupBytes*len(p.setups))
}
