package position

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// MaxEntries is the most fills, stops and marks of one call, together.
const MaxEntries = 1000

// RecordFills stores fills, moves stops and posts marks.
var RecordFills = op.Define[RecordFillsInput, Recorded](op.Definition{
	Name: "record_fills", Title: "Record fills",
	Description: "Report what your broker filled, move stops or post prices: up to 1,000 in all, stored together or not at all. " +
		"Fills are paired first in, first out, and each that closes something is a trade, so do not also call remember_trade. They may come late or twice.",
	Scope: op.ScopeMemory, InLoop: true, Effect: op.Writes, Tool: true, Idempotent: true, UsesMargin: true, SharesCommit: true,
	Method: http.MethodPost, Path: "/fills",
})

// RecordFillsInput is the input of [RecordFills].
type RecordFillsInput struct {
	op.InBook
	Fills      []FillInput       `json:"fills,omitempty" maxItems:"1000"`
	Stops      []StopInput       `json:"stops,omitempty" maxItems:"1000" doc:"New stops for open positions. They apply after the fills."`
	Marks      []MarkInput       `json:"marks,omitempty" maxItems:"1000" doc:"Latest prices."`
	Provenance ledger.Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest" doc:"Only live fills move equity and use up room."`
}

// FillInput is what a caller says of one execution.
type FillInput struct {
	FillID        string           `json:"fill_id" maxLength:"128" doc:"Unique within the book. Use the broker's id, by which a statement confirms the fill."`
	Symbol        string           `json:"symbol" maxLength:"64"`
	Side          string           `json:"side" enum:"buy,sell"`
	Quantity      op.Decimal       `json:"quantity" exclusiveMinimum:"0"`
	Price         op.Decimal       `json:"price" minimum:"0"`
	Time          string           `json:"time,omitempty" doc:"ISO 8601. Defaults to now."`
	Fee           *op.Decimal      `json:"fee,omitempty" doc:"In the book's currency. A rebate is negative."`
	StopLoss      *op.Decimal      `json:"stop_loss,omitempty" exclusiveMinimum:"0" doc:"The position's stop. Its first gives the trade's R."`
	StrategyName  string           `json:"strategy_name,omitempty"`
	Reasoning     string           `json:"reasoning,omitempty" maxLength:"4000" doc:"Why, in words. Recall matches on an entry's."`
	ClientOrderID string           `json:"client_order_id,omitempty" maxLength:"128" doc:"As sent to check_order."`
	DecisionID    string           `json:"decision_id,omitempty" doc:"The recall or check that informed it."`
	PositionSide  ledger.Direction `json:"position_side,omitempty" enum:"long,short" doc:"Only for an account that holds both sides at once."`
	Multiplier    *op.Decimal      `json:"multiplier,omitempty" exclusiveMinimum:"0" doc:"What a move of 1 in the price is worth for a quantity of 1, if the symbol does not say."`
	Rate          *op.Decimal      `json:"rate,omitempty" exclusiveMinimum:"0" doc:"The book's money for 1 of the price's currency, if those differ."`
}

// StopInput moves a position's stop.
type StopInput struct {
	Symbol       string           `json:"symbol" maxLength:"64"`
	StopLoss     op.Decimal       `json:"stop_loss" exclusiveMinimum:"0"`
	PositionSide ledger.Direction `json:"position_side,omitempty" enum:"long,short" doc:"Needed if both sides are open."`
}

// MarkInput is a price.
type MarkInput struct {
	Symbol string     `json:"symbol" maxLength:"64"`
	Price  op.Decimal `json:"price" exclusiveMinimum:"0"`
	Time   string     `json:"time,omitempty" doc:"ISO 8601. Defaults to now."`
}

// Recorded is the output of [RecordFills].
type Recorded struct {
	Recorded     int              `json:"recorded" doc:"The fills that were new."`
	Duplicates   int              `json:"duplicates" doc:"The fills that had been recorded before."`
	ClosedTrades []ClosedTrade    `json:"closed_trades" doc:"The trades that the new fills closed or changed."`
	Notes        []string         `json:"notes" doc:"Anything that was accepted but looks like a mistake."`
	Conduct      []ledger.Conduct `json:"conduct,omitempty" doc:"How each position that the fills opened or added to stood to the decision before it."`
	op.Receipt
}

// ClosedTrade is a trade that a fill closed.
type ClosedTrade struct {
	TradeID string     `json:"trade_id"`
	PnL     op.Decimal `json:"pnl"`
}

// claim is a report with its place in the call, by which errors name it.
type claim struct {
	*Report
	path string
	// implied is as in [Entry]. settled means that another report of the fill has already used up its order's reservation.
	implied, settled bool
	// ratedFee is as in [Entry].
	ratedFee decimal.Decimal
}

func (c claim) invalid(field, format string, args ...any) error {
	return op.Invalid(c.path+"."+field, format, args...)
}

func (in FillInput) claim(call *op.Call, provenance ledger.Provenance, index int) (claim, error) {
	path := fmt.Sprintf("fills[%d]", index)
	fill := lots.Fill{
		Key: strings.TrimSpace(in.FillID), Ref: strings.TrimSpace(in.FillID), Symbol: instrument.Tidy(in.Symbol),
		Quantity: in.Quantity.Decimal, Price: in.Price.Decimal, Fee: orZero(in.Fee), Side: in.PositionSide,
		Multiplier: orZero(in.Multiplier), Rate: orZero(in.Rate), Stop: in.StopLoss.Optional(),
		Strategy: strings.TrimSpace(in.StrategyName), Note: in.Reasoning, DecisionID: in.DecisionID,
	}
	if in.Side == "sell" {
		fill.Quantity = fill.Quantity.Neg()
	}
	stated, err := pastTime(call, path, in.Time)
	if err := cmp.Or(err, op.OneLine(path+".fill_id", fill.Key), op.OneLine(path+".symbol", fill.Symbol), op.OneLine(path+".strategy_name", fill.Strategy)); err != nil {
		return claim{}, err
	}
	// The fingerprint has only the time that was stated, since a retry comes at another.
	fill.At = *cmp.Or(stated, &time.Time{})
	orderID := strings.TrimSpace(in.ClientOrderID)
	fingerprint := fingerprintOf(&fill, orderID, provenance)

	fill.At = *cmp.Or(stated, &call.Now)
	report := newClaim(call, fill)
	report.OrderID, report.Fingerprint = orderID, fingerprint
	return claim{Report: report, path: path}, nil
}

// fingerprintOf digests all that a caller can say of a fill. No text of theirs holds the byte that separates the parts.
func fingerprintOf(f *lots.Fill, orderID string, provenance ledger.Provenance) []byte {
	stop := ""
	if f.Stop != nil {
		stop = f.Stop.String()
	}
	return digest(f.Ref, f.Symbol, f.Quantity.String(), f.Price.String(), strconv.FormatInt(f.At.UnixMicro(), 10), f.Fee.String(), f.Multiplier.String(),
		f.Rate.String(), string(f.Side), stop, f.Strategy, f.Note, orderID, f.DecisionID, string(provenance))
}

func newClaim(call *op.Call, fill lots.Fill) *Report {
	if fill.Account = cmp.Or(fill.Account, lots.AnyAccount); call.Actor.Kind == op.Agent {
		fill.TokenID = cmp.Or(fill.TokenID, call.Actor.TokenID)
	}
	report := newReport(call.Book, &fill)
	report.Key, report.AsOf = cmp.Or(report.Key, report.ID), call.Now
	return report
}

func (in StopInput) claim(call *op.Call, index int) claim {
	stop := lots.Fill{Kind: lots.StopMove, Symbol: instrument.Tidy(in.Symbol), At: call.Now, Side: in.PositionSide, Stop: &in.StopLoss.Decimal}
	return claim{Report: newClaim(call, stop), path: fmt.Sprintf("stops[%d]", index)}
}

func (in MarkInput) mark(call *op.Call, index int) (Mark, error) {
	path := fmt.Sprintf("marks[%d]", index)
	mark := Mark{Instrument: call.Book.Instrument(in.Symbol).Name, Price: in.Price.Decimal, At: call.Now, Source: Posted, TokenID: call.Actor.TokenID}
	stated, err := pastTime(call, path, in.Time)
	// A mark that is dated ahead would outrank all that follow it.
	if stated != nil && stated.Before(call.Now) {
		mark.At = *stated
	}
	return mark, cmp.Or(err, op.OneLine(path+".symbol", instrument.Tidy(in.Symbol)))
}

func orZero(amount *op.Decimal) decimal.Decimal { return cmp.Or(amount, &op.Decimal{}).Decimal }

func pastTime(call *op.Call, path, text string) (*time.Time, error) {
	t, err := op.ParseOptionalTime(path+".time", text, call.Book.Zone)
	if t == nil {
		return nil, err
	}
	return t, cmp.Or(err, notAhead(call, path, *t))
}

func notAhead(call *op.Call, path string, t time.Time) error {
	if t.After(call.Now.Add(ledger.MaxLead)) {
		return op.Invalid(path+".time", "must be at most %.0f hours after now (%s); got %s", ledger.MaxLead.Hours(), call.Now.Format(time.RFC3339), t.Format(time.RFC3339))
	}
	return nil
}
