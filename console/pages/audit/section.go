// Package audit is the Audit section of the console: the record of decisions, the hash chain that proves it, and its exports.
package audit

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/audit/export"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Audit",
	Icon:  "M6.2 9.8l3.6-3.6M7 4.5l1.3-1.3a3.1 3.1 0 0 1 4.5 4.5L11.5 9M9 11.5l-1.3 1.3a3.1 3.1 0 0 1-4.5-4.5L4.5 7",
	Tabs: []web.Tab{
		{Title: "Decisions", Routes: []web.Route{
			web.Get("/decisions", showDecisions),
			web.Get("/decisions/view", showTimeline),
		}},
		{Title: "Chain", Routes: []web.Route{
			web.Get("/audit", showAudit),
			web.Post("/audit/verify", verifyChain),
			web.Get("/audit/day", showAuditDay),
			web.Post("/audit/checkpoint", checkpointDay),
		}},
		{Title: "Events", Routes: []web.Route{
			web.Get("/audit/events", showEvents),
			web.Get("/audit/event", showEvent),
		}},
		{Title: "Exports", Routes: []web.Route{
			web.Get("/exports", showExports),
			web.Post("/exports/bundle", web.Download(export.Bundle, showExports)),
			web.Post("/exports/statement", web.Download(export.Statement, showExports)),
			web.Post("/exports/records", web.Download(export.Records, showExports)),
		}},
	},
}
