package conduct

import (
	"cmp"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// owned names one agent's part of a position.
type owned struct{ id, tokenID string }

// hearing judges the openings of one operation. It is pure.
type hearing struct {
	judge
	openings ledger.Openings
	entries  []entry
	query    Query
	// searches has the index of each subject's search in the query.
	searches map[Subject]int

	// was has each position's class from before. judged and links are what to store.
	was    map[owned]Class
	judged []*Position
	links  []Link
}

func newHearing(call *op.Call, openings ledger.Openings) *hearing {
	h := &hearing{judge: judge{book: call.Book, now: call.Now}, openings: openings, searches: map[Subject]int{}, was: map[owned]Class{}}
	q := &h.query
	q.From, q.PositionIDs = call.Now, slices.Clone(openings.Dropped)
	for _, o := range openings.Added {
		if openings.History && o.At.Before(call.Book.CreatedAt.Add(-lifetime)) && len(openings.Dropped) == 0 {
			continue // nothing can have been decided by then
		}
		e := newEntry(call.Book, call.Now, o)
		h.entries, q.PositionIDs = append(h.entries, e), append(q.PositionIDs, e.PositionID)
		if e.TradeID != "" && !openings.History {
			q.Remembered = append(q.Remembered, e.PositionID)
		}
		for _, name := range []string{e.DecisionID, e.OrderID} {
			if name != "" {
				q.Names = append(q.Names, name)
			}
		}
		i, known := h.searches[e.subject()]
		if !known {
			i, q.Searches = len(q.Searches), append(q.Searches, Search{e.subject(), e.since(), e.by, e.by})
			h.searches[e.subject()] = i
		}
		s := &q.Searches[i]
		s.Since, s.From, s.To = op.Earlier(s.Since, e.since()), op.Earlier(s.From, e.by), op.Later(s.To, e.by)
		q.From, q.To = op.Earlier(q.From, e.At), op.Later(q.To, e.by)
	}
	slices.SortStableFunc(h.entries, func(a, b entry) int { return a.At.Compare(b.At) })
	return h
}

func (e entry) subject() Subject {
	if e.TokenID == "" {
		return Subject{Instrument: e.Symbol, Side: e.Side}
	}
	return Subject{e.TokenID, e.Symbol, e.Strategy, e.Side}
}

func (h *hearing) hear(facts Facts) {
	dropped, positions := map[string]bool{}, map[owned]*Position{}
	for _, id := range slices.Concat(h.openings.Dropped, facts.Voided) {
		dropped[id] = true
	}
	judgedAt := map[owned]time.Time{}
	for i, p := range facts.Positions {
		key := owned{p.ID, p.TokenID}
		if h.was[key], judgedAt[key] = p.Class, p.JudgedAt; !dropped[p.ID] {
			positions[key] = &facts.Positions[i]
		}
	}
	// A decision may be found more than once, and must be used only once.
	byID := map[string]*Decision{}
	share := func(found []Decision) (shared []*Decision) {
		for i := range found {
			if dropped[found[i].UsedBy] {
				found[i].UsedBy = ""
			}
			byID[found[i].ID] = cmp.Or(byID[found[i].ID], &found[i])
			shared = append(shared, byID[found[i].ID])
		}
		slices.SortFunc(shared, byAge)
		return shared
	}
	named := map[string][]*Decision{}
	for name, found := range facts.Named {
		named[name] = share(found)
	}
	searched := make([][]*Decision, len(facts.Found))
	for i, found := range facts.Found {
		searched[i] = share(found)
	}

	h.halts = facts.Halts
	listed := map[*Position]bool{}
	for _, e := range h.entries {
		p := h.place(positions, e, searched[h.searches[e.subject()]], slices.Concat(named[e.DecisionID], named[e.OrderID]))
		if p == nil {
			continue
		}
		if key := (owned{p.ID, p.TokenID}); h.was[key] == p.Class {
			p.JudgedAt = judgedAt[key]
		}
		if !listed[p] {
			listed[p], h.judged = true, append(h.judged, p)
		}
		if e.TradeID != "" {
			h.links = append(h.links, Link{WholeTrade, e.TradeID, p.ID})
		}
	}
	for _, d := range h.used {
		h.links = append(h.links, Link{UsedDecision, d.ID, d.UsedBy})
	}
}

// place adds an entry to its agent's position, and returns that. It is nil if the entry is not one that is judged.
func (h *hearing) place(positions map[owned]*Position, e entry, searched, named []*Decision) *Position {
	if known := positions[owned{e.PositionID, e.TokenID}]; known != nil && e.TradeID != "" && e.Undated {
		// Another undated trade of a known position is judged at the time that the position opened, whatever has been decided since.
		e.At, e.by, e.Undated = known.OpenedAt, known.OpenedAt, false
	}
	decisions := before(searched, named, e)
	if e.TokenID == "" {
		order := matchOrder(decisions, e, e.PositionID)
		if order != nil {
			e.TokenID = order.TokenID
		}
		// Unless they match an agent's order, entries that a person typed or a file imported are not judged.
		if _, seen := h.was[owned{e.PositionID, ""}]; e.TokenID == "" && !seen && (!e.Confirmed || h.openings.History) {
			return nil
		}
	}
	decisions = slices.DeleteFunc(decisions, func(d *Decision) bool { return d.TokenID != e.TokenID })
	key := owned{e.PositionID, e.TokenID}
	p := cmp.Or(positions[key], &Position{ID: e.PositionID, TokenID: e.TokenID, Symbol: e.Symbol, Side: e.Side, OpenedAt: e.At})
	h.add(p, e, decisions)
	positions[key] = p
	return p
}
