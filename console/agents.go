package console

import (
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

const defaultTokenDays = "90"

// To an operation, no scopes means the default five: the opposite of what clearing every box asks for.
var errNoScopes = op.Invalid("scopes", "must have at least one box ticked")

func showAgents(v *visit) error {
	list, err := call(v, team.ListTokens, v.paging())
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render("Agents", agentsPage(v, list, members))
}

func showNewToken(v *visit) error {
	first := values("expires_in_days", defaultTokenDays)
	for _, scope := range team.DefaultScopes() {
		first.Add("scopes", string(scope))
	}
	return v.render("Connect an agent", newTokenPage(v, v.formOf(v.url("/agents/new"), first)))
}

// createToken answers with the secret itself, which must never pass through an address or a cookie.
func createToken(v *visit) error {
	if !v.request().PostForm.Has("scopes") {
		return v.refuse(errNoScopes, showNewToken)
	}
	issued, err := submit(v, team.CreateToken)
	if err != nil {
		return v.refuse(err, showNewToken)
	}
	return v.render("Your agent's token", issuedTokenPage(v, issued))
}

func revokeToken(v *visit) error {
	if _, err := submit(v, team.RevokeToken); err != nil {
		return v.refuse(err, showAgents)
	}
	return v.done(v.url("/agents"), "The token is revoked.")
}

func (v *visit) mayRevoke(token team.TokenView) bool {
	return token.Status == team.TokenActive && team.MayRevoke(v.actor, token.MemberID)
}
