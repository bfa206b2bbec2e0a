package tabular

import (
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
)

// Float is a faster [Numbers.Read] for figures that need not be exact, such as bars' prices. A file can
// have millions of those, so plain digits are parsed without decimal arithmetic.
func (n Numbers) Float(row Row, column int) (value float64, unit string, err error) {
	cell := row.Cell(column)
	whole, fraction, hasFraction := strings.Cut(cell, ".")
	if len(cell) <= maxNumberText && allDigits(whole) && (!hasFraction || allDigits(fraction) && n.Mark(column) == imports.Point) {
		value, err = strconv.ParseFloat(cell, 64)
		return value, "", err
	}
	number, err := n.Read(row, column)
	return number.Value.InexactFloat64(), number.Unit, err
}
