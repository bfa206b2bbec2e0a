package console

import (
	"fmt"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func (v *visit) lessonURL(id string) string {
	return v.url("/constitution/lessons/view", "lesson_id", id)
}

func showLessons(v *visit) error {
	in, err := bind[constitution.ListLessonsInput](v)
	var listing constitution.LessonListing
	if err == nil {
		listing, err = call(v, constitution.ListLessons, in)
	}
	if op.Is(err, op.InvalidArgument) {
		return v.refuse(err, func(v *visit) error { return v.render("Lessons", lessonsPage(v, nil, true)) })
	} else if err != nil {
		return err
	}
	filtered := in != constitution.ListLessonsInput{InBook: in.InBook, Paging: in.Paging}
	return v.render("Lessons", lessonsPage(v, &listing, filtered))
}

func (v *visit) lesson() (constitution.LessonView, error) {
	return call(v, constitution.GetLesson, constitution.LessonRef{LessonID: v.query("lesson_id")})
}

func showLesson(v *visit) error {
	lesson, err := v.lesson()
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render("Lesson", lessonPage(v, lesson, members))
}

// showNewLesson starts from a trade's reflection if the address names a trade.
func showNewLesson(v *visit) error {
	first := values("severity", string(constitution.Medium))
	back := v.url("/constitution")
	if v.query("trade_id") != "" {
		trade, err := v.trade()
		if err != nil {
			return err
		}
		first.Set("strategy_name", trade.StrategyName)
		first.Set("description", trade.Reflection)
		first.Set("evidence", v.tradeAsEvidence(trade))
		back = v.tradeURL(trade.TradeID)
	}
	form := v.formOf(v.url("/constitution/lessons/new", "trade_id", v.query("trade_id")), first)
	return v.render("New lesson", newLessonPage(form, back))
}

// tradeAsEvidence names the provenance, since a briefing's reader cannot open the trade.
func (v *visit) tradeAsEvidence(t memory.GetTradeOutput) string {
	evidence := fmt.Sprintf("A %s trade: %s %s, closed %s, %s %s",
		t.Provenance, t.Symbol, t.Direction, format.Date(t.ClosedAt, v.zone), format.SignedMoney(t.PnL), t.Currency)
	if t.PnLR != nil {
		evidence += " (" + format.R(*t.PnLR) + ")"
	}
	return evidence + "."
}

func addLesson(v *visit) error {
	added, err := submit(v, constitution.AddLesson)
	if err != nil {
		return v.refuse(err, showNewLesson)
	}
	message := "The lesson is recorded."
	if added.Duplicate {
		message = "No second copy was stored."
	}
	return v.done(v.lessonURL(added.LessonID), message, added.Notes...)
}

func showSupersession(v *visit) error {
	old, err := v.lesson()
	if err != nil {
		return err
	}
	form := v.form(v.url("/constitution/lessons/supersede", "lesson_id", old.LessonID),
		"strategy_name", old.StrategyName, "category", old.Category, "severity", string(old.Severity),
		"description", old.Description, "evidence", old.Evidence)
	return v.render("Supersede a lesson", supersessionPage(form, v.lessonURL(old.LessonID)))
}

func supersedeLesson(v *visit) error {
	replacement, err := submit(v, constitution.Supersede)
	if err != nil {
		return v.refuse(err, showSupersession)
	}
	return v.done(v.lessonURL(replacement.LessonID), "This lesson has taken the old one's place.", replacement.Notes...)
}

// lessonsOf returns what a trade of the open book taught.
func (v *visit) lessonsOf(tradeID string) ([]constitution.LessonView, error) {
	listing, err := call(v, constitution.ListLessons, constitution.ListLessonsInput{InBook: v.inBook(), TradeID: tradeID})
	return listing.Lessons, err
}
