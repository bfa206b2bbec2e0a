package research_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/op"
)

// steadyReturns has a Sharpe ratio of 0.2 a day.
var steadyReturns = "return\n" + strings.Repeat("0.012\n-0.008\n", 200)

func TestAnUploadedFileGetsItsVerdictAndPlots(t *testing.T) {
	d := consoletest.NewDesk(t, consoletest.WithValidation)
	form := d.Guest(op.Auditor).Get(d.Home + "/validate/file")
	result := form.Upload("/validate/file", map[string]string{"file": steadyReturns}, "num_strategies", "3").MustBeOK()
	for _, shown := range []string{"Pass", "file.csv", "3 trials", "Compounded return", "not financial advice"} {
		assert.Contains(t, result.Text(), shown)
	}
	assert.Contains(t, form.Upload("/validate/file", map[string]string{"file": "0.01\n"}).MustBeOK().Text(), "Too little data")

	short := form.Upload("/validate/file", map[string]string{"file": "date,return\n2026-03-02,0.01\n2026-03-03,-0.02\n2026-03-04,-0.015\n"}).MustBeOK().Text()
	assert.Contains(t, short, "Too little data")
	assert.Regexp(t, `Annual Sharpe\s*`+format.None, short)
}

func TestARefusedUploadSaysWhyAtItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	d := consoletest.NewDesk(t, consoletest.WithValidation)
	form := d.SignIn().Get(d.Home + "/validate/file")
	for _, c := range []struct {
		files       map[string]string
		field, says string
	}{
		{nil, "file", "File is required"},
		{map[string]string{"file": "1.5\n-2.5\n"}, "values", "cannot be fractional returns"},
		{map[string]string{"file": steadyReturns, "benchmark_csv": steadyReturns}, "benchmark_csv", "both files need dates"},
		{map[string]string{"file": ""}, "file", "the file is empty"},
	} {
		refused := form.Upload("/validate/file", c.files, "num_strategies", "40")
		_, values := refused.Form("/validate/file")
		assert.Equal(t, http.StatusBadRequest, refused.Status)
		assert.Contains(t, refused.ProblemAt(c.field), c.says)
		assert.Equal(t, "40", values.Get("num_strategies"))
	}
}

func TestAnUploadNeedsTheFormsToken(t *testing.T) {
	d := consoletest.NewDesk(t, consoletest.WithValidation)
	refused := d.SignIn().Get(d.Home+"/validate/file").Upload("/validate/file", map[string]string{"file": steadyReturns}, "_csrf", "stale")
	assert.Equal(t, http.StatusForbidden, refused.Status)
}

func TestALinkValidatesAStrategyOfTheBook(t *testing.T) {
	d := consoletest.NewDesk(t, consoletest.WithValidation)
	b := d.SignIn()
	assert.Contains(t, b.Get(d.Home+"/validate").MustBeOK().Text(), "This book has no trades to test")

	for day := range 32 {
		d.Remember("pnl", fmt.Sprint(-10-day%3), "provenance", "paper", "timestamp", time.Date(2025, 3, 1+day, 9, 0, 0, 0, time.UTC).Format(time.RFC3339))
	}
	result := b.Get(d.Home + "/validate?strategy_name=Breakout").MustBeOK()
	for _, shown := range []string{"Fail", "Paper", "-351.00"} {
		assert.Contains(t, result.Text(), shown)
	}
	assert.Contains(t, result.Follow("32").MustBeOK().Text(), "XAUUSD")
	assert.Contains(t, b.Get(d.Home+"/validate?strategy_name=Brakeout").ProblemAt("strategy_name"), `it has some of "Breakout"`)
}

func TestNoSettingCarriesOverToAnotherFile(t *testing.T) {
	d := consoletest.NewDesk(t, consoletest.WithValidation)
	form := d.SignIn().Get(d.Home + "/validate/file")
	percent, fractions := map[string]string{"file": "return\n1.5\n-2.5\n"}, map[string]string{"file": "return\n0.1\n-0.55\n"}
	first := form.Upload("/validate/file", percent, "values", "percent").MustBeOK()
	assert.Regexp(t, `Max drawdown\s*55`, first.Upload("/validate/file", fractions).MustBeOK().Text())

	refused := form.Upload("/validate/file", percent, "values", "percent", "num_strategies", "many")
	assert.Regexp(t, `Max drawdown\s*2\.5`, refused.Upload("/validate/file", percent, "num_strategies", "2").MustBeOK().Text())
	cleared := refused.Upload("/validate/file", fractions, "num_strategies", "2")
	assert.Contains(t, cleared.Text(), "the settings for the last one were cleared")
	assert.Regexp(t, `Max drawdown\s*55`, cleared.Upload("/validate/file", fractions).MustBeOK().Text())
}
