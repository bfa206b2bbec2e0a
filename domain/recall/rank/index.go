// Package rank finds the trades of a book that score best against a query, in a compact
// index held in the process. docs/reference/memory.md gives the formulas.
//
// A search reads a few bytes of every trade, and scores only those whose best possible score could
// still win a place. Its answer is the same as if it had scored them all.
package rank

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/wordindex"
)

// blockRows keeps a block's part of a search in the processor's cache, and lets an index grow without being copied.
const blockRows = 2048

// Estimates of the memory that an index holds, with map entries and slack.
const (
	cellBytes = 400
	rowBytes  = 158
)

// Trade is what ranking needs to know of a trade.
type Trade struct {
	ID, Underlying, Regime, Text string
	Group                        Group
	ChangeID                     int64
	ClosedAt                     time.Time
	// ClosedBy is the latest that it may have closed, if that is after ClosedAt.
	ClosedBy time.Time
	ledger.Piece
	// Position is shared only within a Group.
	Position   ledger.PositionKey
	Confidence float64
	// ATR is 0 when unknown.
	ATR    float64
	Voided bool
}

// Group is the trades that feed one belief.
type Group struct {
	Strategy, Symbol, Provenance string
	// Invented trades are recalled, but are never evidence.
	Invented bool
}

// Index holds one book's trades. Each write of a trade takes the next slot. It is not safe for concurrent use.
type Index struct {
	blocks []*block
	size   int
	bytes  int64

	groups numbered[group]
	cells  numbered[cell]
	shapes numbered[shape]
	words  *wordindex.Index

	// byID finds a trade's latest slot, and byPosition the first slot of a position.
	byID, byPosition slots
	// parted has the slots of each position that has several, in closing order. partedAt finds them by the first slot.
	parted   [][]int32
	partedAt map[int32]int

	// tallies has one for each group. They are stale once a trade is replaced, since subtracting a huge mistake would leave its rounding error behind.
	tallies []tally
	stale   bool
}

// block has a column for each depth to which a search reads a row. Rows have no pointers, so the collector skips them.
type block struct {
	tags    []tag
	figures []figures
	details []details
	ids     []byte
	// latest is when the last of its trades closed, and closedBy the latest that any may have.
	latest, closedBy int64
	// dots and marks are those of the current search: each text's product with the question's vector, and what it shares with the question.
	dots  []float64
	marks []mark
}

// tag is read of every row. Cell 0 hides the row.
type tag struct{ cell, shape int32 }

// figures are read of every row in a like market.
type figures struct {
	outcome
	atr float64
}

// details are read of the rows that are scored.
type details struct {
	closedAt, closedBy, changeID int64
	size, risk, stop, conf       float64
	position                     ledger.PositionKey
	// The id is ids[idFrom:idTo].
	idFrom, idTo int32
}

type group struct {
	Group
	underlying string
}

// cell is the rows that a search treats alike.
type cell struct {
	group  int32
	regime string
	// parted is true of the pieces of a position that has several.
	parted bool
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	return &Index{cells: numbered[cell]{all: make([]cell, 1)}, words: wordindex.New(), byID: slots{}, byPosition: slots{}, partedAt: map[int32]int{}}
}

// Bytes estimates the memory that is held.
func (x *Index) Bytes() int64 {
	return x.bytes + x.words.Bytes() + cellBytes*int64(len(x.groups.all)+len(x.cells.all))
}

var idSeed = maphash.MakeSeed()

// Add takes in a trade as it now stands, in place of any earlier one with its id.
func (x *Index) Add(t Trade) {
	key, old, known := x.byID.find(maphash.String(idSeed, t.ID), func(slot int32) bool { return string(x.id(slot)) == t.ID })
	if known {
		x.tag(old).cell, x.stale = 0, true
	}
	if t.Voided {
		return
	}
	if x.size%blockRows == 0 {
		x.blocks = append(x.blocks, newBlock(min(x.size, blockRows)))
	}
	slot, b, closedAt := int32(x.size), x.blocks[len(x.blocks)-1], t.ClosedAt.UnixMicro()
	closedBy := max(closedAt, t.ClosedBy.UnixMicro())
	c := cell{group: x.groups.number(group{t.Group, t.Underlying}), regime: t.Regime}
	b.tags = append(b.tags, tag{x.cells.number(c), x.addText(t.Text + "\n" + t.Regime)})
	b.figures = append(b.figures, figures{outcome{t.PnL, t.R}, t.ATR})
	b.details = append(b.details, details{closedAt, closedBy, t.ChangeID, t.Size, t.Risk, t.Stop, conf(t.Confidence), t.Position, int32(len(b.ids)), int32(len(b.ids) + len(t.ID))})
	b.ids, b.latest, b.closedBy = append(b.ids, t.ID...), max(b.latest, closedAt), max(b.closedBy, closedBy)
	x.byID[key], x.size, x.bytes = slot, x.size+1, x.bytes+int64(rowBytes+len(t.ID))

	if len(x.tallies) < len(x.groups.all) {
		x.tallies = append(x.tallies, tally{})
	}
	x.tallies[c.group].add(outcome{t.PnL, t.R}, closedAt, c)
	if t.Position != 0 {
		x.join(t.Position, slot)
	}
}

func newBlock(rows int) *block {
	return &block{tags: make([]tag, 0, rows), figures: make([]figures, 0, rows), details: make([]details, 0, rows), latest: math.MinInt64, closedBy: math.MinInt64}
}

func (x *Index) locate(slot int32) (*block, int32) {
	return x.blocks[slot/blockRows], slot % blockRows
}

func (x *Index) tag(slot int32) *tag {
	b, i := x.locate(slot)
	return &b.tags[i]
}

func (x *Index) figures(slot int32) *figures {
	b, i := x.locate(slot)
	return &b.figures[i]
}

func (x *Index) details(slot int32) *details {
	b, i := x.locate(slot)
	return &b.details[i]
}

func (x *Index) id(slot int32) []byte {
	b, i := x.locate(slot)
	return b.ids[b.details[i].idFrom:b.details[i].idTo]
}

// compareClosing orders two slots by closing time and then id.
func (x *Index) compareClosing(a, b int32) int {
	if order := cmp.Compare(x.details(a).closedAt, x.details(b).closedAt); order != 0 {
		return order
	}
	return slices.Compare(x.id(a), x.id(b))
}

// numbered gives each distinct value its index in all.
type numbered[T comparable] struct {
	all []T
	at  map[T]int32
}

func (n *numbered[T]) number(value T) int32 {
	i, known := n.at[value]
	if !known {
		if n.at == nil {
			n.at = map[T]int32{}
		}
		i = int32(len(n.all))
		n.at[value], n.all = i, append(n.all, value)
	}
	return i
}

// slots finds rows by 32 bits of a hash, in a third of the memory that their full keys would take. On a collision, a row takes the
// next free key (linear probing).
type slots map[uint32]int32

// find returns the key and slot of the wanted row. If there is no such row, it returns a free key to store it under.
func (s slots) find(hash uint64, wanted func(slot int32) bool) (key uint32, slot int32, found bool) {
	for key = uint32(hash >> 32); ; key++ {
		if slot, found = s[key]; !found || wanted(slot) {
			return key, slot, found
		}
	}
}
