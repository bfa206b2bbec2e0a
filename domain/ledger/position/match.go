package position

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// sameInstant allows for the difference between two correct clocks. nearby allows for an agent that reports a fill without its time.
	sameInstant, nearby = 2 * time.Second, 5 * time.Minute
	// doubtful covers a time that was read in the wrong zone.
	doubtful = 26 * time.Hour
	// reach is how far apart two reports with one id may be: a fill may be reported after a weekend.
	reach = 4 * 24 * time.Hour
	// mostCandidates bounds the search among fills that are all alike.
	mostCandidates = 256
)

// Two prices within the fraction roundedPrice differ only by rounding. Within doubtfulPrice, they may still be of one fill.
var roundedPrice, doubtfulPrice = lots.RoundedPrice, decimal.New(1, -2)

// Doubt is a claim and a statement's fill that may be one fill.
type Doubt struct{ Claim, Confirmed *Report }

// matcher finds which claims are which confirmed fills. Its result does not depend on which of them came first.
type matcher struct {
	zone *time.Location
	// Each list has one report of each fill that is still free, in order of time.
	claims, confirmed []*Report

	// links maps each matched FillID to the one that replaces it. The oldest id is kept, so that its trade is kept too.
	links map[string]string
	// joined has every report that was matched.
	joined []*Report
	echoes []*Report
}

// match links the reports that are surely one fill. Any that are already matched are ignored.
func match(book op.Book, reports []*Report) *matcher {
	var claims, rows []*Report
	for _, r := range reports {
		switch {
		case r.Matched:
		case r.isRow():
			rows = append(rows, r)
		default:
			claims = append(claims, r)
		}
	}
	return matchSides(book, claims, rows)
}

// newMatcher takes one report of each execution that stands.
func newMatcher(book op.Book, claims, confirmed []*Report) *matcher {
	seen := make(map[string]bool, len(claims)+len(confirmed))
	free := func(reports []*Report) (kept []*Report) {
		for _, r := range reports {
			if r.Kind == lots.Execution && !r.Voided && !seen[r.FillID] {
				seen[r.FillID], kept = true, append(kept, r)
			}
		}
		return kept
	}
	m := &matcher{zone: book.Zone, links: map[string]string{}, confirmed: free(confirmed), claims: free(claims)}
	if len(m.claims) == 0 || len(m.confirmed) == 0 {
		return &matcher{}
	}
	m.sort()
	return m
}

// matchSides links reports with those of a more trusted source. Any that are not executions are ignored.
func matchSides(book op.Book, claims, confirmed []*Report) *matcher {
	m := newMatcher(book, claims, confirmed)
	if len(m.claims) == 0 {
		return m
	}
	m.matchIDs()
	m.matchAlike(sameInstant, decimal.Zero)
	m.matchAlike(nearby, decimal.Zero)
	m.matchAlike(nearby, roundedPrice)
	m.matchParts(nearby)
	// A resting order may fill over hours.
	m.matchParts(doubtful)
	// Nobody can be asked to resolve a doubt during a delivery, so a feed's fills match more loosely.
	// Their quantity may also be net of a fee that was paid in the coin.
	m.pass(bySide, bySide, nearby, func(claim, confirmed *Report) bool {
		return confirmed.isFed() && samePrice(claim.Quantity, confirmed.Quantity, doubtfulPrice) && samePrice(claim.Price, confirmed.Price, doubtfulPrice)
	}, m.join)
	return m
}

func (m *matcher) sort() {
	for _, list := range [][]*Report{m.claims, m.confirmed} {
		slices.SortFunc(list, func(a, b *Report) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.ID, b.ID)) })
	}
}

func (m *matcher) matchIDs() {
	sized := func(r *Report, id string) string { return id + "\x00" + bySize(r) }
	for _, keys := range [][2]func(*Report) string{
		{func(r *Report) string { return sized(r, r.Ref) }, func(r *Report) string { return sized(r, cmp.Or(r.Ref, r.Serial)) }},
		{func(r *Report) string { return r.Ref + "\x00" + bySide(r) }, func(r *Report) string { return r.Ref + "\x00" + bySide(r) }},
	} {
		m.pass(keys[0], keys[1], reach, func(claim, confirmed *Report) bool {
			// A serial may only count the file's rows, so the price must agree too.
			return claim.Ref != "" && (confirmed.Ref != "" || samePrice(claim.Price, confirmed.Price, roundedPrice))
		}, m.join)
	}
}

func (m *matcher) matchAlike(within time.Duration, tolerance decimal.Decimal) {
	m.pass(bySize, bySize, within, func(claim, confirmed *Report) bool { return samePrice(claim.Price, confirmed.Price, tolerance) }, m.join)
}

// doubts pairs what is left by looser rules, and links those pairs if they are accepted.
func (m *matcher) doubts(accept bool) (doubts []Doubt) {
	note := func(claim, confirmed *Report) {
		if doubts = append(doubts, Doubt{claim, confirmed}); accept {
			m.join(claim, confirmed)
		}
	}
	for _, within := range []time.Duration{nearby, doubtful} {
		m.pass(bySize, bySize, within, func(claim, confirmed *Report) bool { return samePrice(claim.Price, confirmed.Price, doubtfulPrice) }, note)
	}
	m.pass(bySide, bySide, nearby, func(claim, confirmed *Report) bool { return samePrice(claim.Price, confirmed.Price, roundedPrice) }, note)
	m.pass(bySize, bySize, nearby, func(_, _ *Report) bool { return true }, note)
	return doubts
}

func bySide(r *Report) string { return r.Instrument + "\x00" + string(r.Direction()) }

func bySize(r *Report) string { return r.Instrument + "\x00" + r.Quantity.String() }

func samePrice(a, b, tolerance decimal.Decimal) bool {
	return a.Equal(b) || a.Sub(b).Abs().LessThanOrEqual(b.Abs().Mul(tolerance))
}

func indexBy(reports []*Report, key func(*Report) string) map[string][]*Report {
	index := map[string][]*Report{}
	for _, r := range reports {
		index[key(r)] = append(index[key(r)], r)
	}
	return index
}

// pass gives each claim the earliest free confirmed fill that has its key, is near enough and agrees.
func (m *matcher) pass(claimKey, confirmedKey func(*Report) string, within time.Duration, agree func(claim, confirmed *Report) bool, found func(claim, confirmed *Report)) {
	index, taken := indexBy(m.confirmed, confirmedKey), map[*Report]bool{}
	for _, claim := range m.claims {
		key := claimKey(claim)
		// Claims are in order, so what is taken or too early for this one is of no use to the rest.
		for len(index[key]) > 0 && (taken[index[key][0]] || m.end(index[key][0]).Before(claim.At.Add(-within))) {
			index[key] = index[key][1:]
		}
		for _, confirmed := range index[key][:min(len(index[key]), mostCandidates)] {
			if confirmed.At.After(m.end(claim).Add(within)) {
				break
			}
			if !taken[confirmed] && m.near(claim, confirmed, within) && agree(claim, confirmed) {
				taken[claim], taken[confirmed] = true, true
				found(claim, confirmed)
				break
			}
		}
	}
	m.drop(taken)
}

func (m *matcher) drop(taken map[*Report]bool) {
	isTaken := func(r *Report) bool { return taken[r] }
	m.claims, m.confirmed = slices.DeleteFunc(m.claims, isTaken), slices.DeleteFunc(m.confirmed, isTaken)
}

// end is the latest that a fill may have happened. One at midnight is taken to give only its day.
func (m *matcher) end(r *Report) time.Time {
	if local := r.At.In(m.zone); local.Hour()+local.Minute()+local.Second()+local.Nanosecond() == 0 {
		return local.AddDate(0, 0, 1)
	}
	return r.At
}

func (m *matcher) near(a, b *Report, within time.Duration) bool {
	return !a.At.After(m.end(b).Add(within)) && !b.At.After(m.end(a).Add(within))
}

// matchParts links an order that one side has whole and the other in consecutive parts, at the same mean price.
// The parts lie within some time of the whole, and one of them is nearby.
func (m *matcher) matchParts(within time.Duration) {
	taken := map[*Report]bool{}
	for side, sides := range [][2][]*Report{{m.claims, m.confirmed}, {m.confirmed, m.claims}} {
		index := indexBy(sides[1], bySide)
		for _, whole := range sides[0] {
			if parts := m.partsOf(whole, index[bySide(whole)], within, taken); parts != nil {
				taken[whole] = true
				for _, part := range parts {
					taken[part] = true
				}
				m.joinParts(whole, parts, side == 1)
			}
		}
	}
	m.drop(taken)
}

func (m *matcher) partsOf(whole *Report, others []*Report, within time.Duration, taken map[*Report]bool) (parts []*Report) {
	if taken[whole] {
		return nil
	}
	others = others[sort.Search(len(others), func(i int) bool { return !m.end(others[i]).Before(whole.At.Add(-within)) }):]
	var size, cost decimal.Decimal
	for _, part := range others[:min(len(others), mostCandidates)] {
		if taken[part] || !m.near(whole, part, within) {
			continue
		}
		parts, size, cost = append(parts, part), size.Add(part.Quantity), cost.Add(part.Quantity.Mul(part.Price))
		for size.Abs().GreaterThan(whole.Quantity.Abs()) {
			parts, size, cost = parts[1:], size.Sub(parts[0].Quantity), cost.Sub(parts[0].Quantity.Mul(parts[0].Price))
		}
		if size.Equal(whole.Quantity) && samePrice(cost, size.Mul(whole.Price), roundedPrice) &&
			slices.ContainsFunc(parts, func(part *Report) bool { return m.near(whole, part, nearby) }) {
			return parts
		}
	}
	return nil
}

// mayBeInParts reports whether one of some reports and one of others could be an order and a part of it.
// The other parts may be hours away, and are read only then.
func mayBeInParts(book op.Book, some, others []*Report) bool {
	m, index := matcher{zone: book.Zone}, indexBy(others, bySide)
	return slices.ContainsFunc(some, func(r *Report) bool {
		return slices.ContainsFunc(index[bySide(r)], func(other *Report) bool { return !r.Quantity.Equal(other.Quantity) && m.near(r, other, doubtful) })
	})
}

// aroundParts is the search for the other parts of some reports' orders. They must not be empty.
func aroundParts(reports []*Report) Near {
	near := around(reports)
	near.From, near.To = near.CloseFrom.Add(-doubtful), near.CloseTo.Add(doubtful)
	return near
}

// matchWithParts is [match]. If unmatched reports may be parts of one order, it reads more stored reports and matches again.
// counts says which of the stored rows may be parts.
func (s *Service) matchWithParts(ctx context.Context, book op.Book, set Set, fresh, stored []*Report, counts func(row *Report) bool) (*matcher, error) {
	m := match(book, slices.Concat(fresh, stored))
	if len(fresh) == 0 || !mayBeInParts(book, m.claims, m.confirmed) {
		return m, nil
	}
	near := aroundParts(fresh)
	readClaims, readRows := s.Store.Unmatched(ctx, set, false, near), s.Store.Unmatched(ctx, set, true, near)
	claims, err1 := readClaims()
	rows, err2 := readRows()
	rows = slices.DeleteFunc(rows, func(r *Report) bool { return !counts(r) })
	return match(book, slices.Concat(fresh, stored, claims, rows)), cmp.Or(err1, err2)
}

func (m *matcher) joinParts(whole *Report, parts []*Report, wholeIsTrusted bool) {
	if wholeIsTrusted {
		m.link(append(parts, whole)...)
		return
	}
	m.link(whole, parts[0])
	for _, part := range parts[1:] {
		echo := *whole
		echo.Fill = new(*whole.Fill)
		echo.ID, echo.FillID, echo.PairedAt = op.NewID("fill"), part.FillID, part.PairedAt
		echo.Key, echo.Quantity, echo.Fingerprint = echo.ID, decimal.Zero, nil
		m.echoes, m.joined = append(m.echoes, &echo), append(m.joined, part)
	}
}

func (m *matcher) join(claim, confirmed *Report) { m.link(claim, confirmed) }

func (m *matcher) link(reports ...*Report) {
	oldest := slices.MinFunc(reports, func(a, b *Report) int { return cmp.Compare(a.FillID, b.FillID) }).FillID
	for _, r := range reports {
		m.links[r.FillID] = oldest
	}
	m.joined = append(m.joined, reports...)
}

// amend adds the matches to an edit.
func (m *matcher) amend(e *edit) {
	if e.added = append(e.added, m.echoes...); e.links == nil {
		e.links = map[string]string{}
	}
	maps.Copy(e.links, m.links)
	for _, r := range m.joined {
		e.touch(r.Instrument, r.PairedAt)
	}
}

// rematch matches reports again after rows are removed or an alias changes.
// A claim that lost its row becomes a fill of its own, unless another row confirms it.
func rematch(book op.Book, reports []*Report) []*Report {
	reports = separateFed(reports)
	confirmedAs, taken := map[string]string{}, map[string]bool{}
	for _, r := range reports {
		if r.isRow() {
			confirmedAs[r.FillID], taken[r.FillID] = r.Instrument, true
		}
	}
	isAlone := func(r *Report) bool { return !r.isRow() && !r.isStop() && confirmedAs[r.FillID] != r.Instrument }
	reports = slices.DeleteFunc(reports, func(r *Report) bool { return r.isEcho() && isAlone(r) })
	for _, r := range reports {
		if isAlone(r) {
			if taken[r.FillID] {
				r.FillID = op.NewID("fill")
			}
			taken[r.FillID], r.Matched = true, false
		}
	}
	m := match(book, reports)
	for _, r := range reports {
		r.FillID = cmp.Or(m.links[r.FillID], r.FillID)
	}
	return append(reports, m.echoes...)
}

// around is the search for what could match some reports, which must not be empty.
func around(reports []*Report) Near {
	near := Near{Instruments: instrumentsOf(reports), CloseFrom: reports[0].At, CloseTo: reports[0].At}
	for _, r := range reports {
		if r.At.Before(near.CloseFrom) {
			near.CloseFrom = r.At
		}
		if r.At.After(near.CloseTo) {
			near.CloseTo = r.At
		}
	}
	near.From, near.To = near.CloseFrom.Add(-reach), near.CloseTo.Add(reach)
	near.CloseFrom, near.CloseTo = near.CloseFrom.Add(-nearby), near.CloseTo.Add(nearby)
	return near
}

func instrumentsOf(reports []*Report) (names []string) {
	seen := map[string]bool{}
	for _, r := range reports {
		if !seen[r.Instrument] {
			seen[r.Instrument], names = true, append(names, r.Instrument)
		}
	}
	return names
}
