package pause

// Status is where an intent is in its life.
type Status string

// The statuses of an intent. Ready and Expired are reached by time alone.
const (
	StatusCaptured  Status = "captured"
	StatusPassed    Status = "passed"
	StatusHeld      Status = "held"
	StatusCooling   Status = "cooling"
	StatusReady     Status = "ready"
	StatusFilled    Status = "filled"
	StatusAbandoned Status = "abandoned"
	StatusExpired   Status = "expired"
)

// The statuses of a call that did not take its step.
const (
	StatusRejected           Status = "rejected"
	StatusNeedsClarification Status = "needs_clarification"
)

// The groups of statuses that a listing may ask for.
const (
	// StatusWaiting is held, cooling or ready: all that needs a person.
	StatusWaiting Status = "waiting"
	// StatusOpen is all that may still be filled.
	StatusOpen Status = "open"
)

// Reason is why a step was rejected. Its values are part of the audit format.
type Reason string

// The reasons.
const (
	AlreadyFilled      Reason = "already_filled"
	AlreadyAbandoned   Reason = "already_abandoned"
	IntentExpired      Reason = "intent_expired"
	PreflightRequired  Reason = "preflight_required"
	PreflightMismatch  Reason = "preflight_mismatch"
	NotHeld            Reason = "not_held"
	CooldownNotStarted Reason = "cooldown_not_started"
	CooldownRunning    Reason = "cooldown_running"
	PersonRequired     Reason = "person_required"
	ScopeRequired      Reason = "confirm_scope_required"
	PhraseRequired     Reason = "phrase_required"
	PolicyChanged      Reason = "policy_changed"
	PositionChanged    Reason = "position_changed"
	LimitsFailed       Reason = "limits_failed"
)
