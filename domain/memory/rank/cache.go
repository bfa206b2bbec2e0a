package rank

import "github.com/ballast-desk/ballast/domain/lru"

// Key names a book's index.
type Key struct{ TeamID, BookID string }

// Cache keeps the indexes that were used last, within a budget of bytes.
type Cache struct{ indexes *lru.Cache[Key, *Index] }

// NewCache returns an empty cache.
func NewCache(budget int64) *Cache {
	create := func() *Index { return &Index{shelves: map[string]*shelf{}, places: map[string]place{}} }
	size := func(index *Index) int64 { return index.bytes.Load() + shelfBytes }
	return &Cache{lru.New[Key](budget, create, size)}
}

// Current returns a book's index after [Index.CatchUp].
func (c *Cache) Current(key Key, load func(after int64, add func(Trade)) error) (*Index, error) {
	index, done := c.indexes.Borrow(key)
	defer done()
	return index, index.CatchUp(load)
}
