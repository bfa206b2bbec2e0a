// Package labstore stores bars and the lab's runs.
package labstore

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// Runs stores runs of evolution.
type Runs struct{}

type runRow struct {
	ID          string
	TeamID      string `gorm:"->"`
	ActorKind   op.ActorKind
	MemberID    string
	TokenID     string
	Symbol      string
	Timeframe   bars.Timeframe
	Source      market.Source
	BarsCount   int
	FirstAt     time.Time
	LastAt      time.Time
	Gaps        int
	WarmUpBars  int
	BarsHash    string
	Generator   lab.Generator
	Seed        int64
	Generations int
	Population  int
	FeePct      float64
	SlippagePct float64
	StartedAt   time.Time

	Status      lab.Status
	Revision    int
	Attempt     int
	LeasedUntil time.Time
	CompletedAt *time.Time
	Failure     string
	Warnings    []string    `gorm:"serializer:json"`
	Outcome     lab.Outcome `gorm:"serializer:json"`
	JudgedFrom  *time.Time
}

func (runRow) TableName() string { return "lab_runs" }

func newRunRow(r lab.Run) *runRow {
	row := &runRow{
		ID: r.ID, ActorKind: r.Starter.Kind, MemberID: r.Starter.MemberID, TokenID: r.Starter.TokenID,
		Symbol: r.Bars.Symbol, Timeframe: r.Bars.Timeframe, Source: r.Bars.Source, BarsCount: r.Bars.BarsCount,
		FirstAt: r.Bars.StartDate, LastAt: r.Bars.EndDate, Gaps: r.Bars.Gaps, WarmUpBars: r.Bars.WarmUpBars, BarsHash: r.Bars.BarsHash,
		Generator: r.Generator, Seed: r.Seed, Generations: r.Generations, Population: r.Population,
		FeePct: r.FeePct, SlippagePct: r.SlippagePct, StartedAt: r.StartedAt,
		Status: r.Status, Revision: r.Revision, Attempt: r.Attempt, LeasedUntil: r.LeasedUntil, CompletedAt: r.CompletedAt,
		Failure: r.Failure, Warnings: append([]string{}, r.Warnings...), Outcome: r.Outcome,
	}
	if r.Outcome.Finalists > 0 {
		row.JudgedFrom = &r.Outcome.HoldOut.Start
	}
	return row
}

func (r runRow) run() lab.Run {
	return lab.Run{
		ID: r.ID, Starter: op.Actor{Kind: r.ActorKind, TeamID: r.TeamID, MemberID: r.MemberID, TokenID: r.TokenID},
		Bars: market.Summary{
			Symbol: r.Symbol, Timeframe: r.Timeframe, Source: r.Source, BarsCount: r.BarsCount,
			StartDate: r.FirstAt, EndDate: r.LastAt, Gaps: r.Gaps, WarmUpBars: r.WarmUpBars, BarsHash: r.BarsHash,
		},
		Settings: lab.Settings{
			Generator: r.Generator, Seed: r.Seed, Generations: r.Generations, Population: r.Population,
			Costs: backtest.Costs{FeePct: r.FeePct, SlippagePct: r.SlippagePct},
		},
		StartedAt: r.StartedAt, Status: r.Status, Revision: r.Revision, Attempt: r.Attempt, LeasedUntil: r.LeasedUntil,
		CompletedAt: r.CompletedAt, Failure: r.Failure, Warnings: r.Warnings, Outcome: r.Outcome,
	}
}

// LockRuns makes the team's other new runs wait until the commit.
func (Runs) LockRuns(ctx context.Context) error { return postgres.LockName(ctx, "lab runs") }

// CountRuns counts the team's runs.
func (Runs) CountRuns(ctx context.Context, since time.Time) (counts lab.RunCounts, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT count(*), count(*) FILTER (WHERE status = 'running'), count(*) FILTER (WHERE started_at > ?) FROM lab_runs`, since).
		Row().Scan(&counts.All, &counts.Running, &counts.Recent)
	return counts, err
}

// AddRun stores a new run with its own copy of its bars.
func (Runs) AddRun(ctx context.Context, run lab.Run, series *bars.Series) error {
	if err := postgres.Tx(ctx).Create(newRunRow(run)).Error; err != nil {
		return err
	}
	return postgres.Tx(ctx).Exec(`INSERT INTO lab_run_bars (run_id, bars) VALUES ($1, $2)`, run.ID, packBars(series)).Error
}

// SaveRun stores all that can change about a run.
func (Runs) SaveRun(ctx context.Context, run lab.Run) error {
	return postgres.Tx(ctx).Select("status", "revision", "attempt", "leased_until", "completed_at", "failure", "warnings", "outcome", "judged_from").
		Updates(newRunRow(run)).Error
}

// RunByID finds one of the team's runs.
func (Runs) RunByID(ctx context.Context, id string) (lab.Run, error) {
	return takeRun(postgres.Tx(ctx), id)
}

// LockRun finds a run, and locks it until the commit.
func (Runs) LockRun(ctx context.Context, id string) (lab.Run, error) {
	return takeRun(postgres.Tx(ctx).Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}), id)
}

func takeRun(query *gorm.DB, id string) (lab.Run, error) {
	var row runRow
	err := query.Where("id = ?", id).Take(&row).Error
	return row.run(), postgres.OrNotFound(err, "the team has no run %q", id)
}

// Lease sets when an attempt's lease ends. It reports false if the run has ended or a later attempt has taken over.
func (Runs) Lease(ctx context.Context, id string, attempt int, until time.Time) (held bool, err error) {
	result := postgres.Tx(ctx).Exec(`UPDATE lab_runs SET leased_until = ? WHERE id = ? AND attempt = ? AND status = 'running'`, until, id, attempt)
	return result.RowsAffected > 0, result.Error
}

// Revisions lists the team's runs, newest first.
func (Runs) Revisions(ctx context.Context, before *string, limit int) ([]lab.Revision, error) {
	var revisions []lab.Revision
	err := postgres.Tx(ctx).Table("lab_runs").Select("id AS run_id, revision AS number").Scopes(postgres.NewestFirst("id", before, limit)).Scan(&revisions).Error
	return revisions, err
}

// CountJudged counts the runs whose finalists were tested on any of the symbol's bars in the period.
func (Runs) CountJudged(ctx context.Context, symbol string, period evolve.Period) (n int, err error) {
	err = postgres.Tx(ctx).Raw(`SELECT count(*) FROM lab_runs WHERE symbol = ? AND judged_from < ? AND last_at >= ?`, symbol, period.End, period.Start).Row().Scan(&n)
	return n, err
}
