package tabular_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

func open(t *testing.T, content string) *tabular.File {
	t.Helper()
	file, err := tabular.Open(t.Context(), []byte(content), "")
	require.NoError(t, err)
	return file
}

// shown writes each table as its label, and its rows as line:cell|cell.
func shown(file *tabular.File) string {
	var parts []string
	for _, table := range file.Tables {
		if table.Label() != "" {
			parts = append(parts, "["+table.Label()+"]")
		}
		for _, row := range table.Rows {
			parts = append(parts, fmt.Sprintf("%d:%s", row.Line, strings.Join(row.Cells, "|")))
		}
	}
	return strings.Join(parts, " ")
}

func zipped(namesAndContents ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, _ := archive.Create(namesAndContents[i])
		_, _ = member.Write([]byte(namesAndContents[i+1]))
	}
	_ = archive.Close()
	return packed.String()
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(content))
	_ = writer.Close()
	return packed.String()
}

func encoded(page encoding.Encoding, text string) string {
	text, _ = page.NewEncoder().String(text)
	return text
}

func workbook(properties, rows string) string {
	return workbookWith(properties, `<si><r><t>Pro</t></r><r><t>fit</t></r><rPh><t>x</t></rPh></si><si><t>1.234</t></si>`,
		encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), `<?xml version="1.0" encoding="UTF-16"?>`+sheet(rows)))
}

func sheet(rows string) string { return `<worksheet><sheetData>` + rows + `</sheetData></worksheet>` }

func workbookWith(properties, texts, sheet string) string {
	const main, links = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`, "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	relationship := func(kind, target string) string {
		return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Type="` + links + kind + `" Target="` + target + `"/></Relationships>`
	}
	return zipped(
		"_rels/.rels", relationship("/officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml", `<workbook `+main+` xmlns:r="`+links+`"><workbookPr `+properties+`/><sheets><sheet name="Trades" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", relationship("/worksheet", "worksheets/one.xml"),
		"xl/styles.xml", `<styleSheet `+main+`><numFmts><numFmt numFmtId="164" formatCode="[Red]0.00&quot; days&quot;"/></numFmts>`+
			`<cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/sharedStrings.xml", `<sst `+main+`>`+texts+`</sst>`,
		"xl/worksheets/one.xml", sheet,
	)
}

var readable = map[string]struct{ content, want string }{
	"commas, with quotes and a line break": {"a,b\n\"x,\"\"y\"\"\",\"1\n2\"\n\n3,4", "1:a|b 2:x,\"y\"|1\n2 5:3|4"},
	"semicolons with decimal commas":       {"1,5;2,5\n3,5;4,5\n", "1:1,5|2,5 2:3,5|4,5"},
	"a semicolon inside every row":         {"t,a,b,c\n20190212;031052,1,2,3\n20190212;031053,1,2,3\n", "1:t|a|b|c 2:20190212;031052|1|2|3 3:20190212;031053|1|2|3"},
	"one column of decimal commas":         {"return\n0,01\n-0,02\n", "1:return 2:0,01 3:-0,02"},
	"one column of times":                  {"time\n2026-03-01 10:00\n2026-03-01 11:00\n", "1:time 2:2026-03-01 10:00 3:2026-03-01 11:00"},
	"tabs under a title":                   {"Report, March\r\n\r\na\tb\r\n\t2\r\n", "1:Report, March 3:a|b 4:|2"},
	"spaces":                               {"a  b\n1 2\n", "1:a|b 2:1|2"},
	"a separator line":                     {"sep=|\na|b,c\r1|2,3", "2:a|b,c 3:1|2,3"},
	"spaces around quotes":                 {"a, \"b,c\" , =\"007\", 5\" nail \n", "1:a|b,c|007|5\" nail"},
	"an equals sign before a line break":   {"=\"0012\",\"a,=\"\"b\nc\"\n1,2", "1:0012|a,=\"b\nc 3:1|2"},
	"a code fence":                         {"```csv\na,b\n1,2\n```\n", "2:a|b 3:1|2"},
	"MetaTrader's bars":                    {"<DATE>\t<OPEN>\t<LOW>\n1\t2\t3\n", "1:<DATE>|<OPEN>|<LOW> 2:1|2|3"},
	"a mark and a zero byte":               {"\ufeffa,b\x00\n1,\u00a02\n", "1:a|b 2:1|2"},
	"UTF-16 with a mark":                   {encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "é,b\n1,2"), "1:é|b 2:1|2"},
	"a page that names its encoding":       {encoded(charmap.Windows1253, `<html><meta content="text/html; charset=windows-1253"><table><tr><td>Τιμή`), "1:Τιμή"},
	"XML that names its encoding":          {encoded(charmap.Windows1250, `<?xml version="1.0" encoding="windows-1250"?><t a="Ilość"/>`), "[t] 0:a 1:Ilość"},
	"tabs with spaces around quotes":       {"a\t \"b\" \t\"c\" \t\t=\"1\"\n1\t2\t3\t4\t5\n", "1:a|b|c||1 2:1|2|3|4|5"},
	"a title that starts with a quote":     {"\"Fade\" in March\na,b\n1,2\n", "1:\"Fade\" in March 2:a|b 3:1|2"},
	"JSON that is not finite":              {`[[NaN,NaN,"[NaN]",-Infinity,1]]`, "1:||[NaN]||1"},
	"a page with spans and hidden cells": {
		"<html><title>R</title><table>\n<tr><td colspan=2><b>a</b>&nbsp;b<td class=hidden>x<td>c\n<tr><th>1</th></tr></table>", "[R] 2:a b||c 3:1"},
	"XML":         {"<r>\n<t a=\"1\"/>\n<t b=\"2\"><c>3</c></t></r>", "[t] 0:a|b|c 2:1 3:|2|3"},
	"JSON":        {`{"s": {"n": NaN, "m": 1, "rows": [{"a": 1.234}, {"b": "x", "a": null}]}}`, "[s] 0:n|m 1:|1 [s.rows] 0:a|b 1:1.2340 2:|x"},
	"JSON arrays": {`[[1, "2"], [3, 4]]`, "1:1|2 2:3|4"},
	"JSON lines":  {"{\"a\": 1}\r\n\r\n{\"a\": 2}\n", "0:a 1:1 2:2"},
	"archives":    {gzipped(zipped("__MACOSX/._a", "\x00", "d/a.csv", "a,b\n1,2", "b.pdf", "%PDF")), "[d/a.csv] 1:a|b 2:1|2"},
	"a workbook": {
		workbook("", `<row r="2"><c r="B2" t="s"><v>0</v></c><c t="inlineStr"><is><t>x</t></is></c></row><row><c s="1"><v>46082.5</v></c><c><v>0.30000000000000004</v></c></row>`),
		"[Trades] 2:|Profit|x 3:2026-03-01 12:00:00|0.3"},
	"a workbook's numbers, whatever their formats show": {
		workbook("", `<row><c s="2"><v>1.08625</v></c><c><v>2.345</v></c><c t="s"><v>1</v></c><c s="1"><v>46082.500008680556</v></c><c s="1"><v>0.395833333333333</v></c><c><v>1735689600000001</v></c></row>`),
		"[Trades] 1:1.08625|2.3450|1.234|2026-03-01 12:00:00.75|09:30:00|1735689600000001"},
	"a workbook dated from 1904": {workbook(`date1904="1"`, `<row><c s="1"><v>44620</v></c></row>`), "[Trades] 1:2026-03-01 00:00:00"},
}

func TestFilesAreReadByTheirContent(t *testing.T) {
	for name, c := range readable {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, shown(open(t, c.content))) })
	}
}

func TestAnEncodingIsAskedForAndNeverGuessed(t *testing.T) {
	for name, c := range map[string]struct {
		page encoding.Encoding
		word string
	}{
		"windows-1253": {charmap.Windows1253, "Ποσότητα"},
		"windows-1251": {charmap.Windows1251, "Объём"},
		"windows-1252": {charmap.Windows1252, "Stück"},
		"windows-1250": {charmap.Windows1250, "Ilość"},
		"shift_jis":    {japanese.ShiftJIS, "価格"},
		"gbk":          {simplifiedchinese.GBK, "交易对"},
		"utf-16le":     {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "price"},
	} {
		text := encoded(c.page, c.word+";b\n1;2")
		for _, content := range []string{text, zipped("a.csv", text, "b.pdf", "%PDF")} {
			_, err := tabular.Open(t.Context(), []byte(content), "")
			require.Error(t, err, name)
			questions := op.AsError(err).Questions
			require.Len(t, questions, 1, name)
			assert.Equal(t, imports.AskEncoding, questions[0].Parameter)
			at := slices.IndexFunc(questions[0].Choices, func(choice op.Choice) bool { return choice.Value == name })
			assert.Contains(t, questions[0].Choices[at].Label, c.word, "the right choice shows the word as it was written")

			file, err := tabular.Open(t.Context(), []byte(content), name)
			require.NoError(t, err)
			assert.Contains(t, shown(file), "1:"+c.word+"|b 2:1|2")
		}
	}
}

func TestAMarkOutranksTheCallerWhoOutranksTheFile(t *testing.T) {
	const page = `<html><meta charset="windows-1251"><table><tr><td>Τιμή`
	for _, content := range []string{"\ufeff" + page, encoded(charmap.Windows1253, page)} {
		file, err := tabular.Open(t.Context(), []byte(content), "windows-1253")
		require.NoError(t, err)
		assert.Equal(t, "1:Τιμή", shown(file))
	}
	for _, wrong := range []string{"utf-8", "shift_jis"} {
		_, err := tabular.Open(t.Context(), []byte("a\xff,b\n1,2"), wrong)
		assert.ErrorContains(t, err, "Which was it saved in?", wrong)
	}
	_, err := tabular.Open(t.Context(), []byte("a,b"), "klingon")
	assert.ErrorContains(t, err, "must name an encoding")
}

func TestADatabaseGivesOnlyWhatItStores(t *testing.T) {
	content := database(t, `PRAGMA journal_mode = wal;
		CREATE TABLE t (a TEXT, "b c" REAL, d AS (a || a)); INSERT INTO t VALUES ('x', 0.1 + 0.2), (NULL, 2);
		CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n`)

	file := open(t, content)
	assert.Equal(t, "[t] 0:a|b c 1:x|0.3 2:|2", shown(file))
	assert.Contains(t, file.Warnings[0], "-wal")

	_, err := tabular.Open(t.Context(), []byte(content[:len(content)/2]), "")
	assert.ErrorContains(t, err, "damaged")
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	var claim bytes.Buffer
	archive := zip.NewWriter(&claim)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "a.csv", UncompressedSize64: 1 << 40})
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	for want, c := range map[string]struct {
		content string
		code    op.Code
	}{
		"no rows":                  {" \n,,\n", op.InvalidArgument},
		"line 2 that is never":     {"a,b\n\"x,1\ny,2\n\"z\",3\n", op.InvalidArgument},
		"line 3 that is never":     {"a,b\n1,2\n3,\"1,23", op.InvalidArgument},
		"which is not open":        {workbook("", "<row><c><v>1</v></c></row><row><c></row>"), op.InvalidArgument},
		"rows are out of order":    {workbook("", `<row r="2"><c><v>1</v></c></row><row r="1"><c><v>2</v></c></row>`), op.InvalidArgument},
		"PDF":                      {"%PDF-1.7", op.InvalidArgument},
		"old Excel":                {"\xd0\xcf\x11\xe0", op.InvalidArgument},
		"is not text":              {"\x89PNG\x01\x02\x03\x04\x05\x06", op.InvalidArgument},
		"unexpected end of JSON":   {`{"a": [1, `, op.InvalidArgument},
		"unexpected EOF":           {`<a><b c="1"/>`, op.InvalidArgument},
		"cut short":                {zipped("a.csv", "a,b")[:40], op.InvalidArgument},
		"archives within archives": {gzipped(gzipped(gzipped(gzipped("a,b")))), op.InvalidArgument},
		"unpacks to more than":     {claim.String(), op.TooLarge},
		"3000000 rows":             {strings.Repeat("1\n", tabular.MaxRows+1), op.TooLarge},
		"1000 columns":             {strings.Repeat("1,", tabular.MaxColumns+1), op.TooLarge},
	} {
		_, err := tabular.Open(t.Context(), []byte(c.content), "")
		assert.ErrorContains(t, err, want)
		assert.True(t, op.Is(err, c.code), want)
	}
}

func TestSectionsAreFoundByTheirHeadings(t *testing.T) {
	table := open(t, "Report\nPrix (EUR),QUANTITÉ,P&L %\n1,2,3\nbad,row,here\nPrix (EUR),QUANTITÉ,P&L %\n4,5,6\n\nOther,table,below\n7,8,9\n").Tables[0]
	sections := table.Sections(func(h tabular.Header) bool { return h.Has("prix", "quantite") })
	require.Len(t, sections, 1)
	var lines []int
	for _, row := range sections[0].Rows {
		lines = append(lines, row.Line)
	}
	assert.Equal(t, []int{3, 4, 6}, lines)
	assert.Equal(t, "EUR", sections[0].Currency(0))
	assert.Equal(t, tabular.None, sections[0].Column("P&L"), "a percentage is not an amount")
}

func FuzzOpen(f *testing.F) {
	for _, c := range readable {
		f.Add([]byte(c.content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := tabular.Open(t.Context(), content, "")
		if err != nil {
			require.False(t, op.Is(err, op.Internal), "%v", err)
			return
		}
		text := shown(file)
		require.Equal(t, strings.ToValidUTF8(text, "?"), text)
		require.NotContains(t, text, "\x00")
		for _, table := range file.Tables {
			table.Sections(func(h tabular.Header) bool { return h.Has("a") })
		}
	})
}

func FuzzSheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c s="1"><v>46082.5</v></c></row>`)
	f.Fuzz(func(t *testing.T, rows string) {
		_, err := tabular.Open(t.Context(), []byte(workbook("", rows)), "")
		require.False(t, op.Is(err, op.Internal), "%v", err)
	})
}
