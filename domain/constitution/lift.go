package constitution

import (
	"context"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	liftCategory = "ban_lifted"
	// anyStrategy stands in a lift's lesson when the ban had no lesson to name a strategy.
	anyStrategy = "all"
)

// LiftBanInput names a ban, and gives the lesson that ends it.
type LiftBanInput struct {
	BanID string `json:"ban_id"`
	// The lesson has room for the pattern before the reason.
	Reason   string `json:"reason" maxLength:"3500" doc:"Why the ban is no longer needed. It becomes a lesson."`
	Evidence string `json:"evidence,omitempty" maxLength:"4000"`
}

// LiftBan ends a ban.
var LiftBan = op.Define[LiftBanInput, BanView](op.Definition{
	Name: "lift_ban", Title: "Lift a ban", Description: "End a ban, with a new lesson that says why. The ban stays on record. It needs an admin.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin,
	Method: http.MethodPost, Path: "/bans/{ban_id}/lift",
})

func (s *Service) liftBan(ctx context.Context, call *op.Call, in LiftBanInput) (BanView, error) {
	if err := s.store.Lock(ctx); err != nil {
		return BanView{}, err
	}
	found, err := s.banViews(ctx, BanFilter{IDs: []string{in.BanID}})
	switch {
	case err != nil:
		return BanView{}, err
	case len(found) == 0:
		return BanView{}, op.Errorf(op.NotFound, "this team has no ban %q", in.BanID)
	case found[0].Status == Lifted:
		return BanView{}, op.Errorf(op.Conflict, "the ban on %q is lifted already, so this reason was not stored", found[0].Pattern)
	}
	ban := found[0]
	learnt, err := s.Learn(ctx, call, in.draft(ban))
	if err != nil {
		return BanView{}, err
	}
	revision, err := s.store.BanRevision(ctx)
	if err != nil {
		return BanView{}, err
	}
	lift := Lift{Revision: revision + 1, LessonID: learnt.ID, At: call.Now}
	call.Record(banLifted(ban, lift))
	ban.Status, ban.LiftedAt, ban.LiftLesson = Lifted, &lift.At, learnt.summary()
	return ban, s.store.AddLift(ctx, ban.BanID, lift)
}

// draft gives the lift's lesson the severity of the ban's lesson, unless that is superseded, so that a briefing
// which shows one also shows the other.
func (in LiftBanInput) draft(ban BanView) Draft {
	draft := Draft{
		Strategy: anyStrategy, Category: liftCategory, Severity: Low, Origin: Origin{Source: FromLift, ID: ban.BanID},
		Description: "The ban on " + ban.Pattern + " was lifted: " + strings.TrimSpace(in.Reason), Evidence: in.Evidence,
	}
	if ban.Lesson != nil {
		draft.Strategy = ban.Lesson.StrategyName
		if !ban.Lesson.Superseded {
			draft.Severity = ban.Lesson.Severity
		}
	}
	return draft
}
