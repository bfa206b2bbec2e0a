package trades_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/lab/synthetic"
)

func TestATradeIsDrawnOnItsCandles(t *testing.T) {
	d, walk := consoletest.NewLabDesk(t), synthetic.Market{}.Bars(1, 40*24)
	const entry = 30 * 24
	price := func(bar int) string { return fmt.Sprintf("%.2f", walk.Open[bar]) }
	for id, exit := range map[string]int{"first": entry + 12, "rest": entry + 30} {
		d.Remember("trade_id", id, "symbol", "WALK", "entry_price", price(entry+1), "exit_price", price(exit), "stop_loss", fmt.Sprintf("%.0f", 0.97*walk.Open[entry]),
			"entry_timestamp", walk.OpenTime(entry+1).Format(time.RFC3339), "exit_timestamp", walk.OpenTime(exit).Format(time.RFC3339))
	}
	d.Remember("trade_id", "gold")
	b := d.SignIn()

	page := b.Get(d.Home + "/trades/view?trade_id=rest").MustBeOK()
	drawn := page.Within("chart").Text()
	for _, want := range []string{"WALK 1h", "Stop ", "31 Jan 2024, 01:00 · Entry", "31 Jan 2024, 12:00 · Other exit", "1 Feb 2024, 06:00 · Exit"} {
		assert.Contains(t, drawn, want)
	}
	assert.Regexp(t, "Derived from bars.*Regime at entry.*Went against it ?At least", page.Text())
	assert.NotContains(t, b.Get(d.Home+"/trades/view?trade_id=gold").MustBeOK().Text(), " bars")
}

func TestABareDateIsDrawnOnItsOwnDailyCandleEastOfGreenwich(t *testing.T) {
	d, file := consoletest.NewLabDesk(t), bytes.NewBufferString("time,open,high,low,close,volume\n")
	for day := 1; day <= 20; day++ {
		fmt.Fprintf(file, "2024-01-%02d,100,102,99,101,1\n", day)
	}
	_, err := market.Upload.Call(t.Context(), d.Runner, d.Owner, market.UploadInput{File: file.Bytes(), Symbol: "KO"})
	require.NoError(t, err)
	b := d.SignIn()
	b.Get(d.Home+"/settings").Send("/settings/book", "timezone", "Asia/Tokyo").MustBeOK()
	d.Remember("trade_id", "dated", "symbol", "KO", "entry_price", "100", "exit_price", "101", "entry_timestamp", "2024-01-10", "exit_timestamp", "2024-01-12")

	drawn := b.Get(d.Home + "/trades/view?trade_id=dated").MustBeOK().Within("chart").Text()
	assert.Contains(t, drawn, "10 Jan 2024, 09:00 · Entry")
	assert.Contains(t, drawn, "12 Jan 2024, 09:00 · Exit")
}
