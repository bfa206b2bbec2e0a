package constitution

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
)

func FuzzAFileIsReadWholeOrRefusedWithAReason(f *testing.F) {
	f.Add([]byte(`[{"strategy": "A", "Category": "b", "description": "c", "evidence": 1, "severity": "HIGH", "id": [{}]}]`), "")
	f.Add([]byte("\uFEFF\n[\"SetHoldings\",\r\n \"self.buy(\"]"), "gbk")
	f.Add([]byte("\xff\xfe[\x00\"\x00a\x00\"\x00]\x00"), "")
	f.Add([]byte("[\"caf\xe9\"]"), "windows-1252")
	f.Fuzz(func(t *testing.T, file []byte, encoding string) {
		drafts, _, err := readLessons(file, encoding)
		require.True(t, err == nil || op.Is(err, op.InvalidArgument) && drafts == nil, err)
		for _, draft := range drafts {
			require.Contains(t, Severities, draft.Severity)
			require.NotEmpty(t, oneLine(draft.Description))
			require.True(t, utf8.ValidString(draft.Strategy+draft.Category+draft.Description+draft.Evidence))
		}
		bans, err := readBans(file, encoding)
		require.True(t, err == nil || op.Is(err, op.InvalidArgument) && bans == nil, err)
		for _, ban := range bans {
			require.NotEmpty(t, ban.key)
			require.NotContains(t, ban.pattern, "\x00")
		}
	})
}
