package constitutionstore

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type iterationRow struct {
	ID            string
	Name          string
	Blueprint     string
	BlueprintKey  string
	Dimension     string
	Hypothesis    string
	HypothesisKey string
	Status        constitution.Outcome
	Drawdown      *decimal.Decimal
	CodeSHA256    string `gorm:"column:code_sha256"`
	CodeCheck     constitution.CodeCheck
	LessonID      *string
	CreatedAt     time.Time
}

func (iterationRow) TableName() string { return "iterations" }

func (r iterationRow) iteration() constitution.Iteration {
	return constitution.Iteration{
		ID: r.ID, Name: r.Name, Blueprint: r.Blueprint, Dimension: r.Dimension, Hypothesis: r.Hypothesis, Status: r.Status,
		Drawdown: r.Drawdown, CodeSHA256: r.CodeSHA256, CodeCheck: r.CodeCheck, LessonID: postgres.IDOrBlank(r.LessonID), CreatedAt: r.CreatedAt,
	}
}

// AddIteration stores an attempt.
func (Store) AddIteration(ctx context.Context, i constitution.Iteration) error {
	return postgres.Tx(ctx).Create(&iterationRow{
		ID: i.ID, Name: i.Name, Blueprint: i.Blueprint, BlueprintKey: i.BlueprintKey(), Dimension: i.Dimension,
		Hypothesis: i.Hypothesis, HypothesisKey: i.HypothesisKey(), Status: i.Status, Drawdown: i.Drawdown,
		CodeSHA256: i.CodeSHA256, CodeCheck: i.CodeCheck, LessonID: op.OrNull(i.LessonID), CreatedAt: i.CreatedAt,
	}).Error
}

// Iterations lists the matches, newest first.
func (Store) Iterations(ctx context.Context, filter constitution.IterationFilter) ([]constitution.Iteration, error) {
	query := postgres.Tx(ctx).Scopes(postgres.EqualIfSet("blueprint_key", filter.BlueprintKey), postgres.EqualIfSet("hypothesis_key", filter.HypothesisKey),
		postgres.NewestFirst("id", filter.Before, postgres.LimitOrAll(filter.Limit)))
	if filter.Statuses != nil {
		query = query.Where("status IN ?", filter.Statuses)
	}
	var rows []iterationRow
	err := query.Find(&rows).Error
	return postgres.Convert(rows, iterationRow.iteration), err
}

// VerifiedBlueprints lists those with a success, the latest success first, each as it was first spelt.
func (Store) VerifiedBlueprints(ctx context.Context) ([]constitution.Blueprint, error) {
	var blueprints []constitution.Blueprint
	err := postgres.Tx(ctx).Raw(`
		SELECT (array_agg(blueprint ORDER BY id))[1] AS name, (array_agg(status ORDER BY id DESC))[1] AS latest,
		       count(*) FILTER (WHERE status = 'success') AS successes, count(*) AS attempts
		FROM iterations GROUP BY blueprint_key HAVING bool_or(status = 'success')
		ORDER BY max(id) FILTER (WHERE status = 'success') DESC`).Scan(&blueprints).Error
	return blueprints, err
}
