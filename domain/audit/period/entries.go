package period

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// runLength is how many entries are sorted and packed together.
const runLength = 4096

// entry is a live trade or a cash movement. Their ids never clash.
type entry struct {
	id string
	at time.Time
	// text is an amount that has been parsed once already.
	text string
	cash bool
}

func (e entry) amount() decimal.Decimal {
	amount, _ := op.ParseDecimal(e.text)
	return amount.Decimal
}

// compare sorts as the ledger does: by time, and then by id.
func (e entry) compare(other entry) int {
	return cmp.Or(e.at.Compare(other.at), cmp.Compare(e.id, other.id))
}

// entries holds a book's entries. A later event may change any trade or add an earlier one, so all are kept
// until the end, in about 30 bytes each.
type entries struct {
	// runs and fresh have the trades as they were first recorded.
	runs  [][]byte
	fresh []entry
	// amended overrides those trades by id, and also holds the cash movements. An entry that no longer stands is nil.
	amended map[string]*entry
}

// add stores a new trade. If its id is already in amended, it replaces that entry instead.
func (all *entries) add(e entry) {
	if _, known := all.amended[e.id]; known {
		all.amended[e.id] = new(e)
	} else if all.fresh = append(all.fresh, e); len(all.fresh) == runLength {
		all.runs, all.fresh = append(all.runs, pack(all.fresh)), all.fresh[:0]
	}
}

// pack sorts some trades, and writes each one's time and id as its difference from the one before.
func pack(trades []entry) (run []byte) {
	slices.SortFunc(trades, entry.compare)
	var last entry
	for _, e := range trades {
		shared := 0
		for shared < min(len(e.id), len(last.id)) && e.id[shared] == last.id[shared] {
			shared++
		}
		for _, n := range [...]int64{e.at.Unix() - last.at.Unix(), int64(e.at.Nanosecond()), int64(shared), int64(len(e.id) - shared), int64(len(e.text))} {
			run = binary.AppendVarint(run, n)
		}
		run, last = append(append(run, e.id[shared:]...), e.text...), e
	}
	return slices.Clone(run)
}

// cursor is at one entry, with the rest of its run to come.
type cursor struct {
	entry
	rest []byte
}

func (c *cursor) number() int64 {
	n, size := binary.Varint(c.rest)
	c.rest = c.rest[size:]
	return n
}

// advance unpacks the run's next trade.
func (c *cursor) advance() {
	seconds, nanoseconds, shared, own, digits := c.number(), c.number(), c.number(), c.number(), c.number()
	c.entry = entry{id: c.id[:shared] + string(c.rest[:own]), at: time.Unix(c.at.Unix()+seconds, nanoseconds), text: string(c.rest[own:][:digits])}
	c.rest = c.rest[own+digits:]
}

// inOrder yields the entries that stand.
func (all *entries) inOrder(yield func(entry) bool) {
	var amended []entry
	for _, e := range all.amended {
		if e != nil {
			amended = append(amended, *e)
		}
	}
	slices.SortFunc(amended, entry.compare)

	// cursors are sorted, with the earliest last.
	var cursors []*cursor
	advance := func(c *cursor) {
		if len(c.rest) > 0 {
			c.advance()
			i, _ := slices.BinarySearchFunc(cursors, c, func(a, b *cursor) int { return b.compare(a.entry) })
			cursors = slices.Insert(cursors, i, c)
		}
	}
	for _, run := range all.runs {
		advance(&cursor{rest: run})
	}
	advance(&cursor{rest: pack(all.fresh)})
	for len(cursors)+len(amended) > 0 {
		var next entry
		if last := len(cursors) - 1; last < 0 || len(amended) > 0 && amended[0].compare(cursors[last].entry) < 0 {
			next, amended = amended[0], amended[1:]
		} else {
			earliest := cursors[last]
			next, cursors = earliest.entry, cursors[:last]
			advance(earliest)
			if _, overruled := all.amended[next.id]; overruled {
				continue
			}
		}
		if !yield(next) {
			return
		}
	}
}
