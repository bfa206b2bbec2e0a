// Package lessons is the Lessons section of the console: the team's constitution of lessons and bans.
package lessons

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/constitution"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Lessons",
	Icon:  "M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13M6 5h4M6 7.5h2.5",
	Tabs: []web.Tab{
		{Title: "Lessons", Keywords: "constitution", Routes: []web.Route{
			web.Get("/constitution", showLessons),
			web.Get("/constitution/lessons/view", showLesson),
			web.Get("/constitution/lessons/new", web.OnlyIf(constitution.AddLesson, showNewLesson)),
			web.Post("/constitution/lessons/new", addLesson),
			web.Get("/constitution/lessons/supersede", web.OnlyIf(constitution.Supersede, showSupersession)),
			web.Post("/constitution/lessons/supersede", supersedeLesson),
		}},
		{Title: "Bans", Routes: []web.Route{
			web.Get("/constitution/bans", showBans),
			web.Post("/constitution/bans/lift", liftBan),
		}},
		{Title: "Iterations", Routes: []web.Route{
			web.Get("/constitution/iterations", showIterations),
		}},
		{Title: "Briefing", Routes: []web.Route{
			web.Get("/constitution/briefing", showBriefing),
		}},
		{Title: "Scan", Routes: []web.Route{
			web.Get("/constitution/scan", showScan),
			web.Post("/constitution/scan", scanCode),
		}},
		{Title: "Files", Routes: []web.Route{
			web.Get("/constitution/files", showConstitutionFiles),
			web.Get("/constitution/lessons.json", sendConstitutionFile(constitution.ExportLessons)),
			web.Get("/constitution/bans.json", sendConstitutionFile(constitution.ExportBans)),
			web.Post("/constitution/files/lessons", seedFrom(constitution.ImportLessons, "lesson", "/constitution")),
			web.Post("/constitution/files/bans", seedFrom(constitution.ImportBans, "ban", "/constitution/bans")),
		}},
	},
}
