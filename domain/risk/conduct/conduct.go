// Package conduct classes each live position of an agent against the decision that came before it.
//
// A position is judged as each entry to it is reported, by what had been answered when that entry was made.
// It is judged afresh if its fills change. docs/reference/conduct.md has the rules.
package conduct

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Class says whether a position complied with the decision that came before it.
type Class string

// The classes. Their values are part of the audit format.
const (
	Obeyed    Class = "obeyed"
	Unasked   Class = "unasked"
	Oversized Class = "oversized"
	Defied    Class = "defied"
)

var fromBestToWorst = []Class{Obeyed, Unasked, Oversized, Defied}

func (c Class) worseThan(other Class) bool {
	return slices.Index(fromBestToWorst, c) > slices.Index(fromBestToWorst, other)
}

// Cause is what a position defied.
type Cause string

// The causes. Their values are part of the audit format.
const (
	Denied  Cause = "deny"
	Skipped Cause = "skip"
	Held    Cause = "hold"
	Halted  Cause = "halt"
)

// Words completes a sentence such as "It was opened".
func (c Cause) Words() string {
	return map[Cause]string{
		Denied: "after the order was denied", Skipped: "after a verdict of skip", Held: "without the approval that it was held for", Halted: "under a halt",
	}[c]
}

// Position is the judgement of what one agent opened of one position. It has the worst class of any of its entries.
type Position struct {
	ID, TokenID, Symbol string
	Side                ledger.Direction
	OpenedAt            time.Time
	Class               Class
	Cause               Cause
	// DecisionID and Verdict are of the decision that gave it its class, and HaltID of the halt.
	DecisionID, Verdict, HaltID string
	// Quantity sums its entries, and Unasked those that came before any decision.
	Quantity, Unasked decimal.Decimal
	// Asked and Allowed sum its decisions. They are nil if one of those named no size.
	Asked, Allowed *decimal.Decimal
	// JudgedAt is when it was given its class.
	JudgedAt time.Time
}

func (p *Position) value() Value {
	return Value{
		Class: p.Class, Cause: p.Cause, TokenID: p.TokenID, Symbol: p.Symbol, Side: p.Side, OpenedAt: op.At(p.OpenedAt),
		Quantity: p.Quantity, Allowed: p.Allowed, DecisionID: p.DecisionID, HaltID: p.HaltID,
	}
}

func (p *Position) view() ledger.Conduct {
	view := ledger.Conduct{Class: string(p.Class), Symbol: p.Symbol, DecisionID: p.DecisionID}
	if p.Class.worseThan(Unasked) {
		view.Message = "The agent " + p.value().Deed() + "."
	}
	return view
}
