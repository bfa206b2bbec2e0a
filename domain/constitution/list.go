package constitution

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// ListLessonsInput chooses lessons.
type ListLessonsInput struct {
	Severity     Severity     `json:"severity,omitempty" enum:"critical,high,medium,low"`
	Category     string       `json:"category,omitempty" maxLength:"64"`
	Query        string       `json:"query,omitempty" doc:"Words that must each appear in the strategy, category, description or evidence."`
	StrategyName string       `json:"strategy_name,omitempty"`
	Status       LessonStatus `json:"status,omitempty" enum:"standing,superseded" doc:"Both are listed by default."`
	TradeID      string       `json:"trade_id,omitempty" doc:"Only what this trade taught."`
	op.InBook
	op.Paging
}

// LessonListing is a page of lessons.
type LessonListing struct {
	Lessons []LessonView `json:"lessons"`
	Total   int          `json:"total" doc:"The matches on all pages."`
	op.Page
}

// ListLessons searches the team's lessons.
var ListLessons = op.Define[ListLessonsInput, LessonListing](op.Definition{
	Name: "list_lessons", Title: "List lessons", Description: "Search the team's lessons, newest first. A superseded one was recorded in error: follow its replacement.",
	Scope: op.ScopeConstitution, Tool: true,
	Method: http.MethodGet, Path: "/lessons",
})

func (s *Service) listLessons(ctx context.Context, call *op.Call, in ListLessonsInput) (LessonListing, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return LessonListing{}, err
	}
	return s.listing(ctx, in.Limit, LessonFilter{
		StrategyKey: fold(in.StrategyName), Category: normalCategory(in.Category), Severity: in.Severity, Status: in.Status,
		Words: strings.Fields(in.Query), Origin: Origin{Source: FromTrade, ID: strings.TrimSpace(in.TradeID), BookID: call.Book.ID},
		Before: before,
	})
}

func (s *Service) listing(ctx context.Context, limit int, filter LessonFilter) (LessonListing, error) {
	filter.Limit = limit + 1
	lessons, err := s.store.Lessons(ctx, filter)
	if err != nil {
		return LessonListing{}, err
	}
	counts, err := s.store.CountLessons(ctx, filter)
	if err != nil {
		return LessonListing{}, err
	}
	var listing LessonListing
	for _, count := range counts {
		listing.Total += count
	}
	lessons, listing.Page = op.CutPage(lessons, limit, func(l Lesson) string { return l.ID })
	listing.Lessons, err = s.viewsOf(ctx, lessons)
	return listing, err
}

// LessonRef names a lesson.
type LessonRef struct {
	LessonID string `json:"lesson_id"`
}

// GetLesson reads one lesson.
var GetLesson = op.Define[LessonRef, LessonView](op.Definition{
	Name: "get_lesson", Title: "Get a lesson", Description: "One lesson, with its bans and what superseded it.",
	Scope:  op.ScopeConstitution,
	Method: http.MethodGet, Path: "/lessons/{lesson_id}",
})

func (s *Service) getLesson(ctx context.Context, _ *op.Call, in LessonRef) (LessonView, error) {
	lesson, err := s.lesson(ctx, in.LessonID)
	if err != nil {
		return LessonView{}, err
	}
	return s.viewOf(ctx, lesson)
}

// CriticalLessons returns a strategy's standing critical lessons, newest first, in the caller's open transaction.
func (s *Service) CriticalLessons(ctx context.Context, strategy string, limit int) (LessonListing, error) {
	if fold(strategy) == "" {
		return LessonListing{}, nil
	}
	return s.listing(ctx, limit, LessonFilter{StrategyKey: fold(strategy), Severity: Critical, Status: Standing})
}

func (s *Service) lesson(ctx context.Context, id string) (Lesson, error) {
	lessons, err := s.store.Lessons(ctx, LessonFilter{IDs: []string{id}})
	if err != nil {
		return Lesson{}, err
	}
	if len(lessons) == 0 {
		return Lesson{}, op.Errorf(op.NotFound, "this team has no lesson %q", id)
	}
	return lessons[0], nil
}

func (s *Service) viewOf(ctx context.Context, lesson Lesson) (LessonView, error) {
	views, err := s.viewsOf(ctx, []Lesson{lesson})
	if err != nil {
		return LessonView{}, err
	}
	return views[0], nil
}

// viewsOf gives each lesson its bans in force, oldest first.
func (s *Service) viewsOf(ctx context.Context, lessons []Lesson) ([]LessonView, error) {
	ids := make([]string, len(lessons))
	for i, lesson := range lessons {
		ids[i] = lesson.ID
	}
	bans, err := s.store.Bans(ctx, BanFilter{LessonIDs: ids, Status: InForce})
	if err != nil {
		return nil, err
	}
	patterns := map[string][]string{}
	for _, ban := range slices.Backward(bans) {
		patterns[ban.LessonID] = append(patterns[ban.LessonID], ban.Pattern)
	}
	views := make([]LessonView, len(lessons))
	for i, lesson := range lessons {
		views[i] = lesson.view()
		views[i].Bans = patterns[lesson.ID]
	}
	return views, nil
}
