package web

import (
	"strconv"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// TradeURL is the address of a trade.
func (v *Visit) TradeURL(id string) string { return v.URL("/trades/view", "trade_id", id) }

// RecordedCheckURL is the address of a check as it was answered.
func (v *Visit) RecordedCheckURL(decisionID string) string {
	return v.URL("/check/view", "decision_id", decisionID)
}

// IntentURL is the address of an order in the inbox.
func (v *Visit) IntentURL(id string) string { return v.URL("/inbox/view", "intent_id", id) }

// OrderURL is the address of a real order in a book.
func (v *Visit) OrderURL(book, decisionID string) string {
	return v.URL("/orders/view", "book", book, "decision_id", decisionID)
}

// ChannelURL is an alert channel's page, with its log.
func (v *Visit) ChannelURL(channelID string) string {
	return v.URL("/alerts/view", "channel_id", channelID)
}

// TimelineURL takes the id of any step of a decision.
func (v *Visit) TimelineURL(id string) string { return v.URL("/decisions/view", "id", id) }

// LessonURL is the address of a lesson.
func (v *Visit) LessonURL(id string) string {
	return v.URL("/constitution/lessons/view", "lesson_id", id)
}

// PlanURL opens the book's plans at the page that begins with this one.
func (v *Visit) PlanURL(book, id string) string {
	// A page lists the ids below its cursor. With "0" appended, the cursor sorts just after this id, so this plan comes first.
	return v.URL("/plans", "book", book, "cursor", op.CursorAt(id+"0"))
}

// RunURL is the address of a lab run.
func (v *Visit) RunURL(runID string, query ...string) string {
	return v.URL("/lab/runs/view", append([]string{"run_id", runID}, query...)...)
}

// HypothesisURL is the address of the page or form at path, for one hypothesis of a run.
func (v *Visit) HypothesisURL(path, runID, hypothesisID string) string {
	return v.URL(path, "run_id", runID, "hypothesis", hypothesisID)
}

// DayURL is the address of a day of the chain.
func (v *Visit) DayURL(day audit.Day) string { return v.URL("/audit/day", "date", string(day)) }

// EventURL is the address of an event of the chain.
func (v *Visit) EventURL(seq int64) string {
	return v.URL("/audit/event", "seq", strconv.FormatInt(seq, 10))
}
