package position

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// doubtNamesakes adds the doubts between a statement's new rows and the fills that the book has under a namesake, as with SUI and NYSE:SUI, or ESM6 and /ES.
// They cannot be accepted: linking one pair would leave the position's other fills in two instruments, which only an alias joins.
func (s *Service) doubtNamesakes(ctx context.Context, book op.Book, file File, p *ImportPlan, e *edit, fresh []*Report) error {
	doubted := map[*Report]bool{}
	for _, doubt := range p.Doubts {
		doubted[doubt.Confirmed] = true
	}
	fresh = slices.DeleteFunc(slices.Clone(fresh), func(r *Report) bool { return doubted[r] || e.links[r.FillID] != "" })
	if len(fresh) == 0 || !file.Confirmed {
		return nil
	}
	near := aroundParts(fresh)
	others, tickers := namesakesOf(book, near.Instruments, e.added)
	if len(others) == 0 {
		return nil
	}
	stored, err := s.Store.Executions(ctx, Set{book.ID, file.Provenance}, others, near.From, near.To)()
	if err != nil || len(stored) == 0 {
		return err
	}
	stored = slices.DeleteFunc(stored, func(r *Report) bool { return r.isEcho() || slices.Contains(file.Replaces, r.ImportID) })
	found := doubtsByTicker(book, tickers, stored, fresh)
	if len(found) > 0 && file.AcceptDoubts {
		return op.Errorf(op.Conflict, "the book has as %s a fill that the file has as %s: to count it once, add an alias from one to the other, and import the file again",
			found[0].Claim.Instrument, found[0].Confirmed.Instrument)
	}
	p.Doubts = append(p.Doubts, found...)
	return nil
}

// namesakesOf lists the other names that some instruments may have. tickers maps both the given names and the others to their tickers.
// It leaves out those of the added reports, since a source that has both names tells them apart itself.
func namesakesOf(book op.Book, names []string, added []*Report) (others []string, tickers map[string]string) {
	own, tickers := map[string]bool{}, map[string]string{}
	for _, r := range added {
		own[r.Instrument] = true
	}
	for _, name := range names {
		of := book.Instrument(name)
		tickers[name] = of.Ticker()
		for _, other := range of.Namesakes() {
			// An alias may have filed the namesake's fills elsewhere, as one from /ES to a month that has since expired does.
			if other = book.Instrument(other).Name; !own[other] && tickers[other] == "" {
				others, tickers[other] = append(others, other), of.Ticker()
			}
		}
	}
	return others, tickers
}

// soonestStatement is the least time in which a fill can reach the book by way of a statement. Newer fills are spared the search for namesakes.
const soonestStatement = time.Minute

// refuseNamesakes fails if a claim or a feed's fill that matched nothing is one that a statement has under a namesake.
// Recording it would count it twice, and linking it would leave the position's other fills in two instruments.
func (s *Service) refuseNamesakes(ctx context.Context, call *op.Call, b *batch, e *edit) error {
	fresh := slices.DeleteFunc(reportsOf(b.fills), func(r *Report) bool {
		return r.Kind != lots.Execution || e.links[r.FillID] != "" || call.Now.Sub(r.At) < soonestStatement
	})
	if len(fresh) == 0 {
		return nil
	}
	near := aroundParts(fresh)
	// Each instrument is looked up alone, so that the answer does not depend on the call's unrelated fills.
	var others []string
	namesakes, tickers := map[string][]string{}, map[string]string{}
	for _, name := range near.Instruments {
		names, found := namesakesOf(call.Book, []string{name}, nil)
		namesakes[name], others = names, append(others, names...)
		maps.Copy(tickers, found)
	}
	slices.Sort(others)
	if near.Instruments = slices.Compact(others); len(others) == 0 {
		return nil
	}
	// A claim may be an order that the statement has in parts. A feed has the broker's own quantities.
	key := func(r *Report) string { return tickers[r.Instrument] + "\x00" + string(r.Direction()) }
	var read Pending[[]*Report]
	var advice string
	if fresh[0].isFed() {
		key = func(r *Report) string { return tickers[r.Instrument] + "\x00" + r.Quantity.String() }
		read, advice = s.Store.Unshared(ctx, b.set, false, near), "add an alias from one to the other, and replay the delivery"
	} else {
		read, advice = s.Store.Unmatched(ctx, b.set, true, near), "send it under the statement's symbol, or ask a person to add an alias. If they are two fills, send both in one call"
	}
	rows, err := read()
	if err != nil {
		return err
	}
	rows = slices.DeleteFunc(rows, func(r *Report) bool { return !r.Confirmed || r.isFed() || r.isEcho() || e.links[r.FillID] != "" })
	alike := map[*Report]*Report{}
	newMatcher(call.Book, fresh, rows).pass(key, key, nearby, func(r, row *Report) bool {
		return samePrice(r.Price, row.Price, roundedPrice) && slices.Contains(namesakes[r.Instrument], row.Instrument)
	}, func(r, row *Report) { alike[r] = row })
	for _, c := range b.fills {
		if row := alike[c.Report]; row != nil {
			return &op.Error{Code: op.Conflict, Field: c.path + ".symbol", Message: fmt.Sprintf(
				"%s.symbol is %s, but a statement has such a fill as %s: to count it once, %s", c.path, c.Symbol, row.Instrument, advice)}
		}
	}
	return nil
}

// doubtsByTicker pairs the stored fills and the rows that look alike. tickers gives the ticker of each instrument.
func doubtsByTicker(book op.Book, tickers map[string]string, stored, rows []*Report) (doubts []Doubt) {
	stated := map[string]bool{}
	for _, r := range stored {
		stated[r.FillID] = stated[r.FillID] || r.Confirmed && !r.isFed()
	}
	m := newMatcher(book, stored, rows)
	side := func(r *Report) string { return tickers[r.Instrument] + "\x00" + string(r.Direction()) }
	size := func(r *Report) string { return tickers[r.Instrument] + "\x00" + r.Quantity.String() }
	note := func(was, row *Report) { doubts = append(doubts, Doubt{was, row}) }
	// Another statement has the broker's own figures, so only the very same ones are in doubt.
	m.pass(size, size, nearby, func(was, row *Report) bool { return was.Price.Equal(row.Price) }, note)
	m.claims = slices.DeleteFunc(m.claims, func(r *Report) bool { return stated[r.FillID] })
	m.pass(size, size, doubtful, func(was, row *Report) bool { return samePrice(was.Price, row.Price, doubtfulPrice) }, note)
	m.pass(side, side, nearby, func(was, row *Report) bool { return samePrice(was.Price, row.Price, roundedPrice) }, note)
	return doubts
}
