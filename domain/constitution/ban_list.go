package constitution

import (
	"context"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// BanView is a ban as clients see it.
type BanView struct {
	BanID      string         `json:"ban_id"`
	Pattern    string         `json:"pattern"`
	Status     BanStatus      `json:"status" enum:"in_force,lifted"`
	Lesson     *LessonSummary `json:"lesson" doc:"Why it is banned. Null for an imported ban that no lesson has explained."`
	CreatedAt  time.Time      `json:"created_at"`
	LiftedAt   *time.Time     `json:"lifted_at,omitempty"`
	LiftLesson *LessonSummary `json:"lift_lesson,omitempty" doc:"Why it was lifted."`
}

// LessonSummary is enough of a lesson to explain a ban.
type LessonSummary struct {
	LessonID     string   `json:"lesson_id"`
	StrategyName string   `json:"strategy_name"`
	Severity     Severity `json:"severity"`
	Description  string   `json:"description" doc:"Its start, if it is long."`
	Superseded   bool     `json:"superseded,omitempty"`
}

// maxSummary keeps short the replies and briefings that repeat a lesson for each use of its ban.
const maxSummary = 300

func (l Lesson) summary() *LessonSummary {
	return &LessonSummary{
		LessonID: l.ID, StrategyName: l.Strategy, Severity: l.Severity,
		Description: op.Clip(oneLine(l.Description), maxSummary), Superseded: l.Superseded != nil,
	}
}

// ListBansInput chooses bans.
type ListBansInput struct {
	Status BanStatus `json:"status,omitempty" enum:"in_force,lifted" doc:"Both are listed by default."`
	op.Paging
}

// BanListing is a page of bans.
type BanListing struct {
	Bans []BanView `json:"bans"`
	op.Page
}

// ListBans reads the team's bans.
var ListBans = op.Define[ListBansInput, BanListing](op.Definition{
	Name: "list_bans", Title: "List bans", Description: "The team's bans with their lessons, newest first.",
	Scope:  op.ScopeConstitution,
	Method: http.MethodGet, Path: "/bans",
})

func (s *Service) listBans(ctx context.Context, _ *op.Call, in ListBansInput) (BanListing, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return BanListing{}, err
	}
	bans, err := s.banViews(ctx, BanFilter{Status: in.Status, Before: before, Limit: in.Limit + 1})
	var listing BanListing
	listing.Bans, listing.Page = op.CutPage(bans, in.Limit, func(b BanView) string { return b.BanID })
	return listing, err
}

// banViews reads bans with the lessons that made and lifted them.
func (s *Service) banViews(ctx context.Context, filter BanFilter) ([]BanView, error) {
	bans, err := s.store.Bans(ctx, filter)
	if err != nil {
		return nil, err
	}
	ids := []string{}
	for _, ban := range bans {
		ids = append(ids, ban.LessonID)
		if ban.Lift != nil {
			ids = append(ids, ban.Lift.LessonID)
		}
	}
	lessons, err := s.store.Lessons(ctx, LessonFilter{IDs: ids})
	if err != nil {
		return nil, err
	}
	summaries := map[string]*LessonSummary{}
	for _, lesson := range lessons {
		summaries[lesson.ID] = lesson.summary()
	}

	views := make([]BanView, len(bans))
	for i, ban := range bans {
		views[i] = BanView{BanID: ban.ID, Pattern: ban.Pattern, Status: InForce, Lesson: summaries[ban.LessonID], CreatedAt: ban.CreatedAt}
		if ban.Lift != nil {
			views[i].Status, views[i].LiftedAt, views[i].LiftLesson = Lifted, &ban.Lift.At, summaries[ban.Lift.LessonID]
		}
	}
	return views, nil
}
