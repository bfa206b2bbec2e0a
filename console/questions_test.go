package console_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/console/consoletest"
)

func TestEachUploadAsksForAnEncodingAndTakesTheAnswer(t *testing.T) {
	const answer, greek = "_answer.encoding.", "\xd7\xf1\xf5\xf3\xfc\xf2" // Χρυσός in windows-1253
	d := consoletest.NewLabDesk(t)
	consoletest.WithValidation(&console.Config{Runner: d.Runner})
	b := d.SignIn()

	asked := b.Preview("exit time,symbol,side,net pnl,strategy\n2025-03-03,ABC,long,5," + greek + "\n")
	assert.Contains(t, asked.Answer(answer, "windows-1253").MustBeOK().Text(), "Χρυσός")

	for _, c := range []struct{ page, action, file, shows string }{
		{"/lab/bars/new", "/lab/bars/upload", "symbol,time,open,high,low,close," + greek + "\nAU,2024-01-02,5,6,4,5,x\nAU,2024-01-03,5,6,4,5,x\n", "AU 1d is stored"},
		{"/validate/file", "/validate/file", greek + "\n0.01\n-0.02\n", "Χρυσός"},
	} {
		files := map[string]string{"file": c.file}
		asked := b.Get(d.Home+c.page).Upload(c.action, files)
		assert.Contains(t, asked.Source, `name="`+answer+`"`)
		assert.NotContains(t, asked.Text(), "Give encoding")
		assert.Contains(t, asked.Upload(c.action, files, answer, "windows-1253").MustBeOK().Text(), c.shows)
	}
}
