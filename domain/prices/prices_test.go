package prices_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/gate/gatetest"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/prices"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
	"github.com/ballast-desk/ballast/infra/files/barfile"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/constitutionstore"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/planstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// desk's clock stands at noon on 10 February 2024.
type desk struct {
	*pgtest.Desk
	bars *market.Service
	t    *testing.T
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	r := pgtest.NewReplica(t)
	r.SetTime(time.Date(2024, 2, 10, 12, 0, 0, 0, time.UTC))
	trades := ledger.NewService(ledgerstore.Store{}, auditstore.Chain{})
	trades.Register(r.Runner)
	recalls := recall.NewService(ledgerstore.Store{}, trades, r.Stream)
	recalls.Register(r.Runner)
	gatetest.NewService(gate.Ports{
		Stream: r.Stream, Decisions: ledgerstore.Store{}, Ledger: trades, Recall: recalls,
		Plans: plan.NewService(planstore.Store{}), Lessons: constitution.NewService(constitutionstore.Store{}),
	}).Register(r.Runner)
	report.NewService(ledgerstore.Store{}, r.Stream).Register(r.Runner)
	bars := &market.Service{
		Transactor: pgtest.DB(), Clock: r.Clock, Books: teamstore.Books{}, Store: labstore.Bars{}, Reader: barfile.Reader{},
		Cache: labstore.Klines{}, Origin: pgtest.UniqueName(),
	}
	bars.Register(r.Runner)
	prices.Register(r.Runner, bars, ledgerstore.Store{}, r.Stream)
	return desk{r.NewDesk(t), bars, t}
}

func call[Out any](d desk, name, arguments string) Out {
	d.t.Helper()
	args := op.Args{}
	require.NoError(d.t, json.Unmarshal([]byte("{"+arguments+"}"), &args))
	out, err := d.Runner.Invoke(d.t.Context(), d.Owner, name, args)
	require.NoError(d.t, err)
	return out.(Out)
}

// upload sends the 40 days up to the clock's. Each moves by step, and reaches 1 beyond either end. They pass 200 on 31 January.
func (d desk) upload(step int, synthetic bool) market.Series {
	file := bytes.NewBufferString("time,open,high,low,close,volume\n")
	for i := range 40 {
		from, to := 200+(i-30)*step, 200+(i-29)*step
		fmt.Fprintf(file, "%s,%d,%d,%d,%d,1\n", time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.RFC3339), from, max(from, to)+1, min(from, to)-1, to)
	}
	stored, err := market.Upload.Call(d.t.Context(), d.Runner, d.Owner, market.UploadInput{
		File: file.Bytes(), Symbol: "BTCUSDT", DifferingBars: market.Replace, Synthetic: synthetic,
	})
	require.NoError(d.t, err)
	return stored.Series
}

func (d desk) remember(id, more string) {
	call[any](d, "remember_trade", `"trade_id":"`+id+`","symbol":"btc/usdt","direction":"long","entry_price":200,"exit_price":207,"pnl":7,
		"strategy_name":"Trend","market_context":"","exit_timestamp":"2024-02-03T12:00:00Z"`+more)
}

const entered = `,"entry_timestamp":"2024-01-31T06:00:00Z"`

var nothing = prices.TradePrices{Candles: []market.Candle{}, Exits: []prices.PositionExit{}}

func (d desk) recall(more string) recall.RecallOutput {
	return call[recall.RecallOutput](d, "recall_memories", `"symbol":"BTCUSDT","market_context":"","memory_types":["episodic"]`+more)
}

func (d desk) check(more string) gate.LegitimacyOutput {
	return call[gate.LegitimacyOutput](d, "check_trade_legitimacy", `"symbol":"BTCUSDT","strategy_name":"Trend"`+more)
}

func (d desk) tradesIn(regime string) int {
	return d.check(`,"current_regime":"` + regime + `"`).Context.RegimeTrades
}

func (d desk) prices(id string) prices.TradePrices {
	return call[prices.TradePrices](d, "get_trade_prices", `"trade_id":"`+id+`"`)
}

func TestDerivedValuesFollowBarsThatComeAfterTheTrades(t *testing.T) {
	d := newDesk(t)
	d.remember("one", entered)
	stored := call[ledger.GetTradeOutput](d, "get_trade", `"trade_id":"one"`)
	assert.Zero(t, d.tradesIn("trending_up"))
	assert.Nil(t, d.recall("").Memories[0].Derived)

	d.upload(2, false)
	assert.Equal(t, 1, d.tradesIn("trending_up"))
	memory := d.recall("").Memories[0]
	assert.Equal(t, []any{"", "trending_up", 4.0, 1.0}, []any{memory.Regime, memory.Derived.Regime, *memory.Derived.ATRD1, memory.Components.Sim})
	assert.Equal(t, 1, call[report.TradeList](d, "list_report_trades", `"regime":"Trending up"`).Count)
	// The whole bars are those of 1 and 2 February, from 201 to 207.
	found := d.prices("one").Excursions
	assert.Equal(t, []string{"0", "7", "BTCUSDT 1d"}, []string{found.Adverse.String(), found.Favourable.String(), found.Bars})

	series := d.upload(-3, false)
	assert.Equal(t, []int{0, 1}, []int{d.tradesIn("trending_up"), d.tradesIn("trending_down")})
	assert.InDelta(t, 5, *d.prices("one").Derived.ATRD1, 0)
	assert.Zero(t, call[report.TradeList](d, "list_report_trades", `"regime":"trending_up"`).Count)
	assert.Equal(t, stored, call[ledger.GetTradeOutput](d, "get_trade", `"trade_id":"one"`))

	call[any](d, "delete_bar_series", `"series_id":"`+series.SeriesID+`"`)
	assert.Zero(t, d.tradesIn("trending_down"))
	assert.Equal(t, nothing, d.prices("one"))
	assert.Nil(t, d.check("").Derived)
}

func TestWhatIsStatedStaysAndNothingIsGuessed(t *testing.T) {
	d := newDesk(t)
	d.upload(2, false)
	d.remember("stated", entered+`,"context_regime":"ranging"`)
	d.remember("no entry time", "")
	d.remember("before a split", `,"entry_timestamp":"2024-01-31T07:00:00Z","entry_price":800,"exit_price":807`)
	assert.Equal(t, []int{1, 0}, []int{d.tradesIn("ranging"), d.tradesIn("trending_up")})
	memories := d.recall("").Memories
	require.Len(t, memories, 3)
	for _, m := range memories {
		if m.MemoryID == "stated" {
			assert.Equal(t, []any{"ranging", "", 4.0}, []any{m.Regime, m.Derived.Regime, *m.Derived.ATRD1})
		} else {
			assert.Nil(t, m.Derived, m.MemoryID)
		}
	}
	assert.Equal(t, nothing, d.prices("before a split"))
	assert.Nil(t, d.check(`,"context_regime":"ranging","current_atr_d1":9`).Derived)

	neighbour := desk{d.NewDesk(t), d.bars, t}
	neighbour.upload(2, true)
	assert.Nil(t, neighbour.check("").Derived, "neither invented bars nor another team's count")
	neighbour.remember("invented", entered)
	drawn := neighbour.prices("invented")
	assert.Equal(t, "synthetic BTCUSDT 1d", drawn.Bars)
	assert.Nil(t, drawn.Derived)
}

func TestNowIsDerivedAndLabelledButNotRecordedAsStated(t *testing.T) {
	d := newDesk(t)
	d.remember("one", entered)
	d.upload(2, false)
	const want = `{"regime":"trending_up","atr_d1":4,"bars":"BTCUSDT 1d","through":"2024-02-10T00:00:00Z"}`
	const proposal = `"symbol":"BTCUSDT","strategy_name":"Trend","direction":"long"`
	checked, quality := d.check(""), call[gate.QualityOutput](d, "compute_dqs", proposal)
	for _, derived := range []any{d.recall("").Derived, checked.Derived, quality.Derived, call[gate.Brief](d, "pre_trade_brief", proposal).Derived} {
		got, err := json.Marshal(derived)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
	assert.Equal(t, 1, checked.Context.RegimeTrades)
	for _, link := range d.Chain() {
		assert.NotRegexp(t, `"context_regime":"t|"context_atr_d1":"4`, string(link.Body))
	}

	const past = `,"as_of":"2024-02-01T23:59:00Z"`
	for _, through := range []time.Time{d.check(past).Derived.Through, d.recall(past).Derived.Through} {
		assert.Equal(t, time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC), through)
	}
	d.SetTime(time.Date(2024, 2, 11, 0, 0, 0, 0, time.UTC))
	assert.Nil(t, d.check("").Derived, "the bars are stale")
	assert.Equal(t, call[gate.QualityOutput](d, "compute_dqs", proposal).Factors.ProcessAdherence, quality.Factors.ProcessAdherence)
}

func TestBarsFetchedFromTheExchangeCount(t *testing.T) {
	d := newDesk(t)
	server := binancetest.New(t, d.Clock.Now)
	server.List("BTCUSDT", "1d", time.Date(2023, 12, 1, 0, 0, 0, 0, time.UTC), time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC))
	d.bars.Exchange = binance.New(binance.Config{URL: server.URL, Shared: redistest.New(t)})
	call[any](d, "evolution_fetch_market_data", `"symbol":"BTCUSDT","timeframe":"1d","days":2`)
	derived := d.check("").Derived
	require.NotNil(t, derived)
	assert.Equal(t, time.Date(2024, 2, 10, 0, 0, 0, 0, time.UTC), derived.Through)
}
