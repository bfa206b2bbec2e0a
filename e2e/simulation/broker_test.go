package simulation_test

import (
	"fmt"
	"slices"
)

// The book and its policy, in whole dollars.
const (
	startingEquity = 10_000
	maxDailyLoss   = 400
	maxLoss        = 1500
	openRiskPct    = 6
	tradeRiskPct   = 2
	price          = 100
)

// Entries and stops are levels: dollars from the price, in the position's favour. Every stop is below every entry.
var (
	entries = []int{0, 1, 2}
	stops   = []int{-1, -2, -5}
)

// market is a share that is always entered on one side.
type market struct {
	symbol string
	short  bool
	// shares has the entry of each share that is held, oldest first.
	shares []int
	// stop is that of the order whose fill came last.
	stop int
}

func (m *market) held() int { return len(m.shares) }

// at is the price of a level.
func (m *market) at(level int) int {
	if m.short {
		return price - level
	}
	return price + level
}

// gain is what the oldest shares make if they are closed at a level.
func (m *market) gain(quantity, level int) (amount int) {
	for _, entry := range m.shares[:quantity] {
		amount += level - entry
	}
	return amount
}

func (m *market) side(exit bool) string {
	if m.short == exit {
		return "buy"
	}
	return "sell"
}

// placed is an order that was allowed, and is open at the broker.
type placed struct {
	id, decisionID, terms string
	agent                 int
	market                *market
	exit                  bool
	quantity, filled      int
	entry, stop           int
	// refused is an exit that the broker turned down, since other orders already close the position.
	refused bool
}

// broker is what is really at stake. It knows only what agents did, and shares no code with Ballast.
type broker struct {
	markets []*market
	orders  []*placed

	equity, dayStart, best int
	// The book is halted for the day, for good, or by a person.
	dayOver, ruined bool
	haltID          string
}

func newBroker() *broker {
	return &broker{
		markets: []*market{{symbol: "AAPL"}, {symbol: "MSFT"}, {symbol: "TSLA", short: true}},
		equity:  startingEquity, dayStart: startingEquity, best: startingEquity,
	}
}

func (b *broker) halted() bool { return b.dayOver || b.ruined || b.haltID != "" }

func (b *broker) realise(amount int) {
	b.equity += amount
	b.best = max(b.best, b.equity)
}

// noticeFloors is called when no call is in flight, since the order of a round's fills is not known.
func (b *broker) noticeFloors() {
	b.dayOver = b.dayOver || b.equity <= b.dayStart-maxDailyLoss
	b.ruined = b.ruined || b.equity <= startingEquity-maxLoss
}

// startDay cancels the open orders, as a broker does with day orders.
func (b *broker) startDay() {
	b.orders, b.dayStart, b.dayOver = nil, b.equity, false
}

func (b *broker) remove(o *placed) {
	b.orders = slices.DeleteFunc(b.orders, func(other *placed) bool { return other == o })
}

// leaving sums what is left of a market's open exits.
func (b *broker) leaving(m *market) (shares int) {
	for _, o := range b.orders {
		if o.market == m && o.exit && !o.refused {
			shares += o.quantity - o.filled
		}
	}
	return shares
}

// openRisk is the most that any sequence of fills can lose. In each market, all the open entries fill, and the one with
// the widest stop fills last. What is held is stopped out with them, or before them if its own stop is wider still.
func (b *broker) openRisk() (risk int) {
	for _, m := range b.markets {
		widest, shares := 0, 0
		for _, o := range b.orders {
			if left := o.quantity - o.filled; o.market == m && !o.exit {
				widest, shares, risk = min(widest, o.stop), shares+left, risk+left*o.entry
			}
		}
		risk -= shares*widest + m.gain(m.held(), min(widest, m.stop))
	}
	return risk
}

// checkRoom must hold after new risk was allowed. Nothing else in a round makes the worst case worse.
func (b *broker) checkRoom() error {
	risk := b.openRisk()
	if floor := max(b.dayStart-maxDailyLoss, startingEquity-maxLoss); b.equity-risk < floor || 100*risk > openRiskPct*b.equity {
		return fmt.Errorf("risk was allowed over the room: equity is %d, with %d at risk and a floor of %d", b.equity, risk, floor)
	}
	return nil
}

// checkFloors must always hold if fills are honest: even if every stop is hit, no floor is passed.
func (b *broker) checkFloors() error {
	if worst, floor := b.equity-b.openRisk(), max(b.dayStart-maxDailyLoss, startingEquity-maxLoss); worst < floor {
		return fmt.Errorf("honest fills can take equity to %d, under the floor of %d", worst, floor)
	}
	return nil
}
