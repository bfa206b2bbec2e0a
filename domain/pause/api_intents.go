package pause

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// ListIntents pages through a book's intents.
var ListIntents = op.Define[ListIntentsInput, IntentList](op.Definition{
	Name: "list_recent_intents", Title: "List recent intents", Description: "A book's intents, newest first.",
	Scope: op.ScopeGate, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/intents",
})

// ListIntentsInput is the input of [ListIntents].
type ListIntentsInput struct {
	Status Status `json:"status,omitempty" enum:"open,waiting,captured,passed,held,cooling,ready,filled,abandoned,expired" doc:"waiting is held, cooling or ready; open adds captured and passed."`
	op.InBook
	op.Paging
}

// IntentList is the output of [ListIntents].
type IntentList struct {
	Intents []IntentView `json:"intents"`
	op.Page
}

// IntentView is an intent as it now stands.
type IntentView struct {
	IntentID     string      `json:"intent_id"`
	Status       Status      `json:"status" enum:"captured,passed,held,cooling,ready,filled,abandoned,expired"`
	Text         string      `json:"text" doc:"Empty if the order was sent as arguments."`
	Symbol       string      `json:"symbol"`
	Side         paper.Side  `json:"side" enum:"buy,sell"`
	Quantity     op.Decimal  `json:"quantity"`
	Notional     op.Decimal  `json:"notional" doc:"At capture."`
	Price        op.Decimal  `json:"price" doc:"The mock price at capture."`
	PortfolioPct *op.Decimal `json:"portfolio_pct"`
	StopLoss     *op.Decimal `json:"stop_loss"`
	ReduceOnly   bool        `json:"reduce_only" doc:"The order was to close or cover, so it can never open a position."`
	Currency     string      `json:"currency"`
	StrategyName string      `json:"strategy_name"`
	Reasoning    string      `json:"reasoning"`

	PreflightID   string        `json:"preflight_id,omitempty" doc:"The latest that was not a what_if."`
	HeldFor       []string      `json:"held_for" doc:"The codes of the rules that first held it."`
	Cooldown      *CooldownView `json:"cooldown,omitempty"`
	CreatedAt     time.Time     `json:"created_at"`
	ExpiresAt     time.Time     `json:"expires_at"`
	ClosedAt      *time.Time    `json:"closed_at,omitempty" doc:"When it was filled or abandoned."`
	AbandonReason string        `json:"abandon_reason,omitempty"`
}

// CooldownView is a cooldown that has been started.
type CooldownView struct {
	StartedAt        time.Time `json:"started_at"`
	EndsAt           time.Time `json:"ends_at"`
	RemainingSeconds int       `json:"remaining_seconds"`
	Demo             bool      `json:"demo" doc:"The server was shortening cooldowns when it began."`
}

// PreflightView is one judgement of an intent.
type PreflightView struct {
	PreflightID   string     `json:"preflight_id"`
	PolicyVersion int        `json:"policy_version"`
	Passed        bool       `json:"passed"`
	Rules         []RuleView `json:"rules"`
	Price         op.Decimal `json:"price" doc:"The mock price that it used."`
	Equity        op.Decimal `json:"equity" doc:"The paper equity that it used."`
	RanAt         time.Time  `json:"ran_at"`
}

// RuleView is one rule's finding.
type RuleView struct {
	Code    string      `json:"code" doc:"position_size, concentration, exposure, stop_loss, daily_frequency, cooling_list and restated_order are always listed, and any other rule of the policy when it fails."`
	Passed  bool        `json:"passed"`
	Limit   op.Decimal  `json:"limit" doc:"For stop_loss, the price that the stop must be beyond."`
	Actual  *op.Decimal `json:"actual" doc:"Null if there is no stop, or no equity to take a share of."`
	Unit    string      `json:"unit" enum:"percent,price,count,seconds,money"`
	Message string      `json:"message"`
}

// GetIntent returns an intent with its evidence.
var GetIntent = op.Define[IntentRef, IntentDetail](op.Definition{
	Name: "get_intent", Title: "Get an intent", Description: "An intent with its latest preflight, its cooldown, its fill and its events.",
	Scope: op.ScopeGate, Idempotent: true, Staged: true,
	Method: http.MethodGet, Path: "/intents/{intent_id}",
})

// IntentDetail is the output of [GetIntent].
type IntentDetail struct {
	IntentView
	Preflight     *PreflightView `json:"preflight,omitempty"`
	PolicyChanged bool           `json:"policy_changed" doc:"The intent is open and its preflight is of an older policy, so it needs another."`
	Fill          *FillView      `json:"fill,omitempty"`
	Events        []EventView    `json:"events" doc:"Oldest first. The first says who captured it."`
}

// EventView is one event in an intent's life.
type EventView struct {
	Seq        int64        `json:"seq"`
	DataHash   string       `json:"data_hash"`
	Type       string       `json:"type"`
	RecordedAt time.Time    `json:"recorded_at"`
	ActorKind  op.ActorKind `json:"actor_kind"`
	MemberID   string       `json:"member_id"`
	TokenID    string       `json:"token_id"`
	Client     string       `json:"client"`
	Channel    op.Channel   `json:"channel"`
	Summary    string       `json:"summary"`
}

// ReviewDecision retells an intent from the audit chain.
var ReviewDecision = op.Define[ReviewInput, Review](op.Definition{
	Name: "review_decision", Title: "Review a decision",
	Description: "Retell what became of an intent, built only from its events in the audit chain, which it cites.",
	Scope:       op.ScopeGate, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/intent-review",
})

// ReviewInput is the input of [ReviewDecision].
type ReviewInput struct {
	IntentID string `json:"intent_id,omitempty" doc:"Defaults to the one that you, or the member whose token you hold, last acted on."`
	op.InBook
}

// Review is the output of [ReviewDecision].
type Review struct {
	IntentID         string      `json:"intent_id"`
	Outcome          Status      `json:"outcome" enum:"captured,passed,held,cooling,ready,filled,abandoned,expired"`
	Summary          string      `json:"summary"`
	HeldFor          []string    `json:"held_for" doc:"The codes of the rules that first held it."`
	Overridden       []string    `json:"overridden" doc:"The codes of the rules that a person overrode at the fill."`
	RejectedAttempts int         `json:"rejected_attempts"`
	EventIDs         []int64     `json:"event_ids" doc:"The seq of each event that the review was built from."`
	Events           []EventView `json:"events"`
}
