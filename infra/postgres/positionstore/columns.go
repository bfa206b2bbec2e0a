// Package positionstore stores fills, lots, positions and marks.
package positionstore

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store implements [position.Store].
type Store struct{}

// reportColumns are a row of fills.
var reportColumns = postgres.Columns[position.Report]{
	postgres.Text("id", func(r *position.Report) *string { return &r.ID }),
	postgres.Text("fill_id", func(r *position.Report) *string { return &r.FillID }),
	postgres.Text("instrument", func(r *position.Report) *string { return &r.Instrument }),
	postgres.Plain("paired_at", "timestamptz", func(r *position.Report) *time.Time { return &r.PairedAt }),
	postgres.Plain("matched", "boolean", func(r *position.Report) *bool { return &r.Matched }),
	postgres.Plain("starts", "boolean", func(r *position.Report) *bool { return &r.Starts }),
	postgres.Plain("voided", "boolean", func(r *position.Report) *bool { return &r.Voided }),
	postgres.Plain("ended", "boolean", func(r *position.Report) *bool { return &r.Ended }),
	postgres.Plain("hearsay", "boolean", func(r *position.Report) *bool { return &r.Hearsay }),
	postgres.Text("import_id", func(r *position.Report) *string { return &r.ImportID }),
	postgres.Plain("as_of", "timestamptz", func(r *position.Report) *time.Time { return &r.AsOf }),
	postgres.Plain("confirmed", "boolean", func(r *position.Report) *bool { return &r.Confirmed }),
	postgres.Text("key", func(r *position.Report) *string { return &r.Key }),
	postgres.Text("ref", func(r *position.Report) *string { return &r.Ref }),
	postgres.Text("serial", func(r *position.Report) *string { return &r.Serial }),
	postgres.Text("order_id", func(r *position.Report) *string { return &r.OrderID }),
	postgres.Plain("fingerprint", "bytea", func(r *position.Report) *[]byte { return &r.Fingerprint }),
	postgres.Text("kind", func(r *position.Report) *lots.Kind { return &r.Kind }),
	postgres.Text("account", func(r *position.Report) *string { return &r.Account }),
	postgres.Text("symbol", func(r *position.Report) *string { return &r.Symbol }),
	postgres.Plain("filled_at", "timestamptz", func(r *position.Report) *time.Time { return &r.At }),
	postgres.Amount("quantity", func(r *position.Report) *decimal.Decimal { return &r.Quantity }),
	postgres.Amount("price", func(r *position.Report) *decimal.Decimal { return &r.Price }),
	postgres.Amount("fee", func(r *position.Report) *decimal.Decimal { return &r.Fee }),
	postgres.Text("effect", func(r *position.Report) *lots.Effect { return &r.Effect }),
	postgres.Text("side", func(r *position.Report) *ledger.Direction { return &r.Side }),
	postgres.Amount("multiplier", func(r *position.Report) *decimal.Decimal { return &r.Multiplier }),
	postgres.Amount("rate", func(r *position.Report) *decimal.Decimal { return &r.Rate }),
	postgres.Plain("inverse", "boolean", func(r *position.Report) *bool { return &r.Inverse }),
	postgres.Plain("pair_rate", "boolean", func(r *position.Report) *bool { return &r.PairRate }),
	postgres.OptionalAmount("stop", func(r *position.Report) **decimal.Decimal { return &r.Stop }),
	postgres.Amount("split_from", func(r *position.Report) *decimal.Decimal { return &r.From }),
	postgres.Amount("split_to", func(r *position.Report) *decimal.Decimal { return &r.To }),
	postgres.Text("new_symbol", func(r *position.Report) *string { return &r.NewSymbol }),
	postgres.Plain("since", "timestamptz", func(r *position.Report) **time.Time { return &r.Since }),
	postgres.OptionalAmount("mark", func(r *position.Report) **decimal.Decimal { return &r.Mark }),
	postgres.Text("strategy", func(r *position.Report) *string { return &r.Strategy }),
	postgres.Text("note", func(r *position.Report) *string { return &r.Note }),
	postgres.Text("tag", func(r *position.Report) *string { return &r.Tag }),
	postgres.Text("decision_id", func(r *position.Report) *string { return &r.DecisionID }),
	postgres.Text("token_id", func(r *position.Report) *string { return &r.TokenID }),
}

// positionColumns are a row of positions, without the figures that are derived for sums.
var positionColumns = postgres.Columns[position.Position]{
	postgres.Text("id", func(p *position.Position) *string { return &p.ID }),
	postgres.Text("instrument", func(p *position.Position) *string { return &p.Symbol }),
	postgres.Text("underlying", func(p *position.Position) *string { return &p.Underlying }),
	postgres.Plain("is_option", "boolean", func(p *position.Position) *bool { return &p.IsOption }),
	postgres.Text("account", func(p *position.Position) *string { return &p.Account }),
	postgres.Text("side", func(p *position.Position) *ledger.Direction { return &p.Side }),
	postgres.Plain("opened_at", "timestamptz", func(p *position.Position) *time.Time { return &p.OpenedAt }),
	postgres.Text("strategy", func(p *position.Position) *string { return &p.Strategy }),
	postgres.Text("note", func(p *position.Position) *string { return &p.Note }),
	postgres.Text("tag", func(p *position.Position) *string { return &p.Tag }),
	postgres.Text("decision_id", func(p *position.Position) *string { return &p.DecisionID }),
	postgres.Text("token_id", func(p *position.Position) *string { return &p.TokenID }),
	postgres.Amount("multiplier", func(p *position.Position) *decimal.Decimal { return &p.Multiplier }),
	postgres.Amount("rate", func(p *position.Position) *decimal.Decimal { return &p.Rate }),
	postgres.Plain("inverse", "boolean", func(p *position.Position) *bool { return &p.Inverse }),
	postgres.Plain("pair_rate", "boolean", func(p *position.Position) *bool { return &p.PairRate }),
	postgres.Amount("size", func(p *position.Position) *decimal.Decimal { return &p.Size }),
	postgres.Amount("cost", func(p *position.Position) *decimal.Decimal { return &p.Cost }),
	postgres.Amount("worth", func(p *position.Position) *decimal.Decimal { return &p.Worth }),
	postgres.Amount("fee", func(p *position.Position) *decimal.Decimal { return &p.Fee }),
	postgres.Amount("carry", func(p *position.Position) *decimal.Decimal { return &p.Carry }),
	postgres.Plain("last_lot", "bigint", func(p *position.Position) *int64 { return &p.LastLot }),
	postgres.Plain("claimed", "bigint", func(p *position.Position) *int64 { return &p.Claimed }),
	postgres.OptionalAmount("first_stop", func(p *position.Position) **decimal.Decimal { return &p.FirstStop }),
	postgres.OptionalAmount("stop", func(p *position.Position) **decimal.Decimal { return &p.Stop }),
	postgres.Plain("stop_moved_at", "timestamptz", func(p *position.Position) *time.Time { return &p.StopMovedAt }),
	postgres.Amount("mark", func(p *position.Position) *decimal.Decimal { return &p.Mark }),
	postgres.Plain("marked_at", "timestamptz", func(p *position.Position) *time.Time { return &p.MarkedAt }),
	postgres.Text("mark_source", func(p *position.Position) *position.MarkSource { return &p.MarkSource }),
}

// lotColumns are a row of lots.
var lotColumns = postgres.Columns[position.Lot]{
	postgres.Text("position_id", func(l *position.Lot) *string { return &l.PositionID }),
	postgres.Plain("number", "bigint", func(l *position.Lot) *int64 { return &l.Number }),
	postgres.Text("fill_id", func(l *position.Lot) *string { return &l.Key }),
	postgres.Plain("opened_at", "timestamptz", func(l *position.Lot) *time.Time { return &l.At }),
	postgres.Amount("size", func(l *position.Lot) *decimal.Decimal { return &l.Size }),
	postgres.Amount("cost", func(l *position.Lot) *decimal.Decimal { return &l.Cost }),
	postgres.Amount("worth", func(l *position.Lot) *decimal.Decimal { return &l.Worth }),
	postgres.Amount("fee", func(l *position.Lot) *decimal.Decimal { return &l.Fee }),
	postgres.Text("strategy", func(l *position.Lot) *string { return &l.Strategy }),
	postgres.Text("note", func(l *position.Lot) *string { return &l.Note }),
	postgres.Text("tag", func(l *position.Lot) *string { return &l.Tag }),
	postgres.Text("decision_id", func(l *position.Lot) *string { return &l.DecisionID }),
	postgres.Text("token_id", func(l *position.Lot) *string { return &l.TokenID }),
	postgres.Plain("confirmed", "boolean", func(l *position.Lot) *bool { return &l.Confirmed }),
}

// markColumns are a row of marks, and what a query of any other mark gives.
var markColumns = postgres.Columns[position.Mark]{
	postgres.Text("instrument", func(m *position.Mark) *string { return &m.Instrument }),
	postgres.Amount("price", func(m *position.Mark) *decimal.Decimal { return &m.Price }),
	postgres.Plain("marked_at", "timestamptz", func(m *position.Mark) *time.Time { return &m.At }),
	postgres.Text("source", func(m *position.Mark) *position.MarkSource { return &m.Source }),
	postgres.Text("token_id", func(m *position.Mark) *string { return &m.TokenID }),
}
