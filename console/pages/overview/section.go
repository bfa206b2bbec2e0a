// Package overview is the Overview section of the console: what needs a person now, and the search of the whole team.
package overview

import "github.com/ballast-desk/ballast/console/web"

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Overview",
	Icon:  "M2.5 2.5h4.5v6H2.5zM9 2.5h4.5V6H9zM9 8h4.5v5.5H9zM2.5 10.5H7v3H2.5z",
	Tabs: []web.Tab{
		{Title: "Overview", Routes: []web.Route{
			web.Get("/overview", showOverview),
			web.Get("/overview/checklist", showChecklist),
			web.Get("/search", showSearch),
			web.Get("/search/suggestions", showSuggestions),
		}},
	},
}
