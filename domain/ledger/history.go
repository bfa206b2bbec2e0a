package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// GetTrade returns a trade with its history.
var GetTrade = op.Define[TradeRef, GetTradeOutput](op.Definition{
	Name:        "get_trade",
	Title:       "Get a trade",
	Description: "Get a trade as it stands, what was known when it was recorded, and each change to it since.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}",
})

// TradeRef names a trade.
type TradeRef struct {
	op.InBook
	TradeID string `json:"trade_id" maxLength:"128" doc:"The trade's id: the memory_id that remember_trade returned."`
}

// GetTradeOutput is the output of [GetTrade].
type GetTradeOutput struct {
	TradeView
	Currency string         `json:"currency"`
	Conduct  *Conduct       `json:"conduct,omitempty" doc:"How its position stood to the decision before it, if it was judged."`
	Record   *RecordView    `json:"decision_record,omitempty" doc:"What was known when the trade was recorded. It never changes."`
	History  []HistoryEntry `json:"history" doc:"The trade's events, oldest first."`
}

// RecordView is the frozen part of a trade's decision record.
type RecordView struct {
	Belief   *BeliefView   `json:"belief,omitempty" doc:"Absent for a strategy's first trade in a symbol, and for mock trades."`
	State    StateView     `json:"state"`
	Decision *DecisionView `json:"decision,omitempty" doc:"The recall or check that informed the trade."`
}

// HistoryEntry is one event in a trade's life.
type HistoryEntry struct {
	Seq        int64        `json:"seq"`
	DataHash   string       `json:"data_hash"`
	Type       string       `json:"type" enum:"trade.recorded,trade.corrected,trade.voided,trades.imported,trades.voided,trades.added,trades.revised,fills.recorded"`
	RecordedAt time.Time    `json:"recorded_at"`
	ActorKind  op.ActorKind `json:"actor_kind"`
	MemberID   string       `json:"member_id"`
	TokenID    string       `json:"token_id"`
	Client     string       `json:"client"`
	Channel    op.Channel   `json:"channel"`
	Reason     string       `json:"reason,omitempty"`
	Changes    []Change     `json:"changes" doc:"What a correction changed."`
}

// Change is one field of a correction. An absent value is empty.
type Change struct {
	Field string `json:"field"`
	From  string `json:"from"`
	To    string `json:"to"`
}

// GetTradeReflection returns a trade without its history.
var GetTradeReflection = op.Define[TradeRef, TradeView](op.Definition{
	Name:        "get_trade_reflection",
	Title:       "Get a trade's reflection",
	Description: "Get one trade's context, result and lessons, by its id.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/trades/{trade_id}/reflection",
})

// tradeEvents returns a stored trade's events, oldest first. There is at least one.
func (s *Service) tradeEvents(ctx context.Context, book op.Book, id string) ([]audit.Voucher, error) {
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
	links, err := s.tradeEvents(ctx, call.Book, trade.ID)
	if err != nil {
		return GetTradeOutput{}, err
	}
	out := GetTradeOutput{TradeView: trade.View(), Currency: call.Book.Currency}
	if out.Conduct, err = s.Referee().OfTrade(ctx, call.Book, trade.ID); err != nil {
		return GetTradeOutput{}, err
	}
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
		view.Belief = &BeliefView{"Whether " + b.Proposition, Round(*quotient(b.Alpha, b.Alpha.Add(b.Beta))), b.SampleSize}
	}
	if d := r.Decision; d != nil {
		view.Decision = &DecisionView{DecisionID: d.DecisionID, Kind: d.Kind, MadeAt: d.MadeAt.Time, Inferred: d.Inferred, ShownView: d.Shown.view()}
	}
	return view
}

// Changes lists the supplied fields in which two values of a trade differ.
func Changes(before, after Trade) []Change { return changesBetween(before.Value(), after.Value()) }

// changesBetween lists the supplied fields that differ.
func changesBetween(before, after TradeValue) []Change {
	after.ClosedAt, after.Corrected, after.Voided = before.ClosedAt, before.Corrected, before.Voided
	var changes []Change
	was, is := reflect.ValueOf(before), reflect.ValueOf(after)
	for i := range was.NumField() {
		if from, to := fieldText(was.Field(i)), fieldText(is.Field(i)); from != to {
			name, _, _ := strings.Cut(was.Type().Field(i).Tag.Get("json"), ",")
			changes = append(changes, Change{name, from, to})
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

func (s *Service) reflection(ctx context.Context, call *op.Call, in TradeRef) (TradeView, error) {
	trade, err := s.trade(ctx, call.Book, in.TradeID)
	return trade.View(), err
}
