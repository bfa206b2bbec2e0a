package audit

import "github.com/ballast-desk/ballast/console/web"

func showExports(v *web.Visit) error {
	return v.Render("Exports", exportsPage(v, v.Form(v.URL("/exports/bundle")), v.Form(v.URL("/exports/statement")), v.Form(v.URL("/exports/records"), "format", "csv")))
}
