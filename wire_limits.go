package main

import (
	"fmt"
	"runtime"

	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// mostStorageMB is a petabyte, which is far from overflowing as bytes.
const mostStorageMB = 1_000_000_000

type limitFlags struct {
	StorageLimit int64 `env:"BALLAST_STORAGE_LIMIT" placeholder:"MB" help:"What each team may store. Defaults to 100 MB for each call a second of --rate-limit."`
}

func (f limitFlags) checkStorageLimit() error {
	if f.StorageLimit < 0 || f.StorageLimit > mostStorageMB {
		return fmt.Errorf("--storage-limit must be from 1 to %d megabytes, or 0 for the default; got %d", mostStorageMB, f.StorageLimit)
	}
	return nil
}

// limitPolicy leaves out the start of an evolution run, which mostly waits: the lab limits its runs itself.
var limitPolicy = limit.Policy{
	Heavy: []*op.Definition{
		&intake.ImportTrades.Definition, &intake.KeepFile.Definition, &intake.ImportKeptFile.Definition, &intake.VoidImport.Definition,
		&constitution.ImportLessons.Definition, &constitution.ImportBans.Definition,
		&export.Bundle.Definition, &export.Records.Definition, &trail.VerifyAuditChain.Definition,
		&report.ReplayGate.Definition, &validation.ValidateStrategy.Definition, &validation.ValidateFile.Definition,
		&market.Upload.Definition, &market.Fetch.Definition, &lab.Backtest.Definition, &lab.Discover.Definition,
	},
	// The brakes, and what ends or removes something.
	Spared: []*op.Definition{
		&pause.Capture.Definition, &pause.RunPreflight.Definition, &pause.StartCooldown.Definition, &pause.Confirm.Definition,
		&pause.Abandon.Definition, &pause.SetPolicy.Definition, &constitution.AddLesson.Definition,
		&plan.CheckActive.Definition, &plan.Cancel.Definition,
		&lab.Cancel.Definition, &market.Delete.Definition, &intake.VoidImport.Definition,
	},
}

func (a *app) newLimits() *limit.Service {
	limits := limit.Scaled(a.rateLimit, runtime.GOMAXPROCS(0))
	if a.storageMB > 0 {
		limits.StorageBytes = a.storageMB * limit.Megabyte
	}
	return limit.NewService(limit.Ports{Transactor: a.db, Store: postgres.Usage{}, Limiter: a.redis, Clock: a.clock}, limits, limitPolicy)
}
