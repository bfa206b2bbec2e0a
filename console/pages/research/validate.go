package research

import (
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
)

// showValidate offers the book's strategies, and judges the one that the address names.
func showValidate(v *web.Visit) error {
	strategies, err := strategiesWithEvidence(v)
	if err != nil {
		return err
	}
	var result *validation.Result
	if v.Query("strategy_name") != "" {
		judged, err := web.Submit(v, validation.ValidateStrategy)
		if err == nil {
			result = &judged
		} else {
			v.NoteProblem(err)
		}
	}
	return v.Render("Validate", validateBookPage(v, v.Filter(), strategies, result))
}

func strategiesWithEvidence(v *web.Visit) ([]ui.Option, error) {
	names := map[string]bool{}
	for _, provenance := range validation.Evidence {
		report, err := web.Call(v, ledger.GetStrategyPerformance, ledger.ReportInput{InBook: v.InBook(), Provenance: provenance})
		if err != nil {
			return nil, err
		}
		for name := range report.Strategies {
			names[name] = true
		}
	}
	var options []ui.Option
	for _, name := range slices.Sorted(maps.Keys(names)) {
		options = append(options, ui.Option{Value: name, Label: name})
	}
	return options, nil
}

// readingSettings say how one file is read.
var readingSettings = []string{
	"column", "values", "periods_per_year", "date_order", "decimal_mark", "timezone", "encoding", "part", "currency", "pnl_is", "columns", "symbol", "multiplier", "rate",
	"rows", "unbought", "expired", "amounts", "totals", "unreadable",
}

func showValidateFile(v *web.Visit) error { return renderValidateFile(v, nil, nil) }

func renderValidateFile(v *web.Visit, result *validation.Result, questions []op.Question) error {
	return v.Render("Validate a file", validateFilePage(v, v.Form(v.URL("/validate/file"), "num_strategies", "1"), result, questions))
}

// validateFile answers with the result itself: nothing is stored, so there is no page to go to.
func validateFile(v *web.Visit) error {
	result, err := judgeFile(v)
	if err != nil {
		return renderValidateFile(v, nil, v.RefuseFile(err))
	}
	// The next file is read afresh. The number of strategies tried stays, since starting it again at 1 would flatter that file.
	form := v.Request().PostForm
	maps.DeleteFunc(form, func(name string, _ []string) bool { return name != "num_strategies" })
	return renderValidateFile(v, &result, nil)
}

func judgeFile(v *web.Visit) (validation.Result, error) {
	files, err := v.ReadFiles(&validation.ValidateFile.Definition, "benchmark_csv")
	if err != nil {
		return validation.Result{}, err
	}
	if err := v.TieToFile(files, readingSettings...); err != nil {
		return validation.Result{}, err
	}
	return web.SubmitFile(v, validation.ValidateFile, files, func(in *validation.FileInput) { in.Benchmark = files["benchmark_csv"].Content })
}

func validateTabs(v *web.Visit, file bool) []ui.Link {
	return []ui.Link{{Title: "The book's trades", URL: v.URL("/validate"), Current: !file}, {Title: "A file", URL: v.URL("/validate/file"), Current: file}}
}
