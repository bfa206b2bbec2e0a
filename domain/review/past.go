package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// near is the share of a limit at which it counts as approached.
const near = 0.8

// past is a book's history up to the end of a week.
type past struct {
	book       op.Book
	start, end time.Time
	report.Recap
	// policies are the versions that were in force during the week, the earliest first.
	policies []risk.Policy
	// drawdownLimits are all that the book has had, the earliest first.
	drawdownLimits []DrawdownLimit
}

func (p past) has(at time.Time) bool { return !at.Before(p.start) && at.Before(p.end) }

// drawdownLimitAt is the limit that was in force. A trade from before the book was made has the present one.
func (p past) drawdownLimitAt(at time.Time) decimal.Decimal {
	fraction := p.book.DrawdownLimit
	for _, limit := range p.drawdownLimits {
		if !limit.SetAt.After(at) {
			fraction = limit.Fraction
		}
	}
	return fraction
}

func (p past) changes(halts []halt.Halt) (changes []Change) {
	add := func(at time.Time, format string, args ...any) {
		if p.has(at) {
			changes = append(changes, Change{at.UTC(), fmt.Sprintf(format, args...)})
		}
	}
	for i, policy := range p.policies[1:] {
		var parts []string
		for _, c := range policy.ChangesFrom(p.policies[i].Limits) {
			parts = append(parts, fmt.Sprintf("%s from %s to %s", c.Field, op.Clip(cmp.Or(c.From, "none"), 40), op.Clip(cmp.Or(c.To, "none"), 40)))
		}
		add(policy.SetAt, "The policy changed: %s.", strings.Join(parts, ", "))
	}
	for i := 1; i < len(p.drawdownLimits); i++ {
		if was, is := p.drawdownLimits[i-1], p.drawdownLimits[i]; !is.Fraction.Equal(was.Fraction) {
			add(is.SetAt, "The drawdown limit changed from %s%% to %s%%.", was.Fraction.Shift(2), is.Fraction.Shift(2))
		}
	}
	for _, h := range halts {
		what := h.What()
		add(h.RaisedAt, "Trading was halted for %s: %s.", what, strings.TrimRight(op.Clip(h.Reason, 120), "."))
		if h.LiftedAt != nil {
			add(*h.LiftedAt, "The halt of %s was lifted.", what)
		}
	}
	for _, e := range p.Entries {
		switch e.Adjustment {
		case ledger.Deposit, ledger.Withdrawal:
			add(e.At, "A %s of %s was made.", e.Adjustment, money(e.Amount, p.book.Currency))
		case ledger.PeakReset:
			add(e.At, "The peak was reset.")
		default:
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return a.At.Compare(b.At) })
	return changes
}

// approaches returns the equity at the end, and each limit that a trade of the week came near while it was in force.
func (p past) approaches() (op.Decimal, []Approach) {
	most := map[halt.Limit]Approach{}
	use := func(code halt.Limit, at time.Time, used float64) {
		if used >= near && used > most[code].Used {
			most[code] = Approach{code, ledger.Round(used), at.UTC()}
		}
	}
	state := p.Opening
	for _, e := range p.Entries {
		if state.Apply(e); e.Adjustment == "" && p.has(e.At) {
			use(halt.Drawdown, e.At, state.Drawdown()/p.drawdownLimitAt(e.At).InexactFloat64())
		}
	}
	for i, policy := range p.policies {
		until := p.end
		if i+1 < len(p.policies) {
			until = p.policies[i+1].SetAt
		}
		p.rehearse(policy, until, use)
	}
	var approaches []Approach
	for _, code := range []halt.Limit{halt.DailyLoss, halt.MaxLoss, halt.Drawdown} {
		if approach, found := most[code]; found {
			approaches = append(approaches, approach)
		}
	}
	return op.Dec(state.Equity), approaches
}

// rehearse follows one version's floors, and says how much of each limit the trades had used while it was in force.
func (p past) rehearse(policy risk.Policy, until time.Time, use func(halt.Limit, time.Time, float64)) {
	inForce := func(e ledger.Entry) bool {
		return e.Adjustment == "" && p.has(e.At) && !e.At.Before(policy.SetAt) && e.At.Before(until)
	}
	if policy.MaxDailyLoss == nil && policy.MaxLoss == nil || !slices.ContainsFunc(p.Entries, inForce) {
		return
	}
	// A day's floor needs only the equity as that day began.
	equity, entries := p.Opening.Equity, p.Entries
	if policy.MaxLoss != nil {
		equity, entries = p.book.StartingEquity, append(slices.Collect(p.Earlier), entries...)
	}
	rehearsal := halt.Rehearse(p.book, policy.Limits, equity)
	for _, e := range entries {
		if e.Adjustment != "" {
			rehearsal.MoveCash(ledger.Adjustment{Kind: e.Adjustment, Amount: e.Amount}.Signed())
			continue
		}
		if rehearsal.Close(e.At, e.Amount); !inForce(e) {
			continue
		}
		floors, _, _ := rehearsal.At(e.At)
		for code, limit := range map[halt.Limit]*decimal.Decimal{halt.DailyLoss: policy.MaxDailyLoss, halt.MaxLoss: policy.MaxLoss} {
			if limit != nil {
				use(code, e.At, floors.Of(code).Add(*limit).Sub(floors.Equity).Div(*limit).InexactFloat64())
			}
		}
	}
}
