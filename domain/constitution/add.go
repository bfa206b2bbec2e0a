package constitution

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// AddLessonInput is a lesson, and perhaps its ban.
type AddLessonInput struct {
	StrategyName string   `json:"strategy_name"`
	Category     string   `json:"category" maxLength:"64" doc:"drawdown, selection, position_sizing, timing, survival_structure, ml_failure, success, or one of your own."`
	Description  string   `json:"description" maxLength:"4000" doc:"What was learnt, so that another agent can act on it."`
	Evidence     string   `json:"evidence,omitempty" maxLength:"4000" doc:"The figures that show it."`
	Severity     Severity `json:"severity,omitempty" default:"medium" enum:"critical,high,medium,low" doc:"It can never be changed."`
	NewBan       string   `json:"new_ban,omitempty" doc:"A name or a phrase of code that scan_code must flag from now on, such as SetHoldings. Only an admin can lift it."`
	TradeID      string   `json:"trade_id,omitempty" doc:"The trade that taught it."`
	op.InBook
}

// AddedLesson is the stored lesson.
type AddedLesson struct {
	LessonView
	Duplicate bool     `json:"duplicate" doc:"The team had this lesson already, so it was not stored again."`
	BanID     string   `json:"ban_id,omitempty" doc:"The ban in force for new_ban."`
	Notes     []string `json:"notes"`
}

// AddLesson stores a lesson for good.
var AddLesson = op.Define[AddLessonInput, AddedLesson](op.Definition{
	Name: "add_lesson", Title: "Add a lesson",
	Description: "Record for good what the team learnt about a strategy, and optionally ban the code behind it. The same lesson sent twice is stored once.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Tool: true, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/lessons", Status: http.StatusCreated,
})

func (s *Service) addLesson(ctx context.Context, call *op.Call, in AddLessonInput) (AddedLesson, error) {
	origin, err := s.originOf(ctx, call, strings.TrimSpace(in.TradeID))
	if err != nil {
		return AddedLesson{}, err
	}
	learnt, err := s.Learn(ctx, call, Draft{
		Strategy: in.StrategyName, Category: in.Category, Description: in.Description, Evidence: in.Evidence, Severity: in.Severity, Origin: origin,
	})
	if err != nil {
		return AddedLesson{}, err
	}
	added := AddedLesson{Duplicate: learnt.Duplicate, Notes: duplicateNotes(learnt, in.Severity)}
	if in.NewBan != "" {
		var notes []string
		if added.BanID, notes, err = s.ban(ctx, call, in.NewBan, learnt.ID); err != nil {
			return AddedLesson{}, err
		}
		added.Notes = append(added.Notes, notes...)
	}
	added.LessonView, err = s.viewOf(ctx, learnt.Lesson)
	return added, err
}

func (s *Service) originOf(ctx context.Context, call *op.Call, tradeID string) (Origin, error) {
	if tradeID == "" {
		return Origin{Source: Written}, nil
	}
	known, err := s.store.HasTrade(ctx, call.Book.ID, tradeID)
	if err == nil && !known {
		err = op.Errorf(op.NotFound, "the book %q has no trade %q", call.Book.Name, tradeID)
	}
	return Origin{Source: FromTrade, ID: tradeID, BookID: call.Book.ID, BookName: call.Book.Name}, err
}

func duplicateNotes(learnt Learnt, sent Severity) []string {
	switch {
	case !learnt.Duplicate:
		return nil
	case learnt.Superseded != nil:
		return []string{fmt.Sprintf("A person superseded this lesson with %s, so it was not stored again.", learnt.Superseded.ReplacementID)}
	case learnt.Severity != sent:
		return []string{fmt.Sprintf("The team has this lesson as %s, and severity is never lowered.", learnt.Severity)}
	default:
		return []string{"The team has this lesson already."}
	}
}
