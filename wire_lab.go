package main

import (
	"fmt"
	"runtime"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres"
)

const (
	// These turn the limit of calls a second into a team's limits on runs: by default, 2 at once and 200 a day.
	callsPerRunAtOnce, runsADayPerCall = 50, 2
	// modelRuns on a replica at once mostly wait for answers.
	modelRuns = 4
)

type labFlags struct {
	LLMDailyTokens int64 `name:"llm-daily-tokens" env:"BALLAST_LLM_DAILY_TOKENS" default:"1000000" help:"The model's tokens that each team's lab may use in a UTC day."`
}

func (f labFlags) checkDailyTokens() error {
	if f.LLMDailyTokens < 0 {
		return fmt.Errorf("--llm-daily-tokens must be 0 or more; got %d", f.LLMDailyTokens)
	}
	return nil
}

// wireLab gives half the cores to searches in the queue and a quarter to the lab's calls, and at least one to each.
func (a *app) wireLab(lessons *constitution.Service) error {
	queue, err := jobs.NewDispatcher(a.db.Pool(), a.db, a.logger)
	if err != nil {
		return err
	}
	cores := runtime.GOMAXPROCS(0)
	a.lab = lab.NewService(lab.Ports{
		Transactor: a.db, Chain: audit.Chain{Store: postgres.Chain{}}, Clock: a.clock, Logger: a.logger,
		Store: postgres.Lab{}, Log: a.redis, Queue: queue, Market: a.market, Constitution: lessons, Model: a.model,
	}, lab.Limits{
		RunsAtOnce: (a.rateLimit + callsPerRunAtOnce - 1) / callsPerRunAtOnce, RunsADay: a.rateLimit * runsADayPerCall,
		TokensADay: a.dailyTokens, CallCores: max(cores/4, 1),
	})
	a.lab.Register(a.runner)
	a.tasks = append(a.tasks,
		jobs.Task{Name: lab.Search.Task(), Workers: max(cores/2, 1), Run: a.lab.Work},
		jobs.Task{Name: lab.Claude.Task(), Workers: modelRuns, Run: a.lab.Work},
	)
	return nil
}
