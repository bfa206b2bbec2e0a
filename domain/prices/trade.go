package prices

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/market"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// mostBars bounds the bars that are read for one position. A longer one takes a longer timeframe.
	mostBars = 100_000
	// marginBars is the least that a chart shows on either side of a position.
	marginBars = 30
	// A chart has room for so many candles and exits.
	mostCandles, mostExits = 120, 50
)

// GetTradePrices sets a trade against the team's bars.
var GetTradePrices = op.Define[ledger.TradeRef, TradePrices](op.Definition{
	Name: "get_trade_prices", Title: "Get a trade's prices",
	Description: "What the team's bars say of a trade: the regime and daily ATR at its entry, its excursions, and the candles around it. What they cannot tell is left out.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}/prices",
})

// TradePrices is the output of [GetTradePrices].
type TradePrices struct {
	Derived    *stream.Derived `json:"derived,omitempty" doc:"The market at the entry. Recall and the checks use only what the trade does not state."`
	Excursions *Excursions     `json:"excursions,omitempty"`
	Bars       string          `json:"bars,omitempty" doc:"The symbol and timeframe of the candles' series."`
	Candles    []market.Candle `json:"candles,omitempty" doc:"At most 120, around the position. Neighbouring bars may be joined."`
	Exits      []PositionExit  `json:"exits,omitempty" doc:"With candles: the trade's own exit, and up to 50 others of its position."`
}

// PositionExit is where a part of a position was closed.
type PositionExit struct {
	TradeID string     `json:"trade_id"`
	Time    time.Time  `json:"time"`
	Price   op.Decimal `json:"price"`
}

func (s *service) tradePrices(ctx context.Context, call *op.Call, in ledger.TradeRef) (out TradePrices, err error) {
	found, err := s.trades.TradesByID(ctx, call.Book.ID, strings.TrimSpace(in.TradeID))
	switch {
	case err != nil:
		return out, err
	case len(found) == 0:
		return out, op.Errorf(op.NotFound, "there is no trade %q in the book %q", in.TradeID, call.Book.Name)
	case call.Book.BarsID == "":
		return out, nil
	}
	t := found[0]
	m, err := s.markets(ctx, call.Actor.TeamID, call.Book)
	if err != nil || len(m.of(t.Symbol)) == 0 {
		return out, err
	}
	out.Derived = m.OfTrade(t)
	exits, err := s.exits(ctx, call.Book, t)
	if err != nil {
		return out, err
	}
	held := market.Span{Start: *cmp.Or(t.EntryAt, &exits[0].Time), End: exits[len(exits)-1].Time}
	// The shortest timeframe that gives excursions is drawn, or else the shortest that has the exit.
	for _, h := range slices.Backward(m.of(t.Symbol)) {
		length, bar := held.End.Sub(held.Start), h.series.Timeframe.Duration()
		if length/bar > mostBars {
			continue
		}
		margin := max(marginBars*bar, length/2)
		around, err := s.bars.Read(ctx, h.series, market.Span{Start: held.Start.Add(-margin), End: held.End.Add(margin)})
		if err != nil {
			return out, err
		}
		if !h.shows(t, around) {
			continue
		}
		if out.Excursions = h.excursions(t, around, call.Book.Zone); out.Excursions != nil || out.Candles == nil {
			out.Bars, out.Exits = h.label, exits
			out.Candles, _ = market.Join(around, mostCandles)
		}
		if out.Excursions != nil {
			break
		}
	}
	return out, nil
}

// shows reports whether some bars reach a trade's exit, in its units.
func (c calendar) shows(t ledger.Trade, s *bars.Series) bool {
	closed := t.ClosedAt()
	i := holder(s, closed)
	return i >= 0 && c.covers(s, closed, closed) && sameUnits(ledger.Float(t.ExitPrice), s.Close[i])
}

// exits are those of a trade's position, in order.
func (s *service) exits(ctx context.Context, book op.Book, t ledger.Trade) ([]PositionExit, error) {
	var ids []string
	if ref, key := t.PositionRef(), t.PositionKey(book); ref != nil {
		err := s.trades.EachPiece(ctx, book.ID, map[ledger.PositionRef]int{*ref: 0}, func(other ledger.Trade) {
			if other.ID != t.ID && len(ids) < mostExits && other.PositionKey(book) == key {
				ids = append(ids, other.ID)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	pieces, err := s.trades.TradesByID(ctx, book.ID, append(ids, t.ID)...)
	slices.SortFunc(pieces, func(a, b ledger.Trade) int { return a.Place().Compare(b.Place()) })
	exits := make([]PositionExit, len(pieces))
	for i, piece := range pieces {
		exits[i] = PositionExit{piece.ID, piece.ClosedAt(), op.Dec(piece.ExitPrice)}
	}
	return exits, err
}
