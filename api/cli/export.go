package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/export"
	"github.com/ballast-desk/ballast/domain/op"
)

// Export is the command that downloads a bundle or decision records.
type Export struct {
	Remote
	Format   string `default:"bundle" enum:"bundle,csv,json" help:"bundle is the zip that ballast verify checks, and needs the scope team. csv and json are one book's decision records."`
	Start    string `placeholder:"DAY" help:"The first day, such as 2026-03-01. A bundle goes by when events were recorded, in UTC; records go by the trade's own date, in the book's zone."`
	End      string `placeholder:"DAY" help:"The last day, included."`
	Book     string `help:"For csv and json: a book other than the token's."`
	Strategy string `help:"For csv and json: only this strategy's trades."`
	Out      string `short:"o" placeholder:"PATH" help:"The file or folder to save to. Defaults to the server's name for the file, in this folder."`
	Force    bool   `help:"Replace the file that --out names, if it exists."`
}

// Run saves the file whole, or not at all.
func (c *Export) Run(ctx context.Context, stdout io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	var saved Saved
	switch {
	case c.Format != "bundle":
		in := export.RecordsInput{InBook: op.InBook{Book: c.Book}, Format: export.Format(c.Format), Strategy: c.Strategy, Start: c.Start, End: c.End}
		saved, err = Download(ctx, target, export.Records, in, c.Out, c.Force)
	case c.Book != "" || c.Strategy != "":
		err = errors.New("a bundle holds every event of its days: --book and --strategy go with --format csv or json")
	default:
		saved, err = Download(ctx, target, export.Bundle, export.BundleInput{Start: audit.Day(c.Start), End: audit.Day(c.End)}, c.Out, c.Force)
	}
	if err != nil {
		return err
	}
	return c.Print(stdout, saved, fmt.Sprintf("Saved %s (%d bytes).\n", saved.Path, saved.Bytes))
}
