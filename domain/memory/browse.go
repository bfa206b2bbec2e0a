package memory

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) trade(ctx context.Context, book op.Book, id string) (Trade, error) {
	trades, err := s.store.TradesByID(ctx, book.ID, strings.TrimSpace(id))
	if err != nil {
		return Trade{}, err
	}
	if len(trades) == 0 {
		return Trade{}, op.Errorf(op.NotFound, "there is no trade %q in the book %q", id, book.Name)
	}
	return trades[0], nil
}

func (s *Service) reflection(ctx context.Context, call *op.Call, in TradeRef) (ReflectionOutput, error) {
	t, err := s.trade(ctx, call.Book, in.TradeID)
	if err != nil {
		return ReflectionOutput{}, err
	}
	return ReflectionOutput{
		TradeID: t.ID, Symbol: t.Symbol, Direction: t.Direction, Strategy: t.Strategy,
		Timestamp: *cmp.Or(t.Timestamp, new(t.ClosedAt())), Reasoning: t.MarketContext,
		ExitPrice: op.Dec(t.ExitPrice), PnL: op.Dec(t.PnL), PnLR: t.PnLR, Lessons: op.OrNull(t.Reflection), ExitReasoning: op.OrNull(t.Reflection),
		MarketContext: ReflectionContext{Description: t.MarketContext, EntryPrice: op.Dec(t.EntryPrice), Regime: op.OrNull(t.Regime), ATRD1: t.ATRD1},
		Tags:          t.Tags, Provenance: t.Provenance, Voided: t.Voided,
	}, nil
}

func (s *Service) listTrades(ctx context.Context, call *op.Call, in ListTradesInput) (ListTradesOutput, error) {
	filter, err := in.filter(call.Book.Zone)
	if err != nil {
		return ListTradesOutput{}, err
	}
	before, err := op.ReadCursor[Position](in.Cursor)
	if err != nil {
		return ListTradesOutput{}, err
	}
	trades, err := s.store.PageTrades(ctx, call.Book.ID, filter, before, in.Limit+1)
	if err != nil {
		return ListTradesOutput{}, err
	}
	out := ListTradesOutput{NetPnLProvenance: cmp.Or(in.Provenance, Live), Currency: call.Book.Currency}
	trades, out.Page = op.CutPage(trades, in.Limit, func(t Trade) Position { return Position{t.ClosedAt(), t.ID} })
	for _, trade := range trades {
		out.Trades = append(out.Trades, trade.View())
	}
	out.Count, out.NetPnL.Decimal, err = s.sumTrades(ctx, call.Book, filter, out.NetPnLProvenance)
	return out, err
}

// sumTrades reads the tallies when they can answer, so that the usual listing does not grow with history.
func (s *Service) sumTrades(ctx context.Context, book op.Book, filter TradeFilter, of Provenance) (count int, net decimal.Decimal, err error) {
	if filter != (TradeFilter{Cell: filter.Cell, Voided: ExcludeVoided}) {
		return s.store.SumTrades(ctx, book.ID, filter, of)
	}
	tallies, err := s.store.Results(ctx, book.ID, filter.Cell)
	for _, tally := range tallies {
		count += tally.Trades
		if tally.Provenance == of {
			net = net.Add(tally.net())
		}
	}
	return count, net, err
}

func (in ListTradesInput) filter(zone *time.Location) (filter TradeFilter, err error) {
	filter = TradeFilter{
		Cell:      Cell{in.Provenance, strings.TrimSpace(in.Strategy), NormalSymbol(in.Symbol)},
		Direction: in.Direction, Outcome: in.Outcome, Voided: in.Voided,
		Regime: NormalRegime(in.Regime), Tag: strings.TrimSpace(in.Tag), Text: strings.TrimSpace(in.Text),
	}
	filter.Start, filter.End, err = op.ParsePeriod(in.Start, in.End, zone)
	return filter, err
}

// IsEmpty reports whether the book has never had a trade, even a voided one, or an adjustment.
func (s *Service) IsEmpty(ctx context.Context, book op.Book) (bool, error) {
	trades, err := s.store.PageTrades(ctx, book.ID, TradeFilter{Voided: IncludeVoided}, nil, 1)
	if err != nil {
		return false, err
	}
	adjustments, err := s.store.PageAdjustments(ctx, book.ID, nil, 1)
	return len(trades)+len(adjustments) == 0, err
}
