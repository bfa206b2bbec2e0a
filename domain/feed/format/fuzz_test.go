package format

import (
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

var reader = Reader{
	Book: op.Book{Name: "main", Currency: "USD", Zone: time.UTC}, Provenance: ledger.Live,
	Rates: map[string]decimal.Decimal{"EUR": decimal.New(11, -1), "BTC": decimal.New(6, 4)}, At: time.Date(2026, 3, 2, 15, 0, 0, 0, time.UTC),
}

// checkReading holds a reader to what the ledger needs of it. A refusal must have a cause that its sender can be shown.
func checkReading(t *testing.T, reading Reading, err error) {
	if err != nil {
		require.True(t, op.Is(err, op.InvalidArgument) || op.Is(err, op.TooLarge), "%v", err)
		return
	}
	for _, e := range reading.Entries {
		require.NotEmpty(t, e.Key)
		require.False(t, e.At.IsZero(), "%+v has no time", e)
		require.False(t, e.Price.IsNegative() || e.Multiplier.IsNegative() || e.Rate.IsNegative(), "%+v", e)
		require.False(t, e.Kind == lots.Execution && e.Quantity.IsZero(), "%+v has no quantity", e)
	}
}

func FuzzDelivery(f *testing.F) {
	formats := []Format{Fills, CCXT, Alpaca, TradingView}
	for format, seeds := range [][]string{{
		`{"fills":[{"fill_id":"a","symbol":"AAPL","side":"buy","quantity":1,"price":"50","fee":0.1,"time":"2026-03-02"}],
			"stops":[{"symbol":"AAPL","stop_loss":48}],"marks":[{"symbol":"AAPL","price":51}]}`,
	}, {
		`[{"id":"1","symbol":"ETH/BTC","timestamp":1772400000000,"side":"buy","amount":2,"price":0.05,"fees":[{"cost":0.002,"currency":"ETH"},{"cost":1,"currency":"BNB"}]}]`,
		`[{"id":2,"symbol":"BTC/USDT:USDT","datetime":"2026-03-01T00:00:00Z","side":"sell","amount":3,"price":60000,"cost":1800,"info":{"posSide":"short"}}]`,
		`[{"id":"3","symbol":"BTC/USD:BTC","timestamp":1772400000000,"side":"buy","amount":6,"price":60000,"cost":0.01,"fee":{"cost":1e-6,"currency":"BTC"}}]`,
		`[{"id":"4","symbol":"BTC/USDT:USDT","timestamp":1772400000000,"side":"buy","amount":1e-9,"price":1,"contractSize":1e-9}]`,
	}, {
		`[{"activity_type":"FILL","id":"a","symbol":"AAPL","side":"sell_short","qty":"1","price":"50","transaction_time":"2026-03-02T14:00:00Z"},
			{"activity_type":"CFEE","id":"b","symbol":"BTCUSD","qty":"-0.001","price":"60000","date":"2026-03-01"}]`,
		`[{"activity_type":"OPASN","id":"c","symbol":"AAPL260320C00050000","qty":"1","date":"2026-03-01"},
			{"activity_type":"OPTRD","id":"d","symbol":"AAPL","qty":"-100","price":"50","date":"2026-03-01"}]`,
	}, {
		`{"ticker":"ES1!","exchange":"CME_MINI","time":"2026-03-02T14:00:00Z","action":"sell","contracts":"3","price":"5000","id":"Flip","position_size":"-1"}`,
		TradingViewMessage,
	}} {
		for _, seed := range seeds {
			f.Add(uint8(format), []byte(seed))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, body []byte) {
		format := formats[int(which)%len(formats)]
		reading, err := reader.Read(format, body)
		checkReading(t, reading, err)
		if len(reading.Entries) > 0 {
			Mends(format, body, body)
		}
		MayHoldFills(body)
	})
}

func FuzzHyperliquid(f *testing.F) {
	f.Add(`[{"coin":"BTC","time":1700000000000,"px":"100","sz":"2","side":"B","startPosition":"1","closedPnl":"0","fee":"0.1","tid":1},
		{"coin":"BTC","time":1700000000001,"px":"110","sz":"3","side":"A","startPosition":"3","closedPnl":"30"},{"coin":"@1","time":1700000000002}]`,
		`[{"time":1699999000000,"delta":{"coin":"BTC","usdc":"-1.5"}}]`, `[{"coin":"xyz:TSLA","szi":"-2","positionValue":"500","entryPx":"240"}]`)
	f.Fuzz(func(t *testing.T, fills, funding, positions string) {
		polled, err := reader.Hyperliquid(Account{
			Address: "0x1", Fills: gjson.Parse(fills).Array(), Funding: gjson.Parse(funding).Array(), Positions: gjson.Parse(positions).Array(),
		}, Progress{})
		checkReading(t, polled.Reading, err)
	})
}
