package market

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// maxSeriesBars is over five years of minutes, and 144 MB in memory.
	maxSeriesBars = 3_000_000
	// maxTeamBars is about a gigabyte of the database.
	maxTeamBars = 20_000_000
	// maxSeries keeps the team's list short enough to read whole on every call.
	maxSeries = 1000
)

// UploadInput is a file of bars.
type UploadInput struct {
	File      op.Upload `json:"-" maxMiB:"256" doc:"Bars as CSV, XLSX or JSON, perhaps in a zip or gzip." example:"time,open,high,low,close,volume\n2025-03-01 00:00,100,102,99,101,5\n2025-03-01 01:00,101,103,100,102,7\n"`
	Symbol    string    `json:"symbol,omitempty" example:"BTCUSDT" doc:"Defaults to the one in the file, or in its name."`
	Timeframe string    `json:"timeframe,omitempty" doc:"1m, 5m, 15m, 30m, 1h, 4h, 1d or 1w. It is checked against the bars, and defaults to their spacing."`
	Filename  string    `json:"filename,omitempty" maxLength:"255" doc:"The file's name. It may give the symbol, or the day of a QuantConnect minute file."`
	TimeIs    string    `json:"time_is,omitempty" default:"open" enum:"open,close" doc:"Whether a row's time is when its bar opened or closed."`
	Synthetic bool      `json:"synthetic,omitempty" doc:"The prices are invented. Every result on them then says so."`
	// DifferingBars has no default: either one would lose data unasked.
	DifferingBars Resolution `json:"differing_bars,omitempty" enum:"replace,keep" doc:"What to do with stored bars for which the file has other values. Without it, such a file is refused with the question."`
	imports.Spelling
}

// Stored is the outcome of an upload. Its figures cover the file, and Series all that the team now has.
type Stored struct {
	Summary
	MissingBars  int        `json:"missing_bars" doc:"How many bars the gaps would hold."`
	GapList      []bars.Gap `json:"gap_list" doc:"The first 1,000 gaps."`
	Duplicates   int        `json:"duplicates" doc:"Rows that repeat another row's time."`
	New          int        `json:"new" doc:"Bars that the series did not have."`
	Replaced     int        `json:"replaced" doc:"Stored bars that took the file's other values."`
	Kept         int        `json:"kept" doc:"Stored bars that stay as they were, though the file has other values."`
	SkippedCount int        `json:"skipped_count" doc:"Rows that gave no bar, duplicates included."`
	Skipped      []Skipped  `json:"skipped" doc:"The first 1,000 runs of them."`
	Warnings     []string   `json:"warnings"`
	Series       Series     `json:"series"`
}

// Upload stores a file's bars.
var Upload = op.Define[UploadInput, Stored](op.Definition{
	Name: "upload_bars", Title: "Upload bars",
	Description: "Store a file of OHLCV bars, private to the team. They join any that it has for the symbol and timeframe, and the lab uses them instead of Binance's.",
	Scope:       op.ScopeLab, Effect: op.Writes, Staged: true, Heavy: true,
	Method: http.MethodPost, Path: "/bars",
})

func (s *Service) upload(ctx context.Context, call *op.Call, in UploadInput) (Stored, error) {
	out, file, err := s.read(ctx, call, in)
	if err != nil {
		return Stored{}, err
	}
	digest := sha256.Sum256(in.File)
	return answer(ctx, s, call, func(ctx context.Context) (Stored, error) {
		if err := s.store(ctx, call, file, in.DifferingBars, &out); err != nil {
			return Stored{}, err
		}
		if out.New+out.Replaced > 0 {
			call.Record(seriesEvent("bars.uploaded", out.Series, &fileValue{
				SHA256: hex.EncodeToString(digest[:]), barsValue: barsValueOf(out.Summary), New: out.New, Replaced: out.Replaced,
			}))
		}
		return out, nil
	})
}

// read gives the file's bars, and all of the outcome that does not depend on what is stored.
func (s *Service) read(ctx context.Context, call *op.Call, in UploadInput) (out Stored, series *bars.Series, err error) {
	var timeframe bars.Timeframe
	if in.Timeframe != "" {
		if timeframe, err = parseTimeframe(in.Timeframe); err != nil {
			return out, nil, err
		}
	}
	hints, err := s.hints(ctx, call, in)
	if err != nil {
		return out, nil, err
	}
	file, err := s.Reader.ReadBars(ctx, in.File, hints)
	if err != nil {
		return out, nil, err
	}
	symbol := cmp.Or(hints.Symbol, file.Symbol)
	if symbol == "" {
		return out, nil, op.Invalid("symbol", "is needed, since the file names none: give one, such as BTCUSDT")
	}
	tidy, err := file.tidy(symbol, timeframe, hints.AtClose, call.Now)
	if err != nil {
		return out, nil, err
	}

	gaps, source := tidy.Gaps(), Uploaded
	if in.Synthetic {
		source = Synthetic
		file.Warn(syntheticWarning)
	}
	out = Stored{
		Summary: summarise(tidy.Series, 0, source), MissingBars: missingIn(gaps), GapList: gaps[:min(len(gaps), maxListed)],
		Duplicates: tidy.duplicates, SkippedCount: len(file.Skipped), Skipped: file.skippedRuns(),
	}
	if out.SkippedCount > out.Duplicates {
		file.Warn("Skipped %s, first %s.", op.Plural(out.SkippedCount, "row"), out.Skipped[0])
	}
	out.Warnings = slices.Concat(file.Warnings, gapWarnings(gaps))
	return out, tidy.Series, nil
}

func (s *Service) hints(ctx context.Context, call *op.Call, in UploadInput) (hints Hints, err error) {
	hints = Hints{Spelling: in.Spelling, Filename: in.Filename, AtClose: in.TimeIs == "close"}
	if in.Symbol != "" {
		if hints.Symbol, err = ParseSymbol(in.Symbol); err != nil {
			return hints, err
		}
	}
	// The input names no book, since that would hold the book's lock while the bars are stored.
	err = call.Transact(ctx, func(ctx context.Context) error {
		book, err := s.Books.BookByName(ctx, cmp.Or(call.Actor.BookName, op.DefaultBook), false)
		hints.BookZone = book.Zone
		return err
	})
	return hints, err
}

// store merges a file's bars into the team's series, and completes the outcome.
func (s *Service) store(ctx context.Context, call *op.Call, file *bars.Series, differing Resolution, out *Stored) error {
	all, err := s.lockedSeries(ctx)
	if err != nil {
		return err
	}
	series, exists := findUpload(all, file.Symbol, file.Timeframe)
	stored := &bars.Series{}
	switch {
	case !exists:
		series.SeriesID = op.NewID("series")
	case series.Source != out.Source:
		return op.Errorf(op.Conflict, "synthetic and real bars cannot share the series %s %s: give another symbol, or delete the series first", series.Symbol, series.Timeframe)
	default:
		if stored, err = s.Store.Bars(ctx, series, series.span(), 0); err != nil {
			return err
		}
	}
	m, err := merge(stored, file, differing)
	if err != nil {
		return err
	}
	if m.kept > 0 && differing != Keep {
		return askAboutDiffering(stored, file, m)
	}
	out.New, out.Replaced, out.Kept, out.Series = m.added, m.replaced, m.kept, series
	out.Warnings = append(out.Warnings, jumpWarnings(m.Series)...)
	if m.added+m.replaced == 0 {
		return nil
	}
	if err := checkRoom(all, exists, m); err != nil {
		return err
	}
	out.Series = Series{SeriesID: series.SeriesID, Summary: summarise(m.Series, 0, out.Source), UpdatedAt: call.Now}
	if err := s.Store.SaveSeries(ctx, out.Series); err != nil {
		return err
	}
	return s.Store.SaveBars(ctx, series.SeriesID, m.Series, m.unchanged)
}

func checkRoom(all []Series, exists bool, m merged) error {
	total := m.added
	for _, series := range all {
		if series.Source != Binance {
			total += series.BarsCount
		}
	}
	switch {
	case m.Len() > maxSeriesBars:
		return op.Errorf(op.TooLarge, "a series may hold %d bars, and this one would have %d: send a shorter history", maxSeriesBars, m.Len())
	case total > maxTeamBars:
		return op.Errorf(op.TooLarge, "a team may keep %d bars, and this would make %d: delete a series first", maxTeamBars, total)
	case !exists && len(all) >= maxSeries:
		return tooManySeries()
	}
	return nil
}

func tooManySeries() error {
	return op.Errorf(op.TooLarge, "a team may keep %d series: delete one first", maxSeries)
}
