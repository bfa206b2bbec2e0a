package rank

import (
	"container/list"
	"sync"
)

// Key names a book's index.
type Key struct{ TeamID, BookID string }

// Cache keeps the indexes that were used last, within a budget of bytes.
type Cache struct {
	mu            sync.Mutex
	budget, bytes int64
	recent        list.List
	entries       map[Key]*list.Element
}

type cached struct {
	key   Key
	index *Index
	bytes int64
}

// NewCache returns an empty cache.
func NewCache(budget int64) *Cache { return &Cache{budget: budget, entries: map[Key]*list.Element{}} }

// Current returns a book's index after [Index.CatchUp]. The index just used is kept even if it alone exceeds the budget.
func (c *Cache) Current(key Key, load func(after int64, add func(Trade)) error) (*Index, error) {
	c.mu.Lock()
	element := c.entries[key]
	if element == nil {
		element = c.recent.PushFront(&cached{key: key, index: &Index{shelves: map[string]*shelf{}, places: map[string]place{}}})
		c.entries[key] = element
	}
	c.recent.MoveToFront(element)
	entry := element.Value.(*cached)
	c.mu.Unlock()

	err := entry.index.CatchUp(load)

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == element {
		size := entry.index.bytes.Load() + shelfBytes
		c.bytes, entry.bytes = c.bytes+size-entry.bytes, size
		c.recent.MoveToFront(element)
	}
	for c.bytes > c.budget && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*cached)
		delete(c.entries, oldest.key)
		c.bytes -= oldest.bytes
	}
	return entry.index, err
}
