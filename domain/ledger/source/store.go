package source

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Store holds the reports of the open transaction's team, and writes its trades in bulk.
// A write may be sent later: its failure then fails the transaction.
type Store interface {
	// Find sends the query with the transaction's next round trip. The function that it returns waits for the answer.
	Find(ctx context.Context, bookID string, query Query) func() (Found, error)
	// Trades returns those that exist, voided or not.
	Trades(ctx context.Context, bookID string, ids []string) ([]ledger.Trade, error)
	// KeysFrom returns the keys that start with any of the prefixes, and perhaps others.
	KeysFrom(ctx context.Context, bookID string, prefixes []string) ([]string, error)
	// Alone returns the ids of the latest trades that stand alone and closed in a period, the latest first.
	Alone(ctx context.Context, bookID string, query AloneQuery) ([]string, error)
	// FirstClaim is about when the earliest claimed trade closed, or nil if there is none.
	FirstClaim(ctx context.Context, bookID string) (*time.Time, error)
	SaveReports(ctx context.Context, bookID string, added, changed, dropped []*Stored) error

	// AddTrades does not need the book's lock, so the book's other writers go on meanwhile.
	AddTrades(ctx context.Context, bookID string, trades []ledger.Trade) error
	// LogTrades gives the added trades their place in the book's stream of changes. It must follow AddTrades, under the book's lock.
	LogTrades(ctx context.Context, bookID string, trades []ledger.Trade)
	// UpdateTrades needs the book's lock.
	UpdateTrades(ctx context.Context, bookID string, trades []ledger.Trade) error
	AddPages(ctx context.Context, bookID, batchID string, pages []audit.Page) error
	// Analyze refreshes the database's statistics, after a book has gained many trades.
	Analyze(ctx context.Context) error
}

// Query chooses the entries that have any of these. An entry is found with all of its reports.
type Query struct {
	Keys, Sources, MatchIDs, TradeIDs []string
	// Refs finds only entries of the Rivals' ranks.
	Refs   []string
	Rivals []Rank
	// Symbols finds the entries whose lifetimes overlap the period: those of the Ranks, if any are given.
	Symbols []string
	Ranks   []Rank
	Period  Period
}

// Found answers a [Query].
type Found struct {
	// Reports may have one twice. Those that are SameAsTrade have no facts.
	Reports []Stored
	// RivalSymbols are those of the entries that have the Rivals' ranks, and overlap the period.
	RivalSymbols []string
}

// AloneQuery chooses the confirmed trades that nobody claimed, or the claims that nothing confirms.
type AloneQuery struct {
	Confirmed  bool
	Provenance ledger.Provenance
	Period     Period
	Limit      int
}
