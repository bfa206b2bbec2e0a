package gate

import (
	"container/list"
	"sync"
)

type bookKey struct{ teamID, bookID string }

// cache keeps the followers of the books that were checked last, within a budget of bytes.
type cache struct {
	mu            sync.Mutex
	budget, bytes int
	recent        list.List
	entries       map[bookKey]*list.Element
}

type cached struct {
	key bookKey
	// bytes is guarded by the cache's lock, and follower by mu.
	bytes    int
	mu       sync.Mutex
	follower follower
}

func newCache(budget int) *cache { return &cache{budget: budget, entries: map[bookKey]*list.Element{}} }

// use lends a book's follower to one caller at a time. It is kept even if it alone exceeds the budget.
func (c *cache) use(key bookKey, body func(*follower) error) error {
	element := c.find(key)
	entry := element.Value.(*cached)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	err := body(&entry.follower)
	c.resize(element, entry.follower.bytes())
	return err
}

func (c *cache) find(key bookKey) *list.Element {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key] == nil {
		c.entries[key] = c.recent.PushFront(&cached{key: key})
	}
	return c.entries[key]
}

func (c *cache) resize(element *list.Element, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := element.Value.(*cached); c.entries[entry.key] == element {
		c.bytes, entry.bytes = c.bytes+bytes-entry.bytes, bytes
		c.recent.MoveToFront(element)
	}
	for c.bytes > c.budget && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*cached)
		delete(c.entries, oldest.key)
		c.bytes -= oldest.bytes
	}
}
