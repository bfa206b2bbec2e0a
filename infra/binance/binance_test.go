package binance_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

var (
	january = market.Span{Start: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), End: time.Date(2025, 2, 1, 0, 0, 0, 0, time.UTC)}
	now     = time.Date(2025, 6, 1, 12, 0, 20, 0, time.UTC)
)

// exchange is a stand-in, and the settings that each replica would have for it.
type exchange struct {
	*binancetest.Server
	binance.Config
	t *testing.T
}

func newExchange(t *testing.T) *exchange {
	t.Parallel()
	server := binancetest.New(t, func() time.Time { return now })
	server.List("BTCUSDT", "1h", january.Start, now)
	return &exchange{server, binance.Config{URL: server.URL, Shared: redistest.New(t)}, t}
}

// ask makes a request from a new replica.
func (e *exchange) ask() (*bars.Series, error) {
	return binance.New(e.Config).Oldest(e.t.Context(), "BTCUSDT", bars.Hour, january)
}

func reply(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestAKlineIsReadByPositionAndTheEndIsLeftOut(t *testing.T) {
	e := newExchange(t)
	e.Script(reply(`[[1735689600000,"0.01634790","0.80000000","0.01575800","0.01577100","148976.11427815",1735693199999,"2434.19",308,"1756.87","28.46","0"]]`))
	page, err := e.ask()
	require.NoError(t, err)
	assert.Equal(t, bars.Bar{Time: january.Start, Open: 0.0163479, High: 0.8, Low: 0.015758, Close: 0.015771, Volume: 148976.11427815}, page.At(0))
	assert.Equal(t, "endTime=1738367999999&interval=1h&limit=1000&startTime=1735689600000&symbol=BTCUSDT", e.Requests()[0].Encode())
}

func TestOnlyWhatMayPassIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		fault    http.HandlerFunc
		requests int
		says     string
	}{
		"a blocked location": {binancetest.Fail(451, ""), 1, "location (HTTP 451)"},
		"the firewall":       {binancetest.Fail(403, ""), 1, "firewall"},
		"a ban":              {binancetest.Fail(418, "1"), 1, "banned"},
		"a long limit":       {binancetest.Fail(429, "50"), 1, "retry in 50 seconds"},
		"a redirect":         {http.RedirectHandler("/api/v3/klines", http.StatusFound).ServeHTTP, 1, "HTTP 302"},
		"a web page":         {reply("<html>"), 1, "could not be used"},
		"null":               {reply("null"), 1, "not a list"},
		"a short row":        {reply(`[[1735689600000,"1"]]`), 1, "only 2 values"},
		"an unsound bar":     {reply(`[[1735689600000,"5","4","3","4","1"]]`), 1, "must enclose"},
		"another period":     {reply(`[[1635689600000,"4","4","3","4","1"]]`), 1, "not of the period"},
		"a fault":            {binancetest.Fail(503, ""), 3, "HTTP 503"},
		"a dropped line":     {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "99") }, 3, "connection failed"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newExchange(t)
			e.Script(c.fault, c.fault, c.fault)
			_, err := e.ask()
			require.ErrorContains(t, err, c.says)
			assert.Equal(t, op.Unavailable, op.AsError(err).Code)
			assert.Len(t, e.Requests(), c.requests)
		})
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	e := newExchange(t)
	e.Timeout = 50 * time.Millisecond
	silent := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	e.Script(silent, silent, silent)
	_, err := e.ask()
	assert.ErrorContains(t, err, "did not answer in time")
}

func TestAShortRetryAfterIsWaitedOut(t *testing.T) {
	e := newExchange(t)
	e.Script(binancetest.Fail(500, ""), binancetest.Fail(429, "2"))
	started := time.Now()
	page, err := e.ask()
	require.NoError(t, err)
	assert.Equal(t, 31*24, page.Len())
	assert.Greater(t, time.Since(started), 1900*time.Millisecond)
}

func TestWhatOneReplicaIsToldHoldsTheOthersBack(t *testing.T) {
	for name, c := range map[string]struct {
		provoke func(*exchange)
		wait    time.Duration
	}{
		"429":                     {func(e *exchange) { e.Script(binancetest.Fail(429, "50")) }, 50 * time.Second},
		"403":                     {func(e *exchange) { e.Script(binancetest.Fail(403, "")) }, time.Minute},
		"418":                     {func(e *exchange) { e.Script(binancetest.Fail(418, "7200")) }, 2 * time.Hour},
		"weight that others used": {func(e *exchange) { e.Spend(5900) }, 40 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			e := newExchange(t)
			c.provoke(e)
			_, _ = e.ask()
			_, err := e.ask()
			require.Error(t, err)
			assert.InDelta(t, c.wait.Seconds(), op.AsError(err).RetryAfter.Seconds(), 15)
			assert.Len(t, e.Requests(), 1)
		})
	}
}

// meter notes the allowance that is asked of Redis, and refuses the first request.
type meter struct {
	binance.Shared
	perMinute, calls atomic.Int64
}

func (m *meter) Allow(ctx context.Context, key string, rate, burst int, per time.Duration) (time.Duration, error) {
	m.perMinute.Store(int64(rate)*int64(time.Minute/per) + int64(burst))
	if m.calls.Add(1) == 1 {
		return time.Millisecond, nil
	}
	return m.Shared.Allow(ctx, key, rate, burst, per)
}

func TestEachRequestWaitsForAnAllowanceThatFitsTheWeightLimit(t *testing.T) {
	e := newExchange(t)
	counted := &meter{Shared: e.Shared}
	e.Shared = counted
	_, err := e.ask()
	require.NoError(t, err)
	assert.EqualValues(t, 2, counted.calls.Load())
	assert.Less(t, 2*counted.perMinute.Load(), int64(6000))
}

func TestWithoutRedisNothingIsSent(t *testing.T) {
	e := newExchange(t)
	lost := redistest.New(t)
	require.NoError(t, lost.Close())
	e.Shared = lost
	_, err := e.ask()
	require.ErrorContains(t, err, "Redis")
	assert.Empty(t, e.Requests())
}

func TestTheTimeIsBinancesUnlessAProxyHasNone(t *testing.T) {
	e := newExchange(t)
	theirs, err := binance.New(e.Config).Now(t.Context())
	require.NoError(t, err)
	assert.Equal(t, now, theirs)

	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	ours, err := binance.New(binance.Config{URL: proxy.URL, Shared: e.Shared}).Now(t.Context())
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now(), ours, time.Minute)
}
