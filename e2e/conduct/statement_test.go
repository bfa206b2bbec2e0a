package conduct_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/period"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/tsa"
)

var pin = flag.Bool("pin", false, "write testdata/v3.zip again, which is right only before its layout is released")

func download[In any](d desk, actor op.Actor, o *op.Operation[In, op.Download], members ...string) []byte {
	var file bytes.Buffer
	require.NoError(d.t, must(d, actor, o, members...).Write(d.t.Context(), &file))
	return file.Bytes()
}

func verify(t *testing.T, file []byte) bundle.Verdict {
	verdict, err := bundle.Verify(bytes.NewReader(file), int64(len(file)), bundle.Trust{Tokens: tsa.Checker{}})
	require.NoError(t, err)
	return verdict
}

func unzip(t *testing.T, file []byte) map[string][]byte {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, entry := range archive.File {
		files[entry.Name], err = fs.ReadFile(archive, entry.Name)
		require.NoError(t, err)
	}
	return files
}

// twoMonths makes 10% on 10,000 in March and doubles the capital. It then loses 20% and makes 5% in April.
func twoMonths(t *testing.T) desk {
	d := newDesk(t)
	d.policy(`"approval_value":1,"reason":"<b>Ask</b> first."`)
	must(d, d.Owner, order.Approve, d.ask(10, risk.Hold))
	d.remember(`"pnl":1000,"lot_size":100`)
	d.remember(`"pnl":777,"trade_id":"typo"`)
	d.remember(`"pnl":5,"trade_id":"typo2"`)
	must(d, d.Owner, ledger.VoidTrade, `"trade_id":"typo","reason":"Entered twice."`)
	must(d, d.Owner, ledger.CorrectTrade, `"trade_id":"typo2","provenance":"paper","reason":"It was on paper."`)
	cash := must(d, d.Owner, ledger.RecordCashMovement, `"kind":"deposit","amount":1100,"reason":"More."`)
	must(d, d.Owner, ledger.CorrectCashMovement, `"adjustment_id":"`+cash.AdjustmentID+`","amount":11000,"reason":"A zero was missing."`)
	d.halt()
	d.wait(30 * 24 * time.Hour)
	d.remember(`"pnl":-4400`)
	entered := d.moment()
	d.wait(time.Hour)
	left := d.moment()
	d.importFile("time,symbol,side,quantity,price\n" + entered + ",MSFT,buy,88,50\n" + left + ",MSFT,sell,88,60\n")
	return d
}

func TestAStatementsReturnsAreNetOfCashAndTheVerifierWorksThemOutAgain(t *testing.T) {
	d := twoMonths(t)
	d.app.Sweep(t, "seal_days")
	file := download(d, d.Owner, export.Bundle)
	if *pin {
		require.NoError(t, os.WriteFile("testdata/v3.zip", file, 0o600))
	}
	verdict := verify(t, file)
	require.Empty(t, verdict.Findings)
	require.Contains(t, verdict.String(), "Each statement (main) has the returns")

	files := unzip(t, file)
	var s period.Statement
	require.NoError(t, json.Unmarshal(files["statements/main.json"], &s))
	require.Equal(t, []period.Result{
		{Month: "2026-03", Opening: "10000.00", Cash: "11000.00", PnL: "1000.00", Closing: "22000.00", Trades: 1, Return: "10.00", Drawdown: "0.00"},
		{Month: "2026-04", Opening: "22000.00", Cash: "0.00", PnL: "-3520.00", Closing: "18480.00", Trades: 2, Return: "-16.00", Drawdown: "20.00"},
	}, s.Figures.Months)
	require.Equal(t, "-7.60", s.Figures.Total.Return, "1.1 × 0.8 × 1.05")
	require.Equal(t, "14.01", s.Attested.ConfirmedShare, "880 of 6,280")
	require.Len(t, s.Checkpoints, 1)
	page := string(files["statements/main.html"])
	for _, text := range []string{
		"approval_value from none to 1. &lt;b&gt;Ask", "Approved an order to buy 10 AAPL", d.Owner.TeamSlug + "@example.com", "Voided the trade typo. Entered twice.",
		"Opened a long of 100 in AAPL when 10 was allowed", "Scalper",
	} {
		require.Contains(t, page, text)
	}

	april := string(download(d, d.Owner, export.Statement, `"start":"2026-04-01"`))
	require.Contains(t, april, "Still halted from before the period: the book.")
	require.Contains(t, april, "<dd>−16.00%")
	require.NotContains(t, april, "typo")
	require.NotContains(t, string(download(d, d.Agent(team.CreateTokenInput{}), export.Statement)), "@example.com")

	later := verify(t, download(d, d.Owner, export.Bundle, `"start":"2026-04-01"`))
	require.Empty(t, later.Findings)
	require.Contains(t, later.String(), "Any figure of the statements (main): they rest on earlier events")
}

// forge changes a bundle's files, and signs it again with a key of its own.
func forge(t *testing.T, files map[string][]byte) []byte {
	ring := audit.NewKeyring(1, []byte("a forger's secret"))
	var manifest bundle.Manifest
	require.NoError(t, json.Unmarshal(files["manifest.json"], &manifest))
	delete(files, "manifest.json")
	delete(files, "manifest.sig")
	manifest.KeyID, manifest.Files = ring.Current().ID, nil
	files["keys/"+manifest.KeyID+".pem"] = ring.Current().PEM()
	for name, content := range files {
		manifest.Files = append(manifest.Files, bundle.File{Name: name, Bytes: int64(len(content)), SHA256: audit.ContentHash(content)})
	}
	body, err := audit.Canonical(manifest)
	require.NoError(t, err)
	files["manifest.json"], files["manifest.sig"] = body, ring.Sign(body)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		w, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.Copy(w, bytes.NewReader(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return out.Bytes()
}

func TestAPinnedStatementVerifiesUnlessItIsFlattered(t *testing.T) {
	pinned, err := os.ReadFile("testdata/v3.zip")
	require.NoError(t, err)
	require.Empty(t, verify(t, pinned).Findings)
	require.Empty(t, verify(t, forge(t, unzip(t, pinned))).Findings)
	for want, edits := range map[string][][3]string{
		"statements/main.html": {{"statements/main.html", "7.60", "0.60"}},
		"statements/main.json": {{"statements/main.html", "7.60", "0.60"}, {"statements/main.json", "7.60", "0.60"}},
		"decisions.csv":        {{"decisions.csv", ",Scalper,", ",=1+1,"}},
	} {
		files := unzip(t, pinned)
		for _, edit := range edits {
			files[edit[0]] = bytes.ReplaceAll(files[edit[0]], []byte(edit[1]), []byte(edit[2]))
		}
		findings := verify(t, forge(t, files)).Findings
		require.Len(t, findings, 1, want)
		require.Equal(t, want, findings[0].File)
	}
}

func TestDecisionRecordsGainTheirColumnsAfterTheOldOnes(t *testing.T) {
	d := newDesk(t)
	d.agent = d.named(`=A1;@B,"c"`)
	d.ask(80, risk.Reduce)
	d.fill(80)
	d.fill(-80)
	file := download(d, d.Owner, export.Bundle)
	require.Empty(t, verify(t, file).Findings)
	table := download(d, d.Owner, export.Records)
	require.Equal(t, string(table), string(unzip(t, file)["decisions.csv"]))
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	require.NoError(t, err)
	require.Equal(t, "reason verdict size_asked size_allowed conduct agent_name member_name book_name", strings.Join(rows[0][44:], " "))
	require.Equal(t, []string{"reduce", "80", "50", "oversized", `'=A1 @B,"c"`, d.Owner.TeamSlug + "@example.com", "main"}, rows[1][45:])
}

func statementOf(d desk) period.Figures {
	file := download(d, d.Owner, export.Bundle)
	require.Empty(d.t, verify(d.t, file).Findings)
	var s period.Statement
	require.NoError(d.t, json.Unmarshal(unzip(d.t, file)["statements/main.json"], &s))
	return s.Figures
}

func TestAGainAfterRuinIsNotCompoundedAsALoss(t *testing.T) {
	d := newDesk(t)
	d.remember(`"pnl":-12000`)
	require.Equal(t, "-120.00", statementOf(d).Total.Return)
	must(d, d.Owner, ledger.RecordCashMovement, `"kind":"deposit","amount":12000,"reason":"Again."`)
	d.remember(`"pnl":5000`)
	require.Empty(t, statementOf(d).Total.Return)
}

func TestAStatementListsARuleThatAPersonOverrode(t *testing.T) {
	d := newDesk(t)
	intent := `"intent_id":"` + must(d, d.agent, pause.Capture, `"symbol":"BTC","side":"buy","notional":300`).IntentID + `"`
	preflight := `"preflight_id":"` + must(d, d.agent, pause.RunPreflight, intent).PreflightID + `"`
	must(d, d.Owner, pause.StartCooldown, intent, preflight)
	confirmed := must(d, d.Owner, pause.Confirm, intent, `"phrase":"`+pause.Phrase+`"`)
	require.NotNil(t, confirmed.Fill, confirmed.Message)
	overrides := statementOf(d).Overrides.First
	require.Len(t, overrides, 1)
	require.Regexp(t, `^Overrode .*stop.* to buy 0\.\d+ BTC\w* on paper\.$`, overrides[0].Text)
}

func TestAStatementKeepsALimitOrAnAllowanceOfZero(t *testing.T) {
	d := newDesk(t)
	d.fill(10)
	d.ask(10, risk.Allow, `"side":"sell","stop_loss":52`)
	d.fill(-30)
	d.policy(`"approval_value":0,"max_trade_risk_pct":0`)
	figures := statementOf(d)
	require.Equal(t, "Opened a short of 20 in AAPL when 0 was allowed.", figures.Breaches.First[0].Text)
	require.Equal(t, "approval_value from none to 0; max_trade_risk_pct from 2 to 0.", figures.Changes.First[1].Text)
}
