package console_test

import (
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/statement"
)

func newImportDesk(t *testing.T) *desk {
	d := newDesk(t)
	intake.NewService(intake.Ports{
		Reader: statement.Reader{}, Store: postgres.Imports{}, Trades: postgres.Memory{}, History: postgres.Chain{},
		Memory: memory.NewService(postgres.Memory{}, postgres.Chain{}), Plans: plan.NewService(postgres.Plans{}),
	}).Register(d.Runner)
	return d
}

func (b *browser) preview(file string) page {
	return b.get(b.home+"/import").upload("/import", map[string]string{"file": file})
}

// answer sends the preview's own form, which goes in the address.
func (p page) answer(pairs ...string) page {
	action, values := p.form("/import/preview")
	return p.browser.get(action + "?" + with(values, pairs...).Encode())
}

func TestAFileIsQuestionedPreviewedImportedAndVoided(t *testing.T) {
	d := newImportDesk(t)
	b := d.owner()
	asked := b.preview("time,symbol,side,quantity,price\n2025-03-03,/XYM25,buy,1,10\n2025-03-04,/XYM25,sell,1,11\n").mustBeOK()
	_, fields := asked.form("/import/preview")
	var question string
	for name := range fields {
		if strings.HasPrefix(name, "_answer.multiplier.") {
			question = name
		}
	}
	assert.Contains(t, asked.answer(question, "many").problemAt("multiplier"), "Multipliers must give positive numbers")

	preview := asked.answer(question, "25").mustBeOK().answer("strategy", "Fade").mustBeOK()
	assert.Contains(t, preview.text(), "+25.00")
	assert.Zero(t, d.events("trades.imported"))

	preview.send("/import/confirm")
	done := preview.send("/import/confirm").mustBeOK()
	assert.Contains(t, done.text(), "Imported 1 trade.")
	assert.Equal(t, 1, d.events("trades.imported"))
	assert.Contains(t, b.get(d.home+"/trades?strategy=Fade").follow("/XYM25").mustBeOK().text(), "Trades imported")
	assert.Contains(t, b.get(preview.address).text(), "nothing that the book lacks")

	assert.Contains(t, done.send("/import/void", "reason", "Wrong size").text(), "The import is voided, with 1 trade.")
	assert.Contains(t, b.get(d.home+"/trades").follow("Import a file").text(), "Wrong size")
}

func TestAFileThatCannotBeImportedSaysWhy(t *testing.T) {
	d := newImportDesk(t)
	b := d.owner()
	assert.Contains(t, b.preview("").problemAt("file"), "empty")
	unreadable := b.preview("%PDF-1.7\n\x00\x01")
	assert.Equal(t, http.StatusBadRequest, unreadable.status)
	assert.Contains(t, unreadable.text(), "PDF")

	foreign := b.preview("exit time,symbol,side,net pnl,currency\n2025-03-03,SAP,long,5,EUR\n").mustBeOK()
	assert.Contains(t, foreign.text(), "Make a book in EUR")
	assert.NotContains(t, foreign.source, "/import/confirm")

	d.SetTime(time.Now().Add(2 * time.Hour))
	assert.Contains(t, b.get(foreign.address).text(), "That file is no longer held")
}

func TestAFormWhoseStatedLengthIsPastTheLimitIsNotRead(t *testing.T) {
	b := newImportDesk(t).owner()
	action, values := b.get(b.home + "/import").form("/import")
	var start bytes.Buffer
	parts := multipart.NewWriter(&start)
	require.NoError(t, parts.WriteField(ui.CSRFField, values.Get(ui.CSRFField)))
	_, err := parts.CreateFormFile("file", "large.csv")
	require.NoError(t, err)

	// The file itself never comes, so only a refusal that does not wait for it is in time.
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	rest, sender := io.Pipe()
	context.AfterFunc(ctx, func() { _ = sender.Close() })
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.server.URL+action, io.MultiReader(&start, rest))
	require.NoError(t, err)
	request.Header.Set("Content-Type", parts.FormDataContentType())
	request.ContentLength = 300 << 20
	refused := b.load(request)
	assert.Equal(t, http.StatusRequestEntityTooLarge, refused.status)
	assert.Contains(t, refused.problemAt("file"), "at most 256 MiB")
}

func TestAnAuditorSeesImportsAndCannotMakeOne(t *testing.T) {
	d := newImportDesk(t)
	d.owner().preview("exit time,symbol,side,net pnl\n2025-03-03,ABC,long,5\n").send("/import/confirm").mustBeOK()
	seen := d.guest(op.Auditor).get(d.home + "/import").mustBeOK()
	assert.Contains(t, seen.text(), "file.csv")
	assert.NotContains(t, seen.source, `type="file"`)
	assert.NotContains(t, seen.source, "/import/void")
}
