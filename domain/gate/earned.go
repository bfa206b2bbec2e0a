package gate

import (
	"context"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Earned is the position_multiplier of check_trade_legitimacy for a book in the given state, leaving out halts and the policy's limits. It takes one
// round trip, records nothing and may be called under the book's lock, before any trade is written. It fails as [stream.View.Read] does.
func (s *Service) Earned(ctx context.Context, call *op.Call, state ledger.State, strategy, symbol string, direction ledger.Direction) (multiplier float64, whyLess string, err error) {
	setup := newSetup(strategy, symbol, "", direction)
	err = s.records.Read(ctx, call, func(f *follower) {
		j := judge{record: f.current.record, book: call.Book, state: state, now: call.Now}
		l := j.legitimacy(setup)
		multiplier = l.Tier.Multiplier()
		if l.Tier != Full {
			whyLess = j.explainLegitimacy(setup, l).reason(l.Deciding()[0])
		}
	})
	return multiplier, whyLess, err
}
