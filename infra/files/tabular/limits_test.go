package tabular_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

func database(t testing.TB, sql string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := sqlite3.Open(path)
	require.NoError(t, err)
	require.NoError(t, db.Exec(sql))
	require.NoError(t, db.Close())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

// numbered repeats a format, with the count so far as its argument.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// costlyFiles would each take far more to read than their size suggests.
func costlyFiles(t testing.TB) map[string]struct{ content, refusal string } {
	repeat := strings.Repeat
	const manyRows = `CREATE TABLE t (a); WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) INSERT INTO t SELECT 1 FROM n;`
	sharedCells := sheet(`<row>` + repeat(`<c t="s"><v>0</v></c>`, 2000) + `</row>`)
	return map[string]struct{ content, refusal string }{
		"xlsx with a far column":     {workbookWith("", "", sheet(repeat(`<row><c r="ALL1"><v>1</v></c></row>`, 39_000))), "cells, which is too many for its size"},
		"xlsx with a shared string":  {workbookWith("", "<si><t>"+repeat("x", 1_000_000)+"</t></si>", sharedCells), "bytes of text"},
		"xlsx with a longer string":  {workbookWith("", "<si><t>"+repeat("x", 2<<20)+"</t></si>", sharedCells), "a text of more than 1 MiB"},
		"xlsx with empty strings":    {workbookWith("", repeat("<si/>", 500_000), sheet("")), "cells"},
		"xlsx with runs of text":     {workbookWith("", "", sheet(`<row><c t="inlineStr"><is>`+repeat("<r/>", 1_000_000)+"</is></c></row>")), "cells"},
		"xlsx with nesting":          {workbookWith("", "", sheet(repeat("<a>", 1_000_000))), "32 deep"},
		"xlsx with a huge sheet":     {workbookWith("", "", sheet(repeat("<row/>", 2_000_000))), "bytes of text"},
		"gzip of brackets":           {repeat(gzipped(repeat("[", 8<<20)), 400), "bytes of text"},
		"gzip of fewer brackets":     {gzipped(repeat("[", 4<<20)), "32 deep"},
		"gzip of short rows":         {gzipped(repeat("1\n", 2_000_000)), "rows, which is too many"},
		"zip of zips":                {zipped("a", zipped("a", repeat(repeat("1", 1023)+"\n", 3<<10)), "b", zipped("b", repeat("1", 3<<20))), "bytes of text"},
		"zip of a large file":        {zipped("a.csv", repeat("1,2\n", 2<<20)), "bytes of text"},
		"CSV with one long row":      {repeat(",", 4<<20), "a row of more than 256 KiB"},
		"CSV with gaps":              {gzipped(repeat(repeat(",", 999)+"1\n", 4000)), "cells"},
		"HTML with spans":            {"<table>" + repeat("<tr><td colspan=999><td>1", 39_000), "cells"},
		"HTML with attributes":       {"<table><td " + repeat("a ", 2<<20), "a tag or a text"},
		"XML with nesting":           {repeat("<a>", 1<<20), "32 deep"},
		"XML with attributes":        {"<a " + repeat(`a="" `, 1<<20), "a tag or a text"},
		"XML with a far column":      {"<r><a " + numbered(`a%d="1" `, 1000) + "/>" + repeat(`<a a999="1"/>`, 39_000) + "</r>", "cells"},
		"JSON with nesting":          {repeat("[", 4<<20), "32 deep"},
		"JSON with keys":             {"[{" + numbered(`"a%d":1,`, 300_000) + `"b":1}]`, "1000 columns"},
		"JSON with a far column":     {"[{" + numbered(`"a%d":1,`, 999) + `"b":1}` + repeat(`,{"b":1}`, 39_000) + "]", "cells"},
		"JSON with a long path":      {gzipped(`{"` + repeat("x", 1<<20) + `":{` + numbered(`"a%d":[],`, 2000) + `"b":1}}`), "bytes of text"},
		"SQLite with a text default": {database(t, manyRows+"ALTER TABLE t ADD b DEFAULT '"+repeat("x", 100_000)+"'"), "bytes of text"},
		"SQLite with a blob default": {database(t, manyRows+"ALTER TABLE t ADD b DEFAULT x'"+repeat("00", 100_000)+"'"), "bytes of text"},
		"SQLite with a far column":   {database(t, manyRows+numbered("ALTER TABLE t ADD c%d;", 200)+"ALTER TABLE t ADD z DEFAULT 1"), "cells"},
	}
}

func TestAFileThatCostsFarMoreThanItsSizeIsRefused(t *testing.T) {
	for name, c := range costlyFiles(t) {
		_, err := tabular.Open(t.Context(), []byte(c.content), "")
		assert.ErrorContains(t, err, c.refusal, name)
		assert.False(t, op.Is(err, op.Internal), name)
	}
}

// leavingCaller is a context that ends once it has been asked a number of times.
type leavingCaller struct {
	context.Context
	asked, patience int
}

func (c *leavingCaller) Err() error {
	if c.asked++; c.asked > c.patience {
		return context.Canceled
	}
	return nil
}

func TestReadingStopsWhenTheCallerLeaves(t *testing.T) {
	const rows, patience = 5000, 100
	for name, content := range map[string]string{
		"CSV":           strings.Repeat("1,2\n", rows),
		"empty CSV":     strings.Repeat(",\n", rows),
		"HTML":          "<table>" + strings.Repeat("<div>", rows),
		"XML":           "<r>" + strings.Repeat("<a/>", rows) + "</r>",
		"JSON":          "[" + strings.Repeat("{},", rows) + "{}]",
		"keyed JSON":    `{"a":{` + numbered(`"%d":1,`, rows) + `"0":1}}`,
		"xlsx":          workbook("", strings.Repeat("<row/>", rows)),
		"xlsx with gap": workbook("", `<row r="1000000"/>`),
	} {
		caller := &leavingCaller{Context: t.Context(), patience: patience}
		_, err := tabular.Open(caller, []byte(content), "")
		require.ErrorIs(t, err, context.Canceled, name)
		assert.Less(t, caller.asked, patience+5, name)
	}
}

// BenchmarkRefuse gives the time of each refusal, and all that it allocates, which bounds its peak.
func BenchmarkRefuse(b *testing.B) {
	for name, c := range costlyFiles(b) {
		content := []byte(c.content)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := tabular.Open(b.Context(), content, "")
				require.Error(b, err)
			}
			b.ReportMetric(float64(len(content)), "file-bytes")
		})
	}
}

// BenchmarkOpen reads 100,000 rows of a time, a word and five numbers.
func BenchmarkOpen(b *testing.B) {
	const rows = 100_000
	for name, content := range map[string]string{
		"CSV":  numbered("2026-03-02 10:00:00,Profit,%d,100.25,101.5,10,%[1]d.5\n", rows),
		"JSON": numbered(`{"t":"2026-03-02 10:00:00","s":"Profit","a":%d,"b":100.25,"c":101.5,"d":10,"e":%[1]d.5}`+"\n", rows),
		"xlsx": workbookWith("", "<si><t>Profit</t></si>", sheet(numbered(`<row><c s="1"><v>46082.%d</v></c><c t="s"><v>0</v></c><c><v>%[1]d</v></c>`+
			`<c s="2"><v>100.25</v></c><c s="2"><v>101.5</v></c><c><v>10</v></c><c><v>%[1]d.5</v></c></row>`, rows))),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				file, err := tabular.Open(b.Context(), []byte(content), "")
				require.NoError(b, err)
				require.GreaterOrEqual(b, len(file.Tables[0].Rows), rows)
			}
		})
	}
}
