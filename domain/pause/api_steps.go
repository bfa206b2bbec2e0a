package pause

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Phrase is what a confirmation must say, exactly.
const Phrase = "CONFIRM PAPER ORDER"

// Capture turns a sentence, or typed arguments, into an intent.
var Capture = op.Define[CaptureInput, Captured](op.Definition{
	Name: "capture_trade_intent", Title: "Capture a trade intent",
	Description: "State a paper order before acting on it: as text, or as symbol, side and one amount. " +
		"Text that is not one clear order gets a question and no intent. Next, call run_preflight.",
	Scope: op.ScopeGate, Effect: op.Writes, Tool: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/intents",
})

// CaptureInput is the input of [Capture].
type CaptureInput struct {
	Text         string      `json:"text,omitempty" maxLength:"500" example:"Buy $500 of BTC with a stop at 50,000" doc:"One market order, in English."`
	Symbol       string      `json:"symbol,omitempty" maxLength:"64" doc:"A ticker, such as BTC."`
	Side         paper.Side  `json:"side,omitempty" enum:"buy,sell" alias:"long=buy,short=sell"`
	Quantity     *op.Decimal `json:"quantity,omitempty" exclusiveMinimum:"0" doc:"In units of the symbol."`
	Notional     *op.Decimal `json:"notional,omitempty" exclusiveMinimum:"0" doc:"In the book's currency."`
	PortfolioPct *op.Decimal `json:"portfolio_pct,omitempty" exclusiveMinimum:"0" maximum:"100" doc:"A share of paper equity: 10 is 10%."`
	StopLoss     *op.Decimal `json:"stop_loss,omitempty" exclusiveMinimum:"0" doc:"A price."`
	StrategyName string      `json:"strategy_name,omitempty"`
	Reasoning    string      `json:"reasoning,omitempty" maxLength:"4000" doc:"Why, for the person who may have to confirm it."`
	op.InBook
}

// Captured is a new intent, or a question that must be answered first.
type Captured struct {
	Status   Status `json:"status" enum:"captured,needs_clarification"`
	Message  string `json:"message" doc:"The order as it was understood, or the question."`
	Question string `json:"question,omitempty" doc:"What to settle before sending the order again."`
	Reason   string `json:"reason,omitempty" doc:"A stable code for the question, such as negation or missing_amount."`

	IntentID     string      `json:"intent_id,omitempty"`
	Symbol       string      `json:"symbol,omitempty"`
	Side         paper.Side  `json:"side,omitempty" enum:"buy,sell"`
	Quantity     *op.Decimal `json:"quantity"`
	Notional     *op.Decimal `json:"notional"`
	PortfolioPct *op.Decimal `json:"portfolio_pct" doc:"Null unless the order was stated so."`
	StopLoss     *op.Decimal `json:"stop_loss"`
	Price        *op.Decimal `json:"price" doc:"The mock price that sized the order."`
	Currency     string      `json:"currency"`
	ExpiresAt    *time.Time  `json:"expires_at"`
	op.Receipt
}

// IntentRef names an intent.
type IntentRef struct {
	IntentID string `json:"intent_id"`
	op.InBook
}

// Result is how a step ended.
type Result struct {
	IntentID     string `json:"intent_id"`
	Status       Status `json:"status" enum:"rejected,captured,passed,held,cooling,ready,filled,abandoned" doc:"rejected, or else the intent's status."`
	IntentStatus Status `json:"intent_status" enum:"captured,passed,held,cooling,ready,filled,abandoned,expired"`
	Reason       Reason `json:"reason" doc:"A stable code for a rejection, such as cooldown_running. Otherwise empty."`
	Message      string `json:"message" doc:"What happened, and what to do next."`
	op.Receipt
}

// RunPreflight judges an intent by its book's policy.
var RunPreflight = op.Define[PreflightInput, PreflightResult](op.Definition{
	Name: "run_preflight", Title: "Run a preflight",
	Description: "Check an intent against the book's policy, with each rule's limit and actual value. " +
		"A failure holds the intent for a cooldown and a person. With what_if, nothing is held or authorised.",
	Scope: op.ScopeGate, Effect: op.Writes, Tool: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/intents/{intent_id}/preflights",
})

// PreflightInput is the input of [RunPreflight].
type PreflightInput struct {
	IntentRef
	WhatIf *WhatIf `json:"what_if,omitempty" doc:"Other limits or another balance to try."`
}

// WhatIf replaces part of the policy or the account, for one answer.
type WhatIf struct {
	risk.LimitChanges
	Equity *op.Decimal `json:"equity,omitempty" exclusiveMinimum:"0" doc:"Paper equity, in the book's currency."`
}

// PreflightResult is the output of [RunPreflight]. A rejected one has no id and no rules.
type PreflightResult struct {
	Result
	PreflightID   string     `json:"preflight_id,omitempty"`
	Passed        bool       `json:"passed"`
	WhatIf        bool       `json:"what_if"`
	PolicyVersion int        `json:"policy_version,omitempty"`
	Rules         []RuleView `json:"rules"`
}

// StartCooldown starts a held intent's wait.
var StartCooldown = op.Define[CooldownInput, CooldownResult](op.Definition{
	Name: "start_cooldown", Title: "Start a cooldown",
	Description: "Start the wait that a held intent needs before a person may confirm it. The server sets its length; asking again only reports what is left.",
	Scope:       op.ScopeGate, Effect: op.Writes, Tool: true, Idempotent: true, Staged: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/intents/{intent_id}/cooldown",
})

// CooldownInput is the input of [StartCooldown].
type CooldownInput struct {
	IntentRef
	PreflightID string `json:"preflight_id" doc:"A preflight of this intent."`
}

// CooldownResult is the output of [StartCooldown].
type CooldownResult struct {
	Result
	EndsAt           *time.Time `json:"ends_at" doc:"Null if rejected."`
	RemainingSeconds *int       `json:"remaining_seconds" doc:"Null if rejected."`
	DemoCooldown     bool       `json:"demo_cooldown" doc:"The server was shortening cooldowns when this one began."`
}

// Confirm fills an intent on paper. The Runner requires only the gate scope, and the handler checks for
// confirm itself, so that an attempt without that scope is recorded as an event.
var Confirm = op.Define[ConfirmInput, ConfirmResult](op.Definition{
	Name: "confirm_paper_order", Title: "Confirm a paper order",
	Description: "Fill an intent in the paper ledger; no real money moves. One that passed needs the confirm scope. " +
		"One that was held needs a finished cooldown and a person. Every attempt is recorded.",
	Scope: op.ScopeGate, Effect: op.Writes, Tool: true, Staged: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/intents/{intent_id}/confirm",
})

// ConfirmInput is the input of [Confirm].
type ConfirmInput struct {
	IntentRef
	Phrase      string `json:"phrase" minLength:"0" doc:"Exactly CONFIRM PAPER ORDER. When you act for a person, pass on only what they typed."`
	PreflightID string `json:"preflight_id,omitempty" doc:"The preflight that you read. The order is rejected unless it is the intent's latest."`
}

// ConfirmResult is the output of [Confirm]. Its status is filled or rejected.
type ConfirmResult struct {
	Result
	RealMoneyEnabled bool           `json:"real_money_enabled" doc:"Always false."`
	RemainingSeconds *int           `json:"remaining_seconds,omitempty" doc:"Present while the cooldown runs."`
	Fill             *FillView      `json:"fill,omitempty"`
	Preflight        *PreflightView `json:"preflight,omitempty" doc:"The check at the fill, if it stopped the order."`
}

// Abandon drops an intent.
var Abandon = op.Define[AbandonInput, Result](op.Definition{
	Name: "abandon_intent", Title: "Abandon an intent",
	Description: "Drop an open intent. It stays on record, and its cooldown still binds the same order.",
	Scope:       op.ScopeGate, Effect: op.Writes, Tool: true, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/intents/{intent_id}/abandon",
})

// AbandonInput is the input of [Abandon].
type AbandonInput struct {
	IntentRef
	Reason string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept with the intent."`
}
