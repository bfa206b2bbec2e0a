package tabular

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxNumberText is longer than any number with its signs and unit.
const maxNumberText = 80

// Number is a cell's number.
type Number struct {
	// Value is as written: 12% is 12.
	Value decimal.Decimal
	// Unit is what stood beside it: %, $, ¥, a code such as EUR or BTC, or nothing.
	Unit string
}

// ParseNumber reads a number with the given decimal mark, and any thousands marks, sign, brackets and unit.
func ParseNumber(cell string, mark imports.DecimalMark) (Number, error) {
	written, ok := splitNumber(cell)
	if !ok {
		return Number{}, fmt.Errorf("%s is not a number", Quote(cell))
	}
	digits, ok := written.digits(mark)
	if !ok {
		return Number{}, fmt.Errorf("%s is not a number with a decimal %s", Quote(cell), mark)
	}
	if written.negative {
		digits = "-" + digits
	}
	amount, err := op.ParseDecimal(digits + written.exponent)
	if err != nil {
		return Number{}, fmt.Errorf("%s is out of range", Quote(cell))
	}
	return Number{Value: amount.Decimal, Unit: written.unit}, nil
}

// IsNumber reports whether a cell is a number with either decimal mark.
func IsNumber(cell string) bool {
	point, comma := readsWith(cell)
	return point || comma
}

// IsMissing reports whether a cell is blank, or has a program's word for no value.
func IsMissing(cell string) bool {
	return IsBlank(cell) || slices.Contains([]string{"nan", "na", "n/a", "#n/a", "null", "none"}, strings.ToLower(cell))
}

// IsBlank reports whether a cell is empty, or has only the dash that reports put for nothing.
func IsBlank(cell string) bool {
	return cell == "" || cell == "-" || cell == "--" || cell == "—" || cell == "–"
}

func readsWith(cell string) (point, comma bool) {
	written, ok := splitNumber(cell)
	if ok {
		_, point = written.digits(imports.Point)
		_, comma = written.digits(imports.Comma)
	}
	return point, comma
}

// writtenNumber is a number split into its digits, exponent, sign and unit.
type writtenNumber struct {
	body, exponent, unit string
	negative             bool
}

var typographicSigns = strings.NewReplacer("−", "-", "–", "-", "’", "'")

func splitNumber(cell string) (n writtenNumber, ok bool) {
	if len(cell) > maxNumberText {
		return n, false
	}
	if !isASCII(cell) {
		cell = typographicSigns.Replace(norm.NFKC.String(cell))
	}
	start := 0
	for start < len(cell) && !isDigit(cell[start]) {
		start++
	}
	if start == len(cell) {
		return n, false
	}
	end := start
	for i := start; i < len(cell) && (isDigit(cell[i]) || strings.IndexByte(".,' ", cell[i]) >= 0); i++ {
		if isDigit(cell[i]) {
			end = i + 1
		}
	}
	if start > 0 && (cell[start-1] == '.' || cell[start-1] == ',') {
		start--
	}
	n.body = cell[start:end]
	before, after := cell[:start], cell[end:]
	if len(after) > 1 && (after[0] == 'e' || after[0] == 'E') {
		if _, err := strconv.Atoi(after[1:]); err == nil {
			n.exponent, after = after, ""
		}
	}
	return n, before == "" && after == "" || n.readSurroundings(before, after)
}

func (n *writtenNumber) readSurroundings(before, after string) bool {
	around := before + after
	bracketed := strings.Count(before, "(") == 1 && strings.Count(after, ")") == 1
	brackets, minuses := strings.Count(around, "(")+strings.Count(around, ")"), strings.Count(around, "-")
	n.negative = bracketed || minuses == 1
	if minuses+strings.Count(around, "+") > 1 || bracketed && brackets != 2 || !bracketed && brackets != 0 {
		return false
	}
	before, after = strings.Trim(before, "()+- "), strings.Trim(after, "()+- ")
	unit := before + after
	switch {
	case before != "" && after != "":
		// As in "$5 CAD".
		n.unit = after
		return before == "$" && IsCurrency(after)
	case currencySigns[unit] != "":
		n.unit = currencySigns[unit]
		return true
	}
	n.unit = unit
	// Any coin's code may follow a number. Shorter words, such as K, M and DR, would change its value.
	isCode := len(after) >= 3 && strings.Trim(after, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	return unit == "" || unit == "%" || unit == "GBp" || isCode || IsCurrency(unit)
}

// digits returns the number with a decimal point and no thousands separators. It
// reports false if the number is not valid with that decimal mark.
func (n writtenNumber) digits(mark imports.DecimalMark) (string, bool) {
	point := "."
	if mark == imports.Comma {
		point = ","
	}
	whole, fraction, hasFraction := strings.Cut(n.body, point)
	if hasFraction && !allDigits(fraction) {
		return "", false
	}
	if whole == "" || allDigits(whole) {
		return strings.Replace(n.body, ",", ".", 1), true
	}
	thousands := string(whole[strings.IndexAny(whole, ".,' ")])
	groups := strings.Split(whole, thousands)
	// 110'165 is how bond prices are written, in 32nds.
	if thousands == "'" && len(groups) == 2 && !hasFraction || n.exponent != "" {
		return "", false
	}
	for i, group := range groups {
		var fits bool
		switch i {
		case 0:
			fits = len(group) <= 3 && !strings.HasPrefix(group, "0")
		case len(groups) - 1:
			fits = len(group) == 3
		default:
			// India groups by two after the first thousand.
			fits = len(group) == 3 || len(group) == 2 && thousands == ","
		}
		if !fits || !allDigits(group) {
			return "", false
		}
	}
	if hasFraction {
		return strings.Join(groups, "") + "." + fraction, true
	}
	return strings.Join(groups, ""), true
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return text != ""
}

// floatText writes a stored float to 15 significant digits, since any more would be binary rounding error.
func floatText(number float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'e', 14, 64), 64)
	return typedNumber(strconv.FormatFloat(rounded, 'f', -1, 64))
}

// typedNumber writes a value that the file stored as a number. It pads 1.234 to 1.2340, so
// that the point cannot later be taken for a thousands separator.
func typedNumber(text string) string {
	if at := len(text) - len(".234"); at > 0 && text[at] == '.' && allDigits(text[at+1:]) {
		return text + "0"
	}
	return text
}
