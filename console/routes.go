package console

import (
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/team"
)

type route struct {
	method, path string
	handler      handler
}

func get(path string, h handler) route  { return route{http.MethodGet, path, h} }
func post(path string, h handler) route { return route{http.MethodPost, path, h} }

// teamRoutes lie under /t/{team}. What a route acts on is in its query, since a user's id may hold any character.
func teamRoutes() []route {
	return []route{
		get("", teamHome),
		get("/", teamHome),

		get("/trades", showTrades),
		get("/trades/new", onlyIf(memory.RememberTrade, showNewTrade)),
		post("/trades/new", addTrade),
		get("/trades/view", showTrade),
		get("/trades/correct", onlyIf(memory.CorrectTrade, showCorrection)),
		post("/trades/correct", correctTrade),
		post("/trades/void", voidTrade),

		get("/recall", showRecall),
		post("/recall", recall),

		get("/check", showCheck),
		post("/check", check),
		get("/check/view", showRecordedCheck),

		get("/plans", showPlans),
		get("/plans/new", onlyIf(plan.Create, showNewPlan)),
		post("/plans/new", createPlan),
		post("/plans/cancel", cancelPlan),

		get("/pause", showPause),
		post("/pause", sayToPause),
		post("/pause/clear", onlyIf(pause.Capture, clearPause)),

		get("/inbox", showInbox),
		get("/inbox/view", showIntent),
		post("/inbox/preflight", recheckIntent),
		post("/inbox/cooldown", startIntentCooldown),
		post("/inbox/confirm", confirmIntent),
		post("/inbox/abandon", abandonIntent),

		get("/policy", showPolicy),
		post("/policy", setPolicy),

		get("/paper", showPaper),
		get("/audit", showAudit),
		post("/audit/verify", verifyChain),
		get("/audit/day", showAuditDay),
		post("/audit/checkpoint", checkpointDay),
		get("/audit/events", showEvents),
		get("/audit/event", showEvent),

		get("/exports", showExports),
		post("/exports/bundle", download(export.Bundle, showExports)),
		post("/exports/records", download(export.Records, showExports)),

		get("/validate", showValidate),
		get("/validate/file", showValidateFile),
		post("/validate/file", validateFile),

		get("/agents", showAgents),
		get("/agents/new", showNewToken),
		post("/agents/new", createToken),
		post("/agents/revoke", revokeToken),

		get("/team", showTeam),
		post("/team/role", setRole),
		post("/team/transfer", transferOwnership),
		post("/team/remove", removeMember),
		post("/team/invite", invite),
		post("/team/uninvite", revokeInvitation),

		get("/settings", showSettings),
		post("/settings/book", updateBook),
		post("/settings/cash", moveCash),
		post("/settings/peak", resetPeak),
		get("/settings/books/new", onlyIf(team.CreateBook, showNewBook)),
		post("/settings/books/new", createBook),
	}
}

func (c *console) mountRoutes(e *echo.Echo) {
	c.mount(e, "", anyone, []route{
		get("/login", showLogin), post("/login", login),
		get("/signup", showSignup), post("/signup", signup),
		get("/join", showJoin), post("/join", join),
	})
	c.mount(e, "", signedIn, []route{
		get("/", home),
		post("/logout", logout),
		get("/teams/new", showNewTeam), post("/teams/new", createTeam),
	})
	c.mount(e, "", signedIn, consentRoutes())
	c.mountAccounts(e)
	c.mount(e, "/t/:team", member, deskRoutes())
	c.mount(e, "/t/:team", member, teamRoutes())
	c.mount(e, "/t/:team", member, constitutionRoutes())
	c.mount(e, "/t/:team", member, importRoutes())
	c.mount(e, "/t/:team", member, reportRoutes())
	c.mount(e, "/t/:team", member, labRoutes())
}

// mount also answers a GET wherever there is a POST, since a browser comes back
// to a form's address after a sign-in, or from its history.
func (c *console) mount(e *echo.Echo, prefix string, admit handler, routes []route) {
	for _, r := range routes {
		e.Add(r.method, prefix+r.path, c.serve(admit, r.handler))
		if !slices.ContainsFunc(routes, func(other route) bool { return other.path == r.path && other.method == http.MethodGet }) {
			e.GET(prefix+r.path, c.serve(admit, backToSection))
		}
	}
}

// onlyIf keeps a form's page from those who could not send it.
func onlyIf(operation permitter, page handler) handler {
	return func(v *visit) error {
		if err := operation.Permits(v.actor); err != nil {
			return err
		}
		return page(v)
	}
}

func backToSection(v *visit) error {
	if !v.inTeam() {
		return v.redirect("/")
	}
	return v.redirect(v.url(v.section().path))
}
