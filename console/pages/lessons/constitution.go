package lessons

import (
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

func showBans(v *web.Visit) error {
	listing, err := web.Call(v, constitution.ListBans, constitution.ListBansInput{Paging: v.Paging()})
	if err != nil {
		return err
	}
	return v.Render("Bans", bansPage(v, listing))
}

func liftBan(v *web.Visit) error {
	if _, err := web.Submit(v, constitution.LiftBan); err != nil {
		return v.Refuse(err, showBans)
	}
	return v.Done(v.URL("/constitution/bans"), "The ban is lifted, and a new lesson says why.")
}

func showIterations(v *web.Visit) error {
	in, err := web.Bind[constitution.ListIterationsInput](v)
	if err != nil {
		return err
	}
	listing, err := web.Call(v, constitution.ListIterations, in)
	if err != nil {
		return err
	}
	return v.Render("Iterations", iterationsPage(v, listing, in.Status != "" || in.Blueprint != ""))
}

func showBriefing(v *web.Visit) error {
	in, err := web.Bind[constitution.ContextInput](v)
	var briefing constitution.Briefing
	if err == nil {
		briefing, err = web.Call(v, constitution.GetContext, in)
	}
	if op.Is(err, op.InvalidArgument) {
		return v.Refuse(err, func(v *web.Visit) error { return v.Render("Briefing", briefingPage(v, nil)) })
	} else if err != nil {
		return err
	}
	return v.Render("Briefing", briefingPage(v, &briefing))
}

func showConstitutionFiles(v *web.Visit) error {
	return v.Render("Import and export", constitutionFilesPage(v))
}

func sendConstitutionFile(export *op.Operation[op.None, op.Download]) web.Handler {
	return func(v *web.Visit) error {
		download, err := web.Call(v, export, op.None{})
		if err != nil {
			return err
		}
		return download.Send(v.Ctx, v.Response())
	}
}

// seedFrom imports the chosen file, and leads to the page that lists what it held.
func seedFrom[In any](operation *op.Operation[In, constitution.Imported], noun, listing string) web.Handler {
	return func(v *web.Visit) error {
		files, err := v.ReadFiles(&operation.Definition)
		if err != nil {
			return v.Refuse(err, showConstitutionFiles)
		}
		imported, err := web.SubmitFile(v, operation, files, nil)
		if err != nil {
			return v.Refuse(err, showConstitutionFiles)
		}
		added, passed := format.Plural(imported.New, noun, noun+"s"), format.Plural(imported.Duplicates, "duplicate", "duplicates")
		return v.Done(v.URL(listing), "Imported "+added+", and passed over "+passed+".", imported.Warnings...)
	}
}
