package ledger

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetStrategyPerformance reports each strategy's results.
var GetStrategyPerformance = op.Define[ReportInput, PerformanceOutput](op.Definition{
	Name:        "get_strategy_performance",
	Title:       "Strategy performance",
	Description: "Get each strategy's win rate, P&L, profit factor, and best and worst trade, over the book's whole history.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/performance",
})

// ReportInput chooses the trades of a report.
type ReportInput struct {
	op.InBook
	StrategyName string     `json:"strategy_name,omitempty" doc:"Only this strategy."`
	Symbol       string     `json:"symbol,omitempty" maxLength:"64" doc:"Only this instrument."`
	Provenance   Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock" doc:"The kind of trade to report on."`
}

// PerformanceOutput is the output of [GetStrategyPerformance].
type PerformanceOutput struct {
	Provenance        Provenance             `json:"provenance"`
	Currency          string                 `json:"currency"`
	TotalClosedTrades int                    `json:"total_closed_trades"`
	TotalPnL          op.Decimal             `json:"total_pnl"`
	Strategies        map[string]Performance `json:"strategies"`
	Message           string                 `json:"message,omitempty" doc:"Present only when no trade matches."`
}

// Performance is one strategy's results.
type Performance struct {
	TradeCount   int         `json:"trade_count"`
	Wins         int         `json:"wins"`
	Losses       int         `json:"losses"`
	WinRate      float64     `json:"win_rate" doc:"From 0 to 100."`
	TotalPnL     op.Decimal  `json:"total_pnl"`
	AvgPnL       op.Decimal  `json:"avg_pnl"`
	AvgWinner    op.Decimal  `json:"avg_winner" doc:"0 with no wins."`
	AvgLoser     op.Decimal  `json:"avg_loser" doc:"Negative, or 0 with no losses."`
	ProfitFactor *float64    `json:"profit_factor" doc:"Gross profit over gross loss. Null with no losses."`
	BestTrade    TradeResult `json:"best_trade"`
	WorstTrade   TradeResult `json:"worst_trade"`
}

// TradeResult is a trade's id and P&L.
type TradeResult struct {
	ID  string     `json:"id"`
	PnL op.Decimal `json:"pnl"`
}

// GetBehavioralAnalysis reports how each strategy is traded.
var GetBehavioralAnalysis = op.Define[ReportInput, BehaviorOutput](op.Definition{
	Name:        "get_behavioral_analysis",
	Title:       "Behavioural analysis",
	Description: "Get the habits of each strategy and symbol: how long winners and losers are held, how size varies, and risk against Kelly.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/behavior",
})

// BehaviorOutput is the output of [GetBehavioralAnalysis].
type BehaviorOutput struct {
	Provenance Provenance `json:"provenance"`
	Behaviors  []Behavior `json:"behaviors"`
	Message    string     `json:"message,omitempty" doc:"Present only when no trade matches."`
}

// Behavior is how one strategy is traded in one symbol. A figure that the trades cannot give is null.
type Behavior struct {
	Strategy               string   `json:"strategy"`
	Symbol                 string   `json:"symbol"`
	AvgHoldWinners         *float64 `json:"avg_hold_winners" doc:"Seconds."`
	AvgHoldLosers          *float64 `json:"avg_hold_losers" doc:"Seconds."`
	DispositionRatio       *float64 `json:"disposition_ratio" doc:"avg_hold_winners over avg_hold_losers."`
	CutsWinnersEarly       bool     `json:"cuts_winners_early" doc:"Winners are held less than half as long as losers."`
	LotSizingVariance      *float64 `json:"lot_sizing_variance" doc:"The sample variance of lot_size."`
	KellyFractionSuggested *float64 `json:"kelly_fraction_suggested" doc:"A quarter of Kelly: the share of equity to risk on one trade. Needs 30 positions with an R, and a loss."`
	KellySampleSize        int      `json:"kelly_sample_size" doc:"The positions with an R."`
	LotVsKellyRatio        *float64 `json:"lot_vs_kelly_ratio" doc:"The share of equity that a trade usually risked, at the time, over kelly_fraction_suggested. From the book's latest 5,000 live trades."`
	SampleSize             int      `json:"sample_size" doc:"Positions: one that was closed in parts counts once."`
}

// GetAgentState reports a book's equity, drawdown and mood.
var GetAgentState = op.Define[StateInput, StateOutput](op.Definition{
	Name:        "get_agent_state",
	Title:       "Agent state",
	Description: "Get the book's equity, drawdown, streaks, confidence and risk appetite, and whether to trade normally, reduce size or stop. A halt means stop.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/state",
})

// StateInput is the input of [GetAgentState].
type StateInput struct {
	op.InBook
}

// StateOutput is the output of [GetAgentState].
type StateOutput struct {
	StateView
	Reason   string `json:"reason" doc:"Why this action, and what would change it."`
	Currency string `json:"currency"`
	IsHalted bool   `json:"halted" doc:"A halt of the team, the book or this agent is in force."`
}

// StateView is a book's state at one moment.
type StateView struct {
	RecommendedAction Action     `json:"recommended_action" enum:"normal,reduce_size,stop_trading"`
	ConfidenceLevel   float64    `json:"confidence_level" doc:"From 0 to 1: a moving average of wins."`
	RiskAppetite      float64    `json:"risk_appetite" doc:"From 0.1 to 1."`
	DrawdownPct       float64    `json:"drawdown_pct" doc:"A fraction of the peak, from 0 to 1."`
	DrawdownLimit     float64    `json:"drawdown_limit" doc:"The fraction at which to stop."`
	CurrentEquity     op.Decimal `json:"current_equity"`
	PeakEquity        op.Decimal `json:"peak_equity"`
	ConsecutiveWins   int        `json:"consecutive_wins"`
	ConsecutiveLosses int        `json:"consecutive_losses"`
	CutsWinnersEarly  bool       `json:"cuts_winners_early" doc:"Winners are held less than half as long as losers."`
	TradeCount        int        `json:"trade_count" doc:"The live trades behind these figures."`
}

func (in ReportInput) cell(book op.Book) Cell {
	return Cell{in.Provenance, strings.TrimSpace(in.StrategyName), book.Instrument(in.Symbol).Name}
}

func (in ReportInput) nothingFound(book op.Book) string {
	return fmt.Sprintf("No %s trades match in the book %s. Other kinds of trade are reported only when provenance names them.", in.Provenance, book.Name)
}

func (s *Service) performance(ctx context.Context, call *op.Call, in ReportInput) (PerformanceOutput, error) {
	tallies, err := s.store.Results(ctx, call.Book.ID, in.cell(call.Book))
	if err != nil {
		return PerformanceOutput{}, err
	}
	out := PerformanceOutput{Provenance: in.Provenance, Currency: call.Book.Currency, Strategies: map[string]Performance{}}
	var all, strategy Results
	for i, tally := range tallies {
		strategy.merge(tally.Results)
		if i+1 == len(tallies) || tallies[i+1].Strategy != tally.Strategy {
			out.Strategies[tally.Strategy] = strategy.performance()
			all.merge(strategy)
			strategy = Results{}
		}
	}
	out.TotalClosedTrades, out.TotalPnL = all.Trades, op.Dec(all.net())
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
		ProfitFactor: RoundOptional(quotient(r.GrossProfit, r.GrossLoss)),
		BestTrade:    TradeResult{r.Best.ID, op.Dec(r.Best.PnL)},
		WorstTrade:   TradeResult{r.Worst.ID, op.Dec(r.Worst.PnL)},
	}
}

// Behaviors is the answer to [GetBehavioralAnalysis] without LotVsKellyRatio, which package habits adds.
func (s *Service) Behaviors(ctx context.Context, book op.Book, in ReportInput) (BehaviorOutput, error) {
	tallies, err := s.store.Tallies(ctx, book.ID, in.cell(book))
	if err != nil {
		return BehaviorOutput{}, err
	}
	if len(tallies) == 0 {
		return BehaviorOutput{Provenance: in.Provenance, Message: in.nothingFound(book)}, nil
	}
	out := BehaviorOutput{Provenance: in.Provenance}
	for _, tally := range tallies {
		out.Behaviors = append(out.Behaviors, tally.behavior())
	}
	return out, nil
}

func (t Tally) behavior() Behavior {
	return Behavior{
		Strategy: t.Strategy, Symbol: t.Symbol, SampleSize: t.Positions,
		AvgHoldWinners:         RoundOptional(quotient(t.Holds.WinnerSeconds, decimalOf(t.Holds.Winners))),
		AvgHoldLosers:          RoundOptional(quotient(t.Holds.LoserSeconds, decimalOf(t.Holds.Losers))),
		DispositionRatio:       RoundOptional(t.Holds.disposition()),
		CutsWinnersEarly:       t.Holds.CutsWinnersEarly(),
		LotSizingVariance:      t.lotVariance(),
		KellyFractionSuggested: RoundOptional(t.Multiples.suggestedFraction()), KellySampleSize: t.Multiples.count(),
	}
}

func (s *Service) agentState(ctx context.Context, call *op.Call, _ StateInput) (StateOutput, error) {
	return s.StateFor(ctx, call)
}

// StateFor is the state of the call's book as its caller is told it, under any halt.
func (s *Service) StateFor(ctx context.Context, call *op.Call) (StateOutput, error) {
	state, err := s.State(ctx, call.Book)
	if err != nil {
		return StateOutput{}, err
	}
	var halted string
	if s.halts != nil {
		halted, err = s.halts(ctx, call)
	}
	return state.Report(call.Book).Halted(halted), err
}

// Halts says why the caller may take no new risk at all in the call's book. It is blank if the caller may.
type Halts func(ctx context.Context, call *op.Call) (reason string, err error)

// Honour sets the function that get_agent_state uses to look for a halt. Call it before the Service is in use.
func (s *Service) Honour(halts Halts) { s.halts = halts }

// Halted is the state under a halt for this reason. With none, it is unchanged.
func (out StateOutput) Halted(reason string) StateOutput {
	if reason == "" {
		return out
	}
	if out.RecommendedAction == StopTrading {
		reason += " " + out.Reason
	}
	out.RecommendedAction, out.RiskAppetite, out.Reason, out.IsHalted = StopTrading, minAppetite, reason, true
	return out
}

// Report is the state as get_agent_state gives it.
func (s State) Report(book op.Book) StateOutput {
	return StateOutput{StateView: s.Value(book).view(), Reason: s.reason(book), Currency: book.Currency}
}
