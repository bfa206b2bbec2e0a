package importstore

import (
	"context"

	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// HeldPlans returns the keys of imported plans.
func (Store) HeldPlans(ctx context.Context, bookID, importID string) (intake.Held, error) {
	query := postgres.OfBook(ctx, "import_plans", "key, plan_id", bookID)
	if importID != "" {
		query = query.Where("import_id = ?", importID)
	}
	return held(query)
}

// HoldPlan stores a plan's key.
func (Store) HoldPlan(ctx context.Context, by intake.Import, key, planID string) error {
	return postgres.Tx(ctx).Exec("INSERT INTO import_plans (book_id, key, import_id, plan_id) VALUES (?, ?, ?, ?)", by.BookID, key, by.ID, planID).Error
}

// ReleasePlan frees a plan's key.
func (Store) ReleasePlan(ctx context.Context, bookID, key string) error {
	return postgres.Tx(ctx).Exec("DELETE FROM import_plans WHERE book_id = ? AND key = ?", bookID, key).Error
}
