package statement

import (
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// This file keeps what a file knows of a trade beyond its money.

// stopIn is the stop in a cell, or nil. Platforms write 0 for none.
func stopIn(row *row, column int) *decimal.Decimal {
	if stop := row.extra(column); stop != nil && stop.IsPositive() {
		return stop
	}
	return nil
}

// isTrailed reports whether a stop is at the entry or past it, where no first stop can be.
func isTrailed(trade *imports.Trade, stop *decimal.Decimal) bool {
	return stop != nil && !trade.Direction.Signed(trade.EntryPrice.Sub(*stop)).IsPositive()
}

// followStop gives a trade its first stop, with the risk and the R that follow. It comes after the P&L and the fees.
func followStop(trade *imports.Trade, stop *decimal.Decimal) {
	if trade.StopLoss = stop; isTrailed(trade, stop) || trade.EntryPrice.IsZero() {
		trade.StopLoss = nil
	}
	trade.FollowStop()
}

// adverseExcursion is how far the price went against a trade, or nil if the file does not say.
func adverseExcursion(trade *imports.Trade, lowest, highest *decimal.Decimal) *decimal.Decimal {
	worst := lowest
	if trade.Direction == ledger.Short {
		worst = highest
	}
	if worst == nil || !worst.IsPositive() || trade.EntryPrice.IsZero() {
		return nil
	}
	return new(decimal.Max(trade.Direction.Signed(trade.EntryPrice.Sub(*worst)), decimal.Zero))
}

// nameStrategies lets comments and entry tags name the trades that have no strategy, or all the trades if the caller
// gave strategy a column. It comes after the keys, so that a backtest is known again however its trades are named.
func (r *reading) nameStrategies() {
	column, decided := r.Mapping[imports.RoleStrategy]
	if r.strategyIn == nil || decided && column == "" {
		return
	}
	distinct := map[string]bool{}
	for i := range r.out.Trades {
		distinct[r.strategyIn(&r.out.Trades[i])] = true
	}
	// Texts that seldom come twice are notes or serial numbers, not names.
	const few = 20
	if !decided && len(distinct) > max(few, len(r.out.Trades)/2) {
		return
	}
	for i := range r.out.Trades {
		trade := &r.out.Trades[i]
		if name := r.strategyIn(trade); name != "" && (decided || trade.Strategy == defaultStrategy) {
			trade.Strategy = op.Truncate(name, maxStrategy)
		}
	}
}
