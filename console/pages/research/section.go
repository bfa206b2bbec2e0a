// Package research is the Research section of the console: validating a strategy, and the lab's bars, backtests and runs.
package research

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Research",
	Icon:  "M5.5 2h5M6.5 2v4.2L2.7 12.6c-.4.7.1 1.4.8 1.4h9c.7 0 1.2-.7.8-1.4L9.5 6.2V2M4.3 10h7.4",
	Tabs: []web.Tab{
		{Title: "Validate", Routes: []web.Route{
			web.Get("/validate", showValidate),
			web.Get("/validate/file", showValidateFile),
			web.Post("/validate/file", validateFile),
		}},
		{Title: "Series", Keywords: "lab bars", Routes: []web.Route{
			web.Get("/lab", showSeriesList),
			web.Get("/lab/bars", showSeries),
			web.Get("/lab/bars/new", web.OnlyIf(market.Upload, showNewSeries)),
			web.Post("/lab/bars/upload", uploadBars),
			web.Post("/lab/bars/fetch", fetchBars),
			web.Post("/lab/bars/delete", deleteSeries),
		}},
		{Title: "Backtest", Keywords: "lab", Routes: []web.Route{
			web.Get("/lab/backtest", showPatternEditor),
			web.Post("/lab/backtest", runBacktest),
			web.Get("/lab/backtest/view", showBacktest),
		}},
		{Title: "Runs", Keywords: "lab", Routes: []web.Route{
			web.Get("/lab/runs", showRuns),
			web.Get("/lab/runs/new", web.OnlyIf(lab.Evolve, showNewRun)),
			web.Post("/lab/runs/new", startRun),
			web.Get("/lab/runs/view", showRun),
			web.Post("/lab/runs/cancel", cancelRun),
			web.Get("/lab/runs/pattern", showHypothesis),
			web.Post("/lab/runs/lesson", learnFromHypothesis),
		}},
	},
}
