package imports

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory"
)

const (
	// keyBytes of a SHA-256 make a collision within a book unthinkable.
	keyBytes = 16
	// keyPlaces is finer than any price, and coarser than the noise that a binary float adds to one.
	keyPlaces = 10
)

// AssignKeys gives every trade, fill and plan its key, as the package comment describes. A reader
// calls it once the rows are in order. Books keep these keys, so what goes into one never changes.
func (s *Statement) AssignKeys() {
	keys := keyMaker{zone: s.Zone.Location, seen: make(map[[keyBytes]byte]int, len(s.Trades)+len(s.Fills))}
	for i := range s.Trades {
		s.Trades[i].Key = keys.trade(&s.Trades[i], s.Provenance)
	}
	for i := range s.Fills {
		s.Fills[i].Key = keys.fill(&s.Fills[i], s.Provenance)
	}
	for i := range s.Plans {
		keys.text("plan", s.Plans[i].Ref)
		s.Plans[i].Key = keys.numbered()
	}
}

type keyMaker struct {
	// zone is the one that was assumed, if any.
	zone    *time.Location
	content []byte
	seen    map[[keyBytes]byte]int
}

func (k *keyMaker) trade(t *Trade, provenance memory.Provenance) string {
	k.text("trade", t.Symbol, string(t.Direction), t.Ref, run(t.Strategy, provenance))
	k.number(&t.EntryPrice, &t.ExitPrice, t.LotSize)
	if t.Ref == "" {
		k.time(t.EntryAt, t.ExitAt, t.Timestamp)
	}
	if t.ExitPrice.IsZero() || t.LotSize == nil {
		k.number(&t.PnL)
	}
	return k.numbered()
}

func (k *keyMaker) fill(f *Fill, provenance memory.Provenance) string {
	k.text("fill", f.Symbol, f.Ref, run(f.Strategy, provenance))
	k.number(&f.Quantity, &f.Price)
	if f.Ref == "" {
		k.time(&f.At)
	}
	return k.numbered()
}

// run keeps apart the backtests of two strategies, which may well make the same trade.
func run(strategy string, provenance memory.Provenance) string {
	if provenance == memory.Backtest {
		return strategy
	}
	return ""
}

func (k *keyMaker) text(texts ...string) {
	for _, text := range texts {
		k.content = append(append(k.content, text...), 0)
	}
}

func (k *keyMaker) number(numbers ...*decimal.Decimal) {
	for _, number := range numbers {
		switch {
		case number == nil:
			k.text("")
		case number.Exponent() < -keyPlaces:
			k.text(number.Round(keyPlaces).String())
		default:
			k.text(number.String())
		}
	}
}

// time adds each time as the file's clock showed it, to the second.
func (k *keyMaker) time(times ...*time.Time) {
	for _, t := range times {
		if t != nil {
			offset := 0
			if k.zone != nil {
				_, offset = t.In(k.zone).Zone()
			}
			k.content = strconv.AppendInt(k.content, t.Unix()+int64(offset), 10)
		}
		k.text("")
	}
}

// numbered ends a key with the count of those before it that had the same content.
func (k *keyMaker) numbered() string {
	sum := k.sum()
	k.seen[sum]++
	key := hex.EncodeToString(sum[:])
	if count := k.seen[sum]; count > 1 {
		key += "-" + strconv.Itoa(count)
	}
	return key
}

func (k *keyMaker) sum() [keyBytes]byte {
	sum := sha256.Sum256(k.content)
	k.content = k.content[:0]
	return [keyBytes]byte(sum[:keyBytes])
}
