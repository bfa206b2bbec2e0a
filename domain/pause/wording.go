package pause

import (
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/risk"
)

var nextSteps = map[Status]string{
	StatusCaptured: "Next, run its preflight.",
	StatusPassed:   "A person, or a token with the confirm scope, may now confirm it.",
	StatusHeld:     "The intent is held: start its cooldown, after which a person may confirm it, or abandon it.",
	StatusCooling:  "A person may confirm the intent once its cooldown ends.",
	StatusReady:    "A person may now confirm the intent.",
}

var explanations = map[Reason]string{
	AlreadyFilled:      "The intent has already been filled, and fills only once.",
	AlreadyAbandoned:   "The intent has been abandoned.",
	IntentExpired:      "The intent has expired. If you still want the order, capture it again.",
	PreflightRequired:  "The intent has had no preflight. Run one first; a what_if does not count.",
	PreflightMismatch:  "The intent is not bound to that preflight. Use its own latest, which cannot be a what_if.",
	NotHeld:            "The intent passed its preflight, so it needs no cooldown.",
	CooldownNotStarted: "The intent is held, and its cooldown has not been started.",
	PersonRequired:     "Only a person may confirm a held intent: in the console, or with a person's token.",
	ScopeRequired:      "This token lacks the confirm scope. A person may confirm the intent instead.",
	PhraseRequired:     "To confirm, the phrase must be exactly " + Phrase + ".",
	PolicyChanged:      "The policy has changed since the intent's preflight. Run the preflight again.",
	PositionChanged:    "The order was only to reduce a position, and that much is no longer held. Abandon it, and capture another.",
	LimitsFailed:       "The limits were checked again and fail in a way that the last preflight did not show. The intent is held for a person to read the new one.",
}

func (r rejectionValue) explain() string {
	if r.Reason == CooldownRunning {
		return fmt.Sprintf("The cooldown has %s left. Nothing shortens it.", span(r.RemainingSeconds))
	}
	return explanations[r.Reason]
}

// span writes a length of time, as in "19 min 30 s".
func span(seconds int) string {
	switch minutes, rest := seconds/60, seconds%60; {
	case minutes == 0:
		return fmt.Sprintf("%d s", rest)
	case rest == 0:
		return fmt.Sprintf("%d min", minutes)
	default:
		return fmt.Sprintf("%d min %d s", minutes, rest)
	}
}

// verdict describes a preflight's outcome, with each rule that failed.
func (p preflightValue) verdict() string {
	if p.Passed {
		return "passed every rule."
	}
	var findings []string
	for _, rule := range p.Rules {
		if !rule.Passed {
			findings = append(findings, rule.Message)
		}
	}
	return "failed. " + strings.Join(findings, " ")
}

// summary describes an event, using only its value.
func (v stepValue) summary(eventType string) string {
	switch eventType {
	case IntentCaptured:
		return "Captured an intent to " + v.Intent.describe() + "."
	case IntentChecked, IntentHeld:
		return fmt.Sprintf("The preflight under policy version %d %s", v.Preflight.PolicyVersion, v.Preflight.verdict())
	case IntentSimulated:
		return "A what-if, which binds nothing, " + v.Preflight.verdict()
	case CooldownStarted:
		return v.Intent.Cooldown.summary()
	case CooldownRepeated:
		return "The cooldown was asked for again, and still ends at " + v.Intent.Cooldown.EndsAt.Format(time.RFC3339) + "."
	case StepRejected:
		return fmt.Sprintf("A call to %s was rejected. %s", v.Rejection.Operation, v.Rejection.explain())
	case IntentFilled:
		return v.Fill.summary()
	case IntentAbandoned:
		return strings.TrimSpace("Abandoned. " + v.Intent.AbandonReason)
	}
	return eventType
}

func (c cooldownValue) summary() string {
	text := "Started a cooldown of " + span(risk.Seconds(c.EndsAt.Sub(c.StartedAt.Time)))
	if c.Demo {
		text += ", on a server that shortens them for demonstration"
	}
	return text + "."
}

func (f fillValue) summary() string {
	text := fmt.Sprintf("Filled on paper: %s %s %s at the mock price of %s %s.", f.Side, f.Quantity, f.Symbol, f.Price, f.Currency)
	if f.RealizedPnL != nil {
		text += " It realised " + money(*f.RealizedPnL, f.Currency) + "."
	}
	if len(f.Overridden) > 0 {
		text += " A person overrode " + strings.Join(f.Overridden, ", ") + "."
	}
	return text
}
