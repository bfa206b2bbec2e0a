package format

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// EarlierFunding is how far before its history a position's funding is followed.
	EarlierFunding = 30 * 24 * time.Hour
	// longestUnfunded is the longest that a held coin goes with no payment, since old ones are summed by the day.
	longestUnfunded = 25 * time.Hour
)

// Progress is how far a Hyperliquid account has been read.
type Progress struct {
	// Start is the millisecond at which its history begins.
	Start int64 `json:"start"`
	// Fills and Funding are the first millisecond of each that is still to be read.
	Fills   int64 `json:"fills"`
	Funding int64 `json:"funding"`
	// Held is each coin's position after those fills.
	Held map[string]decimal.Decimal `json:"held"`
}

// Account is what Hyperliquid said of an address in one poll.
type Account struct {
	Address string
	// Fills and Funding are in order of time, and have the whole of each millisecond.
	Fills, Funding []gjson.Result
	// Positions were open before the fills were asked for. They are left out if some fills are still to come.
	Positions []gjson.Result
}

// Polled is what a poll says.
type Polled struct {
	Reading
	Progress Progress
}

// perpetual is a fill of a perpetual contract.
type perpetual struct {
	position.Entry
	// before is the position's size before the fill, and closed is the realised result that Hyperliquid reports for it.
	before, closed decimal.Decimal
}

// Hyperliquid reads a poll that followed on from some progress.
func (r Reader) Hyperliquid(account Account, from Progress) (Polled, error) {
	out := Polled{Progress: Progress{Start: cmp.Or(from.Start, StartOf(account.Fills, r.At)), Fills: from.Fills, Held: map[string]decimal.Decimal{}}}
	out.Progress.Funding = cmp.Or(from.Funding, out.Progress.Start)
	maps.Copy(out.Progress.Held, from.Held)
	byCoin := map[string][]perpetual{}
	for i, value := range account.Fills {
		it := &item{Result: value, path: fmt.Sprintf("fills[%d]", i)}
		if coin := it.text("coin"); strings.HasPrefix(coin, "@") || strings.Contains(coin, "/") {
			out.note("spot trades are left out: the feed reads perpetuals")
		} else {
			byCoin[coin] = append(byCoin[coin], r.perpetual(it, account.Address, coin))
		}
		if out.Progress.Fills = it.time("time").UnixMilli() + 1; it.err != nil {
			return out, it.err
		}
	}
	entryPrices, err := r.listPositions(account, byCoin, &out)
	if err != nil {
		return out, err
	}
	for _, coin := range slices.Sorted(maps.Keys(byCoin)) {
		fills := byCoin[coin]
		cut := from.Fills == 0 && fills[0].At.UnixMilli() == account.Fills[0].Get("time").Int()
		out.follow(coin, fills, cut, entryPrices[coin])
	}
	return out, r.fund(account, &out)
}

// StartOf is the millisecond at which a history begins, given the fills of its first poll.
func StartOf(fills []gjson.Result, polledAt time.Time) int64 {
	if len(fills) == 0 {
		return polledAt.UnixMilli()
	}
	return fills[0].Get("time").Int()
}

// before returns the time that is millis before the history starts. Positions that predate the
// history, and their earlier funding, are dated with it.
func (p *Polled) before(millis int64) time.Time {
	return time.UnixMilli(p.Progress.Start - millis).UTC()
}

// fund adds the funding payments. One from before the history counts only if its coin has been held ever since.
func (r Reader) fund(account Account, out *Polled) error {
	heldSince := map[string]time.Time{}
	for i, value := range slices.Backward(account.Funding) {
		it := &item{Result: value, path: fmt.Sprintf("funding[%d]", i)}
		e := r.entry(it, it.text("delta.coin"))
		it.text("delta.usdc")
		e.Kind, e.At, e.Fee = lots.Funding, it.time("time"), it.amount("delta.usdc").Neg().Mul(r.rate(it, "usdc", "USDC"))
		e.Key = key(Hyperliquid, account.Address, e.Symbol, e.Kind, e.At.UnixMilli())
		if out.Progress.Funding = max(out.Progress.Funding, e.At.UnixMilli()+1); it.err != nil {
			return it.err
		}
		if e.At.Before(out.before(0)) {
			if cmp.Or(heldSince[e.Symbol], out.before(0)).Sub(e.At) > longestUnfunded {
				continue
			}
			heldSince[e.Symbol], e.At = e.At, out.before(1)
		}
		out.Entries = append(out.Entries, e)
	}
	return nil
}

// entry names a coin's perpetual as ccxt does. A coin of another builder's market, such as xyz:TSLA, loses its colon.
func (r Reader) entry(it *item, coin string) position.Entry {
	e := position.Entry{Path: it.path}
	e.Symbol = instrument.Tidy(strings.ReplaceAll(coin, ":", "")) + "/USDC:USDC"
	if !r.Book.Instrument(e.Symbol).Known() {
		e.Multiplier = decimal.NewFromInt(1)
	}
	r.convert(it, &e.Fill, "USDC")
	return e
}

func (r Reader) perpetual(it *item, address, coin string) perpetual {
	f := perpetual{Entry: r.entry(it, coin), before: it.amount("startPosition"), closed: it.amount("closedPnl")}
	it.text("startPosition")
	f.Ref, f.At, f.Price, f.Quantity = it.optional("tid"), it.time("time"), it.price("px"), it.signed(it.size("sz"), "side")
	// The fee includes any builder's. Early fills name no token, and have no tid.
	if fee := it.amount("fee"); !fee.IsZero() {
		f.Fee = fee.Mul(r.rate(it, "fee", cmp.Or(strings.ToUpper(it.optional("feeToken")), "USDC")))
	}
	f.Key = key(Hyperliquid, address, coin, f.At.UnixMilli(), f.Ref, it.optional("oid"), f.before, f.Quantity, f.Price)
	return f
}

// listPositions marks the open positions, and opens those that no fill has ever told of. It returns their entry prices.
func (r Reader) listPositions(account Account, byCoin map[string][]perpetual, out *Polled) (map[string]decimal.Decimal, error) {
	entryPrices := map[string]decimal.Decimal{}
	for i, value := range account.Positions {
		it := &item{Result: value, path: fmt.Sprintf("positions[%d]", i)}
		coin, size, worth := it.text("coin"), it.amount("szi"), it.amount("positionValue")
		e := r.entry(it, coin)
		if entryPrices[coin] = it.amount("entryPx"); it.err != nil {
			return nil, it.err
		}
		if size.IsZero() {
			continue
		}
		if _, known := out.Progress.Held[coin]; !known && byCoin[coin] == nil {
			e.Kind, e.At, e.Quantity, e.Price = lots.Held, out.before(2), size, entryPrices[coin]
			e.Key = key(Hyperliquid, account.Address, coin, e.Kind, size, e.Price)
			out.Entries, out.Progress.Held[coin] = append(out.Entries, e), size
		}
		if price := worth.DivRound(size.Abs(), instrument.Places); price.IsPositive() {
			out.Marks = append(out.Marks, position.MarkInput{Symbol: e.Symbol, Price: op.Dec(price), Time: r.At.Format(time.RFC3339Nano)})
		}
	}
	return entryPrices, nil
}

// follow adds a coin's fills. For a new coin, it first adds the position that was held before them. cut means that the history
// begins within the fills' first millisecond, so that some fills of that millisecond may be missing.
func (p *Polled) follow(coin string, fills []perpetual, cut bool, entryPrice decimal.Decimal) {
	steps := make(imports.Steps, len(fills))
	for i, f := range fills {
		steps[i] = imports.Step{At: f.At, Quantity: f.Quantity, Price: f.Price, Before: f.before, Result: f.closed}
	}
	held, known := p.Progress.Held[coin]
	if !known {
		if held = steps.Held(cut); !held.IsZero() {
			price, _ := steps.Cost(held, entryPrice)
			earlier := implied(fills[0].Entry, lots.Fill{Kind: lots.Held, Quantity: held, Price: price, Multiplier: fills[0].Multiplier, Rate: fills[0].Rate})
			earlier.At = p.before(2)
			p.Entries = append(p.Entries, earlier)
		}
	}
	for i, instant := range steps.Instants() {
		if (known || i > 0) && !slices.ContainsFunc(instant, func(step imports.Step) bool { return step.Before.Equal(held) }) {
			if held = instant.Start(); !slices.Contains(p.Gaps, coin) {
				p.Gaps = append(p.Gaps, coin)
			}
		}
		held = held.Add(instant.Net())
	}
	for _, f := range fills {
		p.Entries = append(p.Entries, f.Entry)
	}
	p.Progress.Held[coin] = held
}
