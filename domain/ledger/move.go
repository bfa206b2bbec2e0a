package ledger

import (
	"context"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Move is what one operation did to a book's equity. The zero Move says that only positions or marks changed.
type Move struct {
	// Added and Removed are the trades that now count and those that no longer do. A trade that changed is in both.
	// Those that are not live, or are withheld, are ignored.
	Added, Removed []Trade
	// Executions are the live ones that the book now first hears of from a whole trade or a file.
	Executions []Execution
	// Restated marks a person's word on the past: an import, a correction, a void, cash or the book's settings.
	// It is judged only by where it ends, and may leave Added and Removed out.
	Restated bool
	// PeakReset marks a reset of the peak, and Reason is why it was made.
	PeakReset bool
	Reason    string
}

// Watcher hears of each move, in its transaction and under the book's lock.
type Watcher func(ctx context.Context, call *op.Call, move Move) error

// Watch sets the watcher. Call it before the Service is in use.
func (s *Service) Watch(watcher Watcher) { s.watcher = watcher }

// Moved tells the watcher of a move. An operation that changes live trades, cash, positions or marks calls it once,
// when all of them and the book's state are stored. The caller holds the book's lock.
func (s *Service) Moved(ctx context.Context, call *op.Call, move Move) error {
	if s.watcher == nil {
		return nil
	}
	return s.watcher(ctx, call, move)
}

// PeakAfterCash is the peak once an amount has been paid in or, if it is negative, taken out.
func PeakAfterCash(peak, equity, amount decimal.Decimal) decimal.Decimal {
	s := State{Equity: equity, Peak: peak}
	s.moveCash(amount)
	return s.Peak
}
