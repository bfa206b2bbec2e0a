package image_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger/stream/image"
)

type name struct {
	text  string
	level uint8
}

type sample struct {
	name
	floats        [3]float64
	least         int64
	words         []uint64
	times         []time.Time
	zero, missing *float64
	none, empty   []string
	byName        map[name]*sample
	set           bool
}

func TestAValueComesBackExactly(t *testing.T) {
	want := sample{
		name: name{"naïve\x00", 255}, floats: [3]float64{0.1, math.Inf(-1), math.SmallestNonzeroFloat64}, least: math.MinInt64,
		words: []uint64{0, math.MaxUint64}, times: []time.Time{{}, time.Date(1969, 1, 2, 3, 4, 5, 6, time.UTC)},
		zero: new(0.0), missing: nil, empty: []string{}, none: nil,
		byName: map[name]*sample{{"a", 1}: {set: true, words: []uint64{}}, {"b", 2}: nil, {}: {}},
	}
	got, err := image.Read[sample](image.Of(&want))
	require.NoError(t, err)
	assert.Equal(t, want, got)

	unknown, err := image.Read[float64](image.Of(new(math.NaN())))
	require.NoError(t, err)
	assert.True(t, math.IsNaN(unknown))
}

func TestAChangedOrShortenedImageIsRefused(t *testing.T) {
	whole := image.Of(&sample{name: name{text: "whole"}, words: []uint64{1, 2}})
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i]++
		for _, damaged := range [][]byte{changed, whole[:i]} {
			_, err := image.Read[sample](damaged)
			require.ErrorIs(t, err, image.ErrDamaged, "byte %d", i)
		}
	}
}

func TestATypeThatCannotBeCopiedIsNotLeftOutSilently(t *testing.T) {
	assert.Panics(t, func() { image.Of(&struct{ hidden any }{hidden: 1}) })
}
