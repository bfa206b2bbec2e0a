// Package catalogstore stores each book's aliases and terms, and finds the symbols that it has used.
package catalogstore

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store stores catalogs.
type Store struct{}

// Symbols lists the spellings of a book's trades and fills, in order.
func (Store) Symbols(ctx context.Context, bookID string) ([]string, error) {
	traded, _, err := postgres.Spellings(ctx, "trades", bookID)
	if err != nil {
		return nil, err
	}
	filled, err := postgres.AllRows(postgres.OfBook(ctx, "fills", "DISTINCT symbol", bookID), postgres.ScanID)
	return slices.Compact(slices.Sorted(slices.Values(append(traded, filled...)))), err
}

// SaveCatalog replaces a book's catalog.
func (Store) SaveCatalog(ctx context.Context, bookID string, catalog *instrument.Catalog) error {
	document, err := json.Marshal(catalog)
	if err != nil {
		return fmt.Errorf("encode the catalog: %w", err)
	}
	postgres.Later(ctx, "UPDATE books SET catalog = $2 WHERE id = $1", bookID, string(document))
	return nil
}
