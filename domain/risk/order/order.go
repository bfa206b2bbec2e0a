// Package order answers "how much may I trade?" for real orders, and reserves the room that it gives away.
// It only ever says yes or no: the asker places the order with its own broker.
//
// An order is judged and reserved under its book's lock, so two askers never spend the same room. The reservation lasts
// until fills take its place, it is released, or the trading day ends.
package order

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

const (
	// holdLifetime gives a person a day to get to a held order. A rejection stands for as long.
	holdLifetime = 24 * time.Hour
	// ApprovalLifetime is how long an approval may be used. After that, the person may no longer want the order.
	ApprovalLifetime = 15 * time.Minute
)

// Side is which way an order trades.
type Side string

// The sides. Their values are part of the audit format.
const (
	Buy  Side = "buy"
	Sell Side = "sell"
)

// opens is the side of the position that the order would open.
func (s Side) opens() ledger.Direction {
	if s == Sell {
		return ledger.Short
	}
	return ledger.Long
}

// Status is where an order stands.
type Status string

// The statuses. Their values are part of the audit format.
const (
	// Answered is an order that nothing can follow: a what-if, or one that was denied or told to reduce.
	Answered Status = "answered"
	Held     Status = "held"
	Approved Status = "approved"
	Rejected Status = "rejected"
	Reserved Status = "reserved"
	Filled   Status = "filled"
	Released Status = "released"
	// Expired is never stored. It follows from the time of an order that was held, approved or reserved.
	Expired Status = "expired"
)

// Terms are an order as it was asked for. An amount that was left out is zero. An approval covers exactly one value of them.
// They are hashed into the chain, so their JSON is a released format.
type Terms struct {
	Symbol       string           `json:"symbol"`
	Side         Side             `json:"side"`
	Quantity     decimal.Decimal  `json:"quantity,omitzero"`
	Notional     decimal.Decimal  `json:"notional,omitzero"`
	Price        decimal.Decimal  `json:"price,omitzero"`
	Stop         *decimal.Decimal `json:"stop_loss,omitzero"`
	Strategy     string           `json:"strategy_name,omitzero"`
	Multiplier   decimal.Decimal  `json:"multiplier,omitzero"`
	Rate         decimal.Decimal  `json:"rate,omitzero"`
	PositionSide ledger.Direction `json:"position_side,omitzero"`
}

// same ignores how the symbol and the numbers were spelled.
func (t Terms) same(book op.Book, other Terms) bool {
	sameStop := t.Stop == other.Stop || t.Stop != nil && other.Stop != nil && t.Stop.Equal(*other.Stop)
	return sameStop && book.Instrument(t.Symbol).Name == book.Instrument(other.Symbol).Name && t.Side == other.Side &&
		t.Quantity.Equal(other.Quantity) && t.Notional.Equal(other.Notional) && t.Price.Equal(other.Price) && t.Strategy == other.Strategy &&
		t.Multiplier.Equal(other.Multiplier) && t.Rate.Equal(other.Rate) && t.PositionSide == other.PositionSide
}

// Reply is what an asker is told.
type Reply struct {
	Decision           risk.Decision
	MaxQuantity        decimal.Decimal
	LimitedBy, Reasons []string
	Room               risk.Room
}

// Order is one order that was asked about, with its latest answer.
type Order struct {
	// ID is its decision_id, and ClientID its asker's own name for it, if it has one.
	ID, ClientID string
	// TokenID is the agent that asked. It is empty if the member asked in person.
	TokenID, MemberID string
	Terms             Terms
	Reasoning         string
	// Stage is the status after its last step.
	Stage Status

	// Instrument and Underlying are what the symbol meant when it was asked about.
	Instrument, Underlying string
	Reply
	// Price is the one that it was judged at, or zero if there was none.
	Price decimal.Decimal
	// Closes and Opens divide the quantity that was judged. Value and Risk are those of the part that it opens.
	Closes, Opens, Value, Risk decimal.Decimal
	// Filled is how much of that quantity fills have taken the place of.
	Filled decimal.Decimal
	// In a book that has a feed, Claimed is how much an agent says has filled, and ReleasedAt is when an agent
	// asked to release the order. The order stays reserved until the feed confirms either.
	Claimed    decimal.Decimal
	ReleasedAt *time.Time

	AskedAt time.Time
	// AllowedAt is nil until it is reserved. ExpiresAt ends its hold, its approval or its reservation.
	AllowedAt *time.Time
	ExpiresAt time.Time
	// Ordinal numbers its asker's allowed orders from 1, and is 0 for any other.
	Ordinal int
	// DecidedBy is the member who approved or rejected it, and Note the reason for that or for its release.
	DecidedBy, Note string
}

// Asker names whoever asks: an agent by its token, and a person by their membership, which outlasts a session.
func Asker(actor op.Actor) string {
	if actor.Kind == op.Agent {
		return actor.TokenID
	}
	return actor.MemberID
}

// Asker is the order's [Asker].
func (o Order) Asker() string {
	if o.TokenID != "" {
		return o.TokenID
	}
	return o.MemberID
}

func (o Order) status(now time.Time) Status {
	if (o.Stage == Held || o.Stage == Approved || o.Stage == Reserved) && !now.Before(o.ExpiresAt) {
		return Expired
	}
	return o.Stage
}

func (o Order) quantity() decimal.Decimal { return o.Closes.Add(o.Opens) }

func (o Order) hasFills() bool { return o.Filled.IsPositive() || o.Claimed.IsPositive() }

// Reservation is the room that an order still holds.
type Reservation struct{ Closes, Value, Risk decimal.Decimal }

// reservedPlaces is where a share of a reservation is rounded.
const reservedPlaces = 12

// Reservation is zero unless the order is reserved. Fills close first, as they do in the ledger.
func (o Order) Reservation() Reservation {
	if o.Stage != Reserved {
		return Reservation{}
	}
	closes := o.Closes
	if o.ReleasedAt != nil {
		closes = decimal.Min(closes, o.Claimed) // an order that was given up never stands in the way of an exit
	}
	r := Reservation{Closes: decimal.Max(closes.Sub(o.Filled), decimal.Zero), Value: o.Value, Risk: o.Risk}
	if opened := o.Filled.Sub(o.Closes); opened.IsPositive() {
		left := o.Opens.Sub(opened)
		r.Value, r.Risk = o.Value.Mul(left).DivRound(o.Opens, reservedPlaces), o.Risk.Mul(left).DivRound(o.Opens, reservedPlaces)
	}
	return r
}
