package memory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

func (in ReportInput) cell() Cell {
	return Cell{in.Provenance, strings.TrimSpace(in.StrategyName), NormalSymbol(in.Symbol)}
}

func (in ReportInput) nothingFound(book op.Book) string {
	return fmt.Sprintf("No %s trades match in the book %s. Other kinds of trade are reported only when provenance names them.", in.Provenance, book.Name)
}

func (s *Service) performance(ctx context.Context, call *op.Call, in ReportInput) (PerformanceOutput, error) {
	filter := in.cell()
	tallies, err := s.store.Results(ctx, call.Book.ID, filter)
	if err != nil {
		return PerformanceOutput{}, err
	}
	out := PerformanceOutput{
		Strategy: cmp.Or(filter.Strategy, "all"), Symbol: cmp.Or(filter.Symbol, "all"),
		Provenance: in.Provenance, Currency: call.Book.Currency, Strategies: map[string]Performance{},
	}
	var all, strategy Results
	for i, tally := range tallies {
		strategy.merge(tally.Results)
		if i+1 == len(tallies) || tallies[i+1].Strategy != tally.Strategy {
			out.Strategies[tally.Strategy] = strategy.performance()
			all.merge(strategy)
			strategy = Results{}
		}
	}
	out.TotalClosedTrades, out.TradeCount, out.TotalPnL = all.Trades, all.Trades, op.Dec(all.net())
	if all.Trades == 0 {
		out.Message = in.nothingFound(call.Book)
	}
	return out, nil
}

func (r Results) performance() Performance {
	net := r.net()
	return Performance{
		TradeCount: r.Trades, Wins: r.Wins, Losses: r.Losses,
		WinRate:      Round(100 * float64(r.Wins) / float64(r.Trades)),
		TotalPnL:     op.Dec(net),
		AvgPnL:       op.Dec(meanAmount(net, r.Trades)),
		AvgWinner:    op.Dec(meanAmount(r.GrossProfit, r.Wins)),
		AvgLoser:     op.Dec(meanAmount(r.GrossLoss.Neg(), r.Losses)),
		ProfitFactor: roundOptional(quotient(r.GrossProfit, r.GrossLoss)),
		BestTrade:    TradeResult{r.Best.ID, op.Dec(r.Best.PnL)},
		WorstTrade:   TradeResult{r.Worst.ID, op.Dec(r.Worst.PnL)},
	}
}

func (s *Service) behavior(ctx context.Context, call *op.Call, in ReportInput) (BehaviorOutput, error) {
	tallies, err := s.store.Tallies(ctx, call.Book.ID, in.cell())
	if err != nil {
		return BehaviorOutput{}, err
	}
	if len(tallies) == 0 {
		return BehaviorOutput{Status: "no_data", Provenance: in.Provenance, Message: in.nothingFound(call.Book)}, nil
	}
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return BehaviorOutput{}, err
	}
	out := BehaviorOutput{Status: "ok", Provenance: in.Provenance, Count: len(tallies)}
	for _, tally := range tallies {
		out.Behaviors = append(out.Behaviors, tally.behavior(state.Equity))
	}
	return out, nil
}

func (t Tally) behavior(equity decimal.Decimal) Behavior {
	kelly := roundOptional(t.Multiples.suggestedFraction())
	behavior := Behavior{
		Strategy: t.Strategy, Symbol: t.Symbol, SampleSize: t.Trades,
		AvgHoldWinners:         roundOptional(quotient(t.Holds.WinnerSeconds, whole(t.Holds.Winners))),
		AvgHoldLosers:          roundOptional(quotient(t.Holds.LoserSeconds, whole(t.Holds.Losers))),
		DispositionRatio:       roundOptional(t.Holds.disposition()),
		CutsWinnersEarly:       t.Holds.CutsWinnersEarly(),
		LotSizingVariance:      t.lotVariance(),
		KellyFractionSuggested: kelly, KellySampleSize: t.Multiples.count(),
	}
	// Only live trades were risked out of this equity.
	if risk := t.usualRisk(); t.Provenance == Live && risk != nil && kelly != nil && *kelly > 0 && equity.IsPositive() {
		behavior.LotVsKellyRatio = new(Round(*risk / equity.InexactFloat64() / *kelly))
	}
	return behavior
}

func (s *Service) agentState(ctx context.Context, call *op.Call, _ StateInput) (StateOutput, error) {
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return StateOutput{}, err
	}
	return state.Report(call.Book), nil
}

// Report is the state as get_agent_state gives it.
func (s State) Report(book op.Book) StateOutput {
	return StateOutput{Status: "ok", StateView: s.Value(book).view(), Reason: s.reason(book), Currency: book.Currency}
}
