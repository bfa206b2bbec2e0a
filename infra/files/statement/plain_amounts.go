package statement

import (
	"fmt"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// amount is the money that a table says a fill came to.
type amount struct {
	// fill is an index into the statement's fills.
	fill    int
	written decimal.Decimal
	// sized means that the row states its multiplier, and pence that its price was in pence.
	sized, pence bool
}

// A fee or a spread that has no column may explain a difference of up to costShare of a fill's worth, plus up to flatFee. A
// difference in the trader's favour may be at most gainShare, and only if the amounts are known to be cash or the platform is known.
var costShare, gainShare, flatFee = decimal.New(2, -2), decimal.New(1, -2), decimal.NewFromInt(15)

// judge checks a table's fills against the amounts that it states for them.
type judge struct {
	*plainFills
	// step is half of the smallest unit that the amounts are written in.
	step decimal.Decimal
	// isCash means that purchases are negative, so the amounts are what moved and not a mere quantity times price.
	isCash bool
}

// verdict compares one amount with its fill.
type verdict struct {
	// worth is quantity times price times multiplier, and extra how much worse the amount is for the trader.
	worth, extra, fee decimal.Decimal
	// slack is what the rounding of the row's figures can account for.
	slack decimal.Decimal
}

func (j *judge) compare(a amount, multiplier decimal.Decimal) verdict {
	fill := &j.out.Fills[a.fill]
	size, paid := fill.Quantity.Abs().Mul(multiplier), a.written.Abs()
	if j.isCash && fill.Quantity.IsNegative() {
		// A sale can cost more in fees than it brings in.
		paid = a.written
	}
	if fill.Inverse {
		// Its amount is in the coin, and only shows the size of a contract.
		return verdict{worth: size, extra: paid.Mul(fill.Price).Sub(size).Abs(), slack: size.Shift(-2)}
	}
	// Trailing zeros may have been dropped, so a price has at least cents, and a fraction of a share six places.
	places := min(fill.Price.Exponent(), -2)
	if a.pence {
		places = min(places, -4)
	}
	v := verdict{worth: size.Mul(fill.Price), fee: fill.Fee, slack: j.step.Add(size.Mul(decimal.New(5, places-1)))}
	if !fill.Quantity.IsInteger() {
		v.slack = v.slack.Add(fill.Price.Mul(multiplier).Mul(decimal.New(5, min(fill.Quantity.Exponent(), -6)-1)))
	}
	v.extra = fill.Direction().Signed(paid.Sub(v.worth))
	return v
}

// exact reports whether the amount is the fill's worth, before or after its fees.
func (v verdict) exact() bool {
	return v.extra.Abs().LessThanOrEqual(v.slack) || v.extra.Sub(v.fee).Abs().LessThanOrEqual(v.slack)
}

// explained reports whether an amount is close enough to its fill's worth that an unlisted fee, or a fee with a
// misread sign, accounts for the rest.
func (j *judge) explained(a amount, v verdict) bool {
	fill := &j.out.Fills[a.fill]
	if exact := v.exact(); exact || fill.Inverse {
		return exact
	}
	most := v.worth.Mul(costShare)
	if !slices.Contains(coins, fill.Currency) {
		most = most.Add(decimal.Min(flatFee, v.worth.Add(v.worth)))
	}
	if v.extra.IsNegative() {
		if most = decimal.Zero; j.isCash || j.mapping.layout.platform != "" {
			most = v.worth.Mul(gainShare)
		}
	}
	return v.extra.Abs().LessThanOrEqual(most.Add(v.fee.Abs()).Add(v.slack))
}

// judgeAmounts makes the fills agree with their amounts, by adjusting first their multipliers and then their fees.
// It asks about any that still differ.
func (f *plainFills) judgeAmounts() {
	if len(f.amounts) == 0 || f.Amounts == imports.Ignore {
		return
	}
	j, places := &judge{plainFills: f}, int32(0)
	bySymbol := map[string][]amount{}
	for _, a := range f.amounts {
		fill := &f.out.Fills[a.fill]
		places, j.isCash = min(places, a.written.Exponent()), j.isCash || a.written.IsNegative() && fill.Quantity.IsPositive()
		bySymbol[fill.Symbol] = append(bySymbol[fill.Symbol], a)
	}
	// Some tables write every amount with a minus.
	j.isCash = j.isCash && !j.allSalesNegative()
	// Digits past the eighth are a binary float's noise.
	j.step = decimal.New(5, max(places, -8)-1)
	for symbol, amounts := range bySymbol {
		if !j.findSize(symbol, amounts) {
			delete(bySymbol, symbol)
		}
	}
	f.amounts = slices.DeleteFunc(f.amounts, func(a amount) bool { return bySymbol[f.out.Fills[a.fill].Symbol] == nil })
	f.applySizes()
	j.findFees(f.executions == len(f.amounts))
}

func (j *judge) allSalesNegative() bool {
	sales := 0
	for _, a := range j.amounts {
		if j.out.Fills[a.fill].Quantity.IsNegative() {
			if sales++; !a.written.IsNegative() {
				return false
			}
		}
	}
	return sales > 0
}

// findSize gives a symbol the multiplier that its amounts imply. It reports false if the amounts cannot be
// used to check the symbol's fills.
func (j *judge) findSize(symbol string, amounts []amount) bool {
	all := func(multiplier decimal.Decimal, test func(amount, verdict) bool) bool {
		return !slices.ContainsFunc(amounts, func(a amount) bool { return !test(a, j.compare(a, multiplier)) })
	}
	exact := func(_ amount, v verdict) bool { return v.exact() }
	of, first := j.instrument(symbol), &j.out.Fills[amounts[0].fill]
	_, unsized := j.contracts.unsized[symbol]

	// Some tables give quantity times price, with no multiplier. That says nothing of a contract's size.
	mere := func(_ amount, v verdict) bool { return v.extra.Abs().LessThanOrEqual(j.step) }
	if !j.isCash && !first.Inverse && (unsized && (of.Kind != instrument.Other || of.Root != "") || !first.Multiplier.Equal(one)) && all(one, mere) {
		inHundreds := !slices.ContainsFunc(amounts, func(a amount) bool { return !j.out.Fills[a.fill].Quantity.Shift(-2).IsInteger() })
		if of.Kind == instrument.Option && inHundreds && !amounts[0].sized {
			j.contracts.found[symbol] = j.multiplier(symbol, true)
		}
		return false
	}
	if amounts[0].sized || !unsized && slices.ContainsFunc(amounts, func(a amount) bool { return j.explained(a, j.compare(a, first.Multiplier)) }) {
		return true
	}
	if given, is := j.givenMultiplier(classOf(of), symbol, true); is {
		j.settleSize(symbol, given)
		return true
	}

	// The largest amount is the least disturbed by fees.
	largest := slices.MaxFunc(amounts, func(a, b amount) int { return a.written.Abs().Cmp(b.written.Abs()) })
	v := j.compare(largest, one)
	paid := largest.written.Abs()
	if first.Inverse {
		paid = paid.Mul(j.out.Fills[largest.fill].Price)
	}
	ratio := paid.Div(v.worth)
	power := decimal.New(1, int32(math.Round(math.Log10(max(ratio.InexactFloat64(), 1e-12)))))
	// A share is mistaken only for an option, a bond or pence. An amount that never varies is more likely a fee or a stake.
	possible := unsized || of.Kind == instrument.Option || of.Kind != instrument.Future && (power.Equal(hundred) || power.Shift(2).Equal(one))
	varies := len(amounts) == 1 || j.isCash || slices.ContainsFunc(amounts, func(a amount) bool { return !a.written.Equal(largest.written) })
	if possible && (varies || first.Inverse) && all(power, j.explained) {
		j.settleSize(symbol, power)
		return true
	}
	if unsized && len(amounts) > 1 {
		net := paid.Sub(j.out.Fills[largest.fill].Direction().Signed(v.fee)).Div(v.worth)
		for _, size := range slices.Concat(roundSizes(ratio), roundSizes(net)) {
			if all(size, exact) {
				j.settleSize(symbol, size)
				return true
			}
		}
	}
	return !unsized
}

// findFees adds to each fill's fee the part of its amount that its worth and fees do not explain. If there is no
// such part, and every fill has an amount (complete), the amounts are recorded as a check of the file.
func (j *judge) findFees(complete bool) {
	verdicts, votesForNet := make([]verdict, len(j.amounts)), 0
	for i, a := range j.amounts {
		v := j.compare(a, j.out.Fills[a.fill].Multiplier)
		gross, net := v.extra.Abs(), v.extra.Sub(v.fee).Abs()
		// A row that is right to the cent outweighs many that are only nearer.
		weight := 1
		if decimal.Min(gross, net).LessThanOrEqual(j.step) {
			weight = 100
		}
		if !v.fee.IsZero() && v.extra.Add(v.fee).Abs().LessThanOrEqual(j.step) && gross.GreaterThan(j.step) {
			// The amount has the fee in it, with the other sign.
			gross, net, weight = one, decimal.Zero, 100
		}
		verdicts[i], votesForNet = v, votesForNet+weight*gross.Cmp(net)
	}
	check := imports.Check{Name: "the amounts of the fills"}
	var doubted imports.Names
	var example string
	stakes := map[string]decimal.Decimal{}
	for i, a := range j.amounts {
		fill, v := &j.out.Fills[a.fill], verdicts[i]
		rest := v.extra
		if votesForNet >= 0 {
			rest = rest.Sub(v.fee)
		}
		complete = complete && rest.Abs().LessThanOrEqual(v.slack) && !fill.Inverse
		check.Stated, check.Tolerance = check.Stated.Add(a.written.Abs()), check.Tolerance.Add(v.slack)
		check.Found = check.Found.Add(a.written.Abs().Sub(fill.Direction().Signed(rest)))
		// A bot's log may repeat the purchase's stake beside its sale, which would turn the whole gain into a fee.
		isStake := !j.isCash && !v.exact() && stakes[fill.Symbol].Equal(a.written)
		stakes[fill.Symbol] = a.written
		switch {
		case (isStake || !j.explained(a, v)) && j.Amounts != imports.Trust:
			if doubted.Add(fill.Symbol); example == "" {
				example = fmt.Sprintf("line %d has %s where they give %s", fill.Line, a.written.Abs(), v.worth.Round(8))
			}
		case rest.Abs().GreaterThan(j.step) && !fill.Inverse:
			fill.Fee = fill.Fee.Add(rest)
		}
	}
	if len(doubted) > 0 {
		j.askOfAmounts(doubted, example)
	} else if complete && len(j.amounts) > 0 {
		j.tableChecks = append(j.tableChecks, check)
	}
}

func (j *judge) askOfAmounts(symbols imports.Names, example string) {
	heading := tabular.Quote(columnName(j.mapping.Header, j.column(imports.RoleValue)))
	j.ask(imports.Question{
		Parameter: imports.AskAmounts,
		Text: fmt.Sprintf("For %s, the column %s does not follow from the quantity and the price: %s. Is it the money that moved, in the same currency? "+
			"Give amounts as trust if it is, or ignore if it is not.", symbols, heading, example),
		Choices: []imports.Choice{
			{Value: string(imports.Trust), Label: "Yes, count the difference as a fee"}, {Value: string(imports.Ignore), Label: "No, go by the prices"},
		},
	})
}
