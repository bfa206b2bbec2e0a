package intake

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

var errOtherFigures = op.Errorf(op.Conflict, "nothing was imported, because the figures are no longer those of the preview: check the new ones, and import again")

// figures identifies the result's counts and amounts: those of its trades, a dot, and those of its cash.
// What only labels a trade, as its strategy does, is left out.
func (r Result) figures() string {
	digest := func(figures ...any) string {
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, figures...)))
	}
	trades := digest(r.Currency, r.New, r.Duplicates, r.Matched, r.Updated, r.Replaced, r.NetPnL, r.NewNetPnL, r.Wins, r.Losses, r.NewFills, r.NewPlans, r.Open, r.Reconciled)
	if reread := r.Reread; reread != nil {
		// A preview shows a new reading before it is accepted, so these are the same either way.
		trades = digest(r.Currency, r.NetPnL, r.Wins, r.Losses, r.Open, r.Reconciled, reread.Changed, reread.Added, reread.Removed, reread.Gain)
	}
	if r.Cash == nil {
		return trades + "."
	}
	return trades + "." + digest(r.Cash.New, r.Cash.NewNet, r.Cash.Opening, r.Cash.WithCash)
}

// expects compares the figures with those of a preview. It compares the cash only if that is to be recorded.
func (in Request) expects(figures string) bool {
	trades, _, _ := strings.Cut(figures, ".")
	return in.Expect == "" || in.Expect == figures || !in.Cash && strings.HasPrefix(in.Expect, trades+".")
}
