package trail

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// claimBatch is how many trades are fetched together, which bounds a check's memory.
const claimBatch = 500

// tradeCheck compares stored trades with what the events say of them, and keeps the first that disagrees.
type tradeCheck struct {
	*Service
	pending []claim
	found   *Break
	// amended means that the row at fault says it was corrected or voided. If the chain breaks later,
	// the row may be right, and the event that says so may be what was lost.
	amended bool
}

func (c *tradeCheck) add(ctx context.Context, said claim) error {
	if c.found == nil {
		c.pending = append(c.pending, said)
	}
	if len(c.pending) < claimBatch {
		return nil
	}
	return c.flush(ctx)
}

func (c *tradeCheck) flush(ctx context.Context) error {
	claims := c.pending
	c.pending = nil
	rows, err := c.rowsOf(ctx, claims)
	if err != nil {
		return err
	}
	differing := slices.DeleteFunc(claims, func(said claim) bool { return compare(said, rows[said.TradeKey]) == nil })
	last, err := c.lastVouched(ctx, differing)
	if err != nil {
		return err
	}
	for _, said := range differing {
		if row, superseded := rows[said.TradeKey], last[said.TradeKey] > said.Seq; !superseded {
			c.found, c.amended = compare(said, row), row != nil && (row.Corrected || row.Revised || row.Voided)
			return nil
		}
	}
	return nil
}

func idsByBook(claims []claim) map[string][]string {
	ids := map[string][]string{}
	for _, said := range claims {
		ids[said.BookID] = append(ids[said.BookID], said.TradeID)
	}
	return ids
}

// lastVouched gives the seq of each trade's last event.
func (s *Service) lastVouched(ctx context.Context, claims []claim) (map[TradeKey]int64, error) {
	last := map[TradeKey]int64{}
	for bookID, inBook := range idsByBook(claims) {
		seqs, err := s.Store.LastVouched(ctx, bookID, inBook)
		if err != nil {
			return nil, err
		}
		for i, id := range inBook {
			last[TradeKey{bookID, id}] = seqs[i]
		}
	}
	return last, nil
}

func (s *Service) rowsOf(ctx context.Context, claims []claim) (map[TradeKey]*ledger.Trade, error) {
	rows := map[TradeKey]*ledger.Trade{}
	for bookID, inBook := range idsByBook(claims) {
		trades, err := s.readableTrades(ctx, bookID, inBook)
		if err != nil {
			return nil, err
		}
		for i, trade := range trades {
			rows[TradeKey{bookID, trade.ID}] = &trades[i]
		}
	}
	return rows, nil
}

// readableTrades leaves out any row that was edited into something that is no trade.
func (s *Service) readableTrades(ctx context.Context, bookID string, ids []string) ([]ledger.Trade, error) {
	for {
		trades, err := s.Trades.TradesByID(ctx, bookID, ids...)
		unreadable, ok := errors.AsType[*ledger.UnreadableTradeError](err)
		if !ok || !slices.Contains(ids, unreadable.ID) {
			return trades, err
		}
		ids = slices.DeleteFunc(ids, func(id string) bool { return id == unreadable.ID })
	}
}

// compare returns nil if the row, which is nil if there is none, is what the event says.
func compare(said claim, row *ledger.Trade) *Break {
	var found *Break
	switch {
	case row == nil:
		found = broken(said.Seq, BrokenTrade, "the trade of event %d is no longer stored, or cannot be read", said.Seq)
	case !finite(&row.Confidence) || !finite(row.PnLR) || !finite(row.ATRD1):
		found = broken(said.Seq, BrokenTrade, "the stored trade differs from event %d: it holds a number that is not finite", said.Seq)
	default:
		fields := differences(said.Value, row.Value())
		if len(fields) == 0 {
			return nil
		}
		found = broken(said.Seq, BrokenTrade, "the stored trade differs from event %d in %s", said.Seq, strings.Join(fields, ", "))
	}
	found.Trade = said.TradeKey
	return found
}

func finite(x *float64) bool { return x == nil || !math.IsNaN(*x) && !math.IsInf(*x, 0) }

// differences names the fields that do not encode alike.
func differences(a, b ledger.TradeValue) []string {
	// Strings, decimals and instants always encode, and what was just encoded decodes.
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	if bytes.Equal(first, second) {
		return nil
	}
	var was, is map[string]json.RawMessage
	_, _ = json.Unmarshal(first, &was), json.Unmarshal(second, &is)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(was)), func(field string) bool { return bytes.Equal(was[field], is[field]) })
}

func unvouched(trade TradeKey) *Break {
	return &Break{Kind: BrokenTrade, Trade: trade, Reason: "a stored trade has no event: it was added behind the chain's back, or its event was removed"}
}
