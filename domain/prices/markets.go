package prices

import (
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
)

// farthestPrice is the ratio beyond which a trade's price and the bars' are in different units, as on either side of a split.
const farthestPrice = 1.5

// markets implements [stream.Markets].
type markets struct {
	id      uint64
	catalog *instrument.Catalog
	// byName has each instrument's series, the longest timeframe first.
	byName map[string][]*history
}

func newMarkets(histories []*history, catalog *instrument.Catalog) *markets {
	m := &markets{catalog: catalog, byName: map[string][]*history{}}
	for _, h := range histories {
		name := catalog.Of(h.series.Symbol).Name
		m.byName[name], m.id = append(m.byName[name], h), m.id+h.digest
	}
	return m
}

func (m *markets) of(symbol string) []*history { return m.byName[m.catalog.Of(symbol).Name] }

func (m *markets) ID() uint64 { return m.id }

func (m *markets) At(symbol string, moment time.Time) *stream.Derived {
	return m.best(symbol, moment, func(*reading) bool { return true })
}

// OfTrade needs the time of entry. The market at the exit would give the outcome away, and teach the checks an edge that is not there.
func (m *markets) OfTrade(t ledger.Trade) *stream.Derived {
	if t.EntryAt == nil {
		return nil
	}
	return m.best(t.Symbol, *t.EntryAt, func(r *reading) bool { return sameUnits(ledger.Float(t.EntryPrice), r.close) })
}

// best is the first reading that has a regime, or else the first.
func (m *markets) best(symbol string, moment time.Time, suits func(*reading) bool) (found *stream.Derived) {
	for _, h := range m.of(symbol) {
		switch r := h.at(moment); {
		case r == nil || !suits(r):
		case r.regime != "":
			return h.derived(r)
		case found == nil:
			found = h.derived(r)
		}
	}
	return found
}

func sameUnits(a, b float64) bool { return a < b*farthestPrice && b < a*farthestPrice }
