package postgres

import (
	"context"
	"time"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
	"github.com/ballast-desk/ballast/domain/op"
)

// Pause stores policies, intents, preflights and the paper ledger.
type Pause struct{}

var _ pause.Store = Pause{}

// countingDown pages backwards through a column of consecutive numbers.
func countingDown(column string, before *int, limit int) func(*gorm.DB) *gorm.DB {
	return func(query *gorm.DB) *gorm.DB {
		if before != nil {
			query = query.Where(column+" < ?", *before)
		}
		return query.Order(column + " DESC").Limit(limit)
	}
}

type policyRow struct {
	BookID          string
	Version         int
	MaxPositionPct  decimal.Decimal
	MaxSymbolPct    decimal.Decimal
	MaxExposurePct  decimal.Decimal
	RequireStop     bool
	MaxOrdersPerDay int
	CoolingList     []string `gorm:"serializer:json"`
	SetAt           time.Time
	ActorKind       op.ActorKind
	MemberID        string
	Reason          string
}

func (policyRow) TableName() string { return "policies" }

func (r policyRow) policy() pause.Policy {
	return pause.Policy{
		Version: r.Version, SetAt: r.SetAt, ActorKind: r.ActorKind, MemberID: r.MemberID, Reason: r.Reason,
		Limits: policy.Limits{
			MaxPositionPct: r.MaxPositionPct, MaxSymbolPct: r.MaxSymbolPct, MaxExposurePct: r.MaxExposurePct,
			RequireStop: r.RequireStop, MaxOrdersPerDay: r.MaxOrdersPerDay, CoolingList: r.CoolingList,
		},
	}
}

// AddPolicy stores a new version.
func (Pause) AddPolicy(ctx context.Context, bookID string, p pause.Policy) error {
	return tx(ctx).Create(&policyRow{
		BookID: bookID, Version: p.Version, MaxPositionPct: p.MaxPositionPct, MaxSymbolPct: p.MaxSymbolPct, MaxExposurePct: p.MaxExposurePct,
		RequireStop: p.RequireStop, MaxOrdersPerDay: p.MaxOrdersPerDay, CoolingList: append([]string{}, p.CoolingList...),
		SetAt: p.SetAt, ActorKind: p.ActorKind, MemberID: p.MemberID, Reason: p.Reason,
	}).Error
}

// Policies lists a book's stored versions, newest first.
func (Pause) Policies(ctx context.Context, bookID string, before *int, limit int) ([]pause.Policy, error) {
	var rows []policyRow
	err := tx(ctx).Where("book_id = ?", bookID).Scopes(countingDown("version", before, limit)).Find(&rows).Error
	return convert(rows, policyRow.policy), err
}

type preflightRow struct {
	BookID        string
	ID            string
	IntentID      string
	PolicyVersion int
	Rules         []preflightRule `gorm:"serializer:json"`
	Price         decimal.Decimal
	Equity        decimal.Decimal
	Held          decimal.Decimal
	RanAt         time.Time
}

type preflightRule struct {
	Code    string           `json:"code"`
	Passed  bool             `json:"passed"`
	Limit   decimal.Decimal  `json:"limit"`
	Actual  *decimal.Decimal `json:"actual"`
	Unit    string           `json:"unit"`
	Message string           `json:"message"`
}

func (preflightRow) TableName() string { return "preflights" }

// AddPreflight stores a preflight.
func (Pause) AddPreflight(ctx context.Context, bookID string, p pause.Preflight) error {
	return tx(ctx).Create(&preflightRow{
		BookID: bookID, ID: p.ID, IntentID: p.IntentID, PolicyVersion: p.PolicyVersion, Price: p.Price, Equity: p.Equity, Held: p.Held, RanAt: p.RanAt,
		Rules: convert(p.Rules, func(rule policy.Rule) preflightRule { return preflightRule(rule) }),
	}).Error
}

// Preflight finds one of a book's preflights.
func (Pause) Preflight(ctx context.Context, bookID, id string) (pause.Preflight, error) {
	var r preflightRow
	err := tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&r).Error
	return pause.Preflight{
		ID: r.ID, IntentID: r.IntentID, PolicyVersion: r.PolicyVersion, Price: r.Price, Equity: r.Equity, Held: r.Held, RanAt: r.RanAt,
		Rules: convert(r.Rules, func(rule preflightRule) policy.Rule { return policy.Rule(rule) }),
	}, orNotFound(err, "this book has no preflight %q", id)
}
