// Package lru keeps the values that were used last, within a budget of bytes.
// It is for values that grow in place, such as what is folded from a book's trades.
package lru

import (
	"container/list"
	"sync"
	"time"
)

// IdleLifetime is how long a value outlives its last use. It is how a deleted team's
// data leaves the memory of the replicas that did not delete it.
const IdleLifetime = 24 * time.Hour

// mostOutsized is how many values larger than half the budget are kept without counting against it. Such a value is the
// slowest to rebuild, and would otherwise evict all the rest, only to be evicted by them in turn. Three leaves room
// for one huge book's recall, reports and search.
const mostOutsized = 3

// Cache is safe for concurrent use. It lends one value to many callers at once, so a value guards itself.
type Cache[K comparable, V any] struct {
	create func() V
	size   func(V) int64
	budget int64

	mu      sync.Mutex
	entries map[K]*entry[K, V]
	// Each list has the values that are not on loan, the last used first. bytes is the sum of the usual ones.
	usual, outsized list.List
	bytes           int64
}

type entry[K comparable, V any] struct {
	key       K
	value     V
	bytes     int64
	borrowers int
	// idle is its place in a list.
	idle   *list.Element
	expiry *time.Timer
}

// New returns an empty cache. It calls create and size under its lock, so both must be quick.
func New[K comparable, V any](budget int64, create func() V, size func(V) int64) *Cache[K, V] {
	return &Cache[K, V]{create: create, size: size, budget: budget, entries: map[K]*entry[K, V]{}}
}

// Borrow returns the key's value, or a new one, which is not evicted while it is on loan.
// Calling done measures that value alone and evicts the least recently used.
func (c *Cache[K, V]) Borrow(key K) (value V, done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	lent := c.entries[key]
	if lent == nil {
		lent = &entry[K, V]{key: key, value: c.create(), expiry: time.AfterFunc(IdleLifetime, func() { c.expire(key) })}
		c.entries[key] = lent
	} else if lent.borrowers == 0 {
		c.unlist(lent)
	}
	lent.borrowers++
	return lent.value, func() { c.takeBack(lent) }
}

func (c *Cache[K, V]) takeBack(lent *entry[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if lent.borrowers--; lent.borrowers > 0 {
		return
	}
	if c.entries[lent.key] != lent {
		return // it was dropped while on loan
	}
	lent.expiry.Reset(IdleLifetime)
	if lent.bytes = c.size(lent.value); c.isOutsized(lent) {
		lent.idle = c.outsized.PushFront(lent)
	} else {
		lent.idle, c.bytes = c.usual.PushFront(lent), c.bytes+lent.bytes
	}
	for c.bytes > c.budget {
		c.evictLast(&c.usual)
	}
	for c.outsized.Len() > mostOutsized {
		c.evictLast(&c.outsized)
	}
}

// Drop removes the values whose keys match. One that is on loan stays with its borrowers until they are done.
func (c *Cache[K, V]) Drop(matches func(K) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.entries {
		if matches(key) {
			c.evict(e)
		}
	}
}

func (c *Cache[K, V]) isOutsized(e *entry[K, V]) bool { return e.bytes > c.budget/2 }

func (c *Cache[K, V]) unlist(e *entry[K, V]) {
	if c.isOutsized(e) {
		c.outsized.Remove(e.idle)
	} else {
		c.usual.Remove(e.idle)
		c.bytes -= e.bytes
	}
}

// expire takes the key and not the entry, since a stopped timer may hold on to its function, which must not keep
// an evicted value alive.
func (c *Cache[K, V]) expire(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil && e.borrowers == 0 {
		c.evict(e)
	}
}

func (c *Cache[K, V]) evictLast(of *list.List) { c.evict(of.Back().Value.(*entry[K, V])) }

func (c *Cache[K, V]) evict(e *entry[K, V]) {
	e.expiry.Stop()
	if e.borrowers == 0 {
		c.unlist(e)
	}
	delete(c.entries, e.key)
}
