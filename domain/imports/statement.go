package imports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/memory"
)

// Reader reads a platform's file. Its error is [Questions], or else says why the file is refused.
type Reader interface {
	Read(ctx context.Context, file []byte, options Options) (*Statement, error)
}

// Statement is what one file says. Its trades and fills are all in its one currency.
type Statement struct {
	Format   string
	Currency string
	// Foreign means that Currency is not the book's, so the file can be previewed and not added.
	Foreign    bool
	Provenance memory.Provenance
	Zone       ZoneUsed

	Trades []Trade
	// Fills are in the order that they happened.
	Fills []Fill
	// Open is what the file itself lists as still open.
	Open  []Position
	Plans []Plan

	Skipped  []Skipped
	Warnings []string
	// Checks compare the file's own totals with what was read.
	Checks []Check
	// Optional questions do not stop the import. Each has a warning that says what happens without its answer.
	Optional []Question
}

// ZoneUsed is the zone that a file's times were read in, and why.
type ZoneUsed struct {
	// Location is nil when Source is [ZoneOfFile].
	Location *time.Location
	Source   ZoneSource
}

// ZoneSource is where a zone came from.
type ZoneSource string

// The sources.
const (
	ZoneOfFile ZoneSource = "file"
	ZoneGiven  ZoneSource = "given"
	ZoneOfBook ZoneSource = "book"
)

// Trade is a closed trade. Its P&L is net, and ExitAt or else Timestamp is set.
// Fees is nil, and a price zero, when the file does not give it.
type Trade struct {
	Key string
	// Ref is the platform's id, where that is unique in the account.
	Ref string
	// Line is where the file closes it. It is 0 if a fill of an earlier file does.
	Line     int
	Currency string
	memory.Facts
}

// Effect is what a fill may do to a position.
type Effect string

// The effects.
const (
	// Either closes what is held on the other side, and opens with the rest.
	Either Effect = ""
	// Opens never closes, so a hedged account holds both sides.
	Opens Effect = "opens"
	// Closes never opens. What it has no lot for was opened before the first file.
	Closes Effect = "closes"
	// Reverses is known to close something. It opens with the rest only if it found a lot to close.
	Reverses Effect = "reverses"
)

// Fill is one execution. A store keeps all of it but Line and Realized.
type Fill struct {
	Key  string
	Ref  string
	Line int
	// Fills pair only within one Account, Symbol and Currency.
	Account, Symbol, Currency string
	At                        time.Time
	// Quantity is negative for a sale, and never zero.
	Quantity decimal.Decimal
	Price    decimal.Decimal
	// Multiplier is what a move of 1 in the price is worth for a quantity of 1.
	Multiplier decimal.Decimal
	// Fee is a cost, so a rebate is negative.
	Fee            decimal.Decimal
	Effect         Effect
	Strategy, Note string
	// Realized is the net P&L that the platform says the fill closed, first in, first out.
	Realized *decimal.Decimal
}

// Position is something still open. A short's quantity is negative.
type Position struct {
	Symbol   string
	Quantity decimal.Decimal
}

// Plan is a trading plan of a tradememory-protocol database.
type Plan struct {
	Key, Ref string
	Line     int
	// Condition and Action are JSON objects. Nothing has checked that Condition can be evaluated.
	TriggerType, Condition, Action string
	Reasoning                      string
	// Status is active, triggered, expired or cancelled.
	Status                 string
	Priority               decimal.Decimal
	CreatedAt              time.Time
	ExpiresAt, TriggeredAt *time.Time
}

// Skipped is a row that gave no trade, or a run of such rows.
type Skipped struct {
	Line     int    `json:"line" doc:"The line of a text file, the row of a sheet, or the record of JSON or a database."`
	LastLine int    `json:"last_line,omitempty" doc:"Present when a run of rows is skipped for one reason."`
	Reason   string `json:"reason"`
}

func (s Skipped) String() string {
	if s.LastLine > 0 {
		return fmt.Sprintf("lines %d to %d: %s", s.Line, s.LastLine, s.Reason)
	}
	return fmt.Sprintf("line %d: %s", s.Line, s.Reason)
}

// Check compares one of a file's own totals with what was read.
type Check struct {
	Name          string
	Stated, Found decimal.Decimal
	// Tolerance allows for the file's rounding.
	Tolerance decimal.Decimal
}

// Agrees reports whether the two are equal within the tolerance.
func (c Check) Agrees() bool { return c.Stated.Sub(c.Found).Abs().LessThanOrEqual(c.Tolerance) }

// Symbols lists the symbols of the fills, sorted.
func (s *Statement) Symbols() []string {
	seen := map[string]bool{}
	var symbols []string
	for i := range s.Fills {
		if symbol := s.Fills[i].Symbol; !seen[symbol] {
			seen[symbol] = true
			symbols = append(symbols, symbol)
		}
	}
	slices.Sort(symbols)
	return symbols
}
