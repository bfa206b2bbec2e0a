package oauth

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// codeLifetime leaves time to follow a link by hand, and is half of the most that OAuth recommends.
const codeLifetime = 5 * time.Minute

// RequestInput carries a client's authorization request.
type RequestInput struct {
	Request string `json:"request" maxLength:"8000" doc:"The query of the /oauth/authorize address that the client opened."`
}

// Review is what a person needs to know before consenting.
type Review struct {
	ClientName   string     `json:"client_name" doc:"What the client calls itself. Nothing vouches for it."`
	Publisher    string     `json:"publisher,omitempty" doc:"The host of the client's metadata document, if it has one."`
	RedirectHost string     `json:"redirect_host" doc:"Who receives the grant."`
	Loopback     bool       `json:"loopback" doc:"That host is the person's own computer, where any program may be listening."`
	Team         string     `json:"team"`
	Scopes       []op.Scope `json:"scopes" doc:"What the client asks for."`
	Problem      string     `json:"problem,omitempty" doc:"Why the request cannot be granted."`
	RefusalURL   string     `json:"refusal_url" doc:"Tells the client of the problem, or else that the person declined."`
}

// ReviewRequest reads an authorization request, and grants nothing.
var ReviewRequest = op.Define[RequestInput, Review](op.Definition{
	Name: "review_oauth_request", Title: "Review an OAuth request", Description: "Which client asks for what, in which team, and where the answer would go.",
	Audience: op.SignedIn, Staged: true, OpenWorld: true,
	Method: http.MethodPost, Path: "/oauth-requests/review",
})

func (s *Service) reviewRequest(ctx context.Context, call *op.Call, in RequestInput) (Review, error) {
	r, err := s.readRequest(ctx, call.Actor, in.Request)
	if err != nil {
		return Review{}, err
	}
	refused := cmp.Or(r.problem, refusal(AccessDenied, "the person did not allow it"))
	review := Review{
		ClientName: r.client.Name, Publisher: hostOf(r.client.ID), RedirectHost: hostOf(r.redirect), Loopback: loopbackAddress.MatchString(r.redirect),
		Team: r.slug, Scopes: r.scopes,
		RefusalURL: s.answer(r, url.Values{"error": {refused.Code}, "error_description": {refused.Description}}),
	}
	if r.problem != nil {
		review.Problem = r.problem.Description
	}
	return review, nil
}

// CreateGrantInput is a person's consent. What the client asked for does not bind it.
type CreateGrantInput struct {
	RequestInput
	op.InBook
	Scopes        []op.Scope `json:"scopes,omitempty" enum:"memory,gate,constitution,lab,audit,confirm,team" doc:"With none named: memory, gate, constitution, lab and audit."`
	ReadOnly      bool       `json:"read_only,omitempty" doc:"The agent may read and recall, but change nothing. An auditor's grants always are."`
	ExpiresInDays int        `json:"expires_in_days,omitempty" default:"90" minimum:"1" maximum:"730"`
}

// NewGrant is a grant, with the address that hands it to its client.
type NewGrant struct {
	team.TokenView
	RedirectURL string `json:"redirect_url" doc:"Open it within five minutes. Its code works once."`
}

// CreateGrant is consent.
var CreateGrant = op.Define[CreateGrantInput, NewGrant](op.Definition{
	Name: "create_grant", Title: "Allow an OAuth request", Description: "Make an OAuth client an agent, bound to one book. It is listed and revoked as a token, and never exceeds your role.",
	Effect: op.Writes, PersonOnly: true, Role: op.Auditor, Staged: true, OpenWorld: true,
	Method: http.MethodPost, Path: "/grants", Status: http.StatusCreated,
})

func (s *Service) createGrant(ctx context.Context, call *op.Call, in CreateGrantInput) (NewGrant, error) {
	// An empty step finds the book, so that a wrong name is refused before anything is fetched or kept.
	if err := call.Transact(ctx, func(context.Context) error { return nil }); err != nil {
		return NewGrant{}, err
	}
	r, err := s.readRequest(ctx, call.Actor, in.Request)
	switch {
	case err != nil:
		return NewGrant{}, err
	case r.problem != nil:
		return NewGrant{}, op.Invalid("request", "cannot be granted: %s", r.problem.Description)
	case r.slug != call.Actor.TeamSlug:
		return NewGrant{}, op.Invalid("request", "is for another team's endpoint")
	}
	if err := s.keepClient(ctx, r.client, call.Now.AddDate(0, 0, in.ExpiresInDays)); err != nil {
		return NewGrant{}, err
	}
	terms := team.CreateTokenInput{Name: r.client.Name, Scopes: in.Scopes, ReadOnly: in.ReadOnly, ExpiresInDays: in.ExpiresInDays}
	return op.Answer(ctx, call, func(ctx context.Context) (NewGrant, error) {
		token, err := s.Teams.AddGrant(ctx, call, terms, r.client.ID, hostOf(r.redirect))
		if err != nil {
			return NewGrant{}, err
		}
		code := newSecret(call.Actor.TeamID)
		call.Record(op.Event{Type: "grant.approved", BookID: call.Book.ID, SubjectID: token.ID, Value: approval{ClientID: r.client.ID, RedirectURI: r.redirect}})
		err = s.Grants.AddGrant(ctx, Grant{
			TokenID: token.ID, RedirectURI: r.redirect, CodeChallenge: r.challenge, CodeHash: hash(code), CodeExpiresAt: call.Now.Add(codeLifetime),
		})
		return NewGrant{TokenView: token, RedirectURL: s.answer(r, url.Values{"code": {code}})}, err
	})
}

// keepClient extends a registered client's life past the end of its grant. It does nothing for a client with a
// metadata document, which is only ever cached.
func (s *Service) keepClient(ctx context.Context, client Client, grantEnds time.Time) error {
	if namesDocument(client.ID) {
		return nil
	}
	return s.inDirectory(ctx, func(ctx context.Context) error {
		return s.Clients.ApproveClient(ctx, client.ID, grantEnds.Add(approvedAfterlife))
	})
}

// approval is the value of grant.approved, which follows the grant's token.created.
type approval struct {
	ClientID    string `json:"client_id"`
	RedirectURI string `json:"redirect_uri"`
}
