package intake_test

import (
	"crypto/sha256"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
)

func unhex(t *testing.T, text string) []byte {
	raw, err := hex.DecodeString(text)
	require.NoError(t, err)
	return raw
}

func TestEachImportedTradeIsProvenByItsPathToTheEventsRoot(t *testing.T) {
	d := newDesk(t)
	file := closedTrades(1, 2*audit.PageSize+5)
	imported := d.importFile(file)
	var event struct {
		Value struct {
			Root string `json:"records_root"`
			File string `json:"file_sha256"`
		}
	}
	require.NoError(t, json.Unmarshal(d.Chain()[imported.Seq-1].Body, &event))
	assert.Equal(t, sha256.Sum256([]byte(file)), [32]byte(unhex(t, event.Value.File)))

	trades := d.trades()
	slices.Reverse(trades)
	for _, index := range []int{0, 63, 64, 100, 128, 132} {
		verdict := must(d, trail.VerifyAuditHash, "trade_id="+trades[index].TradeID)
		require.True(t, verdict.Verified, verdict.Reason)
		require.Len(t, verdict.Records, 1)
		record := verdict.Records[0]
		assert.Contains(t, record.Record, trades[index].TradeID)
		var path [][]byte
		for _, hash := range record.InclusionPath {
			path = append(path, unhex(t, hash))
		}
		leaf := rfc6962.DefaultHasher.HashLeaf([]byte(record.Record))
		assert.NoError(t, proof.VerifyInclusion(rfc6962.DefaultHasher, uint64(index), uint64(len(trades)), leaf, path, unhex(t, event.Value.Root)))
	}
}

func TestTamperingWithAnImportIsCaught(t *testing.T) {
	const (
		editRow    = `UPDATE trades SET pnl = 700 WHERE team_id = $1 AND pnl = 70`
		editRecord = `UPDATE batch_pages SET records = convert_to(replace(convert_from(records, 'UTF8'), '"pnl":"70"', '"pnl":"700"'), 'UTF8') WHERE team_id = $1`
	)
	for name, c := range map[string]struct {
		statements []string
		inBundle   bool
	}{
		"an edited trade":     {[]string{editRow}, false},
		"a trade voided":      {[]string{`UPDATE trades SET voided = true WHERE team_id = $1 AND pnl = 70`}, false},
		"a deleted trade":     {[]string{`DELETE FROM trades WHERE team_id = $1 AND pnl = 70`}, false},
		"an edited record":    {[]string{editRecord}, true},
		"both edited alike":   {[]string{editRow, editRecord}, true},
		"a deleted page":      {[]string{`DELETE FROM batch_pages WHERE team_id = $1 AND page = 1`}, true},
		"another page's root": {[]string{`UPDATE batch_pages SET root = repeat('0', 64) WHERE team_id = $1 AND page = 0`}, false},
		"a misfiled record":   {[]string{`UPDATE batched_trades SET line = line + 100 WHERE team_id = $1`}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			imported := d.importFile(closedTrades(1, 70))
			id := d.trades()[0].TradeID
			for _, statement := range c.statements {
				d.tamper(statement)
			}
			assert.False(t, must(d, trail.VerifyAuditHash, "trade_id="+id).Verified)
			assert.Equal(t, &imported.Seq, must(d, trail.VerifyAuditChain, "").FirstBreakAt)
			assert.Equal(t, c.inBundle, len(d.verifyBundle().Findings) > 0)
		})
	}
}

func TestARewrittenPageWithARootOfItsOwnIsCaught(t *testing.T) {
	d := newDesk(t)
	imported := d.importFile(closedTrades(1, 1))
	id := "trade_id=" + d.trades()[0].TradeID
	forged := audit.Page{Content: []byte(strings.Replace(must(d, trail.VerifyAuditHash, id).Records[0].Record, `"pnl":"1"`, `"pnl":"9"`, 1) + "\n")}
	forged.Seal()
	d.tamper(`UPDATE batch_pages SET records = $2, root = $3 WHERE team_id = $1`, forged.Content, forged.Root)
	d.tamper(`UPDATE trades SET pnl = 9 WHERE team_id = $1`)
	assert.Equal(t, &imported.Seq, must(d, trail.VerifyAuditHash, id).FirstBreakAt)
	assert.Equal(t, &imported.Seq, must(d, trail.VerifyAuditChain, "").FirstBreakAt)
}

func TestATradeSlippedIntoAnImportIsCaught(t *testing.T) {
	for name, page := range map[string]int{"on one of its pages": 0, "on no page": 7} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.importFile(closedTrades(1, 1))
			d.tamper(`INSERT INTO trades (team_id, book_id, id, change_id, symbol, direction, strategy, provenance, entry_price, exit_price, pnl,
					confidence, market_context, regime, reflection, tags, recorded_at, corrected, voided, fingerprint)
				SELECT team_id, book_id, 'stray', 1, symbol, direction, strategy, provenance, 1, 2, 500, 0.5, '', '', '', tags, recorded_at, false, false, ''
				FROM trades WHERE team_id = $1`)
			d.tamper(`INSERT INTO batched_trades SELECT team_id, book_id, batch_id, $2, 1, 'stray' FROM batched_trades WHERE team_id = $1`, page)
			assert.False(t, must(d, trail.VerifyAuditHash, "trade_id=stray").Verified)
			assert.False(t, must(d, trail.VerifyAuditChain, "").Verified)
		})
	}
}

func TestAnImportedTradesWholeLifeIsInItsHistoryProofAndExports(t *testing.T) {
	d := newDesk(t)
	imported := d.importFile(closedTrades(1, 2))
	trade := d.trades()[0]
	id := "trade_id=" + trade.TradeID
	d.note(trade, "<Late>")
	d.void(imported)
	life := []string{"trades.imported", "trade.corrected", "trades.voided"}

	got := must(d, ledger.GetTrade, id)
	require.Len(t, got.History, 3)
	assert.Equal(t, life, []string{got.History[0].Type, got.History[1].Type, got.History[2].Type})
	assert.Equal(t, "Wrong file", got.History[2].Reason)
	assert.Empty(t, got.History[2].Changes)
	assert.Equal(t, "10000", got.Record.State.CurrentEquity.String())
	assert.True(t, must(d, trail.VerifyAuditHash, id).Verified)

	frozen := must(d, trail.ExportAuditTrail, id)
	assert.Equal(t, "2", frozen.Records[0].Value.Trade.PnL.String())
	assert.Equal(t, d.Chain()[imported.Seq-1].ContentHash, frozen.Records[0].ContentHash)
	assert.Len(t, frozen.Amended, 2)
	assert.Len(t, must(d, trail.ExportAuditTrail, "").Records, 2)

	rows, err := csv.NewReader(strings.NewReader(string(d.content(must(d, export.Records, ""))))).ReadAll()
	require.NoError(t, err)
	var events []string
	for _, row := range rows {
		if row[slices.Index(rows[0], "trade_id")] == trade.TradeID {
			events = append(events, row[slices.Index(rows[0], "event")])
		}
	}
	assert.Equal(t, life, events)
	d.assertBook(0, 0)

	d.tamper(`UPDATE trades SET voided = false WHERE team_id = $1 AND id = $2`, trade.TradeID)
	assert.False(t, must(d, trail.VerifyAuditHash, id).Verified)
	assert.False(t, must(d, trail.VerifyAuditChain, "").Verified)
}

func TestTheBytesOfImportsAndTheirRecordsNeverChange(t *testing.T) {
	d := newDesk(t)
	must(d, ledger.RememberTrade, "symbol=ABC&direction=long&entry_price=1&exit_price=2&strategy_name=Fade&market_context=quiet&pnl=5")
	before := len(d.Chain())
	imported := d.importFile(february, "strategy=Fade&filename=Ann Smith.csv")
	id := "trade_id=" + d.trades()[1].TradeID
	d.void(imported)

	links := d.Chain()[before:]
	for i, record := range must(d, trail.VerifyAuditHash, id).Records {
		// The root covers a generated id.
		links[i].Body = []byte(strings.Replace(string(links[i].Body), record.Root, "ROOT", 1))
		// The first release gave a trade no position.
		links = append(links, audit.Link{Body: regexp.MustCompile(`"position_id":"\w+",`).ReplaceAll([]byte(record.Record), nil)})
	}
	d.AssertGolden(t, links, "events.golden")
}
