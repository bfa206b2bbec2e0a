package intake

import (
	"runtime/debug"
	"sync"
)

const (
	// manyRows take tens of megabytes while they are stored.
	manyRows = 50_000
	// leanGCPercent is how far the heap may grow past what is in use meanwhile. Storing makes garbage quickly, so at
	// Go's usual 100 an import would take twice its own size. The extra collections run while Postgres is the one at work.
	leanGCPercent = 40
)

// leanHeap counts the process's large imports, and has the setting to go back to after the last.
var leanHeap struct {
	sync.Mutex
	holders, usualPercent int
}

// keepHeapLean collects garbage sooner until release is called. It leaves alone a GOGC that is lower already, or off.
func keepHeapLean() (release func()) {
	leanHeap.Lock()
	defer leanHeap.Unlock()
	if leanHeap.holders++; leanHeap.holders == 1 {
		leanHeap.usualPercent = debug.SetGCPercent(leanGCPercent)
		debug.SetGCPercent(min(leanHeap.usualPercent, leanGCPercent))
	}
	return func() {
		leanHeap.Lock()
		defer leanHeap.Unlock()
		if leanHeap.holders--; leanHeap.holders == 0 {
			debug.SetGCPercent(leanHeap.usualPercent)
		}
	}
}
