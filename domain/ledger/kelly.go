package ledger

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// kellyLeastTrades is the smallest sample that gets a suggested size, since a few lucky trades would suggest an absurd one.
	kellyLeastTrades = 30
	// kellyShare allows for the edge being only an estimate.
	kellyShare = 0.25
	kellyCap   = 0.5

	// binBits gives eight bins to each doubling of |R|, so that none is wider than an eighth of its values.
	binBits = 3
	// scratchBits puts every R smaller than 2^14 millionths, about 0.016, in one bin for each sign.
	scratchBits = 14
)

// Histogram holds R multiples in at most 322 bins on a log scale, lowest first.
// Each bin keeps its exact sum, so the mean is exact and only the spread within a bin is lost.
type Histogram struct{ bins []bin }

// bin sums R multiples in millionths.
type bin struct{ key, count, sum int64 }

func (b bin) mean() float64 { return float64(b.sum) / float64(b.count) / 1e6 }

func binKey(r int64) int64 {
	if r < 0 {
		return -binKey(-r)
	}
	length := bits.Len64(uint64(r))
	if length <= scratchBits {
		return 1
	}
	return int64(length-scratchBits)<<binBits + r>>(length-binBits-1)
}

// add counts an R once, or takes it out if times is -1.
func (h *Histogram) add(r int64, times int) {
	key := binKey(r)
	i, found := slices.BinarySearchFunc(h.bins, key, func(b bin, key int64) int { return cmp.Compare(b.key, key) })
	if !found {
		h.bins = slices.Insert(h.bins, i, bin{key: key})
	}
	h.bins[i].count += int64(times)
	h.bins[i].sum += int64(times) * r
	if h.bins[i].count <= 0 {
		h.bins = slices.Delete(h.bins, i, i+1)
	}
}

func (h Histogram) count() (n int) {
	for _, b := range h.bins {
		n += int(b.count)
	}
	return n
}

// kelly computes the Kelly fraction as if every position in a bin had the bin's mean R.
func (h Histogram) kelly() (f float64, ok bool) {
	outcomes := make([]stats.Outcome, len(h.bins))
	for i, b := range h.bins {
		outcomes[i] = stats.Outcome{R: b.mean(), Count: float64(b.count)}
	}
	return stats.Kelly(outcomes)
}

func (h Histogram) suggestedFraction() *float64 {
	f, ok := h.kelly()
	if !ok || h.count() < kellyLeastTrades {
		return nil
	}
	return new(min(kellyShare*f, kellyCap))
}

// Bytes is the stored form: each bin's key, count and sum, as varints.
func (h Histogram) Bytes() []byte {
	data := []byte{}
	for _, b := range h.bins {
		for _, n := range [...]int64{b.key, b.count, b.sum} {
			data = binary.AppendVarint(data, n)
		}
	}
	return data
}

// ParseHistogram reads what [Histogram.Bytes] wrote.
func ParseHistogram(data []byte) (Histogram, error) {
	var h Histogram
	for len(data) > 0 {
		var b bin
		for _, field := range [...]*int64{&b.key, &b.count, &b.sum} {
			n, size := binary.Varint(data)
			if size <= 0 {
				return Histogram{}, errors.New("the histogram of R is cut short")
			}
			*field, data = n, data[size:]
		}
		h.bins = append(h.bins, b)
	}
	return h, nil
}
