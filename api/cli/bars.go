package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/market"
)

// Bars uploads a file of OHLCV bars.
type Bars struct {
	Remote
	File          string `arg:"" help:"CSV, XLSX or JSON, perhaps in a zip or gzip."`
	Symbol        string `help:"Defaults to the one in the file, or in its name."`
	Timeframe     string `help:"1m, 5m, 15m, 30m, 1h, 4h, 1d or 1w. Defaults to the bars' spacing."`
	Timezone      string `placeholder:"ZONE" help:"The zone of times that name none, such as Europe/Athens. Defaults to the book's."`
	TimeIs        string `placeholder:"open|close" help:"Whether a row's time is when its bar opened, the default, or closed."`
	DateOrder     string `placeholder:"dmy|mdy|ymd" help:"How to read a date such as 03/04/2026, when the file does not show it."`
	DecimalMark   string `placeholder:"point|comma" help:"How to read a number such as 1,234, when the file does not show it."`
	Encoding      string `help:"The encoding of a file that is not UTF-8, such as windows-1250."`
	DifferingBars string `placeholder:"replace|keep" help:"What to do with stored bars for which the file has other values. Without it, the upload asks."`
	Synthetic     bool   `help:"The prices are invented. Every result on them then says so."`
}

// Run succeeds once the bars are stored, whatever the warnings.
func (c *Bars) Run(ctx context.Context, out io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	file, err := ReadUpload(&market.Upload.Definition, c.File)
	if err != nil {
		return err
	}
	stored, err := Call(ctx, target, market.Upload, market.UploadInput{
		File: file, Filename: filepath.Base(c.File), Symbol: c.Symbol, Timeframe: c.Timeframe, TimeIs: c.TimeIs, Synthetic: c.Synthetic,
		DifferingBars: market.Resolution(c.DifferingBars),
		Spelling: imports.Spelling{
			Timezone: c.Timezone, DateOrder: imports.DateOrder(c.DateOrder), DecimalMark: imports.DecimalMark(c.DecimalMark), Encoding: c.Encoding,
		},
	})
	if err != nil {
		return c.explain(out, err, "stored")
	}
	return c.Print(out, stored, describeBars(stored))
}

func describeBars(stored market.Stored) string {
	const shown = 10
	extent := func(s market.Summary) string {
		const minute = "2006-01-02 15:04"
		return fmt.Sprintf("%d bars, %s to %s UTC; gaps: %d", s.BarsCount, s.StartDate.Format(minute), s.EndDate.Format(minute), s.Gaps)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Stored %s %s: %d new, %d replaced, %d skipped.\n", stored.Symbol, stored.Timeframe, stored.New, stored.Replaced, stored.SkippedCount)
	fmt.Fprintf(&text, "File:   %s\nSeries: %s\nHash:   %s\n", extent(stored.Summary), extent(stored.Series.Summary), stored.Series.BarsHash)
	if stored.Kept > 0 {
		fmt.Fprintf(&text, "Kept %d stored bars for which the file has other values.\n", stored.Kept)
	}
	for _, skipped := range stored.Skipped[:min(len(stored.Skipped), shown)] {
		fmt.Fprintf(&text, "Skipped %s\n", inert(skipped.String()))
	}
	if len(stored.Skipped) > shown {
		text.WriteString("More were skipped: --json lists them.\n")
	}
	for _, warning := range stored.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", inert(warning))
	}
	return text.String()
}
