package risk

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// The codes of the rules. They are part of the audit format.
const (
	Halted             = "halted"
	StorageFull        = "storage_full"
	Clock              = "clock"
	FeedDown           = "feed_down"
	Unvalued           = "unvalued"
	AllowedSymbols     = "allowed_symbols"
	AllowedStrategies  = "allowed_strategies"
	CoolingList        = "cooling_list"
	BlockedHours       = "blocked_hours"
	PauseAfterLosses   = "pause_after_losses"
	DailyFrequency     = "daily_frequency"
	OrderRate          = "order_rate"
	RestatedOrder      = "restated_order"
	PriceBand          = "price_band"
	StopLoss           = "stop_loss"
	DailyLoss          = "daily_loss"
	MaxLoss            = "max_loss"
	Drawdown           = "drawdown"
	Overnight          = "overnight"
	OpenRisk           = "open_risk"
	TradeRisk          = "trade_risk"
	MaxSizeAfterLosses = "max_size_after_losses"
	OrderValue         = "order_value"
	PositionSize       = "position_size"
	Concentration      = "concentration"
	Exposure           = "exposure"
	Approval           = "approval"
)

// BoundsOneOrder reports whether a rule looks at one order alone, so that splitting the order would get round it.
func BoundsOneOrder(code string) bool {
	return slices.Contains([]string{TradeRisk, MaxSizeAfterLosses, OrderValue, PositionSize}, code)
}

// bounds applies each rule, the gravest first.
func (j *judgement) bounds() []bound {
	var bounds []bound
	for _, obstacle := range j.Obstacles {
		bounds = append(bounds, barIf(true, obstacle.Code, obstacle.Message))
	}
	l := j.limits
	return append(bounds,
		j.valued(), j.allowedSymbol(), j.allowedStrategy(), j.cooling(), j.blockedHour(), j.lossPause(),
		j.count(DailyFrequency, l.MaxOrdersPerDay, j.OrdersToday+1, "This would be order %d of the day; the limit is %d."),
		j.count(OrderRate, l.MaxOrdersPerMinute, j.OrdersThisMinute+1, "This would be your order %d within a minute; the limit is %d."),
		j.restated(), j.priceBand(), j.stop(),
		j.roomFor(DailyLoss, "the daily loss limit", j.room.DailyLoss),
		j.roomFor(MaxLoss, "the loss limit", j.room.MaxLoss),
		j.roomFor(Drawdown, "the drawdown limit", j.room.Drawdown),
		j.roomFor(Overnight, "the next day's loss limit, which today's gains do not add to", j.roomAbove(j.OvernightFloor())),
		j.roomFor(OpenRisk, "the limit on open risk", j.room.OpenRisk),
		j.tradeRisk(), j.lossCap(), j.orderValue(),
		j.valueShare(PositionSize, "The order opens", nil, l.MaxPositionPct),
		j.valueShare(Concentration, j.Order.Symbol+" would be", &j.SymbolExposure, l.MaxSymbolPct),
		j.valueShare(Exposure, "All positions would come to", &j.Exposure, l.MaxExposurePct),
	)
}

// barIf is a rule that allows either any quantity or none.
func barIf(barred bool, code, message string) bound {
	return bound{code, noneIf(barred), func() Rule { return countRule("count", 0, 1, message) }}
}

func noneIf(barred bool) *decimal.Decimal { return unless(!barred, decimal.Zero) }

func countRule(unit string, limit, actual int, message string) Rule {
	return Rule{Limit: decimal.NewFromInt(int64(limit)), Actual: new(decimal.NewFromInt(int64(actual))), Unit: unit, Message: message}
}

const onlyReduces = "The order only reduces a position."

// unlessReducing replaces the finding on an order that opens nothing, to which no limit applies.
func (j *judgement) unlessReducing(rule Rule) Rule {
	if j.opens.IsZero() {
		rule.Message = onlyReduces
	}
	return rule
}

func (j *judgement) count(code string, limit, actual int, format string) bound {
	return bound{code, noneIf(actual > limit), func() Rule {
		rule := countRule("count", limit, actual, fmt.Sprintf(format, actual, limit))
		if actual > limit {
			return j.unlessReducing(rule)
		}
		return rule
	}}
}

func (j *judgement) valued() bound {
	if j.unvalued != nil {
		return barIf(true, Unvalued, "The order cannot be valued: "+j.unvalued.Error()+".")
	}
	return barIf(j.Unvalued > 0, Unvalued, "An open position cannot be valued, so the room is not known. A person must give its instrument's terms.")
}

// listedAs finds the symbol in the list that has the order's underlying.
func (j *judgement) listedAs(symbols []string) (string, bool) {
	i := slices.IndexFunc(symbols, func(symbol string) bool { return j.Book.Instrument(symbol).Underlying == j.Order.Instrument.Underlying })
	if i < 0 {
		return "", false
	}
	return symbols[i], true
}

func (j *judgement) allowedSymbol() bound {
	_, found := j.listedAs(j.limits.AllowedSymbols)
	return barIf(len(j.limits.AllowedSymbols) > 0 && !found, AllowedSymbols, j.Order.Symbol+" is not among the policy's allowed symbols.")
}

func (j *judgement) allowedStrategy() bound {
	allowed := j.limits.AllowedStrategies
	found := slices.ContainsFunc(allowed, func(name string) bool { return strings.EqualFold(name, j.Order.Strategy) })
	return barIf(len(allowed) > 0 && !found, AllowedStrategies, "The order must name one of the policy's allowed strategies.")
}

func (j *judgement) cooling() bound {
	symbol, found := j.listedAs(j.limits.CoolingList)
	return bound{CoolingList, noneIf(found), func() Rule {
		if found {
			return j.unlessReducing(countRule("count", 0, 1, symbol+" is on the cooling list."))
		}
		return countRule("count", 0, 0, j.Order.Symbol+" is not on the cooling list.")
	}}
}

func (j *judgement) blockedHour() bound {
	hour := j.Now.In(j.Book.Zone).Hour()
	return barIf(slices.Contains(j.limits.BlockedHours, hour), BlockedHours, fmt.Sprintf("Nothing may be opened from %02d:00 to %02[1]d:59 in %s.", hour, j.Book.Zone))
}

func (j *judgement) lossPause() bound {
	rule := j.limits.PauseAfterLosses
	until := j.LastLoss.Add(time.Duration(rule.Minutes) * time.Minute)
	paused := rule.Losses > 0 && j.Losses >= rule.Losses && j.Now.Before(until)
	return barIf(paused, PauseAfterLosses, "After "+losses(j.Losses)+", nothing may be opened until "+until.UTC().Format(time.RFC3339)+".")
}

func (j *judgement) restated() bound {
	return bound{RestatedOrder, noneIf(j.HoldSeconds > 0), func() Rule {
		message := "No other intent's hold applies."
		if j.HoldSeconds > 0 {
			message = fmt.Sprintf("The same order was held as another intent, and that hold has %d seconds left.", j.HoldSeconds)
		}
		return countRule("seconds", 0, j.HoldSeconds, message)
	}}
}

func (j *judgement) priceBand() bound {
	if j.Mark == nil || !j.Mark.IsPositive() || j.Order.Price.IsZero() {
		return bound{code: PriceBand}
	}
	gap, band := j.Order.Price.Sub(*j.Mark), j.limits.PriceBandPct
	return bound{PriceBand, noneIf(gap.Abs().Shift(2).GreaterThan(band.Mul(*j.Mark))), func() Rule {
		away := Percent(gap, *j.Mark)
		return Rule{Limit: band, Actual: away, Unit: "percent", Message: fmt.Sprintf("The price is %s%% from the mark of %s; the limit is %s%%.", away, j.Mark, band)}
	}}
}

func (j *judgement) stop() bound {
	price, stop := j.Order.Price, j.Order.Stop
	// With no price there is no side for a stop to be on, and the order is refused as unvalued.
	return bound{StopLoss, noneIf(price.IsPositive() && !j.stopAccepted()), func() Rule {
		rule, side := Rule{Limit: price, Actual: stop, Unit: "price"}, "below"
		if j.Order.Sell {
			side = "above"
		}
		switch {
		case j.protected():
			rule.Message = fmt.Sprintf("The stop at %s is %s the price of %s.", stop, side, price)
		case stop != nil:
			rule.Message = fmt.Sprintf("The stop at %s must be %s the price of %s.", stop, side, price)
		case j.limits.RequireStop:
			rule.Message = fmt.Sprintf("The order needs a stop %s the price of %s.", side, price)
		default:
			rule.Message = "The policy asks for no stop."
		}
		return j.unlessReducing(rule)
	}}
}

// roomFor refuses every order once the room is gone, even one whose risk is not known.
func (j *judgement) roomFor(code, name string, room *decimal.Decimal) bound {
	if room == nil {
		return bound{code: code}
	}
	most := j.afford(room.Sub(j.widening).Sub(j.gap), j.unitRoom)
	if room.IsZero() {
		most = room
	}
	return bound{code, most, func() Rule {
		risk, left := j.roundUp(j.risk(j.opens)), room.RoundFloor(j.moneyPlaces())
		message := fmt.Sprintf("The order risks %s %s%s, and %s is left under %s.", risk, j.Book.Currency, j.atStop(), left, name)
		switch {
		case room.IsZero():
			message = "With open positions and reserved orders at their stops, nothing is left under " + name + "."
		case j.gap.IsPositive():
			message += fmt.Sprintf(" It closes the position at a price past its stop, which accounts for %s.", j.roundUp(j.gap))
		case j.stack.mayLoseStop() && (j.widening.IsPositive() || j.unitRoom.GreaterThan(j.unitRisk)):
			message = fmt.Sprintf("The order risks %s %s, since its whole position may be left with no stop, and %s is left under %s.", risk, j.Book.Currency, left, name)
		case j.unitRoom.GreaterThan(j.unitRisk):
			message = fmt.Sprintf("The order risks %s %s at %s, the stop that its position may end up with, and %s is left under %s.", risk, j.Book.Currency, j.stack.widestStop(), left, name)
		case j.widening.IsPositive() && len(j.Pending) > 0:
			message += fmt.Sprintf(" Its stop would also be that of the reserved orders and any position, which accounts for %s.", j.roundUp(j.widening))
		case j.widening.IsPositive():
			message += fmt.Sprintf(" Its stop is wider than the open position's, which accounts for %s.", j.roundUp(j.widening))
		}
		return Rule{Limit: left, Actual: &risk, Unit: "money", Message: message}
	}}
}

func (j *judgement) moneyPlaces() int32 { return int32(op.CurrencyPlaces(j.Book.Currency)) }

func (j *judgement) roundUp(amount decimal.Decimal) decimal.Decimal {
	return amount.RoundCeil(j.moneyPlaces())
}

// atStop words the stop for a message. It says when the stop is only assumed, so that the risk is not taken for a known one.
func (j *judgement) atStop() string {
	if j.Order.Stop == nil {
		return " at an assumed stop of " + j.limits.AssumedStopPct.String() + "%"
	}
	return " at its stop"
}

func (j *judgement) tradeRisk() bound {
	if j.Multiplier.IsZero() {
		return barIf(true, TradeRisk, strings.TrimSpace("The strategy has earned no size. "+j.WhyLess))
	}
	var why string
	if j.Multiplier.LessThan(decimal.NewFromInt(1)) {
		why = fmt.Sprintf(", which is %s%% times the strategy's multiplier of %s", j.limits.MaxTradeRiskPct, j.Multiplier)
	}
	return j.riskShare(TradeRisk, j.limits.MaxTradeRiskPct.Mul(j.Multiplier), why)
}

func (j *judgement) lossCap() bound {
	rule := j.limits.MaxSizeAfterLosses
	if rule.Losses == 0 || j.Losses < rule.Losses {
		return bound{code: MaxSizeAfterLosses}
	}
	return j.riskShare(MaxSizeAfterLosses, rule.RiskPct.Decimal, " after "+losses(rule.Losses))
}

const noEquity = "The account has no equity left."

func (j *judgement) riskShare(code string, limit decimal.Decimal, why string) bound {
	if limit.IsZero() {
		return barIf(true, code, "The policy allows no risk in an order.")
	}
	return bound{code, j.afford(j.Share(limit), j.unitRisk), func() Rule {
		rule := Rule{Limit: limit, Actual: Percent(j.opens.Mul(j.unitRisk), j.Equity), Unit: "percent", Message: noEquity}
		if rule.Actual != nil {
			rule.Message = fmt.Sprintf("The order risks %s%% of equity%s; the limit is %s%%%s.", rule.Actual, j.atStop(), limit, why)
		}
		return rule
	}}
}

func (j *judgement) orderValue() bound {
	limit := j.limits.MaxOrderValue
	if limit == nil {
		return bound{code: OrderValue}
	}
	return bound{OrderValue, j.afford(*limit, j.unitValue), func() Rule {
		value := j.roundUp(j.opens.Mul(j.unitValue))
		return Rule{Limit: *limit, Actual: &value, Unit: "money", Message: fmt.Sprintf("The order opens %s %s; the limit is %s.", value, j.Book.Currency, limit)}
	}}
}

// valueShare bounds the value that the order opens. With held, it bounds that and what is already held together,
// less what the order closes first.
func (j *judgement) valueShare(code, subject string, held *decimal.Decimal, limit decimal.Decimal) bound {
	remaining := func(closes decimal.Decimal) decimal.Decimal {
		if held == nil {
			return decimal.Zero
		}
		return decimal.Max(held.Sub(closes.Mul(j.unitValue)), decimal.Zero)
	}
	return bound{code, j.afford(j.Share(limit).Sub(remaining(j.unclaimed())), j.unitValue), func() Rule {
		rule := Rule{Limit: limit, Actual: Percent(remaining(j.closes).Add(j.opens.Mul(j.unitValue)), j.Equity), Unit: "percent", Message: noEquity}
		if rule.Actual != nil {
			rule.Message = fmt.Sprintf("%s %s%% of equity; the limit is %s%%.", subject, rule.Actual, limit)
		}
		return j.unlessReducing(rule)
	}}
}
