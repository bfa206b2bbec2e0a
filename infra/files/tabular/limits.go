package tabular

import (
	"fmt"

	"github.com/ballast-desk/ballast/domain/op"
)

// The limits leave room for a million trades, at two rows each.
const (
	// MaxBytes bounds a file, and each file in an archive.
	MaxBytes = 256 << 20
	// MaxUnpackedBytes bounds all that comes out of archives, workbooks and databases.
	MaxUnpackedBytes = 1 << 30
	MaxRows          = 3_000_000
	MaxCells         = 40_000_000
	// MaxColumns is three times the widest broker's report.
	MaxColumns = 1000

	// maxTables bounds sheets, archive members and kinds of record together.
	maxTables = 10_000
	// maxDepth is deeper than any report nests its elements or values.
	maxDepth = 32
	// maxLine bounds a row of delimited text, and maxToken a tag or a run of text in markup.
	// Their parsers take many times that in memory before they return anything to count.
	maxLine, maxToken = 256 << 10, 1 << 20
)

// allowance limits how many bytes, rows or cells a file may make the reader keep in memory.
type allowance struct {
	unit string
	// ceiling holds for any file, and limit for one of this size.
	used, limit, ceiling int
}

// allowances grow with the size of the file as it was sent, so that a small one is always cheap to read.
type allowances struct{ bytes, rows, cells allowance }

// allowancesFor leaves ample room for real files. The most repetitive one known, MetaTrader's HTML in UTF-16, compresses to
// a 33rd of its size. Uncompressed delimited text can never exceed the allowances for rows or cells.
func allowancesFor(size int) allowances {
	return allowances{
		bytes: allowance{unit: "bytes of text", limit: 4<<20 + 100*size, ceiling: MaxUnpackedBytes},
		rows:  allowance{unit: "rows", limit: 50_000 + size/2, ceiling: MaxRows},
		cells: allowance{unit: "cells", limit: 500_000 + 4*size, ceiling: MaxCells},
	}
}

// spend counts an amount that is about to be kept, and fails if it exceeds the allowance.
func (a *allowance) spend(amount int) error {
	a.used += amount
	switch {
	case a.used <= min(a.limit, a.ceiling):
		return nil
	case a.limit < a.ceiling:
		return &op.Error{Code: op.TooLarge, Field: "file", Message: fmt.Sprintf(
			"the file expands to more than %d %s, which is too many for its size: send the table as plain CSV", a.limit, a.unit)}
	}
	return tooLarge("has more than %d %s", a.ceiling, a.unit)
}

func tooLarge(format string, args ...any) error {
	return &op.Error{Code: op.TooLarge, Field: "file", Message: "the file " + fmt.Sprintf(format, args...) + ": export less at a time"}
}

func tooManyRows() error { return tooLarge("has more than %d rows", MaxRows) }

func tooWide() error { return tooLarge("has more than %d columns", MaxColumns) }

func tooDeep() error { return Refuse("nests its values more than %d deep", maxDepth) }

func tooLongToken() error { return tooLarge("has a tag or a text of more than %d MiB", maxToken>>20) }
