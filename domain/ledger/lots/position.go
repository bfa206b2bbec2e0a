package lots

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Words are what the trader said of an entry, and who that was.
type Words struct{ Strategy, Note, Tag, DecisionID, TokenID string }

func (f *Fill) words() Words { return Words{f.Strategy, f.Note, f.Tag, f.DecisionID, f.TokenID} }

// Amounts are what is open of a lot, or of all the lots of a position.
type Amounts struct {
	// Size is positive. Cost sums size times price, and Worth is what that came to in the currency that it settles in.
	Size, Cost, Worth decimal.Decimal
	// Fee is paid and not yet realised.
	Fee decimal.Decimal
}

func (a *Amounts) add(b Amounts) {
	a.Size, a.Cost, a.Worth, a.Fee = a.Size.Add(b.Size), a.Cost.Add(b.Cost), a.Worth.Add(b.Worth), a.Fee.Add(b.Fee)
}

func (a *Amounts) subtract(b Amounts) {
	a.Size, a.Cost, a.Worth, a.Fee = a.Size.Sub(b.Size), a.Cost.Sub(b.Cost), a.Worth.Sub(b.Worth), a.Fee.Sub(b.Fee)
}

// take removes a part and returns it. The last part gets all that is left, so the parts add up exactly.
func (a *Amounts) take(size decimal.Decimal) Amounts {
	part := *a
	if size.Equal(a.Size) {
		*a = Amounts{}
		return part
	}
	part = Amounts{Size: size, Cost: exactShare(a.Cost, size, a.Size), Worth: exactShare(a.Worth, size, a.Size), Fee: Share(a.Fee, size, a.Size)}
	a.subtract(part)
	return part
}

// exactShare returns amount * part / whole. It is exact if amount is whole times a price, and is otherwise rounded to finePlaces.
func exactShare(amount, part, whole decimal.Decimal) decimal.Decimal {
	if price, exact := divide(amount, whole); exact {
		return price.Mul(part)
	}
	return amount.Mul(part).DivRound(whole, finePlaces)
}

// divide reports whether the quotient is exact. It tries the usual number of places first, which keeps the digits few.
func divide(amount, by decimal.Decimal) (quotient decimal.Decimal, exact bool) {
	for _, places := range [...]int32{max(by.Exponent()-amount.Exponent(), 0), finePlaces} {
		if quotient, rest := amount.QuoRem(by, places); rest.IsZero() {
			return quotient, true
		}
	}
	return amount.DivRound(by, sharePlaces), false
}

// price is the mean price. An inverse contract's is the harmonic mean, at which it breaks even.
func (a Amounts) price(terms Terms) decimal.Decimal {
	if terms.Inverse && !a.Worth.IsZero() {
		return terms.breakEven(a).Round(sharePlaces)
	}
	price, _ := divide(a.Cost, a.Size)
	return price
}

// Lot is what is still open of one fill.
type Lot struct {
	// Key is the fill's. Number orders the lots of a position.
	Key    string
	Number int64
	At     time.Time
	Amounts
	Words
	Confirmed bool
}

// Position is one side of an instrument in one account, from flat to flat.
type Position struct {
	// ID is the key of the fill that opened it.
	ID                        string
	Account, Symbol, Currency string
	Side                      ledger.Direction
	OpenedAt                  time.Time
	// Words are those of the fill that opened it, and Terms those of the latest.
	Words
	Terms

	// Amounts sum the lots.
	Amounts
	// Carry is the funding and charges that are paid and not yet realised.
	Carry decimal.Decimal
	// Lots are the oldest first. A caller that restores a position needs to give only those that will be closed.
	Lots []Lot
	// LastLot is the highest Number so far. Claimed counts the open lots that are not confirmed.
	LastLot, Claimed int64

	// FirstStop is what R is measured by, and Stop the latest.
	FirstStop, Stop *decimal.Decimal
	// StopMovedAt is when the latest move of the stop was reported, or zero. The move may have come at any time before that.
	StopMovedAt time.Time
	// Mark is the latest price that an entry gave. MarkedAt is zero if there is none.
	Mark     decimal.Decimal
	MarkedAt time.Time
	// MarkHeard means that only an agent reports the mark. leaving is how much of the position only an agent reports as closed.
	MarkHeard bool
	leaving   decimal.Decimal
}

// Quantity is the size, negative for a short.
func (p *Position) Quantity() decimal.Decimal { return p.Side.Signed(p.Size) }

// AveragePrice is the mean price of the open lots.
func (p *Position) AveragePrice() decimal.Decimal { return p.price(p.Terms) }

// Valued reports whether the position's prices can be turned into money.
func (p *Position) Valued() bool { return p.Multiplier.IsPositive() }

// GainAt is what closing the position at a price would make before fees, in the book's currency.
func (p *Position) GainAt(price decimal.Decimal) decimal.Decimal {
	return p.gainOf(p.Amounts, price)
}

// ValueAt is the position's exposure at a price, in the book's currency. It is positive for a short too.
func (p *Position) ValueAt(price decimal.Decimal) decimal.Decimal {
	return p.value(p.Size, price).Abs()
}

func (p *Position) gainOf(part Amounts, price decimal.Decimal) decimal.Decimal {
	return p.Side.Signed(p.gain(part, price))
}

func (p *Position) addLot(lot Lot) {
	p.LastLot++
	lot.Number = p.LastLot
	p.Lots = append(p.Lots, lot)
	p.add(lot.Amounts)
	if !lot.Confirmed {
		p.Claimed++
	}
}

// takeOldest removes up to a size from the oldest lots, and visits each part.
func (p *Position) takeOldest(size decimal.Decimal, visit func(lot *Lot, part Amounts)) (taken Amounts) {
	for len(p.Lots) > 0 && taken.Size.LessThan(size) {
		lot := &p.Lots[0]
		part := lot.take(decimal.Min(lot.Size, size.Sub(taken.Size)))
		taken.add(part)
		visit(lot, part)
		if lot.Size.IsZero() {
			if !lot.Confirmed {
				p.Claimed--
			}
			p.Lots = p.Lots[1:]
		}
	}
	p.subtract(taken)
	return taken
}

// orderLots restores the order of age, after older lots were added.
func (p *Position) orderLots() {
	slices.SortStableFunc(p.Lots, func(a, b Lot) int { return a.At.Compare(b.At) })
	for i := range p.Lots {
		p.Lots[i].Number = int64(i + 1)
	}
	p.LastLot = int64(len(p.Lots))
}

// setTerms adopts a fill's terms, and values the lots of a holding that had none.
func (p *Position) setTerms(terms Terms) {
	if terms.Multiplier.IsZero() {
		return
	}
	if !p.Valued() {
		for i := range p.Lots {
			lot := &p.Lots[i]
			lot.Worth = terms.worth(lot.Size, lot.price(p.Terms))
			p.Worth = p.Worth.Add(lot.Worth)
		}
	}
	p.Terms = terms
}

func (p *Position) setStop(stop *decimal.Decimal) {
	p.Stop, p.FirstStop = stop, cmp.Or(p.FirstStop, stop)
}

// SetMark adopts a price, unless the position has a newer one.
// If only an agent reported the newer one, a worse price from after the position opened still replaces it.
func (p *Position) SetMark(price decimal.Decimal, at time.Time) bool {
	if at.Before(p.MarkedAt) && (!p.MarkHeard || at.Before(p.OpenedAt) || p.GainAt(price).GreaterThanOrEqual(p.GainAt(p.Mark))) {
		return false
	}
	p.Mark, p.MarkedAt, p.MarkHeard = price, at, false
	return true
}

// split turns every from units into to. Sizes are rounded cumulatively, so that their sum is rounded once.
func (p *Position) split(from, to decimal.Decimal, at time.Time) {
	var before, after decimal.Decimal
	for i := range p.Lots {
		lot := &p.Lots[i]
		before = before.Add(lot.Size)
		// A lot keeps its cost, so it must keep some size too.
		lot.Size = decimal.Max(Share(to, before, from).Sub(after), decimal.New(1, -finePlaces))
		after = after.Add(lot.Size)
	}
	p.Size = after
	for _, stop := range []**decimal.Decimal{&p.FirstStop, &p.Stop} {
		if *stop != nil {
			*stop = new(Share(**stop, from, to))
		}
	}
	if !p.MarkedAt.IsZero() {
		// Any mark from before the split is now wrong, so this one must be newer than them all.
		p.Mark, p.MarkedAt = Share(p.Mark, from, to), at
	}
}
