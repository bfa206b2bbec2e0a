package gate

import (
	"time"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// Replay gives the verdicts that the tools would have given at any point of a
// history. Feed it trades and adjustments in order of closing time, then id,
// and ask in between. Each step takes constant time. It is not safe for concurrent use.
type Replay struct {
	book   op.Book
	state  memory.State
	record *record
}

// NewReplay starts before the book's first trade.
func NewReplay(book op.Book) *Replay {
	return &Replay{book: book, state: memory.OpeningState(book), record: newRecord()}
}

// Trade takes in a closed trade of any provenance. A voided one changes nothing.
func (r *Replay) Trade(trade memory.Trade) {
	result, counts := resultOf(trade)
	if !counts {
		return
	}
	r.record.observe(result)
	if result.live {
		r.state.Apply(trade.Entry())
	}
}

// Adjust takes in a deposit, a withdrawal or a reset of the peak.
func (r *Replay) Adjust(adjustment memory.Adjustment) { r.state.Apply(adjustment.Entry()) }

// Legitimacy is the verdict of check_trade_legitimacy.
func (r *Replay) Legitimacy(setup Setup, now time.Time) Verdict {
	return judge{r.record, r.book, r.state, now}.legitimacy(setup).Verdict
}

// Quality is the verdict of compute_dqs and of pre_trade_brief.
func (r *Replay) Quality(proposal Proposal, now time.Time) Verdict {
	return judge{r.record, r.book, r.state, now}.quality(proposal).Verdict
}
