// Package reports is the Reports section of the console: what the book's trades add up to.
package reports

import "github.com/ballast-desk/ballast/console/web"

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Reports",
	Icon:  "M2 13.5h12M4 13.5V8M8 13.5v-11M12 13.5V6",
	Tabs: []web.Tab{
		{Title: "Calendar", Routes: []web.Route{
			web.Get("/calendar", showCalendar),
		}},
		{Title: "Strategies", Routes: []web.Route{
			web.Get("/strategies", showStrategies),
			web.Get("/strategies/trades", showFigureTrades),
		}},
		{Title: "Behaviour", Routes: []web.Route{
			web.Get("/behaviour", showBehaviour),
			web.Post("/behaviour/rules", adoptRule),
			web.Get("/behaviour/trades", showFigureTrades),
		}},
		{Title: "Conduct", Routes: []web.Route{
			web.Get("/conduct", showConduct),
			web.Get("/conduct/trades", showConductTrades),
		}},
		{Title: "Review", Routes: []web.Route{
			web.Get("/review", showReview),
		}},
		{Title: "Replay", Routes: []web.Route{
			web.Get("/replay", showReplay),
			web.Get("/replay/trades", showFigureTrades),
		}},
	},
}
