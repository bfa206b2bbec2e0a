package pause

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
	"github.com/ballast-desk/ballast/domain/risk"
)

// The types of event. They, and the JSON of the values below, are a released
// format that a golden file pins. The subject of the last is the book.
const (
	IntentCaptured   = "intent.captured"
	IntentChecked    = "intent.checked"
	IntentHeld       = "intent.held"
	IntentSimulated  = "intent.simulated"
	CooldownStarted  = "intent.cooldown_started"
	CooldownRepeated = "intent.cooldown_repeated"
	StepRejected     = "intent.step_rejected"
	IntentFilled     = "intent.filled"
	IntentAbandoned  = "intent.abandoned"

	OrderQuestioned = "order.questioned"
)

// demoValue marks every event of a server that shortens cooldowns.
type demoValue struct {
	DemoCooldownSeconds int `json:"demo_cooldown_seconds,omitempty"`
}

func (s *Service) demo() demoValue { return demoValue{risk.Seconds(s.DemoCooldown)} }

// stepValue is the value of every intent's event: the whole intent after the step, and the step's evidence.
type stepValue struct {
	Intent    intentValue       `json:"intent"`
	Preflight *preflightValue   `json:"preflight,omitempty"`
	WhatIf    *risk.LimitsValue `json:"what_if,omitempty"`
	Rejection *rejectionValue   `json:"rejection,omitempty"`
	Fill      *fillValue        `json:"fill,omitempty"`
	demoValue
}

type intentValue struct {
	Status        Status           `json:"status"`
	Text          string           `json:"text"`
	Symbol        string           `json:"symbol"`
	Side          paper.Side       `json:"side"`
	Measure       sentence.Measure `json:"measure"`
	Amount        decimal.Decimal  `json:"amount"`
	Quantity      decimal.Decimal  `json:"quantity"`
	Price         decimal.Decimal  `json:"price"`
	Notional      decimal.Decimal  `json:"notional"`
	Currency      string           `json:"currency"`
	StopLoss      *decimal.Decimal `json:"stop_loss"`
	ReduceOnly    bool             `json:"reduce_only"`
	StrategyName  string           `json:"strategy_name"`
	Reasoning     string           `json:"reasoning"`
	PreflightID   string           `json:"preflight_id,omitempty"`
	HeldFor       []string         `json:"held_for,omitempty"`
	HoldUntil     *op.Instant      `json:"hold_until,omitempty"`
	Cooldown      *cooldownValue   `json:"cooldown,omitempty"`
	CreatedAt     op.Instant       `json:"created_at"`
	ExpiresAt     op.Instant       `json:"expires_at"`
	ClosedAt      *op.Instant      `json:"closed_at,omitempty"`
	AbandonReason string           `json:"abandon_reason,omitempty"`
}

type cooldownValue struct {
	StartedAt op.Instant `json:"started_at"`
	EndsAt    op.Instant `json:"ends_at"`
	Demo      bool       `json:"demo"`
}

func (i Intent) value(status Status) intentValue {
	value := intentValue{
		Status: status, Text: i.Text, Symbol: i.Order.Symbol, Side: i.Order.Side, Measure: i.Measure, Amount: i.Amount,
		Quantity: i.Order.Quantity, Price: i.Price, Notional: i.Notional, Currency: i.Currency, StopLoss: i.Order.Stop, ReduceOnly: i.ReduceOnly,
		StrategyName: i.Strategy, Reasoning: i.Reasoning, PreflightID: i.PreflightID, HeldFor: i.HeldFor, HoldUntil: op.OptionalAt(i.HoldUntil),
		CreatedAt: op.At(i.CreatedAt), ExpiresAt: op.At(i.ExpiresAt), ClosedAt: op.OptionalAt(i.ClosedAt), AbandonReason: i.AbandonReason,
	}
	if c := i.Cooldown; c != nil {
		value.Cooldown = &cooldownValue{StartedAt: op.At(c.StartedAt), EndsAt: op.At(c.EndsAt), Demo: c.Demo}
	}
	return value
}

type preflightValue struct {
	PreflightID   string          `json:"preflight_id"`
	PolicyVersion int             `json:"policy_version"`
	Passed        bool            `json:"passed"`
	Rules         []ruleValue     `json:"rules"`
	Price         decimal.Decimal `json:"price"`
	Equity        decimal.Decimal `json:"equity"`
	Held          decimal.Decimal `json:"held"`
}

type ruleValue struct {
	Code    string           `json:"code"`
	Passed  bool             `json:"passed"`
	Limit   decimal.Decimal  `json:"limit"`
	Actual  *decimal.Decimal `json:"actual"`
	Unit    string           `json:"unit"`
	Message string           `json:"message"`
}

func (p Preflight) value() *preflightValue {
	value := &preflightValue{PreflightID: p.ID, PolicyVersion: p.PolicyVersion, Passed: p.passed(), Price: p.Price, Equity: p.Equity, Held: p.Held}
	for _, rule := range p.Rules {
		value.Rules = append(value.Rules, ruleValue(rule))
	}
	return value
}

// rejectionValue holds the preflight and the phrase as they were sent.
type rejectionValue struct {
	Operation        string  `json:"operation"`
	Reason           Reason  `json:"reason"`
	PreflightID      string  `json:"preflight_id,omitempty"`
	Phrase           *string `json:"phrase,omitempty"`
	RemainingSeconds int     `json:"remaining_seconds,omitempty"`
}

type fillValue struct {
	FillID           string           `json:"fill_id"`
	Number           int              `json:"number"`
	Symbol           string           `json:"symbol"`
	Side             paper.Side       `json:"side"`
	Quantity         decimal.Decimal  `json:"quantity"`
	Price            decimal.Decimal  `json:"price"`
	PriceSource      string           `json:"price_source"`
	Currency         string           `json:"currency"`
	RealizedPnL      *decimal.Decimal `json:"realized_pnl"`
	Overridden       []string         `json:"overridden"`
	TradeID          string           `json:"trade_id,omitempty"`
	PositionAfter    decimal.Decimal  `json:"position_after"`
	CashAfter        decimal.Decimal  `json:"cash_after"`
	RealMoneyEnabled bool             `json:"real_money_enabled"`
}

func (f Fill) value(position, cash decimal.Decimal) fillValue {
	return fillValue{
		FillID: f.ID, Number: f.Number, Symbol: f.Symbol, Side: f.Side, Quantity: f.Quantity, Price: f.Price, PriceSource: paper.Source,
		Currency: f.Currency, RealizedPnL: f.Realized, Overridden: f.Overridden, TradeID: f.TradeID, PositionAfter: position, CashAfter: cash,
	}
}

type questionValue struct {
	Text     string         `json:"text"`
	Reason   sentence.Doubt `json:"reason"`
	Question string         `json:"question"`
	demoValue
}
