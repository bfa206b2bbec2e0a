package trail

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/memory"
)

// This file alone knows which events vouch for a trade, with [EventStore.UnvouchedTrade] as its mirror in SQL.

// claim is what one event says that a trade is.
type claim struct {
	TradeKey
	Seq   int64
	Value memory.TradeValue
	// Replaces is the seq of the claim before, or 0 for the trade's first.
	Replaces int64
}

func vouchesForTrades(eventType string) bool { return strings.HasPrefix(eventType, "trade.") }

// vouchers returns the events that vouch for a trade, oldest first. Its row must agree with the last.
func (s *Service) vouchers(ctx context.Context, trade TradeKey) ([]audit.Link, error) {
	links, err := s.Store.LinksAbout(ctx, trade.BookID, trade.TradeID)
	// Callers choose trade ids, so one may also be the id of a plan or a recall.
	return slices.DeleteFunc(links, func(link audit.Link) bool { return !vouchesForTrades(link.Type) }), err
}

// eachClaim visits what a checked event says of trades. Most events say nothing.
func eachClaim(link audit.Link, event audit.Event, visit func(claim) error) error {
	if !vouchesForTrades(event.Type) {
		return nil
	}
	var value struct {
		Trade    memory.TradeValue `json:"trade"`
		Replaces int64             `json:"replaces"`
	}
	if json.Unmarshal(event.Value, &value) != nil {
		return broken(link.Seq, BrokenBytes, "event %d does not hold a trade", link.Seq)
	}
	return visit(claim{TradeKey: TradeKey{link.BookID, link.SubjectID}, Seq: link.Seq, Value: value.Trade, Replaces: value.Replaces})
}

// frozenRecord is a trade's decision record, from the first of its vouchers.
func frozenRecord(first audit.Link) (Record, error) { return RecordOf(first.Body) }
