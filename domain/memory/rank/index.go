// Package rank scores every trade of a symbol against a query, from a compact
// index held in the process. docs/memory.md gives the formulas.
package rank

import (
	"math"
	"sync"
	"sync/atomic"
	"time"
)

// Estimates of the memory that an index holds, with map entries and slack.
const (
	shelfBytes = 600
	rowBytes   = 200
	termBytes  = 90
)

// Trade is what ranking needs to know of a trade.
type Trade struct {
	ID, Symbol, Regime, Text string
	Group                    Group
	Revision                 int64
	ClosedAt                 time.Time
	PnL, Confidence          float64
	// ATR is 0 when unknown.
	ATR    float64
	R      *float64
	Voided bool
}

// Group is the trades of a symbol that feed one belief.
type Group struct {
	Strategy, Provenance string
	// Invented trades are recalled, but are never evidence.
	Invented bool
}

// Index holds one book's trades. It is safe for concurrent use.
type Index struct {
	mu       sync.RWMutex
	revision int64
	shelves  map[string]*shelf
	places   map[string]place
	bytes    atomic.Int64
}

type place struct {
	shelf *shelf
	slot  int
}

// shelf holds one symbol's trades. Rows have no pointers, so the collector skips them.
type shelf struct {
	rows    []row
	ids     []string
	words   map[string]*postings
	groups  []Group
	groupAt map[Group]int32
	// regimes are numbered from 1.
	regimes map[string]int32
}

type row struct {
	closedAt int64
	// r is NaN when unknown, and quality then means nothing.
	pnl, r, quality, conf, atr, scale float64
	group, regime                     int32
	replaced                          bool
}

// CatchUp calls load with the index's revision. load must add every committed
// trade after it, in the order of revisions. If it fails part way, the next call carries on.
func (x *Index) CatchUp(load func(after int64, add func(Trade)) error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return load(x.revision, x.add)
}

func (x *Index) add(t Trade) {
	x.revision = t.Revision
	if old, ok := x.places[t.ID]; ok {
		old.shelf.rows[old.slot].replaced = true
	}
	if t.Voided {
		return
	}
	s := x.shelves[t.Symbol]
	if s == nil {
		s = &shelf{words: map[string]*postings{}, groupAt: map[Group]int32{}, regimes: map[string]int32{}}
		x.shelves[t.Symbol] = s
		x.bytes.Add(shelfBytes)
	}
	if _, ok := s.groupAt[t.Group]; !ok {
		s.groupAt[t.Group], s.groups = int32(len(s.groups)), append(s.groups, t.Group)
	}
	if t.Regime != "" && s.regimes[t.Regime] == 0 {
		s.regimes[t.Regime] = int32(len(s.regimes) + 1)
	}
	scale, size := s.post(len(s.rows), t.Text+" "+t.Regime)
	r := row{
		closedAt: t.ClosedAt.UnixMicro(), pnl: t.PnL, r: math.NaN(), conf: conf(t.Confidence), atr: t.ATR, scale: scale,
		group: s.groupAt[t.Group], regime: s.regimes[t.Regime],
	}
	if t.R != nil {
		r.r, r.quality = *t.R, quality(*t.R)
	}
	x.places[t.ID] = place{s, len(s.rows)}
	s.rows, s.ids = append(s.rows, r), append(s.ids, t.ID)
	x.bytes.Add(int64(rowBytes + len(t.ID) + size))
}
