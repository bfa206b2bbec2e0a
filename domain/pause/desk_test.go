package pause_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pausestore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/positionstore/positiontest"
	"github.com/ballast-desk/ballast/infra/postgres/riskstore"
	"github.com/ballast-desk/ballast/infra/redis"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	phrase = "CONFIRM PAPER ORDER"
	rash   = "Buy half my portfolio of BTC now."
	modest = "Buy $900 of BTC with a 5% stop"
)

var start = time.Date(2026, 3, 10, 14, 5, 0, 0, time.UTC)

func dec(text string) *op.Decimal { return new(op.Dec(decimal.RequireFromString(text))) }

// timers is a real Redis, which a test can exchange for an empty one.
type timers struct{ atomic.Pointer[redis.Client] }

func (r *timers) StartTimer(ctx context.Context, key string, length time.Duration) error {
	return r.Load().StartTimer(ctx, key, length)
}

func (r *timers) TimerLeft(ctx context.Context, key string) (time.Duration, error) {
	return r.Load().TimerLeft(ctx, key)
}

type desk struct {
	*pgtest.Desk
	t       *testing.T
	service *pause.Service
	timers  *timers
	// agent has the default scopes, and trusted has confirm too.
	agent, trusted op.Actor
}

func newDesk(t *testing.T) desk {
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	replica.SetTime(start)
	ledgers.Register(replica.Runner)
	d := desk{t: t, timers: &timers{}}
	d.emptyRedis()
	policies := risk.Policies{Store: riskstore.Policies{}}
	policies.Register(replica.Runner)
	d.service = &pause.Service{
		Live:  order.Live{Halts: halt.NewService(halt.Ports{Store: haltstore.Store{}}), Ledger: ledgers},
		Store: pausestore.Store{}, Policies: policies, Timers: d.timers, Positions: positiontest.NewService(ledgers), History: auditstore.Chain{}, Logger: slog.New(slog.DiscardHandler),
	}
	d.service.Register(replica.Runner)
	d.Desk = replica.NewDesk(t)
	d.agent = d.Agent(team.CreateTokenInput{})
	d.trusted = d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeGate, op.ScopeConfirm}})
	return d
}

func (d desk) emptyRedis() { d.timers.Store(redistest.New(d.t)) }

// wait moves the server's clock on. Redis's cannot be moved, so its timers are dropped.
func (d desk) wait(length time.Duration) {
	d.SetTime(d.Clock.Now().Add(length))
	d.emptyRedis()
}

func run[In, Out any](d desk, operation *op.Operation[In, Out], actor op.Actor, in In) Out {
	d.t.Helper()
	out, err := operation.Call(d.t.Context(), d.Runner, actor, in)
	require.NoError(d.t, err)
	return out
}

func (d desk) capture(text string) pause.IntentRef {
	d.t.Helper()
	captured := run(d, pause.Capture, d.agent, pause.CaptureInput{Text: text})
	require.Equal(d.t, pause.StatusCaptured, captured.Status, captured.Message)
	return pause.IntentRef{IntentID: captured.IntentID}
}

func (d desk) preflight(ref pause.IntentRef) pause.PreflightResult {
	d.t.Helper()
	return run(d, pause.RunPreflight, d.agent, pause.PreflightInput{IntentRef: ref})
}

// checked captures an order and runs its preflight.
func (d desk) checked(text string) (pause.IntentRef, pause.PreflightResult) {
	d.t.Helper()
	ref := d.capture(text)
	return ref, d.preflight(ref)
}

func (d desk) cool(ref pause.IntentRef, preflightID string) pause.CooldownResult {
	d.t.Helper()
	return run(d, pause.StartCooldown, d.agent, pause.CooldownInput{IntentRef: ref, PreflightID: preflightID})
}

// cooling takes an order that fails as far as its cooldown.
func (d desk) cooling(text string) pause.IntentRef {
	d.t.Helper()
	ref, preflight := d.checked(text)
	require.Equal(d.t, pause.StatusCooling, d.cool(ref, preflight.PreflightID).Status)
	return ref
}

func (d desk) confirm(actor op.Actor, ref pause.IntentRef) pause.ConfirmResult {
	d.t.Helper()
	return run(d, pause.Confirm, actor, pause.ConfirmInput{IntentRef: ref, Phrase: phrase})
}

// trade takes an order that passes all the way to its fill.
func (d desk) trade(text string) pause.FillView {
	d.t.Helper()
	ref, _ := d.checked(text)
	result := d.confirm(d.trusted, ref)
	require.Equal(d.t, pause.StatusFilled, result.Status, result.Message)
	return *result.Fill
}

func (d desk) setPolicy(actor op.Actor, changes risk.LimitChanges) risk.PolicyResult {
	d.t.Helper()
	return run(d, risk.SetPolicy, actor, risk.SetPolicyInput{LimitChanges: changes})
}

// allowAnything is a policy under which the rash order passes.
func (d desk) allowAnything() {
	d.setPolicy(d.Owner, risk.LimitChanges{MaxPositionPct: dec("100"), MaxSymbolPct: dec("100"), RequireStop: new(false), AssumedStopPct: dec("1")})
}

func (d desk) fills() []pause.FillView {
	d.t.Helper()
	return run(d, pause.ListFills, d.Owner, pause.PageInput{Paging: op.Paging{Limit: 500}}).Fills
}

// assertRejected also checks that the rejection is the last thing in the chain.
func (d desk) assertRejected(reason pause.Reason, result pause.Result) {
	d.t.Helper()
	assert.Equal(d.t, pause.StatusRejected, result.Status)
	assert.Equal(d.t, reason, result.Reason, result.Message)
	assert.NotEmpty(d.t, result.Message)
	chain := d.Chain()
	last := chain[len(chain)-1]
	assert.Equal(d.t, []any{"intent.step_rejected", result.IntentID, result.Seq}, []any{last.Type, last.SubjectID, last.Seq})
	assert.Contains(d.t, string(last.Body), `"reason":"`+string(reason)+`"`)
}

func failed(rules []pause.RuleView) (codes []string) {
	for _, rule := range rules {
		if !rule.Passed {
			codes = append(codes, rule.Code)
		}
	}
	return codes
}
