package order

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// unprovenMultiplier is that of an order which names no strategy.
const unprovenMultiplier = 0.5

// Earned returns the share of the full risk that a strategy's record has earned, and why that is not all of it.
type Earned func(ctx context.Context, call *op.Call, state ledger.State, strategy, symbol string, side ledger.Direction) (multiplier float64, why string, err error)

// Live reads a book's halts and its live record, which bear on paper and real orders alike.
type Live struct {
	Halts  *halt.Service
	Ledger *ledger.Service
	// With no Earned, every strategy is unproven.
	Earned Earned
}

// PaperStanding is what the live book means for a paper order. It fails with [op.NotReady] while the strategy's record is loading.
func (l Live) PaperStanding(ctx context.Context, call *op.Call, pause risk.LossPause, o risk.Order) (standing risk.Standing, err error) {
	halts, err := l.Halts.Standing(ctx, call)
	if err != nil {
		return standing, err
	}
	state, err := l.Ledger.State(ctx, call.Book)
	if err != nil {
		return standing, err
	}
	err = l.addRecord(ctx, call, state, pause, &standing, o)
	if standing.Obstacles = halted(call, halts, o); len(standing.Obstacles) == 0 && state.Action(call.Book) == ledger.StopTrading {
		standing.Obstacles = []risk.Obstacle{{Code: risk.Drawdown, Message: "The book is at its drawdown limit."}}
	}
	return standing, err
}

func halted(call *op.Call, standing halt.Standing, o risk.Order) (obstacles []risk.Obstacle) {
	for _, h := range standing.Binding(call.Book, halt.Subject{TokenID: call.Actor.TokenID, Strategy: o.Strategy, Symbol: o.Symbol}) {
		obstacles = append(obstacles, risk.Obstacle{Code: risk.Halted, Message: h.Message()})
	}
	return obstacles
}

// addRecord adds what the book's trades say. It fails with [op.NotReady] while the strategy's record is loading.
func (l Live) addRecord(ctx context.Context, call *op.Call, state ledger.State, pause risk.LossPause, standing *risk.Standing, o risk.Order) (err error) {
	multiplier, side := unprovenMultiplier, ledger.Long
	if o.Sell {
		side = ledger.Short
	}
	if o.Strategy != "" && l.Earned != nil {
		if multiplier, standing.WhyLess, err = l.Earned(ctx, call, state, o.Strategy, o.Symbol, side); err != nil {
			return err
		}
	}
	standing.Multiplier = decimal.NewFromFloat(multiplier)
	return l.addLosses(ctx, call, state, pause, standing)
}

// addLosses adds the latest run of losses. The book's last entry may be cash, a reset of the peak or a flat
// trade, none of which starts the pause again. So the last loss is looked up, but only while the pause could bind.
func (l Live) addLosses(ctx context.Context, call *op.Call, state ledger.State, pause risk.LossPause, standing *risk.Standing) (err error) {
	standing.Losses, standing.LastLoss = state.ConsecutiveLosses, state.Last.At
	since := call.Now.Add(-time.Duration(pause.Minutes) * time.Minute)
	if pause.Losses > 0 && standing.Losses >= pause.Losses && state.Last.At.After(since) {
		standing.LastLoss, err = l.Ledger.LastLoss(ctx, call.Book, since)
	}
	return err
}
