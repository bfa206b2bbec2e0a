package export_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/exportstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var keys = audit.NewKeyring(1, []byte("the server's secret"))

type desk struct {
	*pgtest.Desk
	t *testing.T
}

// newDesk is made on 1 April 2026.
func newDesk(t *testing.T) desk {
	t.Parallel()
	ledgers := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	replica := pgtest.NewReplica(t, func(_ *team.Config, ports *team.Ports) { ports.Ledger = ledgers })
	ledgers.Register(replica.Runner)
	recall.NewService(ledgerstore.Store{}, ledgers, replica.Stream).Register(replica.Runner)
	export.NewService(auditstore.Chain{}, exportstore.Facts{}, keys).Register(replica.Runner)
	replica.SetTime(april(1))
	return desk{replica.NewDesk(t), t}
}

func april(day int) time.Time { return time.Date(2026, 4, day, 12, 0, 0, 0, time.UTC) }

// invoke calls an operation as the owner, with the members of a JSON object. Of a repeated name, the last counts.
func (d desk) invoke(name, members string) any {
	d.t.Helper()
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(d.t, err)
	out, err := d.Runner.Invoke(d.t.Context(), d.Owner, name, args)
	require.NoError(d.t, err)
	return out
}

const usual = `"symbol":"XAUUSD","direction":"long","entry_price":100,"exit_price":101,"pnl":1,"strategy_name":"s","market_context":"quiet",`

// remember returns the seq of the trade's event.
func (d desk) remember(id, members string) int64 {
	d.t.Helper()
	return d.invoke("remember_trade", fmt.Sprintf(`%s%s"trade_id":%q`, usual, members, id)).(ledger.RememberTradeOutput).Seq
}

func download[In any](d desk, operation *op.Operation[In, op.Download], in In) []byte {
	d.t.Helper()
	file, err := operation.Call(d.t.Context(), d.Runner, d.Owner, in)
	require.NoError(d.t, err)
	var content bytes.Buffer
	require.NoError(d.t, file.Write(d.t.Context(), &content))
	return content.Bytes()
}

// asSuperuser runs a statement whose $1 is the team's id.
func (d desk) asSuperuser(statement string, args ...any) {
	d.t.Helper()
	_, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, append([]any{d.Owner.TeamID}, args...)...)
	require.NoError(d.t, err)
}

func TestEachDownloadIsAnEvent(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	download(d, export.Bundle, export.BundleInput{})
	download(d, export.Bundle, export.BundleInput{Start: "2026-03-01", End: "2026-04-01"})
	download(d, export.Records, export.RecordsInput{})
	download(d, export.Records, export.RecordsInput{Format: export.JSON, Strategy: "s", Start: "2026-01-01", End: "2026-01-31"})
	d.AssertGolden(t, d.Chain()[before:], "events.golden")
}

func TestAnAuditorMayDownloadAndAnAgentNeedsTheScope(t *testing.T) {
	d := newDesk(t)
	for name, c := range map[string]struct {
		actor           op.Actor
		bundle, records bool
	}{
		"an auditor":        {d.Member(op.Auditor), true, true},
		"a usual token":     {d.Agent(team.CreateTokenInput{}), false, true},
		"a read-only token": {d.Agent(team.CreateTokenInput{Scopes: []op.Scope{op.ScopeTeam}, ReadOnly: true}), true, false},
	} {
		_, err := export.Bundle.Call(t.Context(), d.Runner, c.actor, export.BundleInput{})
		assert.Equal(t, c.bundle, err == nil, "%s: %v", name, err)
		_, err = export.Records.Call(t.Context(), d.Runner, c.actor, export.RecordsInput{})
		assert.Equal(t, c.records, err == nil, "%s: %v", name, err)
	}
}

func TestABadOrEmptyRangeIsRefusedAndRecordsNothing(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	for want, in := range map[string]export.BundleInput{
		"start must be a UTC day":              {Start: "2026-04-01T00:00:00Z"},
		"end must be a UTC day":                {End: "2026-02-30"},
		"end must not be before the first day": {Start: "2026-04-02", End: "2026-04-01"},
		"no event was recorded":                {End: "2026-03-31"},
	} {
		_, err := export.Bundle.Call(t.Context(), d.Runner, d.Owner, in)
		assert.ErrorContains(t, err, want)
	}
	_, err := export.Records.Call(t.Context(), d.Runner, d.Owner, export.RecordsInput{Start: "2026-04-02", End: "2026-04-01"})
	assert.ErrorContains(t, err, "end must be after start")
	assert.Len(t, d.Chain(), before)
}
