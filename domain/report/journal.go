package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// journal is a book's standing trades, of every provenance, and its adjustments, each in order.
// Catching up never changes what an earlier journal holds, so a report reads one with no lock.
type journal struct {
	revision    int64
	trades      []trade
	setups      []setup
	adjustments []memory.Adjustment
}

// setup is what many trades have in common.
type setup struct {
	memory.Cell
	regime    string
	direction memory.Direction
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
	localClose, localOpen         localTime
	// setup is an index into the journal's.
	setup int32
	// dated means that the closing time was stated, and held that both entry and exit were.
	dated, hasEntry, held bool
}

func tradeOf(t memory.Trade, setup int32, zone *time.Location) trade {
	closed := t.ClosedAt()
	opened := *cmp.Or(t.EntryAt, t.Timestamp, &closed)
	if opened.After(closed) {
		opened = closed
	}
	kept := trade{
		id: t.ID, pnl: amountOf(t.PnL), setup: setup,
		closed: closed.UnixMicro(), opened: opened.UnixMicro(), localClose: localTimeOf(closed, zone), localOpen: localTimeOf(opened, zone),
		dated: t.ExitAt != nil || t.Timestamp != nil, hasEntry: t.EntryAt != nil, held: t.EntryAt != nil && t.ExitAt != nil,
		r: math.NaN(), lot: math.NaN(), excursion: math.NaN(), confidence: math.NaN(),
	}
	kept.result = kept.pnl.float()
	if r := t.R(); r != nil {
		kept.r = *r
	}
	if t.LotSize != nil && t.LotSize.IsPositive() {
		kept.lot = t.LotSize.InexactFloat64()
	}
	if t.MaxAdverseExcursion != nil {
		kept.excursion = math.Abs(t.MaxAdverseExcursion.InexactFloat64())
	}
	if t.Confidence != memory.UnstatedConfidence {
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
func (t *trade) follows(a memory.Adjustment) bool {
	return a.Compare(memory.Position{At: instant(t.closed), ID: t.id}) < 0
}

func instant(micros int64) time.Time { return time.UnixMicro(micros).UTC() }

// caughtUp is the journal with all that was written since. Only the latest journal of a book may be asked.
func (j journal) caughtUp(ctx context.Context, store Store, book op.Book) (journal, error) {
	adjustments, err := store.Adjustments(ctx, book.ID)
	if err != nil {
		return journal{}, err
	}
	// None is ever removed, so a shorter list is from an older snapshot than the trades are.
	if len(adjustments) > len(j.adjustments) {
		j.adjustments = adjustments
	}

	var added []trade
	var setups map[setup]int32
	written := map[string]bool{}
	err = store.EachWritten(ctx, book.ID, j.revision, func(t memory.Trade) {
		j.revision = max(j.revision, t.Revision)
		if len(j.trades) > 0 {
			written[t.ID] = true
		}
		if t.Voided {
			return
		}
		if setups == nil {
			setups = indexOf(j.setups)
		}
		s := setup{memory.Cell{Provenance: t.Provenance, Strategy: t.Strategy, Symbol: t.Symbol}, t.Regime, t.Direction}
		if _, known := setups[s]; !known {
			setups[s], j.setups = int32(len(j.setups)), append(j.setups, s)
		}
		added = append(added, tradeOf(t, setups[s], book.Zone))
	})
	if err != nil {
		return journal{}, err
	}
	if len(written)+len(added) > 0 {
		j.trades = revised(j.trades, written, added)
	}
	return j, nil
}

func indexOf(setups []setup) map[setup]int32 {
	index := make(map[setup]int32, len(setups))
	for i, s := range setups {
		index[s] = int32(i)
	}
	return index
}

// revised drops the trades that were written again, and takes in the added. It copies unless they only go on the end.
func revised(trades []trade, written map[string]bool, added []trade) []trade {
	slices.SortFunc(added, inClosingOrder)
	stale := func(t trade) bool { return written[t.id] }
	onTheEnd := len(trades) == 0 || len(added) == 0 || inClosingOrder(trades[len(trades)-1], added[0]) < 0
	if onTheEnd && !slices.ContainsFunc(trades, stale) {
		return append(trades, added...)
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
	return append(merged, added...)
}

// bytes estimates the memory held, with ids and names.
func (j journal) bytes() int64 {
	const emptyBytes, tradeBytes, otherBytes = 500, 160, 200
	return int64(emptyBytes + tradeBytes*cap(j.trades) + otherBytes*(len(j.setups)+len(j.adjustments)))
}
