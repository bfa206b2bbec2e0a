package pause

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// history reads an intent's events, oldest first, with the value of each.
func (s *Service) history(ctx context.Context, book op.Book, intentID string) (events []EventView, values []stepValue, err error) {
	links, err := s.History.LinksAbout(ctx, book.ID, intentID)
	if err != nil {
		return nil, nil, err
	}
	for _, link := range links {
		// A caller may give a trade any id, even an intent's.
		if !strings.HasPrefix(link.Type, "intent.") {
			continue
		}
		event, err := link.Event()
		if err != nil {
			return nil, nil, err
		}
		var value stepValue
		if err := json.Unmarshal(event.Value, &value); err != nil {
			return nil, nil, fmt.Errorf("decode the value of event %d: %w", link.Seq, err)
		}
		values = append(values, value)
		events = append(events, EventView{
			Seq: link.Seq, DataHash: link.DataHash, Type: link.Type, RecordedAt: link.ChainedAt, Summary: value.summary(link.Type),
			ActorKind: event.Actor.Kind, MemberID: event.Actor.MemberID, TokenID: event.Actor.TokenID, Client: event.Actor.Client, Channel: event.Channel,
		})
	}
	if len(events) == 0 {
		return nil, nil, op.Errorf(op.NotFound, "this book has no intent %q", intentID)
	}
	return events, values, nil
}

// Summarise describes one of an intent's events in the words that a review uses.
func Summarise(eventType string, value []byte) (string, error) {
	var decoded stepValue
	if err := json.Unmarshal(value, &decoded); err != nil {
		return "", err
	}
	return decoded.summary(eventType), nil
}

// lastDecision returns the intent that the caller last acted on. For an agent, its member's steps count too. If neither has
// acted, an agent gets the book's latest intent, which it may have made with an earlier token.
func (s *Service) lastDecision(ctx context.Context, call *op.Call) (string, error) {
	id, err := s.Store.LastActedOn(ctx, call.Book.ID, call.Actor)
	if id != "" || err != nil {
		return id, err
	}
	if call.Actor.Kind == op.Person {
		return "", op.Errorf(op.NotFound, "you have acted on no intent in this book: name the one to review")
	}
	latest, err := s.Store.Intents(ctx, Filter{BookID: call.Book.ID, Limit: 1})
	if err != nil {
		return "", err
	} else if len(latest) == 0 {
		return "", op.Errorf(op.NotFound, "this book has no intent to review: capture_trade_intent makes one")
	}
	return latest[0].ID, nil
}

func (s *Service) review(ctx context.Context, call *op.Call, in ReviewInput) (Review, error) {
	if in.IntentID == "" {
		var err error
		if in.IntentID, err = s.lastDecision(ctx, call); err != nil {
			return Review{}, err
		}
	}
	events, values, err := s.history(ctx, call.Book, in.IntentID)
	if err != nil {
		return Review{}, err
	}
	last := values[len(values)-1].Intent
	review := Review{IntentID: in.IntentID, Outcome: last.statusAt(call.Now), HeldFor: last.HeldFor, Events: events}
	// The summary cites each step that changed the intent's course, and counts the rest.
	var sentences []string
	for i, event := range events {
		review.EventIDs = append(review.EventIDs, event.Seq)
		if values[i].Fill != nil {
			review.Overridden = values[i].Fill.Overridden
		}
		switch {
		case event.Type == StepRejected:
			review.RejectedAttempts++
		case event.Type == IntentSimulated, event.Type == CooldownRepeated:
		case event.Type != IntentChecked || values[i-1].Intent.Status == StatusCaptured:
			sentences = append(sentences, fmt.Sprintf("%s [%d]", event.Summary, event.Seq))
		}
	}
	if review.RejectedAttempts > 0 {
		sentences = append(sentences, fmt.Sprintf("Rejected attempts: %d.", review.RejectedAttempts))
	}
	if review.Outcome == StatusExpired {
		sentences = append(sentences, "It expired unfilled at "+last.ExpiresAt.Format(time.RFC3339)+".")
	}
	review.Summary = strings.TrimSpace(strings.Join(append(sentences, nextSteps[review.Outcome]), " "))
	return review, nil
}

// statusAt returns the intent's status at now, allowing for a cooldown or an expiry since the event.
func (v intentValue) statusAt(now time.Time) Status {
	intent := Intent{Stage: v.Status, ExpiresAt: v.ExpiresAt.Time}
	if v.Cooldown != nil {
		intent.Cooldown = &Cooldown{EndsAt: v.Cooldown.EndsAt.Time}
	}
	return intent.status(now, 0)
}
