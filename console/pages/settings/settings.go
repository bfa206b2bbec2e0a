package settings

import (
	"cmp"
	"net/url"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showSettings(v *web.Visit) error {
	history, err := web.Call(v, ledger.ListAdjustments, ledger.ListAdjustmentsInput{InBook: v.InBook(), Paging: v.Paging()})
	if err != nil {
		return err
	}
	members, err := parts.LoadRoster(v)
	if err != nil {
		return err
	}
	usage, err := web.Call(v, limit.GetUsage, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Book", settingsPage(v, history, members, usage))
}

func bookValues(book team.BookView) url.Values {
	return web.Values("currency", book.Currency, "starting_equity", book.StartingEquity.String(),
		"timezone", book.Timezone, "drawdown_limit", book.DrawdownLimit.String())
}

func updateBook(v *web.Visit) error {
	if _, err := web.SubmitEdit(v, team.UpdateBook, bookValues(v.Book), func(url.Values, string) bool { return false }); err != nil {
		return v.Refuse(err, showSettings)
	}
	return v.Done(v.URL("/settings"), "The book's settings are saved.")
}

func moveCash(v *web.Visit) error    { return changeCash(v, ledger.RecordCashMovement, "recorded") }
func correctCash(v *web.Visit) error { return changeCash(v, ledger.CorrectCashMovement, "corrected") }
func voidCash(v *web.Visit) error    { return changeCash(v, ledger.VoidCashMovement, "voided") }

func changeCash[In any](v *web.Visit, operation *op.Operation[In, ledger.AdjustmentOutput], done string) error {
	entry, err := web.Submit(v, operation)
	if err != nil {
		return v.Refuse(err, showSettings)
	}
	return v.Done(v.URL("/settings"), "The "+string(entry.Kind)+" is "+done+". Equity is "+format.In(v.Ctx).Money(entry.State.CurrentEquity)+" "+v.Book.Currency+".")
}

func resetPeak(v *web.Visit) error {
	reset, err := web.Submit(v, ledger.ResetPeak)
	if err != nil {
		return v.Refuse(err, showSettings)
	}
	return v.Done(v.URL("/settings"), "Drawdown is now measured from "+format.In(v.Ctx).Money(reset.State.PeakEquity)+" "+v.Book.Currency+".")
}

// showNewBook takes from its address a currency to offer, and a page to open in the book once it is made.
func showNewBook(v *web.Visit) error {
	form := v.Form(v.URL("/settings/books/new", web.NextParam, web.LocalPath(v.Query(web.NextParam))),
		"currency", cmp.Or(v.Query("currency"), "USD"), "starting_equity", "10000", "timezone", v.Book.Timezone, "drawdown_limit", "0.2")
	return v.Render("New book", newBookPage(v, form))
}

func createBook(v *web.Visit) error {
	book, err := web.Submit(v, team.CreateBook)
	if err != nil {
		return v.Refuse(err, showNewBook)
	}
	next := v.URL("/settings", "book", book.Name)
	if back, err := url.Parse(web.LocalPath(v.Query(web.NextParam))); err == nil && back.Path != "" {
		query := back.Query()
		query.Set("book", book.Name)
		next = web.WithQuery(back.EscapedPath(), query)
	}
	return v.Done(next, "The book "+book.Name+" is ready.")
}
