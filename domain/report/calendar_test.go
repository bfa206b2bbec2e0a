package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/report"
	"github.com/ballast-desk/ballast/domain/team"
)

func periods(all ...report.Period) (lines []string) {
	for _, p := range all {
		lines = append(lines, line(p.Start, p.End, p.TradeCount, p.NetPnL))
	}
	return lines
}

func TestDaysAreTheBooksOwnAndWeeksAddUpToTheMonth(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, []string{"2026-06-01 2026-06-30 0 0"}, periods(must(d, report.GetCalendar, "").Month))
	d.remember(`"pnl":0.1,"timestamp":"2026-03-01T04:59:59Z"`)
	d.remember(`"pnl":0.2,"timestamp":"2026-03-01T05:00:00Z"`)
	// New York's clocks go forward on 8 March, so its day ends an hour sooner.
	d.remember(`"pnl":-5,"timestamp":"2026-03-09T03:59:00Z"`)
	d.remember(`"pnl":7,"timestamp":"2026-03-09T04:00:00Z"`)
	d.remember(`"pnl":0,"entry_timestamp":"2026-02-02","exit_timestamp":"2026-03-09T20:00:00Z"`)
	assert.Equal(t, []string{"2026-03-01 2026-03-31 5 2.3"}, periods(must(d, report.GetCalendar, "").Months...))

	must(d, team.UpdateBook, `"timezone":"America/New_York","reason":"r"`)
	march := must(d, report.GetCalendar, "")
	assert.Equal(t, []string{"2026-02-01 2026-02-28 1 0.1", "2026-03-01 2026-03-31 4 2.2"}, periods(march.Months...))
	require.Len(t, march.Weeks, 6)
	assert.Equal(t, []string{
		"2026-03-01 2026-03-01 1 0.2", "2026-03-02 2026-03-08 1 -5", "2026-03-09 2026-03-15 2 7", "2026-03-30 2026-03-31 0 0", "2026-03-08 2026-03-08 1 -5",
	}, periods(march.Weeks[0].Period, march.Weeks[1].Period, march.Weeks[2].Period, march.Weeks[5].Period, march.Weeks[1].Days[6]))
	monday := march.Weeks[2].Days[0]
	assert.Equal(t, "1 0 50 3.5", line(monday.Wins, monday.Losses, *monday.WinRate, monday.AvgPnL))
	assert.Equal(t, []string{"2024-02-01 2024-02-29 0 0"}, periods(must(d, report.GetCalendar, `"month":"2024-02"`).Month))

	_, err := try(d, report.GetCalendar, `"month":"March"`)
	assert.Equal(t, "month", op.AsError(err).Field)
}
