package main

import (
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/statement"
)

func (a *app) wireImports(memories *memory.Service, plans *plan.Service) {
	intake.NewService(intake.Ports{
		Reader: statement.Reader{}, Store: postgres.Imports{}, Trades: postgres.Memory{}, History: postgres.Chain{}, Memory: memories, Plans: plans,
	}).Register(a.runner)
}
