package lru_test

import (
	"slices"
	"testing"

	"github.com/ballast-desk/ballast/domain/lru"
)

// sizes is a cache whose values are their own size in bytes.
type sizes struct{ *lru.Cache[string, *int64] }

func newSizes(budget int64) sizes {
	return sizes{lru.New[string](budget, func() *int64 { return new(int64) }, func(size *int64) int64 { return *size })}
}

// grow adds to a value, and returns its size.
func (c sizes) grow(key string, bytes int64) int64 {
	size, done := c.Borrow(key)
	defer done()
	*size += bytes
	return *size
}

func TestAValueThatGrowsEvictsTheOthersAndOutlivesTheBudget(t *testing.T) {
	c := newSizes(10)
	got := []int64{c.grow("a", 4), c.grow("b", 4), c.grow("a", 2), c.grow("b", 20), c.grow("b", 1), c.grow("a", 1)}
	if want := []int64{4, 4, 6, 24, 25, 1}; !slices.Equal(got, want) {
		t.Errorf("the sizes were %v, want %v", got, want)
	}
}

func TestAValueEvictedWhileBorrowedTakesNoRoom(t *testing.T) {
	c := newSizes(10)
	slow, done := c.Borrow("slow")
	c.grow("large", 11)
	c.grow("a", 5)
	c.grow("b", 5)
	*slow = 5
	done()
	got := []int64{c.grow("a", 0), c.grow("b", 0), c.grow("slow", 0)}
	if want := []int64{5, 5, 0}; !slices.Equal(got, want) {
		t.Errorf("the sizes were %v, want %v", got, want)
	}
}
