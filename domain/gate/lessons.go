package gate

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

// briefLessons is few enough that an agent reads them before every trade.
const briefLessons = 10

// Lessons finds what the team learnt about a strategy at the highest cost.
type Lessons interface {
	CriticalLessons(ctx context.Context, strategy string, limit int) (constitution.LessonListing, error)
}

// addLessons adds the strategy's critical lessons to a brief, and to the record of it.
func (s *Service) addLessons(ctx context.Context, on occasion, brief *Brief, kept *assessment) error {
	if on.replay {
		return nil
	}
	if !mayRead(on.Actor, op.ScopeConstitution) {
		kept.withheld = append(kept.withheld, fmt.Sprintf("Critical lessons are left out: this token lacks the scope %q.", op.ScopeConstitution))
		return nil
	}
	listing, err := s.ports.Lessons.CriticalLessons(ctx, kept.setup.Strategy, briefLessons)
	if err != nil || listing.Total == 0 {
		return err
	}
	brief.CriticalLessons, kept.lessons = listing.Lessons, listing.Total
	for _, lesson := range listing.Lessons {
		kept.lessonIDs = append(kept.lessonIDs, lesson.LessonID)
	}
	reason := "The team has critical lessons about this strategy. The verdict does not interpret them: read them before you trade."
	if listing.Total > briefLessons {
		reason += fmt.Sprintf(" The newest %d of %d are here; list_lessons has the rest.", briefLessons, listing.Total)
	}
	brief.Reasons = append(brief.Reasons, reason)
	return nil
}
