package report

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Totals sums some trades.
type Totals struct {
	TradeCount int         `json:"trade_count"`
	Wins       int         `json:"wins"`
	Losses     int         `json:"losses"`
	WinRate    *float64    `json:"win_rate" doc:"From 0 to 100. Null with no trades."`
	NetPnL     op.Decimal  `json:"net_pnl"`
	AvgPnL     *op.Decimal `json:"avg_pnl" doc:"Null with no trades."`
}

// tally is the exact sums behind [Totals]. Its loss is positive.
type tally struct {
	trades, wins, losses int
	profit, loss         amount
}

func (t *tally) add(pnl amount) {
	t.trades++
	switch {
	case pnl.negative():
		t.losses, t.loss = t.losses+1, t.loss.minus(pnl)
	case pnl.positive():
		t.wins, t.profit = t.wins+1, t.profit.plus(pnl)
	}
}

func (t *tally) merge(other tally) {
	t.trades, t.wins, t.losses = t.trades+other.trades, t.wins+other.wins, t.losses+other.losses
	t.profit, t.loss = t.profit.plus(other.profit), t.loss.plus(other.loss)
}

func (t *tally) net() amount { return t.profit.minus(t.loss) }

func (t *tally) totals() Totals {
	totals := Totals{TradeCount: t.trades, Wins: t.wins, Losses: t.losses, NetPnL: t.net().view()}
	if t.trades > 0 {
		totals.WinRate = new(ledger.Round(100 * float64(t.wins) / float64(t.trades)))
		totals.AvgPnL = new(average(t.net(), t.trades))
	}
	return totals
}

func average(sum amount, n int) op.Decimal {
	return op.Dec(sum.decimal().DivRound(decimal.NewFromInt(int64(n)), usualPlaces))
}
