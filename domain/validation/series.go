package validation

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/stats"
)

// Series is a track record with one value for each period, in order. It is never empty.
type Series struct {
	// Values are fractional returns, or money if InMoney.
	Values  []float64
	InMoney bool
	// Times is nil if the periods have no dates. Each is on its own day in its own zone.
	Times          []time.Time
	PeriodsPerYear float64

	// Trades are those closed in each period. It is nil for a returns file.
	Trades [][]Trade

	readAs   string
	warnings []string
}

func (s *Series) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *Series) annual(ratio float64) float64 { return stats.Annualise(ratio, s.PeriodsPerYear) }

func (s *Series) years() float64 { return float64(len(s.Values)) / s.PeriodsPerYear }

// label names a span by its dates, or else by its rows.
func (s *Series) label(span stats.Span) string {
	if s.Times == nil {
		return fmt.Sprintf("%d to %d", span.Start+1, span.End)
	}
	layout := time.DateOnly
	if s.PeriodsPerYear > daysInYear+1 {
		layout = "2006-01-02 15:04"
	}
	return s.Times[span.Start].Format(layout) + " to " + s.Times[span.End-1].Format(layout)
}

// sample is some of a series' periods, or some of its trades.
type sample struct {
	values []float64
	// trades, wins and net count only trades.
	trades, wins int
	net          decimal.Decimal
}

func (p *sample) addPeriod(s *Series, period int) {
	p.values = append(p.values, s.Values[period])
	if s.Trades != nil {
		for _, trade := range s.Trades[period] {
			p.count(trade)
		}
	}
}

func (p *sample) count(trade Trade) {
	p.trades++
	p.net = p.net.Add(trade.PnL)
	if trade.PnL.IsPositive() {
		p.wins++
	}
}

func (s *Series) sample(span stats.Span) (p sample) {
	for period := span.Start; period < span.End; period++ {
		p.addPeriod(s, period)
	}
	return p
}

// winRate is out of 100: of the trades if there are any, else of the periods.
func (p *sample) winRate() float64 {
	if p.trades > 0 {
		return 100 * float64(p.wins) / float64(p.trades)
	}
	gains, _ := countSigns(p.values)
	return 100 * float64(gains) / float64(len(p.values))
}

func countSigns(values []float64) (gains, losses int) {
	for _, value := range values {
		if value > 0 {
			gains++
		} else if value < 0 {
			losses++
		}
	}
	return gains, losses
}

// active counts the periods with a gain or a loss. Idle ones add length, but no evidence.
func active(values []float64) int {
	gains, losses := countSigns(values)
	return gains + losses
}

func sharpeOrNil(tally stats.Tally) *float64 {
	if ratio, exists := tally.Sharpe(); exists {
		return &ratio
	}
	return nil
}
