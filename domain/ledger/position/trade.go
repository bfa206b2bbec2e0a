package position

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
)

// trade is a close with the fill that made it.
type trade struct {
	*lots.Close
	closer *fill
}

func tradesOf(holdings *lots.Holdings, fills []*fill) []trade {
	trades, next := make([]trade, len(holdings.Closes)), 0
	for i := range holdings.Closes {
		// Closes are in the order of their fills.
		for &fills[next].Fill != holdings.Closes[i].By {
			next++
		}
		trades[i] = trade{&holdings.Closes[i], fills[next]}
	}
	return trades
}

// closing is what an import's result needs of a trade. It is a copy, so that it can outlive the fills that made the trade.
type closing struct {
	key      string
	line     int
	realized *decimal.Decimal
	// unchanged has the facts of a trade that needs no report.
	unchanged *ledger.Facts
}

// put reports a trade that is new or changed.
func (p *Plan) put(t trade) {
	first := t.closer.reports[0]
	p.closesStored = p.closesStored || !first.isNew || first.ID != first.FillID
	p.change.Put = append(p.change.Put, t.report(p.set.Provenance))
	p.closed = append(p.closed, closing{key: t.Key, line: t.By.Line, realized: t.By.Realized})
}

func (t trade) facts(provenance ledger.Provenance) ledger.Facts {
	facts := t.Facts()
	facts.Symbol, facts.Strategy, facts.Provenance = t.closer.base.Symbol, cmp.Or(facts.Strategy, source.UnnamedStrategy), provenance
	return facts
}

func (t trade) report(provenance ledger.Provenance) source.Report {
	return source.Report{
		Source: source.Fills, Key: t.Key, Ref: t.By.Ref, Account: named(t.By.Account), Confirmed: t.Confirmed, Claimed: t.claimed(),
		TokenID: t.TokenID, DecisionID: t.DecisionID, Facts: t.facts(provenance),
	}
}

// claimed reports whether anyone in the team told of the trade's exit or entry.
func (t trade) claimed() bool { return t.closer.claimed || !t.Confirmed || t.TokenID != "" }

// same reports whether two pairings of a closing fill give the same report.
func (t trade) same(u trade) bool {
	sameStop := t.Stop == u.Stop || t.Stop != nil && u.Stop != nil && t.Stop.Equal(*u.Stop)
	return t.PositionID == u.PositionID && t.Side == u.Side && t.Words == u.Words && t.Confirmed == u.Confirmed && t.claimed() == u.claimed() &&
		t.EntryAt.Equal(u.EntryAt) && t.Size.Equal(u.Size) && t.EntryPrice.Equal(u.EntryPrice) && t.Gross.Equal(u.Gross) && t.Fees.Equal(u.Fees) &&
		sameStop && t.Risk.Equal(u.Risk) && t.closer.base.Symbol == u.closer.base.Symbol &&
		t.By.At.Equal(u.By.At) && t.By.Price.Equal(u.By.Price) && t.By.Note == u.By.Note && t.By.Ref == u.By.Ref && t.By.Account == u.By.Account
}

// compareTrades reports the trades that are new or changed, and withdraws those that are gone.
func (p *Plan) compareTrades(before, after []trade) {
	p.change.Put = slices.Grow(p.change.Put, max(len(after)-len(before), 0))
	gone := make(map[string]trade, len(before))
	for _, t := range before {
		gone[t.Key] = t
	}
	for _, t := range after {
		if was, ok := gone[t.Key]; !ok || !was.same(t) {
			p.put(t)
		} else if t.By.Line > 0 {
			p.closed = append(p.closed, closing{t.Key, t.By.Line, t.By.Realized, new(t.facts(p.set.Provenance))})
		}
		delete(gone, t.Key)
	}
	for _, t := range before {
		if _, ok := gone[t.Key]; ok {
			p.change.Withdrawn = append(p.change.Withdrawn, t.Key)
		}
	}
}
