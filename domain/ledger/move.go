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
	// Executions are the live executions that the book learns of for the first time, from a whole trade or a file.
	Executions []Execution
	// Restated marks a change to the past: an import, a correction, a void, cash or the book's settings.
	// Only the state that results is judged, so Added and Removed may be left out.
	Restated bool
	// PeakReset marks a reset of the peak, and Reason is why it was made.
	PeakReset bool
	Reason    string
}

// Watcher is called for each move, in the move's transaction and under the book's lock.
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
