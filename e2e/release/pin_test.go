package release

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/demo"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/e2e/compat"
	"github.com/ballast-desk/ballast/infra/backup"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/tsa/tsatest"
	"github.com/ballast-desk/ballast/migrations"
)

var pin = flag.String("pin", "", "the name of a new release, whose fixtures TestPinRelease writes")

const (
	releasesDir = "testdata/releases"
	// These secrets are public: they protect only the fixtures.
	pinnedSecret, pinnedFormerSecret = "the secret of a pinned release", "the former secret of a pinned release"
	// pinnedFills leave a position open.
	pinnedFills = "time,symbol,side,qty,price\n2020-02-03 10:00,ABC,buy,10,50\n2020-02-04 10:00,ABC,sell,10,52\n2020-02-05 10:00,ABC,buy,5,51\n"
)

// pinnedAnswers are reads of what was stored. Reports and verdicts are not among them, since their methods may improve.
var pinnedAnswers = []string{
	"state", "trades", "adjustments", "decisions", "plans", "intents", "policy/versions", "paper/fills", "imports",
	"lessons", "bans", "iterations", "bars", "lab/runs", "members", "invitations", "books", "tokens", "audit/days",
	"policy", "positions", "unconfirmed-fills", "reconciliation", "orders", "halts", "feeds", "channels",
}

// facts are what a release said of its own data.
type facts struct {
	// At is the time by the server's clock. Later builds read the data at this time, so that nothing has expired.
	At time.Time `json:"at"`
	// Owner is the token of a session, and Agent an agent's.
	Owner    string `json:"owner"`
	Agent    string `json:"agent"`
	Password string `json:"password"`
	// Authenticator is the secret of the owner's second factor.
	Authenticator string `json:"authenticator"`
	RecoveryCode  string `json:"recovery_code"`
	// ClientID and RefreshToken are those of an OAuth grant.
	ClientID     string `json:"client_id"`
	RefreshToken string `json:"refresh_token"`
	// Import is a file that has been imported.
	Import     string                     `json:"import"`
	Migrations map[string]string          `json:"migrations"`
	Answers    map[string]json.RawMessage `json:"answers"`
}

// TestPinRelease is the command that pins a release: go test ./e2e/release -run PinRelease -v -pin NAME
func TestPinRelease(t *testing.T) {
	if *pin == "" {
		t.Skip("give -pin NAME to write a new release's fixtures")
	}
	draft := t.TempDir()
	writeRelease(t, draft)
	require.NoError(t, addRelease(filepath.Join(releasesDir, *pin), draft))
}

func addRelease(dir, draft string) error {
	if _, err := os.Stat(dir); err == nil {
		return fmt.Errorf("%s exists, and a release is never written again", dir)
	}
	return os.CopyFS(dir, os.DirFS(draft))
}

// demoDesk is the demo team on a server whose clock stands still.
type demoDesk struct {
	apptest.App
	t     *testing.T
	owner string
}

// startDesk wires a server on the database.
func startDesk(t *testing.T, database pgtest.Database, secrets backup.Secrets, at time.Time, authorityURL, rootsFile string) *demoDesk {
	t.Helper()
	for kind, values := range secrets.Former {
		for i, value := range values {
			t.Setenv(fmt.Sprint(kind, "_", i), value)
		}
	}
	clock := func() time.Time { return at }
	exchange := binancetest.New(t, clock)
	exchange.List(pinnedPair, "1d", at.Truncate(24*time.Hour).AddDate(0, 0, -60), at)
	return &demoDesk{t: t, App: apptest.NewWith(t, apptest.Options{
		DB: database.DB, Secret: secrets.Current, Clock: clock,
		Settings: app.Settings{TSAURL: authorityURL, TSARoots: rootsFile, BinanceURL: exchange.URL, AlertHosts: []string{"127.0.0.1"}},
	})}
}

// ask makes a request as the owner. A path with no leading slash is under the team.
func (d *demoDesk) ask(method, path, body string) (int, string) {
	if !strings.HasPrefix(path, "/") {
		path = "/api/v1/teams/" + demo.Team + "/" + path
	}
	return d.Send(d.t, method, path, d.owner, body)
}

func (d *demoDesk) must(method, path, body string) string {
	d.t.Helper()
	status, reply := d.ask(method, path, body)
	require.Less(d.t, status, http.StatusMultipleChoices, "%s %s: %s", method, path, reply)
	return reply
}

func (d *demoDesk) signIn(password, code string) string {
	credentials := fmt.Sprintf(`{"email": %q, "password": %q, "otp": %q}`, demo.Email, password, code)
	return gjson.Get(d.must(http.MethodPost, "/api/v1/sessions", credentials), "token").Str
}

// writeRelease simulates three days of use and saves the result. The days are long past, so code that
// wrongly reads the real clock fails now and not in some years.
func writeRelease(t *testing.T, dir string) {
	t.Helper()
	day := func(n int) time.Time { return time.Date(2020, time.March, n, 12, 0, 0, 0, time.UTC) }
	database, authority := pgtest.NewDatabase(t), tsatest.Start(t)
	require.NoError(t, database.Migrate(t.Context()))
	start := func(secrets backup.Secrets, at time.Time) *demoDesk {
		d := startDesk(t, database, secrets, at, authority.URL, authority.RootsFile)
		d.Sweep(t, "seal_days")
		return d
	}

	first := backup.Secrets{Current: pinnedFormerSecret}
	d := start(first, day(2))
	_, err := demo.Ensure(t.Context(), d.Runner, d.Teams, pgtest.Password)
	require.NoError(t, err)
	d = start(first, day(3))
	d.owner = d.signIn(pgtest.Password, "")
	d.addWhatTheDemoLacks()
	known := facts{At: day(4), Password: pgtest.Password, Import: pinnedFills, Migrations: migrationChecksums(t), Answers: map[string]json.RawMessage{}}
	known.Authenticator, known.RecoveryCode = d.addSecondFactor(known.Password)

	rotated := backup.Secrets{Current: pinnedSecret, Former: map[string][]string{"BALLAST_RETIRED_SECRET": {pinnedFormerSecret}}}
	d = start(rotated, known.At)
	d.owner = d.signIn(known.Password, d.codeOf(known.Authenticator, 0))
	known.Owner = d.owner
	known.ClientID, known.RefreshToken = d.addGrant()
	known.Agent = gjson.Get(d.must(http.MethodPost, "tokens", `{"name": "Pinned agent"}`), "token").Str
	d.leaveWorkUnfinished(authority)

	files := d.surfaces()
	files["bundle.zip"] = []byte(d.must(http.MethodGet, "audit/bundle", ""))
	for _, path := range pinnedAnswers {
		known.Answers[path] = json.RawMessage(d.must(http.MethodGet, path, ""))
	}
	files["facts.json"], err = json.Marshal(known)
	require.NoError(t, err)
	files["tsa-roots.pem"], err = os.ReadFile(authority.RootsFile)
	require.NoError(t, err)
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	manifest, err := backup.Save(t.Context(), filepath.Join(dir, "backup.zip"), backup.Source{DB: database.DB, Secrets: rotated, Build: cmp.Or(*pin, "devel")})
	require.NoError(t, err)
	for _, table := range manifest.Tables {
		if table.Rows == 0 {
			t.Logf("the release has no row in %s", table.Name)
		}
	}
}

// surfaces returns this build's documents, by the names of their files.
func (d *demoDesk) surfaces() map[string][]byte {
	status, tools := d.RPC(d.t, demo.Team, d.owner, "tools/list", `{}`)
	require.Equal(d.t, http.StatusOK, status, tools)
	described, err := compat.DescribeCommands(app.Parser().Model)
	require.NoError(d.t, err)
	return map[string][]byte{
		"tools.json":    []byte(gjson.Get(tools, "result").Raw),
		"openapi.json":  []byte(d.must(http.MethodGet, "/openapi.json", "")),
		"commands.json": described,
	}
}

func migrationChecksums(t *testing.T) map[string]string {
	names, err := fs.Glob(migrations.Files, "*.sql")
	require.NoError(t, err)
	checksums := map[string]string{}
	for _, name := range names {
		text, err := migrations.Files.ReadFile(name)
		require.NoError(t, err)
		checksums[name] = fmt.Sprintf("%x", sha256.Sum256(text))
	}
	return checksums
}
