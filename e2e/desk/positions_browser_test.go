package desk

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestTheDemosPositionsFollowTheirMarksAndItsStatementExposesOneWin(t *testing.T) {
	b, server := e2e.NewTab(t), e2e.Serve(t, harness.Options{Flags: []string{"--demo"}})
	owner, agent := e2e.FollowDemoBanner(t, server)
	compared := e2e.REST[intake.Reconciliation](t, agent, http.MethodGet, "reconciliation", nil)
	require.Equal(t, 1, compared.Count())
	assert.Equal(t, "synthetic-invented", compared.Unconfirmed[0].TradeID)

	b.SignIn(owner)
	for _, page := range []string{"exposure", "instruments", "positions"} {
		b.Open(server.URL + "/t/demo/" + page)
		b.Inspect(page)
	}
	assert.Contains(t, b.Text("//main"), "3 positions")
	e2e.REST[position.Recorded](t, agent, http.MethodPost, "fills", position.RecordFillsInput{
		Marks: []position.MarkInput{{Symbol: "XAU/USD", Price: op.Dec(decimal.NewFromInt(2370))}},
	})
	e2e.InTab(b, chromedp.WaitVisible(`//tr[contains(., "2,370")][contains(., "Past its stop")]`))

	b.Press("XAUUSD")
	assert.Contains(t, b.Text("//main"), "Second half as the pullback holds.")
	b.Inspect("position")
}
