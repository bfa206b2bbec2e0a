package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// answerPrefix starts the name of a question's field, which goes on with its parameter, a dot and its subject.
	answerPrefix = "_answer."
	// scriptHeader marks an upload by the page's script, which goes on to the preview itself.
	scriptHeader = "X-Upload-Progress"
	// mostRowsShown bounds the page of a file with a fault in every row.
	mostRowsShown = 200
)

// The file is kept on the server, and all that is said of it is in the address, so any replica can take the next step.
func importRoutes() []route {
	return []route{
		get("/import", showImports),
		post("/import", keepImportFile),
		get("/import/preview", onlyIf(intake.ImportKeptFile, showImportPreview)),
		post("/import/confirm", confirmImport),
		post("/import/void", voidImport),
	}
}

func showImports(v *visit) error {
	listing, err := call(v, intake.ListImports, intake.ListInput{InBook: v.inBook(), Paging: v.paging()})
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render("Import", importsPage(v, v.form(v.url("/import")), listing, members))
}

func keepImportFile(v *visit) error {
	files, err := v.readFiles(&intake.KeepFile.Definition)
	if err != nil {
		return v.refuse(err, showImports)
	}
	kept, err := submitFile(v, intake.KeepFile, files, nil)
	if err != nil {
		return v.refuse(err, showImports)
	}
	preview := v.url("/import/preview", "file_sha256", kept.FileSHA256, "filename", files[fileField].name)
	if v.request().Header.Get(scriptHeader) == "" {
		return v.redirect(preview)
	}
	v.web.Response().Header().Set("Location", preview)
	return v.web.NoContent(http.StatusCreated)
}

// importPreview has a result, or else the questions or the problem that stand in its way.
type importPreview struct {
	result    *intake.Result
	questions []op.Question
	// settings asks for another preview, and confirm imports what this one shows.
	settings, confirm *ui.Form
}

func showImportPreview(v *visit) error {
	path, query := teamURL(v.team.Team)+"/import", v.request().URL.Query()
	if foldAnswers(query) {
		return v.redirect(withQuery(path+"/preview", query))
	}
	in, err := bind[intake.KeptInput](v)
	if err != nil {
		return err
	}
	in.DryRun = true
	query.Del("dry_run")
	preview := importPreview{confirm: v.form(withQuery(path+"/confirm", query))}
	result, err := call(v, intake.ImportKeptFile, in)
	switch {
	case err == nil:
		preview.result, preview.questions = &result, result.Questions
	case op.Is(err, op.NotFound):
		return v.refuse(err, showImports)
	case len(op.AsError(err).Questions) > 0:
		preview.questions = op.AsError(err).Questions
	default:
		v.noteProblem(err)
	}
	preview.settings = &ui.Form{Action: path + "/preview", Values: query, Problem: v.problem}
	return v.render("Preview an import", importPreviewPage(v, preview))
}

// foldAnswers moves the questions' fields into the arguments that they answer, and reports whether there were any.
func foldAnswers(query url.Values) (folded bool) {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		question, isAnswer := strings.CutPrefix(name, answerPrefix)
		if !isAnswer {
			continue
		}
		answer := strings.TrimSpace(query.Get(name))
		parameter, subject, _ := strings.Cut(question, ".")
		switch {
		case answer == "":
		case subject == "":
			query.Set(parameter, answer)
		default:
			query.Set(parameter, strings.TrimPrefix(query.Get(parameter)+","+subject+"="+answer, ","))
		}
		query.Del(name)
		folded = true
	}
	return folded
}

func confirmImport(v *visit) error {
	result, err := submit(v, intake.ImportKeptFile)
	switch {
	case err != nil:
		return v.refuse(err, showImportPreview)
	case result.ImportID == "":
		return v.done(v.url("/import"), "The book has all of that file already.")
	}
	return v.done(v.url("/import"), "Imported "+describeAdded(result.New, result.NewFills, result.NewPlans)+".")
}

func voidImport(v *visit) error {
	voided, err := submit(v, intake.VoidImport)
	if err != nil {
		return v.refuse(err, showImports)
	}
	return v.done(v.url("/import"), "The import is voided, with "+format.Plural(voided.VoidedTrades, "trade", "trades")+".", voided.Warnings...)
}

// describeAdded names the fills only when they are all that there is.
func describeAdded(trades, fills, plans int) string {
	added := format.Plural(trades, "trade", "trades")
	if trades == 0 && fills > 0 {
		added = format.Plural(fills, "fill", "fills")
	}
	if plans > 0 {
		added += " and " + format.Plural(plans, "plan", "plans")
	}
	return added
}

// questionField leaves out a question's last sentence if that only names the argument, which the field stands for.
func questionField(question op.Question) ui.Field {
	text := question.Text
	if at := strings.LastIndex(text, " Give "+string(question.Parameter)); at > 0 {
		text = text[:at]
	}
	return ui.Field{Name: answerPrefix + string(question.Parameter) + "." + question.Subject, Label: text, Full: true}
}

func choiceOptions(choices []op.Choice) []ui.Option {
	options := make([]ui.Option, len(choices))
	for i, choice := range choices {
		options[i] = ui.Option{Value: choice.Value, Label: choice.Label}
	}
	return ui.OrAny("Choose…", options)
}

var formatNames = map[string]string{
	"mt4_statement": "MetaTrader 4 statement", "mt4_tester": "MetaTrader 4 tester", "mt5_statement": "MetaTrader 5 statement", "mt5_tester": "MetaTrader 5 tester",
	"tradingview": "TradingView", "ibkr": "Interactive Brokers", "thinkorswim": "thinkorswim", "freqtrade": "freqtrade", "tradememory": "tradememory-protocol",
	"quantconnect_trades": "QuantConnect trades", "quantconnect_orders": "QuantConnect orders", "table": "Plain table",
}

func formatName(name string) string {
	if known, ok := formatNames[name]; ok {
		return known
	}
	return format.Words(name)
}
