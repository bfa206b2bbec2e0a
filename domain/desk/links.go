package desk

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
)

// Each query here is limited to maxSubjects. A list that is cut off there fills the timeline by itself.

func (w *walk) aroundDecision(ctx context.Context, at stop) ([]stop, error) {
	decision, err := w.Links.Decision(ctx, w.book.ID, at.ID)
	if decision == nil {
		return nil, err
	}
	var linked []stop
	if !decision.Recall {
		if linked, err = w.leadingTo(ctx, *decision, true); err != nil {
			return nil, err
		}
	}
	if decision.Order {
		check, err := w.leadingTo(ctx, *decision, false)
		if err != nil {
			return nil, err
		}
		linked = append(linked, check...)
	}
	if at.background {
		return linked, nil
	}
	citers, err := w.Links.Citers(ctx, w.book.ID, at.ID, maxSubjects)
	if err != nil {
		return nil, err
	}
	following, err := w.following(ctx, *decision)
	linked = append(linked, following...)
	for _, citer := range citers {
		linked = append(linked, stop{Subject: Subject{Trade, citer.TradeID}, inferred: citer.Inferred})
	}
	return linked, err
}

// leadingTo finds the last recall, or the last check, within the lead time before a moment.
func (w *walk) leadingTo(ctx context.Context, moment Moment, recall bool) ([]stop, error) {
	last, err := w.Links.LastDecision(ctx, w.book.ID, moment, moment.At.Add(-leadTime), recall)
	if last == nil {
		return nil, err
	}
	return []stop{{Subject: Subject{Decision, last.ID}, inferred: true, background: recall}}, nil
}

// following is the inverse of leadingTo. It returns the token's checks, orders and intents within leadTime after a decision, stopping
// at the token's next decision of the same kind (recall or check).
func (w *walk) following(ctx context.Context, decision Moment) (linked []stop, err error) {
	if decision.Order {
		return nil, nil
	}
	until := decision.At.Add(leadTime)
	later, err := w.Links.DecisionsAfter(ctx, w.book.ID, decision, until, maxSubjects)
	if err != nil {
		return nil, err
	}
	for _, next := range later {
		if next.Recall == decision.Recall && !next.Order {
			until = next.At
			break
		}
		if !next.Recall {
			linked = append(linked, stop{Subject: Subject{Decision, next.ID}, inferred: true})
		}
	}
	intents, err := w.Links.IntentsAfter(ctx, w.book.ID, decision, until, maxSubjects)
	if err != nil {
		return nil, err
	}
	for _, id := range intents {
		captured, err := w.captureOf(ctx, id)
		if err != nil {
			return nil, err
		}
		if captured != nil && captured.TokenID == decision.TokenID {
			linked = append(linked, stop{Subject: Subject{Intent, id}, inferred: true})
		}
	}
	return linked, nil
}

// captureOf is nil if the intent's first event is missing or cannot be read.
func (w *walk) captureOf(ctx context.Context, intentID string) (*Moment, error) {
	links, err := w.History.LinksAbout(ctx, w.book.ID, intentID)
	for _, link := range links {
		if link.Type != pause.IntentCaptured {
			continue
		}
		if event, value, ok := read[intentValue](link); ok {
			return &Moment{ID: intentID, TokenID: event.Actor.TokenID, Symbol: value.Intent.Symbol, At: event.OccurredAt.Time}, nil
		}
	}
	return nil, err
}

func (w *walk) aroundIntent(ctx context.Context, id string) ([]stop, error) {
	trades, err := w.Links.TradesOfIntent(ctx, w.book.ID, id)
	if err != nil {
		return nil, err
	}
	captured, err := w.captureOf(ctx, id)
	if captured == nil {
		return recorded(Trade, trades), err
	}
	check, err := w.leadingTo(ctx, *captured, false)
	if err != nil {
		return nil, err
	}
	recall, err := w.leadingTo(ctx, *captured, true)
	return slices.Concat(recorded(Trade, trades), check, recall), err
}

func (w *walk) aroundTrade(ctx context.Context, id string) (linked []stop, err error) {
	vouchers, err := w.History.Vouchers(ctx, w.book.ID, id)
	if err != nil {
		return nil, err
	}
	if len(vouchers) > 0 {
		if _, record, ok := read[ledger.DecisionRecord](alone(vouchers[0])); ok && record.Decision != nil {
			cited := record.Decision
			linked = append(linked, stop{Subject: Subject{Decision, cited.DecisionID}, inferred: cited.Inferred, background: cited.Inferred})
		}
	}
	lessons, err := w.Links.LessonsOf(ctx, w.book.ID, id, maxSubjects)
	if err != nil {
		return nil, err
	}
	intents, err := w.Links.IntentsOfTrade(ctx, w.book.ID, id, maxSubjects)
	return slices.Concat(linked, recorded(Lesson, lessons), recorded(Intent, intents)), err
}

func (w *walk) aroundLesson(ctx context.Context, id string) ([]stop, error) {
	trades, err := w.Links.TradesOfLesson(ctx, w.book.ID, id)
	if err != nil {
		return nil, err
	}
	bans, err := w.Links.BansOf(ctx, id, maxSubjects)
	return slices.Concat(recorded(Trade, trades), recorded(Ban, bans)), err
}
