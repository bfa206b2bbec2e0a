package console

import (
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/validation"
)

// showValidate offers the book's strategies, and judges the one that the address names.
func showValidate(v *visit) error {
	strategies, err := strategiesWithEvidence(v)
	if err != nil {
		return err
	}
	var result *validation.Result
	if v.query("strategy_name") != "" {
		judged, err := submit(v, validation.ValidateStrategy)
		if err == nil {
			result = &judged
		} else {
			v.noteProblem(err)
		}
	}
	return v.render("Validate", validateBookPage(v, v.filter(), strategies, result))
}

func strategiesWithEvidence(v *visit) ([]ui.Option, error) {
	names := map[string]bool{}
	for _, provenance := range validation.Evidence {
		report, err := call(v, memory.GetStrategyPerformance, memory.ReportInput{InBook: v.inBook(), Provenance: provenance})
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

func showValidateFile(v *visit) error { return renderValidateFile(v, nil) }

func renderValidateFile(v *visit, result *validation.Result) error {
	return v.render("Validate a file", validateFilePage(v, v.form(v.url("/validate/file"), "num_strategies", "1"), result))
}

// validateFile answers with the result itself: nothing is stored, so there is no page to go to.
func validateFile(v *visit) error {
	files, err := v.readFiles(&validation.ValidateFile.Definition, "benchmark_csv")
	if err != nil {
		return v.refuse(err, showValidateFile)
	}
	result, err := submitFile(v, validation.ValidateFile, files, func(in *validation.FileInput) { in.Benchmark = files["benchmark_csv"].content })
	if err != nil {
		return v.refuse(err, showValidateFile)
	}
	return renderValidateFile(v, &result)
}

func validateTabs(v *visit, file bool) []ui.Link {
	return []ui.Link{{Title: "The book's trades", URL: v.url("/validate"), Current: !file}, {Title: "A file", URL: v.url("/validate/file"), Current: file}}
}
