package imports

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// Reader reads a platform's file. Its error is [Questions], or else says why the file is refused.
type Reader interface {
	Read(ctx context.Context, file []byte, options Options) (*Statement, error)
}

// Statement is what one file says. Its trades and fills are all in its one currency, or in the book's if the two count as one.
type Statement struct {
	Format   string
	Currency string
	// Foreign means that Currency does not count as the book's, so the file can be previewed and not added.
	Foreign    bool
	Provenance ledger.Provenance
	Zone       ZoneUsed

	// CountsRows means that the serials start at 0 or 1, so they are taken for row numbers, which change between exports.
	CountsRows bool
	// ListsExpiries means that the platform writes a row when an option ends.
	ListsExpiries bool

	Trades []Trade
	// Fills are in the order that they happened.
	Fills []Fill
	// Open is what the file lists as still open, row by row. A position with a price may also be a fill of the kind [lots.Held].
	Open  []Position
	Plans []Plan
	// Cash is the deposits and withdrawals that the file lists.
	Cash []Movement
	// Balance is nil unless the file gives the account's.
	Balance *Balance

	Skipped  []Skipped
	Warnings []string
	// Checks compare the file's own totals with what was read.
	Checks []Check
	// Optional questions do not stop the import. Each has a warning that says what happens without its answer.
	Optional []Question
	// Unbought is nil unless the file has unmarked sales of what it never bought.
	Unbought *Doubt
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
	Line int
	// Account is set only where it goes into the key.
	Account, Currency string
	// Serial is from a column such as "id", which may be the user's own id or just the number of the row.
	Serial string
	ledger.Facts
}

// Fill is an entry of the ledger: an execution, funding, an expiry, a split and so on. Its Kind says which.
type Fill = lots.Fill

// Effect is what a fill may do to a position.
type Effect = lots.Effect

// The effects.
const (
	Either   = lots.Either
	Opens    = lots.Opens
	Closes   = lots.Closes
	Reverses = lots.Reverses
)

// Movement is money that was paid in or, if its amount is negative, taken out.
type Movement struct {
	// Ref is the platform's id, if it has one.
	Ref    string
	At     time.Time
	Amount decimal.Decimal
}

// Balance is an account's money before a file's first row and after its last, without open positions.
type Balance struct{ Opening, Closing decimal.Decimal }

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
