package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// gcPercent is the GOGC value: how much garbage may build up while the heap is small, as a percentage of what is live.
	gcPercent = 70
	// Past smallHeap bytes in all, garbage may be only largeHeapPercent of what is live. A large import or cache then costs more collections, and less memory.
	smallHeap, largeHeapPercent = 380_000_000, 15
)

// paceCollector bounds the garbage that the process holds, unless the operator has set Go's own variables.
func paceCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		followLiveHeap(struct{}{})
	}
}

// followLiveHeap sets the soft limit, and runs again after each collection. A fixed limit would have the collector run without pause once the live heap reached it.
func followLiveHeap(struct{}) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	// The limit also covers stacks, the runtime's own tables and the gaps between objects.
	live, overhead := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	for _, heap := range samples[2:] {
		overhead -= heap.Value.Uint64()
	}
	debug.SetMemoryLimit(int64(max(smallHeap, overhead+live*(100+largeHeapPercent)/100)))
	runtime.AddCleanup(new(*byte), followLiveHeap, struct{}{})
}
