package market

import (
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// Span is the time from Start up to, and not including, End.
type Span struct{ Start, End time.Time }

// Of is the bars that open within the span.
func (s Span) Of(series *bars.Series) *bars.Series {
	from := series.Index(s.Start)
	return series.Slice(from, max(from, series.Index(s.End)))
}

func (s Span) isEmpty() bool { return !s.Start.Before(s.End) }

// shortOf is the most by which either end falls inside another span.
func (s Span) shortOf(other Span) time.Duration {
	return max(s.Start.Sub(other.Start), other.End.Sub(s.End))
}

func (s Span) String() string { return stamp(s.Start) + " to " + stamp(s.End) }

// without is what is left of the span outside others, which are in order.
func (s Span) without(others []Span) []Span {
	var left []Span
	for _, other := range others {
		if before := (Span{s.Start, op.Earlier(s.End, other.Start)}); !before.isEmpty() {
			left = append(left, before)
		}
		s.Start = op.Later(s.Start, other.End)
	}
	if !s.isEmpty() {
		left = append(left, s)
	}
	return left
}

func stamp(t time.Time) string { return t.UTC().Format("2006-01-02 15:04Z") }
