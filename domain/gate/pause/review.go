package pause

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// story reads an intent's events, oldest first, with the value of each.
func (s *Service) story(ctx context.Context, book op.Book, intentID string) (events []EventView, values []stepValue, err error) {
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

// Summarise words the value of one of an intent's events, as a review does.
func Summarise(eventType string, value []byte) (string, error) {
	var step stepValue
	if err := json.Unmarshal(value, &step); err != nil {
		return "", err
	}
	return step.summary(eventType), nil
}

func (s *Service) review(ctx context.Context, call *op.Call, in ReviewInput) (Review, error) {
	if in.IntentID == "" {
		latest, err := s.Store.Intents(ctx, Filter{BookID: call.Book.ID, Limit: 1})
		if err != nil {
			return Review{}, err
		} else if len(latest) == 0 {
			return Review{}, op.Errorf(op.NotFound, "this book has no intent to review: capture_trade_intent makes one")
		}
		in.IntentID = latest[0].ID
	}
	events, values, err := s.story(ctx, call.Book, in.IntentID)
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

// statusAt is what time has made of the intent since the event.
func (v intentValue) statusAt(now time.Time) Status {
	intent := Intent{Stage: v.Status, ExpiresAt: v.ExpiresAt.Time}
	if v.Cooldown != nil {
		intent.Cooldown = &Cooldown{EndsAt: v.Cooldown.EndsAt.Time}
	}
	return intent.status(now, 0)
}
