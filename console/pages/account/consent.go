package account

import (
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// reviewRequest also brings the visitor into the team that is asked for. If
// the request cannot be granted, the review says why, and the visitor is in no team.
func reviewRequest(v *web.Visit) (oauth.Review, error) {
	query := v.Request().URL.RawQuery
	if query == "" {
		return oauth.Review{}, op.Errorf(op.NotFound, "an MCP client opens this page when you connect it: begin there")
	}
	review, err := web.Call(v, oauth.ReviewRequest, oauth.RequestInput{Request: query})
	if err != nil || review.Problem != "" {
		return review, err
	}
	err = v.Authenticate(review.Team)
	if op.Is(err, op.Forbidden) {
		review.Problem = "you are not in a team named " + review.Team + ": check the address that you gave the client, or ask the team for an invitation"
		return review, nil
	}
	return review, err
}

func showConsent(v *web.Visit) error {
	review, err := reviewRequest(v)
	if err != nil {
		return err
	}
	return renderConsent(v, review)
}

func renderConsent(v *web.Visit, review oauth.Review) error {
	if review.Problem != "" {
		v.Status = op.InvalidArgument.HTTPStatus()
		return v.Render("Cannot connect", refusedRequestPage(v, review))
	}
	list, err := web.Call(v, team.ListBooks, op.None{})
	if err != nil {
		return err
	}
	var books []ui.Option
	for _, book := range list.Books {
		books = append(books, ui.Option{Value: book.Name, Label: book.Name})
	}
	first := web.Values("book", op.DefaultBook, "expires_in_days", parts.DefaultTokenDays)
	for _, scope := range review.Scopes {
		if !needsOwnTick(scope) {
			first.Add("scopes", string(scope))
		}
	}
	return v.Render("Connect "+review.ClientName, consentPage(v, v.FormOf(v.Request().URL.RequestURI(), first), review, books))
}

// needsOwnTick reports whether a scope is beyond the defaults. The person must tick such a scope, so that it is not granted in haste.
func needsOwnTick(scope op.Scope) bool { return !slices.Contains(team.DefaultScopes(), scope) }

// consentOptions marks the scopes that the client asks for but that are left unticked.
func consentOptions(asked []op.Scope) []ui.Option {
	options := slices.Clone(parts.ScopeOptions)
	for i, option := range options {
		if scope := op.Scope(option.Value); needsOwnTick(scope) && slices.Contains(asked, scope) {
			options[i].Label += " (asked for)"
		}
	}
	return options
}

func consent(v *web.Visit) error {
	review, err := reviewRequest(v)
	if err != nil {
		return err
	}
	if review.Problem != "" {
		return renderConsent(v, review)
	}
	grant, err := createGrant(v)
	if err != nil {
		return v.Refuse(err, func(v *web.Visit) error { return renderConsent(v, review) })
	}
	// Chromium applies the CSP's form-action to every redirect after a form, including the client's own. A
	// Refresh header starts a new navigation instead, so the policy need not be loosened.
	v.Response().Header().Set("Refresh", "0; url="+grant.RedirectURL)
	return v.Render("Connected", grantedPage(review, grant))
}

// createGrant is [web.Submit] without the query, which is the client's and must not choose the terms.
func createGrant(v *web.Visit) (oauth.NewGrant, error) {
	form := maps.Clone(v.Request().PostForm)
	if !form.Has("scopes") {
		return oauth.NewGrant{}, parts.ErrNoScopes
	}
	maps.DeleteFunc(form, func(name string, _ []string) bool { return strings.HasPrefix(name, "_") })
	form.Set("request", v.Request().URL.RawQuery)
	in, err := op.Bind[oauth.CreateGrantInput](op.FormArgs(form))
	if err != nil {
		return oauth.NewGrant{}, err
	}
	return web.CallOnce(v, oauth.CreateGrant, in)
}
