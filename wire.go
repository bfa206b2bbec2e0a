package main

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/metrics"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/redis"
	"github.com/ballast-desk/ballast/mcp"
)

// parts are the open connections and the settings that an app is made of.
type parts struct {
	db     *postgres.DB
	redis  *redis.Client
	secret secret
	clock  op.Clock
	logger *slog.Logger
	// model is nil if none is configured.
	model llm.Model
	// dailyTokens is what each team's lab may spend on it.
	dailyTokens int64
	// binanceURL is blank if Binance may not be contacted.
	binanceURL string
	// clientDocuments is nil if no OAuth client's document may be fetched.
	clientDocuments oauth.DocumentFetcher

	publicURL    string
	openSignup   bool
	rateLimit    int
	storageMB    int64
	demoCooldown time.Duration
	proof        proofSettings
	accounts     accountSettings
}

// app is one replica, ready to listen.
type app struct {
	parts
	runner  *op.Runner
	teams   *team.Service
	oauth   *oauth.Service
	market  *market.Service
	lab     *lab.Service
	sweeps  []jobs.Sweep
	tasks   []jobs.Task
	handler http.Handler
	metrics *metrics.Metrics

	// keys sign checkpoints and manifests.
	keys  *audit.Keyring
	trail *trail.Service
}

func wire(p parts) (*app, error) {
	a := &app{parts: p, metrics: p.newMetrics()}
	if err := a.wireDomain(); err != nil {
		return nil, err
	}
	a.metrics.WatchJobs(a.sweeps, a.tasks)
	return a, a.wireSurfaces()
}

func (a *app) wireDomain() error {
	answers, err := postgres.NewAnswers(a.secret.key(answerKeys), keysOf(a.accounts.retired, answerKeys)...)
	if err != nil {
		return err
	}
	limits := a.newLimits()
	a.runner = op.NewRunner(op.Ports{
		Transactor: a.db, Books: postgres.Books{}, Chain: audit.Chain{Store: postgres.Chain{}}, Answers: answers,
		Clock: a.clock, Logger: a.logger, Limits: limits, Observe: a.metrics.ObserveCall,
	})
	limits.Register(a.runner)

	memories := memory.NewService(postgres.Memory{}, postgres.Chain{})
	memories.Register(a.runner)
	ledger := a.wirePause(memories)
	plans := plan.NewService(postgres.Plans{})
	plans.Register(a.runner)
	a.wireImports(memories, plans)
	lessons := constitution.NewService(postgres.Constitution{})
	lessons.Register(a.runner)
	gate.NewService(gate.Ports{Store: postgres.Checks{}, Decisions: postgres.Memory{}, Memory: memories, Plans: plans, Lessons: lessons}).Register(a.runner)
	report.NewService(postgres.Reports{}).Register(a.runner)

	a.sweeps = []jobs.Sweep{
		{Name: "drop_expired", Every: time.Hour, Run: func(ctx context.Context) error { return a.db.DropExpired(ctx, a.clock.Now()) }},
	}
	if err := a.wireAccounts(ledger); err != nil {
		return err
	}
	a.wireOAuth()
	a.wireValidation()
	a.wireMarket()
	if err := a.wireLab(lessons); err != nil {
		return err
	}
	a.wireProof()
	a.wireDesk(memories)
	export.NewService(postgres.Chain{}, a.keys).Register(a.runner)
	return nil
}

func (a *app) wireSurfaces() error {
	e := echo.New()
	e.IPExtractor = clientAddress(a.accounts.proxies)
	e.Use(api.CountStatuses(a.metrics.ObserveRequest), api.Observe(a.logger))
	a.handler = e

	err := api.Mount(e, api.Config{
		Runner: a.runner, Auth: a.teams, PublicURL: a.publicURL, Version: version(),
		Dependencies: []api.Dependency{{Name: "postgres", Ping: a.db.Ping}, {Name: "redis", Ping: a.redis.Ping, Optional: true}},
	})
	if err != nil {
		return err
	}
	api.MountOAuth(e, a.oauth, a.logger)
	console.Mount(e, console.Config{
		Runner: a.runner, Auth: a.teams, PublicURL: a.publicURL, OpenSignup: a.openSignup, Clock: a.clock, Logger: a.logger,
		Chat: a.conversations(), MCP: console.MCP{Handler: e, Path: mcp.Path, Version: version()},
	})
	return mcp.Mount(e, mcp.Config{Runner: a.runner, Auth: a.teams, PublicURL: a.publicURL, Version: version(), Logger: a.logger})
}
