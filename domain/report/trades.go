package report

import (
	"context"
	"net/http"
	"slices"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// ListTrades lists the trades behind a report's figure, by the rules that made the figure.
var ListTrades = op.Define[TradesInput, TradeList](op.Definition{
	Name:  "list_report_trades",
	Title: "Trades behind a figure",
	Description: "List the trades that a report counts in an hour, a weekday, a streak, a band of confidence, a bin of a distribution or a verdict of the replay, " +
		"the latest to close first, with their count and net P&L.",
	Scope: op.ScopeMemory, Effect: op.Reads, Idempotent: true, Staged: true,
	Method: http.MethodGet, Path: "/reports/trades",
})

// TradesInput is the input of [ListTrades]: that of the report, and the groups that a trade must be in.
type TradesInput struct {
	Input
	op.Paging
	Regime       string         `json:"regime,omitempty" maxLength:"64" doc:"Stated, or derived from bars."`
	Hour         *int           `json:"hour,omitempty" minimum:"0" maximum:"23" doc:"In the book's zone, by the behaviour report's basis."`
	Weekday      string         `json:"weekday,omitempty" enum:"monday,tuesday,wednesday,thursday,friday,saturday,sunday" doc:"As hour."`
	LossesBefore *int           `json:"losses_before,omitempty" minimum:"0" maximum:"3" doc:"Opened after so many losses in a row; 3 is 3 or more."`
	Confidence   *float64       `json:"confidence,omitempty" minimum:"0" maximum:"1" doc:"In the fifth that holds this confidence."`
	Held         ledger.Outcome `json:"held,omitempty" enum:"win,loss" doc:"The winners or losers that state an entry and an exit time."`
	RFrom        *op.Decimal    `json:"r_from,omitempty" doc:"A pnl_r of this or more."`
	RTo          *op.Decimal    `json:"r_to,omitempty" doc:"A pnl_r below this."`
	PnLFrom      *op.Decimal    `json:"pnl_from,omitempty" doc:"A P&L of this or more."`
	PnLTo        *op.Decimal    `json:"pnl_to,omitempty" doc:"A P&L below this."`
	Reason       gate.Finding   `json:"reason,omitempty" maxLength:"64" doc:"The reason of one of the replay's verdicts."`
	Cut          ledger.Outcome `json:"cut,omitempty" enum:"win,loss" doc:"The winners or losers that the replay halves or skips."`
}

// TradeList is the output of [ListTrades].
type TradeList struct {
	ledger.ListTradesOutput
	Basis      Basis          `json:"basis" enum:"opened,closed" doc:"The moment that hour and weekday go by."`
	Resized    []ResizedTrade `json:"resized,omitempty" doc:"With cut: the verdict on each of the page's trades, and the difference that it makes."`
	Difference *op.Decimal    `json:"difference,omitempty" doc:"With cut: the sum of the differences, over every page."`
}

func (in TradesInput) needsReplay() bool { return in.Reason != "" || in.Cut != "" }

// Weekdays are the values of [TradesInput.Weekday], in the order of [Timing.Weekdays].
var Weekdays = [...]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

// listTrades counts against the limit on replays when it is asked for a verdict's
// trades, because it must replay the book to find them.
func (s *Service) listTrades(ctx context.Context, call *op.Call, in TradesInput) (TradeList, error) {
	if in.needsReplay() {
		leave, err := call.AdmitAs(ctx, &ReplayGate.Definition)
		if err != nil {
			return TradeList{}, err
		}
		defer leave()
	}
	return op.Answer(ctx, call, func(ctx context.Context) (TradeList, error) { return s.tradesInGroups(ctx, call, in) })
}

func (s *Service) tradesInGroups(ctx context.Context, call *op.Call, in TradesInput) (out TradeList, err error) {
	before, err := op.ReadCursor[ledger.Place](in.Cursor)
	if err != nil {
		return out, err
	}
	chosen, err := s.choose(ctx, call, in.Input)
	if err != nil {
		return out, err
	}
	var reasons []gate.Finding
	if in.needsReplay() {
		if reasons, err = chosen.verdicts(ctx, call.Book); err != nil {
			return out, err
		}
	}
	matches := chosen.inGroups(in, reasons)
	var net, gated amount
	var page []ledger.Place
	for _, i := range slices.Backward(matches) {
		t := chosen.trades[i]
		if net = net.plus(t.pnl); in.Cut != "" {
			gated = gated.plus(sized(t.pnl, reasons[i].Allows()))
		}
		if at := (ledger.Place{At: instant(t.closed), ID: t.id}); len(page) <= in.Limit && (before == nil || at.Compare(*before) < 0) {
			if page = append(page, at); in.Cut != "" && len(page) <= in.Limit {
				out.Resized = append(out.Resized, chosen.resizedTrade(t, reasons[i]))
			}
		}
	}
	if in.Cut != "" {
		out.Difference = new(gated.minus(net).view())
	}
	out.Basis, out.Count, out.NetPnL, out.NetPnLProvenance, out.Currency = chosen.basis(), len(matches), net.view(), in.Provenance, call.Book.Currency
	page, out.Page = op.CutPage(page, in.Limit, func(at ledger.Place) ledger.Place { return at })
	out.Trades, err = s.views(ctx, call.Book.ID, page)
	return out, err
}

// inGroups returns the indexes of the chosen trades that are in every group that the input names. The P&L range and the cut test each
// trade's own result, and the other groups test its position. reasons has the replay's finding for each trade, and is needed only if
// the input has a reason or a cut.
func (s selection) inGroups(in TradesInput, reasons []gate.Finding) (matches []int) {
	whole, inPnL := s.byPosition(), between(in.PnLFrom, in.PnLTo)
	for i, passed := range spread(whole, whole.passes(in)) {
		t := s.trades[i]
		ended := in.Cut == ledger.Win && t.pnl.positive() || in.Cut == ledger.Loss && t.pnl.negative()
		if passed && inPnL(t.result) && (in.Reason == "" || reasons[i] == in.Reason) && (in.Cut == "" || ended && reasons[i].Allows() != gate.Full) {
			matches = append(matches, i)
		}
	}
	return matches
}

// passes says of each position whether it is in the input's groups.
func (s byPosition) passes(in TradesInput) []bool {
	var tests []func(i int, t *trade) bool
	when := func(asked bool, test func(i int, t *trade) bool) {
		if asked {
			tests = append(tests, test)
		}
	}
	if in.Hour != nil || in.Weekday != "" {
		timely := make([]bool, len(s.trades))
		s.eachMoment(s.basis(), func(i int, at localTime, hasHour bool) {
			if (in.Hour == nil || hasHour && at.hour() == *in.Hour) && (in.Weekday == "" || Weekdays[at.day.weekday()] == in.Weekday) {
				timely[i] = true
			}
		})
		tests = append(tests, func(i int, _ *trade) bool { return timely[i] })
	}
	if in.LossesBefore != nil {
		runs := s.runsBefore(nil)
		tests = append(tests, func(i int, _ *trade) bool { return int(runs[i].losses) == *in.LossesBefore })
	}
	inR := between(in.RFrom, in.RTo)
	regime := ledger.NormalRegime(in.Regime)
	when(regime != "", func(_ int, t *trade) bool { return s.journal.setups[t.setup].regime == regime })
	when(in.Confidence != nil, func(_ int, t *trade) bool {
		return stated(t.confidence) && bandOf(t.confidence) == bandOf(*in.Confidence)
	})
	when(in.Held == ledger.Win, func(_ int, t *trade) bool { return t.held && t.pnl.positive() })
	when(in.Held == ledger.Loss, func(_ int, t *trade) bool { return t.held && t.pnl.negative() })
	when(in.RFrom != nil || in.RTo != nil, func(_ int, t *trade) bool { return inR(t.r) })

	passed := make([]bool, len(s.trades))
	for i, t := range s.trades {
		passed[i] = !slices.ContainsFunc(tests, func(passes func(int, *trade) bool) bool { return !passes(i, t) })
	}
	return passed
}

// views reads a page's trades whole, in the page's order.
func (s *Service) views(ctx context.Context, bookID string, page []ledger.Place) (views []ledger.TradeView, err error) {
	ids := make([]string, len(page))
	for i, at := range page {
		ids[i] = at.ID
	}
	trades, err := s.store.TradesByID(ctx, bookID, ids...)
	slices.SortFunc(trades, func(a, b ledger.Trade) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	for _, t := range trades {
		views = append(views, t.View())
	}
	return views, err
}
