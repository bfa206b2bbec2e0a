package pause

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// move is something that can happen to an intent.
type move int

const (
	pass move = iota // a preflight that passes
	fail             // a preflight that fails
	cool
	fill
	abandon
)

// machine lists the moves that each status allows, and the stage that each leads to. No move leads from held back to passed.
// Two more changes happen with time alone: from cooling to ready, and from any of these to expired.
var machine = map[Status]map[move]Status{
	StatusCaptured: {pass: StatusPassed, fail: StatusHeld, abandon: StatusAbandoned},
	StatusPassed:   {pass: StatusPassed, fail: StatusHeld, abandon: StatusAbandoned, fill: StatusFilled},
	StatusHeld:     {pass: StatusHeld, fail: StatusHeld, abandon: StatusAbandoned, cool: StatusCooling},
	StatusCooling:  {pass: StatusCooling, fail: StatusCooling, abandon: StatusAbandoned, cool: StatusCooling},
	StatusReady:    {pass: StatusCooling, fail: StatusCooling, abandon: StatusAbandoned, cool: StatusCooling, fill: StatusFilled},
}

// Open reports whether an intent of the status can still move.
func (s Status) Open() bool { return machine[s] != nil }

// refusals gives, for each status, the reason to report when a move is not allowed.
var refusals = map[Status]Reason{
	StatusCaptured: PreflightRequired, StatusPassed: NotHeld, StatusHeld: CooldownNotStarted, StatusCooling: CooldownRunning,
	StatusFilled: AlreadyFilled, StatusAbandoned: AlreadyAbandoned, StatusExpired: IntentExpired,
}

// step is one call's work on one intent.
type step struct {
	*Service
	call   *op.Call
	intent Intent
	// timer is what was left on the intent's timer just before the transaction.
	timer time.Duration
	// attempt is the value to record if the call is rejected.
	attempt rejectionValue
}

func (s *Service) begin(ctx context.Context, call *op.Call, intentID string, timer time.Duration, attempt rejectionValue) (*step, error) {
	intent, err := s.Store.Intent(ctx, call.Book.ID, intentID)
	return &step{Service: s, call: call, intent: intent, timer: timer, attempt: attempt}, err
}

func (t *step) status() Status { return t.intent.status(t.call.Now, t.timer) }

func (t *step) remaining() int { return t.intent.Cooldown.remaining(t.call.Now, t.timer) }

// refusal returns why the move is not allowed, or "" if it is.
func (t *step) refusal(m move) Reason {
	if _, allowed := machine[t.status()][m]; allowed {
		return ""
	}
	return refusals[t.status()]
}

// advance makes a move, records its event and saves the intent. It is the only way that a stored intent changes.
func (t *step) advance(ctx context.Context, m move, eventType string, evidence stepValue) error {
	next, allowed := machine[t.status()][m]
	if !allowed {
		return fmt.Errorf("pause: %s is not allowed for an intent that is %s", eventType, t.status())
	}
	t.intent.Stage = next
	t.record(eventType, evidence)
	return t.Store.SaveIntent(ctx, t.intent)
}

func (t *step) record(eventType string, evidence stepValue) {
	evidence.Intent, evidence.demoValue = t.intent.value(t.status()), t.demo()
	t.call.Record(op.Event{Type: eventType, BookID: t.intent.BookID, SubjectID: t.intent.ID, Value: evidence})
}

// reject records the attempt, and leaves the intent as it is.
func (t *step) reject(reason Reason) Result {
	t.attempt.Reason = reason
	if reason == CooldownRunning {
		t.attempt.RemainingSeconds = t.remaining()
	}
	t.record(StepRejected, stepValue{Rejection: new(t.attempt)})
	return Result{IntentID: t.intent.ID, Status: StatusRejected, IntentStatus: t.status(), Reason: reason, Message: t.attempt.explain()}
}

// done reports a step that was taken, and adds what comes next.
func (t *step) done(message string) Result {
	if next := nextSteps[t.status()]; next != "" {
		message += " " + next
	}
	return Result{IntentID: t.intent.ID, Status: t.status(), IntentStatus: t.status(), Message: message}
}
