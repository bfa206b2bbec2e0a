package chart

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sort"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
)

const (
	// strips is about one for every two pixels of the widest chart.
	strips = 500
	// mostProbes keeps the table short enough to read.
	mostProbes = 80
)

// Shape is how a series is drawn.
type Shape int

const (
	// Line joins the points.
	Line Shape = iota
	// Step holds each value until the next, as equity does between trades.
	Step
	// Area is a Step that is filled to zero, as for drawdown.
	Area
)

// Point is a value and its place along the X axis.
type Point struct{ X, Y float64 }

// Series is points in order of X. Those that are not finite are left out.
type Series struct {
	Name  string
	Shape Shape
	// Tone defaults to the accent. Give [ui.Neutral] to a series that is there for comparison.
	Tone   ui.Tone
	Points []Point
}

// Guide is a labelled level, such as a limit.
type Guide struct {
	Label string
	Y     float64
}

// Lines draws series on shared axes. Values on hover are taken at the first one's points.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
	Guides []Guide
	// Short suits a chart that stands below another.
	Short bool
}

// Render implements templ.Component.
func (l Lines) Render(ctx context.Context, w io.Writer) error { return draw(l.layOut()).Render(ctx, w) }

func (l Lines) layOut() figure {
	f := figure{title: l.Title, x: l.X, y: l.Y, short: l.Short}
	var drawn []Series
	across, up := emptySpan, emptySpan
	for _, series := range l.Series {
		series.Tone = cmp.Or(series.Tone, ui.Info)
		series.Points = slices.DeleteFunc(slices.Clone(series.Points), func(p Point) bool { return !finite(p.X) || !finite(p.Y) })
		if len(series.Points) == 0 {
			continue
		}
		for _, p := range series.Points {
			across.cover(p.X)
			up.cover(p.Y)
		}
		if series.Shape == Area {
			up.cover(0)
		}
		drawn = append(drawn, series)
	}
	if len(drawn) == 0 {
		return f
	}
	for _, guide := range l.Guides {
		up.cover(guide.Y)
	}
	up, f.yTicks = l.Y.upright(up)
	f.xTicks = l.X.level(across)
	for _, guide := range l.Guides {
		f.guides = append(f.guides, tick{at: up.fromTop(guide.Y), label: guide.Label})
	}
	// The first series is drawn last, over the others.
	for _, series := range slices.Backward(drawn) {
		f.plot(series, across, up)
	}
	f.probeSeries(drawn, across)
	return f
}

func (f *figure) plot(series Series, across, up span) {
	points := thin(series.Points, across)
	if len(points) == 1 {
		for _, p := range points {
			f.dots = append(f.dots, dot{x: across.fromLeft(p.X), y: up.fromTop(p.Y), tone: series.Tone})
		}
		return
	}
	var path pen
	for i, p := range points {
		x, y := across.fromLeft(p.X), up.fromTop(p.Y)
		switch {
		case i == 0:
			path.command("M", x, y)
		case series.Shape == Line:
			path.command("L", x, y)
		default:
			path.command("H", x)
			path.command("V", y)
		}
	}
	f.marks = append(f.marks, mark{class: "line", tone: series.Tone, path: path.String()})
	if series.Shape == Area {
		path.command("V", up.fromTop(0))
		path.command("H", across.fromLeft(points[0].X))
		f.marks = append(f.marks, mark{class: "area", tone: series.Tone, path: path.String()})
	}
}

// thin keeps the first, lowest, highest and last point of each strip, which draw the same pixels as all of them.
func thin(points []Point, across span) []Point {
	if len(points) <= strips {
		return points
	}
	strip := func(p Point) int { return int(across.fromLeft(p.X) * strips) }
	var kept []Point
	for first := 0; first < len(points); {
		last, lowest, highest := first, first, first
		for last+1 < len(points) && strip(points[last+1]) == strip(points[first]) {
			last++
			if points[last].Y < points[lowest].Y {
				lowest = last
			} else if points[last].Y > points[highest].Y {
				highest = last
			}
		}
		for _, i := range slices.Compact([]int{first, min(lowest, highest), max(lowest, highest), last}) {
			kept = append(kept, points[i])
		}
		first = last + 1
	}
	return kept
}

func (f *figure) probeSeries(drawn []Series, across span) {
	for _, series := range drawn {
		f.columns = append(f.columns, series.Name)
		if len(drawn) > 1 {
			f.legend = append(f.legend, key{name: series.Name, tone: series.Tone})
		}
	}
	lead := drawn[0].Points
	count := min(len(lead), mostProbes)
	f.sampled = count < len(lead)
	for i := range count {
		p := lead[i*(len(lead)-1)/max(1, count-1)]
		values := []string{f.y.write(p.Y)}
		for _, other := range drawn[1:] {
			values = append(values, format.Optional(other.valueAt(p.X), f.y.write))
		}
		next := probe{at: across.fromLeft(p.X), label: f.x.write(p.X), values: values}
		// Of several values at one place, the last is the one that stands.
		if last := len(f.probes) - 1; last >= 0 && f.probes[last].at == next.at {
			f.probes = f.probes[:last]
		}
		f.probes = append(f.probes, next)
	}
	spread(f.probes)
}

// valueAt is a value that the series holds at x. Nothing is interpolated.
func (s Series) valueAt(x float64) *float64 {
	after := sort.Search(len(s.Points), func(i int) bool { return s.Points[i].X > x })
	if after == 0 || s.Points[after-1].X != x && s.Shape == Line {
		return nil
	}
	return &s.Points[after-1].Y
}
