package memory

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"

	"github.com/shopspring/decimal"
)

const (
	// kellyLeastTrades keeps a lucky handful from suggesting an absurd size.
	kellyLeastTrades = 30
	// kellyShare allows for the edge being only an estimate.
	kellyShare = 0.25
	kellyCap   = 0.5

	// binBits gives eight bins to each doubling of |R|, so that none is wider than an eighth of its values.
	binBits = 3
	// scratchBits puts all under 2^14 millionths, about 0.016R, in one bin for each sign.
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

func (h *Histogram) add(r int64) {
	key := binKey(r)
	i, found := slices.BinarySearchFunc(h.bins, key, func(b bin, key int64) int { return cmp.Compare(b.key, key) })
	if !found {
		h.bins = slices.Insert(h.bins, i, bin{key: key})
	}
	h.bins[i].count++
	h.bins[i].sum += r
}

func (h Histogram) count() (n int) {
	for _, b := range h.bins {
		n += int(b.count)
	}
	return n
}

func (h Histogram) absoluteSum() decimal.Decimal {
	var sum int64
	for _, b := range h.bins {
		sum += max(b.sum, -b.sum)
	}
	return fromMillionths(sum)
}

// kelly is the share f of equity to risk per 1R that maximises the mean of
// ln(1 + f R). With no loss there is no maximum.
func (h Histogram) kelly() (f float64, ok bool) {
	if len(h.bins) == 0 || h.bins[0].sum >= 0 {
		return 0, false
	}
	var total int64
	for _, b := range h.bins {
		total += b.sum
	}
	if total <= 0 {
		return 0, true
	}
	// The slope falls from the mean R at 0 to minus infinity where the worst loss would be ruin.
	low, high := 0.0, -1/h.bins[0].mean()
	for range 50 {
		f = (low + high) / 2
		slope := 0.0
		for _, b := range h.bins {
			slope += float64(b.sum) / (1 + f*b.mean())
		}
		if slope > 0 {
			low = f
		} else {
			high = f
		}
	}
	return f, true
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
