package market_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/labstore"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestBarsThatDifferFromStoredOnesAreAQuestion(t *testing.T) {
	d := newDesk(t)
	var lines []string
	for i := range 3000 {
		lines = append(lines, fmt.Sprintf("%s,100,110,90,101,%d\n", at("2025-05-01 00:00").Add(time.Duration(i)*time.Hour).Format(time.DateTime), i+1))
	}
	first, events := d.upload(headings+strings.Join(lines, "")), len(d.Chain())

	tail, newYork := headings+strings.Join(lines[1000:], ""), market.UploadInput{Spelling: imports.Spelling{Timezone: "America/New_York"}}
	_, err := d.try(tail, newYork)
	require.ErrorContains(t, err, "moved by +4 h")
	assert.Regexp(t, `other values for 1,?996 stored bars`, err.Error())
	assert.Equal(t, market.AskDiffering, op.AsError(err).Questions[0].Parameter)
	assert.Equal(t, first.Summary, d.load(market.Window{Days: 1000}).Summary)
	assert.Len(t, d.Chain(), events)

	newYork.DifferingBars = market.Keep
	kept, err := d.try(tail, newYork)
	require.NoError(t, err)
	assert.Equal(t, []int{4, 0, 1996}, []int{kept.New, kept.Replaced, kept.Kept})
	assert.Equal(t, first.BarsHash, d.load(market.Window{Days: 1000}).Bars.Slice(0, 3000).Hash())
}

func TestAFetchCannotPassTheCapOnSeries(t *testing.T) {
	d := newDesk(t)
	d.online(0).List("ETHUSDT", "1h", now.Add(-2*day).Truncate(day), now)
	series := d.upload(hours("2025-01-01 00:00", 2)).Series
	require.NoError(t, pgtest.DB().Transact(t.Context(), op.Access{TeamID: d.Owner.TeamID}, func(ctx context.Context) error {
		for i := range 999 {
			series.SeriesID, series.Symbol = op.NewID("series"), fmt.Sprint("S", i)
			require.NoError(t, labstore.Bars{}.SaveSeries(ctx, series))
		}
		return nil
	}))
	_, err := d.fetch("ETHUSDT", market.Window{Days: 1})
	require.ErrorContains(t, err, "may keep 1000 series")
	assert.Len(t, d.list(), 1000)
}
