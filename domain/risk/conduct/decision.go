package conduct

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

const (
	// lifetime is how long a verdict applies to the positions that its agent opens.
	lifetime = 24 * time.Hour
	// longestHold is how far before its exit to search for the decision behind a trade that gives no entry time.
	longestHold = 30 * 24 * time.Hour
	// Promptly is how soon one step of a decision follows another.
	Promptly = 15 * time.Minute
	// brokerClock is how far a broker's clock may be behind the server's.
	brokerClock = 2 * time.Second
)

// Decision is an answer of check_order, or the verdict of a check or brief.
type Decision struct {
	ID, TokenID, ClientOrderID string
	// A check may leave Instrument and Side empty. An order leaves Strategy empty, since it applies whatever strategy the fill names.
	Instrument, Strategy string
	Side                 ledger.Direction
	At                   time.Time
	// Verdict is allow, reduce, hold or deny for an order, and full, reduced or skip for a check.
	Verdict string
	// Asked and Allowed are of what would be opened. They are nil if a check was given no size.
	Asked, Allowed *decimal.Decimal
	// These are an order's steps. Each is nil until it is taken. A release or a rejection ends the order.
	Approvals           []time.Time
	ReservedAt, EndedAt *time.Time
	ExpiresAt           time.Time
	Rejected            bool
	// UsedBy is the id of the position that has used up this decision, if any.
	UsedBy string
}

// entry is an opening, with the latest time at which it can have been made.
type entry struct {
	ledger.Opening
	by time.Time
}

func newEntry(book op.Book, now time.Time, o ledger.Opening) entry {
	e, local := entry{o, o.At}, o.At.In(book.Zone)
	e.Symbol = book.Instrument(o.Symbol).Name
	switch {
	case local.Hour()+local.Minute()+local.Second()+local.Nanosecond() == 0:
		e.by, e.Undated = local.AddDate(0, 0, 1), true
	case o.Confirmed && local.Second()+local.Nanosecond() == 0:
		e.by = o.At.Add(time.Minute - time.Microsecond)
	case o.Confirmed:
		e.by = o.At.Add(brokerClock)
	case local.Nanosecond() == 0:
		e.by = o.At.Add(time.Second - time.Microsecond)
	}
	if e.by.After(now) {
		e.by = now
	}
	if e.At.After(now) {
		e.At = now
	}
	return e
}

// since is the time of the earliest decision that may bear on the entry without being named by it.
func (e entry) since() time.Time {
	if e.Undated {
		return e.At.Add(-longestHold)
	}
	return e.At.Add(-2 * lifetime) // a held order may be reserved or rejected a day after it was asked for
}

func (e entry) names(d *Decision) bool {
	return e.DecisionID == d.ID || e.OrderID != "" && (e.OrderID == d.ID || e.OrderID == d.ClientOrderID)
}

func (e entry) follows(step *time.Time) bool { return step != nil && !step.After(e.by) }

// bearsOn reports whether the decision came before the entry, and is about it.
func (d *Decision) bearsOn(e entry) bool {
	sameStrategy := strings.EqualFold(d.Strategy, e.Strategy)
	switch {
	case !e.follows(&d.At), d.Side != "" && d.Side != e.Side:
		return false
	case d.Instrument != "" && d.Instrument != e.Symbol:
		return false
	case d.Instrument == "" && !sameStrategy, d.Strategy != "" && e.Strategy != "" && !sameStrategy:
		return false
	case d.Asked != nil && d.Asked.IsZero() && d.Verdict != string(Denied):
		// An order that only closes is relevant only if the entry names it, which means that its fill opened a position after all.
		return e.names(d)
	case d.refusal(e) != "":
		return e.names(d) || e.At.Sub(d.At) <= lifetime || e.At.Before(d.ExpiresAt)
	case e.Undated:
		return true
	case d.ReservedAt != nil:
		return e.At.Before(d.ExpiresAt) && !d.endedBefore(e)
	default:
		return d.approves(e) || e.At.Sub(d.At) <= lifetime
	}
}

func (d *Decision) endedBefore(e entry) bool { return d.EndedAt != nil && d.EndedAt.Before(e.At) }

// approves reports whether a person's approval was valid when the entry was made. For an undated entry, the approval's expiry is ignored.
func (d *Decision) approves(e entry) bool {
	return slices.ContainsFunc(d.Approvals, func(at time.Time) bool {
		if e.Undated {
			return e.follows(&at) && !d.Rejected
		}
		return e.follows(&at) && e.At.Sub(at) < order.ApprovalLifetime && !d.endedBefore(e)
	})
}

// refusal is empty if the decision permitted something when the entry was made.
func (d *Decision) refusal(e entry) Cause {
	switch verdict := Cause(d.Verdict); {
	case verdict == Denied, verdict == Skipped:
		return verdict
	case e.follows(d.ReservedAt), d.approves(e):
		return ""
	case verdict == Held, d.ReservedAt != nil:
		return Held
	default:
		return ""
	}
}

// reserves reports whether the decision held a reservation for the entry. Later answers are about other orders, and do not cancel it.
func (d *Decision) reserves(e entry) bool {
	return d.ReservedAt != nil && d.refusal(e) == "" && (!e.Undated || d.EndedAt == nil && e.At.Before(d.ExpiresAt))
}

// advises reports whether the decision is a check's or a brief's, and permits something.
func (d *Decision) advises() bool { return d.Verdict == "full" || d.Verdict == "reduced" }

func (d *Decision) isOrder() bool { return !d.advises() && d.Verdict != string(Skipped) }
