package intake

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxDifferences is enough to see what kind of change a new reading is.
const maxDifferences = 100

// Reread is how a file that the book has is now read differently, because of other answers or a newer release.
type Reread struct {
	ImportID    string           `json:"import_id" doc:"The import that has the file."`
	Accepted    bool             `json:"accepted" doc:"accept_changes was given. Without it, the book's trades and fills stay as they are."`
	Changed     int              `json:"changed"`
	Added       int              `json:"added"`
	Removed     int              `json:"removed"`
	Gain        op.Decimal       `json:"equity_change" doc:"What accepting does to the book's equity."`
	Differences []Difference     `json:"differences" doc:"The first 100 trades."`
	Positions   []PositionChange `json:"positions" doc:"The first 100 open positions that accepting changes."`
}

// PositionChange is what the book holds of one symbol, on one side, under two readings.
type PositionChange struct {
	Symbol string  `json:"symbol"`
	Was    Holding `json:"was"`
	Now    Holding `json:"now"`
}

// Holding is a position's size and what it cost.
type Holding struct {
	Quantity op.Decimal `json:"quantity" doc:"Negative for a short, and 0 if nothing is held."`
	Cost     op.Decimal `json:"cost" doc:"The lots at their entry prices, with their fees and funding. Negative if they brought money in."`
}

// Difference is one trade under two readings.
type Difference struct {
	Kind    string          `json:"kind" enum:"changed,added,removed"`
	Trade   BriefTrade      `json:"trade" doc:"As it is now read or, if it is removed, as it was."`
	Changes []ledger.Change `json:"changes"`
}

// sameFile returns the earlier imports of the same file that the draft reads again. An import does not count if it was an agent's
// and the draft is a person's, or if it was of another part or symbol, a backtest under another strategy, or another provenance.
func (s *Service) sameFile(ctx context.Context, d *draft) (same []Import, err error) {
	candidates, err := s.Store.ImportsOfFile(ctx, d.added)
	if err != nil {
		return nil, err
	}
	for _, earlier := range candidates {
		links, err := s.History.LinksAbout(ctx, earlier.BookID, earlier.ID)
		if err != nil {
			return nil, err
		}
		var event struct{ Value importedValue }
		if len(links) == 0 || json.Unmarshal(links[0].Body, &event) != nil {
			return nil, op.Errorf(op.Conflict, "the event of the import %s is missing or unreadable: verify the audit chain to see where it is broken", earlier.ID)
		}
		was, is := event.Value.Answers, d.request.Answers
		// An import that was read as live still counts if the new provenance comes from the file itself and not from the caller.
		if earlier.Provenance != d.added.Provenance && (earlier.Provenance != ledger.Live || is.Provenance != "") {
			continue
		}
		if (earlier.Confirmed || !d.added.Confirmed) && was.Part == is.Part && was.Symbol == is.Symbol && (was.Strategy == is.Strategy || earlier.Provenance != ledger.Backtest) {
			same = append(same, earlier)
		}
	}
	return same, nil
}

// compareReadings reports how the rows differ from those of earlier imports of the file. If they differ, the draft
// drops its rows, unless a person accepts the changes.
func (d *draft) compareReadings(earlier []Import) {
	plan, r := d.rows.trades, &d.result
	reread := &Reread{ImportID: earlier[0].ID, Accepted: d.request.AcceptChanges, Removed: len(plan.Voided), Added: len(plan.Added), Gain: op.Dec(plan.Gain())}
	note := func(kind string, trade ledger.Trade, changes []ledger.Change) {
		if len(reread.Differences) < maxDifferences {
			reread.Differences = append(reread.Differences, Difference{Kind: kind, Trade: briefOf(trade), Changes: changes})
		}
	}
	for _, revision := range plan.Voided {
		note("removed", revision.Before, nil)
	}
	for _, revision := range plan.Revised {
		// A position's id is Ballast's own, and no part of what the file says.
		changes := slices.DeleteFunc(ledger.Changes(revision.Before, revision.After), func(c ledger.Change) bool { return c.Field == "position_id" })
		if revision.Before.Voided {
			reread.Added++
			note("added", revision.After, nil)
		} else if len(changes) > 0 {
			reread.Changed++
			note("changed", revision.After, changes)
		}
	}
	// Rows that an earlier release left out as overlapping do not count as a change of reading.
	addsRows := reread.Added+r.NewFills > 0 && !lacksRows(earlier)
	if reread.Changed+reread.Removed == 0 && !addsRows && !d.rows.fillsDiffer(earlier) {
		return
	}
	for _, trade := range plan.Added {
		trade.ID = ""
		note("added", trade, nil)
	}
	if r.Reread = reread; reread.Accepted {
		d.replaces = earlier
		return
	}
	d.rows = nil
	r.Duplicates, r.NewNetPnL = r.New+r.Duplicates+r.Matched, op.Decimal{}
	r.New, r.Matched, r.Updated, r.Replaced, r.NewFills, r.MatchedFills = 0, 0, 0, 0, 0, 0
	d.warn("The book has this file already, and it is now read differently. Its trades and fills stay as they were, unless a person accepts the changes.")
}

// changedPositions lists what the planned fills change of the book's open positions.
func (s *Service) changedPositions(ctx context.Context, book op.Book, provenance ledger.Provenance, plan *position.Plan) ([]PositionChange, error) {
	before, err := s.Positions.Open(ctx, book, provenance, "")()
	if err != nil {
		return nil, err
	}
	after, err := s.Positions.OpenAfter(ctx, plan)
	if err != nil {
		return nil, err
	}
	sides := map[string]*PositionChange{}
	of := func(p position.Position) *PositionChange {
		key := p.Symbol + " " + string(p.Side)
		sides[key] = cmp.Or(sides[key], &PositionChange{Symbol: p.Symbol})
		return sides[key]
	}
	for _, p := range before {
		of(p).Was.add(p)
	}
	for _, p := range after {
		of(p).Now.add(p)
	}
	var changes []PositionChange
	for _, key := range slices.Sorted(maps.Keys(sides)) {
		if c := sides[key]; !c.Was.Quantity.Equal(c.Now.Quantity.Decimal) || !c.Was.Cost.Equal(c.Now.Cost.Decimal) {
			changes = append(changes, *c)
		}
	}
	return changes[:min(len(changes), maxDifferences)], nil
}

func (h *Holding) add(p position.Position) {
	cost := p.Quantity().Mul(p.Multiplier)
	if !p.Inverse {
		cost = cost.Mul(p.AveragePrice())
	}
	h.Quantity, h.Cost = op.Dec(h.Quantity.Add(p.Quantity())), op.Dec(h.Cost.Add(cost.Add(p.Fee).Add(p.Carry).Round(8)))
}

// lacksRows reports whether none of a file's earlier imports supports all of its rows. That is also true if there are no such imports.
func lacksRows(earlier []Import) bool {
	return !slices.ContainsFunc(earlier, func(i Import) bool { return !i.Overlapping })
}
