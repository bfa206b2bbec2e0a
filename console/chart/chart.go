// Package chart is the console's one set of charts: [Lines], [Bars] and [Candles].
//
// Each is a templ component that renders SVG with labelled axes, values on
// hover and a table behind it, and needs no script. Text keeps its size at any width.
//
//	@chart.Lines{
//		Title: "Equity", X: chart.Time(zone), Y: chart.Money("USD"),
//		Series: []chart.Series{{Name: "Equity", Shape: chart.Step, Points: points}},
//	}
//
// A chart of any length is drawn with a bounded number of marks, and keeps its extremes.
package chart

import (
	"math"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/console/ui"
)

// grid is the width and the height of the space in which paths are drawn.
const grid = 1000

// figure is a chart that has been laid out. Its places are shares of the plot, from the left and from the top.
type figure struct {
	title  string
	x, y   Axis
	short  bool
	legend []key

	xTicks, yTicks, guides []tick
	marks                  []mark
	dots                   []dot
	pins                   []pin

	// columns name the values of each probe.
	columns []string
	probes  []probe
	// sampled means that there are fewer probes than data.
	sampled bool
}

type key struct {
	name string
	tone ui.Tone
}

type tick struct {
	at    float64
	label string
	// minor labels are left out on a phone.
	minor bool
}

// mark is a path, whose class says how it is painted.
type mark struct {
	class string
	tone  ui.Tone
	path  string
}

type dot struct {
	x, y float64
	tone ui.Tone
}

// pin is a larger dot with a label.
type pin struct {
	dot
	label string
}

// probe is a strip of the plot that shows its values on hover, and a row of the table.
type probe struct {
	from, at, to float64
	label, url   string
	values       []string
}

// readout is a probe's values on one line.
func (f figure) readout(p probe) string {
	parts := []string{p.label}
	for i, value := range p.values {
		if len(p.values) > 1 {
			value = f.columns[i] + " " + value
		}
		parts = append(parts, value)
	}
	return strings.Join(parts, " · ")
}

func (f figure) tableColumns() []ui.Column {
	columns := []ui.Column{ui.Col(f.x.Title)}
	for _, name := range f.columns {
		columns = append(columns, ui.Num(name))
	}
	return columns
}

// spread gives each probe the part of the plot that is nearest to it.
func spread(probes []probe) {
	for i := range probes {
		probes[i].from, probes[i].to = 0, 1
		if i > 0 {
			probes[i].from = (probes[i-1].at + probes[i].at) / 2
			probes[i-1].to = probes[i].from
		}
	}
}

func percent(share float64) string { return strconv.FormatFloat(share*100, 'f', 2, 64) + "%" }

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// pen writes a path from places on the plot.
type pen struct{ strings.Builder }

func (p *pen) command(letter string, places ...float64) {
	p.WriteString(letter)
	for i, place := range places {
		if i > 0 {
			p.WriteByte(' ')
		}
		p.WriteString(strconv.FormatFloat(math.Round(place*grid*10)/10, 'f', -1, 64))
	}
}

func (p *pen) upright(x, top, bottom float64) {
	p.command("M", x, top)
	p.command("V", bottom)
}

func (p *pen) box(left, right, top, bottom float64) {
	p.command("M", left, top)
	p.command("H", right)
	p.command("V", bottom)
	p.command("H", left)
	p.command("Z")
}
