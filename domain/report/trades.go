package report

import (
	"context"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// ListTrades lists the trades behind a report's figure, by the rules that made the figure.
var ListTrades = op.Define[TradesInput, TradeList](op.Definition{
	Name:  "list_report_trades",
	Title: "Trades behind a figure",
	Description: "List the trades that a report counts in an hour, a weekday, a streak, a band of confidence, a bin of a distribution or a verdict of the replay, " +
		"the latest to close first, with their count and net P&L.",
	Scope: op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reports/trades",
})

// TradesInput is the input of [ListTrades]: that of the report, and the groups that a trade must be in.
type TradesInput struct {
	Input
	op.Paging
	Hour         *int           `json:"hour,omitempty" minimum:"0" maximum:"23" doc:"In the book's zone, by the behaviour report's basis."`
	Weekday      string         `json:"weekday,omitempty" enum:"monday,tuesday,wednesday,thursday,friday,saturday,sunday" doc:"As hour."`
	LossesBefore *int           `json:"losses_before,omitempty" minimum:"0" maximum:"3" doc:"Opened after so many losses in a row; 3 is 3 or more."`
	Confidence   *float64       `json:"confidence,omitempty" minimum:"0" maximum:"1" doc:"In the fifth that holds this confidence."`
	Held         memory.Outcome `json:"held,omitempty" enum:"win,loss" doc:"The winners or losers that state an entry and an exit time."`
	RFrom        *op.Decimal    `json:"r_from,omitempty" doc:"A pnl_r of this or more."`
	RTo          *op.Decimal    `json:"r_to,omitempty" doc:"A pnl_r below this."`
	PnLFrom      *op.Decimal    `json:"pnl_from,omitempty" doc:"A P&L of this or more."`
	PnLTo        *op.Decimal    `json:"pnl_to,omitempty" doc:"A P&L below this."`
	Reason       gate.Finding   `json:"reason,omitempty" maxLength:"64" doc:"The reason of one of the replay's verdicts."`
}

// TradeList is the output of [ListTrades].
type TradeList struct {
	memory.ListTradesOutput
	Basis Basis `json:"basis" enum:"opened,closed" doc:"The moment that hour and weekday go by."`
}

// Weekdays are the values of [TradesInput.Weekday], in the order of [Timing.Weekdays].
var Weekdays = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

func (s *Service) listTrades(ctx context.Context, call *op.Call, in TradesInput) (out TradeList, err error) {
	before, err := op.ReadCursor[memory.Position](in.Cursor)
	if err != nil {
		return out, err
	}
	chosen, err := s.choose(ctx, call, in.Input)
	if err != nil {
		return out, err
	}
	matches, err := chosen.inGroups(ctx, call.Book, in)
	if err != nil {
		return out, err
	}
	var net amount
	var page []memory.Position
	for _, t := range slices.Backward(matches) {
		net = net.plus(t.pnl)
		if at := (memory.Position{At: instant(t.closed), ID: t.id}); len(page) <= in.Limit && (before == nil || at.Compare(*before) < 0) {
			page = append(page, at)
		}
	}
	out.Basis, out.Count, out.NetPnL, out.NetPnLProvenance, out.Currency = chosen.basis(), len(matches), net.view(), in.Provenance, call.Book.Currency
	page, out.Page = op.CutPage(page, in.Limit, func(at memory.Position) memory.Position { return at })
	out.Trades, err = s.views(ctx, call.Book.ID, page)
	return out, err
}

// inGroups keeps the chosen trades that are in every group that the input names.
func (s selection) inGroups(ctx context.Context, book op.Book, in TradesInput) ([]*trade, error) {
	var tests []func(i int, t *trade) bool
	when := func(asked bool, test func(i int, t *trade) bool) {
		if asked {
			tests = append(tests, test)
		}
	}
	if in.Hour != nil || in.Weekday != "" {
		timely := map[*trade]bool{}
		s.eachMoment(s.basis(), func(t *trade, at localTime, hasHour bool) {
			if (in.Hour == nil || hasHour && at.hour() == *in.Hour) && (in.Weekday == "" || Weekdays[at.day.weekday()] == in.Weekday) {
				timely[t] = true
			}
		})
		tests = append(tests, func(_ int, t *trade) bool { return timely[t] })
	}
	if in.LossesBefore != nil {
		losses := s.lossesBefore()
		tests = append(tests, func(i int, _ *trade) bool { return int(losses[i]) == *in.LossesBefore })
	}
	if in.Reason != "" {
		reasons, err := s.verdicts(ctx, book)
		if err != nil {
			return nil, err
		}
		tests = append(tests, func(i int, _ *trade) bool { return reasons[i] == in.Reason })
	}
	inR, inPnL := between(in.RFrom, in.RTo), between(in.PnLFrom, in.PnLTo)
	when(in.Confidence != nil, func(_ int, t *trade) bool {
		return stated(t.confidence) && bandOf(t.confidence) == bandOf(*in.Confidence)
	})
	when(in.Held == memory.Win, func(_ int, t *trade) bool { return t.held && t.pnl.positive() })
	when(in.Held == memory.Loss, func(_ int, t *trade) bool { return t.held && t.pnl.negative() })
	when(in.RFrom != nil || in.RTo != nil, func(_ int, t *trade) bool { return inR(t.r) })
	when(in.PnLFrom != nil || in.PnLTo != nil, func(_ int, t *trade) bool { return inPnL(t.result) })

	var matches []*trade
	for i, t := range s.trades {
		if !slices.ContainsFunc(tests, func(passes func(int, *trade) bool) bool { return !passes(i, t) }) {
			matches = append(matches, t)
		}
	}
	return matches, nil
}

// views reads a page's trades whole, in the page's order.
func (s *Service) views(ctx context.Context, bookID string, page []memory.Position) (views []memory.TradeView, err error) {
	ids := make([]string, len(page))
	for i, at := range page {
		ids[i] = at.ID
	}
	trades, err := s.store.TradesByID(ctx, bookID, ids...)
	slices.SortFunc(trades, func(a, b memory.Trade) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	for _, t := range trades {
		views = append(views, t.View())
	}
	return views, err
}
