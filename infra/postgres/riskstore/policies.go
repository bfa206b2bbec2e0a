// Package riskstore stores policies, and the orders that were judged by them.
package riskstore

import (
	"context"
	"encoding/json"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Policies is a [risk.PolicyStore].
type Policies struct{}

// settings is the JSON of a row's limits. It has the fields of [risk.Limits], so a new setting does not compile until it is stored.
type settings struct {
	MaxPositionPct     decimal.Decimal  `json:"max_position_pct"`
	MaxSymbolPct       decimal.Decimal  `json:"max_symbol_pct"`
	MaxExposurePct     decimal.Decimal  `json:"max_exposure_pct"`
	RequireStop        bool             `json:"require_stop"`
	MaxOrdersPerDay    int              `json:"max_orders_per_day"`
	CoolingList        []string         `json:"cooling_list"`
	MaxTradeRiskPct    decimal.Decimal  `json:"max_trade_risk_pct"`
	MaxOpenRiskPct     decimal.Decimal  `json:"max_open_risk_pct"`
	MaxDailyLoss       *decimal.Decimal `json:"max_daily_loss"`
	DayStartsAt        string           `json:"day_starts_at"`
	DayTimezone        string           `json:"day_timezone"`
	MaxLoss            *decimal.Decimal `json:"max_loss"`
	MaxLossBasis       risk.Basis       `json:"max_loss_basis"`
	FloorStopsAtStart  bool             `json:"floor_stops_at_start"`
	MaxOrderValue      *decimal.Decimal `json:"max_order_value"`
	ApprovalValue      *decimal.Decimal `json:"approval_value"`
	AllowedSymbols     []string         `json:"allowed_symbols"`
	AllowedStrategies  []string         `json:"allowed_strategies"`
	MaxOrdersPerMinute int              `json:"max_orders_per_minute"`
	PriceBandPct       decimal.Decimal  `json:"price_band_pct"`
	AssumedStopPct     decimal.Decimal  `json:"assumed_stop_pct"`
	BlockedHours       []int            `json:"blocked_hours"`
	PauseAfterLosses   risk.LossPause   `json:"pause_after_losses"`
	MaxSizeAfterLosses risk.LossCap     `json:"max_size_after_losses"`
	HaltAfterDefied    int              `json:"halt_after_defied"`
}

const policyColumns = "version, settings, set_at, actor_kind, member_id, reason"

// scanPolicy reads a policy's row. A setting that was added after the row was written gets its default.
func scanPolicy(row postgres.Scanner) (p risk.Policy, err error) {
	var document []byte
	if err := row.Scan(&p.Version, &document, &p.SetAt, &p.ActorKind, &p.MemberID, &p.Reason); err != nil {
		return p, err
	}
	stored := settings(risk.Default())
	err = json.Unmarshal(document, &stored)
	p.Limits, p.SetAt = risk.Limits(stored), p.SetAt.UTC()
	return p, err
}

// AddPolicy stores a new version.
func (Policies) AddPolicy(ctx context.Context, bookID string, p risk.Policy) error {
	document, err := json.Marshal(settings(p.Limits))
	if err != nil {
		return err
	}
	postgres.Later(ctx, "INSERT INTO policies (book_id, "+policyColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7)",
		bookID, p.Version, document, p.SetAt, p.ActorKind, p.MemberID, p.Reason)
	return nil
}

// Policies lists a book's stored versions, newest first.
func (Policies) Policies(ctx context.Context, bookID string, before *int, limit int) func() ([]risk.Policy, error) {
	var versions []risk.Policy
	postgres.FindAllLater(ctx, &versions, scanPolicy,
		"SELECT "+policyColumns+" FROM policies WHERE book_id = $1 AND version < coalesce($2::bigint, 1e18::bigint) ORDER BY version DESC LIMIT $3", bookID, before, limit)
	answered := postgres.Await(ctx)
	return func() ([]risk.Policy, error) {
		err := answered()
		return versions, err
	}
}
