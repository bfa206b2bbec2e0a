package market_test

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
)

var blocked = binancetest.Fail(http.StatusUnavailableForLegalReasons, "")

// starts lists where each request since the last call began.
func starts(t *testing.T, exchange *binancetest.Server) (times []string) {
	for _, query := range exchange.Requests() {
		start, err := strconv.ParseInt(query.Get("startTime"), 10, 64)
		require.NoError(t, err)
		times = append(times, time.UnixMilli(start).UTC().Format("2006-01-02 15:04"))
	}
	return times
}

func assertFinished(t *testing.T, loaded market.Loaded) {
	t.Helper()
	for i, closing := range loaded.Bars.Close {
		require.Equal(t, binancetest.Close(loaded.Bars.OpenTime(i)), closing, "the bar of %s", loaded.Bars.OpenTime(i))
	}
}

func TestOnlyWhatIsMissingIsFetchedAndNeverAnUnfinishedBar(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2025-06-01 00:00"), now.Add(day))

	first := d.load(market.Window{})
	assert.Equal(t, "2160: 2025-12-04 10:00 to 2026-03-04 09:00", extent(first.Summary))
	assert.Empty(t, first.Warnings)
	assert.Equal(t, 150*24, first.WarmUpBars)
	assert.Equal(t, at("2025-07-07 10:00"), first.WithWarmUp.OpenTime(0))
	assert.Len(t, exchange.Requests(), 6)
	assert.Equal(t, first.Summary, d.neighbour().load(market.Window{}).Summary)
	assert.Empty(t, exchange.Requests())

	d.SetTime(now.Add(2 * time.Hour))
	wider := d.load(market.Window{Days: 100})
	assert.Equal(t, "2400: 2025-11-24 12:00 to 2026-03-04 11:00", extent(wider.Summary))
	assert.Equal(t, []string{"2025-06-27 12:00", "2026-03-04 10:00"}, starts(t, exchange))
	assertFinished(t, wider)
}

func TestWeeksStartOnMonday(t *testing.T) {
	d := newDesk(t)
	d.online(0).List("BTCUSDT", "1w", at("2026-01-05 00:00"), now)
	assert.Equal(t, "4: 2026-02-02 00:00 to 2026-02-23 00:00", extent(d.load(market.Window{Timeframe: "1w", Days: 28}).Summary))
}

func TestBinancesClockDecidesWhatIsFinished(t *testing.T) {
	d := newDesk(t)
	d.online(-40*time.Minute).List("BTCUSDT", "1h", at("2026-03-01 00:00"), now)
	assert.Equal(t, "24: 2026-03-03 09:00 to 2026-03-04 08:00", extent(d.load(market.Window{Days: 1}).Summary))
	d.SetTime(now.Add(20 * time.Minute))
	caughtUp := d.load(market.Window{Days: 1})
	assert.Equal(t, at("2026-03-04 09:00"), caughtUp.EndDate)
	assertFinished(t, caughtUp)
}

func TestABarOffTheGridIsTakenOnlyOnceItHasFinished(t *testing.T) {
	d := newDesk(t)
	d.online(0).List("BTCUSDT", "1h", at("2026-03-01 00:45"), now.Add(day))
	assert.Equal(t, at("2026-03-04 08:45"), d.load(market.Window{Days: 1}).EndDate)
	d.SetTime(now.Add(time.Hour))
	later := d.load(market.Window{Days: 1})
	assert.Equal(t, "24: 2026-03-03 10:45 to 2026-03-04 09:45", extent(later.Summary))
	assertFinished(t, later)
}

func TestWhereBinanceHasNoBarsItIsAskedOnce(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2026-03-01 00:00"), at("2026-03-02 00:00"))
	exchange.List("BTCUSDT", "1h", at("2026-03-03 00:00"), now)
	loaded := d.load(market.Window{})
	assert.Equal(t, "58: 2026-03-01 00:00 to 2026-03-04 09:00", extent(loaded.Summary))
	assert.Regexp(t, `(?s)shorter than asked.*1 gap, with 24 bars absent`, joined(loaded.Warnings))
	exchange.Requests()

	d.load(market.Window{})
	_, err := d.fetch("BTCUSDT", market.Window{Start: "2026-03-02", End: "2026-03-02"})
	assert.True(t, op.Is(err, op.NotFound), "%v", err)
	assert.Empty(t, exchange.Requests())
}

func TestDaysCountBackFromTheLastBarOfAPairThatNoLongerTrades(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2021-01-01 00:00"), at("2021-06-01 00:00"))
	loaded := d.load(market.Window{})
	assert.Equal(t, "2160: 2021-03-03 00:00 to 2021-05-31 23:00", extent(loaded.Summary))
	assert.Contains(t, joined(loaded.Warnings), "no bars after 2021-06-01 00:00Z")
	exchange.Requests()
	assert.Equal(t, loaded.Summary, d.load(market.Window{}).Summary)
	assert.Empty(t, exchange.Requests())
}

func TestAFetchThatFailsGivesNoBarsAndIsContinuedByTheNext(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2025-06-01 00:00"), now)
	exchange.Script(nil, nil, blocked)
	_, err := d.fetch("BTCUSDT", market.Window{})
	require.Error(t, err)
	assert.Regexp(t, "HTTP 451.*upload_bars", err.Error())
	assert.Empty(t, d.list())
	assert.Len(t, exchange.Requests(), 3)

	fetched, err := d.fetch("BTCUSDT", market.Window{})
	require.NoError(t, err)
	assert.Equal(t, 2160, fetched.BarsCount)
	assert.Len(t, exchange.Requests(), 4, "the rest of six pages, with the warm-up")
	assert.Equal(t, fetched.Summary, d.list()[0].Summary)
}

func TestTheCacheStandsInForBinanceOnlyWhileItIsRecentAndWhole(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", at("2025-06-01 00:00"), now.Add(3*day))
	first := d.load(market.Window{Days: 5})
	exchange.Script(blocked, blocked, blocked)

	d.SetTime(now.Add(3 * time.Hour))
	cached := d.load(market.Window{Days: 5})
	assert.Equal(t, first.Summary, cached.Summary)
	assert.Regexp(t, "Cached bars were used, which end at 2026-03-04 10:00Z.*451", joined(cached.Warnings))
	_, err := d.fetch("BTCUSDT", market.Window{Days: 6})
	assert.ErrorContains(t, err, "451")
	d.SetTime(now.Add(2 * day))
	_, err = d.fetch("BTCUSDT", market.Window{Days: 5})
	assert.ErrorContains(t, err, "451")
}

func TestWhatBinanceCannotGiveIsRefusedByName(t *testing.T) {
	d := newDesk(t)
	exchange := d.online(0)
	_, err := d.fetch("BTCUSDT", market.Window{Timeframe: "1m", Days: 3000})
	assert.ErrorContains(t, err, "4320000 bars, and one call takes at most 600000")
	assert.Empty(t, exchange.Requests())
	_, err = d.fetch("AAPL", market.Window{})
	require.True(t, op.Is(err, op.NotFound))
	assert.Regexp(t, "no spot pair AAPL.*upload_bars", err.Error())
}

func TestOverlappingFetchesInAnyOrderGiveExactlyTheExchangesBars(t *testing.T) {
	d := newDesk(t)
	listed, halted, resumed := at("2025-09-01 00:00"), at("2025-11-01 00:00"), at("2025-11-03 00:00")
	exchange := d.online(0)
	exchange.List("BTCUSDT", "1h", listed, halted)
	exchange.List("BTCUSDT", "1h", resumed, now)
	var callers sync.WaitGroup
	for seed := range uint64(4) {
		callers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 5 {
				start := listed.Add(time.Duration(random.IntN(120*24*60)) * time.Minute)
				end := start.Add(3*day + time.Duration(random.IntN(55*24*60))*time.Minute)
				var want []int64
				for opened := listed; opened.Before(end); opened = opened.Add(time.Hour) {
					if !opened.Before(start) && (opened.Before(halted) || !opened.Before(resumed)) {
						want = append(want, opened.UnixMicro())
					}
				}
				loaded, err := d.service.Load(t.Context(), d.Owner.TeamID, "BTCUSDT", market.Window{Start: start.Format(time.RFC3339), End: end.Format(time.RFC3339)})
				if assert.NoError(t, err) {
					assert.Equal(t, want, loaded.Bars.Time)
				}
			}
		})
	}
	callers.Wait()
}
