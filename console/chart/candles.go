package chart

import (
	"context"
	"io"
	"slices"
	"sort"
	"time"

	"github.com/ballast-desk/ballast/console/ui"
)

// mostCandles leaves each a few pixels on a phone.
const mostCandles = 120

// Candle is a bar of prices and the moment that it opened.
type Candle struct {
	Time                   time.Time
	Open, High, Low, Close float64
}

// Candles draws prices, oldest first. A long series is merged into wider candles.
// A rising candle is hollow and a falling one solid, so colour is not all that tells them apart.
type Candles struct {
	Title   string
	Zone    *time.Location
	Candles []Candle
	Guides  []Guide
	Marks   []Mark
}

// Mark is a labelled price, such as a trade's entry. It is drawn on the candle that holds its time.
type Mark struct {
	Label string
	Time  time.Time
	Price float64
	Tone  ui.Tone
}

// Render implements templ.Component.
func (c Candles) Render(ctx context.Context, w io.Writer) error {
	return draw(c.layOut()).Render(ctx, w)
}

func (c Candles) layOut() figure {
	f := figure{title: c.Title, x: Time(c.Zone), y: Price("Price"), columns: []string{"Open", "High", "Low", "Close"}}
	if len(c.Candles) == 0 {
		return f
	}
	candles := merge(c.Candles)
	f.sampled = len(candles) < len(c.Candles)
	across, up := emptySpan, emptySpan
	for _, candle := range candles {
		across.cover(At(candle.Time))
		up.cover(candle.Low, candle.High)
	}
	for _, guide := range c.Guides {
		up.cover(guide.Y)
	}
	for _, m := range c.Marks {
		up.cover(m.Price)
	}
	margin := (across.high - across.low) / float64(max(1, len(candles)-1)) / 2
	across.cover(across.low-margin, across.high+margin)
	up, f.yTicks = f.y.upright(up)
	f.xTicks = f.x.level(across)

	half := min(barWidth/float64(len(candles)), widestBar) / 2
	var rising, falling pen
	for _, candle := range candles {
		path, x := &rising, across.fromLeft(At(candle.Time))
		if candle.Close < candle.Open {
			path = &falling
		}
		top, bottom := up.fromTop(max(candle.Open, candle.Close)), up.fromTop(min(candle.Open, candle.Close))
		path.upright(x, up.fromTop(candle.High), top)
		path.upright(x, bottom, up.fromTop(candle.Low))
		path.box(x-half, x+half, top, bottom)
		f.probes = append(f.probes, probe{
			at: x, label: f.x.write(At(candle.Time)),
			values: []string{f.y.write(candle.Open), f.y.write(candle.High), f.y.write(candle.Low), f.y.write(candle.Close)},
		})
	}
	spread(f.probes)
	for _, guide := range c.Guides {
		f.guides = append(f.guides, tick{at: up.fromTop(guide.Y), label: guide.Label})
	}
	for _, m := range c.Marks {
		holder := &f.probes[max(0, sort.Search(len(candles), func(i int) bool { return candles[i].Time.After(m.Time) })-1)]
		holder.label += " · " + m.Label + " " + f.y.write(m.Price)
		f.pins = append(f.pins, pin{dot{holder.at, up.fromTop(m.Price), m.Tone}, m.Label})
	}
	f.marks = []mark{{class: "candle", tone: ui.Good, path: rising.String()}, {class: "candle solid", tone: ui.Bad, path: falling.String()}}
	return f
}

func merge(candles []Candle) []Candle {
	var merged []Candle
	for run := range slices.Chunk(candles, (len(candles)+mostCandles-1)/mostCandles) {
		wide := run[0]
		for _, candle := range run[1:] {
			wide.High, wide.Low, wide.Close = max(wide.High, candle.High), min(wide.Low, candle.Low), candle.Close
		}
		merged = append(merged, wide)
	}
	return merged
}
