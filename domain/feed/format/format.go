// Package format reads what brokers and bots deliver as entries of the ledger. It is pure.
//
// A reader never guesses at money: what it cannot value is an error that says what to supply.
package format

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// Format is what a feed speaks. Its values are stored.
type Format string

// The formats.
const (
	Fills       Format = "fills"
	CCXT        Format = "ccxt"
	Alpaca      Format = "alpaca"
	TradingView Format = "tradingview"
	Hyperliquid Format = "hyperliquid"
)

const (
	// mostValues allows each of a delivery's items the broker's own record, which ccxt passes on.
	mostValues = 200 * position.MaxEntries
	// longestText bounds an id or a symbol.
	longestText = 128
)

// Reader reads deliveries for one book.
type Reader struct {
	Book       op.Book
	Provenance ledger.Provenance
	// Rates has the book's money for 1 of other currencies.
	Rates map[string]decimal.Decimal
	// At is when the delivery arrived.
	At time.Time
}

// Reading is what a delivery says.
type Reading struct {
	Entries []position.Entry
	Stops   []position.StopInput
	Marks   []position.MarkInput
	// Notes say what was left out.
	Notes []string
	// Gaps names the symbols of which fills are known to be missing.
	Gaps []string
	// Unpriced names a currency in which fees were left out, for want of its rate.
	Unpriced string
}

func (r *Reading) note(format string, args ...any) {
	const most = 10
	if text := fmt.Sprintf(format, args...); len(r.Notes) < most && !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// CheckJSON refuses a body that is not a JSON object or list.
func CheckJSON(body []byte) error {
	if err := op.CheckShape(body, mostValues); err != nil {
		return err
	}
	if body = bytes.TrimSpace(body); !utf8.Valid(body) || !gjson.ValidBytes(body) || body[0] != '{' && body[0] != '[' {
		return op.Errorf(op.InvalidArgument, "the body must be a JSON object or list, in UTF-8; got %q", op.Clip(strings.ToValidUTF8(string(body[:min(len(body), 200)]), "?"), 60))
	}
	return nil
}

// Read reads a delivery. In every format, an empty list says that nothing has happened.
func (r Reader) Read(format Format, body []byte) (out Reading, err error) {
	if err := CheckJSON(body); err != nil {
		return out, err
	}
	document := gjson.ParseBytes(body)
	items := document.Array()
	switch {
	case len(items) == 0:
		return out, nil
	case len(items) > position.MaxEntries:
		return out, op.Errorf(op.TooLarge, "a delivery may hold at most %d items; got %d", position.MaxEntries, len(items))
	case format == Fills:
		return r.fills(body)
	}
	noun, read := "trades", r.ccxt
	switch format {
	case Alpaca:
		noun, read = "activities", r.alpaca
	case TradingView:
		noun, read = "alerts", r.tradingView
	}
	for i, value := range items {
		it := &item{Result: value, path: fmt.Sprintf("%s[%d]", noun, i)}
		if !value.IsObject() {
			return out, op.Invalid(it.path, "must be an object")
		}
		if read(it, &out); it.err != nil {
			return out, it.err
		}
	}
	if format != TradingView {
		// A sale that only closes must follow a purchase of the same instant, in whichever order they are listed.
		slices.SortStableFunc(out.Entries, func(a, b position.Entry) int { return cmp.Compare(a.Effect, b.Effect) })
	}
	return out, nil
}

// fillWords are in any message that tells of a fill, whatever its shape.
var fillWords = regexp.MustCompile(`(?i)buy|sell|bought|sold|\b(fill(s|ed|_id)?|side|action|qty|quantity|amount|contracts|activity_type)\b`)

// MayHoldFills is false for a body that plainly has none, such as a test message. One that is cut short or is not text may.
func MayHoldFills(body []byte) bool {
	body = bytes.TrimSpace(body)
	cut := len(body) > 0 && (body[0] == '{' || body[0] == '[') && CheckJSON(body) != nil
	return cut || !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0 || fillWords.Match(body)
}

// Mends reports whether a delivery that was recorded has every item of one that was refused, by their ids.
func Mends(format Format, recorded, refused []byte) bool {
	if format == TradingView || CheckJSON(refused) != nil {
		return false
	}
	has, lacking := idsOf(format, recorded), idsOf(format, refused)
	for id := range lacking {
		if !has[id] {
			return false
		}
	}
	return len(lacking) > 0
}

func idsOf(format Format, body []byte) map[[2]string]bool {
	items, ids := gjson.ParseBytes(body), map[[2]string]bool{}
	if items.Get("fills").Exists() {
		items = items.Get("fills")
	}
	for _, it := range items.Array() {
		switch format {
		case CCXT:
			ids[[2]string{it.Get("id").String(), it.Get("symbol").Str}] = true
		case Alpaca:
			ids[[2]string{it.Get("id").String(), it.Get("activity_type").Str}] = true
		default:
			ids[[2]string{it.Get("fill_id").String()}] = true
		}
	}
	return ids
}

// fills reads the body of record_fills.
func (r Reader) fills(body []byte) (out Reading, err error) {
	args, err := op.ParseArgs(body)
	if err != nil {
		return out, err
	}
	in, err := op.Bind[position.RecordFillsInput](args)
	in.Provenance = cmp.Or(in.Provenance, r.Provenance)
	switch err := cmp.Or(err, op.Validate(&in)); {
	case err != nil:
		return out, err
	case in.Provenance != r.Provenance:
		return out, op.Invalid("provenance", "must be %s, as the feed's is, or be left out", r.Provenance)
	case in.Book != "" && !strings.EqualFold(in.Book, r.Book.Name):
		return out, op.Invalid("book", "must be the feed's own, or be left out")
	}
	// What states no time happened when it arrived, however much later it is replayed.
	arrived := r.At.Format(time.RFC3339Nano)
	for i, fill := range in.Fills {
		fill.Time = cmp.Or(fill.Time, arrived)
		entry, err := fill.Entry(&op.Call{Book: r.Book, Now: r.At}, i)
		if err != nil {
			return out, err
		}
		entry.Key = key(Fills, entry.Key)
		out.Entries = append(out.Entries, entry)
	}
	for _, mark := range in.Marks {
		mark.Time = cmp.Or(mark.Time, arrived)
		out.Marks = append(out.Marks, mark)
	}
	out.Stops = in.Stops
	return out, nil
}

func key(format Format, parts ...any) string { return fmt.Sprintln(append(parts, format)...) }

// implied returns a further entry that follows from one.
func implied(of position.Entry, fill lots.Fill) position.Entry {
	fill.Key, fill.Symbol, fill.At = of.Key+"+"+string(fill.Kind), of.Symbol, of.At
	return position.Entry{Fill: fill, Path: of.Path, Implied: true}
}

// rate is the book's money for 1 of a currency.
func (r Reader) rate(it *item, field, currency string) decimal.Decimal {
	rate, ok := r.knownRate(currency)
	if !ok {
		it.fail(field, "is in %s and the book is in %s: give the feed a rate for %[1]s, and replay the delivery", currency, r.Book.Currency)
	}
	return rate
}

func (r Reader) knownRate(currency string) (decimal.Decimal, bool) {
	if instrument.SameMoney(currency, r.Book.Currency) {
		return decimal.NewFromInt(1), true
	}
	rate, ok := r.Rates[currency]
	if !ok && instrument.SameMoney(currency, "USD") {
		rate, ok = r.Rates["USD"]
	}
	return rate, ok
}

// convert gives a fill whose price is in a currency the rate that it needs, if any. No format counts currencies in lots.
func (r Reader) convert(it *item, fill *lots.Fill, currency string) {
	of, one := r.Book.Instrument(fill.Symbol), decimal.NewFromInt(1)
	if of.InLots && fill.Multiplier.IsZero() && of.Multiplier.Equal(one) {
		fill.Multiplier = one
	}
	if currency != "" && !instrument.SameMoney(currency, r.Book.Currency) && !instrument.SameMoney(of.Base, r.Book.Currency) {
		fill.Rate = r.rate(it, "price", currency)
	}
}

// item is one object of a delivery. It keeps its first error, so that a reader can go on without checking each field.
// Where its methods take several names, the first that has a value counts.
type item struct {
	gjson.Result
	path string
	err  error
}

func (it *item) fail(field, format string, args ...any) {
	it.err = cmp.Or(it.err, op.Invalid(it.path+"."+field, format, args...))
}

// optional is blank for a field that is missing or null. A number keeps every digit.
func (it *item) optional(names ...string) string {
	for _, name := range names {
		value := it.Get(name)
		text := strings.TrimSpace(value.Str)
		if value.Type == gjson.Number {
			text = value.Raw
		}
		switch {
		case value.Type == gjson.JSON || value.IsBool():
			it.fail(name, "must be text or a number")
		case len(text) > longestText || strings.ContainsRune(text, 0):
			it.fail(name, "may be at most %d characters long, with no NUL", longestText)
		case text != "":
			return text
		}
	}
	return ""
}

func (it *item) text(names ...string) string {
	text := it.optional(names...)
	if text == "" {
		it.fail(names[0], "is required")
	}
	return text
}

// amount is zero for a field that is missing.
func (it *item) amount(names ...string) decimal.Decimal {
	text := cmp.Or(it.optional(names...), "0")
	amount, err := op.ParseDecimal(text)
	if err != nil {
		it.fail(names[0], "must be a number; got %q", text)
	}
	return amount.Decimal
}

func (it *item) size(names ...string) decimal.Decimal {
	size := it.amount(names...)
	if !size.IsPositive() {
		it.fail(names[0], "is required, and must be more than 0")
	}
	return size
}

func (it *item) price(names ...string) decimal.Decimal {
	price := it.amount(names...)
	if it.text(names...); price.IsNegative() {
		it.fail(names[0], "must be at least 0; got %s", price)
	}
	return price
}

// signed makes a size negative for a sale.
func (it *item) signed(size decimal.Decimal, names ...string) decimal.Decimal {
	switch side := it.text(names...); strings.ToLower(side) {
	case "buy", "b":
	case "sell", "sell_short", "a":
		return size.Neg()
	default:
		it.fail(names[0], "must be buy or sell; got %q", side)
	}
	return size
}

// time reads ISO 8601, which is in UTC if it has no zone, or milliseconds since 1970.
func (it *item) time(names ...string) time.Time {
	text := it.text(names...)
	if millis, err := op.ParseDecimal(text); err == nil {
		at := time.UnixMilli(millis.IntPart()).UTC()
		if at.Year() < 2000 || at.Year() > 9999 {
			it.fail(names[0], "must be in milliseconds since 1970; got %s", text)
		}
		return at
	}
	at, err := op.ParseTime(it.path+"."+names[0], text, time.UTC)
	it.err = cmp.Or(it.err, err)
	return at
}
