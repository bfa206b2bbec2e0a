package console

import (
	"cmp"
	"net/url"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

func showSettings(v *visit) error {
	history, err := call(v, memory.ListAdjustments, memory.ListAdjustmentsInput{InBook: v.inBook(), Paging: v.paging()})
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	usage, err := call(v, limit.GetUsage, op.None{})
	if err != nil {
		return err
	}
	return v.render("Settings", settingsPage(v, history, members, usage))
}

func updateBook(v *visit) error {
	if _, err := submit(v, team.UpdateBook); err != nil {
		return v.refuse(err, showSettings)
	}
	return v.done(v.url("/settings"), "The book's settings are saved.")
}

func moveCash(v *visit) error {
	moved, err := submit(v, memory.RecordCashMovement)
	if err != nil {
		return v.refuse(err, showSettings)
	}
	return v.done(v.url("/settings"), "The "+string(moved.Kind)+" is recorded. Equity is "+format.Money(moved.State.CurrentEquity)+" "+v.book.Currency+".")
}

func resetPeak(v *visit) error {
	reset, err := submit(v, memory.ResetPeak)
	if err != nil {
		return v.refuse(err, showSettings)
	}
	return v.done(v.url("/settings"), "Drawdown is now measured from "+format.Money(reset.State.PeakEquity)+" "+v.book.Currency+".")
}

// showNewBook takes from its address a currency to offer, and a page to open in the book once it is made.
func showNewBook(v *visit) error {
	form := v.form(v.url("/settings/books/new", nextParam, localPath(v.query(nextParam))),
		"currency", cmp.Or(v.query("currency"), "USD"), "starting_equity", "10000", "timezone", v.book.Timezone, "drawdown_limit", "0.2")
	return v.render("New book", newBookPage(v, form))
}

func createBook(v *visit) error {
	book, err := submit(v, team.CreateBook)
	if err != nil {
		return v.refuse(err, showNewBook)
	}
	next := v.url("/settings", "book", book.Name)
	if back, err := url.Parse(localPath(v.query(nextParam))); err == nil && back.Path != "" {
		query := back.Query()
		query.Set("book", book.Name)
		next = withQuery(back.EscapedPath(), query)
	}
	return v.done(next, "The book "+book.Name+" is ready.")
}
