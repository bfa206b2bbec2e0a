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

func TestAFileDecodesAlikeInEveryEncoding(t *testing.T) {
	for _, text := range []string{"", "x", "// 一手 😀\r\nOrderSend();\n"} {
		for name, file := range map[string][]byte{
			"UTF-8":            []byte(text),
			"UTF-8, marked":    []byte("\uFEFF" + text),
			"UTF-16LE":         inUTF16(binary.LittleEndian, text),
			"UTF-16LE, marked": inUTF16(binary.LittleEndian, "\uFEFF"+text),
			"UTF-16BE":         inUTF16(binary.BigEndian, text),
			"UTF-16BE, marked": inUTF16(binary.BigEndian, "\uFEFF"+text),
		} {
			got, err := scan.Decode(file)
			require.NoError(t, err, name)
			assert.Equal(t, text, got, name)
		}
	}
}

func TestACommentInAnOldCodePageDoesNoHarm(t *testing.T) {
	code, err := scan.Decode([]byte("/* gr\xf6\xdfe */ Buy();"))
	require.NoError(t, err)
	assert.Equal(t, "1:13", places(scanned(t, scan.MQL, code, "buy")))
}

func TestAFileThatIsNotTextIsRefused(t *testing.T) {
	for name, file := range map[string]string{
		"UTF-32":    "\xff\xfe\x00\x00b\x00\x00\x00",
		"a program": "\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00",
		"unmarked UTF-16 with too little ASCII to tell": string(inUTF16(binary.BigEndian, "//"+strings.Repeat("满仓", 50))),
		"a stray NUL": "self.SetHoldings(1)\n\x00",
	} {
		_, err := scan.Decode([]byte(file))
		assert.ErrorContains(t, err, "binary", name)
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
