package validation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Evidence is the kinds of trade that can be validated, the best first. They are never mixed.
var Evidence = []ledger.Provenance{ledger.Live, ledger.Paper, ledger.Backtest}

// mostNames keeps a list of strategies to a line or two.
const mostNames = 20

func (s *Service) validateBook(ctx context.Context, call *op.Call, options Options, provenance ledger.Provenance, benchmark []byte) (Result, error) {
	cell := ledger.Cell{Strategy: strings.TrimSpace(options.StrategyName), Provenance: provenance}
	if cell.Strategy == "" {
		return Result{}, op.Invalid("strategy_name", "is required when there is no file: name a strategy of the book, or send a file's content as csv")
	}
	var pieces []piece
	err := call.Transact(ctx, func(ctx context.Context) error {
		tallies, err := s.Trades.Results(ctx, call.Book.ID, ledger.Cell{Provenance: provenance})
		if err != nil {
			return err
		}
		if cell.Provenance, err = bestEvidence(tallies, cell); err != nil {
			return err
		}
		return s.Trades.EachTrade(ctx, call.Book.ID, ledger.TradeFilter{Cell: cell}, func(trade ledger.Trade) {
			if !trade.Withheld {
				pieces = append(pieces, pieceOf(trade, call.Book))
			}
		})
	})
	if err != nil {
		return Result{}, err
	}
	return s.judge(ctx, options, benchmark, func() (record, error) {
		series, err := options.seriesOf(pieces, call.Book)
		if err != nil {
			return record{}, err
		}
		series.readAs = fmt.Sprintf("These are the %s trades of %q in the book %s. %s", cell.Provenance, cell.Strategy, call.Book.Name, series.readAs)
		return record{Series: series, format: "book", currency: call.Book.Currency, provenance: cell.Provenance}, nil
	})
}

func bestEvidence(tallies []ledger.Tally, wanted ledger.Cell) (ledger.Provenance, error) {
	var others []string
	for _, provenance := range Evidence {
		for _, tally := range tallies {
			if tally.Provenance == provenance && tally.Strategy == wanted.Strategy {
				return provenance, nil
			} else if tally.Provenance == provenance {
				others = append(others, fmt.Sprintf("%q", tally.Strategy))
			}
		}
	}
	kind := string(wanted.Provenance)
	if kind == "" {
		kind = "live, paper or backtest"
	}
	next := "record or import some, or send a file"
	if slices.Sort(others); len(others) > 0 {
		others = slices.Compact(others)
		next = "it has some of " + strings.Join(others[:min(len(others), mostNames)], ", ")
	}
	return "", &op.Error{Code: op.NotFound, Field: "strategy_name", Message: fmt.Sprintf("the book has no %s trades of %q: %s", kind, wanted.Strategy, next)}
}
