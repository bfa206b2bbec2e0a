package app

import (
	"cmp"
	"context"
	"runtime"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/catalog"
	"github.com/ballast-desk/ballast/domain/ledger/habits"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/oauth"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/chat"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/prices"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/review"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/risk/preview"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/files/barfile"
	"github.com/ballast-desk/ballast/infra/files/returns"
	"github.com/ballast-desk/ballast/infra/files/statement"
	"github.com/ballast-desk/ballast/infra/hyperliquid"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/catalogstore"
	"github.com/ballast-desk/ballast/infra/postgres/conductstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/deskstore"
	"github.com/ballast-desk/ballast/infra/postgres/exportstore"
	"github.com/ballast-desk/ballast/infra/postgres/feedstore"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/importstore"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/oauthstore"
	"github.com/ballast-desk/ballast/infra/postgres/pausestore"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/tsa"
)

const (
	// Workers that send mail or ask the model mostly wait for an answer, so their number does not follow the cores.
	mailWorkers, modelWorkers = 2, 4
	// A team's limits on lab runs follow --rate-limit: by default, 2 at once and 200 a day.
	callsPerRunAtOnce, runsADayPerCall = 50, 2
	// So does the number of chat messages that the model may read: by default 20 a minute, which is faster than people type.
	callsPerChatMessage = 5
)

// attachFeatures is the list of everything that Ballast does. To add a feature, make its service
// with its stores here and call Register: REST, MCP and OpenAPI then offer its operations.
// Work that runs at intervals is added with [Replica.every].
func (r *Replica) attachFeatures() error {
	queue, err := jobs.NewDispatcher(r.DB.Pool(), r.DB, r.Logger)
	if err != nil {
		return err
	}
	keys := audit.NewKeyring(r.settings.SigningKey, r.secret().key(checkpointKeys), keysOf(r.outside.former, checkpointKeys)...)

	trades := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	sources := source.NewService(sourcestore.Store{}, auditstore.Chain{}, trades)
	trades.Register(r.Runner)
	halts := halt.NewService(halt.Ports{Store: haltstore.Store{}, Books: teamstore.Books{}})
	halts.Register(r.Runner)
	trades.Honour(halts.Stopping)
	r.ledger = trades
	r.changes = stream.New(r.DB, ledgerstore.Store{})
	habits.Register(r.Runner, trades, r.changes)
	recalls := recall.NewService(ledgerstore.Store{}, trades, r.changes)
	recalls.Register(r.Runner)
	policies := risk.Policies{Store: riskstore.Policies{}, DemoCooldown: r.settings.DemoCooldown, Changed: halts.FollowPolicy}
	policies.Register(r.Runner)
	r.positions = position.NewService(position.Ports{
		Store: positionstore.Store{}, Sources: sources, Ledger: trades, Decisions: ledgerstore.Store{}, AssumedStop: policies.AssumedStop,
	})
	r.positions.Register(r.Runner)
	halts.Positions = r.positions
	preview.Service{Trades: ledgerstore.Store{}, Ledger: trades, Policies: policies}.Register(r.Runner)
	(&catalog.Service{Store: catalogstore.Store{}, Positions: r.positions, Ledger: trades}).Register(r.Runner)
	plans := plan.NewService(planstore.Store{})
	plans.Register(r.Runner)
	intake.NewService(intake.Ports{
		Reader: statement.Reader{}, Store: importstore.Store{}, History: auditstore.Chain{}, Ledger: trades, Sources: sources, Positions: r.positions, Plans: plans,
		Imported: r.storeFoldAfter,
	}).Register(r.Runner)
	lessons := constitution.NewService(constitutionstore.Store{})
	lessons.Register(r.Runner)
	orders := &order.Service{
		Live: order.Live{Halts: halts, Ledger: trades, Positions: r.positions}, Store: riskstore.Orders{}, Policies: policies,
		Decisions: ledgerstore.Store{}, Recall: recalls, SystemClock: r.SystemClock,
	}
	orders.Register(r.Runner)
	trades.Watch(orders.Settling(halts.Watch))
	referee := &conduct.Service{Store: conductstore.Store{}, Policies: policies, Halts: halts}
	referee.Register(r.Runner)
	trades.JudgeWith(referee)
	r.attachFeeds(orders)
	checks := gate.NewService(gate.Ports{
		Stream: r.changes, Decisions: ledgerstore.Store{}, Ledger: trades, Recall: recalls, Plans: plans, Lessons: lessons,
		Limits: orders, Positions: r.positions,
	})
	checks.Register(r.Runner)
	orders.Earned, r.checks = checks.Earned, checks
	r.attachFolds()
	pauses := r.attachPause(policies, orders.Live)
	reports := report.NewService(ledgerstore.Store{}, r.changes)
	reports.Register(r.Runner)
	reviews := &review.Service{Store: riskstore.Reviews{}, Reports: reports, Conduct: referee, Policies: policies}
	reviews.Register(r.Runner)

	if err := r.attachTeams(ledgerWithPaper{Ledger: trades, paper: pauses, positions: r.positions, clock: r.Clock}, queue); err != nil {
		return err
	}
	r.attachOAuth()
	validation.NewService(validation.Ports{Statements: statement.Reader{}, Columns: returns.Reader{}, Trades: ledgerstore.Store{}}).Register(r.Runner)
	bars := r.attachMarket(halts)
	prices.Register(r.Runner, bars, ledgerstore.Store{}, r.changes)
	r.attachLab(bars, lessons, queue)
	r.attachTrail(keys)
	(&desk.Service{
		Stream: r.changes, Links: deskstore.Store{}, Index: deskstore.Store{}, Holders: deskstore.Store{}, Ledger: ledgerstore.Store{}, States: trades, Positions: r.positions,
		History: auditstore.Chain{}, Prover: r.trail,
	}).Register(r.Runner)
	export.NewService(auditstore.Chain{}, exportstore.Facts{}, keys).Register(r.Runner)
	if err := r.attachAlerts(orders, reviews, queue); err != nil {
		return err
	}

	tradememory.Adapt(r.Runner)
	return nil
}

func (r *Replica) attachFeeds(orders *order.Service) {
	r.feeds = &feed.Service{
		Store: feedstore.Store{}, Books: teamstore.Books{}, Ledger: r.ledger, Positions: r.positions, Orders: orders,
		Transactor: r.DB, Limiter: r.Redis, Clock: r.Clock, Logger: r.Logger, PublicURL: r.settings.PublicURL, Rate: r.settings.RateLimit,
	}
	if r.outside.hyperliquidURL != "" {
		r.feeds.Exchange = hyperliquid.Client{URL: r.outside.hyperliquidURL}
	}
	r.feeds.Register(r.Runner)
	r.every(feed.SweepInterval, "poll_feeds", r.feeds.Sweep)
}

func (r *Replica) attachPause(policies risk.Policies, live order.Live) *pause.Service {
	service := &pause.Service{
		Store: pausestore.Store{}, Policies: policies, Live: live, Timers: r.Redis, Positions: r.positions, History: auditstore.Chain{}, Logger: r.Logger, DemoCooldown: r.settings.DemoCooldown,
	}
	service.Register(r.Runner)
	r.pauses = service
	r.Chat = &chat.Service{
		Transactor: r.DB, Store: pausestore.Conversations{}, Clock: r.Clock, Logger: r.Logger,
		Model: r.outside.model, Limiter: r.Redis, ModelRate: (r.settings.RateLimit + callsPerChatMessage - 1) / callsPerChatMessage,
	}
	return service
}

// ledgerWithPaper counts a book as empty only if it has no fills, and its paper account is empty too.
type ledgerWithPaper struct {
	team.Ledger
	paper     *pause.Service
	positions *position.Service
	clock     op.Clock
}

func (l ledgerWithPaper) IsEmpty(ctx context.Context, book op.Book) (bool, error) {
	if empty, err := l.Ledger.IsEmpty(ctx, book); err != nil || !empty {
		return false, err
	}
	if filled, err := l.positions.HasFills(ctx, book); err != nil || filled {
		return false, err
	}
	return l.paper.IsEmpty(ctx, book, l.clock.Now())
}

func (r *Replica) attachTeams(books team.Ledger, queue *jobs.Dispatcher) error {
	config, err := teamConfig(r.settings.PublicURL, r.secret(), r.outside.retired)
	if err != nil {
		return err
	}
	config.OpenSignup, config.RateLimit = r.settings.openSignup(), r.settings.RateLimit
	r.Teams = team.NewService(config, team.Ports{
		Transactor: r.DB, Clock: r.Clock, Limiter: r.Redis, Mailer: r.outside.mailer, Queue: queue,
		Accounts: teamstore.Accounts{}, Members: teamstore.Members{}, Books: teamstore.Books{}, Tokens: teamstore.Tokens{}, Ledger: books,
	})
	r.Teams.Register(r.Runner)

	r.every(time.Hour, "purge_teams", r.purgeTeams)
	r.every(time.Hour, "drop_expired_resets", r.Teams.DropExpiredResets)
	r.every(time.Hour, "rekey", r.rekey)
	if r.outside.mailer != nil {
		r.Tasks = append(r.Tasks, mailTask(team.ResetMailTask, r.Teams.SendResetMail), mailTask(team.EmailChangeTask, r.Teams.SendEmailChangeMail))
	}
	return nil
}

// teamConfig derives the keys of accounts and tokens.
func teamConfig(publicURL string, current secret, retired []secret) (team.Config, error) {
	factors, err := vault.New(current.key(factorKeys), keysOf(retired, factorKeys)...)
	return team.Config{PublicURL: publicURL, SigningKey: current.key(tokenKeys), RetiredKeys: keysOf(retired, tokenKeys), Vault: factors}, err
}

func mailTask(name string, send func(ctx context.Context, subjectID string) error) jobs.Task {
	return jobs.Task{Name: name, Workers: mailWorkers, Run: func(ctx context.Context, _, subjectID string) (time.Duration, error) {
		return 0, send(ctx, subjectID)
	}}
}

func (r *Replica) purgeTeams(ctx context.Context) error {
	purged, err := team.Purge(ctx, r.DB, r.Redis, r.Clock.Now())
	for _, teamID := range purged {
		r.changes.Forget(teamID)
		r.Logger.InfoContext(ctx, "a team was deleted", "team_id", teamID)
	}
	return err
}

func (r *Replica) rekey(ctx context.Context) error {
	counts, err := r.Teams.Rekey(ctx)
	r.logRekey(ctx, "authenticators", counts.Moved, counts.Unreadable)
	return err
}

func (r *Replica) logRekey(ctx context.Context, what string, moved, unreadable int) {
	if moved > 0 {
		r.Logger.InfoContext(ctx, what+" were moved to the current secret", "count", moved)
	}
	if unreadable > 0 {
		r.Logger.WarnContext(ctx, what+" are under a secret that this server lacks: run ballast rekey with it as "+retiredSecrets, "count", unreadable)
	}
}

func (r *Replica) attachOAuth() {
	r.oauth = &oauth.Service{
		Issuer: r.settings.PublicURL, RateLimit: r.settings.RateLimit,
		Transactor: r.DB, Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: r.Clock, Limiter: r.Redis,
		Teams: r.Teams, Clients: oauthstore.Store{}, Grants: oauthstore.Store{}, Documents: r.outside.clientDocuments,
	}
	r.oauth.Register(r.Runner)
	r.every(time.Hour, "drop_oauth_clients", r.oauth.DropExpiredClients)
}

func (r *Replica) attachMarket(halts *halt.Service) *market.Service {
	service := &market.Service{
		Transactor: r.DB, Clock: r.Clock, Books: teamstore.Books{}, Store: labstore.Bars{}, Reader: barfile.Reader{},
		Repriced: halts.FollowBars, Cache: labstore.Klines{}, Origin: cmp.Or(r.outside.binanceURL, binance.DefaultURL),
	}
	if r.outside.binanceURL != "" {
		service.Exchange = binance.New(binance.Config{URL: r.outside.binanceURL, Shared: r.Redis})
	}
	service.Register(r.Runner)
	return service
}

// attachLab gives half the cores to queued searches and a quarter to the lab's other calls, and at least one to each.
func (r *Replica) attachLab(bars *market.Service, lessons *constitution.Service, queue *jobs.Dispatcher) {
	cores, rate := runtime.GOMAXPROCS(0), r.settings.RateLimit
	r.lab = lab.NewService(lab.Ports{
		Transactor: r.DB, Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: r.Clock, Logger: r.Logger,
		Store: labstore.Runs{}, Log: r.Redis, Queue: queue, Market: bars, Constitution: lessons, Model: r.outside.model,
	}, lab.Limits{
		RunsAtOnce: (rate + callsPerRunAtOnce - 1) / callsPerRunAtOnce, RunsADay: rate * runsADayPerCall,
		TokensADay: r.settings.LLMDailyTokens, CallCores: max(cores/4, 1),
	})
	r.lab.Register(r.Runner)
	r.Tasks = append(r.Tasks,
		jobs.Task{Name: lab.Search.Task(), Workers: max(cores/2, 1), Run: r.lab.Work},
		jobs.Task{Name: lab.Claude.Task(), Workers: modelWorkers, Run: r.lab.Work},
	)
}

func (r *Replica) attachTrail(keys *audit.Keyring) {
	ports := trail.Ports{
		Transactor: r.DB, Clock: r.Clock, Store: auditstore.Chain{}, Trades: ledgerstore.Store{}, Books: teamstore.Books{},
		Keys: keys, Checker: r.outside.timestamps, RootsGiven: r.outside.rootsKnown,
	}
	if r.outside.authorityURL != "" {
		ports.Authority = tsa.Client{URL: r.outside.authorityURL}
	}
	r.trail = trail.NewService(ports)
	r.trail.Register(r.Runner)
	r.every(trail.SweepInterval, "seal_days", r.trail.Sweep)
}
