package diagnosis

import (
	"math"
	"strconv"
	"strings"
)

// figure is a number with its sign and unit.
type figure struct {
	value float64
	unit  unit
	whole bool // written without decimals
}

type unit int

const (
	bare    unit = iota
	percent      // value is as written: 62 for 62%
	share        // "18 of 25"; value is the fraction
	money
	other // a duration, a count or a range
)

// shortestWord is the length from which an unknown word after a number is taken
// for prose. A shorter one may be a unit or a coin: 0.6x, 0.6 R, 0.6 SOL.
const shortestWord = 5

// joinFigures makes one token of each number and the signs and units around it.
func joinFigures(ts tokens) tokens {
	var joined tokens
	for i := 0; i < len(ts); i++ {
		if !ts[i].is(number) {
			joined = append(joined, ts[i])
			continue
		}
		t := ts[i]
		var after int
		t.figure, after = readFigure(ts, i)
		i = after - 1

		joined = takeCurrency(joined, &t) // -$5
		switch {
		case endsWithMinus(joined, t):
			joined, t.figure.value = joined[:len(joined)-1], -t.figure.value
		case joined.at(len(joined)-1).text == "+":
			joined = joined[:len(joined)-1]
		case t.figure.unit == bare && yearPattern.MatchString(t.text):
			t.roles = period
		}
		joined = takeCurrency(joined, &t) // $-5
		joined = append(joined, t)
	}
	return joined
}

// takeCurrency moves a currency's symbol from the end of before into a figure.
func takeCurrency(before tokens, t *token) tokens {
	symbol := before.at(len(before) - 1)
	if t.figure.unit != bare || !strings.ContainsAny(symbol.text, "$€£¥₹") {
		return before
	}
	t.figure.unit, t.spaced = money, symbol.spaced
	return before[:len(before)-1]
}

// endsWithMinus tells a minus sign before a number from a list's dash, a hyphen
// and the dash in "Return - 12%".
func endsWithMinus(before tokens, digits token) bool {
	sign, previous := before.at(len(before)-1), before.at(len(before)-2)
	switch {
	case sign.text == "−":
		return true
	case sign.text != "-" || previous.text == "-" && !sign.spaced:
		return false
	case digits.spaced:
		return previous.is(colon) || previous.text == "=" || previous.text == "|"
	}
	hyphen := !sign.spaced && previous.text != "" && isLatin(previous.text[len(previous.text)-1])
	return !hyphen
}

func isLatin(c byte) bool { return 'a' <= c && c <= 'z' }

// readFigure reads the number at i with what follows it, and says where that ends.
func readFigure(ts tokens, i int) (figure, int) {
	digits, next := ts[i].text, i+1
	f := figure{whole: !strings.ContainsAny(digits, ".,")}
	following := ts.at(next)
	switch {
	case following.is(percentUnit):
		f.unit, next = percent, next+1
	case following.is(moneyUnit|ticker) && !ts.at(next+1).is(anyLabel):
		f.unit, next = money, next+1
	case following.is(opening) && ts.at(next+2).is(closing) && ts.at(next+1).is(percentUnit|moneyUnit|otherUnit):
		f.unit, next = bracketed(ts[next+1]), next+3
	case following.is(otherUnit):
		f.unit, next = other, next+1
	case following.roles == 0 && isLatin(following.text[0]) && len(following.text) < shortestWord:
		f.unit = other
	}
	f.value = parseNumber(digits, f.unit == percent)

	joiner, second := ts.at(next), ts.at(next+1)
	if joiner.text == "out" && second.text == "of" {
		next++
		joiner, second = second, ts.at(next+1)
	}
	switch {
	case !second.is(number):
	case (joiner.text == "/" || joiner.text == "of") && f.whole && f.unit != percent && !ts.at(next+2).is(percentUnit):
		if count := parseNumber(second.text, false); count > 0 && f.value <= count {
			return figure{value: f.value / count, unit: share}, next + 2
		}
	case joiner.text == "~" || joiner.text == "-" && joiner.spaced == second.spaced && !yearPattern.MatchString(digits):
		if ts.at(next + 2).is(percentUnit) {
			next++
		}
		return figure{unit: other}, next + 2
	}
	if math.IsNaN(f.value) {
		return figure{unit: other}, next
	}
	if joiner.text == "-" && !joiner.spaced && second.is(separator|sentenceStop) { // a ledger's "12.50-"
		f.value, next = -f.value, next+1
	}
	return f, next
}

// bracketed is the unit in "0.75 (USD)".
func bracketed(t token) unit {
	switch {
	case t.is(percentUnit):
		return percent
	case t.is(moneyUnit):
		return money
	}
	return other
}

// parseNumber reads digits with either decimal mark, or gives NaN. A lone comma
// before three digits parts thousands, except after 0 or in a percent: no
// drawdown is 62,500%.
func parseNumber(digits string, isPercent bool) float64 {
	whole, decimals := digits, ""
	if mark := strings.LastIndexAny(digits, ".,"); mark >= 0 {
		thousands := digits[mark] == ',' && len(digits)-mark == len(",000") && digits[0] != '0' && !isPercent
		if !thousands {
			whole, decimals = digits[:mark], "."+digits[mark+1:]
		}
	}
	value, err := strconv.ParseFloat(groupMarks.Replace(whole)+decimals, 64)
	if err != nil || value > largestFigure {
		return math.NaN()
	}
	return value
}

// largestFigure is beyond any account; a longer number is an id or a hash.
const largestFigure = 1e15

var groupMarks = strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
