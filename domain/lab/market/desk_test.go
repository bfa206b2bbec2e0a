package market_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/binance"
	"github.com/ballast-desk/ballast/infra/binance/binancetest"
	"github.com/ballast-desk/ballast/infra/files/barfile"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const day = 24 * time.Hour

// now is a Wednesday.
var now = at("2026-03-04 10:30")

func at(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return t
}

// desk is a team on a server that runs offline, until it is given an exchange.
type desk struct {
	*pgtest.Desk
	service *market.Service
	t       *testing.T
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	replica := pgtest.NewReplica(t)
	replica.SetTime(now)
	service := &market.Service{
		Transactor: pgtest.DB(), Clock: replica.Clock, Books: teamstore.Books{}, Store: labstore.Bars{}, Reader: barfile.Reader{},
		Cache: labstore.Klines{}, Origin: pgtest.UniqueName(),
	}
	service.Register(replica.Runner)
	return &desk{Desk: replica.NewDesk(t), service: service, t: t}
}

// neighbour is another team on the same server.
func (d *desk) neighbour() *desk { return &desk{Desk: d.NewDesk(d.t), service: d.service, t: d.t} }

// online connects the server to an exchange whose clock is so far ahead of ours.
func (d *desk) online(ahead time.Duration) *binancetest.Server {
	server := binancetest.New(d.t, func() time.Time { return d.Clock.Now().Add(ahead) })
	d.service.Exchange = binance.New(binance.Config{URL: server.URL, Shared: redistest.New(d.t)})
	return server
}

// try uploads a file, as BTCUSDT unless the input or its filename says otherwise.
func (d *desk) try(file string, in market.UploadInput) (market.Stored, error) {
	if in.File = op.Upload(file); in.Symbol == "" && in.Filename == "" {
		in.Symbol = "BTCUSDT"
	}
	return market.Upload.Call(d.t.Context(), d.Runner, d.Owner, in)
}

func (d *desk) upload(file string) market.Stored {
	d.t.Helper()
	stored, err := d.try(file, market.UploadInput{DifferingBars: market.Replace})
	require.NoError(d.t, err)
	return stored
}

func (d *desk) load(window market.Window) market.Loaded {
	d.t.Helper()
	loaded, err := d.service.Load(d.t.Context(), d.Owner.TeamID, "BTCUSDT", window)
	require.NoError(d.t, err)
	return loaded
}

func (d *desk) fetch(symbol string, window market.Window) (market.Fetched, error) {
	return market.Fetch.Call(d.t.Context(), d.Runner, d.Owner, market.FetchInput{Symbol: symbol, Window: window})
}

func (d *desk) list() []market.Series {
	d.t.Helper()
	listing, err := market.List.Call(d.t.Context(), d.Runner, d.Owner, op.None{})
	require.NoError(d.t, err)
	return listing.Series
}

const headings = "time,open,high,low,close,volume\n"

// rows are so many bars that all close at a price between 90 and 110.
func rows(from string, step time.Duration, count int, closing float64) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s,100,110,90,%v,5\n", at(from).Add(time.Duration(i)*step).Format(time.RFC3339), closing)
	}
	return text.String()
}

func hours(from string, count int) string { return headings + rows(from, time.Hour, count, 101) }

// extent is the count, first open and last open.
func extent(s market.Summary) string {
	return fmt.Sprintf("%d: %s to %s", s.BarsCount, s.StartDate.Format("2006-01-02 15:04"), s.EndDate.Format("2006-01-02 15:04"))
}

func joined(warnings []string) string { return strings.Join(warnings, "\n") }
