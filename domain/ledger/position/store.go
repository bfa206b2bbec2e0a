package position

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// Pending is the result of a read that has been queued. The first one that is called sends them all, in one round trip.
type Pending[T any] func() (T, error)

// Set is the fills that may pair with each other.
type Set struct {
	BookID     string
	Provenance ledger.Provenance
}

// Store holds the fills and positions of the open transaction's team.
type Store interface {
	ReportStore
	PositionStore
	// Save writes a plan's rows. It may be sent later: its failure then fails the transaction.
	Save(ctx context.Context, set Set, rows Rows) error
	// Stamp returns a value that changes whenever any rename changes, or any of the instruments' reports, positions or marks.
	// It ignores the rows of the import importID.
	Stamp(ctx context.Context, set Set, instruments []string, importID string) (string, error)
	// Accept takes a report's fill out of [ReportStore.OpenClaims]. It may be sent later, as Save may.
	Accept(ctx context.Context, set Set, report *Report)
	// Rekey gives the reports of trades that an earlier release paired their present keys.
	Rekey(ctx context.Context, bookID string, keys map[string]string) error
}

// ReportStore reads reports.
type ReportStore interface {
	// Claims returns the book's claims that have these keys, voided or not.
	Claims(ctx context.Context, bookID string, keys []string) Pending[[]*Report]
	// Rows returns the instruments' rows of files whose keys start with one of these, and perhaps others.
	Rows(ctx context.Context, set Set, instruments, prefixes []string) Pending[[]*Report]
	// Unmatched returns the unvoided executions that are not matched: the rows of files and feeds if rows is true, and
	// otherwise the claims.
	Unmatched(ctx context.Context, set Set, rows bool, near Near) Pending[[]*Report]
	// Delivered returns the reports of the book's feeds that have these keys.
	Delivered(ctx context.Context, bookID string, keys []string) Pending[[]*Report]
	// Unshared returns unvoided executions. If feeds is true, they are those of feeds that no statement has.
	// Otherwise they are those of files that no feed has.
	Unshared(ctx context.Context, set Set, feeds bool, near Near) Pending[[]*Report]
	// WithHearsay lists the instruments that have a report which is hearsay.
	WithHearsay(ctx context.Context, set Set) Pending[[]string]
	// Executions returns the instruments' reports of executions from one time to another, both included.
	Executions(ctx context.Context, set Set, instruments []string, from, to time.Time) Pending[[]*Report]
	// Entries is as Executions, for the reports that are not executions, stops, holdings or renames.
	Entries(ctx context.Context, set Set, instruments []string, from, to time.Time) Pending[[]*Report]
	// Last returns the latest standing report of each instrument, other than a stop.
	Last(ctx context.Context, set Set, instruments []string) Pending[[]*Report]
	// LastMoves returns the latest standing move of a stop in each instrument.
	LastMoves(ctx context.Context, set Set, instruments []string) Pending[[]*Report]
	// Renames returns every report of that kind.
	Renames(ctx context.Context, set Set) Pending[[]*Report]
	// Since returns each instrument's reports, from the last that Starts before the given time.
	Since(ctx context.Context, set Set, from map[string]time.Time) Pending[[]*Report]
	// Find returns a report of the fill that has this id, or this fill_id of an agent's, and its provenance. It is nil if there is none.
	Find(ctx context.Context, bookID, id string) (*Report, ledger.Provenance, error)
	// Spellings lists the symbols of a book's reports: those of one import, or all if its id is empty.
	Spellings(ctx context.Context, bookID, importID string) Pending[[]Spelling]
	// Listed returns the reports of holdings, each with the symbols of the statements' later trades that have its entry.
	Listed(ctx context.Context, set Set) Pending[[]Listing]
	// ClosedClaims returns the unconfirmed lots' fills that have the entry of a confirmed trade, each with those trades' symbols.
	ClosedClaims(ctx context.Context, set Set) Pending[[]Listing]
	// OpenClaims returns up to limit claims that are still open or are hearsay, and neither confirmed nor accepted, from before an id, the latest first.
	OpenClaims(ctx context.Context, set Set, from, to *time.Time, before *string, limit int) Pending[[]*Report]
}

// Near narrows a search to the reports that could be the same fills as some others.
type Near struct {
	Instruments []string
	// From and To bound the search.
	From, To time.Time
	// If Quantities is set, a report must also have one of them or of Refs, or lie from CloseFrom to CloseTo.
	Quantities         []decimal.Decimal
	Refs               []string
	CloseFrom, CloseTo time.Time
}

// Spelling is a symbol as some reports have it, and the instrument that they are filed under.
type Spelling struct {
	Provenance                    ledger.Provenance
	Symbol, NewSymbol, Instrument string
}

// Listing is a report of a holding, or a claim that is open. ClosedAs has the symbols of the trades that may have closed it.
type Listing struct {
	ID, Instrument string
	Ended          bool
	ClosedAs       []string
}

// PositionStore reads positions and marks.
type PositionStore interface {
	// Positions returns those whose instrument or underlying has the name, or all if it is empty, the oldest first.
	Positions(ctx context.Context, set Set, name string) Pending[[]Position]
	// InAccount returns an account's positions.
	InAccount(ctx context.Context, set Set, account string) Pending[[]Position]
	// Holdings returns the instruments' positions, each with up to so many of its oldest lots.
	Holdings(ctx context.Context, set Set, instruments []string, lots int) Pending[[]Position]
	// Totals has the risk of the positions with no stop too, unless assumedPct is zero.
	Totals(ctx context.Context, set Set, assumedPct decimal.Decimal) Pending[Totals]
	// Posted returns the latest mark that was posted for each instrument.
	Posted(ctx context.Context, set Set, instruments []string) Pending[[]Mark]
	// Marks returns an instrument's marks from each source but bars.
	Marks(ctx context.Context, set Set, instrument string) Pending[[]Mark]
	// Bars returns the last close of each of the team's series of real bars, under the book's name for its symbol.
	Bars(ctx context.Context, bookID string) Pending[[]Mark]
	// BehindBars returns the positions for which a bar is newer than their mark.
	BehindBars(ctx context.Context, set Set) Pending[[]Position]
}

// Rows are all that a plan writes.
type Rows struct {
	Added, Changed []*Report
	Removed        []string
	// Dropped names the positions to delete with their lots, before Positions are written.
	Dropped   []string
	Positions []*Position
	// UsedUp are the lots to delete, and Lots those to write.
	UsedUp, Lots []Lot
	Marks        []Mark
	// Change is what the totals gain.
	Change Totals
}

// Lot is a lot with the id of its position.
type Lot struct {
	PositionID string
	lots.Lot
}
