package position

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// FeedKind starts the id of every feed. That tells its reports from a file's.
const FeedKind = "feed"

// Delivery is what a feed says at one time.
type Delivery struct {
	FeedID     string
	Provenance ledger.Provenance
	// Since is when the feed was made. Fills from before then are history, and are judged as an import is.
	Since   time.Time
	Entries []Entry
	Stops   []StopInput
	Marks   []MarkInput
}

// Entry is a fill, or another entry of the ledger, as a feed tells of it.
// Its Key is the same whenever it is delivered, and by whichever of the book's feeds.
type Entry struct {
	lots.Fill
	// Path names it in errors.
	Path string
	// OrderID is the client_order_id, if the feed knows it.
	OrderID string
	// Traded is the size before a fee was taken out of it, or zero if none was.
	Traded decimal.Decimal
	// RatedFee is the part of Fee that needed an exchange rate, and that an earlier delivery may therefore have left out.
	RatedFee decimal.Decimal
	// Implied marks an entry that follows from another, and is not counted as one more.
	Implied bool
}

// Entry converts the input to a feed's entry.
func (in FillInput) Entry(call *op.Call, index int) (Entry, error) {
	c, err := in.claim(call, "", index)
	if err != nil {
		return Entry{}, err
	}
	return Entry{Fill: *c.Fill, Path: c.path, OrderID: c.OrderID}, nil
}

// RecordFeed stores a delivery's new entries as confirmed. Each counts once with any claim or row of a file
// that tells of the same fill. The caller holds the book's lock.
func (s *Service) RecordFeed(ctx context.Context, call *op.Call, d Delivery) (Recorded, error) {
	b, err := d.batch(call)
	if err != nil {
		return Recorded{}, err
	}
	stored, err := s.Store.Delivered(ctx, call.Book.ID, b.keys())()
	b.findLateFees(stored)
	if err := cmp.Or(err, b.dropDuplicates(stored)); err != nil {
		return Recorded{}, err
	}
	if err := s.dropRedelivered(ctx, b, d.FeedID); err != nil {
		return Recorded{}, err
	}
	b.history = slices.ContainsFunc(slices.Concat(b.fills, b.lateFees), func(c claim) bool { return c.At.Before(d.Since) })

	standing, settle := s.standing(ctx, call.Book, b.set, b.instruments()), s.settling(ctx, call, b)
	e := &edit{added: reportsOf(b.fills), marks: b.marks}
	b.chargeLateFees(e)
	if err := s.matchDelivery(ctx, call.Book, b, e); err != nil {
		return Recorded{}, err
	}
	now, err := standing()
	if err == nil {
		err = s.refuseNamesakes(ctx, call, b, e)
	}
	if err == nil {
		err = s.complete(ctx, call, b, now.withoutHearsay(), settle)
	}
	if err != nil {
		return Recorded{}, err
	}
	return s.record(ctx, call, b, now, e)
}

func (d Delivery) batch(call *op.Call) (*batch, error) {
	b := &batch{set: Set{call.Book.ID, d.Provenance}}
	// Brokers list the newest first, and reservations are taken in order.
	slices.SortStableFunc(d.Entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	for _, entry := range d.Entries {
		fill := entry.Fill
		fill.Symbol, fill.At = instrument.Tidy(fill.Symbol), fill.At.UTC().Truncate(time.Microsecond)
		if err := cmp.Or(notAhead(call, entry.Path, fill.At), op.OneLine(entry.Path+".symbol", fill.Symbol), op.OneLine(entry.Path+".id", fill.Ref)); err != nil {
			return nil, err
		}
		fill.Key = fmt.Sprintf("%s:%.16x", FeedKind, digest(string(d.Provenance), fill.Key))
		fill.Account, fill.Confirmed = lots.AnyAccount, true
		r := newReport(call.Book, &fill)
		r.ImportID, r.AsOf, r.OrderID, r.Traded = d.FeedID, call.Now, entry.OrderID, entry.Traded
		if r.Kind == lots.Execution {
			// A fee or a time may be stated differently later. That does not make it another fill.
			r.Fingerprint = digest(r.Symbol, string(r.Direction()), r.Size().String(), r.Price.String())
		}
		b.fills = append(b.fills, claim{Report: r, path: entry.Path, implied: entry.Implied, ratedFee: entry.RatedFee})
	}
	return b, b.addPrices(call, d.Stops, d.Marks)
}

// findLateFees notes the fees that the batch's fills were stored without, since they had no rate.
func (b *batch) findLateFees(stored []*Report) {
	byKey := make(map[string]*Report, len(stored))
	for _, r := range stored {
		if !r.isEcho() {
			byKey[r.Key] = r
		}
	}
	for _, c := range b.fills {
		if was := byKey[c.Key]; was != nil && !c.ratedFee.IsZero() && was.Fee.Equal(c.Fee.Sub(c.ratedFee)) {
			charge := &lots.Fill{Kind: lots.Charge, Ref: was.Ref, Symbol: was.Symbol, Side: was.Side, At: was.At, Fee: c.ratedFee}
			b.lateFees = append(b.lateFees, claim{Report: &Report{ID: was.ID, Fill: charge, Filing: was.Filing}})
			delete(byKey, c.Key)
		}
	}
}

// chargeLateFees adds each fee to its own report, as if it had come with it. A statement's fee for the fill then replaces it.
func (b *batch) chargeLateFees(e *edit) {
	fees := make(map[string]decimal.Decimal, len(b.lateFees))
	for _, c := range b.lateFees {
		fees[c.ID] = c.Fee
		e.touch(c.Instrument, c.PairedAt)
	}
	e.revise = func(reports []*Report) []*Report {
		for _, r := range reports {
			if fee, late := fees[r.ID]; late {
				r.Fee = r.Fee.Add(fee)
			}
		}
		return reports
	}
}

// dropRedelivered removes from the batch the fills that another feed has already delivered under the same broker id.
func (s *Service) dropRedelivered(ctx context.Context, b *batch, feedID string) error {
	if len(b.fills) == 0 {
		return nil
	}
	near := around(reportsOf(b.fills))
	stored, err := s.Store.Executions(ctx, b.set, near.Instruments, near.CloseFrom, near.CloseTo)()
	byID := func(r *Report) string { return r.Ref + "\x00" + bySide(r) }
	others := indexBy(slices.DeleteFunc(stored, func(r *Report) bool { return !r.isFed() || r.ImportID == feedID || r.Ref == "" }), byID)
	b.fills = slices.DeleteFunc(b.fills, func(c claim) bool {
		// One format may give the quantity less a fee that was paid in the coin.
		known := c.Kind == lots.Execution && slices.ContainsFunc(others[byID(c.Report)], func(r *Report) bool {
			return r.At.Sub(c.At).Abs() <= nearby && samePrice(r.Price, c.Price, roundedPrice) && samePrice(r.Quantity, c.Quantity, doubtfulPrice)
		})
		if known {
			b.duplicates++
		}
		return known
	})
	return err
}

func digest(parts ...string) []byte {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return sum[:]
}

// matchDelivery links the batch with the rows of files, and what is left of it with claims.
func (s *Service) matchDelivery(ctx context.Context, book op.Book, b *batch, e *edit) error {
	if len(b.fills) == 0 {
		return nil
	}
	fresh := reportsOf(b.fills)
	near := around(fresh)
	// A file may give only the day of a fill, or the time of another part, and an earlier delivery may have other parts of a claimed order.
	today, lately := near, near
	today.From, today.To, lately.From, lately.To = near.CloseFrom.Add(-doubtful), near.CloseTo.Add(doubtful), near.CloseFrom, near.CloseTo
	readFiles, readClaims, readParts := s.Store.Unshared(ctx, b.set, false, today), s.Store.Unmatched(ctx, b.set, false, near), s.Store.Unmatched(ctx, b.set, true, lately)
	files, err1 := readFiles()
	claims, err2 := readClaims()
	parts, err3 := readParts()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	fresh, err := s.joinEntries(ctx, book, b.set, e, fresh)
	if err != nil {
		return err
	}
	fresh = matchFeeds(book, fresh, files, e)
	isLinked := func(r *Report) bool { return e.links[r.FillID] != "" }
	// A statement may have as one order what the feed delivers in several.
	if files = slices.DeleteFunc(files, func(r *Report) bool { return !r.Confirmed || isLinked(r) }); mayBeInParts(book, fresh, files) {
		earlier, err := s.Store.Unshared(ctx, b.set, true, aroundParts(fresh))()
		if err != nil {
			return err
		}
		fresh = matchFeeds(book, fresh, slices.Concat(files, earlier), e)
	}
	isPart := func(r *Report) bool { return r.isFed() && !isLinked(r) }
	parts = slices.DeleteFunc(parts, func(r *Report) bool { return !isPart(r) })
	m, err := s.matchWithParts(ctx, book, b.set, fresh, slices.Concat(parts, claims), isPart)
	if err != nil {
		return err
	}
	m.amend(e)

	// A fill whose claim already counted has settled its reservation, and must not do so again.
	counted := map[string]bool{}
	for _, r := range m.joined {
		if !r.isRow() && !r.Hearsay {
			counted[e.links[r.FillID]] = true
		}
	}
	for i, c := range b.fills {
		b.fills[i].settled = counted[e.links[c.FillID]]
	}
	return nil
}

// matchFeeds links new rows with the stored rows of the other kind of source: a feed's with files', or a file's with
// feeds'. It returns the new rows that are left.
func matchFeeds(book op.Book, fresh, stored []*Report, e *edit) (rest []*Report) {
	if len(stored) == 0 {
		return fresh
	}
	var fed, confirmed, claimed []*Report
	for _, r := range slices.Concat(fresh, stored) {
		switch {
		case r.isFed():
			fed = append(fed, r)
		case r.Confirmed:
			confirmed = append(confirmed, r)
		default:
			claimed = append(claimed, r)
		}
	}
	joined := map[*Report]bool{}
	link := func(m *matcher) {
		m.amend(e)
		for _, r := range m.joined {
			joined[r] = true
		}
	}
	unjoined := func(reports []*Report) []*Report {
		return slices.DeleteFunc(slices.Clone(reports), func(r *Report) bool { return joined[r] })
	}
	link(matchSides(book, fed, confirmed))
	link(matchSides(book, claimed, unjoined(fed)))
	return unjoined(fresh)
}

// separateFed runs after files' rows are removed. It restores, as they were delivered, the feed's fills that a file had merged or split.
func separateFed(reports []*Report) []*Report {
	filed, taken := map[string]bool{}, map[string]bool{}
	for _, r := range reports {
		filed[r.FillID] = filed[r.FillID] || r.isRow() && !r.isFed()
	}
	return slices.DeleteFunc(reports, func(r *Report) bool {
		if !r.isFed() || filed[r.FillID] {
			return false
		}
		if taken[r.FillID] {
			r.FillID = op.NewID("fill")
		}
		taken[r.FillID] = true
		return r.isEcho()
	})
}
