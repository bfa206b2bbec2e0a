package team

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// Token is the record of an agent's token.
type Token struct {
	ID         string
	MemberID   string
	BookID     string
	Name       string
	Scopes     []op.Scope
	ReadOnly   bool
	CreatedAt  time.Time
	ExpiresAt  time.Time
	RevokedAt  *time.Time
	LastUsedAt *time.Time
	LastClient string
	// ClientID and RedirectHost are set if the token is an OAuth grant.
	ClientID     string
	RedirectHost string

	// The rest is read from the book and the member, so a token never exceeds its member's present role.
	BookName   string
	UserID     string
	MemberRole op.Role
	MemberLeft bool
	// RedeemBy is set, in a list, for a grant whose client has yet to redeem its code.
	RedeemBy *time.Time
}

// TokenActive is the status of a token that works.
const TokenActive = "active"

// endsAt returns when the token expires. An OAuth grant whose code expired unredeemed ends with that code, since
// no client can use it any more.
func (t Token) endsAt(now time.Time) time.Time {
	if t.RedeemBy != nil && !now.Before(*t.RedeemBy) {
		return *t.RedeemBy
	}
	return t.ExpiresAt
}

// Works reports whether the token is neither revoked nor expired, and its member is still in the team.
func (t Token) Works(now time.Time) bool { return t.status(now) == TokenActive }

func (t Token) status(now time.Time) string {
	switch {
	case t.RevokedAt != nil || t.MemberLeft:
		return "revoked"
	case !now.Before(t.endsAt(now)):
		return "expired"
	default:
		return TokenActive
	}
}

// TokenStore holds the tokens of the open transaction's team.
type TokenStore interface {
	AddToken(ctx context.Context, token Token) error
	TokenByID(ctx context.Context, id string) (Token, error)
	Tokens(ctx context.Context, before *string, limit int) ([]Token, error)
	// RevokeToken reports whether this call, rather than an earlier one, revoked it.
	RevokeToken(ctx context.Context, id string, at time.Time) (bool, error)
	NoteUse(ctx context.Context, id string, at time.Time) error
	NoteClient(ctx context.Context, id, client string) error
}

// DefaultScopes are those of a token made with none named.
func DefaultScopes() []op.Scope {
	return []op.Scope{op.ScopeMemory, op.ScopeGate, op.ScopeConstitution, op.ScopeLab, op.ScopeAudit}
}

// TokenView is a token without its secret.
type TokenView struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	Book       string     `json:"book"`
	MemberID   string     `json:"member_id" doc:"The member who answers for the agent."`
	Scopes     []op.Scope `json:"scopes"`
	ReadOnly   bool       `json:"read_only"`
	Status     string     `json:"status" enum:"active,revoked,expired"`
	CreatedAt  time.Time  `json:"created_at"`
	ExpiresAt  time.Time  `json:"expires_at"`
	LastUsedAt *time.Time `json:"last_used_at" doc:"To within a minute."`
	LastClient string     `json:"last_client" doc:"The name that its MCP client last declared."`
	MCPURL     string     `json:"mcp_url"`

	ClientID     string `json:"client_id,omitempty" doc:"The OAuth client, if this is a grant."`
	RedirectHost string `json:"redirect_host,omitempty" doc:"Where the grant's code was sent."`
}

func (s *Service) viewToken(call *op.Call, t Token) TokenView {
	return TokenView{
		ID: t.ID, Name: t.Name, Book: t.BookName, MemberID: t.MemberID, Scopes: t.Scopes, ReadOnly: t.ReadOnly,
		Status: t.status(call.Now), CreatedAt: t.CreatedAt, ExpiresAt: t.endsAt(call.Now), LastUsedAt: t.LastUsedAt, LastClient: t.LastClient,
		MCPURL: s.config.PublicURL + MCPPath(call.Actor.TeamSlug), ClientID: t.ClientID, RedirectHost: t.RedirectHost,
	}
}

// CreateTokenInput describes an agent's token.
type CreateTokenInput struct {
	Name string `json:"name" maxLength:"80" doc:"What to call the agent."`
	op.InBook
	Scopes        []op.Scope `json:"scopes,omitempty" enum:"memory,gate,constitution,lab,audit,confirm,team,trade" doc:"With none named: memory, gate, constitution, lab and audit. trade alone makes a trading agent's token, with only the tools of the loop."`
	ReadOnly      bool       `json:"read_only,omitempty" doc:"The agent may read and recall, but change nothing. An auditor's tokens always are."`
	ExpiresInDays int        `json:"expires_in_days,omitempty" default:"90" minimum:"1" maximum:"730"`
}

// NewToken is a token with its secret, which is shown once.
type NewToken struct {
	TokenView
	Token string `json:"token" doc:"Send it as Authorization: Bearer. It cannot be shown again."`
}

// CreateToken issues a token to one agent.
var CreateToken = op.Define[CreateTokenInput, NewToken](op.Definition{
	Name: "create_token", Title: "Create an agent's token", Description: "Issue a token for one agent, bound to one book. It is shown once and never exceeds your role.",
	Effect: op.Writes, PersonOnly: true, Role: op.Auditor,
	Method: http.MethodPost, Path: "/tokens", Status: http.StatusCreated,
})

func (s *Service) createToken(ctx context.Context, call *op.Call, in CreateTokenInput) (NewToken, error) {
	token, err := newToken(call, in)
	if err != nil {
		return NewToken{}, err
	}
	if err := s.addToken(ctx, call, token); err != nil {
		return NewToken{}, err
	}
	secret, err := s.sign(forAgent, token.ID, teamOf(call.Actor), call.Now, token.ExpiresAt)
	return NewToken{TokenView: s.viewToken(call, token), Token: secret}, err
}

// newToken keeps what is asked for within the caller's role.
func newToken(call *op.Call, in CreateTokenInput) (Token, error) {
	scopes := slices.Clone(in.Scopes)
	if len(scopes) == 0 {
		scopes = DefaultScopes()
	}
	slices.SortFunc(scopes, cmp.Compare)
	isAuditor := call.Actor.Role == op.Auditor
	if isAuditor && slices.Contains(scopes, op.ScopeConfirm) {
		return Token{}, op.Errorf(op.Forbidden, "an auditor cannot give the scope %q", op.ScopeConfirm)
	}
	return Token{
		ID: op.NewID("token"), MemberID: call.Actor.MemberID, BookID: call.Book.ID, BookName: call.Book.Name,
		Name: strings.TrimSpace(in.Name), Scopes: slices.Compact(scopes), ReadOnly: in.ReadOnly || isAuditor,
		CreatedAt: call.Now, ExpiresAt: call.Now.AddDate(0, 0, in.ExpiresInDays),
	}, nil
}

func (s *Service) addToken(ctx context.Context, call *op.Call, token Token) error {
	call.Record(tokenEvent("token.created", token))
	return s.Tokens.AddToken(ctx, token)
}

// TokenList is a page of tokens.
type TokenList struct {
	Tokens []TokenView `json:"tokens"`
	op.Page
}

// ListTokens lists the team's agents.
var ListTokens = op.Define[op.Paging, TokenList](op.Definition{
	Name: "list_tokens", Title: "List agents' tokens", Description: "The team's tokens, newest first, with their last use and without their secrets.",
	PersonOnly: true,
	Method:     http.MethodGet, Path: "/tokens",
})

func (s *Service) listTokens(ctx context.Context, call *op.Call, in op.Paging) (TokenList, error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return TokenList{}, err
	}
	tokens, err := s.Tokens.Tokens(ctx, before, in.Limit+1)
	var list TokenList
	tokens, list.Page = op.CutPage(tokens, in.Limit, func(t Token) string { return t.ID })
	for _, token := range tokens {
		list.Tokens = append(list.Tokens, s.viewToken(call, token))
	}
	return list, err
}

// TokenRef names a token.
type TokenRef struct {
	ID string `json:"id" doc:"The token's id."`
}

// RevokeToken stops a token at once.
var RevokeToken = op.Define[TokenRef, op.None](op.Definition{
	Name: "revoke_token", Title: "Revoke an agent's token", Description: "Stop one of your tokens, or as an admin anyone's, at once.",
	Effect: op.Writes, PersonOnly: true, Role: op.Auditor,
	Method: http.MethodDelete, Path: "/tokens/{id}", Status: http.StatusNoContent,
})

// MayRevoke reports whether the actor may revoke a token of the member's.
func MayRevoke(actor op.Actor, memberID string) bool {
	return memberID == actor.MemberID || actor.Role.AtLeast(op.Admin)
}

func (s *Service) revokeToken(ctx context.Context, call *op.Call, in TokenRef) (op.None, error) {
	token, err := s.Tokens.TokenByID(ctx, in.ID)
	if err != nil {
		return op.None{}, err
	}
	if !MayRevoke(call.Actor, token.MemberID) {
		return op.None{}, op.Errorf(op.Forbidden, "only an admin may revoke another member's token")
	}
	events, err := s.Revoke(ctx, token, call.Now)
	for _, event := range events {
		call.Record(event)
	}
	return op.None{}, err
}
