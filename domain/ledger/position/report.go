package position

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// Report is what one source says of one fill. Its Key is the fill's key in its file, or a claim's fill_id.
type Report struct {
	// ID sorts by arrival.
	ID string
	// ImportID is the import's id or the feed's, and is empty for a claim. AsOf is the time of its file's last fill, or when the claim was recorded.
	ImportID string
	AsOf     time.Time
	// OrderID is the client_order_id of a claim.
	OrderID string
	// Fingerprint identifies what a claim supplied, so that a retry is known.
	Fingerprint []byte
	// Traded is as in [Entry]. It is not stored.
	Traded decimal.Decimal
	// Fill is a file's own, and not a copy, since a large file's fills take hundreds of megabytes.
	*lots.Fill
	Filing
	// isNew means that this call made the report.
	isNew bool
}

// Filing is the part of a report that changes after it is stored.
type Filing struct {
	// FillID is shared by the reports of one fill. A move of a stop has that of the fill which it follows.
	FillID string
	// Instrument is the name that the book gives the symbol. It is empty until [Service.Adopt] has paired an upgraded row.
	Instrument string
	// PairedAt is the time that the fill counts at.
	PairedAt time.Time
	// Matched means that the fill has both a claim and a row of a file or a feed.
	Matched bool
	// Starts means that the instrument was flat before PairedAt, so pairing can start there.
	Starts bool
	// Voided means that a person voided the fill. Ended means that a statement's trade has closed a listed holding.
	Voided, Ended bool
	// Hearsay means that an agent reported it while the book had a feed. See [lots.Hearsay].
	Hearsay bool
}

func newReport(book op.Book, fill *lots.Fill) *Report {
	id := op.NewID("fill")
	return &Report{ID: id, Fill: fill, isNew: true, Filing: Filing{FillID: id, Instrument: book.Instrument(fill.Symbol).Name, PairedAt: fill.At}}
}

// isRow reports whether r comes from a file or a feed, rather than being a claim. A file's row is confirmed only if a person imported it.
func (r *Report) isRow() bool { return r.ImportID != "" }

func (r *Report) isFed() bool { return strings.HasPrefix(r.ImportID, FeedKind+"_") }

// trust ranks the rows of one fill. A statement ranks above a feed, since it is the broker's final record.
func (r *Report) trust() int {
	switch {
	case r.isFed():
		return 2
	case r.Confirmed:
		return 3
	case r.Hearsay:
		return 0
	default:
		return 1
	}
}

// Size is the unsigned quantity that was filled, before any fee was taken out of it.
func (r *Report) Size() decimal.Decimal { return decimal.Max(r.Traded, r.Quantity.Abs()) }

func (r *Report) isStop() bool { return r.Kind == lots.StopMove }

// mayPrecede reports whether a move of the stop that was reported at a time may have come after this fill, and have been meant for its position.
func (r *Report) mayPrecede(movedAt time.Time) bool {
	return r.At.Before(movedAt) && movedAt.Sub(r.At) <= reach
}

// isEcho reports whether r is a copy of a report with a quantity of zero.
// When an order was filled in parts, such a copy carries its strategy and notes to each part after the first.
func (r *Report) isEcho() bool { return r.Kind == lots.Execution && r.Quantity.IsZero() }

// fill is what all the reports of one fill come to. Its Key is their FillID, and its Symbol the instrument's name.
type fill struct {
	lots.Fill
	// base is the report that the figures come from. It is nil if the fill does not count, and only its stops do.
	base    *Report
	reports []*Report
	claimed bool
}

// order breaks ties between fills of one instant.
func (f *fill) order() string { return cmp.Or(f.base, f.reports[0]).ID }

// gather merges reports into fills, in the order that they pair in. It files each report under its fill's time.
func gather(book op.Book, reports []*Report) []*fill {
	slices.SortFunc(reports, func(a, b *Report) int { return cmp.Compare(a.ID, b.ID) })
	fills, byID := make([]*fill, 0, len(reports)), make(map[string]*fill, len(reports))
	for _, r := range reports {
		f := byID[r.FillID]
		if f == nil {
			f = &fill{}
			byID[r.FillID], fills = f, append(fills, f)
		}
		f.reports = append(f.reports, r)
	}
	for _, f := range fills {
		f.merge(book)
	}
	slices.SortFunc(fills, func(a, b *fill) int { return cmp.Or(lots.Compare(&a.Fill, &b.Fill), cmp.Compare(a.order(), b.order())) })
	return fills
}

// merge combines the fill's reports. The figures come from the row that outranks the others, the costs from the row that
// [compareCosts] ranks highest, and the strategy and notes from the claim. With no row, the claim gives them all.
func (f *fill) merge(book op.Book) {
	var claim, latest, fed *Report
	counts := true
	for _, r := range f.reports {
		switch {
		case r.isStop():
		case !r.isRow():
			claim, counts = cmp.Or(claim, r), counts && !r.Voided
		default:
			if counts = counts && !r.Voided && !r.Ended; f.base == nil || r.outranks(f.base, book.Zone) {
				f.base = r
			}
			if latest == nil || compareCosts(r, latest) >= 0 {
				latest = r
			}
			if r.isFed() {
				fed = cmp.Or(fed, r)
			}
			f.Line, f.Realized = max(f.Line, r.Line), cmp.Or(r.Realized, f.Realized)
		}
	}
	line, realized := f.Line, f.Realized
	if f.base = cmp.Or(f.base, claim); f.base != nil {
		f.Fill = *f.base.Fill
	} else {
		f.At = f.reports[0].PairedAt
	}
	f.Key, f.Symbol, f.Currency, f.Line, f.Realized = f.reports[0].FillID, f.reports[0].Instrument, "", line, realized
	f.NewSymbol, f.claimed = book.Instrument(f.NewSymbol).Name, claim != nil
	if latest != nil {
		f.Fee, f.Multiplier, f.Rate, f.Inverse, f.PairRate = latest.Fee, latest.Multiplier, latest.Rate, latest.Inverse, latest.PairRate
	}
	for _, r := range f.reports {
		if r.isRow() && !r.isFed() && !r.Hearsay {
			if f.Strategy == "" || f.Strategy == source.ImportedStrategy {
				f.Strategy = cmp.Or(r.Strategy, f.Strategy)
			}
			f.Note, f.Stop, f.claimed = cmp.Or(f.Note, r.Note), cmp.Or(f.Stop, r.Stop), f.claimed || !r.Confirmed
		}
	}
	if f.Kind == lots.Held {
		f.Stop = f.widestListedStop()
	}
	if claim != nil {
		f.takeClaim(claim)
	}
	if fed != nil {
		f.takeFeed(fed, claim)
	}
	if f.base != nil && f.base.Hearsay {
		// A rebate would offset the fees of other positions.
		f.Account, f.Fee = lots.Hearsay, decimal.Max(f.Fee, decimal.Zero)
	}
	for _, r := range f.reports {
		r.PairedAt, r.Matched, r.Starts = f.At, claim != nil && latest != nil, false
	}
	if !counts {
		f.base = nil
	}
}

// widestListedStop is the stop of a holding that several files list under one date. Any of them may be the latest, so
// the widest holds, and none if one has none.
func (f *fill) widestListedStop() *decimal.Decimal {
	stop := f.Stop
	for _, r := range f.reports {
		if stop == nil || r.Kind != lots.Held || r.trust() < f.base.trust() {
			continue
		}
		if r.Stop == nil || lots.Protects(f.Direction(), *r.Stop, *stop) {
			stop = r.Stop
		}
	}
	return stop
}

func (f *fill) takeClaim(claim *Report) {
	f.Strategy, f.Note, f.DecisionID, f.TokenID = cmp.Or(claim.Strategy, f.Strategy), cmp.Or(claim.Note, f.Note), claim.DecisionID, claim.TokenID
	if claim.Hearsay && !f.base.Hearsay {
		f.HeardStop = claim.Stop
		return
	}
	if f.Stop = cmp.Or(claim.Stop, f.Stop); f.Effect == lots.Either {
		f.Side = cmp.Or(f.Side, claim.Side)
	}
}

// takeFeed prefers the strategy, decision and token of the feed's report, which come from the order that it filled, to those of a claim.
// A claim could otherwise file a loss under another strategy.
func (f *fill) takeFeed(fed, claim *Report) {
	f.Strategy, f.Note = cmp.Or(fed.Strategy, f.Strategy), cmp.Or(f.Note, fed.Note)
	f.DecisionID, f.TokenID = cmp.Or(fed.DecisionID, f.DecisionID), cmp.Or(fed.TokenID, f.TokenID)
	if f.Fee.IsZero() && f.Quantity.Equal(fed.Quantity) {
		f.Fee = fed.Fee
	}
	if f.Fed = claim == nil || claim.Hearsay; f.Fed && fed.Stop != nil {
		f.Stop, f.StopAsked = fed.Stop, fed.TokenID != ""
	}
}

// outranks reports whether a row gives a fill's figures rather than an earlier one: the more trusted, and then a time over a date.
func (r *Report) outranks(earlier *Report, zone *time.Location) bool {
	if r.trust() != earlier.trust() {
		return r.trust() > earlier.trust()
	}
	return ledger.IsDate(earlier.At, zone) && !ledger.IsDate(r.At, zone)
}

// compareCosts ranks two rows as the source of a fill's costs: by trust, then by having a fee, and then by the later file.
// A platform may post fees days later.
func compareCosts(a, b *Report) int {
	return cmp.Or(cmp.Compare(a.trust(), b.trust()), cmp.Compare(a.Fee.Abs().Sign(), b.Fee.Abs().Sign()), a.AsOf.Compare(b.AsOf))
}

// mayPrecede needs all of the fill's reports to agree, since a statement may give only the day of a fill that a claim dates after the move.
func (f *fill) mayPrecede(movedAt time.Time) bool {
	return !slices.ContainsFunc(f.reports, func(r *Report) bool { return !r.isStop() && !r.mayPrecede(movedAt) })
}

// pair adds the fills to the holdings, each followed by the stops that were moved after it. It marks
// where pairing can start again. lastAt has the time of each instrument's entry before these.
func pair(holdings *lots.Holdings, fills []*fill, lastAt map[string]time.Time) {
	known := splitsOf(fills)
	// moved has the last move on each side of an instrument. Late fills may show that it was meant for the next position.
	moved := map[string]map[ledger.Direction]*lots.Fill{}
	for _, f := range fills {
		if f.base != nil {
			first := holdings.IsFlat(f.Symbol, "") && f.At.After(lastAt[f.Symbol])
			known.add(holdings, f)
			for _, move := range moved[f.Symbol] {
				if f.Kind == lots.Execution && f.mayPrecede(move.At) {
					holdings.CarryStop(move)
					first = false
				}
			}
			f.base.Starts, lastAt[f.Symbol] = first && !holdings.IsFlat(f.Symbol, ""), f.At
			if f.base.Starts || f.isSplit() {
				// Forget the earlier moves.
				// Pairing that restarts here would not see them, and after a split their prices are in the old units.
				delete(moved, f.Symbol)
			}
		}
		for _, r := range known.stopsAfter(holdings, f) {
			stop := *r.Fill
			if stop.Key, stop.Symbol = r.ID, r.Instrument; r.Hearsay {
				stop.Account = lots.Hearsay
			}
			holdings.Add(&stop)
			if moved[stop.Symbol] == nil {
				moved[stop.Symbol] = map[ledger.Direction]*lots.Fill{}
			}
			// Hearsay cannot take back a wider move.
			if was := moved[stop.Symbol][stop.Side]; was == nil || !r.Hearsay || !lots.Protects(stop.Side, *was.Stop, *stop.Stop) {
				moved[stop.Symbol][stop.Side] = &stop
			}
		}
	}
}
