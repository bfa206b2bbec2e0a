package position

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// openingsOf lists what the fills opened, in order.
func openingsOf(holdings *lots.Holdings, fills []*fill) []ledger.Opening {
	openings, next := make([]ledger.Opening, len(holdings.Openings)), 0
	for i, opened := range holdings.Openings {
		for &fills[next].Fill != opened.By {
			next++
		}
		f := fills[next]
		openings[i] = ledger.Opening{
			PositionID: opened.PositionID, TokenID: f.TokenID, DecisionID: f.DecisionID, Symbol: f.Symbol, Strategy: f.Strategy,
			Side: f.Direction(), Quantity: opened.Size, At: f.At, Confirmed: f.Confirmed,
		}
		for _, r := range f.reports {
			openings[i].OrderID = cmp.Or(openings[i].OrderID, r.OrderID)
		}
	}
	return openings
}

// compareOpenings adds to the plan the positions whose openings have changed, so that they are judged again.
func (p *Plan) compareOpenings(before, after []ledger.Opening) {
	was, is := byPosition(before), byPosition(after)
	for id := range is {
		if slices.EqualFunc(was[id], is[id], sameOpening) {
			delete(was, id)
			delete(is, id)
		}
	}
	p.openings.Dropped = slices.AppendSeq(p.openings.Dropped, maps.Keys(was))
	for _, opening := range after {
		if is[opening.PositionID] != nil {
			p.openings.Added = append(p.openings.Added, opening)
		}
	}
}

func byPosition(openings []ledger.Opening) map[string][]*ledger.Opening {
	grouped := map[string][]*ledger.Opening{}
	for i := range openings {
		grouped[openings[i].PositionID] = append(grouped[openings[i].PositionID], &openings[i])
	}
	return grouped
}

func sameOpening(a, b *ledger.Opening) bool {
	return a.TokenID == b.TokenID && a.Side == b.Side && a.At.Equal(b.At) && a.Quantity.Equal(b.Quantity)
}
