package feature

// The indexes of the session field's choices.
const (
	asia = iota
	london
	overlap
	newYork
)

func timestamps(t *Table) []float64 {
	return t.each(0, func(i int) float64 { return float64(t.series.Time[i]) })
}

func hours(t *Table) []float64 {
	return t.each(0, func(i int) float64 { return float64(t.series.OpenTime(i).Hour()) })
}

func weekdays(t *Table) []float64 {
	// Go's week starts on Sunday.
	return t.each(0, func(i int) float64 { return float64((t.series.OpenTime(i).Weekday() + 6) % 7) })
}

func sessions(t *Table) []float64 {
	hour := t.Column(HourUTC)
	return t.each(0, func(i int) float64 {
		switch {
		case hour[i] < 7 || hour[i] >= 21:
			return asia
		case hour[i] < 13:
			return london
		case hour[i] < 16:
			return overlap
		default:
			return newYork
		}
	})
}
