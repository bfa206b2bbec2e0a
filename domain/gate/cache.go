package gate

import (
	"sync"

	"github.com/ballast-desk/ballast/domain/lru"
)

type bookKey struct{ teamID, bookID string }

// cache keeps the followers of the books that were checked last, within a budget of bytes.
type cache struct{ followers *lru.Cache[bookKey, *cached] }

type cached struct {
	mu       sync.Mutex
	follower follower
}

func newCache(budget int) *cache {
	create := func() *cached { return &cached{} }
	size := func(c *cached) int64 { return int64(c.follower.bytes()) }
	return &cache{lru.New[bookKey](int64(budget), create, size)}
}

// use lends a book's follower to one caller at a time, and measures it before the next.
func (c *cache) use(key bookKey, body func(*follower) error) error {
	entry, done := c.followers.Borrow(key)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	defer done()
	return body(&entry.follower)
}
