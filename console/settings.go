package console

import (
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/memory"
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
	return v.render("Settings", settingsPage(v, history, members))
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

func showNewBook(v *visit) error {
	form := v.form(v.url("/settings/books/new"), "currency", "USD", "starting_equity", "10000", "timezone", v.book.Timezone, "drawdown_limit", "0.2")
	return v.render("New book", newBookPage(v, form))
}

func createBook(v *visit) error {
	book, err := submit(v, team.CreateBook)
	if err != nil {
		return v.refuse(err, showNewBook)
	}
	return v.done(v.url("/settings", "book", book.Name), "The book "+book.Name+" is ready.")
}
