package feature

import (
	"sync"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/indicator"
)

// Table holds a series' columns, each computed once, when it is first asked for. It is safe for concurrent use.
type Table struct {
	series  *bars.Series
	columns map[string]func() []float64
	bands   func() indicator.Bands
}

// NewTable computes nothing yet.
func NewTable(series *bars.Series) *Table {
	t := &Table{series: series, columns: make(map[string]func() []float64, len(catalog))}
	t.bands = sync.OnceValue(func() indicator.Bands { return indicator.Bollinger(series.Close, bandPeriod, bandDeviations) })
	for _, field := range catalog {
		t.columns[field.Name] = sync.OnceValue(func() []float64 {
			if field.compute == nil || !field.WorksOn(series.Timeframe) {
				return indicator.Missing(series.Len())
			}
			return field.compute(t)
		})
	}
	return t
}

// Column is the value at each bar of the field with exactly this name. It is shared: do not change it.
func (t *Table) Column(name string) []float64 { return t.columns[name]() }

// each builds a column that is missing before the bar first.
func (t *Table) each(first int, value func(i int) float64) []float64 {
	column := indicator.Missing(t.series.Len())
	for i := first; i < len(column); i++ {
		column[i] = value(i)
	}
	return column
}
