package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/returns"
	"github.com/ballast-desk/ballast/infra/statement"
)

func withValidation(config *console.Config) {
	validation.NewService(validation.Ports{Statements: statement.Reader{}, Columns: returns.Reader{}, Trades: postgres.Memory{}}).Register(config.Runner)
}

// steadyReturns has a Sharpe ratio of 0.2 a day.
var steadyReturns = "return\n" + strings.Repeat("0.012\n-0.008\n", 200)

func TestAnUploadedFileGetsItsVerdictAndPlots(t *testing.T) {
	d := newDesk(t, withValidation)
	form := d.guest(op.Auditor).get(d.home + "/validate/file")
	result := form.upload("/validate/file", map[string]string{"file": steadyReturns}, "num_strategies", "3").mustBeOK()
	for _, shown := range []string{"Pass", "file.csv", "3 trials", "Compounded return", "not financial advice"} {
		assert.Contains(t, result.text(), shown)
	}
	assert.Contains(t, form.upload("/validate/file", map[string]string{"file": "0.01\n"}).mustBeOK().text(), "Too little data")

	short := form.upload("/validate/file", map[string]string{"file": "date,return\n2026-03-02,0.01\n2026-03-03,-0.02\n2026-03-04,-0.015\n"}).mustBeOK().text()
	assert.Contains(t, short, "Too little data")
	assert.Regexp(t, `Annual Sharpe\s*`+format.None, short)
}

func TestARefusedUploadSaysWhyAtItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	d := newDesk(t, withValidation)
	form := d.owner().get(d.home + "/validate/file")
	for _, c := range []struct {
		files       map[string]string
		field, says string
	}{
		{nil, "file", "File is required"},
		{map[string]string{"file": "1.5\n-2.5\n"}, "values", "cannot be fractional returns"},
		{map[string]string{"file": steadyReturns, "benchmark_csv": steadyReturns}, "benchmark_csv", "both files need dates"},
		{map[string]string{"file": ""}, "file", "the file is empty"},
	} {
		refused := form.upload("/validate/file", c.files, "num_strategies", "40")
		_, values := refused.form("/validate/file")
		assert.Equal(t, http.StatusBadRequest, refused.status)
		assert.Contains(t, refused.problemAt(c.field), c.says)
		assert.Equal(t, "40", values.Get("num_strategies"))
	}
}

func TestAnUploadNeedsTheFormsToken(t *testing.T) {
	d := newDesk(t, withValidation)
	refused := d.owner().get(d.home+"/validate/file").upload("/validate/file", map[string]string{"file": steadyReturns}, "_csrf", "stale")
	assert.Equal(t, http.StatusForbidden, refused.status)
}

func TestALinkValidatesAStrategyOfTheBook(t *testing.T) {
	d := newDesk(t, withValidation)
	b := d.owner()
	assert.Contains(t, b.get(d.home+"/validate").mustBeOK().text(), "This book has no trades to test")

	for day := range 32 {
		d.remember("pnl", fmt.Sprint(-10-day%3), "provenance", "paper", "timestamp", time.Date(2025, 3, 1+day, 9, 0, 0, 0, time.UTC).Format(time.RFC3339))
	}
	result := b.get(d.home + "/validate?strategy_name=Breakout").mustBeOK()
	for _, shown := range []string{"Fail", "Paper", "-351.00"} {
		assert.Contains(t, result.text(), shown)
	}
	assert.Contains(t, result.follow("32").mustBeOK().text(), "XAUUSD")
	assert.Contains(t, b.get(d.home+"/validate?strategy_name=Brakeout").problemAt("strategy_name"), `it has some of "Breakout"`)
}
