package console

import (
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

func constitutionRoutes() []route {
	return []route{
		get("/constitution", showLessons),
		get("/constitution/lessons/view", showLesson),
		get("/constitution/lessons/new", onlyIf(constitution.AddLesson, showNewLesson)),
		post("/constitution/lessons/new", addLesson),
		get("/constitution/lessons/supersede", onlyIf(constitution.Supersede, showSupersession)),
		post("/constitution/lessons/supersede", supersedeLesson),
		get("/constitution/bans", showBans),
		post("/constitution/bans/lift", liftBan),
		get("/constitution/iterations", showIterations),
		get("/constitution/briefing", showBriefing),
		get("/constitution/scan", showScan),
		post("/constitution/scan", scanCode),
		get("/constitution/files", showConstitutionFiles),
		get("/constitution/lessons.json", sendConstitutionFile(constitution.ExportLessons)),
		get("/constitution/bans.json", sendConstitutionFile(constitution.ExportBans)),
		post("/constitution/files/lessons", seedFrom(constitution.ImportLessons, "lesson", "/constitution")),
		post("/constitution/files/bans", seedFrom(constitution.ImportBans, "ban", "/constitution/bans")),
	}
}

func (v *visit) constitutionTabs(current string) []ui.Link {
	var tabs []ui.Link
	for _, tab := range []struct{ title, path string }{
		{"Lessons", ""}, {"Bans", "/bans"}, {"Iterations", "/iterations"}, {"Briefing", "/briefing"}, {"Scan", "/scan"}, {"Files", "/files"},
	} {
		tabs = append(tabs, ui.Link{Title: tab.title, URL: v.url("/constitution" + tab.path), Current: tab.title == current})
	}
	return tabs
}

func showBans(v *visit) error {
	listing, err := call(v, constitution.ListBans, constitution.ListBansInput{Paging: v.paging()})
	if err != nil {
		return err
	}
	return v.render("Bans", bansPage(v, listing))
}

func liftBan(v *visit) error {
	if _, err := submit(v, constitution.LiftBan); err != nil {
		return v.refuse(err, showBans)
	}
	return v.done(v.url("/constitution/bans"), "The ban is lifted, and a new lesson says why.")
}

func showIterations(v *visit) error {
	in, err := bind[constitution.ListIterationsInput](v)
	if err != nil {
		return err
	}
	listing, err := call(v, constitution.ListIterations, in)
	if err != nil {
		return err
	}
	return v.render("Iterations", iterationsPage(v, listing, in.Status != "" || in.Blueprint != ""))
}

func showBriefing(v *visit) error {
	in, err := bind[constitution.ContextInput](v)
	var briefing constitution.Briefing
	if err == nil {
		briefing, err = call(v, constitution.GetContext, in)
	}
	if op.Is(err, op.InvalidArgument) {
		return v.refuse(err, func(v *visit) error { return v.render("Briefing", briefingPage(v, nil)) })
	} else if err != nil {
		return err
	}
	return v.render("Briefing", briefingPage(v, &briefing))
}

func showConstitutionFiles(v *visit) error {
	return v.render("Import and export", constitutionFilesPage(v))
}

func sendConstitutionFile(export *op.Operation[op.None, op.Download]) handler {
	return func(v *visit) error {
		download, err := call(v, export, op.None{})
		if err != nil {
			return err
		}
		return download.Send(v.ctx, v.web.Response())
	}
}

// seedFrom imports the chosen file, and leads to the page that lists what it held.
func seedFrom[In any](operation *op.Operation[In, constitution.Imported], noun, listing string) handler {
	return func(v *visit) error {
		files, err := v.readFiles(&operation.Definition)
		if err != nil {
			return v.refuse(err, showConstitutionFiles)
		}
		imported, err := submitFile(v, operation, files, nil)
		if err != nil {
			return v.refuse(err, showConstitutionFiles)
		}
		added, passed := format.Plural(imported.New, noun, noun+"s"), format.Plural(imported.Duplicates, "duplicate", "duplicates")
		return v.done(v.url(listing), "Imported "+added+", and passed over "+passed+".", imported.Warnings...)
	}
}
