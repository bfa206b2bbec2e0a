package market

import (
	"regexp"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

const day = 24 * time.Hour

// Window chooses among a symbol's bars. An operation's input embeds it.
type Window struct {
	// Timeframe has no enum tag, which would take 1M, a month, for a minute.
	Timeframe string `json:"timeframe,omitempty" default:"1h" doc:"1m, 5m, 15m, 30m, 1h, 4h, 1d or 1w."`
	Days      int    `json:"days,omitempty" default:"90" minimum:"1" maximum:"73000" doc:"How far to count back from end, or from the newest bar. Unused with start."`
	Start     string `json:"start,omitempty" doc:"The earliest bar's open, in ISO 8601. UTC unless it says otherwise."`
	End       string `json:"end,omitempty" doc:"Bars open before this. A bare date includes that day."`
}

// query is a checked request for bars.
type query struct {
	symbol     string
	timeframe  bars.Timeframe
	days       int
	start, end *time.Time
}

func (w Window) query(symbol string) (q query, err error) {
	if err := op.Validate(&w); err != nil {
		return q, err
	}
	if q.symbol, err = ParseSymbol(symbol); err != nil {
		return q, err
	}
	if q.timeframe, err = parseTimeframe(w.Timeframe); err != nil {
		return q, err
	}
	q.days = w.Days
	q.start, q.end, err = op.ParsePeriod(w.Start, w.End, time.UTC)
	return q, err
}

// span is what the query asks of a history whose newest bar closed at newest.
func (q query) span(newest time.Time) Span {
	end := newest
	if q.end != nil {
		end = *q.end
	}
	if q.start != nil {
		return Span{*q.start, end}
	}
	return Span{end.Add(-time.Duration(q.days) * day), end}
}

func (q query) countsBackFromNewest() bool { return q.start == nil && q.end == nil }

func (q query) String() string { return q.symbol + " " + string(q.timeframe) }

var symbolForm = regexp.MustCompile(`^[\^/$]?[\p{L}0-9][\p{L}0-9 ./_:=!#&+-]{0,62}$`)

// ParseSymbol is [bars.NormalSymbol] for a text that must be a ticker.
func ParseSymbol(text string) (string, error) {
	symbol := bars.NormalSymbol(text)
	if !symbolForm.MatchString(symbol) {
		return "", op.Invalid("symbol", "must be a ticker, such as BTCUSDT or BRK.B; got %.70q", text)
	}
	return symbol, nil
}

func parseTimeframe(text string) (bars.Timeframe, error) {
	timeframe, err := bars.ParseTimeframe(text)
	if err != nil {
		return "", op.Invalid("timeframe", "%v", err)
	}
	return timeframe, nil
}
