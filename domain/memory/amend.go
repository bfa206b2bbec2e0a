package memory

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) correct(ctx context.Context, call *op.Call, in CorrectTradeInput) (AmendedTrade, error) {
	before, err := s.standingTrade(ctx, call.Book, in.TradeID)
	if err != nil {
		return AmendedTrade{}, err
	}
	after := before
	after.Corrected = true
	if after.Facts, err = in.facts(call.Book.Zone, call.Now); err != nil {
		return AmendedTrade{}, err
	}
	if len(changesBetween(before.Value(), after.Value())) == 0 {
		return AmendedTrade{}, op.Errorf(op.InvalidArgument, "the correction changes nothing: send the trade with at least one field changed")
	}
	return AmendedTrade{TradeView: after.View(), Notes: after.notes()}, s.amend(ctx, call, TradeCorrected, before, after, in.Reason)
}

func (s *Service) void(ctx context.Context, call *op.Call, in VoidTradeInput) (AmendedTrade, error) {
	before, err := s.standingTrade(ctx, call.Book, in.TradeID)
	if err != nil {
		return AmendedTrade{}, err
	}
	after := before
	after.Voided = true
	return AmendedTrade{TradeView: after.View()}, s.amend(ctx, call, TradeVoided, before, after, in.Reason)
}

func (s *Service) standingTrade(ctx context.Context, book op.Book, id string) (Trade, error) {
	trade, err := s.trade(ctx, book, id)
	if err == nil && trade.Voided {
		return Trade{}, op.Errorf(op.Conflict, "the trade %q is voided and cannot change: record it again under a new trade_id", id)
	}
	return trade, err
}

func (s *Service) amend(ctx context.Context, call *op.Call, eventType string, before, after Trade, reason string) error {
	links, err := s.tradeLinks(ctx, call.Book, before.ID)
	if err != nil {
		return err
	}
	if err := s.store.UpdateTrade(ctx, call.Book.ID, after); err != nil {
		return err
	}
	call.Record(op.Event{
		Type: eventType, BookID: call.Book.ID, SubjectID: after.ID,
		Value: Amendment{Trade: after.Value(), Currency: call.Book.Currency, Replaces: links[len(links)-1].Seq, Reason: reason},
	})
	return s.Refresh(ctx, call.Book, before, after)
}
