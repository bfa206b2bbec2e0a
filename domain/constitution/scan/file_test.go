package scan_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
)

func inUTF16(order binary.AppendByteOrder, text string) []byte {
	var file []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		file = order.AppendUint16(file, unit)
	}
	return file
}

func TestAMarkOutranksTheNamedEncodingWhichOutranksUTF8(t *testing.T) {
	for _, text := range []string{"", "x", "// 一手 😀 \uFFFD\r\nOrderSend();\n"} {
		for _, test := range []struct {
			file     []byte
			encoding string
		}{
			{[]byte(text), ""},
			{[]byte("\uFEFF" + text), "windows-1251"},
			{inUTF16(binary.LittleEndian, text), "utf-16le"},
			{inUTF16(binary.LittleEndian, "\uFEFF"+text), ""},
			{inUTF16(binary.BigEndian, text), "UTF-16BE"},
			{inUTF16(binary.BigEndian, "\uFEFF"+text), "gbk"},
		} {
			got, err := scan.Decode(test.file, test.encoding)
			require.NoError(t, err, test)
			assert.Equal(t, text, got, test)
		}
	}
}

func TestAnOldCodePageIsAskedForAndNeverGuessed(t *testing.T) {
	file := []byte("/* \xe1\xe3\xef\xf1\xdc */ Buy();")
	_, err := scan.Decode(file, "")
	require.ErrorIs(t, err, scan.ErrEncoding)
	_, err = scan.Decode(file, "klingon")
	require.ErrorContains(t, err, `"klingon" is not a known encoding`)

	code, err := scan.Decode(file, "windows-1253")
	require.NoError(t, err)
	assert.Equal(t, "/* αγορά */ Buy();", code)
	assert.Equal(t, "1:13", places(scanned(t, scan.MQL, code, "buy")))
}

func TestAFileThatIsNotTextIsRefused(t *testing.T) {
	for name, file := range map[string]string{
		"UTF-32":          "\xff\xfe\x00\x00b\x00\x00\x00",
		"a program":       "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00",
		"unmarked UTF-16": string(inUTF16(binary.LittleEndian, "OrderSend();")),
		"a stray NUL":     "self.SetHoldings(1)\n\x00",
		"a false mark":    "\uFEFFCaf\xe9",
	} {
		_, err := scan.Decode([]byte(file), "")
		assert.ErrorIs(t, err, scan.ErrEncoding, name)
	}
}

func TestALanguageIsEvidentOnlyFromItsOwnHallmarks(t *testing.T) {
	for code, want := range map[string]scan.Language{
		"#define BUY(x) OrderSend(x)":                       scan.MQL,
		"\uFEFF#property strict\r\n":                        scan.MQL,
		"# A comment\nimport numpy as np\r\n":               scan.Python,
		"self.SetHoldings('SPY', 1)":                        scan.Python,
		"using System;\nclass A {}":                         scan.CSharp,
		"//@version=5\nimport user/lib/1 as l":              scan.Pine,
		"import ccxt from 'ccxt'":                           scan.JavaScript,
		"package main\n\nimport \"fmt\"":                    scan.Go,
		"OrderSend(x)":                                      "",
		"#define LOTS OrderSend":                            "",
		"/*\nimport numpy\n*/\n#define BUY(x) OrderSend(x)": "",
		strings.Repeat("\n", 10_000) + "package main":       "",
	} {
		got, evident := scan.LanguageIn(code)
		assert.Equal(t, want, got, code)
		assert.Equal(t, want != "", evident, code)
	}
}

func TestTheExtensionTellsTheLanguage(t *testing.T) {
	for name, want := range map[string]scan.Language{
		"main.py": scan.Python, "a.b/Algo.CS": scan.CSharp, "Expert.mq5": scan.MQL, "Trade.mqh": scan.MQL,
		"cross.pine": scan.Pine, "bot.mjs": scan.JavaScript, "bot.ts": scan.JavaScript, "bot.go": scan.Go,
	} {
		got, err := scan.LanguageOf(name)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, name := range []string{"Makefile", "study.ipynb", "page.jsx", "a.py/b"} {
		_, err := scan.LanguageOf(name)
		assert.ErrorContains(t, err, name)
	}
}
