package desk

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/op"
)

// GetTimeline follows one decision from its recall to its lessons.
var GetTimeline = op.Define[TimelineInput, Timeline](op.Definition{
	Name: "get_timeline", Title: "Get a decision's timeline",
	Description: "The events of one decision, from recall and check through intent, pause, fill and trade to lesson and ban, " +
		"each checked and with its checkpoint. Any of their ids finds it.",
	PersonOnly: true, Idempotent: true,
	Method: http.MethodGet, Path: "/timelines/{id}",
})

// TimelineInput is the input of [GetTimeline].
type TimelineInput struct {
	op.InBook
	ID string `json:"id" maxLength:"128" doc:"The id of a recall, check, order, intent, preflight, fill, trade, lesson or ban."`
}

// Timeline is the output of [GetTimeline].
type Timeline struct {
	Title     string `json:"title" doc:"The symbol and strategy, as far as the steps say."`
	Verified  bool   `json:"verified" doc:"Every step is."`
	Truncated bool   `json:"truncated" doc:"More is linked than one timeline holds. Ask by a trade's or an intent's id for its own."`
	Steps     []Step `json:"steps" doc:"In the order of the chain."`
}

// Step is one event of a timeline. All that it says is read from the event's bytes.
type Step struct {
	trail.EventProof
	Kind     Kind   `json:"kind" enum:"decision,intent,trade,lesson,ban"`
	ID       string `json:"id" doc:"The id of that decision, intent, trade, lesson or ban."`
	Inferred bool   `json:"inferred" doc:"No record ties it to the id that was asked for: it is only what the same token did before or after in the same symbol."`
	Account
}

// Account is what an event says.
type Account struct {
	Summary string       `json:"summary"`
	Details []string     `json:"details" doc:"A check's reasons, or its author's own words."`
	Warning string       `json:"warning,omitempty" doc:"What a reviewer should not miss."`
	Advice  string       `json:"verdict,omitempty" enum:"full,reduced,skip" doc:"A check's."`
	Trade   *TradeResult `json:"trade,omitempty"`

	symbol, strategy string
}

func (s *Service) timeline(ctx context.Context, call *op.Call, in TimelineInput) (out Timeline, err error) {
	id := strings.TrimSpace(in.ID)
	starts, err := s.Links.Named(ctx, call.Book.ID, id)
	if err != nil {
		return out, err
	}
	if len(starts) == 0 {
		return out, op.Errorf(op.NotFound, "the book %q has no recall, check, intent, trade or lesson with the id %q", call.Book.Name, id)
	}
	w := &walk{Service: s, book: call.Book}
	if err := w.from(ctx, starts); err != nil {
		return out, err
	}
	out.Truncated = w.truncated
	for _, stop := range w.stops {
		steps, cut, err := s.stepsOf(ctx, call, stop)
		if err != nil {
			return out, err
		}
		out.Steps, out.Truncated = append(out.Steps, steps...), out.Truncated || cut
	}
	if len(out.Steps) == 0 {
		return out, op.Errorf(op.Conflict, "no event in the chain is about %q: verify the chain", id)
	}
	// The steps of what was asked for are still first, and name the timeline.
	out.Title = titleOf(out.Steps)
	out.Verified = !slices.ContainsFunc(out.Steps, func(step Step) bool { return !step.Verified })
	slices.SortStableFunc(out.Steps, func(a, b Step) int { return cmp.Compare(a.Seq, b.Seq) })
	return out, nil
}

func titleOf(steps []Step) string {
	var symbol, strategy string
	for _, step := range steps {
		symbol, strategy = cmp.Or(symbol, step.symbol), cmp.Or(strategy, step.strategy)
	}
	return cmp.Or(paragraphs(symbol, strategy), "A decision")
}
