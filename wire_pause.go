package main

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres"
)

type pauseFlags struct {
	DemoCooldown time.Duration `env:"BALLAST_DEMO_COOLDOWN" placeholder:"70s" help:"Shorten new cooldowns from 20 minutes, for a demonstration. Each event records it."`
}

func (f pauseFlags) checkDemoCooldown() error {
	if f.DemoCooldown != 0 && (f.DemoCooldown < time.Second || f.DemoCooldown > pause.CooldownLength) {
		return fmt.Errorf("--demo-cooldown must be from 1s to 20m; got %s", f.DemoCooldown)
	}
	return nil
}

// wirePause returns the ledger that a book's settings bear on: its trades and its paper account.
func (a *app) wirePause(memories *memory.Service) team.Ledger {
	service := &pause.Service{
		Store: postgres.Pause{}, Timers: a.redis, Trades: memories, History: postgres.Chain{}, Logger: a.logger, DemoCooldown: a.demoCooldown,
	}
	service.Register(a.runner)
	return withPaper{Ledger: memories, paper: service, clock: a.clock}
}

type withPaper struct {
	team.Ledger
	paper *pause.Service
	clock op.Clock
}

func (l withPaper) IsEmpty(ctx context.Context, book op.Book) (bool, error) {
	if empty, err := l.Ledger.IsEmpty(ctx, book); err != nil || !empty {
		return false, err
	}
	return l.paper.IsEmpty(ctx, book, l.clock.Now())
}
