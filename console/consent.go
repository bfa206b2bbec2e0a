package console

import (
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// consentRoutes are OAuth's authorization endpoint. Anyone may register a client,
// so nothing here leads to one unless the person presses a button.
func consentRoutes() []route {
	return []route{get(oauth.AuthorizationPath, showConsent), post(oauth.AuthorizationPath, consent)}
}

// mayBeInPopup reports whether a page is on the way to consent. Web clients open
// that in a popup, and give up if the opener policy cuts them off from it.
func mayBeInPopup(path string) bool {
	return path == oauth.AuthorizationPath || strings.HasPrefix(path, "/login")
}

// reviewRequest also brings the visitor into the team that is asked for. If
// the request cannot be granted, the review says why, and the visitor is in no team.
func (v *visit) reviewRequest() (oauth.Review, error) {
	query := v.request().URL.RawQuery
	if query == "" {
		return oauth.Review{}, op.Errorf(op.NotFound, "an MCP client opens this page when you connect it: begin there")
	}
	review, err := call(v, oauth.ReviewRequest, oauth.RequestInput{Request: query})
	if err != nil || review.Problem != "" {
		return review, err
	}
	err = v.authenticate(review.Team)
	if op.Is(err, op.Forbidden) {
		review.Problem = "you are not in a team named " + review.Team + ": check the address that you gave the client, or ask the team for an invitation"
		return review, nil
	}
	return review, err
}

func showConsent(v *visit) error {
	review, err := v.reviewRequest()
	if err != nil {
		return err
	}
	return v.renderConsent(review)
}

func (v *visit) renderConsent(review oauth.Review) error {
	if review.Problem != "" {
		v.status = op.InvalidArgument.HTTPStatus()
		return v.render("Cannot connect", refusedRequestPage(v, review))
	}
	list, err := call(v, team.ListBooks, op.None{})
	if err != nil {
		return err
	}
	var books []ui.Option
	for _, book := range list.Books {
		books = append(books, ui.Option{Value: book.Name, Label: book.Name})
	}
	first := values("book", op.DefaultBook, "expires_in_days", defaultTokenDays)
	for _, scope := range review.Scopes {
		if !needsOwnTick(scope) {
			first.Add("scopes", string(scope))
		}
	}
	return v.render("Connect "+review.ClientName, consentPage(v, v.formOf(v.request().URL.RequestURI(), first), review, books))
}

// needsOwnTick keeps a client from gaining more than the usual scopes through a person's haste.
func needsOwnTick(scope op.Scope) bool { return !slices.Contains(team.DefaultScopes(), scope) }

// consentOptions marks the scopes that the client asks for but that are left unticked.
func consentOptions(asked []op.Scope) []ui.Option {
	options := slices.Clone(scopeOptions)
	for i, option := range options {
		if scope := op.Scope(option.Value); needsOwnTick(scope) && slices.Contains(asked, scope) {
			options[i].Label += " (asked for)"
		}
	}
	return options
}

func consent(v *visit) error {
	review, err := v.reviewRequest()
	if err != nil {
		return err
	}
	if review.Problem != "" {
		return v.renderConsent(review)
	}
	grant, err := v.createGrant()
	if err != nil {
		return v.refuse(err, func(v *visit) error { return v.renderConsent(review) })
	}
	// Chromium holds every redirect after a form to form-action, the client's
	// own included. A refresh is a new navigation, so the policy can stay shut.
	v.web.Response().Header().Set("Refresh", "0; url="+grant.RedirectURL)
	return v.render("Connected", grantedPage(review, grant))
}

// createGrant is [submit] without the query, which is the client's and must not choose the terms.
func (v *visit) createGrant() (oauth.NewGrant, error) {
	form := maps.Clone(v.request().PostForm)
	if !form.Has("scopes") {
		return oauth.NewGrant{}, errNoScopes
	}
	maps.DeleteFunc(form, func(name string, _ []string) bool { return strings.HasPrefix(name, "_") })
	form.Set("request", v.request().URL.RawQuery)
	in, err := op.Bind[oauth.CreateGrantInput](op.FormArgs(form))
	if err != nil {
		return oauth.NewGrant{}, err
	}
	return callOnce(v, oauth.CreateGrant, in)
}
