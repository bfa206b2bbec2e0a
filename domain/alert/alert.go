// Package alert tells people, through their team's channels, what cannot wait until they open the console.
//
// No write waits for it. [Service.Watch] follows each team's chain from a cursor for each channel, looks for the conditions
// that no event records, and queues alerts in the transaction that moves the cursor. [Service.Deliver] sends one channel's queue in order.
package alert

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/ballast-desk/ballast/domain/op"
)

// Type says what an alert is about. Receivers are written against these values.
type Type string

// The types to which a channel may subscribe.
const (
	OrderHeld            Type = "order.held"
	HaltRaised           Type = "halt.raised"
	HaltLifted           Type = "halt.lifted"
	LimitNear            Type = "limit.near"
	OrderDefied          Type = "order.defied"
	AgentSilent          Type = "agent.silent"
	ReconciliationFailed Type = "reconciliation.failed"
	AuditLate            Type = "audit.late"
	ReviewWeekly         Type = "review.weekly"
)

// The types that any channel may be sent.
const (
	// Storm is a message that stands for several alerts.
	Storm Type = "alert.storm"
	// Test is what the test button sends.
	Test Type = "channel.test"
)

// Types lists those to which a channel may subscribe, the most urgent first.
func Types() []Type {
	return []Type{HaltRaised, OrderDefied, OrderHeld, LimitNear, AgentSilent, ReconciliationFailed, AuditLate, HaltLifted, ReviewWeekly}
}

var titles = map[Type]string{
	OrderHeld: "An order waits", HaltRaised: "Trading is halted", HaltLifted: "A halt is lifted", LimitNear: "A limit is near",
	OrderDefied: "A verdict was defied", AgentSilent: "An agent is silent", ReconciliationFailed: "Reconciliation failed",
	AuditLate: "A seal is late", ReviewWeekly: "The weekly review", Storm: "Several alerts", Test: "A test",
}

// Title names the type for people.
func (t Type) Title() string { return titles[t] }

// Alert is one thing to tell.
type Alert struct {
	// ID is the same in every channel, and at every attempt.
	ID   string
	Type Type
	At   time.Time
	// Book is the book's name, or empty if it concerns the whole team.
	Book string
	// Text is plain, and may quote users.
	Text string
	// Path is the page where it is dealt with, under the team's address.
	Path string
	// Figures is a JSON object of what else a webhook is told.
	Figures json.RawMessage
}

// stableID derives an alert's id from its parts, so that the same fact always gets the same id.
func stableID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return "alert_" + hex.EncodeToString(sum[:13])
}

// figures encodes one of this package's own structs, which cannot fail.
func figures(value any) json.RawMessage {
	document, _ := json.Marshal(value)
	return document
}

// pagePath opens a page of the console in a book, which may be blank.
func pagePath(path, book string) string {
	switch {
	case book == "" || book == op.DefaultBook:
		return path
	case strings.Contains(path, "?"):
		return path + "&book=" + url.QueryEscape(book)
	default:
		return path + "?book=" + url.QueryEscape(book)
	}
}

// maxQuote keeps a user's words from crowding out the figures.
const maxQuote = 160

// quote makes a user's words fit inside a sentence.
func quote(text string) string { return op.Clip(strings.TrimRight(oneLine(text), ". "), maxQuote) }

// oneLine drops line breaks and invisible characters, with which a user's text could pass for an alert of its own.
func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) || unicode.IsSpace(r) {
			return r
		}
		return -1
	}, text)), " ")
}

func minute(at time.Time) string { return at.UTC().Format("2 Jan 15:04 UTC") }
