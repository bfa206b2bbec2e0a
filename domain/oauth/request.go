package oauth

import (
	"context"
	"net/url"
	"regexp"

	"github.com/ballast-desk/ballast/domain/op"
)

// request is an authorization request whose client and redirect belong together.
type request struct {
	client    Client
	redirect  string
	state     string
	challenge string
	slug      string
	scopes    []op.Scope
	// problem is why it cannot be granted, or nil.
	problem *Error
}

// readRequest fails if there is no address at which the client may be answered.
func (s *Service) readRequest(ctx context.Context, person op.Actor, query string) (request, error) {
	sent, err := url.ParseQuery(query)
	if err != nil || repeats(sent, "client_id", "redirect_uri") {
		return request{}, op.Errorf(op.InvalidArgument, "the request is not a well-formed query with one client_id and one redirect_uri")
	}
	client, err := s.findClient(ctx, person, sent.Get("client_id"))
	if err != nil {
		return request{}, err
	}
	asked := sent.Get("redirect_uri")
	if asked != "" && !mayRedirectTo(asked) {
		return request{}, op.Errorf(op.InvalidArgument,
			"the request's redirect_uri is not a plain https or localhost address, as MCP requires: update the client, or give it a token from the Agents page")
	}
	redirect, registered := client.redirect(asked)
	if !registered {
		return request{}, op.Errorf(op.InvalidArgument, "the request's redirect_uri is not one that its client registered, so you were not sent there")
	}
	return request{
		client: client, redirect: redirect, state: sent.Get("state"), challenge: sent.Get("code_challenge"),
		slug: s.slugOf(sent.Get("resource")), scopes: knownScopes(sent.Get("scope")), problem: s.problemWith(sent),
	}, nil
}

// challengeForm is a SHA-256 hash in base64url.
var challengeForm = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)

func (s *Service) problemWith(sent url.Values) *Error {
	switch {
	case repeats(sent, "response_type", "state", "scope", "code_challenge", "code_challenge_method"):
		return errRepeated
	case sent.Get("response_type") == "":
		return refusal(InvalidRequest, "response_type is required, and must be code")
	case sent.Get("response_type") != responseCode:
		return refusal(UnsupportedResponseType, "response_type must be code")
	case sent.Get("code_challenge_method") != methodS256 || !challengeForm.MatchString(sent.Get("code_challenge")):
		return refusal(InvalidRequest, "PKCE is required: send a code_challenge of 43 characters, with code_challenge_method S256")
	case len(sent["resource"]) != 1 || s.slugOf(sent.Get("resource")) == "":
		return refusal(InvalidTarget, "resource must be one team's MCP address, such as %s/t/TEAM/mcp", s.Issuer)
	}
	return nil
}

var errRepeated = refusal(InvalidRequest, "a parameter was sent more than once")

func repeats(sent url.Values, names ...string) bool {
	for _, name := range names {
		if len(sent[name]) > 1 {
			return true
		}
	}
	return false
}

// answer is the address that takes the outcome back to the client. It names the issuer, as RFC 9207 asks.
func (s *Service) answer(r request, outcome url.Values) string {
	outcome.Set("iss", s.Issuer)
	if r.state != "" {
		outcome.Set("state", r.state)
	}
	return withParameters(r.redirect, outcome)
}
