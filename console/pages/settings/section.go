// Package settings is the Settings section of the console: a book's settings and cash, and the team's members and alerts.
package settings

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/team"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Settings",
	Icon:  "M2 4.5h6M11 4.5h3M2 11.5h3M8 11.5h6M8 3h3v3H8zM5 10h3v3H5z",
	Tabs: []web.Tab{
		{Title: "Book", Keywords: "cash", Routes: []web.Route{
			web.Get("/settings", showSettings),
			web.Post("/settings/book", updateBook),
			web.Post("/settings/cash", moveCash),
			web.Post("/settings/cash/correct", correctCash),
			web.Post("/settings/cash/void", voidCash),
			web.Post("/settings/peak", resetPeak),
			web.Get("/settings/books/new", web.OnlyIf(team.CreateBook, showNewBook)),
			web.Post("/settings/books/new", createBook),
		}},
		{Title: "Team", Keywords: "members", Routes: []web.Route{
			web.Get("/team", showTeam),
			web.Post("/team/role", setRole),
			web.Post("/team/transfer", transferOwnership),
			web.Post("/team/remove", removeMember),
			web.Post("/team/leave", leaveTeam).AdmittedBy(web.SignedIn),
			web.Post("/team/invite", invite),
			web.Post("/team/uninvite", revokeInvitation),
			web.Post("/team/erase", eraseMember),
			web.Post("/team/delete", deleteTeam),
			web.Post("/team/keep", cancelTeamDeletion),
		}},
		{Title: "Alerts", Keywords: "channels notifications slack discord telegram ntfy webhook", Routes: []web.Route{
			web.Get("/alerts", showChannels),
			web.Get("/alerts/new", web.OnlyIf(alert.CreateChannel, showNewChannel)),
			web.Post("/alerts/new", createChannel),
			web.Get("/alerts/view", showChannel),
			web.Post("/alerts/view", updateChannel),
			web.Post("/alerts/test", testChannel),
			web.Post("/alerts/remove", removeChannel),
		}},
	},
}
