package guard

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// lastTrade is a price that the broker has shown.
type lastTrade struct {
	Price decimal.Decimal
	At    time.Time
}

func lastTradeKey(symbol string) string { return "last trade " + instrument.Of(symbol).Name }

// postMarks notes the prices in a reply, and reports them.
func (k *call) postMarks(ctx context.Context) error {
	in, shape := position.RecordFillsInput{InBook: k.inBook()}, k.mapped.Marks
	for symbol, latest := range shape.At.in(k.reply).Map() {
		price, stated := (&amounts{in: latest}).at(shape.Price), shape.Time.in(latest).String()
		if price == nil || !price.IsPositive() {
			continue
		}
		in.Marks = append(in.Marks, position.MarkInput{Symbol: symbol, Price: *price, Time: stated})
		if stated == "" {
			note(k.notes, lastTradeKey(symbol), lastTrade{price.Decimal, time.Now()})
		} else if at, err := time.Parse(time.RFC3339, stated); err == nil {
			note(k.notes, lastTradeKey(symbol), lastTrade{price.Decimal, at})
		}
	}
	return errorOf(cli.Call(ctx, k.target, position.RecordFills, in))
}

// marketPrice returns the price that the broker last showed for a symbol, or nil if that is stale. Ballast's own mark is not
// used: an agent may have supplied it, and in a book with a feed it does not follow a gain. A retried order keeps its earlier
// price while that is close to the latest, so that it still matches its approval.
func (k *call) marketPrice(symbol string, earlier *op.Decimal) *op.Decimal {
	latest := recall[lastTrade](k.notes, lastTradeKey(symbol))
	switch {
	case time.Since(latest.At) > order.FreshMark:
		return nil
	case earlier != nil && decimal.Max(earlier.Decimal, latest.Price).LessThanOrEqual(decimal.Min(earlier.Decimal, latest.Price).Mul(order.ApprovalDrift)):
		return earlier
	default:
		return new(op.Dec(latest.Price))
	}
}
