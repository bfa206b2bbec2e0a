package stream_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/deskstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// The tests run one at a time, since some of them replace the package's database.
func TestMain(m *testing.M) { pgtest.Main(m) }

// server is a fresh team on a replica with all four projections. The team may have five calls in progress, four of them in the database.
type server struct {
	ledgerstore.Store
	*pgtest.Desk
	t       testing.TB
	runner  *op.Runner
	changes *stream.Stream

	// beforeLoad, if set, runs in each load's transaction, and may hold it up or fail it.
	beforeLoad func() error
	// loads counts the readings of a whole book in the background.
	loads atomic.Int64
	// left, if set, hears each time that a call gives up its place within the team's limits.
	left chan struct{}
}

func newServer(t testing.TB) *server {
	s := &server{Desk: pgtest.NewReplica(t).NewDesk(t), t: t}
	s.changes = stream.New(pgtest.DB(), s)
	s.runner = op.NewRunner(op.Ports{
		Transactor: pgtest.DB(), Books: teamstore.Books{}, Chain: audit.Chain{Store: auditstore.Chain{}}, Clock: s.Clock,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
		Limits: watchedLimits{limit.NewService(limit.Ports{}, limit.Limits{CallsAtOnce: 5, TransactionsAtOnce: 4}), s},
	})
	store := ledgerstore.Store{}
	trades := ledger.NewService(store, auditstore.Chain{})
	recalls := recall.NewService(store, trades, s.changes)
	for _, service := range []interface{ Register(*op.Runner) }{
		trades, recalls, report.NewService(store, s.changes), &desk.Service{Stream: s.changes, Index: deskstore.Store{}, Ledger: store},
		gatetest.NewService(gate.Ports{
			Stream: s.changes, Decisions: store, Ledger: trades, Recall: recalls,
			Plans: plan.NewService(planstore.Store{}), Lessons: constitution.NewService(constitutionstore.Store{}),
		}),
	} {
		service.Register(s.runner)
	}
	return s
}

// Changes is the real store's, with the loads counted and held up.
func (s *server) Changes(ctx context.Context, q stream.Query, visit func(ledger.Trade) bool) (stream.Cursor, error) {
	if q.Limit == 0 && q.After == (stream.Cursor{}) {
		if s.loads.Add(1); s.beforeLoad != nil {
			if err := s.beforeLoad(); err != nil {
				return stream.Cursor{}, err
			}
		}
	}
	return ledgerstore.Store{}.Changes(ctx, q, visit)
}

type watchedLimits struct {
	op.Limits
	server *server
}

func (l watchedLimits) Admit(ctx context.Context, actor op.Actor, definition *op.Definition) (func(), error) {
	leave, err := l.Limits.Admit(ctx, actor, definition)
	return func() {
		if leave(); l.server.left != nil {
			l.server.left <- struct{}{}
		}
	}, err
}

func must[In, Out any](s *server, operation *op.Operation[In, Out], in In) Out {
	s.t.Helper()
	out, err := operation.Call(s.t.Context(), s.runner, s.Owner, in)
	require.NoError(s.t, err)
	return out
}

// remember records n trades of r, with 1R = 10.
func (s *server) remember(book string, n int, r float64, words string) {
	s.t.Helper()
	args, err := op.ParseArgs(fmt.Appendf(nil, `{"book":%q,"symbol":"ES","direction":"long","entry_price":100,"exit_price":101,
		"strategy_name":"Fade","pnl":%g,"pnl_r":%g,"market_context":%q}`, book, 10*r, r, words))
	require.NoError(s.t, err)
	for range n {
		_, err := s.runner.Invoke(s.t.Context(), s.Owner, ledger.RememberTrade.Name, args)
		require.NoError(s.t, err)
	}
}

// addTrades writes n trades to the main book as an import does, in the open transaction.
func addTrades(ctx context.Context, n int) (op.Book, error) {
	book, err := teamstore.Books{}.BookByName(ctx, op.DefaultBook, true)
	if err != nil {
		return book, err
	}
	trades := make([]ledger.Trade, n)
	for i := range trades {
		r := float64(i%5) - 1.5
		trades[i] = ledger.Trade{ID: op.NewID("trade"), RecordedAt: time.Now(), Fingerprint: []byte{0}, Facts: ledger.Facts{
			Symbol: "ES", Direction: ledger.Long, Strategy: "Fade", Provenance: ledger.Live, PnL: decimal.NewFromFloat(10.25 * r), PnLR: &r,
			LotSize: new(decimal.New(5, -1)), MarketContext: "an imported trade", EntryPrice: decimal.New(540025, -2), ExitPrice: decimal.New(540175, -2),
		}}
	}
	err = sourcestore.Store{}.AddTrades(ctx, book.ID, trades)
	sourcestore.Store{}.LogTrades(ctx, book.ID, trades)
	return book, err
}

func (s *server) importTrades(n int) {
	s.t.Helper()
	require.NoError(s.t, s.InTeam(func(ctx context.Context) error {
		_, err := addTrades(ctx, n)
		return err
	}))
}

var proposal = gate.BriefInput{ProposalInput: gate.ProposalInput{StrategyName: "Fade", Symbol: "ES", Direction: ledger.Long}, Detail: gate.FullDetail}

// counts are how many trades the checks, recall and the reports each see in the main book.
func (s *server) counts() []int {
	s.t.Helper()
	brief := must(s, gate.PreTradeBrief, proposal)
	return []int{brief.Evidence.SetupTrades, brief.Recall.TradesSearched, must(s, report.GetEquityCurve, report.BookInput{}).TradeCount}
}

func (s *server) found(words string) int {
	s.t.Helper()
	return len(must(s, desk.Search, desk.SearchInput{Query: words, Limit: 100}).Hits)
}
