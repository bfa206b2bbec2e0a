package op

import (
	"context"
	"slices"
	"strings"
	"unicode"
)

// ActorKind tells a signed-in person from an agent with a token.
type ActorKind string

// The kinds of actor. Their values are part of the audit format.
const (
	Person ActorKind = "person"
	Agent  ActorKind = "agent"
	// Feed is a broker that reports to a feed URL, which a person created. Its TokenID is the feed's id.
	Feed ActorKind = "feed"
)

// Role is a member's standing in a team.
type Role string

// The roles, from the least to the most trusted.
const (
	Auditor Role = "auditor"
	Trader  Role = "trader"
	Admin   Role = "admin"
	Owner   Role = "owner"
)

var roleOrder = []Role{Auditor, Trader, Admin, Owner}

// Roles lists the roles, the least first.
func Roles() []Role { return slices.Clone(roleOrder) }

// AtLeast reports whether the role may do all that the other may.
func (r Role) AtLeast(other Role) bool {
	return slices.Index(roleOrder, r) >= slices.Index(roleOrder, other)
}

// Scope is a family of operations that a token may call.
type Scope string

// The scopes.
const (
	ScopeMemory       Scope = "memory"
	ScopeGate         Scope = "gate"
	ScopeConstitution Scope = "constitution"
	ScopeLab          Scope = "lab"
	ScopeAudit        Scope = "audit"
	// ScopeConfirm lets an agent confirm an intent that passed its preflight.
	ScopeConfirm Scope = "confirm"
	// ScopeTeam lets an agent read the team's other books, and download bundles.
	ScopeTeam Scope = "team"
	// ScopeTrade allows only the operations of the trading loop, whatever their own scopes, so that an agent has few tools to read.
	ScopeTrade Scope = "trade"
)

// Actor is an authenticated caller. The zero Actor is anonymous.
type Actor struct {
	Kind ActorKind
	// UserID is the account of the person, or of the member who issued the agent's token.
	UserID string
	// TokenID is the agent's token or the person's session.
	TokenID string

	// TeamID, TeamSlug, MemberID and Role are empty outside a team.
	TeamID   string
	TeamSlug string
	MemberID string
	Role     Role

	// BookName, Scopes and ReadOnly are an agent's bounds. A person has none.
	BookName string
	Scopes   []Scope
	ReadOnly bool
	// LastClient is the name that the agent gave in its last MCP handshake.
	LastClient string
	// Granted marks an agent that came by OAuth, and so can ask its member for more scope.
	Granted bool
}

// Has reports whether the actor holds the scope.
func (a Actor) Has(scope Scope) bool {
	return a.Kind == Person || slices.Contains(a.Scopes, scope)
}

// Channel is the way that a call arrived.
type Channel string

// The channels. Their values are part of the audit format.
const (
	ChannelMCP     Channel = "mcp"
	ChannelREST    Channel = "rest"
	ChannelConsole Channel = "console"
	// ChannelServer is a call that the server makes itself, as when it adds the demo team.
	ChannelServer Channel = "server"
)

// Request is what a surface knows about a call besides its actor and arguments.
type Request struct {
	ID      string
	Channel Channel
	// Client is the name that the calling program declared. Nothing vouches for it.
	Client string
	// Address is the caller's IP address, used only to throttle.
	Address        string
	IdempotencyKey string
	// Urgent is set before authentication if the operation is [Definition.Urgent], so that no limit delays the authentication either.
	Urgent bool
	// Throttled is a rate-limit error that the surface has deferred.
	// An operation with [Definition.Exits] gets it in [Call.Throttled], and any other fails with it.
	Throttled error
}

type requestKey struct{}

// WithRequest returns a context that carries the request.
func WithRequest(ctx context.Context, request Request) context.Context {
	return context.WithValue(ctx, requestKey{}, request)
}

// RequestFrom returns the context's request. With none, the call is the server's own.
func RequestFrom(ctx context.Context) Request {
	if request, ok := ctx.Value(requestKey{}).(Request); ok {
		return request
	}
	return Request{Channel: ChannelServer}
}

// Urgently returns a context whose request is urgent.
func Urgently(ctx context.Context) context.Context {
	request := RequestFrom(ctx)
	request.Urgent = true
	return WithRequest(ctx, request)
}

// ClientName makes a declared name fit for an event: printable and short.
func ClientName(declared string) string {
	return clip(strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}, declared)))
}

// Bearer returns the token in an Authorization header, or "" if it has none.
func Bearer(header string) string {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// Authenticator finds the actor behind a bearer token, in the team with the
// slug, or outside any team if the slug is empty.
type Authenticator interface {
	Authenticate(ctx context.Context, bearer, slug string) (Actor, error)
}
