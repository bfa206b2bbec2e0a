package chart

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
)

const (
	// barWidth is the share of its slot that a bar fills, and widestBar the most of the plot.
	barWidth, widestBar = 0.7, 0.1
	// labelRoom is the characters that fit along the foot of a chart of half the page's width, and phoneLabelRoom on a phone.
	labelRoom, phoneLabelRoom = 66, 42
)

// Bar is one category's value. A value that is not finite leaves a gap.
type Bar struct {
	Label string
	Value float64
	// Tone defaults to the accent, or follows the sign in a Signed chart.
	Tone ui.Tone
	// Note fills the column that the chart's Notes names.
	Note string
	// URL opens what lies behind the bar.
	URL string
}

// Bars compares categories, or shows a histogram. Its axis always includes zero.
type Bars struct {
	Title string
	// X names the categories.
	X    string
	Y    Axis
	Bars []Bar
	// Signed colours gains and losses.
	Signed bool
	// Notes heads the bars' notes, such as "Trades" for their sample sizes.
	Notes string
	Short bool
}

// Render implements templ.Component.
func (b Bars) Render(ctx context.Context, w io.Writer) error { return draw(b.layOut()).Render(ctx, w) }

func (b Bars) layOut() figure {
	f := figure{title: b.Title, x: Axis{Title: b.X}, y: b.Y, short: b.Short, columns: []string{b.Y.Title}}
	if !slices.ContainsFunc(b.Bars, func(bar Bar) bool { return finite(bar.Value) }) {
		return f
	}
	if b.Notes != "" {
		f.columns = append(f.columns, b.Notes)
	}
	var up span
	for _, bar := range b.Bars {
		if finite(bar.Value) {
			up.cover(bar.Value)
		}
	}
	up, f.yTicks = b.Y.upright(up)

	slot := 1 / float64(len(b.Bars))
	half := min(slot*barWidth, widestBar) / 2
	for i, bar := range b.Bars {
		p := probe{at: (float64(i) + 0.5) * slot, label: bar.Label, url: bar.URL, values: []string{format.None}}
		if finite(bar.Value) {
			var path pen
			path.box(p.at-half, p.at+half, up.fromTop(bar.Value), up.fromTop(0))
			f.marks = append(f.marks, mark{class: "solid", tone: cmp.Or(bar.Tone, b.tone(bar.Value)), path: path.String()})
			p.values[0] = b.Y.write(bar.Value)
		}
		if b.Notes != "" {
			p.values = append(p.values, bar.Note)
		}
		f.probes = append(f.probes, p)
	}
	spread(f.probes)
	f.xTicks = categoryTicks(f.probes)
	return f
}

func (b Bars) tone(value float64) ui.Tone {
	switch {
	case !b.Signed:
		return ui.Info
	case value < 0:
		return ui.Bad
	default:
		return ui.Good
	}
}

// categoryTicks labels every category that there is room for, evenly.
func categoryTicks(probes []probe) []tick {
	longest := 0
	for _, p := range probes {
		longest = max(longest, len([]rune(p.label)))
	}
	needed := len(probes) * (longest + 1)
	every := (needed + labelRoom - 1) / labelRoom
	var ticks []tick
	for i := 0; i < len(probes); i += every {
		ticks = append(ticks, tick{at: probes[i].at, label: probes[i].label, minor: needed/every > phoneLabelRoom && len(ticks)%2 == 1})
	}
	return ticks
}
