package validation

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
)

const (
	// largestReturn is a gain of 1,000% in one period. Beyond it lies a price or an amount of money.
	largestReturn = 10
	// wildestYear is an annualised typical move, 200%, that no traded asset sustains. At any frequency, a typical move under calmMove
	// is accepted as a return, and one over wildMove is not.
	wildestYear, calmMove, wildMove = 2, 0.1, 0.5
	// leastMovesToJudge is how many moves show what is usual.
	leastMovesToJudge = 10
	// runningTotalCorrelation is the autocorrelation of a level, such as a price or a running total. That of
	// real returns is far lower.
	runningTotalCorrelation = 0.95
	// A short series of levels has a lower autocorrelation: 19 in 20 random walks of n rows have over 1 - walkShortfall/n.
	walkShortfall = 14
	// largestGrowth keeps compounded equity, and its square, finite.
	largestGrowth = 1e100
)

// Column is the numbers of a returns file. It has at least one row.
type Column struct {
	// Name is the heading in quotes, or else the column's number.
	Name string
	// Values is what the heading says that the numbers are; empty if it does not say.
	Values Values
	// InPercent means that the heading or the cells show 1.5 to stand for 1.5%.
	InPercent bool
	Dated     bool
	Rows      []Row

	Skipped  []imports.Skipped
	Warnings []string
}

// Row is one number, and its time if the column is dated.
type Row struct {
	Line  int
	Time  time.Time
	Value float64
}

var descriptions = map[Values]string{
	Fractions: "fractional returns (0.01 is 1%)", Percents: "returns in percent (1 is 1%)", Logs: "log returns",
	Equity: "equity or prices, whose changes are the returns", Cumulative: "the compounded return since the start",
}

// FromColumn turns a column into fractional returns, or refuses it. Numbers that are possible
// but unlikely as returns are refused too, unless the caller stated what the values are.
// A periodsPerYear of 0 is worked out from the dates.
func FromColumn(column Column, stated Values, periodsPerYear float64) (*Series, error) {
	values := cmp.Or(stated, column.Values, Fractions)
	if column.InPercent && values == Fractions {
		values = Percents
	}
	rows := slices.Clone(column.Rows)
	if column.InPercent && values != Percents {
		for i := range rows {
			rows[i].Value /= 100
		}
	}
	if column.Dated {
		if err := sortByTime(rows); err != nil {
			return nil, err
		}
	}
	s := &Series{PeriodsPerYear: periodsPerYear}
	if periodsPerYear == 0 {
		s.findFrequency(rows, column.Dated)
	}
	returns, err := asReturns(rows, values)
	if err != nil {
		return nil, err
	}
	for _, row := range returns {
		s.Values = append(s.Values, row.Value)
		if column.Dated {
			s.Times = append(s.Times, row.Time)
		}
	}
	if stated == "" && (values == Fractions || values == Percents || values == Logs) {
		if err := s.checkLikely(returns); err != nil {
			return nil, err
		}
	}
	if err := s.checkGrowth(); err != nil {
		return nil, err
	}
	if values == Equity {
		s.warn("Every change of level counts as a return, so deposits, withdrawals and splits must already be taken out.")
	}
	s.readAs = fmt.Sprintf("Column %s was read as %s, with %.6g periods a year.", column.Name, descriptions[values], s.PeriodsPerYear)
	return s, nil
}

func sortByTime(rows []Row) error {
	slices.SortStableFunc(rows, func(a, b Row) int { return a.Time.Compare(b.Time) })
	for i := 1; i < len(rows); i++ {
		if rows[i].Time.Equal(rows[i-1].Time) {
			return refusal("lines %d and %d have the same date, %s: a period must have one row, so remove or combine one of them",
				rows[i-1].Line, rows[i].Line, rows[i].Time.Format(time.DateOnly))
		}
	}
	return nil
}

func (s *Series) findFrequency(rows []Row, dated bool) {
	if !dated {
		s.PeriodsPerYear = tradingDaysInYear
		s.warn("The file has no dates, so its rows were taken as trading days, oldest first. " +
			"If they are not days, give periods_per_year: it changes the annual figures, and not the deflated ratio.")
		return
	}
	times := make([]time.Time, len(rows))
	for i, row := range rows {
		times[i] = row.Time
	}
	var regular bool
	if s.PeriodsPerYear, regular = frequency(times); !regular {
		s.warn("The dates are irregular or have gaps, so annual figures use the %.4g rows that the file has in a year.", s.PeriodsPerYear)
	}
}

// asReturns fails on a value that no account can have.
func asReturns(rows []Row, values Values) ([]Row, error) {
	if values == Equity || values == Cumulative {
		return changes(rows, values)
	}
	returns := slices.Clone(rows)
	for i, row := range rows {
		switch values {
		case Percents:
			returns[i].Value /= 100
		case Logs:
			returns[i].Value = math.Expm1(row.Value)
		default:
		}
		if r := returns[i].Value; r < -1 || r == -1 && i < len(rows)-1 {
			return nil, notReturns("line %d has %g, which as a return loses everything or more", row.Line, row.Value)
		}
	}
	return returns, nil
}

func changes(levels []Row, values Values) ([]Row, error) {
	if values == Cumulative {
		// A running total starts from nothing, whether or not the file has a row for that.
		if levels[0].Value != 0 {
			levels = append([]Row{{}}, levels...)
		}
		for i := range levels {
			levels[i].Value++
		}
	}
	if i := slices.IndexFunc(levels, func(level Row) bool { return level.Value <= 0 }); i >= 0 {
		return nil, notReturns("line %d puts equity at or below zero, from where there is no return", levels[i].Line)
	}
	if len(levels) < 2 {
		return nil, refusal("one level makes no return: send at least two rows")
	}
	returns := slices.Clone(levels[1:])
	for i := range returns {
		returns[i].Value = returns[i].Value/levels[i].Value - 1
	}
	return returns, nil
}

// checkLikely catches percents, prices, money and running totals that are sent as returns.
func (s *Series) checkLikely(returns []Row) error {
	var moves []float64
	for _, row := range returns {
		if row.Value > largestReturn {
			return notReturns("line %d would be a gain of %.0f%% in one period", row.Line, 100*row.Value)
		}
		if row.Value != 0 {
			moves = append(moves, math.Abs(row.Value))
		}
	}
	limit := wildMove
	if len(moves) >= leastMovesToJudge {
		limit = min(max(wildestYear/math.Sqrt(s.PeriodsPerYear), calmMove), wildMove)
	}
	if len(moves) > 0 {
		if usual := stats.Quantile(moves, 0.5); usual > limit {
			return notReturns("the usual row would be a move of %.0f%% in one period", 100*usual)
		}
	}
	if moments, err := stats.MomentsOf(s.Values); err == nil && moments.Autocorrelation > levelCorrelation(moments.N) {
		return notReturns("each row is nearly the one before it, as in a running total or a price")
	}
	return nil
}

// levelCorrelation is the autocorrelation from which a series of this many rows is taken for a level, not returns. The threshold is
// lowered only for series that are long enough to pass validation.
func levelCorrelation(rows int) float64 {
	if rows < leastToSplit {
		return runningTotalCorrelation
	}
	return min(1-walkShortfall/float64(rows), runningTotalCorrelation)
}

func (s *Series) checkGrowth() error {
	if peak := slices.Max(stats.Compound(s.Values)); peak > largestGrowth || math.IsNaN(peak) || slices.Max(s.Values) > largestGrowth {
		return notReturns("the returns compound beyond any amount of money")
	}
	if largest := slices.Max(s.Values); largest > 1 {
		s.warn("One period gains %.0f%%. Check that it is not a mistake in the data.", 100*largest)
	}
	return nil
}

func notReturns(format string, args ...any) error {
	return &op.Error{Code: op.InvalidArgument, Field: "values", Message: fmt.Sprintf(format, args...) + ", so these cannot be fractional returns (0.01 for 1%). " +
		"Correct the file, or set values to what the column holds: percent, equity, cumulative, log, pnl or fraction"}
}

func refusal(format string, args ...any) error { return op.Errorf(op.InvalidArgument, format, args...) }
