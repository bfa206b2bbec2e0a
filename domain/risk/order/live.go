package order

import (
	"context"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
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
	Halts     *halt.Service
	Ledger    *ledger.Service
	Positions *position.Service
	// With no Earned, every strategy is unproven.
	Earned Earned
}

// PaperStanding is what the live book means for a paper order. It fails with [op.NotReady] while the strategy's record is loading.
func (l Live) PaperStanding(ctx context.Context, call *op.Call, limits risk.Limits, o risk.Order) (standing risk.Standing, err error) {
	halts, err := l.Halts.Standing(ctx, call)
	if err != nil {
		return standing, err
	}
	state, err := l.Ledger.State(ctx, call.Book)
	if err != nil {
		return standing, err
	}
	err = l.addRecord(ctx, call, state, limits, &standing, o)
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
func (l Live) addRecord(ctx context.Context, call *op.Call, state ledger.State, limits risk.Limits, standing *risk.Standing, o risk.Order) (err error) {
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
	return l.addLosses(ctx, call, state, limits, standing)
}

// addLosses adds the latest run of losses, if the policy has a rule for one. It cannot use the state's
// ConsecutiveLosses alone, since a gain on part of an open position resets that.
func (l Live) addLosses(ctx context.Context, call *op.Call, state ledger.State, limits risk.Limits, standing *risk.Standing) error {
	enough := max(limits.PauseAfterLosses.Losses, limits.MaxSizeAfterLosses.Losses)
	if enough == 0 || state.Trades == 0 {
		return nil
	}
	isOpen := func(symbol, id string) (bool, error) {
		held, err := l.Positions.Open(ctx, call.Book, ledger.Live, call.Book.Instrument(symbol).Name)()
		return slices.ContainsFunc(held, func(p position.Position) bool { return p.ID == id }), err
	}
	run, err := l.Ledger.LosingRun(ctx, call.Book, state, isOpen, enough)
	standing.Losses, standing.LastLoss = run.Losses, run.Last
	if run.Losses >= enough {
		standing.Losses = max(run.Losses, state.ConsecutiveLosses) // the count may have stopped short
	}
	return err
}
