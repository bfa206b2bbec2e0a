package validation

import (
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/stats"
)

// moneyPlaces are enough for a satoshi.
const moneyPlaces = 8

func (s *Series) curve() Curve {
	if s.InMoney {
		return Curve{Times: s.Times, Totals: stats.Accumulate(s.Values), Drawdown: stats.AmountDrawdowns(s.Values)}
	}
	totals := stats.Compound(s.Values)
	for i := range totals {
		totals[i]--
	}
	return Curve{Times: s.Times, Totals: totals, Drawdown: stats.Drawdowns(s.Values)}
}

func (s *Series) describe() Stats {
	all := s.sample(stats.Span{End: len(s.Values)})
	described := Stats{Observations: len(s.Values), PeriodsPerYear: s.PeriodsPerYear, WinRate: all.winRate()}
	if s.Times != nil {
		described.FirstDate, described.LastDate = new(s.Times[0].Format(time.DateOnly)), new(s.Times[len(s.Times)-1].Format(time.DateOnly))
	}
	if sharpe, err := stats.SharpeOf(s.Values); err == nil {
		described.SharpeRaw, described.SharpeAnnual = &sharpe.Ratio, new(s.annual(sharpe.Ratio))
		described.Skew, described.Kurtosis = &sharpe.Skew, &sharpe.Kurtosis
	}
	if !s.InMoney {
		described.ReturnStats, described.MaxDrawdown = s.describeReturns(), stats.MaxDrawdown(s.Values)
	}
	if s.Trades != nil {
		described.TradeStats = s.describeTrades()
		deepest := slices.Max(stats.AmountDrawdowns(s.dailyPnL()))
		described.MaxDrawdown = decimal.NewFromFloat(deepest).Round(moneyPlaces).InexactFloat64()
	}
	return described
}

func totalReturn(returns []float64) float64 { return stats.Compound(returns)[len(returns)-1] - 1 }

func (s *Series) describeReturns() *ReturnStats {
	described := &ReturnStats{
		TotalReturn: totalReturn(s.Values), MeanReturn: stats.Sum(s.Values) / float64(len(s.Values)),
		MinReturn: slices.Min(s.Values), MaxReturn: slices.Max(s.Values),
	}
	described.PositiveDays, described.NegativeDays = countSigns(s.Values)
	if s.years() >= 1 {
		described.CAGR = new(math.Pow(1+described.TotalReturn, 1/s.years()) - 1)
	}
	return described
}

func (s *Series) describeTrades() *TradeStats {
	described := &TradeStats{DailyObservations: len(s.Values)}
	var won, lost decimal.Decimal
	var holds []float64
	for _, trade := range slices.Concat(s.Trades...) {
		described.TotalTrades++
		switch trade.PnL.Sign() {
		case 1:
			described.Wins, won = described.Wins+1, won.Add(trade.PnL)
		case -1:
			described.Losses, lost = described.Losses+1, lost.Sub(trade.PnL)
		}
		switch trade.Direction {
		case ledger.Long:
			described.BuyCount++
		case ledger.Short:
			described.SellCount++
		}
		if !trade.EntryAt.IsZero() {
			holds = append(holds, trade.ExitAt.Sub(trade.EntryAt).Seconds()/secondsInDay)
		}
	}
	total := won.Sub(lost)
	described.TotalPnL = op.Dec(total)
	described.AvgPnL = op.Dec(total.DivRound(decimal.NewFromInt(int64(described.TotalTrades)), moneyPlaces))
	if lost.IsPositive() {
		described.ProfitFactor = new(won.Div(lost).InexactFloat64())
	}
	if len(holds) > 0 {
		described.AvgHoldDays = new(stats.Sum(holds) / float64(len(holds)))
	}
	if !s.InMoney {
		described.MaxDrawdownPct = new(100 * stats.MaxDrawdown(s.Values))
	}
	return described
}
