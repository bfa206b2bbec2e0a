package desk

import (
	"context"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// leadTime is how long a recall or check is taken to bear on its token's next step in the symbol. An intent cites nothing, so only time can tell.
	leadTime = time.Hour
	// maxSubjects keeps a timeline readable when thousands of trades cite one old recall.
	maxSubjects = 30
)

// Subject is a thing that events are about.
type Subject struct {
	Kind Kind
	ID   string
}

// Moment is a token's step in a symbol: a recall, a check or an intent.
type Moment struct {
	ID, TokenID, Symbol string
	At                  time.Time
	// Recall is false for a check or an intent.
	Recall bool
	// Order marks an answer of check_order, which follows from checks as an intent does.
	Order bool
}

// Citer is a trade that cites a decision.
type Citer struct {
	TradeID  string
	Inferred bool
}

// LinkStore finds what is linked within one book of the open transaction's team.
type LinkStore interface {
	// Named finds what has the id: a preflight's or a fill's gives its intent, and a ban's its lesson.
	// It leaves out a lesson that another book's trade taught.
	Named(ctx context.Context, bookID, id string) ([]Subject, error)

	// Decision and LastDecision return nil if there is none. The last is the latest of the token and symbol from since until the moment.
	Decision(ctx context.Context, bookID, id string) (*Moment, error)
	LastDecision(ctx context.Context, bookID string, until Moment, since time.Time, recall bool) (*Moment, error)
	// DecisionsAfter and IntentsAfter list in order those of the symbol up to a time. The decisions are the token's, and the intents anyone's.
	DecisionsAfter(ctx context.Context, bookID string, after Moment, until time.Time, limit int) ([]Moment, error)
	IntentsAfter(ctx context.Context, bookID string, after Moment, until time.Time, limit int) ([]string, error)
	// Citers lists first the trades that named the decision.
	Citers(ctx context.Context, bookID, decisionID string, limit int) ([]Citer, error)

	// TradesOfIntent lists the trades that have since closed any of a paper position that the intent's fill was part of. IntentsOfTrade is its inverse.
	TradesOfIntent(ctx context.Context, bookID, intentID string) ([]string, error)
	IntentsOfTrade(ctx context.Context, bookID, tradeID string, limit int) ([]string, error)

	LessonsOf(ctx context.Context, bookID, tradeID string, limit int) ([]string, error)
	TradesOfLesson(ctx context.Context, bookID, lessonID string) ([]string, error)
	BansOf(ctx context.Context, lessonID string, limit int) ([]string, error)
}

// stop is a subject that a walk has reached, and how it was reached.
type stop struct {
	Subject
	// inferred means that every path to it from the start includes a link that was inferred, not recorded.
	inferred bool
	// background marks a decision that is shown only as context. The walk does not follow what came after it.
	background bool
}

// walk gathers what is linked to a start, nearest first, and what is on record before what is inferred.
type walk struct {
	*Service
	book op.Book

	stops, waiting []stop
	truncated      bool
}

func (w *walk) from(ctx context.Context, starts []Subject) error {
	for _, start := range starts {
		w.waiting = append(w.waiting, stop{Subject: start})
	}
	for len(w.waiting) > 0 {
		i := max(0, slices.IndexFunc(w.waiting, func(s stop) bool { return !s.inferred }))
		next := w.waiting[i]
		w.waiting = slices.Delete(w.waiting, i, i+1)
		if slices.ContainsFunc(w.stops, func(s stop) bool { return s.Subject == next.Subject }) {
			continue
		}
		if w.truncated = len(w.stops) == maxSubjects; w.truncated {
			break
		}
		w.stops = append(w.stops, next)
		linked, err := w.linkedTo(ctx, next)
		if err != nil {
			return err
		}
		for _, other := range linked {
			other.inferred = other.inferred || next.inferred
			w.waiting = append(w.waiting, other)
		}
	}
	return nil
}

func (w *walk) linkedTo(ctx context.Context, at stop) ([]stop, error) {
	switch at.Kind {
	case Decision:
		return w.aroundDecision(ctx, at)
	case Intent:
		return w.aroundIntent(ctx, at.ID)
	case Trade:
		return w.aroundTrade(ctx, at.ID)
	case Lesson:
		return w.aroundLesson(ctx, at.ID)
	default:
		return nil, nil
	}
}

func recorded(kind Kind, ids []string) []stop {
	stops := make([]stop, len(ids))
	for i, id := range ids {
		stops[i].Subject = Subject{kind, id}
	}
	return stops
}
