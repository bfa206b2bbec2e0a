package trades

import (
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// newBookParam has the currency of a book to make before the next preview.
	newBookParam = "_new_book"
	// scriptHeader marks an upload by the page's script, which goes on to the preview itself.
	scriptHeader = "X-Upload-Progress"
	// mostRowsShown bounds the page of a file with a fault in every row.
	mostRowsShown = 200
)

func showImports(v *web.Visit) error {
	listing, err := web.Call(v, intake.ListImports, intake.ListInput{InBook: v.InBook(), Paging: v.Paging()})
	if err != nil {
		return err
	}
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	return v.Render("Import", importsPage(v, v.Form(v.URL("/import")), listing, members))
}

func keepImportFile(v *web.Visit) error {
	files, err := v.ReadFiles(&intake.KeepFile.Definition)
	if err != nil {
		return v.Refuse(err, showImports)
	}
	// Drop the idempotency key. Keeping a file twice is harmless, and after Back the same form may be sent with another file.
	v.Request().PostForm.Del(ui.NonceField)
	kept, err := web.SubmitFile(v, intake.KeepFile, files, nil)
	if err != nil {
		return v.Refuse(err, showImports)
	}
	preview := v.URL("/import/preview", "file_sha256", kept.FileSHA256, "filename", files[web.FileField].Name)
	if v.Request().Header.Get(scriptHeader) == "" {
		return v.Redirect(preview)
	}
	v.Response().Header().Set("Location", preview)
	v.Response().WriteHeader(http.StatusCreated)
	return nil
}

// importPreview has a result, or else the questions or the problem that stand in its way.
type importPreview struct {
	result    *intake.Result
	questions []op.Question
	// form has all that is said of the file, whichever of its buttons is pressed.
	form *ui.Form
}

// importable reports whether there is anything to import, if only the cash that the form offers.
func (p importPreview) importable() bool {
	return p.result != nil && !p.result.Foreign && (p.result.Stores || p.result.Reread != nil || p.result.Cash.Offered())
}

// filesProvenance labels the choice of leaving the provenance to the file.
func (p importPreview) filesProvenance() string {
	if p.result == nil || p.form.Values.Get("provenance") != "" {
		return "As the file says"
	}
	return "As the file says: " + string(p.result.Provenance)
}

// showImportPreview previews with the address's settings or, after an import that was refused, with its form's.
func showImportPreview(v *web.Visit) error {
	settings := v.Request().URL.Query()
	if v.IsPost() {
		settings = maps.Clone(v.Request().PostForm)
	}
	in, err := web.Bind[intake.KeptInput](v)
	var result intake.Result
	if in.DryRun = true; err == nil {
		result, err = web.Call(v, intake.ImportKeptFile, in)
	}
	var preview importPreview
	switch {
	case err == nil:
		preview.result, preview.questions = &result, result.Questions
	case op.Is(err, op.NotFound):
		return v.Refuse(err, showImports)
	default:
		preview.questions = v.RefuseFile(err)
	}
	settings.Set("expect", result.Figures)
	preview.form = &ui.Form{Action: v.URL("/import/preview"), CSRF: v.CSRF, Values: settings, Problem: v.Problem}
	if preview.importable() {
		preview.form.Action = v.URL("/import/confirm")
	}
	return v.Render("Preview an import", importPreviewPage(v, preview))
}

// previewAgain puts what was typed in the address of the next preview, which may be in a book that is still to be made.
func previewAgain(v *web.Visit) error {
	form := v.Request().PostForm
	web.FoldAnswers(form)
	var settings []string
	for name := range form {
		if !strings.HasPrefix(name, "_") && name != "expect" {
			settings = append(settings, name, form.Get(name))
		}
	}
	preview := v.URL("/import/preview", settings...)
	if currency := v.Query(newBookParam); currency != "" {
		return v.Redirect(v.URL("/settings/books/new", "currency", currency, web.NextParam, preview))
	}
	return v.Redirect(preview)
}

func confirmImport(v *web.Visit) error {
	web.FoldAnswers(v.Request().PostForm)
	result, err := web.Submit(v, intake.ImportKeptFile)
	switch {
	case err != nil:
		return v.Refuse(err, showImportPreview)
	case result.ImportID == "" && result.Reread != nil:
		return v.Refuse(op.Invalid("accept_changes", "must be ticked, since the book has this file already"), showImportPreview)
	case result.ImportID == "" && result.Cash.Offered():
		return v.Refuse(op.Invalid("cash", "must be ticked, since the book has all of the file's trades already"), showImportPreview)
	case result.ImportID == "":
		return v.Done(v.URL("/import"), "The book has all of that file already.")
	}
	added := describeImported(result)
	if result.Cash.Offered() && result.Cash.Recorded {
		added += ", with the statement's cash"
	}
	var warnings []string
	if cash := result.Cash; cash != nil && cash.Mismatch != "" {
		warnings = append(warnings, cash.Mismatch)
	}
	if len(result.Unconfirmed)+len(result.UnconfirmedFills)+result.Unmentioned > 0 || v.Request().PostForm.Get("doubtful") == "later" {
		return v.Done(v.URL("/reconciliation"), added+".", warnings...)
	}
	return v.Done(v.URL("/import"), added+".", warnings...)
}

func describeImported(r intake.Result) string {
	switch added := describeAdded(r.New, r.NewFills, r.NewPlans); {
	case r.Reread != nil && r.Reread.Accepted:
		return "The book now has the new reading of the file"
	case r.Matched > 0:
		return "Imported " + added + " and confirmed " + format.Count(r.Matched)
	case r.Updated > 0:
		return "Imported " + added + " and updated " + format.Count(r.Updated)
	default:
		return "Imported " + added
	}
}

// importLabel says what the preview's main button does. It is empty if the file has nothing for the book.
func (p importPreview) importLabel() string {
	switch r := p.result; {
	case r.Reread != nil:
		return "Import the file again"
	case r.New+r.NewFills+r.NewPlans > 0:
		return "Import " + describeAdded(r.New, r.NewFills, r.NewPlans)
	case r.Matched > 0:
		return "Confirm " + format.Plural(r.Matched, "trade", "trades")
	case r.MatchedFills > 0:
		return "Confirm " + format.Plural(r.MatchedFills, "fill", "fills")
	case r.Updated > 0:
		return "Update " + format.Plural(r.Updated, "trade", "trades")
	case r.Cash.Offered():
		return "Import the cash"
	case r.Stores:
		return "Keep the file as a further source"
	default:
		return ""
	}
}

// describeReread says what ticking the preview's box would do.
func describeReread(r intake.Reread, currency string) string {
	return fmt.Sprintf("%s changed, %s added and %s voided. Equity moves by %s %s. Corrections and notes stay.",
		format.Plural(r.Changed, "trade is", "trades are"), format.Count(r.Added), format.Count(r.Removed), format.Currency(currency).SignedMoney(r.Gain), currency)
}

func describeNew(r intake.Result) string {
	if r.Matched == 0 {
		return format.Count(r.Duplicates) + " already in the book"
	}
	return format.Count(r.Matched) + " matched with claims, " + format.Count(r.Duplicates) + " already in the book"
}

func voidImport(v *web.Visit) error {
	voided, err := web.Submit(v, intake.VoidImport)
	if err != nil {
		return v.Refuse(err, showImports)
	}
	return v.Done(v.URL("/import"), "The import is voided, with "+format.Plural(voided.VoidedTrades, "trade", "trades")+".", voided.Warnings...)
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

// describeCash says what ticking the preview's box would do.
func describeCash(cash intake.Cash, currency string) string {
	money := func(amount op.Decimal) string { return format.Currency(currency).Money(amount) + " " + currency }
	var text string
	if cash.Opening != nil {
		text = "The book opens at the account's " + money(*cash.Opening) + ". "
	}
	if cash.New > 0 {
		text += format.Plural(cash.New, "cash movement adds ", "cash movements add ") + money(cash.NewNet) + ". "
	}
	return text + "Equity is then " + money(cash.WithCash) + ", and " + money(cash.Equity) + " without."
}

// describeVoid names all that voiding an import does.
func describeVoid(past intake.View) string {
	text := "Its trades leave every figure, unless another file or a claim has them too. A claim that it confirmed gets its own figures back."
	if past.Fills > 0 {
		text += " Its fills are withdrawn, so trades that rest on them are voided or paired again."
	}
	if past.CashEntries > 0 {
		text += " Its " + format.Plural(past.CashEntries, "cash entry is", "cash entries are") + " voided, unless another statement has the same."
	}
	if past.Plans > 0 {
		text += " Its armed plans are cancelled."
	}
	return text + " Equity and drawdown are worked out again. This cannot be undone, but the file can be imported anew."
}

var formatNames = map[string]string{
	"mt4_statement": "MetaTrader 4 statement", "mt4_tester": "MetaTrader 4 tester", "mt5_statement": "MetaTrader 5 statement", "mt5_tester": "MetaTrader 5 tester",
	"tradingview": "TradingView", "ibkr": "Interactive Brokers", "thinkorswim": "thinkorswim", "freqtrade": "freqtrade", "tradememory": "tradememory-protocol",
	"quantconnect_trades": "QuantConnect trades", "quantconnect_orders": "QuantConnect orders", "kraken_ledger": "Kraken ledger", "table": "Plain table",
}

func formatName(name string) string {
	if known, ok := formatNames[name]; ok {
		return known
	}
	return format.Words(name)
}

func doubtOptions() (options []ui.Option) {
	for _, choice := range intake.DoubtChoices {
		options = append(options, ui.Option{Value: choice.Value, Label: choice.Label})
	}
	return options
}

// doubtHint is the import's own question, until it is answered.
func doubtHint(r intake.Result) string {
	for _, question := range r.Questions {
		if question.Parameter == intake.AskDoubtful {
			return question.Text
		}
	}
	return ""
}
