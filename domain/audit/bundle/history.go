package bundle

import (
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
)

// history is what the events that were read so far add up to.
type history struct {
	seq                 int64
	dataHash            string
	firstTime, lastTime time.Time
	imported            int64

	// day, dayFirstSeq and tree are of the latest event's day, and sealedBy names its final checkpoint once that is passed.
	day         audit.Day
	dayFirstSeq int64
	tree        audit.Tree
	sealedBy    string
	// prevRoot is the root of the previous day that has events, or "" if that day lies outside the bundle.
	prevRoot string
	// unsealedPrevDay is that day, if it had no final checkpoint.
	unsealedPrevDay audit.Day

	// waiting is the first event after the latest checkpoint, and slowest the event that waited longest for a verified timestamp.
	waiting, slowest wait
	// predated is a checkpoint whose verified timestamp is earlier than its last event claims to be.
	predated string
}

// wait is the time from an event's recorded_at to the first verified timestamp that covers it.
type wait struct {
	seq      int64
	from, to time.Time
}

func (w wait) length() time.Duration { return w.to.Sub(w.from) }

// clockSkew is how far a server's clock may run ahead of an authority's without remark.
const clockSkew = 5 * time.Minute

func (h *history) add(day audit.Day, at time.Time, dataHash string) {
	h.seq++
	if h.day == "" {
		h.firstTime = at
	}
	if day != h.day {
		h.startDay(day)
	}
	h.lastTime, h.dataHash = at, dataHash
	_ = h.tree.AddHash(dataHash) // it was computed here
	if h.waiting.seq == 0 {
		h.waiting = wait{seq: h.seq, from: at}
	}
}

func (h *history) startDay(day audit.Day) {
	h.prevRoot, h.unsealedPrevDay = h.tree.Root(), ""
	if h.seq == 1 {
		h.prevRoot = audit.GenesisHash
	}
	if h.sealedBy == "" {
		h.unsealedPrevDay = h.day
	}
	h.day, h.dayFirstSeq, h.tree, h.sealedBy = day, h.seq, audit.Tree{}, ""
}

// noteTimestamp is called at each checkpoint's last event.
func (h *history) noteTimestamp(c checkpoint) {
	if c.existedBy.IsZero() {
		return
	}
	if h.waiting.to = c.existedBy; h.waiting.seq != 0 && h.waiting.length() > h.slowest.length() {
		h.slowest = h.waiting
	}
	h.waiting = wait{}
	if h.predated == "" && h.lastTime.Sub(c.existedBy) > clockSkew {
		h.predated = c.file
	}
}
