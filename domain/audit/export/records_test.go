package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/op"
)

func (d desk) column(in export.RecordsInput, name string) (cells []string) {
	rows, err := csv.NewReader(bytes.NewReader(download(d, export.Records, in))).ReadAll()
	require.NoError(d.t, err)
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

type record struct {
	RecordID   string          `json:"record_id"`
	PnL        json.RawMessage `json:"pnl"`
	ExitReason string          `json:"exit_reason"`
	Amendments []audit.Event   `json:"amendments"`
}

func (d desk) records(in export.RecordsInput) []record {
	var file struct {
		Records []record
		Count   int
	}
	in.Format = export.JSON
	require.NoError(d.t, json.Unmarshal(download(d, export.Records, in), &file))
	require.Len(d.t, file.Records, file.Count)
	return file.Records
}

func TestAFormulaIsTextInTheCSVAndUnchangedInTheJSON(t *testing.T) {
	d := newDesk(t)
	d.remember("a", `"reflection":"=HYPERLINK(\"x\")","pnl":-0.10000000000000001,`)
	assert.Equal(t, []string{`'=HYPERLINK("x")`}, d.column(export.RecordsInput{}, "reflection"))
	assert.Equal(t, []string{"-0.10000000000000001"}, d.column(export.RecordsInput{}, "pnl"))
	assert.Equal(t, []record{{"a", json.RawMessage("-0.10000000000000001"), `=HYPERLINK("x")`, []audit.Event{}}}, d.records(export.RecordsInput{}))
}

func TestRecordsAreChosenByBookStrategyAndTheTradesOwnTime(t *testing.T) {
	d := newDesk(t)
	d.invoke("create_book", `"name":"ny","timezone":"America/New_York"`)
	d.remember("january", `"timestamp":"2026-01-01T00:00:00Z",`)
	d.remember("cusp", `"timestamp":"2026-01-31T22:00:00-05:00",`)
	d.remember("march", `"timestamp":"2026-03-01T00:00:00Z","strategy_name":"other",`)
	d.remember("ny-cusp", `"timestamp":"2026-01-31T22:00:00-05:00","book":"ny",`)
	for in, want := range map[export.RecordsInput][]string{
		{}:                                       {"january", "cusp", "march"},
		{Start: "2026-01-01", End: "2026-01-31"}: {"january"},
		{Start: "2026-02-01", End: "2026-02-28"}: {"cusp"},
		{Strategy: "other"}:                      {"march"},
		{Strategy: " OTHER "}:                    {"march"},
		{Strategy: "other", End: "2026-01-31"}:   nil,
		{InBook: op.InBook{Book: "ny"}, End: "2026-01-31"}: {"ny-cusp"},
	} {
		assert.Equal(t, want, d.column(in, "trade_id"), in)
		assert.Len(t, d.records(in), len(want), in)
	}
}

func TestAStrategyIsFoundInAnyCaseAndAnUnknownOneIsRefused(t *testing.T) {
	d := newDesk(t)
	d.remember("accented", `"strategy_name":"Écart",`)
	d.remember("renamed", `"strategy_name":"Fade",`)
	d.invoke("correct_trade", usual+`"trade_id":"renamed","reason":"typo"`)
	assert.Equal(t, []string{"accented"}, d.column(export.RecordsInput{Strategy: "éCART"}, "trade_id"))
	assert.Equal(t, []string{"renamed", "renamed"}, d.column(export.RecordsInput{Strategy: "fade"}, "trade_id"))

	before := len(d.Chain())
	_, err := export.Records.Call(t.Context(), d.Runner, d.Owner, export.RecordsInput{Strategy: "Fdae"})
	assert.ErrorContains(t, err, `strategy is not one that any trade of the book main was recorded with; got "Fdae"`)
	assert.Len(t, d.Chain(), before)
}

func TestAFileIsNamedForItsPeriodInTheBooksZone(t *testing.T) {
	d := newDesk(t)
	d.invoke("create_book", `"name":"nz","timezone":"Pacific/Auckland"`)
	for want, in := range map[string]export.RecordsInput{
		"2026-03-01-to-2026-03-31.csv": {Start: "2026-03-01", End: "2026-03-31"},
		"start-to-2026-04-02.json":     {Format: export.JSON},
	} {
		in.Book = "nz"
		file, err := export.Records.Call(t.Context(), d.Runner, d.Owner, in)
		require.NoError(t, err)
		assert.Equal(t, d.Owner.TeamSlug+"-nz-decisions-"+want, file.Name)
	}
}

func TestARecordStaysFrozenAndIsFollowedByItsAmendments(t *testing.T) {
	d := newDesk(t)
	d.remember("a", `"pnl":-50,`)
	d.remember("b", "")
	d.invoke("correct_trade", usual+`"trade_id":"a","pnl":-5,"reason":"typo"`)
	d.invoke("void_trade", `"trade_id":"a","reason":"not ours"`)
	assert.Equal(t, []string{"trade.recorded", "trade.corrected", "trade.voided", "trade.recorded"}, d.column(export.RecordsInput{}, "event"))
	assert.Equal(t, []string{"-50", "-5", "-5", "1"}, d.column(export.RecordsInput{}, "pnl"))

	first := d.records(export.RecordsInput{})[0]
	assert.JSONEq(t, "-50", string(first.PnL))
	require.Len(t, first.Amendments, 2)
	assert.Contains(t, string(first.Amendments[1].Value), `"reason":"not ours"`)
}

// A path that names no member would leave its column empty for ever.
func TestEveryColumnIsFilledByARealTrade(t *testing.T) {
	d := newDesk(t)
	d.remember("first", "")
	d.invoke("recall_memories", `"symbol":"XAUUSD","market_context":"quiet"`)
	d.remember("full", `"pnl_r":1,"fees":1,"lot_size":1,"max_adverse_excursion":1,"context_regime":"ranging","context_atr_d1":1,"reflection":"r",`+
		`"timestamp":"2026-03-01","entry_timestamp":"2026-03-01","exit_timestamp":"2026-03-02",`)
	d.invoke("void_trade", `"trade_id":"full","reason":"r"`)
	rows, err := csv.NewReader(bytes.NewReader(download(d, export.Records, export.RecordsInput{}))).ReadAll()
	require.NoError(t, err)
	var empty []string
	for i, name := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[i] != "" }) {
			empty = append(empty, name)
		}
	}
	assert.Equal(t, []string{"actor_client", "verdict", "size_asked", "size_allowed", "conduct", "agent_name"}, empty, "these calls are a person's, with no client")
}
