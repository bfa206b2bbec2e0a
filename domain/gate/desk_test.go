package gate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/haltstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// desk is a fresh team whose clock stands at today.
type desk struct {
	*pgtest.Desk
	t      *testing.T
	ledger *ledger.Service
	// loaded counts the trades that load has made.
	loaded int
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	ledgers, plans := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{}), plan.NewService(planstore.Store{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	replica.SetTime(today)
	ledgers.Register(replica.Runner)
	recalls := recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream)
	recalls.Register(replica.Runner)
	plans.Register(replica.Runner)
	lessons := constitution.NewService(constitutionstore.Store{})
	lessons.Register(replica.Runner)
	halts := halt.NewService(halt.Ports{Store: haltstore.Store{}, Books: teamstore.Books{}})
	halts.Register(replica.Runner)
	ledgers.Honour(halts.Stopping)
	gatetest.NewService(gate.Ports{
		Stream: replica.Stream, Decisions: ledgerstore.Store{}, Ledger: ledgers, Recall: recalls, Plans: plans, Lessons: lessons,
	}).Register(replica.Runner)
	return &desk{Desk: replica.NewDesk(t), t: t, ledger: ledgers}
}

// try calls an operation with the members of a JSON object. Of a repeated name, the last counts.
func try[In, Out any](d *desk, as op.Actor, o *op.Operation[In, Out], members string) (out Out, err error) {
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(d.t, err)
	reply, err := d.Runner.Invoke(d.t.Context(), as, o.Name, args)
	if err != nil {
		return out, err
	}
	return reply.(Out), nil
}

func must[In, Out any](d *desk, o *op.Operation[In, Out], members string) Out {
	d.t.Helper()
	out, err := try(d, d.Owner, o, members)
	require.NoError(d.t, err)
	return out
}

const (
	setup      = `"strategy_name":"Breakout","symbol":"XAUUSD","direction":"long"`
	inFull     = setup + `,"detail":"full"`
	usualTrade = setup + `,"entry_price":100,"exit_price":101,"market_context":"quiet","lot_size":0.1`
)

// trade records a trade of each R, with 1R = 10, a minute apart and after those made before.
func (d *desk) trade(members string, multiples ...float64) {
	d.t.Helper()
	for _, r := range multiples {
		d.loaded++
		closed := today.AddDate(0, 0, -1).Add(time.Duration(d.loaded) * time.Minute).Format(time.RFC3339)
		must(d, ledger.RememberTrade, fmt.Sprintf(`%s,"trade_id":"t%d","timestamp":%q,"pnl":%g,"pnl_r":%g%s`, usualTrade, d.loaded, closed, 10*r, r, members))
	}
}

func (d *desk) legitimacy(members string) gate.LegitimacyOutput {
	d.t.Helper()
	return must(d, gate.CheckLegitimacy, `"strategy_name":"Breakout","symbol":"XAUUSD"`+members)
}

func (d *desk) quality(members string) gate.QualityOutput {
	d.t.Helper()
	return must(d, gate.ComputeQuality, setup+members)
}

func (d *desk) brief(members string) gate.Brief {
	d.t.Helper()
	return must(d, gate.PreTradeBrief, inFull+members)
}

func times(n int, multiples ...float64) []float64 { return slices.Repeat(multiples, n) }

func shuffled(seed uint64, multiples ...[]float64) []float64 {
	all := slices.Concat(multiples...)
	rand.New(rand.NewPCG(seed, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

// sound is 40 trades that make +0.5R each.
var sound = times(20, -1, 2)
