package source

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// derive gives each leader a trade, voids the rows that are left over, and lists the reports that must be stored.
func (p *Plan) derive() error {
	w := p.set
	p.shown, p.cites = make(map[*entry]*ledger.Trade, len(w.entries)), map[string]string{}
	p.lone = map[string]bool{}
	// A remembered trade's row is its own, even while it is voided because other trades tell of it.
	owners := map[string]*entry{}
	var leaders []*entry
	for _, e := range w.entries {
		if e.reports[0].Source == remembered {
			owners[e.tradeID] = e
		}
		if e.stands() && !e.follows {
			e.shareRuling()
			leaders = append(leaders, e)
		}
	}
	// The slice must not move, since shown points into it.
	p.Added = make([]ledger.Trade, 0, len(leaders))
	led := make(map[string]bool, len(w.rows))
	for _, e := range leaders {
		if err := p.lead(e, owners); err != nil {
			return err
		}
		if w.rows[e.tradeID] != nil {
			led[e.tradeID], p.lone[e.tradeID] = true, e.alone() && !e.doubted
		}
	}
	for id, row := range w.rows {
		if !led[id] && !row.Voided {
			after := *row
			after.Voided = true
			p.Voided = append(p.Voided, Revision{*row, after})
		}
	}
	for _, revisions := range [][]Revision{p.Revised, p.Voided} {
		slices.SortFunc(revisions, func(a, b Revision) int {
			return cmp.Or(a.After.ClosedAt().Compare(b.After.ClosedAt()), cmp.Compare(a.After.ID, b.After.ID))
		})
	}
	for _, e := range w.entries {
		if p.shown[e] == nil && e.tradeID != "" {
			if owner := cmp.Or(owners[e.tradeID], e); owner != e || led[e.tradeID] {
				e.tradeID = ""
			} else {
				owners[e.tradeID] = e
			}
		}
		p.file(e)
	}
	return nil
}

// twins are the leader and those of its followers that are exactly the same trade.
func (e *entry) twins() []*entry {
	twins := []*entry{e}
	for _, m := range e.matches {
		if m.oneToOne() {
			twins = append(twins, m.followers[0])
		}
	}
	return twins
}

// shareRuling gives a leader and its twins the corrections and voids of them all.
func (e *entry) shareRuling() {
	for _, m := range e.matches {
		if m.oneToOne() {
			e.ruling.adopt(m.followers[0].ruling)
		} else if !e.stood && !slices.ContainsFunc(m.followers, func(f *entry) bool { return !f.ruling.Voided }) {
			e.ruling.Voided = true
		}
	}
	for _, twin := range e.twins()[1:] {
		twin.ruling.adopt(e.ruling)
	}
}

// lead builds a leader's trade. It reuses the stored row of the leader or of a twin, if there is one.
func (p *Plan) lead(e *entry, owners map[string]*entry) error {
	facts, err := e.compose(p.set.call.Book.Witnessed)
	if err != nil {
		return err
	}
	twins := e.twins()
	var row *ledger.Trade
	for _, twin := range twins {
		if owner := owners[twin.tradeID]; owner == twin || owner == nil && row == nil {
			row = p.set.rows[twin.tradeID]
		}
	}
	trade := ledger.Trade{RecordedAt: p.set.call.Now, Fingerprint: []byte(e.key)}
	if row != nil {
		trade, owners[row.ID] = *row, e
	}
	if row == nil || !sameFacts(&row.Facts, facts) {
		trade.Facts = *facts
	}
	trade.Confirmed, trade.Voided, trade.Corrected = e.confirmed, e.void(), len(e.ruling.Corrections) > 0
	token := e.token
	for _, m := range e.matches {
		token = cmp.Or(token, m.followers[0].token)
	}
	// A trade that a person added by hand keeps their session.
	if token != "" || !slices.ContainsFunc(twins, func(twin *entry) bool { return twin.rank == Remembered }) {
		trade.TokenID = token
	}
	// A trade that counted before the book had a feed goes on counting, unless it grows.
	unproven := token != "" && !e.confirmed && !e.ruling.Accepted && (row == nil || row.Hearsay || trade.PnL.GreaterThan(row.PnL))
	trade.SetHearsay(p.set.call.Book.Witnessed && unproven)

	var shown *ledger.Trade
	switch {
	case row == nil && !trade.Voided:
		shown = p.add(e, trade)
	case row == nil:
		shown = new(trade)
	case trade.Voided && row.Voided:
		shown = row
	case trade.Voided:
		shown = new(*row)
		shown.Voided = true
		p.Voided = append(p.Voided, Revision{*row, *shown})
	case row.Voided || row.Confirmed != trade.Confirmed || row.Hearsay != trade.Hearsay || row.Corrected != trade.Corrected || row.TokenID != trade.TokenID || !sameFacts(&row.Facts, facts):
		trade.Revised = true
		shown = new(trade)
		p.Revised = append(p.Revised, Revision{*row, trade})
	default:
		shown = row
	}
	for _, twin := range twins {
		twin.tradeID, p.shown[twin] = shown.ID, shown
	}
	return nil
}

// add appends a new trade to the plan. The ids that it makes increase, so trades of one instant keep the order of their reports.
func (p *Plan) add(e *entry, trade ledger.Trade) *ledger.Trade {
	report := e.reports[len(e.reports)-1]
	if trade.ID = report.WantedID; trade.ID == "" {
		trade.ID = op.NewID("trade")
	}
	if report.DecisionID != "" {
		p.cites[trade.ID] = report.DecisionID
	}
	p.Added = append(p.Added, trade)
	return &p.Added[len(p.Added)-1]
}

// file notes which of an entry's reports must be stored or dropped.
func (p *Plan) file(e *entry) {
	standing := Standing{TradeID: e.tradeID, Rank: ranks}
	if e.stands() {
		life := e.lifetime(p.set.call.Book.Zone)
		standing.Rank, standing.Traded, standing.From, standing.To = e.rank, e.corrected.Symbol, life.From, life.To
		if standing.Alone = e.alone() && !e.ruling.Accepted; e.group != nil {
			standing.MatchID = e.root().key
		}
	}
	// An entry that a person has ruled on keeps one report, for when the trade is reported again.
	keep := !e.stands() && !e.ruling.IsZero()
	for _, r := range e.reports {
		standing.Withdrawn = r.Withdrawn
		standing.SameAsTrade = e.tradeID != "" && p.shown[e] != nil && !p.shown[e].Corrected && sameFacts(&r.Facts, &p.shown[e].Facts)
		r.Standing, r.Ruling = standing, e.ruling
		switch {
		case r.Withdrawn && !keep:
			p.dropped = append(p.dropped, &r.Stored)
		case !r.inStore:
			p.added = append(p.added, &r.Stored)
		case r.was == nil || r.was.Standing != standing || !reflect.DeepEqual(r.was.Ruling, e.ruling):
			p.changed = append(p.changed, &r.Stored)
		}
		keep, standing.Alone = false, standing.Alone && r.Withdrawn
	}
}
