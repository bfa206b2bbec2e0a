package release

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/e2e/compat"
	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/tsa"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
)

// excused are the deliberate changes since each release, whose upgrade steps are in CHANGELOG.md.
// A change that is not listed fails the test, and so does a listed one that is no longer true.
var excused = map[string][]string{
	"1": {
		"check_trade_legitimacy: arguments.symbol had the default XAUUSD and has <nil>",
		"POST /api/v1/teams/{team}/legitimacy-checks (check_trade_legitimacy): arguments.body.application/json.symbol had the default XAUUSD and has <nil>",

		"compute_dqs: arguments.proposed_lot_size had the default 0.1 and has <nil>",
		"compute_dqs: result.context.proposed_lot was [number] and is [number null]",
		"POST /api/v1/teams/{team}/quality-checks (compute_dqs): arguments.body.application/json.proposed_lot_size had the default 0.1 and has <nil>",
		"POST /api/v1/teams/{team}/quality-checks (compute_dqs): result.200.application/json.context.proposed_lot was [number] and is [number null]",
		"pre_trade_brief: arguments.proposed_lot_size had the default 0.1 and has <nil>",
		"pre_trade_brief: result.context.proposed_lot was [number] and is [number null]",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): arguments.body.application/json.proposed_lot_size had the default 0.1 and has <nil>",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.context.proposed_lot was [number] and is [number null]",

		// They come only with detail full.
		"pre_trade_brief: result.evidence may now be absent",
		"pre_trade_brief: result.context may now be absent",
		"pre_trade_brief: result.legitimacy may now be absent",
		"pre_trade_brief: result.quality may now be absent",
		"pre_trade_brief: result.triggered_plans may now be absent",
		"pre_trade_brief: result.critical_lessons may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.evidence may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.context may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.legitimacy may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.quality may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.triggered_plans may now be absent",
		"POST /api/v1/teams/{team}/briefs (pre_trade_brief): result.200.application/json.critical_lessons may now be absent",

		"scan_code: arguments.language had the default python and has <nil>",
		"POST /api/v1/teams/{team}/scans (scan_code): arguments.body.application/json.language had the default python and has <nil>",

		"PUT /api/v1/teams/{team}/trades/{trade_id} (correct_trade): arguments.body.application/json.confidence had the default 0.5 and has <nil>",
		"PUT /api/v1/teams/{team}/trades/{trade_id} (correct_trade): arguments.body.application/json.provenance had the default live and has <nil>",

		"POST /api/v1/teams/{team}/deletion (delete_team): arguments.body.application/json.password has become required",

		// They become the ledger's lots.
		"paper_positions had 1 rows and has 0",
	},
}

func TestEveryReleaseStillOpensAndLosesNoName(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join(releasesDir, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			r := openRelease(t, dir)
			assert.ElementsMatch(t, excused[filepath.Base(dir)], r.findings())
			r.requireWorkGoesOn()
		})
	}
}

func TestAReleasePinnedNowPassesUntilSomethingIsLost(t *testing.T) {
	draft, dir := t.TempDir(), filepath.Join(t.TempDir(), "1")
	writeRelease(t, draft)
	require.NoError(t, addRelease(dir, draft))
	require.ErrorContains(t, addRelease(dir, draft), "never written again")
	r := openRelease(t, dir)
	require.Empty(t, r.findings())
	r.requireWorkGoesOn()

	r.facts.Migrations["0001_teams.sql"] = "edited"
	r.edit("tools.json", `"name":"remember_trade"`, `"name":"store_trade"`)
	r.edit("openapi.json", `"pnl_r"`, `"r_multiple"`)
	r.edit("commands.json", `"--demo"`, `"--sample"`)
	r.edit("bundle.zip", "events.jsonl", "eventz.jsonl")
	r.database.Exec(t, `DELETE FROM scans; UPDATE adjustments SET amount = 1000; UPDATE events SET body = body || ' ' WHERE seq = 5; DELETE FROM tokens`)
	findings := strings.Join(r.findings(), "\n")
	for _, want := range []string{
		"0001_teams.sql has been edited", "store_trade is gone", "r_multiple is gone", "--sample is gone", "the release's bundle",
		"scans had 1 rows and has 0", "amount was 1000.25 and is 1000", "the chain does not verify", "the agent's token",
	} {
		assert.Contains(t, findings, want)
	}
}

// release is a pinned one, restored and served by this build.
type release struct {
	*demoDesk
	dir      string
	facts    facts
	saved    *backup.Backup
	database pgtest.Database
}

func openRelease(t *testing.T, dir string) *release {
	t.Helper()
	r := &release{demoDesk: &demoDesk{t: t}, dir: dir, database: pgtest.NewDatabase(t)}
	r.facts = apptest.Decode[facts](t, string(r.file("facts.json")))
	file := r.file("backup.zip")
	var err error
	r.saved, err = backup.Read(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	leftOut, err := r.saved.Restore(t.Context(), backup.Target{DB: r.database.DB})
	require.NoError(t, err)
	require.Empty(t, leftOut)
	r.demoDesk = startDesk(t, r.database, r.saved.Secrets, r.facts.At, tsatest.Start(t).URL, filepath.Join(dir, "tsa-roots.pem"))
	r.owner = r.facts.Owner
	return r
}

func (r *release) file(name string) []byte {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return content
}

func (r *release) edit(name, old, replacement string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.dir, name), bytes.ReplaceAll(r.file(name), []byte(old), []byte(replacement)), 0o600))
}

// findings are the ways in which this build fails the release.
func (r *release) findings() []string {
	return slices.Concat(r.editedMigrations(), r.lostRows(), r.lostNames(), r.changedAnswers(), r.brokenProofs())
}

func (r *release) editedMigrations() (findings []string) {
	now := migrationChecksums(r.t)
	for name, checksum := range r.facts.Migrations {
		if now[name] != checksum {
			findings = append(findings, name+" has been edited: add a migration instead")
		}
	}
	return findings
}

// movedTo names the table to which a migration has moved the rows of one that is gone.
var movedTo = map[string]string{"import_fills": "fills", "state_snapshots": "state_spans"}

// lostRows compares the count of rows in each table.
func (r *release) lostRows() (findings []string) {
	for _, table := range r.saved.Tables {
		rows, err := strconv.ParseInt(r.database.Column(r.t, "SELECT count(*) FROM "+cmp.Or(movedTo[table.Name], table.Name))[0], 10, 64)
		require.NoError(r.t, err)
		if rows < table.Rows {
			findings = append(findings, fmt.Sprintf("%s had %d rows and has %d", table.Name, table.Rows, rows))
		}
	}
	return findings
}

func (r *release) lostNames() (findings []string) {
	now := r.surfaces()
	for name, compare := range map[string]func(old, now []byte) ([]string, error){
		"tools.json": compat.Tools, "openapi.json": compat.Routes, "commands.json": compat.Commands,
	} {
		lost, err := compare(r.file(name), now[name])
		require.NoError(r.t, err, name)
		findings = append(findings, lost...)
	}
	return findings
}

func (r *release) changedAnswers() (findings []string) {
	require.NotEmpty(r.t, r.facts.Answers)
	for _, path := range slices.Sorted(maps.Keys(r.facts.Answers)) {
		changed, err := compat.Answer(path, r.facts.Answers[path], []byte(r.must(http.MethodGet, path, "")))
		require.NoError(r.t, err, path)
		findings = append(findings, changed...)
	}
	if status, reply := r.Send(r.t, http.MethodGet, "/api/v1/teams/"+demo.Team+"/state", r.facts.Agent, ""); status != http.StatusOK {
		findings = append(findings, "the agent's token no longer works: "+reply)
	}
	return findings
}

func (r *release) brokenProofs() (findings []string) {
	if chain := r.must(http.MethodGet, "audit/verification", ""); !gjson.Get(chain, "verified").Bool() || gjson.Get(chain, "timestamped_through").Int() == 0 {
		findings = append(findings, "the chain does not verify: "+chain)
	}
	if problem := r.verify(r.file("bundle.zip")); problem != "" {
		findings = append(findings, "the release's bundle does not verify: "+problem)
	}
	return findings
}

// verify returns why a bundle is not intact and timestamped, or nothing.
func (r *release) verify(file []byte, kept ...bundle.Kept) string {
	checker, err := tsa.NewChecker(filepath.Join(r.dir, "tsa-roots.pem"))
	require.NoError(r.t, err)
	verdict, err := bundle.Verify(bytes.NewReader(file), int64(len(file)), bundle.Trust{Tokens: checker, Kept: kept})
	switch {
	case err != nil:
		return err.Error()
	case !verdict.Intact || verdict.TimestampedThrough == 0:
		return verdict.String()
	}
	return ""
}

// requireWorkGoesOn signs in, reads all that needs no id, and then writes on top of the old data.
func (r *release) requireWorkGoesOn() {
	t := r.t
	r.signIn(r.facts.Password, r.facts.RecoveryCode)
	r.owner = r.signIn(r.facts.Password, r.codeOf(r.facts.Authenticator, 1))
	r.exchange(url.Values{"client_id": {r.facts.ClientID}, "grant_type": {"refresh_token"}, "refresh_token": {r.facts.RefreshToken}})
	for _, definition := range r.Runner.Definitions() {
		if path := strings.Replace(api.Route(definition), "{team}", demo.Team, 1); definition.Method == http.MethodGet && !strings.Contains(path, "{") {
			status, reply := r.ask(http.MethodGet, path, "")
			assert.Less(t, status, http.StatusInternalServerError, "%s: %s", path, reply)
		}
	}

	trades := func() int64 { return gjson.Get(r.must(http.MethodGet, "trades", ""), "count").Int() }
	before := trades()
	r.must(http.MethodPost, "imports?timezone=UTC&strategy=Imported", r.facts.Import)
	r.must(http.MethodPost, "trades", `{"symbol": "ABC", "direction": "long", "entry_price": 1, "exit_price": 2, "pnl": 1, "strategy_name": "New", "market_context": "calm"}`)
	assert.Equal(t, before+1, trades(), "the file's trades are known again, and the new one is added")
	r.must(http.MethodPost, "recalls", `{"symbol": "ABC", "market_context": "calm"}`)

	for _, job := range r.database.Column(t, `SELECT args FROM river_job WHERE kind = 'task'`) {
		at := slices.IndexFunc(r.Tasks, func(task jobs.Task) bool { return task.Name == gjson.Get(job, "name").Str })
		require.GreaterOrEqual(t, at, 0, "no worker takes %s", job)
		_, err := r.Tasks[at].Run(t.Context(), gjson.Get(job, "team_id").Str, gjson.Get(job, "subject_id").Str)
		require.NoError(t, err, job)
	}
	assert.Equal(t, []string{"completed"}, r.database.Column(t, `SELECT DISTINCT status FROM lab_runs`), "the run that was waiting is finished")

	old := r.file("bundle.zip")
	kept, err := bundle.ReadKept("bundle.zip", bytes.NewReader(old), int64(len(old)))
	require.NoError(t, err)
	assert.Empty(t, r.verify([]byte(r.must(http.MethodGet, "audit/bundle", "")), kept), "a new bundle continues the release's")
}
