// Package planstore stores trading plans.
package planstore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Store holds trading plans.
type Store struct{}

type planRow struct {
	ID            string
	BookID        string
	TriggerType   string
	Regime        string
	MinATR        *decimal.Decimal `gorm:"column:atr_d1_min"`
	MaxATR        *decimal.Decimal `gorm:"column:atr_d1_max"`
	PlannedAction string
	Reasoning     string
	Priority      decimal.Decimal
	CreatedAt     time.Time
	ExpiresAt     *time.Time
	TriggeredAt   *time.Time
	CancelledAt   *time.Time
	CancelReason  string
}

func (planRow) TableName() string { return "plans" }

func newPlanRow(p plan.Plan) *planRow {
	return &planRow{
		ID: p.ID, BookID: p.BookID, TriggerType: p.TriggerType, Regime: p.Trigger.Regime, MinATR: p.Trigger.MinATR, MaxATR: p.Trigger.MaxATR,
		PlannedAction: p.Action, Reasoning: p.Reasoning, Priority: p.Priority,
		CreatedAt: p.CreatedAt, ExpiresAt: p.ExpiresAt, TriggeredAt: p.TriggeredAt, CancelledAt: p.CancelledAt, CancelReason: p.CancelReason,
	}
}

func (r planRow) plan() plan.Plan {
	return plan.Plan{
		ID: r.ID, BookID: r.BookID, TriggerType: r.TriggerType, Trigger: plan.Trigger{Regime: r.Regime, MinATR: r.MinATR, MaxATR: r.MaxATR},
		Action: r.PlannedAction, Reasoning: r.Reasoning, Priority: r.Priority,
		CreatedAt: r.CreatedAt, ExpiresAt: r.ExpiresAt, TriggeredAt: r.TriggeredAt, CancelledAt: r.CancelledAt, CancelReason: r.CancelReason,
	}
}

// AddPlan stores a new plan.
func (Store) AddPlan(ctx context.Context, p plan.Plan) error {
	return postgres.Tx(ctx).Create(newPlanRow(p)).Error
}

// SavePlan stores that a plan triggered or was cancelled.
func (Store) SavePlan(ctx context.Context, p plan.Plan) error {
	return postgres.Tx(ctx).Select("triggered_at", "cancelled_at", "cancel_reason").Updates(newPlanRow(p)).Error
}

// PlanByID finds one of a book's plans.
func (Store) PlanByID(ctx context.Context, bookID, id string) (plan.Plan, error) {
	var row planRow
	err := postgres.Tx(ctx).Where("book_id = ? AND id = ?", bookID, id).Take(&row).Error
	return row.plan(), postgres.OrNotFound(err, "this book has no plan %q", id)
}

// Plans lists a book's plans, newest first.
func (Store) Plans(ctx context.Context, filter plan.Filter) ([]plan.Plan, error) {
	const waiting = "triggered_at IS NULL AND cancelled_at IS NULL"
	query := postgres.Tx(ctx).Where("book_id = ?", filter.BookID).Scopes(postgres.NewestFirst("id", filter.Before, filter.Limit))
	switch filter.Status {
	case plan.Active:
		query = query.Where(waiting+" AND (expires_at IS NULL OR expires_at > ?)", filter.Now)
	case plan.Expired:
		query = query.Where(waiting+" AND expires_at <= ?", filter.Now)
	case plan.Triggered:
		query = query.Where("triggered_at IS NOT NULL")
	case plan.Cancelled:
		query = query.Where("cancelled_at IS NOT NULL")
	}
	if filter.TriggeredAfter != nil {
		query = query.Where("triggered_at > ?", filter.TriggeredAfter)
	}
	var rows []planRow
	err := query.Find(&rows).Error
	return postgres.Convert(rows, planRow.plan), err
}
