package agents

import (
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showAgents(v *web.Visit) error {
	list, err := web.Call(v, team.ListTokens, v.Paging())
	if err != nil {
		return err
	}
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	return v.Render("Agents", agentsPage(v, list, members))
}

func showNewToken(v *web.Visit) error {
	first, scopes := web.Values("expires_in_days", parts.DefaultTokenDays), team.DefaultScopes()
	if v.Request().URL.Query().Get("for") == "trading" {
		scopes = []op.Scope{op.ScopeTrade}
	}
	for _, scope := range scopes {
		first.Add("scopes", string(scope))
	}
	return v.Render("Connect an agent", newTokenPage(v, v.FormOf(v.URL("/agents/new"), first)))
}

// createToken renders the secret instead of redirecting, since a secret must never be put in a URL or a cookie.
func createToken(v *web.Visit) error {
	if v.WasShown() {
		return v.Done(v.URL("/agents"), "", "that token was made, and is not shown again. If you did not copy it, revoke it and make another")
	}
	if !v.Request().PostForm.Has("scopes") {
		return v.Refuse(parts.ErrNoScopes, showNewToken)
	}
	issued, err := web.Submit(v, team.CreateToken)
	if err != nil {
		return v.Refuse(err, showNewToken)
	}
	v.NoteShown()
	return v.Render("Your agent's token", issuedTokenPage(v, issued))
}

func revokeToken(v *web.Visit) error {
	if _, err := web.Submit(v, team.RevokeToken); err != nil {
		return v.Refuse(err, showAgents)
	}
	return v.Done(v.URL("/agents"), "The token is revoked.")
}

func mayRevoke(v *web.Visit, token team.TokenView) bool {
	return token.Status == team.TokenActive && team.MayRevoke(v.Actor, token.MemberID)
}
