package intake

import (
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/assert"
)

func gcPercent() int {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

func TestTheCollectorIsAsItWasAfterTheLastLargeImport(t *testing.T) {
	defer debug.SetGCPercent(gcPercent())
	for usual, during := range map[int]int{200: leanGCPercent, 10: 10} {
		debug.SetGCPercent(usual)
		releaseFirst, releaseSecond := keepHeapLean(), keepHeapLean()
		releaseFirst()
		assert.Equal(t, during, gcPercent())
		releaseSecond()
		assert.Equal(t, usual, gcPercent())
	}
}
