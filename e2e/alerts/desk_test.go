// Package alerts tests alerts from an operation to a receiver on loopback.
package alerts

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/app"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

type request struct {
	header http.Header
	body   string
}

func (r request) id() string                   { return r.header.Get("webhook-id") }
func (r request) get(path string) gjson.Result { return gjson.Get(r.body, path) }

// receiver keeps each request, and then answers with its handler, if it has one.
type receiver struct {
	url     string
	handler atomic.Pointer[http.HandlerFunc]

	mu       sync.Mutex
	requests []request
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, sent *http.Request) {
		body, _ := io.ReadAll(sent.Body)
		r.mu.Lock()
		r.requests = append(r.requests, request{sent.Header, string(body)})
		r.mu.Unlock()
		if handler := r.handler.Load(); handler != nil {
			(*handler)(w, sent)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/private-path"
	return r
}

func (r *receiver) answer(status int, retryAfter string) {
	r.handler.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	})))
}

func (r *receiver) all() []request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// desk is a team in a database of its own, with one webhook. Its clock starts at noon on a Wednesday, and moves only when told to.
type desk struct {
	apptest.App
	t        *testing.T
	database pgtest.Database
	elapsed  *atomic.Int64
	tenant   apptest.Tenant
	agent    string

	hook              *receiver
	channelID, secret string
	heard             int
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	return newSerialDesk(t)
}

func newSerialDesk(t *testing.T) *desk {
	d := &desk{t: t, database: pgtest.NewDatabase(t), elapsed: new(atomic.Int64), hook: newReceiver(t)}
	require.NoError(t, d.database.Migrate(t.Context()))
	d.App = d.replica()
	d.tenant = d.NewTenant(t)
	d.agent = d.NewToken(t, d.tenant, team.CreateTokenInput{})
	made := d.must("POST channels", `{"kind": "webhook", "url": %q}`, d.hook.url)
	d.channelID, d.secret = made.Get("id").Str, made.Get("secret").Str
	return d
}

func (d *desk) options() apptest.Options {
	return apptest.Options{
		DB: d.database.DB, Settings: app.Settings{AlertHosts: []string{"127.0.0.1"}},
		Clock: func() time.Time {
			return time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC).Add(time.Duration(d.elapsed.Load()))
		},
	}
}

func (d *desk) replica() apptest.App { return apptest.NewWith(d.t, d.options()) }

func (d *desk) pass(duration time.Duration) { d.elapsed.Add(int64(duration)) }

func (d *desk) send(bearer, route, body string, args ...any) (int, gjson.Result) {
	d.t.Helper()
	var method, path string
	_, err := fmt.Sscan(route, &method, &path)
	require.NoError(d.t, err)
	status, reply := d.Send(d.t, method, "/api/v1/teams/"+d.tenant.Owner.TeamSlug+"/"+path, bearer, fmt.Sprintf(body, args...))
	return status, gjson.Parse(reply)
}

func (d *desk) mustAs(bearer, route, body string, args ...any) gjson.Result {
	d.t.Helper()
	status, reply := d.send(bearer, route, body, args...)
	require.Less(d.t, status, http.StatusMultipleChoices, reply.Raw)
	return reply
}

func (d *desk) must(route, body string, args ...any) gjson.Result {
	d.t.Helper()
	return d.mustAs(d.tenant.Bearer, route, body, args...)
}

func (d *desk) halt(n int) string {
	d.t.Helper()
	return d.must("POST halts", `{"scope": "strategy", "target": "s%d", "reason": "Stop %[1]d."}`, n).Get("halt_id").Str
}

func (d *desk) deliver(channelID string) {
	d.t.Helper()
	d.Sweep(d.t, "watch_alerts")
	require.NoError(d.t, d.Alerts.Deliver(d.t.Context(), d.tenant.Owner.TeamID, channelID))
}

// news does the background work once, and returns what the webhook has got since the last time.
func (d *desk) news() []request {
	d.t.Helper()
	d.deliver(d.channelID)
	fresh := d.hook.all()[d.heard:]
	d.heard += len(fresh)
	return fresh
}

// only expects one new message, of that type.
func (d *desk) only(alertType string) request {
	d.t.Helper()
	fresh := d.news()
	require.Len(d.t, fresh, 1)
	require.Equal(d.t, alertType, fresh[0].get("type").Str, fresh[0].body)
	return fresh[0]
}

func (d *desk) subscribe(alertType string) {
	d.must("PATCH channels/"+d.channelID, `{"events": [%q]}`, alertType)
}

func (d *desk) link(path string) string { return apptest.URL + "/t/" + d.tenant.Owner.TeamSlug + path }
