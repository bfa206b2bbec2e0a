// Package statement reads the files that trading platforms export. Each format is one file
// behind the format interface, and is known by its content. A table that is none of them is
// read by its headings, or by the columns that the caller maps.
package statement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// format is one platform's export.
type format interface {
	// name is permanent: clients and events have it.
	name() string
	// recognises reports whether the table holds this format's trades.
	recognises(r *reading, table *tabular.Table) bool
	// read adds the trades or fills of r.table to r.
	read(r *reading) error
}

// formats are tried in this order, so a plain table comes last.
var formats = []format{
	tradeMemory{}, freqtrade{}, interactiveBrokers{}, thinkorswim{}, tradovate{}, quantConnectTrades{}, quantConnectOrders{},
	binance{}, krakenLedger{}, tradingView{}, mt5Tester{}, mt5Statement{}, mt4Tester{}, mt4Statement{}, plainTable{},
}

// Formats lists the names of the formats.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name())
	}
	return names
}

// Reader is the [imports.Reader] of every format.
type Reader struct{}

// Read reads a file's trades, fills and plans.
func (Reader) Read(ctx context.Context, content []byte, options imports.Options) (*imports.Statement, error) {
	if options.Format != "" && !slices.Contains(Formats(), options.Format) {
		return nil, op.Invalid("format", "must be one of %s; got %q", strings.Join(Formats(), ", "), options.Format)
	}
	file, err := tabular.Open(ctx, content, options.Encoding)
	if err != nil {
		return nil, err
	}
	r := newReading(ctx, file, options)
	found, err := r.choose()
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	r.table, r.out.Format = found.table, found.format.name()
	if err := found.format.read(r); err != nil {
		return nil, err
	}
	return r.finish()
}

// part is a table that holds trades.
type part struct {
	table  *tabular.Table
	format format
}

// choose asks which part is meant if there are several: they may be accounts or strategies that must not be added up.
func (r *reading) choose() (part, error) {
	var parts []part
	var labels []string
	for _, table := range r.file.Tables {
		if err := r.ctx.Err(); err != nil {
			return part{}, err
		}
		labels = append(labels, table.Label())
		if r.Part != "" && table.Label() != r.Part {
			continue
		}
		for _, f := range formats {
			if (r.Format == "" || r.Format == f.name()) && f.recognises(r, table) {
				parts = append(parts, part{table, f})
				break
			}
		}
	}
	isPlain := func(p part) bool { return p.format == plainTable{} }
	if known := slices.DeleteFunc(slices.Clone(parts), isPlain); len(known) > 0 {
		parts = known
	}
	switch {
	case r.Part != "" && !slices.Contains(labels, r.Part):
		return part{}, op.Invalid(string(imports.AskPart), "must name a sheet, archive member or list in the file; got %q", r.Part)
	case len(parts) == 1:
		return parts[0], nil
	case len(parts) > 1:
		return part{}, askPart(parts)
	case r.Format != "" && r.Format != plainTable{}.name():
		return part{}, tabular.Refuse("is not in the format %s: leave format out, and its content decides", r.Format)
	}
	// Nothing is recognised, so the longest table is the one whose columns to ask about.
	var longest *tabular.Table
	for _, table := range r.file.Tables {
		if (r.Part == "" || table.Label() == r.Part) && (longest == nil || len(table.Rows) > len(longest.Rows)) {
			longest = table
		}
	}
	return part{longest, plainTable{}}, nil
}

func askPart(parts []part) error {
	const mostNamed = 10
	question := imports.Question{Parameter: imports.AskPart}
	var names []string
	for _, p := range parts {
		question.Choices = append(question.Choices, imports.Choice{Value: p.table.Label(), Label: p.table.Label()})
		if len(names) < mostNamed {
			names = append(names, fmt.Sprintf("%q", p.table.Label()))
		}
	}
	question.Text = fmt.Sprintf("The file has trades in %d parts, which are imported one at a time. Which is meant? Give part as %s.", len(parts), strings.Join(names, " or "))
	return imports.Ask(question)
}
