package console

func showExports(v *visit) error {
	return v.render("Exports", exportsPage(v, v.form(v.url("/exports/bundle")), v.form(v.url("/exports/records"), "format", "csv")))
}
