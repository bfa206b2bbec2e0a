package memory

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// tradeLinks returns a stored trade's events, oldest first. There is at least one.
func (s *Service) tradeLinks(ctx context.Context, book op.Book, id string) ([]audit.Voucher, error) {
	links, err := s.history.Vouchers(ctx, book.ID, id)
	if err != nil {
		return nil, err
	}
	if len(links) == 0 {
		return nil, fmt.Errorf("trade %q of book %s has no event", id, book.ID)
	}
	return links, nil
}

func (s *Service) getTrade(ctx context.Context, call *op.Call, in TradeRef) (GetTradeOutput, error) {
	trade, err := s.trade(ctx, call.Book, in.TradeID)
	if err != nil {
		return GetTradeOutput{}, err
	}
	links, err := s.tradeLinks(ctx, call.Book, trade.ID)
	if err != nil {
		return GetTradeOutput{}, err
	}
	out := GetTradeOutput{TradeView: trade.View(), Currency: call.Book.Currency}
	var previous TradeValue
	for _, link := range links {
		event, err := audit.Link{Seq: link.Seq, Body: link.Document()}.Event()
		if err != nil {
			return GetTradeOutput{}, err
		}
		var value struct {
			DecisionRecord
			Reason string `json:"reason"`
		}
		if err := json.Unmarshal(event.Value, &value); err != nil {
			return GetTradeOutput{}, fmt.Errorf("decode the value of event %d: %w", link.Seq, err)
		}
		entry := HistoryEntry{
			Seq: link.Seq, DataHash: link.DataHash, Type: event.Type, RecordedAt: event.RecordedAt.Time,
			ActorKind: event.Actor.Kind, MemberID: event.Actor.MemberID, TokenID: event.Actor.TokenID, Client: event.Actor.Client,
			Channel: event.Channel, Reason: value.Reason,
		}
		if RecordsTrades(event.Type) {
			out.Record = value.view()
		} else {
			entry.Changes = changesBetween(previous, value.Trade)
		}
		out.History, previous = append(out.History, entry), value.Trade
	}
	return out, nil
}

func (r DecisionRecord) view() *RecordView {
	view := &RecordView{State: r.State.view()}
	if b := r.Belief; b != nil {
		view.Belief = &BeliefView{b.Proposition, Round(*quotient(b.Alpha, b.Alpha.Add(b.Beta))), b.SampleSize}
	}
	if d := r.Decision; d != nil {
		view.Decision = &DecisionView{DecisionID: d.DecisionID, Kind: d.Kind, MadeAt: d.MadeAt.Time, Inferred: d.Inferred, ShownView: d.Shown.view()}
	}
	return view
}

func cited(shown []ShownTrade) []CitedTrade {
	trades := make([]CitedTrade, len(shown))
	for i, t := range shown {
		trades[i] = CitedTrade{TradeID: t.TradeID, BookID: t.BookID, Provenance: t.Provenance, PnL: op.Dec(t.PnL)}
	}
	return trades
}

// changesBetween lists the supplied fields that differ.
func changesBetween(before, after TradeValue) []Change {
	after.ClosedAt, after.Corrected, after.Voided = before.ClosedAt, before.Corrected, before.Voided
	var changes []Change
	was, is := reflect.ValueOf(before), reflect.ValueOf(after)
	for i := range was.NumField() {
		if from, to := fieldText(was.Field(i)), fieldText(is.Field(i)); from != to {
			changes = append(changes, Change{was.Type().Field(i).Tag.Get("json"), from, to})
		}
	}
	return changes
}

func fieldText(field reflect.Value) string {
	if field.Kind() == reflect.Pointer && field.IsNil() {
		return ""
	}
	if tags, ok := field.Interface().([]string); ok {
		tags = slices.Clone(tags)
		for i, tag := range tags {
			if strings.Contains(tag, ",") {
				tags[i] = strconv.Quote(tag) // or it would read as two
			}
		}
		return strings.Join(tags, ", ")
	}
	return fmt.Sprint(field.Interface())
}
