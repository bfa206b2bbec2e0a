// Package lru keeps the values that were used last, within a budget of bytes.
// It is for values that grow in place, such as what is folded from a book's trades.
package lru

import (
	"container/list"
	"sync"
)

// Cache is safe for concurrent use. It lends one value to many callers at once, so a value guards itself.
type Cache[K comparable, V any] struct {
	create func() V
	size   func(V) int64

	mu            sync.Mutex
	budget, bytes int64
	recent        list.List
	entries       map[K]*list.Element
}

type entry[K comparable, V any] struct {
	key   K
	value V
	bytes int64
}

// New returns an empty cache. It calls create and size under its lock, so both must be quick.
func New[K comparable, V any](budget int64, create func() V, size func(V) int64) *Cache[K, V] {
	return &Cache[K, V]{create: create, size: size, budget: budget, entries: map[K]*list.Element{}}
}

// Borrow returns the key's value, or a new one. Calling done measures that value
// alone and evicts the least recently used. The last one is kept even if it exceeds the budget.
func (c *Cache[K, V]) Borrow(key K) (value V, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.entries[key]
	if element == nil {
		element = c.recent.PushFront(&entry[K, V]{key: key, value: c.create()})
		c.entries[key] = element
	}
	c.recent.MoveToFront(element)
	return element.Value.(*entry[K, V]).value, func() { c.resize(element) }
}

func (c *Cache[K, V]) resize(element *list.Element) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if used := element.Value.(*entry[K, V]); c.entries[used.key] == element {
		bytes := c.size(used.value)
		c.bytes, used.bytes = c.bytes+bytes-used.bytes, bytes
		c.recent.MoveToFront(element)
	}
	for c.bytes > c.budget && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*entry[K, V])
		delete(c.entries, oldest.key)
		c.bytes -= oldest.bytes
	}
}
