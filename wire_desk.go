package main

import (
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// wireDesk comes after wireProof.
func (a *app) wireDesk(memories *memory.Service) {
	service := &desk.Service{
		Links: postgres.Desk{}, Index: postgres.Desk{}, Memory: postgres.Memory{}, States: memories, History: postgres.Chain{}, Prover: a.trail,
	}
	service.Register(a.runner)
}
