package positions

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger/catalog"
)

func showInstruments(v *web.Visit) error {
	listing, err := web.Call(v, catalog.List, catalog.ListInput{InBook: v.InBook(), Symbol: v.Query("symbol"), Paging: v.Paging()})
	if err != nil {
		return err
	}
	return v.Render("Instruments", instrumentsPage(v, listing))
}

func setAlias(v *web.Visit) error {
	changed, err := web.Submit(v, catalog.SetAlias)
	if err != nil {
		return v.Refuse(err, showInstruments)
	}
	return v.Done(v.URL("/instruments", "symbol", changed.Name), "The alias is added.")
}

func setTerms(v *web.Visit) error {
	changed, err := web.Submit(v, catalog.SetTerms)
	if err != nil {
		return v.Refuse(err, showInstruments)
	}
	return v.Done(v.URL("/instruments", "symbol", changed.Name), "The terms are saved.")
}

func resetInstrument(v *web.Visit) error {
	changed, err := web.Submit(v, catalog.Reset)
	if err != nil {
		return v.Refuse(err, showInstruments)
	}
	return v.Done(v.URL("/instruments"), changed.Name+" is read as it is spelled again.")
}
