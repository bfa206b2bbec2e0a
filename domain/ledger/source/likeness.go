package source

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// nearTime is how far apart an agent's clock and a broker's may put one closing.
	nearTime = 15 * time.Minute
	// doubtfulTime covers a statement that was read in the wrong zone, or a claim that gives the wrong day.
	doubtfulTime = 36 * time.Hour
	day          = 24 * time.Hour
	// nearPrice is the share of a price that rounding or slippage explains, and doubtfulPrice one that they might.
	nearPrice, doubtfulPrice = 0.0005, 0.01
	// nearResult is the share by which two results may differ when there are no prices to compare.
	nearResult = 0.01
	// noise is the relative error of a sum of floats.
	noise = 1e-9
)

// likeness is an entry as matching sees it. A size or a price of zero is unknown.
type likeness struct {
	*entry
	lane
	position               string
	size, opening, closing float64
	net, gross             float64
	closed, opened         time.Time
	// when is the time in which it may have closed.
	when Period
	// anyMoment means that the time is of some moment in the trade, not necessarily its end.
	anyMoment bool
	taken     bool
}

// lane is a grouping key. Only entries in the same lane are matched by their figures or ids.
type lane struct {
	instrument string
	direction  ledger.Direction
	provenance ledger.Provenance
}

func (e *entry) likeness(book op.Book, f *ledger.Facts) *likeness {
	l := &likeness{
		entry: e, lane: lane{book.Instrument(f.Symbol).Name, f.Direction, f.Provenance}, position: f.PositionID,
		opening: f.EntryPrice.InexactFloat64(), closing: f.ExitPrice.InexactFloat64(), net: f.PnL.InexactFloat64(),
		closed: e.closedAt(f), when: e.closingTime(book.Zone, f), anyMoment: f.ExitAt == nil && f.Timestamp != nil,
	}
	if l.gross = l.net; f.Fees != nil {
		l.gross += f.Fees.InexactFloat64()
	}
	if f.LotSize != nil {
		l.size = f.LotSize.InexactFloat64()
	}
	if f.EntryAt != nil {
		l.opened = *f.EntryAt
	}
	return l
}

// closingTime is when the trade may have closed. A bare date means any time that day, and no date the day before it was recorded.
func (e *entry) closingTime(zone *time.Location, f *ledger.Facts) Period {
	at := e.closedAt(f)
	when := Period{at, at}
	switch {
	case f.ExitAt == nil && f.Timestamp == nil:
		when.From = at.Add(-day)
	case ledger.IsDate(at, zone):
		when.To = at.Add(day)
	}
	return when.widened(nearTime / 2)
}

// lifetime covers the trade from its opening to its latest possible closing, both as reported and as corrected.
func (e *entry) lifetime(zone *time.Location) (life Period) {
	for _, f := range slices.Compact([]*ledger.Facts{e.reported, e.corrected}) {
		if life = life.Union(e.closingTime(zone, f)); f.EntryAt != nil {
			life = life.Union(Period{*f.EntryAt, *f.EntryAt})
		}
	}
	return Period{life.From.Truncate(time.Microsecond).UTC(), life.To.Truncate(time.Microsecond).UTC()}
}

func within(share, a, b float64) bool { return math.Abs(a-b) <= share*max(math.Abs(a), math.Abs(b)) }

// mayBe reports whether nothing rules out that the two are one trade.
func (a *likeness) mayBe(b *likeness) bool {
	differ := func(x, y string) bool { return x != "" && y != "" && x != y }
	return !differ(a.token, b.token) && !differ(a.account, b.account) && !slices.Contains(a.ruling.Apart, b.key) && !slices.Contains(b.ruling.Apart, a.key)
}

func (a *likeness) sameSize(b *likeness) bool {
	return a.size == 0 || b.size == 0 || within(noise, a.size, b.size)
}

func (a *likeness) sameTime(b *likeness) bool {
	during := func(moment, trade *likeness) bool {
		return moment.anyMoment && !trade.opened.IsZero() && moment.when.overlaps(Period{trade.opened, trade.closed}.widened(nearTime/2))
	}
	return a.when.overlaps(b.when) || during(a, b) || during(b, a)
}

func (a *likeness) priced() bool { return a.opening != 0 || a.closing != 0 }

func (a *likeness) sameResult(b *likeness) bool {
	return within(nearResult, a.net, b.net) || within(nearResult, a.gross, b.gross)
}

// samePrices compares the entries and the exits. Where either has no prices, the results stand in for both.
func (a *likeness) samePrices(b *likeness, share float64) (opening, closing bool) {
	if !a.priced() || !b.priced() {
		return a.sameResult(b), a.sameResult(b)
	}
	return within(share, a.opening, b.opening), within(share, a.closing, b.closing)
}

// surely reports whether the figures leave no doubt that the two are one trade.
func (a *likeness) surely(b *likeness) bool {
	opening, closing := a.samePrices(b, nearPrice)
	return opening && closing && a.sameSize(b) && a.sameTime(b)
}

// resembles reports whether the two share anything, as a check on an id that may be a coincidence.
func (a *likeness) resembles(b *likeness) bool {
	opening, closing := a.samePrices(b, doubtfulPrice)
	return opening || closing || a.size != 0 && within(noise, a.size, b.size) && a.sameTime(b)
}

// doubt says what keeps two trades that look alike from matching. It is false if they do not look alike.
func (a *likeness) doubt(b *likeness) (differs string, alike bool) {
	opening, closing := a.samePrices(b, nearPrice)
	roughOpening, roughClosing := a.samePrices(b, doubtfulPrice)
	switch size, timely := a.sameSize(b), a.sameTime(b); {
	case a.surely(b):
		return "symbol", true
	case opening && closing && size:
		return "time", a.when.widened(doubtfulTime).overlaps(b.when)
	case opening && closing:
		return "size", timely
	default:
		return "price", size && timely && (opening || closing || roughOpening && roughClosing)
	}
}

// distance orders the candidates for a match, the likeliest first.
func (a *likeness) distance(b *likeness) float64 {
	d := a.closed.Sub(b.closed).Abs().Seconds() / nearTime.Seconds()
	if scale := math.Abs(a.opening) + math.Abs(a.closing); a.priced() && b.priced() {
		d += (math.Abs(a.opening-b.opening) + math.Abs(a.closing-b.closing)) / (scale * nearPrice)
	}
	return d
}

func byClosing(a, b *likeness) int {
	return cmp.Or(a.closed.Compare(b.closed), cmp.Compare(a.key, b.key))
}
