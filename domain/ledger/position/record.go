package position

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// batch is the claims of one call.
type batch struct {
	set          Set
	fills, stops []claim
	// lateFees are the charges that a feed adds to stored reports, each under the ID of its report.
	lateFees []claim
	marks    map[string]Mark
	// markValues are the marks as the event has them.
	markValues []markValue
	duplicates int
	// hearsay is set by [batch.doubt].
	// history means that the batch has fills from before its feed was made, so only the state that results is judged.
	hearsay, history bool
}

func reportsOf(claims []claim) []*Report {
	reports := make([]*Report, len(claims))
	for i, c := range claims {
		reports[i] = c.Report
	}
	return reports
}

func (b *batch) keys() []string {
	keys := make([]string, len(b.fills))
	for i, c := range b.fills {
		keys[i] = c.Key
	}
	return keys
}

func (b *batch) instruments() []string {
	names := instrumentsOf(reportsOf(slices.Concat(b.fills, b.stops)))
	for name := range b.marks {
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (in RecordFillsInput) batch(call *op.Call) (*batch, error) {
	switch count := len(in.Fills) + len(in.Stops) + len(in.Marks); {
	case count == 0:
		return nil, op.Invalid("fills", "is required, unless stops or marks are sent")
	case count > MaxEntries:
		return nil, op.Invalid("fills", "may hold at most %d items together with stops and marks; got %d", MaxEntries, count)
	}
	b := &batch{set: Set{call.Book.ID, in.Provenance}}
	for i, fill := range in.Fills {
		c, err := fill.claim(call, in.Provenance, i)
		if err != nil {
			return nil, err
		}
		b.fills = append(b.fills, c)
	}
	return b, b.addPrices(call, in.Stops, in.Marks)
}

func (b *batch) addPrices(call *op.Call, stops []StopInput, marks []MarkInput) error {
	b.marks = map[string]Mark{}
	for i, stop := range stops {
		b.stops = append(b.stops, stop.claim(call, i))
	}
	for i, posted := range marks {
		mark, err := posted.mark(call, i)
		if err != nil {
			return err
		}
		if !mark.At.Before(b.marks[mark.Instrument].At) {
			b.marks[mark.Instrument] = mark
		}
		b.markValues = append(b.markValues, markValue{instrument.Tidy(posted.Symbol), mark.Price, op.At(mark.At)})
	}
	return nil
}

func (s *Service) recordFills(ctx context.Context, call *op.Call, in RecordFillsInput) (Recorded, error) {
	b, err := in.batch(call)
	if err != nil {
		return Recorded{}, err
	}
	known, standing := s.Store.Claims(ctx, call.Book.ID, b.keys()), s.standing(ctx, call.Book, b.set, b.instruments())
	confirming, settle := s.rowsNear(ctx, b), s.settling(ctx, call, b)
	stored, err1 := known()
	now, err2 := standing()
	rows, err3 := confirming()
	if err := cmp.Or(err1, err2, err3, b.dropDuplicates(stored)); err != nil {
		return Recorded{}, err
	}
	if b.noteDelivered(call.Book, rows); isHearsay(call, in.Provenance) {
		b.doubt(now)
	}
	if err := s.complete(ctx, call, b, now, settle); err != nil {
		return Recorded{}, err
	}
	e := &edit{added: reportsOf(b.fills), marks: b.marks}
	if err := s.confirm(ctx, call.Book, b, e, rows); err != nil {
		return Recorded{}, err
	}
	if err := s.refuseNamesakes(ctx, call, b, e); err != nil {
		return Recorded{}, err
	}
	return s.record(ctx, call, b, now, e)
}

// RecordWithin records executions as they are, with the terms that they have, as part of another operation. Each needs a
// Key that is new to the book. They are matched with no statement. The caller holds the book's lock.
func (s *Service) RecordWithin(ctx context.Context, call *op.Call, provenance ledger.Provenance, fills ...lots.Fill) (Recorded, error) {
	b := &batch{set: Set{call.Book.ID, provenance}}
	for _, fill := range fills {
		b.fills = append(b.fills, claim{Report: newClaim(call, fill), path: "the fill"})
	}
	now, err := s.standing(ctx, call.Book, b.set, b.instruments())()
	if err != nil {
		return Recorded{}, err
	}
	return s.record(ctx, call, b, now, &edit{added: reportsOf(b.fills)})
}

// rowsNear reads the statements' fills that nobody has claimed, and that could be the batch's.
func (s *Service) rowsNear(ctx context.Context, b *batch) Pending[[]*Report] {
	if len(b.fills) == 0 {
		return func() ([]*Report, error) { return nil, nil }
	}
	near := around(reportsOf(b.fills))
	// A fill may be the last part of an order that a statement dates hours away, or only by its day.
	near.CloseFrom, near.CloseTo = near.CloseFrom.Add(-doubtful), near.CloseTo.Add(doubtful)
	for _, c := range b.fills {
		near.Quantities, near.Refs = append(near.Quantities, c.Quantity), append(near.Refs, c.Ref)
	}
	return s.Store.Unmatched(ctx, b.set, true, near)
}

// dropDuplicates leaves out the fills that are stored, or that come twice.
func (b *batch) dropDuplicates(stored []*Report) error {
	seen := make(map[string][]byte, len(b.fills))
	for _, r := range stored {
		seen[r.Key] = r.Fingerprint
	}
	fresh := b.fills[:0]
	for _, c := range b.fills {
		switch first, known := seen[c.Key]; {
		case !known:
			seen[c.Key], fresh = c.Fingerprint, append(fresh, c)
		case c.implied:
		case bytes.Equal(first, c.Fingerprint):
			b.duplicates++
		default:
			return &op.Error{Code: op.Conflict, Field: c.path + ".fill_id", Message: fmt.Sprintf(
				"%s.fill_id %q is already used with other content: send a new fill_id, or ask a person to void the stored fill", c.path, c.Ref)}
		}
	}
	b.fills = fresh
	return nil
}

func (s *Service) record(ctx context.Context, call *op.Call, b *batch, now *standing, e *edit) (Recorded, error) {
	b.anchorStops(now)
	if e.added = append(e.added, reportsOf(b.stops)...); len(e.added)+len(e.marks)+len(b.lateFees) == 0 {
		return Recorded{Duplicates: b.duplicates, Notes: b.notes(&Plan{})}, nil
	}
	plan, err := s.plan(ctx, call, b.set, e, now)
	if err == nil {
		err = b.checkStops(plan)
	}
	if err != nil {
		return Recorded{}, err
	}
	batchID := op.NewID("batch")
	plan.current = true
	trades, err := s.apply(ctx, call, plan, source.Cause{BatchID: batchID, Reason: "Fills were recorded that change how it was paired."})
	if err != nil {
		return Recorded{}, err
	}
	call.Record(op.Event{Type: audit.FillsRecorded, BookID: call.Book.ID, SubjectID: batchID, Value: b.value(call.Book, trades.commitment)})

	out := Recorded{Duplicates: b.duplicates, Notes: b.notes(plan)}
	for _, c := range b.fills {
		if !c.implied {
			out.Recorded++
		}
	}
	listed := map[string]bool{}
	for i := range plan.change.Put {
		if trade := trades.Trade(i); !trade.Voided && !listed[trade.ID] {
			listed[trade.ID] = true
			out.ClosedTrades = append(out.ClosedTrades, ClosedTrade{trade.ID, op.Dec(trade.PnL)})
		}
	}
	if b.set.Provenance != ledger.Live {
		return out, nil
	}
	positionOfTrade := make(map[string]string, len(plan.change.Put))
	for i := range plan.change.Put {
		positionOfTrade[trades.Trade(i).ID] = plan.change.Put[i].PositionID
	}
	s.Ledger.Referee().Closed(ctx, call.Book, positionOfTrade)
	move := trades.Move()
	move.Restated = b.history
	if err := s.Ledger.Moved(ctx, call, move); err != nil {
		return Recorded{}, err
	}
	out.Conduct, err = plan.judge()
	return out, err
}

// confirm matches the batch with rows that were imported before it.
func (s *Service) confirm(ctx context.Context, book op.Book, b *batch, e *edit, rows []*Report) error {
	if len(rows) == 0 || len(b.fills) == 0 {
		return nil
	}
	// Earlier claims may be other parts of the same order.
	near := around(e.added)
	near.From, near.To = near.CloseFrom, near.CloseTo
	earlier, err := s.Store.Unmatched(ctx, b.set, false, near)()
	if err != nil {
		return err
	}
	m, err := s.matchWithParts(ctx, book, b.set, e.added, slices.Concat(earlier, rows), func(*Report) bool { return true })
	m.amend(e)
	return err
}

// anchorStops attaches each move of a stop to the latest fill of its instrument, so that it stays after that fill even if
// a statement later changes the fill's time. It drops a move that is only a retry.
func (b *batch) anchorStops(now *standing) {
	latest, moves := map[string]*Report{}, map[string]bool{}
	for _, c := range b.fills {
		if last := cmp.Or(latest[c.Instrument], now.last[c.Instrument]); last == nil || !c.At.Before(last.PairedAt) {
			latest[c.Instrument] = c.Report
		}
		moves[c.Instrument] = true
	}
	b.stops = slices.DeleteFunc(b.stops, func(c claim) bool {
		if held := now.positions[c.Instrument]; !moves[c.Instrument] && len(held) == 1 && b.repeatsStop(c, &held[0]) {
			return true
		}
		moves[c.Instrument] = true
		if last := cmp.Or(latest[c.Instrument], now.last[c.Instrument]); last != nil && last.PairedAt.After(now.renamedAt[c.Instrument]) {
			c.FillID, c.PairedAt = last.FillID, last.PairedAt
		}
		return false
	})
}

// repeatsStop reports whether a move is a retry. Any other move to the stop that is set is kept, since a late fill may have changed it meanwhile.
func (b *batch) repeatsStop(c claim, p *Position) bool {
	const retryWindow = time.Minute
	same := cmp.Or(c.Side, p.Side) == p.Side && p.Stop != nil && p.Stop.Equal(*c.Stop)
	return same && (b.duplicates > 0 || c.At.Sub(p.StopMovedAt) < retryWindow)
}

// checkStops requires that each stop is for one open side, and records which.
func (b *batch) checkStops(plan *Plan) error {
	for _, c := range b.stops {
		var sides []ledger.Direction
		for _, p := range plan.rows.Positions {
			if p.Symbol == c.Instrument && cmp.Or(c.Side, p.Side) == p.Side && !slices.Contains(sides, p.Side) {
				sides = append(sides, p.Side)
			}
		}
		switch {
		case len(sides) == 0 && c.Side != "":
			return c.invalid("position_side", "must be a side that is open; there is no %s %s position in %s", b.set.Provenance, c.Side, c.Symbol)
		case len(sides) == 0:
			return c.invalid("symbol", "must have an open position; there is no %s one in %s", b.set.Provenance, c.Symbol)
		case len(sides) > 1:
			return c.invalid("position_side", "is required, since %s is open on both sides", c.Symbol)
		}
		c.Side = sides[0]
	}
	return nil
}

func (b *batch) notes(plan *Plan) (notes []string) {
	unmatched, opened := map[string]lots.Fill{}, map[string]bool{}
	for _, f := range plan.unmatched {
		unmatched[f.Key] = f
	}
	for _, lot := range plan.rows.Lots {
		opened[lot.Key] = true
	}
	for _, c := range b.fills {
		if rest, ok := unmatched[c.FillID]; ok && !rest.Quantity.IsZero() {
			notes = append(notes, fmt.Sprintf("%s closes %s of %s that no fill opened; it will be paired when that fill is recorded", c.path, rest.Quantity.Abs(), c.Symbol))
		}
		if c.Stop != nil && opened[c.FillID] && !lots.Protects(c.Direction(), *c.Stop, c.Price) {
			notes = append(notes, c.path+".stop_loss is not on the losing side of the price, so it was not set; send it in stops if it is meant")
		}
	}
	if b.hearsay {
		notes = append(notes, hearsayNote)
	}
	return notes
}

func (b *batch) value(book op.Book, trades audit.Commitment) recordedValue {
	value := recordedValue{Commitment: trades, Provenance: b.set.Provenance, Currency: book.Currency, Marks: b.markValues}
	for _, c := range slices.Concat(b.fills, b.lateFees) {
		value.Fills = append(value.Fills, c.value())
	}
	for _, c := range b.stops {
		value.Stops = append(value.Stops, stopValue{c.Symbol, c.Side, *c.Stop})
	}
	return value
}
