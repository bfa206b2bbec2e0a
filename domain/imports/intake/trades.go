package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// formatWithIDs is the one whose ids agents know their trades by.
	formatWithIDs = "tradememory"
	// maxTradeID is the limit of remember_trade's trade_id.
	maxTradeID = 128
	// fewTrades are looked up by their ids. For more, one pass over the book is surer.
	fewTrades = 500
)

// storedKey keeps provenances apart, so that a mock copy of a file cannot keep the real one out.
func storedKey(provenance memory.Provenance, key string) string {
	return string(provenance) + ":" + key
}

func closedAt(t *imports.Trade) time.Time { return *cmp.Or(t.ExitAt, t.Timestamp) }

// sortByClose turns a newest-first file round first, so that the trades of one day or instant keep their true order.
func sortByClose(trades []imports.Trade) {
	if len(trades) > 0 && closedAt(&trades[0]).After(closedAt(&trades[len(trades)-1])) {
		slices.Reverse(trades)
	}
	imports.SortLarge(trades, func(a, b *imports.Trade) int { return closedAt(a).Compare(closedAt(b)) })
}

// unheld keeps, in place, the trades whose keys the book lacks.
func (s *Service) unheld(ctx context.Context, bookID string, trades []imports.Trade) ([]imports.Trade, error) {
	keys := make([]string, len(trades))
	for i := range trades {
		keys[i] = storedKey(trades[i].Provenance, trades[i].Key)
	}
	held, err := s.Store.HeldTrades(ctx, bookID, keys)
	if err != nil || len(held) == 0 {
		return trades, err
	}
	return slices.DeleteFunc(trades, func(t imports.Trade) bool { return held[storedKey(t.Provenance, t.Key)] != "" }), nil
}

// toTrades gives rising ids, which keep the trades of one instant in the file's order. A trade's fingerprint is its stored key.
func toTrades(read []imports.Trade, now time.Time) []memory.Trade {
	trades := make([]memory.Trade, len(read))
	for i := range read {
		trades[i] = memory.Trade{ID: op.NewID("trade"), Facts: read[i].Facts, RecordedAt: now, Fingerprint: []byte(storedKey(read[i].Provenance, read[i].Key))}
		if strings.ContainsFunc(trades[i].Strategy, unicode.IsControl) {
			trades[i].Strategy = strings.Join(strings.FieldsFunc(trades[i].Strategy, unicode.IsControl), " ")
		}
	}
	return trades
}

// keepIDs gives the draft's trades the ids that they had, where those are free. One
// that an agent has already sent again under its id is a duplicate.
func (s *Service) keepIDs(ctx context.Context, bookID string, d *draft, read []imports.Trade) error {
	ids := make([]string, len(read))
	for i := range read {
		ids[i] = read[i].Ref
	}
	existing, err := s.tradesByID(ctx, bookID, ids)
	if err != nil {
		return err
	}
	taken := make(map[string]*memory.Trade, len(existing))
	for i := range existing {
		taken[existing[i].ID] = &existing[i]
	}
	kept, used, renamed := d.trades[:0], map[string]bool{}, 0
	for i, trade := range d.trades {
		switch id, holder := ids[i], taken[ids[i]]; {
		case holder != nil && !holder.Voided && sameResult(*holder, trade):
			continue
		case holder != nil || used[id] || id == "" || len(id) > maxTradeID || memory.CheckTradeID(id) != nil:
			renamed++
		default:
			trade.ID, used[id] = id, true
		}
		kept = append(kept, trade)
	}
	if d.trades = kept; renamed > 0 {
		d.warn("%d of the trades get new ids, because theirs are taken in this book or cannot be used.", renamed)
	}
	return nil
}

func sameResult(a, b memory.Trade) bool {
	return a.Provenance == b.Provenance && a.Symbol == b.Symbol && a.Direction == b.Direction && a.PnL.Equal(b.PnL)
}

// tradesByID returns those that exist, voided or not.
func (s *Service) tradesByID(ctx context.Context, bookID string, ids []string) (trades []memory.Trade, err error) {
	if len(ids) <= fewTrades {
		return s.Trades.TradesByID(ctx, bookID, ids...)
	}
	wanted := make(map[string]bool, len(ids))
	for _, id := range ids {
		wanted[id] = true
	}
	trades = make([]memory.Trade, 0, len(ids))
	err = s.Trades.EachTrade(ctx, bookID, memory.TradeFilter{Voided: memory.IncludeVoided}, func(trade memory.Trade) {
		if wanted[trade.ID] {
			trades = append(trades, trade)
		}
	})
	return trades, err
}

// standing returns those that are not voided, in the order that they were written.
func (s *Service) standing(ctx context.Context, bookID string, ids []string) ([]memory.Trade, error) {
	trades, err := s.tradesByID(ctx, bookID, ids)
	trades = slices.DeleteFunc(trades, func(t memory.Trade) bool { return t.Voided })
	slices.SortFunc(trades, func(a, b memory.Trade) int { return cmp.Compare(a.Revision, b.Revision) })
	return trades, err
}

func netPnL(trades []memory.Trade) (sum decimal.Decimal) {
	for i := range trades {
		sum = sum.Add(trades[i].PnL)
	}
	return sum
}
