package positions

import (
	"slices"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/desk"
)

// exposureView is the team's exposure in one currency, with links to the others.
type exposureView struct {
	desk.CurrencyExposure
	currencies []ui.Link
}

func showExposure(v *web.Visit) error {
	view, err := loadExposure(v)
	if err != nil {
		return err
	}
	return v.Render("Exposure", exposurePage(v, view))
}

func refreshExposure(v *web.Visit) error {
	view, err := loadExposure(v)
	if err != nil {
		return err
	}
	return v.RenderPart(exposure(v, view))
}

// loadExposure chooses the currency in the address, else the book's, else the first in which anything is held.
func loadExposure(v *web.Visit) (view exposureView, err error) {
	all, err := web.Call(v, desk.GetExposure, desk.ExposureInput{})
	if err != nil || len(all.Currencies) == 0 {
		return view, err
	}
	view.CurrencyExposure = all.Currencies[0]
	for _, wanted := range []string{v.Book.Currency, v.Query("currency")} {
		if i := slices.IndexFunc(all.Currencies, func(c desk.CurrencyExposure) bool { return c.Currency == wanted }); i >= 0 {
			view.CurrencyExposure = all.Currencies[i]
		}
	}
	for _, c := range all.Currencies {
		view.currencies = append(view.currencies, ui.Link{Title: c.Currency, URL: v.URL("/exposure", "currency", c.Currency), Current: c.Currency == view.Currency})
	}
	v.Ctx = format.WithCurrency(v.Ctx, view.Currency)
	return view, nil
}
