package imports

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

const (
	// keyBytes of a SHA-256 are enough that keys never collide within a book.
	keyBytes = 16
	// keyPlaces is finer than any price, and coarser than the noise that a binary float adds to one.
	keyPlaces = 10
)

// AssignKeys gives every trade, fill and plan that lacks one its key, as the package comment describes. A reader
// calls it once the rows are in order. Books keep these keys, so what goes into the hash of the content never changes.
func (s *Statement) AssignKeys() {
	keys := keyMaker{zone: s.Zone.Location, seen: map[string]int{}}
	for i := range s.Trades {
		t := &s.Trades[i]
		if t.Key != "" {
			continue
		}
		keys.trade(t, s.Provenance)
		t.Key = keys.numbered(s.marks(t.Ref, t.Account, t.Serial))
	}
	for i := range s.Fills {
		f := &s.Fills[i]
		if f.Key != "" {
			continue
		}
		keys.fill(f, s.Provenance)
		f.Key = keys.numbered(s.marks(f.Ref, f.Account, f.Serial))
	}
	for i := range s.Plans {
		if s.Plans[i].Key != "" {
			continue
		}
		keys.text("plan", s.Plans[i].Ref)
		s.Plans[i].Key = keys.numbered("")
	}
}

type keyMaker struct {
	// zone is the time zone that the file's times were read in, or nil if they gave their own.
	zone    *time.Location
	content []byte
	seen    map[string]int
}

func (k *keyMaker) trade(t *Trade, provenance ledger.Provenance) {
	k.text("trade", t.Symbol, string(t.Direction), t.Ref, run(t.Strategy, provenance))
	k.number(&t.EntryPrice, &t.ExitPrice, t.LotSize)
	if t.Ref == "" {
		k.time(t.EntryAt, t.ExitAt, t.Timestamp)
	}
	if t.ExitPrice.IsZero() || t.LotSize == nil {
		k.number(&t.PnL)
	}
}

func (k *keyMaker) fill(f *Fill, provenance ledger.Provenance) {
	k.text("fill", f.Symbol, f.Ref, run(f.Strategy, provenance))
	k.number(&f.Quantity, &f.Price)
	if f.Ref == "" || f.Kind != lots.Execution {
		k.time(&f.At)
	}
	if f.Kind != lots.Execution {
		k.text(string(f.Kind), f.NewSymbol)
	}
}

// marks tell apart rows that have the same content and no id of a platform's.
// A serial that only counts rows is left out, since it shifts between exports.
func (s *Statement) marks(ref, account, serial string) string {
	if s.CountsRows {
		serial = ""
	}
	if ref != "" || s.Provenance == ledger.Backtest || account+serial == "" {
		return ""
	}
	return accountMark + hashOfMark(account) + serialMark + hashOfMark(serial)
}

func hashOfMark(mark string) string {
	if mark == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(strings.ToLower(mark)))
	return hex.EncodeToString(sum[:keyBytes/2])
}

// run returns the strategy for a backtest, and otherwise "". It goes into the key because backtests of two
// strategies may make the same trade.
func run(strategy string, provenance ledger.Provenance) string {
	if provenance == ledger.Backtest {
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

// numbered makes a key from the content so far and the marks. If earlier rows had the same key, it appends a repeat count.
func (k *keyMaker) numbered(marks string) string {
	sum := k.sum()
	key := hex.EncodeToString(sum[:]) + marks
	k.seen[key]++
	if count := k.seen[key]; count > 1 {
		key += repeatMark + strconv.Itoa(count)
	}
	return key
}

func (k *keyMaker) sum() [keyBytes]byte {
	sum := sha256.Sum256(k.content)
	k.content = k.content[:0]
	return [keyBytes]byte(sum[:keyBytes])
}
