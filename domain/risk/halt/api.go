package halt

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Raise stops new risk.
var Raise = op.Define[RaiseInput, Result](op.Definition{
	Name: "raise_halt", Title: "Halt",
	Description: "Refuse new risk for a team, book, agent, strategy or symbol, until a person lifts the halt. Reducing orders and recording go on. " +
		"An agent may halt only within its own book. Raising the same halt again returns the first.",
	Scope: op.ScopeGate, InLoop: true, Effect: op.Writes, Idempotent: true, Urgent: true,
	Method: http.MethodPost, Path: "/halts", Status: http.StatusCreated,
})

// RaiseInput is the input of [Raise]. It does not embed [op.InBook], since a halt must not wait for a book's lock.
type RaiseInput struct {
	Scope  Scope  `json:"scope" enum:"team,book,agent,strategy,symbol" example:"book"`
	Target string `json:"target,omitempty" maxLength:"200" doc:"The book's name, the agent's token id, the strategy, or the symbol. A symbol stands for all that has its underlying."`
	Book   string `json:"book,omitempty" maxLength:"40" doc:"Keeps a halt of a strategy or symbol to one book. Without it, a person's binds every book."`
	Reason string `json:"reason" maxLength:"1000" doc:"Why. Agents are shown it."`
}

// Result is the output of [Raise] and [Lift].
type Result struct {
	View
	op.Receipt
}

// View is a halt.
type View struct {
	HaltID   string     `json:"halt_id"`
	Scope    Scope      `json:"scope" enum:"team,book,agent,strategy,symbol"`
	Target   string     `json:"target,omitempty"`
	What     string     `json:"what" doc:"What is halted, in words."`
	Book     string     `json:"book,omitempty" doc:"Absent if it binds every book."`
	Reason   string     `json:"reason"`
	Limit    Limit      `json:"limit,omitempty" enum:"daily_loss,max_loss,drawdown,defied" doc:"The limit that raised it, if one did."`
	MemberID string     `json:"member_id,omitempty" doc:"Who raised it, or whose agent did."`
	TokenID  string     `json:"token_id,omitempty" doc:"The agent that raised it."`
	RaisedAt time.Time  `json:"raised_at"`
	EndsAt   *time.Time `json:"ends_at,omitempty" doc:"When a daily halt ends."`
	LiftedAt *time.Time `json:"lifted_at,omitempty"`
	MayLift  bool       `json:"may_lift" doc:"The caller may lift it."`
}

// View is the halt as the actor sees it.
func (h Halt) View(actor op.Actor) View {
	return View{
		HaltID: h.ID, Scope: h.Scope, Target: h.Target, What: h.What(), Book: h.BookName, Reason: h.Reason, Limit: h.Limit,
		MemberID: h.MemberID, TokenID: h.TokenID, RaisedAt: h.RaisedAt, EndsAt: h.EndsAt, LiftedAt: h.LiftedAt,
		MayLift: h.LiftedAt == nil && h.mayLift(actor),
	}
}

// List reads the halts in force.
var List = op.Define[ListInput, Listing](op.Definition{
	Name: "list_halts", Title: "List halts", Description: "The halts in force, oldest first.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/halts",
})

// ListInput is the input of [List].
type ListInput struct {
	Book string `json:"book,omitempty" maxLength:"40" doc:"Only those that bind this book. Defaults to an agent's own book; a person sees all."`
}

// Listing is the output of [List].
type Listing struct {
	Halts []View `json:"halts"`
}

// Lift ends a halt.
var Lift = op.Define[LiftInput, Result](op.Definition{
	Name: "lift_halt", Title: "Lift a halt",
	Description: "End a halt. Its author or an admin may; only an admin lifts one that a limit raised. The limit itself still binds each order.",
	Scope:       op.ScopeGate, Effect: op.Writes, PersonOnly: true,
	Method: http.MethodPost, Path: "/halts/{halt_id}/lift",
})

// LiftInput is the input of [Lift].
type LiftInput struct {
	HaltID string `json:"halt_id" doc:"From list_halts."`
	Reason string `json:"reason" maxLength:"1000" doc:"Why trading may go on."`
}
