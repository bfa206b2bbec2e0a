// Package op defines an operation once, for every surface, and runs it.
//
// A feature package declares each operation with [Define] and attaches its
// code with [Handle]. MCP and REST are generated from the definitions, and
// the console makes the same calls through [Operation.Call].
package op

import (
	"context"
	"reflect"
)

// Effect says what an operation does to stored data.
type Effect int

const (
	// Reads runs in a read-only transaction, on one snapshot.
	Reads Effect = iota
	// Records leaves evidence of a read, such as a recall or a download, and
	// changes nothing else. Read-only tokens and auditors may call it.
	Records
	// Writes changes the team's data. It holds the lock of its book, if it has one.
	Writes
)

// Audience says whom an operation is for.
type Audience int

const (
	// Members and their agents call the operation inside one team.
	Members Audience = iota
	// SignedIn people call the operation outside any team.
	SignedIn
	// Anyone may call the operation, with no credentials.
	Anyone
)

// Definition is everything that the surfaces and the Runner know about an operation.
type Definition struct {
	// Name is the MCP tool name and the OpenAPI operationId.
	Name        string
	Title       string
	Description string

	Audience Audience
	// Scope is what an agent's token needs. Every operation that an agent may call has one.
	Scope  Scope
	Effect Effect
	// PersonOnly keeps every agent out, whatever its scopes.
	PersonOnly bool
	// Role is the least role needed. The default is trader for Writes, else auditor.
	Role Role

	// InLoop marks an operation of the trading loop, which [ScopeTrade] allows too.
	InLoop bool

	// Tool offers the operation over MCP as well as REST.
	Tool bool
	// Idempotent, Destructive and OpenWorld are the MCP annotations of those names.
	Idempotent, Destructive, OpenWorld bool

	// Method and Path are the REST route. Path is relative to the team's
	// routes, or to the API's root outside a team. A {name} in it is an argument.
	Method, Path string
	// Status is the HTTP status of success; the default is 200.
	Status int
	// Produces lists the content types of an operation whose output is a [Download].
	Produces []string

	// Heavy marks work that takes seconds of CPU or much memory. A team may run only a few such calls at once.
	Heavy bool
	// AllowedWhenFull lets a write go on when the team's storage is full: it is a brake, or it ends or removes something.
	// Writes that only a person may make go on without it, unless they are heavy.
	AllowedWhenFull bool
	// UsesMargin lets a write go on until storage is a margin past full, because the brakes depend on what it records.
	UsesMargin bool
	// Exits lets a call that is over a rate limit reach its handler, with [Call.Throttled] set, because closing a position is
	// never refused.
	Exits bool
	// Urgent calls count against no rate, wait in no line and are never refused for storage.
	Urgent bool

	// Staged operations do slow work outside any transaction. They open their
	// own with [Call.Transact], and the last one with [Answer].
	Staged bool
	// LocksLate lets a write do its long part while the book's other writers go on.
	// It must call [Call.LockBook] before it touches anything that they do.
	LocksLate bool
	// SharesCommit lets writes that wait for one book commit together. The handler may run twice,
	// so it must change nothing outside the transaction. Nor may it change the book's own row.
	SharesCommit bool

	// Input and Output are the operation's struct types; Define sets them.
	Input, Output reflect.Type
	// Upload is nil unless the input holds an [Upload]; Define sets it.
	Upload *UploadField
}

// Operation is a definition with its typed input and output.
//
// The input's struct tags are its schema and its validation: see [Bind].
// An input that embeds [InBook] makes the operation work on one book.
type Operation[In, Out any] struct {
	Definition
}

// Define declares an operation.
func Define[In, Out any](definition Definition) *Operation[In, Out] {
	definition.Input = reflect.TypeFor[In]()
	definition.Output = reflect.TypeFor[Out]()
	definition.Upload = uploadOf(definition.Input)
	return &Operation[In, Out]{definition}
}

// Handler is an operation's code. Its input is valid and has its defaults, and
// unless the operation is Staged, ctx carries the team's open transaction.
type Handler[In, Out any] func(ctx context.Context, call *Call, in In) (Out, error)

// None is the input of an operation with no arguments, or the output of one with no reply.
type None struct{}

// Permits returns nil if the actor may call the operation, else the reason why not.
func (d *Definition) Permits(actor Actor) error {
	switch {
	case d.Audience == Anyone:
		return nil
	case actor.Kind == "":
		return Errorf(Unauthenticated, "%s needs a token: send it as Authorization: Bearer", d.Name)
	case actor.Kind != Person && (d.PersonOnly || d.Audience == SignedIn):
		return Errorf(Forbidden, "only a person may call %s: use the console or a person's token", d.Name)
	case d.Audience == SignedIn:
		return nil
	case actor.TeamID == "":
		return Errorf(Forbidden, "%s works inside a team, and this call names none", d.Name)
	case !actor.Role.AtLeast(d.LeastRole()):
		return Errorf(Forbidden, "%s needs the role %s or above; yours is %s", d.Name, d.LeastRole(), actor.Role)
	case d.Scope != "" && !actor.Has(d.Scope) && (!d.InLoop || !actor.Has(ScopeTrade)):
		return Errorf(Forbidden, "%s needs the scope %q: make a token that has it", d.Name, d.Scope)
	case d.Effect == Writes && actor.ReadOnly:
		return Errorf(Forbidden, "%s changes data, and this token is read-only", d.Name)
	}
	return nil
}

// LeastRole is the lowest role that may call the operation.
func (d *Definition) LeastRole() Role {
	switch {
	case d.Role != "":
		return d.Role
	case d.Effect == Writes:
		return Trader
	default:
		return Auditor
	}
}
