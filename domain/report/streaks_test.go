package report

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoGuessChangesACountOfEarlierTimes(t *testing.T) {
	times := make([]int64, 60)
	for i := range times {
		times[i] = int64(i / 3)
	}
	for guess := range len(times) + 1 {
		for moment := range 21 {
			require.Equal(t, 3*moment, countBefore(times, int64(moment), guess))
		}
	}
}
