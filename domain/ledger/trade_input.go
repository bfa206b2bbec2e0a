package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// CorrectTradeInput is the input of [CorrectTrade].
type CorrectTradeInput struct {
	TradeRef
	TradeChanges
	Clear  []string `json:"clear,omitempty" enum:"market_context,pnl_r,context_regime,context_atr_d1,confidence,reflection,max_adverse_excursion,timestamp,entry_timestamp,exit_timestamp,lot_size,fees,tags,position_id,stop_loss" doc:"The optional fields to empty."`
	Reason string   `json:"reason" maxLength:"1000" doc:"Why the trade is being corrected."`
}

// TradeChanges are the fields of [TradeInput], each of them optional and none with a default.
type TradeChanges struct {
	Symbol              string      `json:"symbol,omitempty" maxLength:"64"`
	Direction           Direction   `json:"direction,omitempty" enum:"long,short" alias:"buy=long,sell=short"`
	EntryPrice          *op.Decimal `json:"entry_price,omitempty"`
	ExitPrice           *op.Decimal `json:"exit_price,omitempty"`
	PnL                 *op.Decimal `json:"pnl,omitempty"`
	StrategyName        string      `json:"strategy_name,omitempty"`
	MarketContext       string      `json:"market_context,omitempty" maxLength:"4000"`
	PnLR                *float64    `json:"pnl_r,omitempty" minimum:"-10000" maximum:"10000"`
	ContextRegime       string      `json:"context_regime,omitempty" maxLength:"64"`
	ContextATRD1        *float64    `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15"`
	Confidence          *float64    `json:"confidence,omitempty" minimum:"0" maximum:"1"`
	Reflection          string      `json:"reflection,omitempty" maxLength:"8000"`
	MaxAdverseExcursion *op.Decimal `json:"max_adverse_excursion,omitempty"`
	Timestamp           string      `json:"timestamp,omitempty"`
	EntryTimestamp      string      `json:"entry_timestamp,omitempty"`
	ExitTimestamp       string      `json:"exit_timestamp,omitempty"`
	LotSize             *op.Decimal `json:"lot_size,omitempty" minimum:"0"`
	Fees                *op.Decimal `json:"fees,omitempty"`
	Tags                *[]string   `json:"tags,omitempty" maxItems:"20" maxLength:"64" doc:"The whole list."`
	Provenance          Provenance  `json:"provenance,omitempty" enum:"live,paper,backtest,mock"`
	PositionID          string      `json:"position_id,omitempty" maxLength:"128"`
	StopLoss            *op.Decimal `json:"stop_loss,omitempty"`
}

// UnstatedConfidence is the default of [TradeInput.Confidence]. A trade with this value may not have stated a confidence at all.
const UnstatedConfidence = 0.5

// TradeInput is what a caller says about a trade.
type TradeInput struct {
	Symbol              string      `json:"symbol" maxLength:"64" doc:"The instrument, such as XAUUSD. Stored in upper case."`
	Direction           Direction   `json:"direction" enum:"long,short" alias:"buy=long,sell=short" doc:"The side of the position."`
	EntryPrice          op.Decimal  `json:"entry_price" doc:"The price at entry."`
	ExitPrice           op.Decimal  `json:"exit_price" doc:"The price at exit."`
	PnL                 op.Decimal  `json:"pnl" doc:"Profit or loss in the book's currency, net of fees."`
	StrategyName        string      `json:"strategy_name" doc:"The strategy. Letter case matters."`
	MarketContext       string      `json:"market_context" minLength:"0" maxLength:"4000" doc:"The market at the time, in words. Recall matches on them."`
	PnLR                *float64    `json:"pnl_r,omitempty" minimum:"-10000" maximum:"10000" doc:"pnl divided by the amount risked on this quantity: -1 is a full stop-out."`
	ContextRegime       string      `json:"context_regime,omitempty" maxLength:"64" doc:"The regime, such as trending_up, trending_down, ranging or volatile."`
	ContextATRD1        *float64    `json:"context_atr_d1,omitempty" minimum:"0" maximum:"1e15" doc:"The daily average true range, in price units."`
	Confidence          *float64    `json:"confidence,omitempty" default:"0.5" minimum:"0" maximum:"1" doc:"How sure you were at entry, from 0 to 1."`
	Reflection          string      `json:"reflection,omitempty" maxLength:"8000" doc:"What the trade taught."`
	MaxAdverseExcursion *op.Decimal `json:"max_adverse_excursion,omitempty" doc:"The furthest that the trade went against you."`
	Timestamp           string      `json:"timestamp,omitempty" doc:"When the trade happened, in ISO 8601. A time with no offset is in the book's zone. Defaults to now."`
	EntryTimestamp      string      `json:"entry_timestamp,omitempty" doc:"When it opened. With exit_timestamp, it gives the hold time."`
	ExitTimestamp       string      `json:"exit_timestamp,omitempty" doc:"When it closed. If sent, it dates the trade instead of timestamp."`
	LotSize             *op.Decimal `json:"lot_size,omitempty" minimum:"0" doc:"The position's size, in lots or units."`
	Fees                *op.Decimal `json:"fees,omitempty" doc:"The costs already taken out of pnl. A rebate is negative."`
	Tags                []string    `json:"tags,omitempty" maxItems:"20" maxLength:"64" doc:"Labels to find the trade by."`
	Provenance          Provenance  `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock" doc:"Only live trades move equity. Paper has real prices, mock invented ones."`
	PositionID          string      `json:"position_id,omitempty" maxLength:"128" doc:"The same for each part of a position closed in parts, which then counts once as evidence."`
	StopLoss            *op.Decimal `json:"stop_loss,omitempty" doc:"The position's first stop. pnl_r is then worked out from it."`
}

// facts normalises the input, and checks what its tags cannot. A trade with no date closes when it is recorded.
func (in TradeInput) facts(zone *time.Location, now, recordedAt time.Time) (f Facts, err error) {
	f = Facts{
		Symbol: NormalSymbol(in.Symbol), Direction: in.Direction, Strategy: strings.TrimSpace(in.StrategyName), Provenance: in.Provenance,
		EntryPrice: in.EntryPrice.Decimal, ExitPrice: in.ExitPrice.Decimal, PnL: in.PnL.Decimal,
		LotSize: in.LotSize.Optional(), Fees: in.Fees.Optional(), MaxAdverseExcursion: in.MaxAdverseExcursion.Optional(),
		PnLR: in.PnLR, ATRD1: in.ContextATRD1, Confidence: *cmp.Or(in.Confidence, new(UnstatedConfidence)),
		MarketContext: in.MarketContext, Regime: NormalRegime(in.ContextRegime), Reflection: in.Reflection,
		PositionID: strings.TrimSpace(in.PositionID), StopLoss: in.StopLoss.Optional(),
	}
	f.FollowStop()
	if err := cmp.Or(op.OneLine("symbol", f.Symbol), op.OneLine("strategy_name", f.Strategy), op.OneLine("position_id", f.PositionID)); err != nil {
		return Facts{}, err
	}
	for _, tag := range in.Tags {
		if tag = strings.TrimSpace(tag); tag != "" && !slices.Contains(f.Tags, tag) {
			f.Tags = append(f.Tags, tag)
		}
	}
	if f.Timestamp, err = parsePastTime("timestamp", in.Timestamp, zone, now); err != nil {
		return Facts{}, err
	}
	if f.EntryAt, err = parsePastTime("entry_timestamp", in.EntryTimestamp, zone, now); err != nil {
		return Facts{}, err
	}
	if f.ExitAt, err = parsePastTime("exit_timestamp", in.ExitTimestamp, zone, now); err != nil {
		return Facts{}, err
	}
	return f, f.checkOrder(recordedAt)
}

// checkOrder refuses a trade that closes before it opens.
func (f Facts) checkOrder(recordedAt time.Time) error {
	closed := Trade{Facts: f, RecordedAt: recordedAt}.ClosedAt()
	if f.EntryAt == nil || !closed.Before(*f.EntryAt) {
		return nil
	}
	const tooEarly = "must not be before the trade opened, on %s; got %s"
	opens, closes := f.EntryAt.Format(time.RFC3339), closed.Format(time.RFC3339)
	switch {
	case f.ExitAt != nil:
		return op.Invalid("exit_timestamp", tooEarly, opens, closes)
	case f.Timestamp != nil:
		return op.Invalid("timestamp", tooEarly, opens, closes)
	default:
		return op.Invalid("entry_timestamp", "must not be after the trade closed, which with no closing time is when it was recorded, on %s; got %s", closes, opens)
	}
}

func parsePastTime(field, text string, zone *time.Location, now time.Time) (*time.Time, error) {
	t, err := op.ParseOptionalTime(field, text, zone)
	if t != nil && t.After(now.Add(MaxLead)) {
		return nil, op.Invalid(field, "must be at most %.0f hours after now (%s); got %s", MaxLead.Hours(), now.Format(time.RFC3339), t.Format(time.RFC3339))
	}
	return t, err
}

// StrategyName is a strategy's name as a trade would store it, or why a trade would refuse it.
func StrategyName(text string) (string, error) {
	name := strings.TrimSpace(text)
	return name, op.OneLine("strategy_name", name)
}
