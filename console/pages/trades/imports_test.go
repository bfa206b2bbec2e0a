package trades_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAFileIsQuestionedPreviewedImportedAndVoided(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	asked := b.Preview("time,symbol,side,quantity,price\n2025-03-03,/XYM25,buy,1,10\n2025-03-04,/XYM25,sell,1,11\n").MustBeOK()
	_, fields := asked.Form("/import/preview")
	var question string
	for name := range fields {
		if strings.HasPrefix(name, "_answer.multiplier.") {
			question = name
		}
	}
	assert.Contains(t, asked.Answer(question, "many").ProblemAt("multiplier"), "Multipliers must give positive numbers")

	preview := asked.Answer(question, "25").MustBeOK().Answer("strategy", "Fade").MustBeOK()
	assert.Contains(t, preview.Text(), "+25.00")
	assert.Zero(t, d.CountEvents("trades.imported"))

	preview.Send("/import/confirm")
	done := preview.Send("/import/confirm").MustBeOK()
	assert.Contains(t, done.Text(), "Imported 1 trade.")
	assert.Equal(t, 1, d.CountEvents("trades.imported"))
	assert.Contains(t, b.Get(d.Home+"/trades?strategy=Fade").Follow("/XYM25").MustBeOK().Text(), "Trades imported")
	assert.Contains(t, b.Get(preview.Address).Text(), "nothing that the book lacks")

	assert.Contains(t, done.Send("/import/void", "reason", "Wrong size").Text(), "The import is voided, with 1 trade.")
	assert.Contains(t, b.Get(d.Home+"/trades").Follow("Import a file").Text(), "Wrong size")
}

func TestEachAnswerIsKeptWhileTheNextQuestionIsAsked(t *testing.T) {
	d := consoletest.NewDesk(t)
	asked := d.SignIn().Preview(`date,symbol,type,side,qty,price
2025-03-03,ABC250321C00050000,Trade,buy,1,2
2025-03-04,XYZ,Trade,sell,10,12
2025-03-25,XYZ,Delivery,buy,10,11
`).MustBeOK()
	assert.NotContains(t, asked.Text(), "Give rows as")
	preview := asked.Answer("_answer.rows.Delivery", "trade").MustBeOK().Answer("_answer.expired.", "worthless").MustBeOK().
		Answer("_answer.unbought.", "short").MustBeOK()
	assert.Contains(t, preview.Text(), "190.00")
	assert.Contains(t, preview.Send("/import/confirm").MustBeOK().Text(), "Imported 2 trades.")
}

func TestImportUsesWhatWasTypedAndShowsFiguresThatItChanges(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	preview := b.Preview("time,symbol,side,quantity,price\n2025-03-03 10:00,ABC,buy,1,10\n2025-03-04 10:00,ABC,sell,1,11\n").MustBeOK()
	again := preview.Send("/import/confirm", "timezone", "Asia/Tokyo", "strategy", "Fade", "provenance", "paper", "multiplier", "ABC=50")
	assert.Equal(t, http.StatusConflict, again.Status)
	assert.Contains(t, again.Text(), "+50.00")
	assert.Zero(t, d.CountEvents("trades.imported"))

	assert.Contains(t, again.Send("/import/confirm").MustBeOK().Text(), "Imported 1 trade.")
	listing, err := ledger.ListTrades.Call(t.Context(), d.Runner, d.Owner, ledger.ListTradesInput{})
	require.NoError(t, err)
	require.Len(t, listing.Trades, 1)
	trade := listing.Trades[0]
	assert.Equal(t, "Fade paper 50 01:00", fmt.Sprintf("%s %s %s %s", trade.StrategyName, trade.Provenance, trade.PnL, trade.ClosedAt.UTC().Format("15:04")))
}

func TestAFileThatCannotBeImportedSaysWhy(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	assert.Contains(t, b.Preview("").ProblemAt("file"), "empty")
	unreadable := b.Preview("%PDF-1.7\n\x00\x01")
	assert.Equal(t, http.StatusBadRequest, unreadable.Status)
	assert.Contains(t, unreadable.Text(), "PDF")

	foreign := b.Preview("exit time,symbol,side,net pnl,currency\n2025-03-03,SAP,long,5,EUR\n").MustBeOK()
	assert.Contains(t, foreign.Text(), "Make a book in EUR")
	assert.NotContains(t, foreign.Source, "/import/confirm")

	d.SetTime(time.Now().Add(2 * time.Hour))
	assert.Contains(t, b.Get(foreign.Address).Text(), "That file is no longer held")
}

func TestAFormWhoseStatedLengthIsPastTheLimitIsNotRead(t *testing.T) {
	b := consoletest.NewDesk(t).SignIn()
	action, values := b.Get(b.Home + "/import").Form("/import")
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
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, b.Server.URL+action, io.MultiReader(&start, rest))
	require.NoError(t, err)
	request.Header.Set("Content-Type", parts.FormDataContentType())
	request.ContentLength = 300 << 20
	refused := b.Load(request)
	assert.Equal(t, http.StatusRequestEntityTooLarge, refused.Status)
	assert.Contains(t, refused.ProblemAt("file"), "at most 256 MiB")
}

func TestAnAuditorSeesImportsAndCannotMakeOne(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.SignIn().Preview("exit time,symbol,side,net pnl\n2025-03-03,ABC,long,5\n").Send("/import/confirm").MustBeOK()
	seen := d.Guest(op.Auditor).Get(d.Home + "/import").MustBeOK()
	assert.Contains(t, seen.Text(), "file.csv")
	assert.NotContains(t, seen.Source, `type="file"`)
	assert.NotContains(t, seen.Source, "/import/void")
}
