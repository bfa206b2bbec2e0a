package sentence

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

// fractionPlaces keeps a third far finer than any quantity.
const fractionPlaces = 20

var (
	smallNumbers = map[string]int64{
		"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
		"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17, "eighteen": 18, "nineteen": 19,
		"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "eighty": 80, "ninety": 90,
	}
	scales = map[string]int64{"dozen": 12, "hundred": 100, "thousand": 1e3, "grand": 1e3, "million": 1e6, "billion": 1e9}
	// suffixes count only when glued to a numeral, since K and M are tickers too.
	suffixes     = map[string]int64{"k": 1e3, "m": 1e6}
	denominators = map[string]int64{"half": 2, "third": 3, "thirds": 3, "quarter": 4, "quarters": 4, "fifth": 5, "fifths": 5, "tenth": 10, "tenths": 10}

	plainNumeral = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?$`)
	ratio        = regexp.MustCompile(`^(\d+)/([1-9]\d*)$`)
	// Much of the world writes five thousand as 5.000.
	pointedThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
)

type number struct {
	value decimal.Decimal
	// fraction is a part of something, as in "a third" or 1/3.
	fraction bool
	// slang is 5k, which people say of money without naming it.
	slang bool
}

// number reads a number in digits or words. If none comes next, it returns nil, nil and does not advance.
func (c *cursor) number() (*number, *Question) {
	var n number
	switch first := c.peek(); {
	case first.numeral():
		c.at++
		if parts := ratio.FindStringSubmatch(first.word); parts != nil {
			return &number{value: decimal.RequireFromString(parts[1]).DivRound(decimal.RequireFromString(parts[2]), fractionPlaces), fraction: true}, nil
		}
		if !plainNumeral.MatchString(first.word) || pointedThousands.MatchString(first.word) {
			return nil, Ask(UnclearAmount, "Which number is %q? Write it with a point only for decimals, as in 1,500 or 1.5.", first.text)
		}
		n.value = decimal.RequireFromString(strings.ReplaceAll(first.word, ",", ""))
		if scale, ok := suffixes[c.peek().word]; ok && c.peek().glued {
			c.at++
			return &number{value: n.value.Mul(decimal.NewFromInt(scale)), slang: true}, nil
		}
	case c.sees("half", "quarter"):
		n.value = decimal.NewFromInt(1)
	default:
		whole, ok := c.wholeInWords()
		if !ok {
			return nil, nil
		}
		n.value = decimal.NewFromInt(whole).Add(c.decimalsInWords())
	}
	c.finish(&n)
	n.slang = c.after("grand")
	return &n, nil
}

// finish reads what may follow a count: "and a half", "thirds", "of a million".
func (c *cursor) finish(n *number) {
	if denominator, ok := denominators[c.peek().word]; ok {
		c.at++
		n.value, n.fraction = n.value.DivRound(decimal.NewFromInt(denominator), fractionPlaces), true
	} else if n.value.LessThan(decimal.NewFromInt(100)) && c.take("and a half") {
		n.value = n.value.Add(decimal.New(5, -1))
	}
	ahead := *c
	if n.fraction {
		ahead.take("a", "of a")
	}
	if scale, ok := scales[ahead.peek().word]; ok {
		c.at = ahead.at + 1
		n.value, n.fraction = n.value.Mul(decimal.NewFromInt(scale)), false
	}
}

// wholeInWords reads up to 999,999 as it is properly said, so "two fifty" is a 2 and then a 50.
func (c *cursor) wholeInWords() (int64, bool) {
	total, ok := c.hundreds()
	if !ok || !c.take("thousand") {
		return total, ok
	}
	ahead := *c
	joined := ahead.take("and")
	// "Two thousand five" may be 2,005 or 2,500.
	if rest, ok := ahead.hundreds(); ok && rest < 1000 && (joined || rest >= 10) && !ahead.after("a", "an") {
		*c = ahead
		return total*1000 + rest, true
	}
	return total * 1000, true
}

func (c *cursor) hundreds() (int64, bool) {
	total, ok := c.tens()
	if !ok && c.take("a", "an") {
		total, ok = 1, true
	}
	if !ok || !c.take("hundred") {
		return total, ok
	}
	ahead := *c
	ahead.take("and")
	if rest, ok := ahead.tens(); ok {
		*c = ahead
		return total*100 + rest, true
	}
	return total * 100, true
}

func (c *cursor) tens() (int64, bool) {
	total, ok := smallNumbers[c.peek().word]
	if !ok {
		return 0, false
	}
	c.at++
	if ones := smallNumbers[c.peek().word]; total >= 20 && ones > 0 && ones < 10 {
		c.at++
		total += ones
	}
	return total, true
}

// decimalsInWords reads "point two five".
func (c *cursor) decimalsInWords() decimal.Decimal {
	var sum decimal.Decimal
	ahead := *c
	if !ahead.take("point") {
		return sum
	}
	for place := int32(-1); ; place-- {
		digit, ok := smallNumbers[ahead.peek().word]
		if !ok || digit > 9 {
			return sum
		}
		ahead.at++
		sum, *c = sum.Add(decimal.New(digit, place)), ahead
	}
}

// after reports whether one of the words was the last to be read.
func (c *cursor) after(words ...string) bool {
	behind := cursor{tokens: c.tokens, at: c.at - 1}
	return c.at > 0 && behind.sees(words...)
}
