package lessons

import (
	"fmt"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func showLessons(v *web.Visit) error {
	in, err := web.Bind[constitution.ListLessonsInput](v)
	var listing constitution.LessonListing
	if err == nil {
		listing, err = web.Call(v, constitution.ListLessons, in)
	}
	if op.Is(err, op.InvalidArgument) {
		return v.Refuse(err, func(v *web.Visit) error { return v.Render("Lessons", lessonsPage(v, nil, true)) })
	} else if err != nil {
		return err
	}
	filtered := in != constitution.ListLessonsInput{InBook: in.InBook, Paging: in.Paging}
	return v.Render("Lessons", lessonsPage(v, &listing, filtered))
}

func requestedLesson(v *web.Visit) (constitution.LessonView, error) {
	return web.Call(v, constitution.GetLesson, constitution.LessonRef{LessonID: v.Query("lesson_id")})
}

func showLesson(v *web.Visit) error {
	lesson, err := requestedLesson(v)
	if err != nil {
		return err
	}
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	return v.Render("Lesson", lessonPage(v, lesson, members))
}

// showNewLesson starts from a trade's reflection if the address names a trade.
func showNewLesson(v *web.Visit) error {
	first := web.Values("severity", string(constitution.Medium))
	back := v.URL("/constitution")
	if v.Query("trade_id") != "" {
		trade, err := parts.RequestedTrade(v)
		if err != nil {
			return err
		}
		first.Set("strategy_name", trade.StrategyName)
		first.Set("description", trade.Reflection)
		first.Set("evidence", tradeAsEvidence(v, trade))
		back = v.TradeURL(trade.TradeID)
	}
	form := v.FormOf(v.URL("/constitution/lessons/new", "trade_id", v.Query("trade_id")), first)
	return v.Render("New lesson", newLessonPage(form, back))
}

// tradeAsEvidence names the provenance, since a briefing's reader cannot open the trade.
func tradeAsEvidence(v *web.Visit, t ledger.GetTradeOutput) string {
	evidence := fmt.Sprintf("A %s trade: %s %s, closed %s, %s %s",
		t.Provenance, t.Symbol, t.Direction, format.Date(t.ClosedAt, v.Zone), format.Currency(t.Currency).SignedMoney(t.PnL), t.Currency)
	if t.PnLR != nil {
		evidence += " (" + format.R(*t.PnLR) + ")"
	}
	return evidence + "."
}

func addLesson(v *web.Visit) error {
	added, err := web.Submit(v, constitution.AddLesson)
	if err != nil {
		return v.Refuse(err, showNewLesson)
	}
	message := "The lesson is recorded."
	if added.Duplicate {
		message = "No second copy was stored."
	}
	return v.Done(v.LessonURL(added.LessonID), message, added.Notes...)
}

func maySupersede(v *web.Visit, lesson constitution.LessonView) bool {
	return lesson.Superseded == nil && v.May(constitution.Supersede) && (len(lesson.Bans) == 0 || v.May(constitution.LiftBan))
}

func showSupersession(v *web.Visit) error {
	old, err := requestedLesson(v)
	if err != nil {
		return err
	}
	form := v.Form(v.URL("/constitution/lessons/supersede", "lesson_id", old.LessonID),
		"strategy_name", old.StrategyName, "category", old.Category, "severity", string(old.Severity),
		"description", old.Description, "evidence", old.Evidence)
	return v.Render("Supersede a lesson", supersessionPage(form, v.LessonURL(old.LessonID)))
}

func supersedeLesson(v *web.Visit) error {
	replacement, err := web.Submit(v, constitution.Supersede)
	if op.Is(err, op.Conflict) {
		// The operation names the replacement by its id, which means nothing to a person.
		if old, readErr := requestedLesson(v); readErr == nil && old.Superseded != nil {
			err = op.Errorf(op.Conflict, "this lesson is superseded already, so nothing was stored. Press Cancel to open it: it links to its replacement")
		}
	}
	if err != nil {
		return v.Refuse(err, showSupersession)
	}
	return v.Done(v.LessonURL(replacement.LessonID), "This lesson has taken the old one's place.", replacement.Notes...)
}
