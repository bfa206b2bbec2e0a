package main

import (
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/returns"
	"github.com/ballast-desk/ballast/infra/statement"
)

func (a *app) wireValidation() {
	validation.NewService(validation.Ports{Statements: statement.Reader{}, Columns: returns.Reader{}, Trades: postgres.Memory{}}).Register(a.runner)
}
