package ledger

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/shopspring/decimal"
)

// Bytes is the span's stored form.
func (s Span) Bytes() []byte { return s.appendTo(make([]byte, 0, 320)) }

// ParseSpan reads what [Span.Bytes] wrote. For anything else it gives a span that fits no state, and so is replaced.
func ParseSpan(last Place, data []byte) Span {
	r := spanReader{data: data}
	if span := r.span(); r.done() {
		return span
	}
	return Span{last: last}
}

func (s Span) appendTo(data []byte) []byte {
	for _, n := range [...]int64{
		int64(s.follows), s.last.At.UnixMicro(), int64(s.entries), int64(s.trades), int64(s.holds.Winners), int64(s.holds.Losers),
		int64(math.Float64bits(s.settled.Confidence)), int64(s.settled.ConsecutiveWins), int64(s.settled.ConsecutiveLosses), int64(s.settled.n),
	} {
		data = binary.AppendVarint(data, n)
	}
	data = appendSized(appendSized(data, s.last.ID), s.recent.appendTo(nil))
	data = binary.AppendVarint(appendAmounts(data, s.holds.WinnerSeconds, s.holds.LoserSeconds), int64(len(s.legs)))
	for _, l := range s.legs {
		data = appendAmounts(appendSized(data, string(l.adjustment)), l.amount, l.high, l.low)
	}
	return data
}

func appendSized[T string | []byte](data []byte, value T) []byte {
	return append(binary.AppendVarint(data, int64(len(value))), value...)
}

func appendAmounts(data []byte, amounts ...decimal.Decimal) []byte {
	for _, amount := range amounts {
		encoded, _ := amount.MarshalBinary() // an integer always encodes
		data = appendSized(data, encoded)
	}
	return data
}

// spanReader decodes spans. Once it meets invalid data it sets damaged, and every later read returns zero.
type spanReader struct {
	data    []byte
	damaged bool
}

func (r *spanReader) done() bool { return !r.damaged && len(r.data) == 0 }

func (r *spanReader) span() (s Span) {
	s.follows, s.last.At, s.entries, s.trades = uint64(r.number()), time.UnixMicro(r.number()).UTC(), r.count(), r.count()
	s.holds.Winners, s.holds.Losers = r.count(), r.count()
	s.settled = run{Mood{math.Float64frombits(uint64(r.number())), r.count(), r.count()}, r.count()}
	s.last.ID = string(r.sized())
	r.check(s.recent.parse(r.sized()))
	s.holds.WinnerSeconds, s.holds.LoserSeconds = r.amount(), r.amount()
	for n := r.count(); n > 0 && !r.damaged; n-- {
		s.legs = append(s.legs, leg{AdjustmentKind(r.sized()), r.amount(), r.amount(), r.amount()})
	}
	return s
}

func (r *spanReader) check(sound bool) bool {
	r.damaged = r.damaged || !sound
	return !r.damaged
}

func (r *spanReader) number() int64 {
	n, size := binary.Varint(r.data)
	if !r.check(size > 0) {
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *spanReader) count() int { return int(r.number()) }

func (r *spanReader) sized() (value []byte) {
	if size := r.count(); r.check(size >= 0 && size <= len(r.data)) {
		value, r.data = r.data[:size], r.data[size:]
	}
	return value
}

func (r *spanReader) amount() (amount decimal.Decimal) {
	r.check(amount.UnmarshalBinary(r.sized()) == nil)
	return amount
}
