package trail_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var secret = []byte("the server's secret")

// march is an hour of a day in March 2026, in UTC.
func march(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }

// desk is a team made on 1 March, on a replica whose authority is trusted.
type desk struct {
	*pgtest.Desk
	t         *testing.T
	trail     *trail.Service
	authority *tsatest.Authority
}

// oneTeam keeps a test's sweep, with its clock, away from the teams of other tests.
type oneTeam struct {
	auditstore.Chain
	id string
}

func (s oneTeam) TeamsDue(ctx context.Context, midnight, now time.Time) ([]trail.Due, error) {
	teams, err := s.Chain.TeamsDue(ctx, midnight, now)
	return slices.DeleteFunc(teams, func(due trail.Due) bool { return due.TeamID != s.id }), err
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(march(1, 9))
	return desk{Desk: replica.NewDesk(t), t: t, authority: tsatest.Start(t)}.on(replica)
}

// on is the same team, served by the replica.
func (d desk) on(replica *pgtest.Replica) desk {
	team := *d.Desk
	team.Replica, d.Desk = replica, &team
	d.trail = trail.NewService(trail.Ports{
		Transactor: pgtest.DB(), Clock: replica.Clock, Store: oneTeam{id: d.Owner.TeamID}, Trades: ledgerstore.Store{}, Books: teamstore.Books{},
		Keys: audit.NewKeyring(1, secret), Checker: tsa.Checker{Roots: d.authority.Roots()}, RootsGiven: true, Authority: tsa.Client{URL: d.authority.URL},
	})
	d.trail.Register(replica.Runner)
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	ledgers.Register(replica.Runner)
	recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream).Register(replica.Runner)
	return d
}

// as is the same desk, with another caller.
func (d desk) as(actor op.Actor) desk {
	team := *d.Desk
	team.Owner, d.Desk = actor, &team
	return d
}

// try calls an operation with the members of a JSON object. Of a repeated name, the last counts.
func try[In, Out any](d desk, o *op.Operation[In, Out], members string, values ...any) (out Out, err error) {
	args, err := op.ParseArgs(fmt.Appendf(nil, "{"+members+"}", values...))
	if err != nil {
		return out, err
	}
	reply, err := d.Runner.Invoke(d.t.Context(), d.Owner, o.Name, args)
	if err != nil {
		return out, err
	}
	return reply.(Out), nil
}

func must[In, Out any](d desk, o *op.Operation[In, Out], members string, values ...any) Out {
	d.t.Helper()
	out, err := try(d, o, members, values...)
	require.NoError(d.t, err)
	return out
}

const usual = `"symbol":"XAUUSD","direction":"long","entry_price":100,"exit_price":101,"pnl":10,"strategy_name":"s","market_context":"quiet",`

// remember records trades with these ids, and returns the last one's seq.
func (d desk) remember(ids ...string) (seq int64) {
	d.t.Helper()
	for _, id := range ids {
		seq = must(d, ledger.RememberTrade, usual+`"trade_id":%q`, id).Seq
	}
	return seq
}

func (d desk) sweepAt(now time.Time) {
	d.t.Helper()
	d.SetTime(now)
	require.NoError(d.t, d.trail.Sweep(d.t.Context()))
}

func (d desk) root(day int, members string) trail.DailyRoot {
	d.t.Helper()
	return must(d, trail.GetDailyRoot, members+`"date":"2026-03-%02d"`, day)
}

// tamper runs a statement as a superuser, with the team's id as $1.
func (d desk) tamper(statement string, args ...any) {
	d.t.Helper()
	result, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, append([]any{d.Owner.TeamID}, args...)...)
	require.NoError(d.t, err)
	changed, err := result.RowsAffected()
	require.NoError(d.t, err)
	require.NotZero(d.t, changed, statement)
}

func (d desk) seals() (seals []audit.Seal) {
	d.t.Helper()
	require.NoError(d.t, d.InTeam(func(ctx context.Context) (err error) {
		seals, err = auditstore.Chain{}.Seals(ctx, audit.FirstDay, audit.LastDay)
		return err
	}))
	return seals
}

// rootOf is MTH of RFC 6962 over the events that were recorded on a day.
func (d desk) rootOf(day int) string {
	var hash func(links []audit.Link) []byte
	hash = func(links []audit.Link) []byte {
		input, err := hex.DecodeString("00" + links[0].DataHash)
		require.NoError(d.t, err)
		if len(links) > 1 {
			k := 1
			for 2*k < len(links) {
				k *= 2
			}
			input = slices.Concat([]byte{1}, hash(links[:k]), hash(links[k:]))
		}
		sum := sha256.Sum256(input)
		return sum[:]
	}
	return hex.EncodeToString(hash(slices.DeleteFunc(d.Chain(), func(link audit.Link) bool { return link.ChainedAt.Day() != day })))
}
