package postgres

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/imports/intake"
)

const fillColumns = "key, ref, account, symbol, currency, filled_at, quantity, price, multiplier, fee, effect, strategy, note"

func scanImportedFill(rows *sql.Rows) (f imports.Fill, err error) {
	err = rows.Scan(&f.Key, &f.Ref, &f.Account, &f.Symbol, &f.Currency, &f.At, &f.Quantity, &f.Price, &f.Multiplier, &f.Fee, &f.Effect, &f.Strategy, &f.Note)
	return f, err
}

// Fills returns a set's fills in the order that they were stored.
func (Imports) Fills(ctx context.Context, set intake.FillSet) (fills []imports.Fill, err error) {
	query := ofBook(ctx, "import_fills", fillColumns, set.BookID).Where("provenance = ? AND currency = ?", set.Provenance, set.Currency)
	err = eachRow(amongFew(query, "symbol", set.Symbols).Order("ordinal"), scanImportedFill, func(fill imports.Fill) {
		if _, wanted := slices.BinarySearch(set.Symbols, fill.Symbol); wanted {
			fills = append(fills, fill)
		}
	})
	return fills, err
}

// AddFills stores an import's fills in order.
func (Imports) AddFills(ctx context.Context, by intake.Import, fills []imports.Fill) error {
	return insertAll(ctx, "import_fills", by.BookID, []column[imports.Fill]{
		columnOf("import_id", "text", func(*imports.Fill) string { return by.ID }),
		columnOf("provenance", "text", func(*imports.Fill) string { return string(by.Provenance) }),
		columnOf("key", "text", func(f *imports.Fill) string { return f.Key }),
		columnOf("ref", "text", func(f *imports.Fill) string { return f.Ref }),
		columnOf("account", "text", func(f *imports.Fill) string { return f.Account }),
		columnOf("symbol", "text", func(f *imports.Fill) string { return f.Symbol }),
		columnOf("currency", "text", func(f *imports.Fill) string { return f.Currency }),
		columnOf("filled_at", "timestamptz", func(f *imports.Fill) time.Time { return f.At }),
		amountColumn("quantity", func(f *imports.Fill) *decimal.Decimal { return &f.Quantity }),
		amountColumn("price", func(f *imports.Fill) *decimal.Decimal { return &f.Price }),
		amountColumn("multiplier", func(f *imports.Fill) *decimal.Decimal { return &f.Multiplier }),
		amountColumn("fee", func(f *imports.Fill) *decimal.Decimal { return &f.Fee }),
		columnOf("effect", "text", func(f *imports.Fill) string { return string(f.Effect) }),
		columnOf("strategy", "text", func(f *imports.Fill) string { return f.Strategy }),
		columnOf("note", "text", func(f *imports.Fill) string { return f.Note }),
	}, fills, "")
}

// SymbolsOf lists the symbols of an import's fills, in the order of their bytes.
func (Imports) SymbolsOf(ctx context.Context, of intake.Import) (symbols []string, err error) {
	err = tx(ctx).Raw("SELECT DISTINCT symbol FROM import_fills WHERE book_id = ? AND import_id = ? ORDER BY symbol", of.BookID, of.ID).Scan(&symbols).Error
	return symbols, err
}

// DropFills deletes an import's fills.
func (Imports) DropFills(ctx context.Context, of intake.Import) error {
	return tx(ctx).Exec("DELETE FROM import_fills WHERE book_id = ? AND import_id = ?", of.BookID, of.ID).Error
}
