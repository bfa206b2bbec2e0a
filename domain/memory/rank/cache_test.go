package rank

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// upTo loads a book of n trades, and notes the revision that it was asked to start after.
func upTo(n int64, asked *int64) func(int64, func(Trade)) error {
	return func(after int64, add func(Trade)) error {
		*asked = after
		for revision := after + 1; revision <= n; revision++ {
			add(Trade{ID: fmt.Sprint(revision), Symbol: "X", Revision: revision})
		}
		return nil
	}
}

func searched(index *Index) int {
	var result Result
	index.Search(&Query{Symbol: "X", Trades: true, Limit: 1}, 0, &result)
	return result.Searched
}

func TestTheLeastRecentlyUsedIndexIsEvictedAndRebuiltWhole(t *testing.T) {
	const trades = 100
	cache := NewCache(5 * trades * rowBytes / 2) // room for two books
	for i, step := range []struct {
		team string
		kept bool
	}{{"a", false}, {"b", false}, {"a", true}, {"c", false}, {"a", true}, {"b", false}} {
		var after int64
		index, err := cache.Current(Key{TeamID: step.team, BookID: "main"}, upTo(trades, &after))
		require.NoError(t, err)
		assert.Equal(t, step.kept, after == trades, "step %d", i)
		assert.Equal(t, trades, searched(index), "step %d", i)
	}
}

func TestALoadThatFailsIsCarriedOnEvenOverBudget(t *testing.T) {
	cache, lost := NewCache(1), errors.New("the connection was lost")
	var after int64
	_, err := cache.Current(Key{}, func(from int64, add func(Trade)) error { return errors.Join(upTo(3, &after)(from, add), lost) })
	require.ErrorIs(t, err, lost)

	index, err := cache.Current(Key{}, upTo(5, &after))
	require.NoError(t, err)
	assert.EqualValues(t, 3, after)
	assert.Equal(t, 5, searched(index))
}
