package evolve_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
)

func BenchmarkFiveGenerationsOf200OnAYear(b *testing.B) {
	series := synthetic.Market{}.Bars(1, synthetic.Year)
	b.ReportAllocs()
	for b.Loop() {
		_, err := evolve.Run(b.Context(), series, evolve.Search{Seed: 1}, usual)
		require.NoError(b, err)
	}
}
