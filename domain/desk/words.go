package desk

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/wordindex"
)

// bookWords is search's projection of a book. It splits texts only at spaces. A search word has no spaces, so it occurs in a text
// exactly when it occurs in one of those pieces.
type bookWords struct {
	// entries has one for each write of a trade. Their positions are the index's documents.
	entries []wordEntry
	index   *wordindex.Index
	idBytes int
}

type wordEntry struct {
	id, lowerID string
	closed      int64
	// stale means that the trade was written again.
	stale bool
}

func newBookWords(op.Book) *bookWords { return &bookWords{index: wordindex.New()} }

func (x *bookWords) Apply(trades iter.Seq[ledger.Trade]) bool {
	known, written := len(x.entries), map[string]bool{}
	for trade := range trades {
		if x.add(trade); known > 0 {
			written[trade.ID] = true
		}
	}
	if len(written) > 0 {
		for i := range x.entries[:known] {
			x.entries[i].stale = x.entries[i].stale || written[x.entries[i].id]
		}
	}
	return true
}

func (x *bookWords) add(t ledger.Trade) {
	text := strings.Join(append([]string{t.Symbol, string(t.Direction), t.Strategy, t.Regime, t.MarketContext, t.Reflection}, t.Tags...), " ")
	for piece := range strings.FieldsSeq(strings.ToLower(text)) {
		x.index.Add(len(x.entries), piece, 1)
	}
	x.entries = append(x.entries, wordEntry{id: t.ID, lowerID: strings.ToLower(t.ID), closed: t.ClosedAt().UnixMicro()})
	x.idBytes += len(t.ID)
}

func (x *bookWords) Bytes() int64 {
	const entryBytes = 60
	return int64(entryBytes*len(x.entries)+x.idBytes) + x.index.Bytes()
}

// latestWith returns the ids of the last trades to close that have all the words, the latest first. It returns none if ctx ends.
func (x *bookWords) latestWith(ctx context.Context, words []string, limit int) (ids []string) {
	matches := make([]int32, 0, len(x.entries))
	for i := range slices.Backward(x.entries) {
		if !x.entries[i].stale {
			matches = append(matches, int32(i))
		}
	}
	for _, word := range words {
		// Each word is a pass over the book.
		if ctx.Err() != nil || len(matches) == 0 {
			return nil
		}
		word = strings.ToLower(word)
		inText := make([]bool, len(x.entries))
		x.index.EachContaining(word, func(entry int) { inText[entry] = true })
		matches = slices.DeleteFunc(matches, func(i int32) bool { return !inText[i] && !x.entries[i].idHas(word) })
	}

	var latest []*wordEntry
	for _, i := range matches {
		entry, place := &x.entries[i], len(latest)
		for place > 0 && entry.follows(latest[place-1]) {
			place--
		}
		if place < limit {
			latest = slices.Insert(latest[:min(len(latest), limit-1)], place, entry)
		}
	}
	for _, entry := range latest {
		ids = append(ids, entry.id)
	}
	return ids
}

func (e *wordEntry) idHas(word string) bool {
	return (len(word) >= ledger.ShortestIDWord || !strings.HasPrefix(e.id, ledger.MadeIDPrefix)) && strings.Contains(e.lowerID, word)
}

func (e *wordEntry) follows(other *wordEntry) bool {
	return e.closed > other.closed || e.closed == other.closed && e.id > other.id
}
