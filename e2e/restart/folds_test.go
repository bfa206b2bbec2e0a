// Package restart tests what a replica answers just after it has started.
package restart

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// desk is a team whose main book has an imported trade for each of the last 2,500 hours.
type desk struct {
	apptest.Tenant
	t      *testing.T
	random *rand.Rand
}

const imported = 2500

func newDesk(t *testing.T) *desk {
	t.Parallel()
	d := emptyDesk(t)
	d.importTrades(d.start(), imported, 0)
	require.NotEmpty(t, d.foldVersion(), "an import is answered once its fold is stored")
	return d
}

func emptyDesk(t *testing.T) *desk {
	d := &desk{t: t, random: rand.New(rand.NewPCG(1, 2))}
	d.Tenant = d.start().NewTenant(t)
	return d
}

func (d *desk) start() apptest.App {
	return apptest.NewWith(d.t, apptest.Options{Clock: func() time.Time { return today }})
}

func (d *desk) must(on apptest.App, method, path, body string) gjson.Result {
	d.t.Helper()
	return d.mustAs(on, d.Bearer, method, path, body)
}

func (d *desk) mustAs(on apptest.App, bearer, method, path, body string) gjson.Result {
	d.t.Helper()
	status, reply := on.Send(d.t, method, "/api/v1/teams/"+d.Owner.TeamSlug+"/"+path, bearer, body)
	require.Less(d.t, status, 300, "%s %s: %s", method, path, reply)
	return gjson.Parse(reply)
}

// sql runs a statement about the team as a superuser, and counts its rows.
func (d *desk) sql(statement string) int64 {
	d.t.Helper()
	result, err := pgtest.DB().Pool().ExecContext(d.t.Context(), statement, d.Owner.TeamID)
	require.NoError(d.t, err)
	rows, err := result.RowsAffected()
	require.NoError(d.t, err)
	return rows
}

func (d *desk) pick(from ...string) string { return from[d.random.IntN(len(from))] }

func hoursAgo(n int) string { return today.Add(-time.Duration(n) * time.Hour).Format(time.RFC3339) }

func (d *desk) importTrades(on apptest.App, n, skipped int) (importID string) {
	file := []string{"symbol,side,strategy,entry time,exit time,entry price,exit price,quantity,net pnl"}
	for hours := skipped + n; hours > skipped; hours-- {
		move := d.random.IntN(9) - 4
		file = append(file, fmt.Sprintf("%s,long,%s,%s,%s,100,%d,1,%d",
			d.pick("KO", "COKE", "PEP"), d.pick("Fade", "Breakout"), hoursAgo(hours+1+d.random.IntN(3)), hoursAgo(hours), 100+move, move))
	}
	return d.must(on, http.MethodPost, "imports?currency=USD", strings.Join(file, "\n")).Get("import_id").Str
}

// standings are all that the checks' record says of the book, and of one symbol.
func (d *desk) standings(on apptest.App) string {
	return d.must(on, http.MethodGet, "standings", "").Raw + d.must(on, http.MethodGet, "standings?symbol=KO", "").Raw
}

// withoutFolds are the standings on a new replica that finds nothing stored. The stored fold is then put back as it was.
func (d *desk) withoutFolds() string {
	d.sql("UPDATE folds SET name = 'aside' WHERE team_id = $1")
	standings := d.standings(d.start())
	d.awaitFold()
	d.sql(`WITH aside AS (DELETE FROM folds WHERE team_id = $1 AND name = 'aside' RETURNING *)
		UPDATE folds f SET (basis, revision, change_id, content) = (a.basis, a.revision, a.change_id, a.content) FROM aside a WHERE f.book_id = a.book_id AND f.name = 'checks'`)
	return standings
}

func (d *desk) awaitFold() {
	require.Eventually(d.t, func() bool { return d.sql("SELECT FROM folds WHERE team_id = $1 AND name = 'checks'") == 1 }, time.Minute, 5*time.Millisecond)
}

func TestDeletingTheStoredFoldChangesNoAnswer(t *testing.T) {
	d := newDesk(t)
	replicas := []apptest.App{d.start(), d.start()}
	agent := replicas[0].NewToken(t, d.Tenant, team.CreateTokenInput{})
	post := func(path, body string) gjson.Result {
		return d.must(replicas[d.random.IntN(2)], http.MethodPost, path, body)
	}
	anyTrade := func() string {
		before := hoursAgo(d.random.IntN(imported - 100))
		return "trades/" + d.must(replicas[0], http.MethodGet, "trades?limit=1&end="+before, "").Get("trades.0.trade_id").Str
	}
	remember := func(hours int, more string) {
		d.mustAs(replicas[d.random.IntN(2)], agent, http.MethodPost, "trades", fmt.Sprintf(`{"symbol":"KO","direction":"long","strategy_name":"Fade",
			"entry_price":100,"exit_price":103,"pnl":3,"market_context":"quiet","exit_timestamp":%q%s}`, hoursAgo(hours), more))
	}
	uploadBars := func(drift float64) {
		bars := []string{"time,open,high,low,close,volume"}
		for day := range 200 {
			price := 100 + drift*float64(day-150) + d.random.Float64()
			bars = append(bars, fmt.Sprintf("%s,%f,%f,%f,%f,1", today.AddDate(0, 0, day-201).Format(time.DateOnly), price-drift, price+0.5, price-0.5, price))
		}
		post("bars?symbol=KO&timeframe=1d&differing_bars=replace", strings.Join(bars, "\n"))
	}
	var importID, feedID string
	type step struct {
		name string
		take func()
	}
	anyTime := []step{
		{"a trade", func() { remember(0, "") }},
		{"a back-dated trade", func() { remember(d.random.IntN(imported), "") }},
		{"a position's pieces, far apart", func() { remember(d.random.IntN(imported), `,"position_id":"held"`) }},
		{"a correction", func() {
			d.must(replicas[1], http.MethodPut, anyTrade(), `{"strategy_name":"Other","reason":"Misnamed."}`)
		}},
		{"a trade that moves to the end", func() {
			d.must(replicas[0], http.MethodPut, anyTrade(), fmt.Sprintf(`{"exit_timestamp":%q,"reason":"Misdated."}`, hoursAgo(0)))
		}},
		{"a void", func() { post(anyTrade()+"/void", `{"reason":"Not ours."}`) }},
	}
	inTurn := []step{
		{"an import of old trades", func() { importID = d.importTrades(replicas[0], 150, 1200) }},
		{"an alias", func() { post("instruments/aliases", `{"symbol":"COKE","same_as":"KO"}`) }},
		{"bars", func() { uploadBars(0.5) }},
		{"a feed, and a gain that it withholds", func() {
			feedID = post("feeds", `{"name":"Broker","format":"fills"}`).Get("id").Str
			remember(1500, "")
		}},
		{"other bars", func() { uploadBars(0) }},
		{"the import's void", func() { post("imports/"+importID+"/void", `{"reason":"Another account's."}`) }},
		{"the feed's end", func() { post("feeds/"+feedID+"/revoke", `{}`) }},
	}
	order, before := d.random.Perm(len(anyTime)), d.standings(replicas[0])
	for i, next := range inTurn {
		for _, each := range []step{next, anyTime[order[i%len(order)]]} {
			each.take()
			want := d.withoutFolds()
			require.Equal(t, want, d.standings(d.start()), "a new replica, after %s", each.name)
			require.Equal(t, want, d.standings(replicas[d.random.IntN(2)]), "a running replica, after %s", each.name)
			if each.name == next.name && !strings.Contains(each.name, "withholds") {
				require.NotEqual(t, before, want, "%s must matter", each.name)
			}
			before = want
		}
	}
}

// Trades that are edited behind the log's back show whether a replica has read them.
func TestAStartUsesTheStoredFoldOnlyIfItIsWholeAndItsOwn(t *testing.T) {
	d := newDesk(t)
	for _, spoil := range []string{
		"UPDATE folds SET build = 'another' WHERE team_id = $1",
		"UPDATE folds SET change_id = change_id / 2 WHERE team_id = $1",
		"UPDATE folds SET revision = revision + 1 WHERE team_id = $1",
		"UPDATE folds SET content = set_byte(content, 900, get_byte(content, 900) # 1) WHERE team_id = $1",
		"DELETE FROM folds WHERE team_id = $1",
	} {
		stored := d.standings(d.start())
		d.sql("UPDATE trades SET pnl = pnl - 1 WHERE team_id = $1")
		require.Equal(t, stored, d.standings(d.start()), "no trade is read before %s", spoil)

		require.EqualValues(t, 1, d.sql(spoil))
		spoilt := d.foldVersion()
		require.NotEqual(t, stored, d.standings(d.start()), "all are read after %s", spoil)
		require.Eventually(t, func() bool { return d.foldVersion() != spoilt }, time.Minute, 5*time.Millisecond, "it is stored again")
	}
}

// foldVersion changes whenever the team's fold is written.
func (d *desk) foldVersion() (version string) {
	const query = "SELECT coalesce(max(xmin::text), '') FROM folds WHERE team_id = $1"
	assert.NoError(d.t, pgtest.DB().Pool().QueryRowContext(d.t.Context(), query, d.Owner.TeamID).Scan(&version))
	return version
}

// It does not run beside the other tests, since a sweep reaches their teams too.
func TestTheSweepStoresTheFoldOfABookThatNoOneChecks(t *testing.T) {
	d := emptyDesk(t)
	replica := d.start()
	stores := func() bool {
		before := d.foldVersion()
		d.start().Sweep(t, "store_folds")
		return d.foldVersion() != before
	}
	for _, skipped := range []int{3000, 1000} {
		d.importTrades(replica, 600, skipped)
		require.False(t, stores(), "600 trades are quickly read")
		d.importTrades(replica, 600, skipped-700)
		require.True(t, stores())
		require.False(t, stores())
	}
	d.sql("UPDATE folds SET build = 'the last release' WHERE team_id = $1")
	require.True(t, stores())
}

// Nor does this, since a start that rebuilds one book stores the folds of all.
func TestAnUpgradeStoresTheFoldBeforeItServes(t *testing.T) {
	d := emptyDesk(t)
	d.importTrades(d.start(), stream.WorthStoring, 0)
	d.sql("DELETE FROM folds WHERE team_id = $1")
	d.sql("UPDATE tallies SET positions = 0 WHERE team_id = $1")
	d.start()
	assert.NotEmpty(t, d.foldVersion())
}
