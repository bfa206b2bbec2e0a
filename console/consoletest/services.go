package consoletest

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	across "github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/imports/intake"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/catalog"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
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
	"github.com/ballast-desk/ballast/domain/validation"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/files/barfile"
	"github.com/ballast-desk/ballast/infra/files/returns"
	"github.com/ballast-desk/ballast/infra/files/statement"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/notify"
	"github.com/ballast-desk/ballast/infra/postgres/alertstore"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/catalogstore"
	"github.com/ballast-desk/ballast/infra/postgres/conductstore"
	"github.com/ballast-desk/ballast/infra/postgres/deskstore"
	"github.com/ballast-desk/ballast/infra/postgres/feedstore"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/importstore"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pausestore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/mcp"
)

// newTrail has no authority and trusts no root.
func newTrail(replica *pgtest.Replica) *trail.Service {
	service := trail.NewService(trail.Ports{
		Transactor: pgtest.DB(), Clock: replica.Clock, Store: auditstore.Chain{}, Trades: ledgerstore.Store{}, Books: teamstore.Books{},
		Keys: audit.NewKeyring(1, []byte("a secret")), Checker: tsa.Checker{},
	})
	service.Register(replica.Runner)
	return service
}

// addBrakes attaches the policy, positions, halts, real orders and feeds.
func addBrakes(replica *pgtest.Replica, ledgers *ledger.Service, recalls *recall.Service) *order.Service {
	halts := halt.NewService(halt.Ports{Store: haltstore.Store{}, Books: teamstore.Books{}})
	halts.Register(replica.Runner)
	ledgers.Watch(halts.Watch)
	ledgers.Honour(halts.Stopping)
	policies := risk.Policies{Store: riskstore.Policies{}, DemoCooldown: time.Second, Changed: halts.FollowPolicy}
	policies.Register(replica.Runner)
	preview.Service{Trades: ledgerstore.Store{}, Ledger: ledgers, Policies: policies}.Register(replica.Runner)
	positions := position.NewService(position.Ports{
		Store: positionstore.Store{}, Sources: source.NewService(sourcestore.Store{}, auditstore.Chain{}, ledgers), Ledger: ledgers,
		Decisions: ledgerstore.Store{}, AssumedStop: policies.AssumedStop,
	})
	positions.Register(replica.Runner)
	halts.Positions = positions
	(&catalog.Service{Store: catalogstore.Store{}, Positions: positions, Ledger: ledgers}).Register(replica.Runner)
	orders := &order.Service{
		Live: order.Live{Halts: halts, Ledger: ledgers, Positions: positions}, Store: riskstore.Orders{}, Policies: policies,
		Decisions: ledgerstore.Store{}, Recall: recalls,
	}
	orders.Register(replica.Runner)
	(&feed.Service{
		Store: feedstore.Store{}, Books: teamstore.Books{}, Ledger: ledgers, Positions: positions, Orders: orders, Transactor: pgtest.DB(), Clock: replica.Clock,
	}).Register(replica.Runner)
	return orders
}

// addReports attaches the reports, conduct and the weekly review.
func addReports(replica *pgtest.Replica, orders *order.Service) {
	reports := report.NewService(ledgerstore.Store{}, replica.Stream)
	reports.Register(replica.Runner)
	referee := &conduct.Service{Store: conductstore.Store{}, Policies: orders.Policies, Halts: orders.Halts}
	referee.Register(replica.Runner)
	orders.Ledger.JudgeWith(referee)
	(&review.Service{Store: riskstore.Reviews{}, Reports: reports, Conduct: referee, Policies: orders.Policies}).Register(replica.Runner)
}

// addOverview attaches the rest of what a team's home reads.
func addOverview(t *testing.T, replica *pgtest.Replica, ledgers *ledger.Service, orders *order.Service, proofs *trail.Service) {
	intents := &pause.Service{
		Live:  orders.Live,
		Store: pausestore.Store{}, Policies: orders.Policies, Timers: redistest.New(t), Positions: orders.Positions, History: auditstore.Chain{},
		Logger: slog.New(slog.DiscardHandler), DemoCooldown: time.Second,
	}
	intents.Register(replica.Runner)
	reader := &across.Service{
		Stream: replica.Stream, Links: deskstore.Store{}, Index: deskstore.Store{}, Holders: deskstore.Store{}, Ledger: ledgerstore.Store{}, States: ledgers, Positions: orders.Positions,
		History: auditstore.Chain{}, Prover: proofs,
	}
	reader.Register(replica.Runner)
}

// addImports attaches the operations that import and reconcile files.
func addImports(replica *pgtest.Replica, positions *position.Service, plans *plan.Service) {
	intake.NewService(intake.Ports{
		Reader: statement.Reader{}, Store: importstore.Store{}, History: auditstore.Chain{},
		Ledger: positions.Ledger, Sources: positions.Sources, Positions: positions, Plans: plans,
	}).Register(replica.Runner)
}

// addBars attaches the team's bars, and what is derived from them.
func addBars(replica *pgtest.Replica) *market.Service {
	bars := &market.Service{
		Transactor: pgtest.DB(), Clock: replica.Clock, Books: teamstore.Books{}, Store: labstore.Bars{}, Reader: barfile.Reader{}, Cache: labstore.Klines{},
	}
	bars.Register(replica.Runner)
	prices.Register(replica.Runner, bars, ledgerstore.Store{}, replica.Stream)
	return bars
}

// NewLabDesk has the series WALK: a random walk from 1 January to 9 February 2024.
func NewLabDesk(t *testing.T) *Desk {
	d := NewDesk(t)
	queue, err := jobs.NewDispatcher(pgtest.DB().Pool(), pgtest.DB(), slog.Default())
	require.NoError(t, err)
	lab.NewService(lab.Ports{
		Transactor: pgtest.DB(), Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: d.Clock, Logger: slog.Default(),
		Store: labstore.Runs{}, Log: redistest.New(t), Queue: queue, Market: d.bars,
	}, lab.Limits{}).Register(d.Runner)

	series, file := synthetic.Market{}.Bars(1, 40*24), bytes.NewBufferString("time,open,high,low,close,volume\n")
	for i := range series.Len() {
		bar := series.At(i)
		fmt.Fprintf(file, "%d,%.4f,%.4f,%.4f,%.4f,1\n", bar.Time.Unix(), bar.Open, bar.High, bar.Low, bar.Close)
	}
	_, err = market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: file.Bytes(), Symbol: "WALK"})
	require.NoError(t, err)
	return d
}

// NewPauseDesk adds the conversation and a real MCP endpoint. Its clock stands still, so a cooldown lasts until [Desk.WaitOutCooldown].
func NewPauseDesk(t *testing.T, options ...func(*console.Config)) *Desk {
	t.Helper()
	withPause := func(config *console.Config) {
		quiet, cache, endpoint := slog.New(slog.DiscardHandler), redistest.New(t), echo.New()
		require.NoError(t, mcp.Mount(endpoint, mcp.Config{Runner: config.Runner, Auth: config.Auth.(mcp.Authenticator), PublicURL: config.PublicURL, Logger: quiet}))
		config.MCP = console.MCP{Handler: endpoint, Path: mcp.Path, Version: "test"}
		config.Chat = &chat.Service{Transactor: pgtest.DB(), Store: pausestore.Conversations{}, Clock: config.Clock, Logger: quiet, Limiter: cache}
	}
	d := NewDesk(t, append([]func(*console.Config){withPause}, options...)...)
	d.SetTime(time.Now())
	return d
}

// WithValidation attaches the operations that validate a strategy.
func WithValidation(config *console.Config) {
	validation.NewService(validation.Ports{Statements: statement.Reader{}, Columns: returns.Reader{}, Trades: ledgerstore.Store{}}).Register(config.Runner)
}

// addAlerts lets channels be managed, and tested against loopback. Nothing watches the chain.
func addAlerts(t *testing.T, replica *pgtest.Replica) {
	keys, err := vault.New(make([]byte, 32))
	require.NoError(t, err)
	(&alert.Service{
		Store: alertstore.Store{}, Chain: auditstore.Chain{}, Vault: keys, Sender: notify.Sender{Hosts: []string{"127.0.0.1"}, Offline: true},
	}).Register(replica.Runner)
}
