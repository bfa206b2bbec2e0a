package barfile_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/barfile"
)

func read(t *testing.T, content string, hints market.Hints) (*market.File, error) {
	if hints.BookZone == nil {
		hints.BookZone = time.UTC
	}
	return barfile.Reader{}.ReadBars(t.Context(), []byte(content), hints)
}

func mustRead(t *testing.T, content string, hints market.Hints) *market.File {
	t.Helper()
	file, err := read(t, content, hints)
	require.NoError(t, err)
	return file
}

func times(file *market.File) (opens []string) {
	for _, row := range file.Rows {
		opens = append(opens, row.Time.Format("01-02 15:04"))
	}
	return opens
}

// zipped takes names and contents in turn.
func zipped(t testing.TB, members ...string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for member := range slices.Chunk(members, 2) {
		w, err := archive.Create(member[0])
		require.NoError(t, err)
		_, err = io.WriteString(w, member[1])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return content.String()
}

// platforms each write the bar of 14 March 2025 at 13:00 UTC: open 10.5, high 12, low 9.25, close 11, volume 1,500.
var platforms = map[string]string{
	"Binance":                "1741957200000000,10.5,12,9.25,11,1500,1741960799999999,16000,7,1,1,0",
	"Binance futures":        "open_time,open,high,low,close,volume,close_time,quote_volume\n1741957200000,10.5,12,9.25,11,1500,1741960799999,16000",
	"Binance's API":          `[[1741957200000,"10.500","12.000","9.250","11.000","1500.000",1741960799999,"16000",7,"1","1","0"]]`,
	"Kraken's API":           `{"error":[],"result":{"XXBTZUSD":[[1741957200,"10.5","12","9.25","11","10.7","1500",7]],"last":1741957200}}`,
	"Polygon":                `{"ticker":"X","results":[{"v":1500,"vw":10.7,"o":10.5,"c":11,"h":12,"l":9.25,"t":1741957200000,"n":7}]}`,
	"MetaTrader 4":           "2025.03.14,13:00,10.5,12,9.25,11,1500",
	"MetaTrader 5":           "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\n2025.03.14\t13:00:00\t10.5\t12\t9.25\t11\t1500\t0\t3",
	"MetaTrader 5 futures":   "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>\n2025.03.14\t13:00:00\t10.5\t12\t9.25\t11\t80\t1500\t3",
	"TradingView":            "time,open,high,low,close,Volume MA,Volume,RSI\n2025-03-14T09:00:00-04:00,10.5,12,9.25,11,900,1500,NaN",
	"yfinance":               "Price,Close,High,Low,Open,Volume\nTicker,X,X,X,X,X\nDatetime,,,,,\n2025-03-14 13:00:00+00:00,11,12,9.25,10.5,1500",
	"pandas":                 ",open,high,low,close,volume\n2025-03-14 13:00:00,10.5,12,9.25,11,1500",
	"CryptoDataDownload":     "https://www.CryptoDataDownload.com\nunix,date,symbol,open,high,low,close,Volume USD,Volume BTC\n1741957200,2025-03-14 13:00:00,BTC/USD,10.5,12,9.25,11,16000,1500",
	"LEAN shares":            "20250314 09:00,105000,120000,92500,110000,1500",
	"LEAN crypto":            "20250314 13:00,10.5,12,9.25,11,1500",
	"Stooq":                  "<TICKER>,<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>,<OPENINT>\nX.US,60,20250314,130000,10.5,12,9.25,11,1500,0",
	"Dukascopy":              "Gmt time,Open,High,Low,Close,Volume\n14.03.2025 13:00:00.000,10.5,12,9.25,11,1500",
	"a compact time":         "20250314 130000,10.5,12,9.25,11,1500",
	"Investing.com":          "Date,Price,Open,High,Low,Vol.,Change %\n03/14/2025 1:00 PM,11.00,10.50,12.00,9.25,1.5K,2.1%",
	"a German spreadsheet":   "Kurse\n\nDatum;Uhrzeit;Eröffnung;Hoch;Tief;Schluss;Volumen\n14.03.2025;13:00;10,5;12;9,25;11;1.500",
	"headings nobody knows":  "aika,avaus,ylin,alin,päätös,vaihto\n2025-03-14 13:00,10.5,12,9.25,11,1500",
	"a zone in the heading":  "Time (UTC+8),Open,High,Low,Close,Volume\n2025-03-14 21:00,$10.50,$12.00,$9.25,$11.00,\"1,500\"",
	"a clock with no colons": "20250314,130000,10.5,12,9.25,11,1500",
}

func TestEachPlatformsWayOfWritingABarIsRead(t *testing.T) {
	for name, content := range platforms {
		t.Run(name, func(t *testing.T) {
			file := mustRead(t, content, market.Hints{})
			require.Len(t, file.Rows, 1)
			assert.Equal(t, "{2025-03-14 13:00:00 +0000 UTC 10.5 12 9.25 11 1500}", fmt.Sprint(file.Rows[0].Bar))
			assert.Empty(t, file.Skipped)
		})
	}
}

func TestAMissingVolumeLosesNoBar(t *testing.T) {
	for _, missing := range []string{"", "NaN", "null", "N/A", "NA", "#N/A", "None"} {
		file := mustRead(t, "time,open,high,low,close,volume\n2025-03-14T13:00:00Z,2,3,1,2,5\n2025-03-14T14:00:00Z,2,3,1,2,"+missing, market.Hints{})
		assert.Len(t, file.Rows, 2, missing)
	}
}

func TestPricesAreScaledToTheAdjustedCloseOnlyWhereItShowsASplit(t *testing.T) {
	const header, after = "date,open,high,low,close,adjusted_close,volume\n", "2025-03-14,50,52,49,51,51,600\n"
	for before, want := range map[string]string{
		"2025-03-13,98,104,96,100,50,300\n": "{2025-03-13 00:00:00 +0000 UTC 49 52 48 50 600}",
		"2025-03-13,49,52,48,50,49.5,300\n": "{2025-03-13 00:00:00 +0000 UTC 49 52 48 50 300}",
	} {
		assert.Equal(t, want, fmt.Sprint(mustRead(t, header+before+after, market.Hints{}).Rows[0].Bar))
		assert.Equal(t, want, fmt.Sprint(mustRead(t, header+after+before, market.Hints{}).Rows[1].Bar))
	}
}

func TestALeanMinuteFileTakesItsDayFromItsName(t *testing.T) {
	const minutes = "34200000,1667000,1668000,1666000,1667500,90\n34260000,1667500,1668000,1666000,1667000,80\n"
	file := mustRead(t, zipped(t, "20131007_spy_minute_trade.csv", minutes), market.Hints{})
	assert.Equal(t, []string{"10-07 13:30", "10-07 13:31"}, times(file))
	assert.Equal(t, "SPY", file.Symbol)
	assert.Equal(t, 166.75, file.Rows[0].Close)
	assert.Contains(t, strings.Join(file.Warnings, " "), "divided by 10,000")

	_, err := read(t, minutes, market.Hints{})
	assert.ErrorContains(t, err, "filename that starts with their day")
}

func rowsAt(opens ...string) string {
	return "time,open,high,low,close\n" + strings.Join(opens, ",2,3,1,2\n") + ",2,3,1,2\n"
}

func TestTimesWithNoZoneTakeTheGivenOneElseTheBooks(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	book, given := market.Hints{BookZone: tokyo}, market.Hints{BookZone: tokyo, Spelling: imports.Spelling{Timezone: "Europe/Berlin"}}

	file := mustRead(t, rowsAt("2025-07-15 10:00"), book)
	assert.Equal(t, []string{"07-15 01:00"}, times(file))
	assert.Contains(t, strings.Join(file.Warnings, " "), "read as Asia/Tokyo")
	assert.Equal(t, []string{"07-15 08:00"}, times(mustRead(t, rowsAt("2025-07-15 10:00"), given)))
	assert.Equal(t, []string{"07-15 10:00"}, times(mustRead(t, "Timestamps are UTC timezone,x\n"+rowsAt("2025-07-15 10-AM"), book)))
	assert.Equal(t, []string{"07-15 00:00"}, times(mustRead(t, rowsAt("2025-07-15"), book)), "a daily bar keeps its date")
}

func TestTheHourThatClocksRepeatIsTwoBarsAndOneThatTheySkipShowsAWrongZone(t *testing.T) {
	berlin := market.Hints{Spelling: imports.Spelling{Timezone: "Europe/Berlin"}}
	local := []string{"2025-10-26 01:30", "2025-10-26 02:00", "2025-10-26 02:30", "2025-10-26 02:00", "2025-10-26 02:30", "2025-10-26 03:00"}
	want := []string{"10-25 23:30", "10-26 00:00", "10-26 00:30", "10-26 01:00", "10-26 01:30", "10-26 02:00"}
	for range 2 {
		assert.Equal(t, want, times(mustRead(t, rowsAt(local...), berlin)))
		slices.Reverse(local)
		slices.Reverse(want)
	}
	_, err := read(t, rowsAt("2025-03-30 01:00", "2025-03-30 02:00"), berlin)
	assert.ErrorContains(t, err, "cannot be Europe/Berlin, whose clocks skipped 2025-03-30 02:00, the time on line 3")
}

func TestAPlatformThatWritesWhenBarsClosedGetsAWarningUntilThatIsSaid(t *testing.T) {
	for _, content := range []string{"symbol,time,close,high,low,open,volume\nSPY,2025-03-14 10:00,2,3,1,2,5", "20250314 100000,2,3,1,2,5"} {
		assert.Contains(t, strings.Join(mustRead(t, content, market.Hints{}).Warnings, " "), "time_is")
		assert.NotContains(t, strings.Join(mustRead(t, content, market.Hints{AtClose: true}).Warnings, " "), "time_is")
	}
}

func TestJoinedFilesLoseNoRowAroundTheirHeadings(t *testing.T) {
	file := mustRead(t, "2025-01-01,2,3,1,2\n"+rowsAt("2025-01-02")+"\nnotes,about,nothing\n2025-01-03,2,3,1,2\ntime,close,high,low,open\n2025-01-04,3,3,1,2\n", market.Hints{})
	assert.Equal(t, []string{"01-01 00:00", "01-02 00:00", "01-03 00:00", "01-04 00:00"}, times(file))
	assert.Equal(t, 3.0, file.Rows[3].Close)
	require.Len(t, file.Skipped, 1)
	assert.Equal(t, 5, file.Skipped[0].Line)
}

func TestAFileOfSeveralSymbolsGivesOnlyTheOneAskedFor(t *testing.T) {
	for _, content := range []string{
		"date,symbol,open,high,low,close\n2025-01-01,BTC/USDT,2,3,1,2\n2025-01-01,ETH/USDT,5,6,4,5\n",
		zipped(t, "BTCUSDT-1d-2025-01.csv", "1735689600000,2,3,1,2,1", "ETHUSDT-1d-2025-01.csv", "1735689600000,5,6,4,5,1"),
	} {
		_, err := read(t, content, market.Hints{})
		require.ErrorContains(t, err, "symbol must be one of the file's 2, such as BTCUSDT, ETHUSDT")
		file := mustRead(t, content, market.Hints{Symbol: "ETHUSDT"})
		require.Len(t, file.Rows, 1)
		assert.Equal(t, 5.0, file.Rows[0].Open)
		assert.Len(t, file.Skipped, 1)
	}
}

func TestASymbolComesOnlyFromANameThatAPlatformWouldGive(t *testing.T) {
	for name, want := range map[string]string{
		"BTCUSDT-1h-2021-01.zip": "BTCUSDT", "EURUSD_H1_202401020000_202412312300.csv": "EURUSD", "BINANCE_ETHUSDT, 60_ab12c.csv": "ETHUSDT",
		"BTC_USDT-5m.json": "BTCUSDT", "BTC-USD.csv": "BTC-USD", `C:\data\GOOG.csv`: "GOOG", "EUR_GBP_H1.csv": "", "EURUSD60.csv": "", "export.csv": "",
	} {
		assert.Equal(t, want, mustRead(t, rowsAt("2025-01-01"), market.Hints{Filename: name}).Symbol, name)
	}
}

func TestWhatIsNotBarsIsRefusedWithTheCause(t *testing.T) {
	for says, content := range map[string]string{
		"no column headed low":      "date,open,high,close,volume\n2025-01-01,2,3,2,900",
		"has no bars: it needs":     "date,return\n2025-01-01,0.01",
		"has headings but no bars":  "date,open,high,low,close",
		"no column of dates":        "open,high,low,close\n30000,30001,29999,30000",
		"one symbol at a time":      "date,open,open,high,high,low,low,close,close\n2025-01-01,2,2,3,3,1,1,2,2",
		`"1.7E+12" is not a date`:   rowsAt("1.7E+12"),
		"a separator may have":      "date,open,high,low,close\n2025-01-01,1,200,1,300,1,100,1,250",
		"Give date_order as":        rowsAt("03/04/2026", "03/05/2026"),
		"Which is the decimal mark": "date;open;high;low;close\n2025-01-01;1.200;1.300;1.100;1.250",
	} {
		_, err := read(t, content, market.Hints{})
		assert.ErrorContains(t, err, says)
	}
}

func FuzzAnyFileGivesRowsOrARefusal(f *testing.F) {
	for _, content := range platforms {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		file, err := read(t, content, market.Hints{Filename: "20250314_trade.csv", Spelling: imports.Spelling{Timezone: "Europe/Berlin"}})
		if err != nil {
			require.NotEqual(t, op.Internal, op.AsError(err).Code, "%v", err)
		} else {
			require.NotEmpty(t, file.Rows)
		}
	})
}
