package audit

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
)

func showDecisions(v *web.Visit) error {
	list, err := web.Call(v, ledger.ListDecisions, ledger.ListDecisionsInput{InBook: v.InBook(), Paging: v.Paging()})
	if err != nil {
		return err
	}
	return v.Render("Decisions", decisionsPage(v, list))
}

func showTimeline(v *web.Visit) error {
	timeline, err := web.Call(v, desk.GetTimeline, desk.TimelineInput{InBook: v.InBook(), ID: v.Query("id")})
	if err != nil {
		return err
	}
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	return v.Render(timeline.Title, timelinePage(v, timeline, actors))
}

// stepLink names a step by its place in the loop, and leads to its subject's page.
func stepLink(v *web.Visit, step desk.Step) ui.Link {
	switch step.Kind {
	case desk.Intent:
		return ui.Link{Title: intentStage(step.Type), URL: v.IntentURL(step.ID)}
	case desk.Trade:
		return ui.Link{Title: "Trade", URL: v.TradeURL(step.ID)}
	case desk.Lesson:
		return ui.Link{Title: "Lesson", URL: v.LessonURL(step.ID)}
	case desk.Ban:
		return ui.Link{Title: "Ban", URL: v.URL("/constitution/bans")}
	default:
		if step.Type == gate.CheckAnswered {
			return ui.Link{Title: "Check", URL: v.RecordedCheckURL(step.ID)}
		}
		if strings.HasPrefix(step.Type, "order.") {
			return ui.Link{Title: "Order", URL: v.OrderURL(v.Book.Name, step.ID)}
		}
		return ui.Link{Title: "Recall", URL: v.EventURL(step.Seq)}
	}
}

func intentStage(eventType string) string {
	switch eventType {
	case pause.IntentCaptured, pause.IntentAbandoned:
		return "Intent"
	case pause.IntentChecked, pause.IntentSimulated:
		return "Preflight"
	case pause.IntentFilled:
		return "Paper fill"
	default:
		return "Pause"
	}
}

// anchor is a run of a day's steps that one checkpoint covers, or that none does yet.
type anchor struct {
	day         audit.Day
	first, last int64
	checkpoint  *trail.CheckpointView
}

func anchorsOf(steps []desk.Step) (anchors []anchor) {
	root := func(c *trail.CheckpointView) string {
		if c == nil {
			return ""
		}
		return c.Root
	}
	for _, step := range steps {
		day := audit.DayOf(step.RecordedAt)
		if n := len(anchors) - 1; n >= 0 && anchors[n].day == day && root(anchors[n].checkpoint) == root(step.Checkpoint) {
			anchors[n].last = step.Seq
		} else {
			anchors = append(anchors, anchor{day, step.Seq, step.Seq, step.Checkpoint})
		}
	}
	return anchors
}

func anyInferred(steps []desk.Step) bool {
	return slices.ContainsFunc(steps, func(step desk.Step) bool { return step.Inferred })
}
