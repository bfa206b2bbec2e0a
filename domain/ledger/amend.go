package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// CorrectTrade changes what is said of a trade.
var CorrectTrade = op.Define[CorrectTradeInput, AmendedTrade](op.Definition{
	Name:  "correct_trade",
	Title: "Correct a trade",
	Description: "Change some of a trade's fields. One that is left out, blank or null stays as it was; clear empties optional ones. " +
		"The earlier value stays in the audit chain.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPut, Path: "/trades/{trade_id}",
})

// VoidTrade strikes a trade out.
var VoidTrade = op.Define[VoidTradeInput, AmendedTrade](op.Definition{
	Name:        "void_trade",
	Title:       "Void a trade",
	Description: "Take a trade out of every figure and out of recall, for good. It stays in the audit chain, and its id stays taken.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPost, Path: "/trades/{trade_id}/void",
})

// VoidTradeInput is the input of [VoidTrade].
type VoidTradeInput struct {
	TradeRef
	Reason string `json:"reason" maxLength:"1000" doc:"Why the trade is being voided."`
}

// AmendedTrade is the output of [CorrectTrade] and [VoidTrade].
type AmendedTrade struct {
	TradeView
	Notes []string `json:"notes" doc:"Anything that was accepted but looks like a mistake."`
	op.Receipt
}

func (s *Service) correct(ctx context.Context, call *op.Call, in CorrectTradeInput) (AmendedTrade, error) {
	before, err := s.unvoidedTrade(ctx, call.Book, in.TradeID)
	if err != nil {
		return AmendedTrade{}, err
	}
	corrected, err := in.applyTo(before.View())
	if err != nil {
		return AmendedTrade{}, err
	}
	if before.Risk != nil {
		corrected.PnLR = in.PnLR // the stored R was worked out, and must not pass for a stated one
	}
	after := before
	after.Corrected = true
	if after.Facts, err = corrected.facts(call.Book.Zone, call.Now, before.RecordedAt); err != nil {
		return AmendedTrade{}, err
	}
	after.KeepRisk(before.Facts)
	if after.Risk != nil && in.PnLR != nil && *in.PnLR != *after.PnLR {
		return AmendedTrade{}, op.Invalid("pnl_r", "follows from the stop, which makes it %v: change or clear the stop instead", *after.PnLR)
	}
	if len(changesBetween(before.Value(), after.Value())) == 0 {
		return AmendedTrade{}, op.Errorf(op.InvalidArgument, "the correction changes nothing: give at least one field another value")
	}
	return AmendedTrade{TradeView: after.View(), Notes: after.notes()}, s.amend(ctx, call, TradeCorrected, before, after, in.Reason)
}

// applyTo gives the input that would have recorded the trade as corrected. A view has the
// keys of a [TradeInput], so the two are merged as JSON and no field is named here.
func (in CorrectTradeInput) applyTo(stored TradeView) (corrected TradeInput, err error) {
	var fields, changes map[string]json.RawMessage
	if err := cmp.Or(recode(stored, &fields), recode(in.TradeChanges, &changes)); err != nil {
		return TradeInput{}, err
	}
	for _, name := range in.Clear {
		if changes[name] != nil {
			return TradeInput{}, op.Invalid(name, "cannot be both cleared and given a value")
		}
		delete(fields, name)
	}
	maps.Copy(fields, changes)
	err = recode(fields, &corrected)
	return corrected, err
}

// recode copies a value into another type by way of its JSON.
func recode(from, to any) error {
	document, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(document, to)
}

func (s *Service) void(ctx context.Context, call *op.Call, in VoidTradeInput) (AmendedTrade, error) {
	before, err := s.unvoidedTrade(ctx, call.Book, in.TradeID)
	if err != nil {
		return AmendedTrade{}, err
	}
	after := before
	after.Voided = true
	return AmendedTrade{TradeView: after.View()}, s.amend(ctx, call, TradeVoided, before, after, in.Reason)
}

func (s *Service) unvoidedTrade(ctx context.Context, book op.Book, id string) (Trade, error) {
	trade, err := s.trade(ctx, book, id)
	if err == nil && trade.Voided {
		return Trade{}, op.Errorf(op.Conflict, "the trade %q is voided and cannot change: record it again under a new id", id)
	}
	return trade, err
}

func (s *Service) amend(ctx context.Context, call *op.Call, eventType string, before, after Trade, reason string) error {
	links, err := s.tradeEvents(ctx, call.Book, before.ID)
	if err != nil {
		return err
	}
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return err
	}
	after.SetHearsay(after.Hearsay)
	if err := s.store.UpdateTrade(ctx, call.Book.ID, after); err != nil {
		return err
	}
	call.Record(op.Event{
		Type: eventType, BookID: call.Book.ID, SubjectID: after.ID,
		Value: Amendment{Trade: after.Value(), Currency: call.Book.Currency, Replaces: links[len(links)-1].Seq, Reason: reason},
	})
	if err := s.Revise(ctx, call.Book, []Trade{before}, []Trade{after}); err != nil {
		return err
	}
	if err := s.reconciler.Amended(ctx, call, before, after); err != nil {
		return err
	}
	if !after.OpensAs(call.Book, &before) {
		if err := s.JudgeAfresh(ctx, call, after.ID); err != nil {
			return err
		}
	}
	if err := s.GuardBrakes(ctx, call, state); err != nil {
		return err
	}
	return s.Moved(ctx, call, Move{Restated: true})
}
