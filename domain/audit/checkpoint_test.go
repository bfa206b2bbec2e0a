package audit_test

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gotest.tools/v3/golden"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// rfcRoot and rfcPath are MTH and PATH of RFC 6962, section 2.1.
func rfcRoot(leaves [][]byte) []byte {
	input := append([]byte{0}, leaves[0]...)
	if k := rfcSplit(len(leaves)); k > 0 {
		input = append(append([]byte{1}, rfcRoot(leaves[:k])...), rfcRoot(leaves[k:])...)
	}
	sum := sha256.Sum256(input)
	return sum[:]
}

func rfcPath(m int, leaves [][]byte) []string {
	switch k := rfcSplit(len(leaves)); {
	case k == 0:
		return []string{}
	case m < k:
		return append(rfcPath(m, leaves[:k]), hex.EncodeToString(rfcRoot(leaves[k:])))
	default:
		return append(rfcPath(m-k, leaves[k:]), hex.EncodeToString(rfcRoot(leaves[:k])))
	}
}

func rfcSplit(n int) (k int) {
	for power := 1; power < n; power *= 2 {
		k = power
	}
	return k
}

func TestRootsAndPathsFollowRFC6962(t *testing.T) {
	var tree audit.Tree
	var leaves [][]byte
	assert.Empty(t, tree.Root())
	for size := 1; size <= 33; size++ {
		leaf := sha256.Sum256([]byte{byte(size)})
		leaves = append(leaves, leaf[:])
		require.NoError(t, tree.AddHash(hex.EncodeToString(leaf[:])))
		require.Equal(t, hex.EncodeToString(rfcRoot(leaves)), tree.Root(), "%d leaves", size)

		for index := range size {
			path, err := audit.InclusionPath(int64(index), int64(size), func(add func(string) error) error {
				for _, leaf := range leaves {
					require.NoError(t, add(hex.EncodeToString(leaf)))
				}
				return nil
			})
			require.NoError(t, err)
			require.Equal(t, rfcPath(index, leaves), path, "leaf %d of %d", index, size)
		}
	}
}

var goldenSecret = []byte("a secret for the golden checkpoint")

func goldenCheckpoint(t *testing.T) []byte {
	body, err := audit.Canonical(audit.Checkpoint{
		Type: audit.CheckpointType, Version: audit.FormatVersion, TeamID: "team_1", Day: "2026-03-01", Final: true, FirstSeq: 3, LastSeq: 9,
		Root: strings.Repeat("a", 64), PrevRoot: strings.Repeat("b", 64), LastDataHash: strings.Repeat("c", 64),
		SignedAt: op.At(time.Date(2026, 3, 2, 0, 0, 30, 0, time.UTC)), KeyID: audit.NewKeyring(1, goldenSecret).Current().ID,
	})
	require.NoError(t, err)
	return body
}

// The golden key and signature were checked with openssl kdf, pkey and pkeyutl.
func TestACheckpointsBytesKeyAndSignatureArePinned(t *testing.T) {
	keys, body := audit.NewKeyring(1, goldenSecret), goldenCheckpoint(t)
	golden.Assert(t, fmt.Sprintf("%s\n%x\n%s", body, keys.Sign(body), keys.Current().PEM()), "checkpoint.golden")
}

func TestOnlyACanonicalCheckpointIsRead(t *testing.T) {
	body := string(goldenCheckpoint(t))
	_, err := audit.ParseCheckpoint([]byte(body))
	require.NoError(t, err)
	for _, edit := range [][2]string{
		{`"final":true`, `"final": true`},
		{`"final":true`, `"final":false,"final":true`},
		{`"final":true`, `"extra":1,"final":true`},
		{`ballast.checkpoint`, `ballast.manifest`},
		{`"version":1`, `"version":2`},
		{`"2026-03-01"`, `"2026-02-30"`},
		{`"last_seq":9`, `"last_seq":2`},
		{`"root":"a`, `"root":"`},
	} {
		_, err := audit.ParseCheckpoint([]byte(strings.Replace(body, edit[0], edit[1], 1)))
		assert.Error(t, err, edit[1])
	}
}

func TestAKeyringKnowsOnlyTheKeysOfItsSecrets(t *testing.T) {
	old := audit.NewKeyring(1, goldenSecret)
	message := []byte("signed long ago")
	for name, ring := range map[string]*audit.Keyring{
		"a later generation": audit.NewKeyring(2, goldenSecret),
		"a retired secret":   audit.NewKeyring(1, []byte("a new secret"), goldenSecret),
	} {
		assert.NotEqual(t, old.Current().Key, ring.Current().Key, name)
		key, known := ring.Key(old.Current().ID)
		assert.True(t, known && key.Verify(message, old.Sign(message)), name)
		assert.False(t, key.Verify(message, ring.Sign(message)), name)
	}
	_, known := audit.NewKeyring(1, []byte("a new secret")).Key(old.Current().ID)
	assert.False(t, known)
}
