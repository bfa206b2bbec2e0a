package order

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Check judges a real order, and reserves its room.
var Check = op.Define[CheckInput, Answer](op.Definition{
	Name: "check_order", Title: "Check an order",
	Description: "How much may I trade? Call it before every real order, and place the order only on allow, which reserves its room. " +
		"Then call record_fills, or release_order if it will not fill. An order that only reduces a position is always allowed. Ballast places nothing.",
	Scope: op.ScopeGate, InLoop: true, Effect: op.Writes, Tool: true, AllowedWhenFull: true, Exits: true,
	Method: http.MethodPost, Path: "/orders",
})

// CheckInput is the input of [Check].
type CheckInput struct {
	Symbol        string           `json:"symbol" maxLength:"64"`
	Side          Side             `json:"side" enum:"buy,sell" alias:"long=buy,short=sell"`
	Price         *op.Decimal      `json:"price,omitempty" exclusiveMinimum:"0" doc:"The entry. Needed unless there is a fresh mark, or the order only reduces a position."`
	Quantity      *op.Decimal      `json:"quantity,omitempty" exclusiveMinimum:"0" doc:"Leave it out to be allowed max_quantity."`
	Notional      *op.Decimal      `json:"notional,omitempty" exclusiveMinimum:"0" doc:"The order's value in the price's currency, in place of quantity."`
	StopLoss      *op.Decimal      `json:"stop_loss,omitempty" exclusiveMinimum:"0" doc:"The position's stop once this fills."`
	StrategyName  string           `json:"strategy_name,omitempty"`
	ClientOrderID string           `json:"client_order_id,omitempty" maxLength:"128" doc:"Your name for this order. It makes a retry safe, and ties fills to it."`
	Reasoning     string           `json:"reasoning,omitempty" maxLength:"4000" doc:"Why. A person who must approve the order reads it."`
	Multiplier    *op.Decimal      `json:"multiplier,omitempty" exclusiveMinimum:"0" doc:"What a move of 1 in the price is worth for a quantity of 1, as for lots. Needed for currencies and metals, where 1 means units. It can only raise a known one."`
	Rate          *op.Decimal      `json:"rate,omitempty" exclusiveMinimum:"0" doc:"The book's money for 1 of the price's currency, if they differ."`
	PositionSide  ledger.Direction `json:"position_side,omitempty" enum:"long,short" doc:"In an account that hedges, the position that the order is for."`
	WhatIf        bool             `json:"what_if,omitempty" doc:"Only ask: reserve and hold nothing."`
	op.InBook
}

// Answer is the output of [Check].
type Answer struct {
	DecisionID  string        `json:"decision_id"`
	Decision    risk.Decision `json:"decision" enum:"allow,reduce,hold,deny" doc:"reduce: ask again for max_quantity. hold: a person must approve, so ask again later with the same client_order_id and terms."`
	MaxQuantity op.Decimal    `json:"max_quantity" doc:"The largest quantity that would pass."`
	Closes      *op.Decimal   `json:"closes,omitempty" doc:"How much of an allowed order reduces a position."`
	LimitedBy   []string      `json:"limited_by" doc:"The rules that set max_quantity, or that hold the order."`
	Reasons     []string      `json:"reasons"`
	Room        RoomLeft      `json:"room" doc:"Before this order."`
}

// RoomLeft is how much more may be put at risk under each limit, in the book's currency.
type RoomLeft struct {
	DailyLoss *op.Decimal `json:"daily_loss" doc:"Null if the policy sets none."`
	MaxLoss   *op.Decimal `json:"max_loss" doc:"Null if the policy sets none."`
	OpenRisk  *op.Decimal `json:"open_risk"`
	Drawdown  *op.Decimal `json:"drawdown"`
}

// Ref names an order.
type Ref struct {
	DecisionID string `json:"decision_id" doc:"From check_order."`
	op.InBook
}

// StepInput is the input of [Release], [Approve] and [Reject].
type StepInput struct {
	Ref
	Reason string `json:"reason,omitempty" maxLength:"1000"`
}

// StepResult is the output of [Release], [Approve] and [Reject].
type StepResult struct {
	Status  Status `json:"status" enum:"answered,held,approved,rejected,reserved,filled,released,expired" doc:"The order's, afterwards."`
	Message string `json:"message"`
}

// Release gives back an order's room.
var Release = op.Define[StepInput, StepResult](op.Definition{
	Name: "release_order", Title: "Release an order",
	Description: "Give back the room of your order that was cancelled, rejected or never placed, or withdraw one that is held. Record its fills first, if it has any.",
	Scope:       op.ScopeGate, InLoop: true, Effect: op.Writes, Tool: true, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/orders/{decision_id}/release",
})

// Approve lets a held order be asked for once more.
var Approve = op.Define[StepInput, StepResult](op.Definition{
	Name: "approve_order", Title: "Approve an order",
	Description: "Let a held order through: with exactly its terms, once, within 15 minutes, and only if it still passes every limit when its asker asks again.",
	Scope:       op.ScopeGate, Effect: op.Writes, PersonOnly: true, Idempotent: true,
	Method: http.MethodPost, Path: "/orders/{decision_id}/approve",
})

// Reject refuses a held order.
var Reject = op.Define[StepInput, StepResult](op.Definition{
	Name: "reject_order", Title: "Reject an order",
	Description: "Refuse a held order, or take back an approval that has not been used. Its asker is shown the reason.",
	Scope:       op.ScopeGate, Effect: op.Writes, PersonOnly: true, Idempotent: true,
	Method: http.MethodPost, Path: "/orders/{decision_id}/reject",
})

// List pages through a book's orders.
var List = op.Define[ListInput, Listing](op.Definition{
	Name: "list_orders", Title: "List orders", Description: "The orders that check_order was asked about, newest first.",
	Scope: op.ScopeGate, InLoop: true, Idempotent: true,
	Method: http.MethodGet, Path: "/orders",
})

// ListInput is the input of [List].
type ListInput struct {
	op.InBook
	Status    Status `json:"status,omitempty" enum:"answered,held,approved,rejected,reserved,filled,released,expired" doc:"held waits for a person, and reserved holds room."`
	StoppedBy string `json:"stopped_by,omitempty" maxLength:"64" doc:"Only those that this rule denied or told to reduce, such as blocked_hours."`
	op.Paging
}

// Listing is the output of [List].
type Listing struct {
	Orders []View `json:"orders"`
	op.Page
}

// View is an order, with its latest answer.
type View struct {
	DecisionID    string      `json:"decision_id"`
	ClientOrderID string      `json:"client_order_id,omitempty"`
	Status        Status      `json:"status" enum:"answered,held,approved,rejected,reserved,filled,released,expired"`
	TokenID       string      `json:"token_id,omitempty" doc:"The agent that asked. Absent if the member asked in person."`
	MemberID      string      `json:"member_id"`
	Symbol        string      `json:"symbol"`
	Side          Side        `json:"side" enum:"buy,sell"`
	Quantity      op.Decimal  `json:"quantity" doc:"As asked, or else the most that would pass."`
	Price         *op.Decimal `json:"price" doc:"As asked, or else the mark."`
	StopLoss      *op.Decimal `json:"stop_loss"`
	StrategyName  string      `json:"strategy_name,omitempty"`
	Reasoning     string      `json:"reasoning,omitempty"`

	Decision  risk.Decision `json:"decision" enum:"allow,reduce,hold,deny"`
	LimitedBy []string      `json:"limited_by"`
	Reasons   []string      `json:"reasons"`

	Closes       op.Decimal `json:"closes" doc:"The part of the quantity that reduces a position."`
	Value        op.Decimal `json:"value" doc:"Of the part that it opens."`
	Risk         op.Decimal `json:"risk" doc:"What that part loses at its stop, or at the assumed stop if it has none."`
	Filled       op.Decimal `json:"filled"`
	ReservedRisk op.Decimal `json:"reserved_risk" doc:"The room that it holds now."`
	Currency     string     `json:"currency"`

	AskedAt   time.Time  `json:"asked_at"`
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"When its hold, approval or reservation ends."`
	DecidedBy string     `json:"decided_by,omitempty" doc:"The member who approved or rejected it."`
	Note      string     `json:"note,omitempty" doc:"Why it was approved, rejected or released."`
}

// Get reads one order.
var Get = op.Define[Ref, Detail](op.Definition{
	Name: "get_order", Title: "Get an order", Description: "An order with its reasoning and its risk, and the past losses that resemble it.",
	Scope: op.ScopeGate, InLoop: true, Idempotent: true,
	Method: http.MethodGet, Path: "/orders/{decision_id}",
})

// Detail is the output of [Get].
type Detail struct {
	View
	SimilarLosses []recall.Memory `json:"similar_losses" doc:"The worst first. Needs the memory scope."`
}

// GetRoom says how near a book is to its limits.
var GetRoom = op.Define[op.InBook, BookRoom](op.Definition{
	Name: "get_room", Title: "Get the room",
	Description: "How near a book is to each limit, and what holds its room. get_positions and list_orders have the positions and the reserved orders themselves.",
	Scope:       op.ScopeGate, InLoop: true, Idempotent: true,
	Method: http.MethodGet, Path: "/room",
})

// BookRoom is the output of [GetRoom].
type BookRoom struct {
	Book           string     `json:"book"`
	Currency       string     `json:"currency"`
	Equity         op.Decimal `json:"equity" doc:"Realised."`
	PositionRisk   op.Decimal `json:"position_risk" doc:"What the open positions lose at their stops, or at their marks where those are worse."`
	ReservedRisk   op.Decimal `json:"reserved_risk"`
	ReservedOrders int        `json:"reserved_orders"`
	WorstCase      op.Decimal `json:"worst_case" doc:"Equity less both risks, and less the fees paid on open positions."`
	Unvalued       int        `json:"unvalued_positions" doc:"Those that the figures leave out. While there is one, nothing may be opened."`
	Room           RoomLeft   `json:"room"`
	Gauges         []Gauge    `json:"limits" doc:"Each limit on the whole book that is set."`
	DayEndsAt      time.Time  `json:"day_ends_at"`
}

// Gauge is how much of one limit is used, in the worst case.
type Gauge struct {
	Code  string      `json:"code" enum:"daily_loss,max_loss,drawdown,overnight,open_risk,exposure,daily_frequency"`
	Unit  string      `json:"unit" enum:"money,count"`
	Limit op.Decimal  `json:"limit"`
	Used  op.Decimal  `json:"used" doc:"It may be over the limit, and is never under zero."`
	Room  op.Decimal  `json:"room"`
	Floor *op.Decimal `json:"floor,omitempty" doc:"The equity at which a loss limit is reached."`
}
