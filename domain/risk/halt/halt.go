// Package halt stops new risk. A halt is stored, not derived: a person or an agent raises one, or the ledger does
// when a book's equity reaches a floor, and nothing that is reported afterwards undoes it.
package halt

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/ballast-desk/ballast/domain/op"
)

// Scope is the kind of thing that a halt stops.
type Scope string

// The scopes. Their values are part of the audit format.
const (
	Team     Scope = "team"
	Book     Scope = "book"
	Agent    Scope = "agent"
	Strategy Scope = "strategy"
	Symbol   Scope = "symbol"
)

// Halt refuses new risk within its scope.
type Halt struct {
	ID    string
	Scope Scope
	// BookID and BookName are empty if it binds every book.
	BookID, BookName string
	// Target is the agent's token id, or the strategy or symbol as it was typed. AgentName is that token's name.
	Target, AgentName string
	Reason            string
	// Limit is the limit that raised it. It is empty if someone did, and then MemberID says who, and TokenID through which agent.
	Limit             Limit
	MemberID, TokenID string
	RaisedAt          time.Time
	// EndsAt is set if it ends by itself.
	EndsAt, LiftedAt *time.Time
}

// Subject is who would take a risk, and on what. A blank field is bound only by halts of the other scopes.
type Subject struct{ TokenID, Strategy, Symbol string }

// Binds reports whether a halt that is in force in a book applies to the subject.
func (h Halt) Binds(book op.Book, subject Subject) bool {
	switch h.Scope {
	case Agent:
		return h.Target == subject.TokenID
	case Strategy:
		return subject.Strategy != "" && strategyKey(h.Target) == strategyKey(subject.Strategy)
	case Symbol:
		return subject.Symbol != "" && book.Instrument(h.Target).Underlying == book.Instrument(subject.Symbol).Underlying
	default:
		return true
	}
}

// strategyKey keeps a name's letters and digits, without case or accents, so that "Mean-Revert" and "mean revert" are one.
func strategyKey(name string) string {
	key := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(unicode.ToUpper(r))
		}
		return -1
	}, norm.NFKD.String(name))
	if key == "" {
		return strings.TrimSpace(name)
	}
	return key
}

func (h Halt) inForce(now time.Time) bool {
	return h.LiftedAt == nil && (h.EndsAt == nil || h.EndsAt.After(now))
}

// What names the thing that is halted.
func (h Halt) What() string {
	switch {
	case h.Scope == Team:
		return "the whole team"
	case h.Scope == Book:
		return "the book " + h.BookName
	case h.Scope == Agent:
		return "the agent " + h.AgentName
	case h.BookName == "":
		return fmt.Sprintf("the %s %s in every book", h.Scope, h.Target)
	default:
		return fmt.Sprintf("the %s %s in %s", h.Scope, h.Target, h.BookName)
	}
}

// briefReason keeps a long reason from crowding an agent's answer.
const briefReason = 160

// Message says in one sentence what is halted, until when and why.
func (h Halt) Message() string {
	until := "a person lifts it"
	switch {
	case h.EndsAt != nil:
		until = h.EndsAt.UTC().Format(time.RFC3339)
	case h.Limit == Drawdown:
		until = "an admin resets the peak"
	case h.Limit != "":
		until = "an admin lifts it"
	}
	return fmt.Sprintf("Trading is halted for %s until %s: %s.", h.What(), until, strings.TrimRight(op.Clip(h.Reason, briefReason), "."))
}

// mayLift reports whether the actor may lift the halt. An admin may lift any, and a member one that they or their agent raised.
func (h Halt) mayLift(actor op.Actor) bool {
	return Lift.Permits(actor) == nil && (actor.Role.AtLeast(op.Admin) || h.Limit == "" && h.MemberID == actor.MemberID)
}
