package policy

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
)

// The codes of the rules. They are part of the audit format.
const (
	PositionSize   = "position_size"
	Concentration  = "concentration"
	Exposure       = "exposure"
	StopLoss       = "stop_loss"
	DailyFrequency = "daily_frequency"
	CoolingList    = "cooling_list"
	RestatedOrder  = "restated_order"
)

// percentPlaces is the precision of a share as it is shown. Rules compare exact amounts.
const percentPlaces = 2

// Case is an order, with all that the rules need to know about its book.
type Case struct {
	Order         paper.Order
	Price, Equity decimal.Decimal
	// Held is the quantity held in the order's symbol: negative for a short.
	Held decimal.Decimal
	// Exposure and SymbolExposure are from [paper.Account.Exposure], before the order.
	Exposure, SymbolExposure decimal.Decimal
	FillsToday               int
	// HoldSeconds is what is left of an earlier hold on the same order.
	HoldSeconds int
}

// Rule is one rule's finding.
type Rule struct {
	Code   string
	Passed bool
	Limit  decimal.Decimal
	// Actual is nil if there is nothing to measure.
	Actual  *decimal.Decimal
	Unit    string
	Message string
}

// Judge applies every rule. An order that only reduces a position passes those on size and on the stop.
func (l Limits) Judge(c Case) []Rule {
	closes, opens := c.Order.Split(c.Held)
	growth := opens.Sub(closes).Mul(c.Price)
	return []Rule{
		c.share(PositionSize, "The order opens", opens.Mul(c.Price), l.MaxPositionPct),
		c.share(Concentration, c.Order.Symbol+" would be", c.SymbolExposure.Add(growth), l.MaxSymbolPct),
		c.share(Exposure, "All positions would come to", c.Exposure.Add(growth), l.MaxExposurePct),
		l.stop(c),
		l.frequency(c),
		l.cooling(c),
		c.restated(),
	}
}

// JudgesOpening reports whether only an order that opens or adds to a position can fail the rule.
func JudgesOpening(code string) bool {
	return slices.Contains([]string{PositionSize, Concentration, Exposure, StopLoss}, code)
}

// Failed lists the codes of the rules that did not pass.
func Failed(rules []Rule) []string {
	codes := []string{}
	for _, rule := range rules {
		if !rule.Passed {
			codes = append(codes, rule.Code)
		}
	}
	return codes
}

// Percent is an amount's size as a share of equity, or nil without equity. It
// rounds up, so that an amount over a limit never reads as on it.
func Percent(amount, equity decimal.Decimal) *decimal.Decimal {
	if !equity.IsPositive() {
		return nil
	}
	share, rest := amount.Abs().Shift(2).QuoRem(equity, percentPlaces)
	if !rest.IsZero() {
		share = share.Add(decimal.New(1, -percentPlaces))
	}
	return &share
}

const onlyReduces = "The order only reduces a position."

func (c Case) onlyReduces() bool {
	_, opens := c.Order.Split(c.Held)
	return opens.IsZero()
}

func (c Case) share(code, subject string, amount, limit decimal.Decimal) Rule {
	rule := Rule{Code: code, Limit: limit, Actual: Percent(amount, c.Equity), Unit: "percent"}
	switch {
	case c.onlyReduces():
		rule.Passed, rule.Message = true, onlyReduces
	case rule.Actual == nil:
		rule.Message = "The paper account has no equity left."
	default:
		rule.Passed = amount.Shift(2).LessThanOrEqual(limit.Mul(c.Equity))
		rule.Message = fmt.Sprintf("%s %s%% of equity; the limit is %s%%.", subject, rule.Actual, limit)
	}
	return rule
}

func (l Limits) stop(c Case) Rule {
	rule := Rule{Code: StopLoss, Limit: c.Price, Actual: c.Order.Stop, Unit: "price"}
	side := "below"
	if c.Order.Side == paper.Sell {
		side = "above"
	}
	switch {
	case c.onlyReduces():
		rule.Passed, rule.Message = true, onlyReduces
	case c.Order.Protected(c.Price):
		rule.Passed, rule.Message = true, fmt.Sprintf("The stop at %s is %s the price of %s.", c.Order.Stop, side, c.Price)
	case c.Order.Stop != nil:
		rule.Message = fmt.Sprintf("The stop at %s must be %s the price of %s.", c.Order.Stop, side, c.Price)
	case l.RequireStop:
		rule.Message = fmt.Sprintf("The order needs a stop %s the price of %s.", side, c.Price)
	default:
		rule.Passed, rule.Message = true, "The policy asks for no stop."
	}
	return rule
}

func (l Limits) frequency(c Case) Rule {
	nth := c.FillsToday + 1
	return count(DailyFrequency, "count", l.MaxOrdersPerDay, nth, fmt.Sprintf("This would be order %d of the day; the limit is %d.", nth, l.MaxOrdersPerDay))
}

func (l Limits) cooling(c Case) Rule {
	alike := func(symbol string) bool { return paper.Underlying(symbol) == paper.Underlying(c.Order.Symbol) }
	if i := slices.IndexFunc(l.CoolingList, alike); i >= 0 {
		return count(CoolingList, "count", 0, 1, l.CoolingList[i]+" is on the cooling list.")
	}
	return count(CoolingList, "count", 0, 0, c.Order.Symbol+" is not on the cooling list.")
}

func (c Case) restated() Rule {
	message := "No other intent's hold applies."
	if c.HoldSeconds > 0 {
		message = fmt.Sprintf("The same order was held as another intent, and that hold has %d seconds left.", c.HoldSeconds)
	}
	return count(RestatedOrder, "seconds", 0, c.HoldSeconds, message)
}

func count(code, unit string, limit, actual int, message string) Rule {
	return Rule{
		Code: code, Passed: actual <= limit, Limit: decimal.NewFromInt(int64(limit)), Actual: new(decimal.NewFromInt(int64(actual))),
		Unit: unit, Message: message,
	}
}
