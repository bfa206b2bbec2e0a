// Package positions is the Positions section of the console: what a book and its team hold, and how symbols are read.
package positions

import "github.com/ballast-desk/ballast/console/web"

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Positions",
	Icon:  "M8 2 2 5l6 3 6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
	Tabs: []web.Tab{
		{Title: "Positions", Keywords: "open fills", Routes: []web.Route{
			web.Get("/positions", showPositions),
			web.Get("/positions/live", refreshPositions),
			web.Get("/positions/view", showPosition),
			web.Post("/positions/void", voidFill),
		}},
		{Title: "Exposure", Keywords: "underlying", Routes: []web.Route{
			web.Get("/exposure", showExposure),
			web.Get("/exposure/live", refreshExposure),
		}},
		{Title: "Paper", Keywords: "mock", Routes: []web.Route{
			web.Get("/paper", showPaper),
		}},
		{Title: "Instruments", Keywords: "symbols aliases multipliers", Routes: []web.Route{
			web.Get("/instruments", showInstruments),
			web.Post("/instruments/alias", setAlias),
			web.Post("/instruments/terms", setTerms),
			web.Post("/instruments/reset", resetInstrument),
		}},
	},
}
