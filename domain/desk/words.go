package desk

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/ballast-desk/ballast/domain/lru"
	"github.com/ballast-desk/ballast/domain/memory"
)

// wordsBudget holds the words of about 150,000 trades, of all teams together.
const wordsBudget = 20 << 20

// TradeText is what a trade can be found by.
type TradeText struct {
	memory.Position
	Revision int64
	Text     string
}

// teamWords is cached whole, since a search reads every book and must not evict one to make room for the next.
type teamWords struct {
	mu    sync.Mutex
	books map[string]*wordIndex
}

func newWordCache() *lru.Cache[string, *teamWords] {
	create := func() *teamWords { return &teamWords{books: map[string]*wordIndex{}} }
	size := func(team *teamWords) (bytes int64) {
		for _, index := range team.books {
			bytes += index.bytes
		}
		return bytes
	}
	return lru.New[string](wordsBudget, create, size)
}

// idsWith finds the book's latest trades that have all the words. The first search of a book reads it, and later ones only what was written since.
func (s *Service) idsWith(ctx context.Context, teamID, bookID string, words []string, limit int) ([]string, error) {
	team, done := s.words.Borrow(teamID)
	team.mu.Lock()
	defer team.mu.Unlock()
	defer done()
	index := team.books[bookID]
	if index == nil {
		index = &wordIndex{tokens: map[string]*postings{}}
		team.books[bookID] = index
	}
	if err := index.catchUp(ctx, s.Index, bookID); err != nil {
		return nil, err
	}
	return index.latestWith(words, limit), nil
}

// wordIndex stands in for a text index, which row security keeps Postgres from using: its operators are not leakproof.
// A word has no spaces, so it is in a text just when it is in one of the text's tokens.
type wordIndex struct {
	revision, bytes int64
	// entries has one for each write of a trade, in the order of their revisions.
	entries []wordEntry
	tokens  map[string]*postings
}

type wordEntry struct {
	id, lowerID string
	closed      int64
	// stale means that the trade was written again.
	stale bool
}

// postings are the entries that have a token, as varints of the gaps between them. end is one past the last.
type postings struct {
	gaps []byte
	end  int
}

// catchUp keeps what it has read even if it fails, so the searches that typing abandons add up to a whole reading.
func (x *wordIndex) catchUp(ctx context.Context, store SearchStore, bookID string) error {
	known, written := len(x.entries), map[string]bool{}
	err := store.EachText(ctx, bookID, x.revision, func(trade TradeText) {
		if x.add(trade); known > 0 {
			written[trade.ID] = true
		}
	})
	if len(written) > 0 {
		for i := range x.entries[:known] {
			x.entries[i].stale = x.entries[i].stale || written[x.entries[i].id]
		}
	}
	return err
}

func (x *wordIndex) add(trade TradeText) {
	// These estimates allow for the slack of slices and maps.
	const entryBytes, tokenBytes, postingBytes = 60, 90, 2
	x.entries = append(x.entries, wordEntry{id: trade.ID, lowerID: strings.ToLower(trade.ID), closed: trade.At.UnixMicro()})
	x.revision, x.bytes = trade.Revision, x.bytes+int64(entryBytes+len(trade.ID))
	for token := range strings.FieldsSeq(strings.ToLower(trade.Text)) {
		list := x.tokens[token]
		if list == nil {
			list = &postings{}
			x.tokens[strings.Clone(token)], x.bytes = list, x.bytes+int64(tokenBytes+len(token))
		}
		if gap := len(x.entries) - list.end; gap > 0 {
			list.gaps, list.end, x.bytes = binary.AppendUvarint(list.gaps, uint64(gap)), len(x.entries), x.bytes+postingBytes
		}
	}
}

// latestWith returns the ids of the last trades to close that have all the words, the latest first.
func (x *wordIndex) latestWith(words []string, limit int) (ids []string) {
	matches := make([]int32, 0, len(x.entries))
	for i := range slices.Backward(x.entries) {
		if !x.entries[i].stale {
			matches = append(matches, int32(i))
		}
	}
	for _, word := range words {
		if len(matches) == 0 {
			return nil
		}
		word = strings.ToLower(word)
		inText := x.having(word)
		matches = slices.DeleteFunc(matches, func(i int32) bool { return !inText[i] && !strings.Contains(x.entries[i].lowerID, word) })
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

// having marks the entries whose text has the word.
func (x *wordIndex) having(word string) []bool {
	marks := make([]bool, len(x.entries))
	for token, list := range x.tokens {
		if !strings.Contains(token, word) {
			continue
		}
		for gaps, end := list.gaps, 0; len(gaps) > 0; {
			gap, size := binary.Uvarint(gaps)
			gaps, end = gaps[size:], end+int(gap)
			marks[end-1] = true
		}
	}
	return marks
}

func (e *wordEntry) follows(other *wordEntry) bool {
	return e.closed > other.closed || e.closed == other.closed && e.id > other.id
}
