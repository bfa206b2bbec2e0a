package ledgerstore

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// TradeColumns is a trade's row. Every statement that reads or writes whole trades is built from it.
var TradeColumns = postgres.Columns[ledger.Trade]{
	// The id comes first, so that a row which cannot be read can still be named.
	postgres.Text("id", func(t *ledger.Trade) *string { return &t.ID }),
	postgres.Text("symbol", func(t *ledger.Trade) *string { return &t.Symbol }),
	postgres.Text("direction", func(t *ledger.Trade) *string { return (*string)(&t.Direction) }),
	postgres.Text("strategy", func(t *ledger.Trade) *string { return &t.Strategy }),
	postgres.Text("provenance", func(t *ledger.Trade) *string { return (*string)(&t.Provenance) }),
	postgres.Amount("entry_price", func(t *ledger.Trade) *decimal.Decimal { return &t.EntryPrice }),
	postgres.Amount("exit_price", func(t *ledger.Trade) *decimal.Decimal { return &t.ExitPrice }),
	postgres.Amount("pnl", func(t *ledger.Trade) *decimal.Decimal { return &t.PnL }),
	postgres.OptionalAmount("lot_size", func(t *ledger.Trade) **decimal.Decimal { return &t.LotSize }),
	postgres.OptionalAmount("fees", func(t *ledger.Trade) **decimal.Decimal { return &t.Fees }),
	postgres.OptionalAmount("max_adverse_excursion", func(t *ledger.Trade) **decimal.Decimal { return &t.MaxAdverseExcursion }),
	postgres.Text("position_id", func(t *ledger.Trade) *string { return &t.PositionID }),
	postgres.OptionalAmount("stop_loss", func(t *ledger.Trade) **decimal.Decimal { return &t.StopLoss }),
	postgres.OptionalAmount("risk", func(t *ledger.Trade) **decimal.Decimal { return &t.Risk }),
	postgres.Plain("pnl_r", "float8", func(t *ledger.Trade) **float64 { return &t.PnLR }),
	postgres.Plain("atr_d1", "float8", func(t *ledger.Trade) **float64 { return &t.ATRD1 }),
	postgres.Plain("confidence", "float8", func(t *ledger.Trade) *float64 { return &t.Confidence }),
	postgres.Text("market_context", func(t *ledger.Trade) *string { return &t.MarketContext }),
	postgres.Text("regime", func(t *ledger.Trade) *string { return &t.Regime }),
	postgres.Text("reflection", func(t *ledger.Trade) *string { return &t.Reflection }),
	postgres.TextList("tags", func(t *ledger.Trade) *[]string { return &t.Tags }),
	postgres.Plain("stated_at", "timestamptz", func(t *ledger.Trade) **time.Time { return &t.Timestamp }),
	postgres.Plain("entry_at", "timestamptz", func(t *ledger.Trade) **time.Time { return &t.EntryAt }),
	postgres.Plain("exit_at", "timestamptz", func(t *ledger.Trade) **time.Time { return &t.ExitAt }),
	postgres.Plain("recorded_at", "timestamptz", func(t *ledger.Trade) *time.Time { return &t.RecordedAt }),
	postgres.Plain("corrected", "boolean", func(t *ledger.Trade) *bool { return &t.Corrected }),
	postgres.Plain("voided", "boolean", func(t *ledger.Trade) *bool { return &t.Voided }),
	postgres.Plain("confirmed", "boolean", func(t *ledger.Trade) *bool { return &t.Confirmed }),
	postgres.Plain("hearsay", "boolean", func(t *ledger.Trade) *bool { return &t.Hearsay }),
	postgres.Plain("withheld", "boolean", func(t *ledger.Trade) *bool { return &t.Withheld }),
	postgres.Text("token_id", func(t *ledger.Trade) *string { return &t.TokenID }),
	postgres.Plain("revised", "boolean", func(t *ledger.Trade) *bool { return &t.Revised }),
	postgres.Plain("fingerprint", "bytea", func(t *ledger.Trade) *[]byte { return &t.Fingerprint }),
	postgres.Plain("change_id", "bigint", func(t *ledger.Trade) *int64 { return &t.ChangeID }),
}
