package lru_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ballast-desk/ballast/domain/lru"
)

// sizes is a cache whose values are their own size in bytes.
type sizes struct{ *lru.Cache[string, *int64] }

const budget = 10

func newSizes() sizes {
	return sizes{lru.New[string](budget, func() *int64 { return new(int64) }, func(size *int64) int64 { return *size })}
}

// grow adds to a value, and returns its size.
func (c sizes) grow(key string, bytes int64) int64 {
	size, done := c.Borrow(key)
	defer done()
	*size += bytes
	return *size
}

func (c sizes) expect(t *testing.T, keys string, want ...int64) {
	t.Helper()
	var got []int64
	for _, key := range keys {
		got = append(got, c.grow(string(key), 0))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the sizes of %s were %v, want %v", keys, got, want)
	}
}

func TestAValueThatGrowsEvictsTheLeastRecentlyUsed(t *testing.T) {
	c := newSizes()
	c.grow("a", 4)
	c.grow("b", 4)
	c.grow("c", 2)
	c.grow("a", 1)
	c.expect(t, "abc", 5, 0, 2)
}

func TestOutsizedValuesEvictOnlyEachOther(t *testing.T) {
	c := newSizes()
	c.grow("a", 5)
	c.grow("X", 6)
	c.grow("Y", 100)
	c.grow("W", 7)
	c.grow("b", 5)
	c.expect(t, "XYWab", 6, 100, 7, 5, 5)
	c.grow("Z", 20)
	c.expect(t, "XYWZab", 0, 100, 7, 20, 5, 5)
}

func TestAValueThatIsSlowToMakeOutlastsThoseMadeMeanwhile(t *testing.T) {
	c := newSizes()
	slow, done := c.Borrow("s")
	for _, key := range []string{"s", "a", "b", "c"} {
		c.grow(key, 4)
	}
	*slow++
	done()
	c.expect(t, "sabc", 5, 0, 0, 4)
}

func TestADroppedValueStaysGoneEvenIfItWasOnLoan(t *testing.T) {
	c := newSizes()
	c.grow("a", 3)
	c.grow("k", 5)
	lent, done := c.Borrow("b")
	c.Drop(func(key string) bool { return key != "k" })
	*lent = 4
	done()
	c.grow("n", 5)
	c.expect(t, "abkn", 0, 0, 5, 5)
}

func TestAValueGoesADayAfterItsLastUseWithNoFurtherCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newSizes()
		c.grow("idle", 5)
		c.grow("used", 5)
		time.Sleep(23 * time.Hour)
		c.grow("used", 0)
		time.Sleep(2 * time.Hour)
		if got, want := []int64{c.grow("idle", 0), c.grow("used", 0)}, []int64{0, 5}; !slices.Equal(got, want) {
			t.Errorf("the sizes were %v, want %v", got, want)
		}
	})
}
