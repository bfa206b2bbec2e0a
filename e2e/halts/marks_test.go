package halts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/ledger/position"
)

func (d desk) record(members string) { must(d, d.agent, position.RecordFills, members) }

func TestAnOpenLossHaltsAndNoInventedMarkHidesOrLiftsIt(t *testing.T) {
	d := newDesk(t)
	d.start(10_000, `"max_daily_loss":500`)
	d.record(`"fills":[{"fill_id":"a","symbol":"AAPL","side":"buy","quantity":100,"price":50,"fee":2},{"fill_id":"m","symbol":"MSFT","side":"buy","quantity":10,"price":100}]`)
	d.record(`"marks":[{"symbol":"MSFT","price":9000},{"symbol":"AAPL","price":45.03}]`)
	assert.Empty(t, d.halted(), "497 and a fee of 2")
	d.at("2026-03-11T12:01:00Z")
	d.record(`"marks":[{"symbol":"AAPL","price":45.02}]`)
	assert.Equal(t, "daily_loss", d.halted())

	d.at("2026-03-11T12:02:00Z")
	d.record(`"marks":[{"symbol":"AAPL","price":90}]`)
	d.record(`"fills":[{"fill_id":"b","symbol":"AAPL","side":"sell","quantity":100,"price":90}]`)
	assert.Equal(t, "daily_loss", d.halted())
}

func TestClosingAnOpenLossCountsItOnce(t *testing.T) {
	d := newDesk(t)
	d.start(10_000, `"max_daily_loss":500`)
	d.record(`"fills":[{"fill_id":"a","symbol":"AAPL","side":"buy","quantity":100,"price":50,"time":"2026-03-11T10:00"}],"marks":[{"symbol":"AAPL","price":46}]`)
	d.record(`"fills":[{"fill_id":"b","symbol":"AAPL","side":"sell","quantity":50,"price":46},{"fill_id":"c","symbol":"AAPL","side":"sell","quantity":50,"price":46}]`)
	assert.Empty(t, d.halted())
}

func TestAWinAtTheEndOfABatchHidesNoFloor(t *testing.T) {
	d := newDesk(t)
	d.start(10_000, `"max_daily_loss":500`)
	d.record(`"fills":[{"fill_id":"a","symbol":"AAPL","side":"buy","quantity":200,"price":50,"time":"2026-03-11T09:00"},
		{"fill_id":"b","symbol":"AAPL","side":"sell","quantity":100,"price":44,"time":"2026-03-11T10:00"},
		{"fill_id":"c","symbol":"AAPL","side":"sell","quantity":100,"price":99,"time":"2026-03-11T11:00"}]`)
	assert.Equal(t, "daily_loss", d.halted())
}

func TestPaperLossesHaltNothing(t *testing.T) {
	d := newDesk(t)
	d.record(`"provenance":"paper","fills":[{"fill_id":"a","symbol":"AAPL","side":"buy","quantity":200,"price":50,"time":"2026-03-11T09:00"},
		{"fill_id":"b","symbol":"AAPL","side":"sell","quantity":100,"price":1}]`)
	assert.Empty(t, d.halted())
}
