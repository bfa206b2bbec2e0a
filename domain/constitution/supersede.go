package constitution

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// SupersedeInput names a lesson that was recorded in error, and gives the one that takes its place.
type SupersedeInput struct {
	LessonRef
	Reason       string   `json:"reason" maxLength:"2000" doc:"What was wrong with it."`
	Description  string   `json:"description" maxLength:"4000" doc:"What the new lesson says."`
	Evidence     string   `json:"evidence,omitempty" maxLength:"4000" doc:"The new lesson's evidence."`
	StrategyName string   `json:"strategy_name,omitempty" doc:"Defaults to the old lesson's."`
	Category     string   `json:"category,omitempty" maxLength:"64" doc:"Defaults to the old lesson's."`
	Severity     Severity `json:"severity,omitempty" enum:"critical,high,medium,low" doc:"Defaults to the old lesson's."`
}

// Replacement is the lesson that took another's place.
type Replacement struct {
	LessonView
	Notes []string `json:"notes"`
}

// Supersede replaces a lesson. Both stay visible.
var Supersede = op.Define[SupersedeInput, Replacement](op.Definition{
	Name: "supersede_lesson", Title: "Supersede a lesson",
	Description: "Put a new lesson in the place of one that was recorded in error. The old one leaves the briefing and stays on record; its bans stay until they are lifted. A lesson with a ban in force needs an admin.",
	Effect:      op.Writes, PersonOnly: true,
	Method: http.MethodPost, Path: "/lessons/{lesson_id}/supersede", Status: http.StatusCreated,
})

func (s *Service) supersede(ctx context.Context, call *op.Call, in SupersedeInput) (Replacement, error) {
	if err := s.store.Lock(ctx); err != nil {
		return Replacement{}, err
	}
	old, err := s.lesson(ctx, in.LessonID)
	if err != nil {
		return Replacement{}, err
	}
	if old.Superseded != nil {
		return Replacement{}, op.Errorf(op.Conflict, "this lesson is superseded already, by %q, so nothing was stored", old.Superseded.ReplacementID)
	}
	if err := s.maySupersede(ctx, call.Actor, old); err != nil {
		return Replacement{}, err
	}
	learnt, err := s.Learn(ctx, call, in.draft(old))
	switch {
	case err != nil:
		return Replacement{}, err
	case learnt.ID == old.ID:
		return Replacement{}, op.Invalid("description", "is as it was, and so is the rest: change what was wrong")
	case learnt.Superseded != nil:
		return Replacement{}, op.Invalid("description", "is that of %s, which was superseded itself: say what is known now", learnt.ID)
	}
	supersession := Supersession{ReplacementID: learnt.ID, Reason: strings.TrimSpace(in.Reason), MemberID: call.Actor.MemberID, At: call.Now}
	if err := s.store.AddSupersession(ctx, old.ID, supersession); err != nil {
		return Replacement{}, err
	}
	call.Record(lessonSuperseded(old.ID, supersession))

	views, err := s.viewsOf(ctx, []Lesson{old, learnt.Lesson})
	if err != nil {
		return Replacement{}, err
	}
	replacement := Replacement{LessonView: views[1], Notes: duplicateNotes(learnt, cmp.Or(in.Severity, old.Severity))}
	for _, pattern := range views[0].Bans {
		replacement.Notes = append(replacement.Notes, fmt.Sprintf("The old lesson's ban on %s stays until an admin lifts it.", pattern))
	}
	return replacement, nil
}

// maySupersede requires the role that lifts bans if the lesson is the reason for a ban in force, since agents
// read that reason beside the ban.
func (s *Service) maySupersede(ctx context.Context, actor op.Actor, old Lesson) error {
	if actor.Role.AtLeast(LiftBan.LeastRole()) {
		return nil
	}
	bans, err := s.store.Bans(ctx, BanFilter{LessonIDs: []string{old.ID}, Status: InForce})
	if err == nil && len(bans) > 0 {
		return op.Errorf(op.Forbidden, "this lesson is the reason for the ban on %q, so only an admin or an owner may supersede it", bans[0].Pattern)
	}
	return err
}

// draft keeps the old lesson's subject, so that a trade still leads to what it taught.
func (in SupersedeInput) draft(old Lesson) Draft {
	origin := old.Origin
	if origin.ID == "" {
		origin = Origin{Source: Written}
	}
	return Draft{
		Strategy: cmp.Or(oneLine(in.StrategyName), old.Strategy), Category: cmp.Or(oneLine(in.Category), old.Category),
		Description: in.Description, Evidence: in.Evidence, Severity: cmp.Or(in.Severity, old.Severity),
		Origin: origin, replaces: old.ID,
	}
}
