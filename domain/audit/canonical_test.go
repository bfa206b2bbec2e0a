package audit_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gowebpki/jcs"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
)

// awkward runes are escaped by JSON or by Go, or sort differently in UTF-16 than in UTF-8.
var awkward = []rune("aZ1 \x00\b\t\n\f\r\x1f\x7f\"\\/<>&é\u0080\u2028\u2029€\ufb33\ufffd\uffff😂𐀀")

func awkwardText(random *rand.Rand) string {
	text := make([]rune, random.IntN(4))
	for i := range text {
		text[i] = awkward[random.IntN(len(awkward))]
	}
	return string(text)
}

func awkwardValue(random *rand.Rand, depth int) any {
	switch kind := random.IntN(6); {
	case kind == 0:
		return awkwardText(random)
	case kind == 1:
		return random.Int64() >> random.IntN(64)
	case kind == 2:
		return random.NormFloat64() * math.Pow10(random.IntN(60)-30)
	case kind == 3 || depth == 0:
		return []any{nil, true, math.Copysign(0, -1), 1e21, 1e-7, math.MaxFloat64, math.SmallestNonzeroFloat64, json.RawMessage(` 1.50E+2 `), "\xff"}[random.IntN(9)]
	case kind == 4:
		return []any{awkwardValue(random, depth-1), awkwardValue(random, depth-1)}
	}
	members := map[string]any{}
	for range random.IntN(6) {
		members[awkwardText(random)] = awkwardValue(random, depth-1)
	}
	return members
}

func TestCanonicalBytesAreThoseOfAnotherImplementationOfRFC8785(t *testing.T) {
	random := rand.New(rand.NewPCG(8785, 1))
	for range 5000 {
		document := []any{awkwardValue(random, 3)}
		plain, err := json.Marshal(document)
		require.NoError(t, err)
		want, err := jcs.Transform(plain)
		require.NoError(t, err)
		got, err := audit.Canonical(document)
		require.NoError(t, err)
		require.Equal(t, string(want), string(got))
	}
}
