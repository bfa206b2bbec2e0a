package market

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/feature"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// Loaded is at least one finished bar, with what its user should know.
type Loaded struct {
	Summary
	// Bars are those of the period, and WithWarmUp the same after WarmUpBars earlier ones.
	Bars, WithWarmUp *bars.Series
	Warnings         []string
}

// Load gives a team the bars that it uploaded for the symbol and timeframe or, if it uploaded none, Binance's.
// They come with the earlier bars that indicators need, so that a field's value does not depend on where the window starts.
// It opens its own transactions and may wait on the network, so call it outside any.
func (s *Service) Load(ctx context.Context, teamID, symbol string, window Window) (Loaded, error) {
	q, err := window.query(symbol)
	if err != nil {
		return Loaded{}, err
	}
	var all []Series
	var own *history
	err = s.Transactor.Transact(ctx, op.Access{TeamID: teamID, ReadOnly: true}, func(ctx context.Context) (err error) {
		if all, err = s.Store.AllSeries(ctx); err != nil {
			return err
		}
		if series, ok := findInstrument(all, q.symbol, q.timeframe); ok {
			own = &history{source: series.Source, has: series.span(), asked: q.span(series.span().End)}
			own.bars, err = s.Store.Bars(ctx, series, own.asked, feature.WarmUp(q.timeframe))
		}
		return err
	})
	if err != nil {
		return Loaded{}, err
	}
	if own != nil {
		return own.loaded(q)
	}
	if asked := instrument.Of(q.symbol); asked.Kind == instrument.Pair {
		q.symbol = asked.Name
	}
	public, err := s.fromExchange(ctx, q)
	if err != nil {
		return Loaded{}, adviseUpload(err, q, all)
	}
	return public.loaded(q)
}

// Read gives the finished bars of a listed series that open within a span, in the open transaction. It never asks the exchange.
func (s *Service) Read(ctx context.Context, series Series, span Span) (*bars.Series, error) {
	reach := series.Reach()
	span = Span{op.Later(span.Start, reach.Start), op.Earlier(span.End, reach.End)}
	if series.Source == Binance {
		return s.Cache.Klines(ctx, Key{s.Origin, series.Symbol, series.Timeframe}, span)
	}
	found, err := s.Store.Bars(ctx, series, span, 0)
	if err == nil && found.Len() > 0 && found.CloseTime(found.Len()-1).After(series.UpdatedAt) {
		found = found.Slice(0, found.Len()-1) // it was still open when it was uploaded
	}
	return found, err
}

func findUpload(all []Series, symbol string, timeframe bars.Timeframe) (Series, bool) {
	return find(all, func(s Series) bool { return s.Source != Binance && s.Symbol == symbol && s.Timeframe == timeframe })
}

// findInstrument prefers the upload with that very symbol, since a team may keep two venues' bars of one instrument.
func findInstrument(all []Series, symbol string, timeframe bars.Timeframe) (Series, bool) {
	if series, ok := findUpload(all, symbol, timeframe); ok {
		return series, true
	}
	name := instrument.Of(symbol).Name
	return find(all, func(s Series) bool {
		return s.Source != Binance && s.Timeframe == timeframe && instrument.Of(s.Symbol).Name == name
	})
}

func find(all []Series, wanted func(Series) bool) (Series, bool) {
	if i := slices.IndexFunc(all, wanted); i >= 0 {
		return all[i], true
	}
	return Series{}, false
}

// history is what one source has for a query.
type history struct {
	source Source
	// bars are those asked for, after their warm-up.
	bars *bars.Series
	// has is how far the source's bars reach, as far as is known.
	asked, has Span
	warnings   []string
}

func (h history) loaded(q query) (Loaded, error) {
	period := h.asked.Of(h.bars)
	if period.Len() == 0 {
		return Loaded{}, op.Errorf(op.NotFound, "the uploaded %s bars run from %s, and none is in the period asked for: change the period, or upload more", q, h.has)
	}
	loaded := Loaded{Summary: summarise(h.bars, h.bars.Index(h.asked.Start), h.source), Bars: period, WithWarmUp: h.bars, Warnings: h.warnings}
	if h.source == Synthetic {
		loaded.Warnings = append(loaded.Warnings, syntheticWarning)
	}
	// The history may end within the period, or have a hole at either end of it, which is not among its gaps.
	if h.has.shortOf(h.asked) >= q.timeframe.Duration() || loaded.span().shortOf(h.asked) > longestClosure {
		loaded.Warnings = append(loaded.Warnings, fmt.Sprintf("The history is shorter than asked: it runs from %s, not from %s.", loaded.span(), h.asked))
	}
	loaded.Warnings = slices.Concat(loaded.Warnings, gapWarnings(period.Gaps()), loaded.warmUpWarnings(), jumpWarnings(period))
	return loaded, nil
}

// longestClosure is beyond a weekend with its holidays. A longer stretch with no bars is missing data.
const longestClosure = 7 * day

// warmUpWarnings names the latest hole before the period's first bar.
func (l Loaded) warmUpWarnings() []string {
	for _, gap := range slices.Backward(l.WithWarmUp.Slice(0, l.WarmUpBars+1).Gaps()) {
		if gap.End.Sub(gap.Start) > longestClosure {
			return []string{fmt.Sprintf("The warm-up has no bars from %s. Indicators take the move across that for one bar's, which can make false signals after it.",
				Span{gap.Start, gap.End})}
		}
	}
	return nil
}

const syntheticWarning = "These bars are synthetic: their prices are invented, and results on them say nothing about a market."

func gapWarnings(gaps []bars.Gap) []string {
	if len(gaps) == 0 {
		return nil
	}
	longest := slices.MaxFunc(gaps, func(a, b bars.Gap) int { return a.Missing - b.Missing })
	return []string{fmt.Sprintf("The bars have %s, with %s absent: a closed market, an outage or missing data. The longest is from %s.",
		op.Plural(len(gaps), "gap"), op.Plural(missingIn(gaps), "bar"), Span{longest.Start, longest.End})}
}

func missingIn(gaps []bars.Gap) (missing int) {
	for _, gap := range gaps {
		missing += gap.Missing
	}
	return missing
}

// adviseUpload adds advice on uploading bars to a failure to get them from the exchange.
func adviseUpload(err error, q query, all []Series) error {
	failure := *op.AsError(err)
	if failure.Code == op.Internal {
		return err
	}
	failure.Message += fmt.Sprintf(". To use your own %s bars, send a file with upload_bars", q)
	var others []string
	for _, series := range all {
		if series.Source != Binance {
			others = append(others, series.Symbol+" "+string(series.Timeframe))
		}
	}
	if len(others) > 0 {
		const shown = 10
		failure.Message += ". The team's uploads include " + strings.Join(others[:min(len(others), shown)], ", ")
	}
	return &failure
}
