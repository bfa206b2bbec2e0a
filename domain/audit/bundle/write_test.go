package bundle_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
)

// column reads a CSV with the standard library.
func column(t *testing.T, table, name string) (cells []string) {
	rows, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	require.NoError(t, err)
	for _, row := range rows[1:] {
		cells = append(cells, row[slices.Index(rows[0], name)])
	}
	return cells
}

func TestTheCSVHasARowForEachTradeAmendmentAndImportedRecord(t *testing.T) {
	s := newServer(t)
	table := s.write(s.contents(day2, day3))["decisions.csv"]
	assert.Equal(t, []string{"4", "5", "6", "7", "8", "9", "9", "9", "10"}, column(t, table, "seq"))
	assert.Equal(t, []string{"t4", "t5", "t2", "t7", "t8", "i1", "i2", "i3", "t10"}, column(t, table, "trade_id"))
	assert.Equal(t, []string{"-40", "-50", "-2", "-70", "-80", "1", "2", "", "-100"}, column(t, table, "pnl"))
	assert.Equal(t, []string{"", "", "2", "", "", "", "", "", ""}, column(t, table, "replaces"))
	assert.Equal(t, `["a","é"]`, column(t, table, "tags")[0])
}

func TestACellIsNeverAFormula(t *testing.T) {
	for text, want := range map[string]string{
		`=HYPERLINK("x")`: `'=HYPERLINK("x")`, "+1": "'+1", "@SUM(A1)": "'@SUM(A1)", "-2+3": "'-2+3", "-1.5e3": "'-1.5e3", "-": "'-",
		"\t=1": "'\t'=1", "\r=1": "'\r'=1", "\n=1": "'\n'=1", "  =1": "'  =1", "＝1": "'＝1", "'quoted'": "''quoted'",
		"-50.5": "-50.5", "-7": "-7", "": "", "a,=1": "a,=1", "a\n=1": "a\n'=1", `a",=1`: `a",=1`, "止損": "止損",
		"a;=1+1;b": "a;'=1+1;b", `a; "@x`: `a; "'@x`, "a;;＋1;'b": "a;;'＋1;''b", "cut early; held on": "cut early; held on",
	} {
		var file bytes.Buffer
		table, err := bundle.NewTable(&file, nil)
		require.NoError(t, err)
		quoted, err := json.Marshal(text)
		require.NoError(t, err)
		require.NoError(t, table.Add([]byte(`{"value":{"trade":{"reflection":`+string(quoted)+`}}}`)))
		assert.Equal(t, []string{want}, column(t, file.String(), "reflection"))
		assert.NotRegexp(t, `[;\t\n][\s"]*[-=+@＝＋－＠]`, file.String(), "split at a semicolon or a tab, with the quotes ignored")
	}
}

func TestOnlyABundleWithAFormulaInsideACellHasTheSecondVersion(t *testing.T) {
	s := newServer(t)
	s.events[11].Value = json.RawMessage(tradeValue("a; b", "1"))
	assert.Contains(t, s.bundle()["manifest.json"], `"version":1`)
	assert.Contains(t, s.bundle()["decisions.csv"], ",a; b,")

	s.events[11].Value = json.RawMessage(tradeValue("a;=1+1;b", "1"))
	f := s.bundle()
	assert.Contains(t, f["manifest.json"], `"version":2`)
	assert.Empty(t, f.verify(t, s.trust()).Findings)
	assert.Empty(t, f.verify(t, keep(t, s.trust(), f["manifest.json"])).Findings)

	f.replace(t, "decisions.csv", `,"a;'=1+1;b",`, ",a;=1+1;b,")
	f.resign(t, serverKeys)
	assert.False(t, f.verify(t, s.trust()).Intact)
	f.resign(t, serverKeys, func(m *bundle.Manifest) { m.Version = 1 })
	assert.Empty(t, f.verify(t, s.trust()).Findings, "as the first release wrote it")
}

func TestABundleIsNotFinishedWithPartOfItsContent(t *testing.T) {
	s := newServer(t)
	contents := s.contents("", "")
	contents.EachImported = nil
	assert.ErrorContains(t, bundle.Write(io.Discard, contents, serverKeys), "event 9 is an import")

	lost := errors.New("the database went away")
	contents.EachLink = func(func(audit.Link) error) error { return lost }
	assert.ErrorIs(t, bundle.Write(io.Discard, contents, serverKeys), lost)
}
