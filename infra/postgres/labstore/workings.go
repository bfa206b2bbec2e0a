package labstore

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// gravesAtOnce keeps a statement well within Postgres's 65,535 parameters.
const gravesAtOnce = 1000

type graveRow struct {
	RunID        string
	HypothesisID string
	Generation   int
	Finalist     bool
	Cause        evolve.Cause
	Hypothesis   evolve.Hypothesis `gorm:"serializer:json"`
}

func (graveRow) TableName() string { return "lab_graveyard" }

// Bury adds eliminated hypotheses to a run's graveyard.
func (Runs) Bury(ctx context.Context, runID string, eliminated []evolve.Hypothesis) error {
	if len(eliminated) == 0 {
		return nil
	}
	return postgres.Tx(ctx).CreateInBatches(postgres.Convert(eliminated, func(h evolve.Hypothesis) graveRow {
		return graveRow{RunID: runID, HypothesisID: h.ID, Generation: h.Generation, Finalist: h.HoldOut != nil, Cause: h.Cause, Hypothesis: h}
	}), gravesAtOnce).Error
}

// ClearGraveyard removes a run's eliminated hypotheses, before the run starts again.
func (Runs) ClearGraveyard(ctx context.Context, runID string) error {
	return postgres.Tx(ctx).Exec(`DELETE FROM lab_graveyard WHERE run_id = ?`, runID).Error
}

// Graveyard has the finalists first, and then the rest by generation.
func (Runs) Graveyard(ctx context.Context, filter lab.GraveyardFilter) ([]evolve.Hypothesis, error) {
	var rows []graveRow
	err := postgres.Tx(ctx).Where(&graveRow{RunID: filter.RunID, HypothesisID: filter.HypothesisID, Cause: filter.Cause}).
		Order("finalist DESC, generation, hypothesis_id").Offset(filter.Offset).Limit(filter.Limit).Find(&rows).Error
	return postgres.Convert(rows, func(r graveRow) evolve.Hypothesis { return r.Hypothesis }), err
}

// RunBars are the bars of a run that has not ended, with their warm-up.
func (Runs) RunBars(ctx context.Context, run lab.Run) (*bars.Series, error) {
	all := market.Span{End: run.Bars.EndDate.Add(run.Bars.Timeframe.Duration())}
	return readBlocks(postgres.Tx(ctx).Table("lab_run_bars").Where("run_id = ?", run.ID), "run_id", run.Bars.Symbol, run.Bars.Timeframe, all)
}

type proposalRow struct {
	RunID      string
	Generation int
	Model      string
	Tokens     int64
	Patterns   []pattern.Pattern `gorm:"serializer:json"`
	Errors     []string          `gorm:"serializer:json"`
}

func (proposalRow) TableName() string { return "lab_proposals" }

// AddProposal keeps what the model proposed for a run's next generation.
func (Runs) AddProposal(ctx context.Context, runID string, generation int, p lab.Proposal) error {
	// An empty list is stored as [], where nil would be NULL.
	return postgres.Tx(ctx).Create(&proposalRow{
		RunID: runID, Generation: generation, Model: p.Model, Tokens: p.Tokens,
		Patterns: append([]pattern.Pattern{}, p.Patterns...), Errors: append([]string{}, p.Errors...),
	}).Error
}

// Proposals are in order of generation.
func (Runs) Proposals(ctx context.Context, runID string) ([]lab.Proposal, error) {
	var rows []proposalRow
	err := postgres.Tx(ctx).Where("run_id = ?", runID).Order("generation").Find(&rows).Error
	return postgres.Convert(rows, func(r proposalRow) lab.Proposal {
		return lab.Proposal{Model: r.Model, Proposal: evolve.Proposal{Patterns: r.Patterns, Tokens: r.Tokens, Errors: r.Errors}}
	}), err
}

// DropWorkings removes a run's bars and proposals.
func (Runs) DropWorkings(ctx context.Context, runID string) error {
	if err := postgres.Tx(ctx).Exec(`DELETE FROM lab_run_bars WHERE run_id = ?`, runID).Error; err != nil {
		return err
	}
	return postgres.Tx(ctx).Exec(`DELETE FROM lab_proposals WHERE run_id = ?`, runID).Error
}

// Spend adds to a UTC day's tokens, and returns their total.
func (Runs) Spend(ctx context.Context, day time.Time, tokens int64) (total int64, err error) {
	err = postgres.Tx(ctx).Raw(`INSERT INTO lab_spending (day, tokens) VALUES (?::date, ?)
		ON CONFLICT (team_id, day) DO UPDATE SET tokens = lab_spending.tokens + excluded.tokens RETURNING tokens`,
		day.UTC().Format(time.DateOnly), tokens).Row().Scan(&total)
	return total, err
}
