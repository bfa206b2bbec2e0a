package limit_test

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/limit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/limitstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type input struct {
	op.InBook
	// Hold keeps the call in its handler until the replica releases it.
	Hold bool `json:"hold,omitempty"`
	// Bytes is the length of its event's value.
	Bytes int `json:"bytes,omitempty"`
}

type operation = *op.Operation[input, op.None]

func define(d op.Definition) operation {
	d.Scope = op.ScopeMemory
	return op.Define[input, op.None](d)
}

var (
	read     = define(op.Definition{Name: "read"})
	check    = define(op.Definition{Name: "check", Effect: op.Records})
	write    = define(op.Definition{Name: "write", Effect: op.Writes})
	brake    = define(op.Definition{Name: "brake", Effect: op.Writes, AllowedWhenFull: true})
	manage   = define(op.Definition{Name: "manage", Effect: op.Writes, PersonOnly: true})
	upload   = define(op.Definition{Name: "upload", Effect: op.Writes, PersonOnly: true, LocksLate: true, Heavy: true})
	download = op.Define[op.None, op.Download](op.Definition{Name: "download", Scope: op.ScopeMemory, Heavy: true})
)

type replica struct {
	*pgtest.Replica
	t       *testing.T
	limited *op.Runner
	// entered hears of each call that holds, and release lets them all go.
	entered  chan struct{}
	released chan struct{}
	release  func()
	calls    sync.WaitGroup
}

func newReplica(t *testing.T, limits limit.Limits) *replica {
	r := &replica{Replica: pgtest.NewReplica(t), t: t, entered: make(chan struct{}, 100), released: make(chan struct{})}
	r.release = sync.OnceFunc(func() {
		close(r.released)
		r.calls.Wait()
	})
	service := limit.NewService(
		limit.Ports{Transactor: pgtest.DB(), Store: limitstore.Store{}, Limiter: redistest.New(t), Clock: r.Clock}, limits)
	r.limited = op.NewRunner(op.Ports{
		Transactor: pgtest.DB(), Books: teamstore.Books{}, Chain: audit.Chain{Store: auditstore.Chain{}},
		Clock: r.Clock, Logger: slog.New(slog.DiscardHandler), Limits: service,
	})
	service.Register(r.limited)
	for _, each := range []operation{read, check, write, brake, manage, upload} {
		op.Handle(r.limited, each, r.handle)
	}
	op.Handle(r.limited, download, func(context.Context, *op.Call, op.None) (op.Download, error) {
		return op.Download{Write: func(context.Context, io.Writer) error {
			r.hold()
			return nil
		}}, nil
	})
	t.Cleanup(r.release)
	return r
}

func (r *replica) handle(_ context.Context, call *op.Call, in input) (op.None, error) {
	if in.Hold {
		r.hold()
	}
	if in.Bytes > 0 {
		call.Record(op.Event{Type: "note.made", SubjectID: "note", Value: strings.Repeat("x", in.Bytes)})
	}
	return op.None{}, nil
}

func (r *replica) hold() {
	r.entered <- struct{}{}
	<-r.released
}

// start makes calls that hold, and that must succeed once they are released.
func (r *replica) start(calls int, o operation, actor op.Actor) {
	for range calls {
		r.calls.Go(func() {
			_, err := o.Call(context.Background(), r.limited, actor, input{Hold: true})
			assert.NoError(r.t, err)
		})
	}
}

func (r *replica) call(o operation, actor op.Actor, in input) error {
	_, err := o.Call(r.t.Context(), r.limited, actor, in)
	return err
}

// refusal is that of a call which will not wait for long.
func (r *replica) refusal(o operation, actor op.Actor) *op.Error {
	ctx, cancel := context.WithTimeout(r.t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := o.Call(ctx, r.limited, actor, input{})
	require.Error(r.t, err)
	return op.AsError(err)
}

func (r *replica) usage(actor op.Actor) limit.Usage {
	usage, err := limit.GetUsage.Call(r.t.Context(), r.limited, actor, op.None{})
	require.NoError(r.t, err)
	return usage
}

func TestAgentsAtTheirLimitOfCallsHoldUpNeitherTheirPeopleNorAnotherTeam(t *testing.T) {
	r := newReplica(t, limit.Limits{CallsAtOnce: 2})
	desk, other := r.NewDesk(t), r.NewDesk(t)
	second := desk.Agent(team.CreateTokenInput{})
	r.start(2, read, desk.Agent(team.CreateTokenInput{}))
	<-r.entered
	<-r.entered

	refusal := r.refusal(read, second)
	assert.Equal(t, op.RateLimited, refusal.Code)
	assert.Equal(t, "this team may have 2 calls in progress at once: retry in 1 s", refusal.Message)
	assert.Equal(t, 2, r.usage(desk.Owner).AgentCalls)
	assert.NoError(t, r.call(read, other.Agent(team.CreateTokenInput{}), input{}))

	r.release()
	assert.Equal(t, 1, r.usage(second).AgentCalls, "only that call itself")
}

func TestHeavyCallsTakeTurnsAndADownloadCountsUntilItsLastByte(t *testing.T) {
	r := newReplica(t, limit.Limits{HeavyAtOnce: 1})
	desk := r.NewDesk(t)
	file, err := download.Call(t.Context(), r.limited, desk.Owner, op.None{})
	require.NoError(t, err)
	r.calls.Go(func() { assert.NoError(t, file.Write(context.Background(), io.Discard)) })
	<-r.entered

	refusal := r.refusal(upload, desk.Owner)
	assert.Contains(t, refusal.Message, "are limited to 1 at once")
	assert.Equal(t, 10, refusal.RetrySeconds())
	assert.NoError(t, r.call(write, desk.Owner, input{}), "a light call")
	assert.NoError(t, r.call(upload, r.NewDesk(t).Owner, input{}), "another team")

	r.start(1, upload, desk.Owner)
	require.Eventually(t, func() bool { return r.usage(desk.Owner).HeavyCalls == 2 }, time.Minute, 10*time.Millisecond)
	assert.Empty(t, r.entered, "it waits")
	r.release()
	assert.Len(t, r.entered, 1)
	assert.Zero(t, r.usage(desk.Owner).HeavyCalls)
}

func TestWritersWhoWaitForABookHoldNoConnectionsEvenWithTheLimitsOff(t *testing.T) {
	const moreThanThePool = 40
	r := newReplica(t, limit.Scaled(0, 2))
	desk := r.NewDesk(t)
	r.start(moreThanThePool, write, desk.Agent(team.CreateTokenInput{}))
	<-r.entered
	require.Eventually(t, func() bool { return r.usage(desk.Owner).AgentCalls == moreThanThePool }, time.Minute, 10*time.Millisecond)

	assert.LessOrEqual(t, pgtest.DB().Pool().Stats().InUse, 2)
	assert.Equal(t, "the book is busy with other writes: retry in 1 s", r.refusal(write, desk.Owner).Message)
	assert.NoError(t, r.call(write, r.NewDesk(t).Owner, input{}), "another team's book of the same name")
	r.release()
	assert.Len(t, r.entered, moreThanThePool-1)
}

func TestATeamHasOnlyItsShareOfTheConnections(t *testing.T) {
	r := newReplica(t, limit.Limits{TransactionsAtOnce: 3})
	desk := r.NewDesk(t)
	r.start(10, read, desk.Owner)
	for range 3 {
		<-r.entered
	}
	assert.Contains(t, r.refusal(read, desk.Owner).Message, "3 calls at work in the database")
	assert.Equal(t, 3, pgtest.DB().Pool().Stats().InUse)
	assert.NoError(t, r.call(read, r.NewDesk(t).Owner, input{}))
}

func TestAFullTeamKeepsItsRecordAndItsBrakesAtATrickle(t *testing.T) {
	r := newReplica(t, limit.Limits{StorageBytes: limit.Megabyte, FullRate: 2})
	desk := r.NewDesk(t)
	agent := desk.Agent(team.CreateTokenInput{})
	require.NoError(t, r.call(upload, desk.Owner, input{Bytes: limit.Megabyte}))
	before := desk.Chain()

	err := r.call(write, agent, input{Bytes: 1})
	assert.Equal(t, op.StorageFull, op.AsError(err).Code, "a heavy write is noticed at once")
	assert.ErrorContains(t, err, "has stored 1 MB and may store 1 MB")
	assert.True(t, op.Is(r.call(upload, desk.Owner, input{Bytes: 1}), op.StorageFull))
	assert.Equal(t, before, desk.Chain())

	assert.NoError(t, r.call(check, agent, input{Bytes: 1}))
	assert.NoError(t, r.call(brake, agent, input{Bytes: 1}))
	assert.ErrorContains(t, r.call(check, agent, input{Bytes: 1}), "storage is full, so it may make 2 calls a minute")
	assert.NoError(t, r.call(read, agent, input{}))
	assert.NoError(t, r.call(manage, desk.Owner, input{Bytes: 1}))
	assert.NoError(t, r.call(write, r.NewDesk(t).Owner, input{Bytes: 1}), "another team")

	var chained int64
	for _, link := range desk.Chain() {
		chained += int64(len(link.Body))
	}
	usage := r.usage(agent)
	assert.True(t, usage.Full)
	assert.Equal(t, limit.Storage{Events: chained}, usage.Stored)
}

func TestSmallWritesAreNoticedWithinAMinuteAndSoonerNearTheLimit(t *testing.T) {
	for name, test := range map[string]struct {
		first   int
		noticed time.Duration
	}{"with room": {1000, time.Minute}, "near the limit": {60_000, 2 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			r, start := newReplica(t, limit.Limits{StorageBytes: 100_000}), time.Now()
			r.SetTime(start)
			owner := r.NewDesk(t).Owner
			require.NoError(t, r.call(upload, owner, input{Bytes: test.first}))
			require.NoError(t, r.call(write, owner, input{Bytes: 100_000}))
			require.NoError(t, r.call(write, owner, input{Bytes: 1}), "storage is not measured for each write")

			r.SetTime(start.Add(test.noticed))
			assert.True(t, op.Is(r.call(write, owner, input{Bytes: 1}), op.StorageFull))
		})
	}
}

func TestTheLimitsScaleAsTheManualSays(t *testing.T) {
	assert.Equal(t, limit.Limits{
		TokenRate: 100, TeamRate: 200, CallsAtOnce: 50, TransactionsAtOnce: 5, HeavyAtOnce: 2, StorageBytes: 10e9, FullRate: 100,
	}, limit.Scaled(100, 4))
	assert.Equal(t, 1, limit.Scaled(100, 2).HeavyAtOnce)
	assert.Equal(t, limit.Limits{
		TokenRate: 1, TeamRate: 2, CallsAtOnce: 8, TransactionsAtOnce: 4, HeavyAtOnce: 1, StorageBytes: 100e6, FullRate: 1,
	}, limit.Scaled(1, 1))
}

// stopped counts as if no time passed, since a second's allowance would refill while a test runs.
type stopped struct{ team.Limiter }

func (s stopped) Allow(ctx context.Context, key string, rate, burst int, _ time.Duration) (time.Duration, error) {
	return s.Limiter.Allow(ctx, key, rate, burst, time.Hour)
}

func TestMoreTokensBuyNoMoreCallsAndRevokedOnesUseNone(t *testing.T) {
	r := pgtest.NewReplica(t, func(c *team.Config, p *team.Ports) { c.RateLimit, p.Limiter = 1, stopped{redistest.New(t)} })
	desk := r.NewDesk(t)
	authenticate := func(bearer string) error {
		_, err := r.Teams.Authenticate(t.Context(), bearer, desk.Owner.TeamSlug)
		return err
	}
	revoked, err := team.CreateToken.Call(t.Context(), r.Runner, desk.Owner, team.CreateTokenInput{Name: "revoked"})
	require.NoError(t, err)
	args := op.Args{}
	args.SetText("id", revoked.ID)
	_, err = r.Runner.Invoke(t.Context(), desk.Owner, team.RevokeToken.Name, args)
	require.NoError(t, err)
	require.True(t, op.Is(authenticate(revoked.Token), op.Unauthenticated))

	for range 4 { // twice the token's rate, for two seconds
		require.NoError(t, authenticate(desk.Token(team.CreateTokenInput{})))
	}
	assert.ErrorContains(t, authenticate(desk.Token(team.CreateTokenInput{})), "this team's agents together may make 2 calls a second")
	assert.NoError(t, authenticate(desk.OwnerToken))
	r.NewDesk(t).Agent(team.CreateTokenInput{})
}
