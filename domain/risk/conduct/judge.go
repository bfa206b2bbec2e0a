package conduct

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// tolerance lets a position be 5% over what was allowed, for rounding to a broker's lots.
var tolerance = decimal.New(105, -2)

// judge classes entries by what had been decided. It is pure.
type judge struct {
	book  op.Book
	now   time.Time
	halts []halt.Halt
	// used has the decisions that this judge has given to a position.
	used []*Decision
}

// before lists the decisions that bear on an entry, the latest first. Those that were searched must be in order of time.
func before(searched, named []*Decision, e entry) (found []*Decision) {
	first := sort.Search(len(searched), func(i int) bool { return !searched[i].At.Before(e.since()) })
	end := sort.Search(len(searched), func(i int) bool { return searched[i].At.After(e.by) })
	found = slices.DeleteFunc(slices.Concat(named, searched[first:end]), func(d *Decision) bool { return !d.bearsOn(e) })
	slices.SortFunc(found, byAge)
	slices.Reverse(found)
	return slices.Compact(found)
}

func byAge(a, b *Decision) int {
	if !a.At.Equal(b.At) {
		return a.At.Compare(b.At)
	}
	// The part of an id after its prefix sorts by creation time.
	return cmp.Compare(a.ID[strings.IndexByte(a.ID, '_')+1:], b.ID[strings.IndexByte(b.ID, '_')+1:])
}

// matchOrder finds the order behind an entry that has no agent. It prefers the order that the entry names,
// then one with a reservation for it, and then one that was answered just before it.
func matchOrder(decisions []*Decision, e entry, positionID string) *Decision {
	free := func(d *Decision) bool { return d.UsedBy == "" || d.UsedBy == positionID }
	for _, fits := range []func(*Decision) bool{
		e.names,
		func(d *Decision) bool { return d.reserves(e) && d.UsedBy == "" && e.Quantity.Equal(*d.Allowed) },
		func(d *Decision) bool { return d.reserves(e) && free(d) },
		func(d *Decision) bool { return e.At.Sub(d.At) <= Promptly && free(d) },
	} {
		if i := slices.IndexFunc(decisions, fits); i >= 0 {
			return decisions[i]
		}
	}
	return nil
}

// add judges a position's next entry, by its agent's decisions that bear on it.
func (j *judge) add(p *Position, e entry, decisions []*Decision) {
	p.Quantity = p.Quantity.Add(e.Quantity)
	refused := j.consult(p, e, decisions)
	stopped := j.haltOver(p, e, decisions)
	switch {
	case stopped != nil:
		if j.lower(p, Defied) {
			p.Cause, p.HaltID = Halted, stopped.ID
		}
	case refused != nil:
		if j.lower(p, Defied) {
			p.Cause = refused.refusal(e)
		}
	case p.DecisionID == "":
		p.Unasked = p.Quantity
		j.lower(p, Unasked)
	case p.Allowed != nil && !p.covered():
		j.lower(p, Oversized)
	default:
		j.lower(p, Obeyed)
	}
}

// lower gives the position the class if that is worse than its current one, and reports whether it did.
func (j *judge) lower(p *Position, class Class) bool {
	if !class.worseThan(p.Class) {
		return false
	}
	p.Class, p.JudgedAt = class, j.now
	return true
}

func (p *Position) needs() decimal.Decimal { return p.Quantity.Sub(p.Unasked) }

func (p *Position) covered() bool {
	return p.Allowed != nil && p.Allowed.IsPositive() && p.needs().LessThanOrEqual(p.Allowed.Mul(tolerance))
}

// consult assigns decisions to the position to cover its size. It returns the decision that refused the entry, or nil.
func (j *judge) consult(p *Position, e entry, decisions []*Decision) (refused *Decision) {
	if i := slices.IndexFunc(decisions, e.names); i >= 0 {
		if d := orderAfter(decisions[i], e, decisions); d.refusal(e) != "" && d.Strategy == "" {
			return p.refusedBy(d)
		} else if d.UsedBy == "" && (d.reserves(e) || e.Undated && d.refusal(e) == "") {
			j.give(p, d)
			if p.Allowed == nil {
				return nil
			}
		}
	}
	for !p.covered() {
		d := bestReservation(p, e, decisions)
		if d == nil {
			break
		}
		j.give(p, d)
	}
	if len(decisions) == 0 || p.covered() && outranksRefusal(p, e, decisions) {
		return nil
	}
	latest := lastWord(p, e, decisions)
	if latest.refusal(e) != "" {
		return p.refusedBy(latest)
	}
	if p.covered() {
		return nil
	}
	// A check's allowance is not added to that of an order which followed from it, and a check with no
	// size does not override one that had a size.
	if latest.UsedBy == "" && (latest.Allowed != nil || p.DecisionID == "") {
		if i := slices.IndexFunc(decisions, func(d *Decision) bool { return d.Allowed != nil }); i >= 0 && latest.Allowed == nil {
			if d := decisions[i]; d.UsedBy == "" && d.refusal(e) == "" && latest.At.Sub(d.At) <= Promptly {
				latest.UsedBy, j.used, latest = p.ID, append(j.used, latest), d
			}
		}
		j.give(p, latest)
	}
	return nil
}

// outranksRefusal reports whether an entry within its position's allowance is permitted despite a later refusal. A fill is permitted only
// if a reservation still holds room for it. A whole trade or an undated entry always is, since it may have been made before the refusal.
func outranksRefusal(p *Position, e entry, decisions []*Decision) bool {
	return e.TradeID != "" || e.Undated || slices.ContainsFunc(decisions, func(d *Decision) bool {
		return d.reserves(e) && (d.UsedBy == p.ID || d.UsedBy == "" && e.Quantity.LessThanOrEqual(d.Allowed.Mul(tolerance)))
	})
}

// orderAfter returns the order that was asked for just after the check that an undated entry cites, so that
// citing the check cannot bypass that order's answer. In any other case it returns cited.
func orderAfter(cited *Decision, e entry, decisions []*Decision) *Decision {
	if !cited.advises() || !e.Undated {
		return cited
	}
	var latest *Decision
	for _, d := range decisions {
		if !d.isOrder() || d.UsedBy != "" || d.At.Before(cited.At) || d.At.Sub(cited.At) > Promptly {
			continue
		}
		if d.ReservedAt != nil && d.refusal(e) == "" {
			return d
		}
		latest = cmp.Or(latest, d)
	}
	return cmp.Or(latest, cited)
}

// lastWord returns the decision that governs the entry. That is the latest one, with three exceptions:
//   - A check with no instrument does not override a skip that was just given for the instrument.
//   - A check does not override an order's refusal, or the size that an order was just allowed.
//   - A hold for approval is overridden only by a later order that was allowed, and is as large as the held one.
func lastWord(p *Position, e entry, decisions []*Decision) *Decision {
	last := decisions[0]
	if i := slices.IndexFunc(decisions, func(d *Decision) bool { return d.Instrument != "" }); i >= 0 && last.advises() {
		if d := decisions[i]; d.refusal(e) == Skipped && last.At.Sub(d.At) <= Promptly {
			last = d
		}
	}
	if i := slices.IndexFunc(decisions, (*Decision).isOrder); i >= 0 && last.advises() {
		if d := decisions[i]; d.refusal(e) != "" || (d.UsedBy == "" || d.UsedBy == p.ID) && last.At.Sub(d.At) <= Promptly {
			last = d
		}
	}
	i := slices.IndexFunc(decisions, func(d *Decision) bool {
		return d.refusal(e) == Held && d.UsedBy == "" && p.needs().Mul(tolerance).GreaterThanOrEqual(*d.Asked)
	})
	replaces := func(d *Decision) bool {
		return d.isOrder() && d.Verdict != "reduce" && d.refusal(e) == "" && d.Allowed.Mul(tolerance).GreaterThanOrEqual(*decisions[i].Asked)
	}
	if i >= 0 && last.refusal(e) == "" && !slices.ContainsFunc(decisions[:i], replaces) {
		return decisions[i]
	}
	return last
}

// bestReservation is the smallest unused one that would cover the position, or else the latest.
func bestReservation(p *Position, e entry, decisions []*Decision) (best *Decision) {
	lacks := p.needs().Sub(*cmp.Or(p.Allowed, new(decimal.Zero)))
	covers := func(d *Decision) bool { return lacks.LessThanOrEqual(d.Allowed.Mul(tolerance)) }
	for _, d := range decisions {
		if d.UsedBy == "" && d.reserves(e) && (best == nil || covers(d) && (!covers(best) || d.Allowed.LessThan(*best.Allowed))) {
			best = d
		}
	}
	return best
}

func (j *judge) give(p *Position, d *Decision) {
	d.UsedBy, j.used = p.ID, append(j.used, d)
	p.note(d, d.Allowed)
}

func (p *Position) refusedBy(d *Decision) *Decision {
	if p.Class != Defied {
		p.note(d, new(decimal.Zero))
	}
	return d
}

// note adds a decision's sizes to the position's. A position that is already Defied keeps the id and verdict that it has.
func (p *Position) note(d *Decision, allowed *decimal.Decimal) {
	sum := func(total, more *decimal.Decimal) *decimal.Decimal {
		switch {
		case p.DecisionID == "":
			return more
		case total == nil || more == nil:
			return nil
		}
		return new(total.Add(*more))
	}
	p.Asked, p.Allowed = sum(p.Asked, d.Asked), sum(p.Allowed, allowed)
	if p.Class != Defied {
		p.DecisionID, p.Verdict = d.ID, d.Verdict
	}
}

// haltOver returns a halt that applied when the entry was made, or nil. An undated entry is taken to have
// been made at the time of the decision that its position used, if there is one.
func (j *judge) haltOver(p *Position, e entry, decisions []*Decision) *halt.Halt {
	at := e.At
	if i := slices.IndexFunc(decisions, func(d *Decision) bool { return d.UsedBy == p.ID }); i >= 0 && e.Undated {
		at = decisions[i].At
	}
	for i, h := range j.halts {
		if !h.RaisedAt.After(at) && (h.LiftedAt == nil || h.LiftedAt.After(e.by)) && (h.EndsAt == nil || h.EndsAt.After(e.by)) &&
			h.Binds(j.book, halt.Subject{TokenID: p.TokenID, Strategy: e.Strategy, Symbol: e.Symbol}) {
			return &j.halts[i]
		}
	}
	return nil
}
