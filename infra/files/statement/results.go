package statement

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// This file reads position state from the result that a platform states beside each fill. A fill with a result
// closes something, and one with none opens. Platforms differ on which lot a fill closes, so results are
// compared with the pairing wherever a position comes back to flat.

// stateResult notes what the platform says that the row's fill realised, which is 0 for a fill that opens.
func (r *reading) stateResult(row *row, amount decimal.Decimal) { r.results[row.Line] = amount }

// realises reports whether a fill has a result beyond its own fee.
func (r *reading) realises(fill *imports.Fill) bool {
	amount := r.results[fill.Line]
	return fill.Kind == lots.Execution && !amount.IsZero() && !isOwnFee(amount, fill)
}

func isOwnFee(amount decimal.Decimal, fill *imports.Fill) bool {
	return fill.Fee.IsPositive() && near(amount.Neg(), fill.Fee) || !fill.Fee.IsZero() && amount.Add(fill.Fee).Abs().LessThan(imports.Rounding(0))
}

// tally sums what one side of a holding has closed since it last agreed with the file.
type tally struct {
	stated, gross, fees, closingFees, worth decimal.Decimal
	closes                                  int
}

func (t *tally) add(closed *lots.Close, stated decimal.Decimal) {
	t.stated, t.gross, t.closes = t.stated.Add(stated), t.gross.Add(closed.Gross), t.closes+1
	t.fees, t.closingFees = t.fees.Add(closed.Fees), t.closingFees.Add(closed.By.Fee)
	if !closed.By.Inverse && !closed.By.PairRate {
		t.worth = t.worth.Add(closed.Size.Mul(closed.By.Price).Mul(closed.By.Multiplier).Abs())
	}
}

// tolerance allows for results in cents, and for a mean entry price that the platform has rounded.
func (t *tally) tolerance() decimal.Decimal { return imports.Rounding(t.closes).Add(t.worth.Shift(-5)) }

// match compares the stated results with the P&L before fees, after the closing fills' fees, and after
// all fees. It returns the closest.
func (t *tally) match() (check imports.Check, basis imports.Basis) {
	check, basis = imports.Check{Stated: t.stated, Found: t.gross, Tolerance: t.tolerance()}, imports.Gross
	for _, fees := range []decimal.Decimal{t.closingFees, t.fees} {
		if net := t.gross.Sub(fees); net.Sub(t.stated).Abs().LessThan(check.Found.Sub(t.stated).Abs()) {
			check.Found, basis = net, imports.Net
		}
	}
	return check, basis
}

func (t *tally) agrees() bool {
	check, _ := t.match()
	return check.Agrees()
}

type sideOfHolding struct {
	holdingOf
	side ledger.Direction
}

// supplied is an earlier holding that supplyEarlier added. size is what it added to the position, and price is
// its price before any repricing.
type supplied struct {
	held        *imports.Fill
	size, price decimal.Decimal
}

// replay is the fills paired under one reading of the results.
type replay struct {
	*reading
	// hedged has the symbols in which a fill with no result opens a position of its own, even against another.
	hedged map[string]bool
	basis  imports.Basis

	holdings lots.Holdings
	fills    []*imports.Fill
	tallies  map[sideOfHolding]*tally
	// lastHeld has, for each side, the latest holding that supplyEarlier added.
	lastHeld map[sideOfHolding]*imports.Fill
	// largestHeld has the largest such holding. reprice adjusts its price to absorb any difference from the stated results.
	largestHeld map[sideOfHolding]supplied
	// differing has the sides that went flat and disagreed with their stated results. netless has the symbols in which
	// a fill states no result, although netting it against the open position gives a gain or a loss.
	differing map[sideOfHolding]bool
	netless   map[string]bool

	agreed imports.Check
	// votesForNet counts the positions whose results have the fees out, less those whose results do not.
	votesForNet int
	// assumed means that some money was taken from the results, and so was not checked by them.
	assumed, needsBasis bool
}

func (r *reading) replay(hedged map[string]bool, basis imports.Basis) *replay {
	p := &replay{
		reading: r, hedged: hedged, basis: basis, tallies: map[sideOfHolding]*tally{}, lastHeld: map[sideOfHolding]*imports.Fill{},
		largestHeld: map[sideOfHolding]supplied{}, differing: map[sideOfHolding]bool{}, netless: map[string]bool{},
	}
	for _, fill := range r.out.Fills {
		if _, stated := r.results[fill.Line]; stated && fill.Kind == lots.Execution {
			p.execute(&fill)
		} else {
			p.add(&fill)
		}
	}
	return p
}

func (p *replay) add(fill *imports.Fill) {
	p.fills = append(p.fills, fill)
	p.holdings.Add(fill)
}

func (p *replay) execute(fill *imports.Fill) {
	key := sideOfHolding{holdingOf{fill.Account, fill.Symbol}, fill.Direction().Opposite()}
	if p.tallies[key] == nil {
		p.tallies[key] = &tally{}
	}
	sums, stated, realises := p.tallies[key], p.results[fill.Line], p.realises(fill)
	position := p.holdings.Position(fill, key.side)
	atProfit := position != nil && !position.AveragePrice().Equal(fill.Price)
	unmarked := fill.Effect == imports.Either && fill.Side == "" && !p.mayShort.has(fill.Line)
	switch {
	case unmarked && p.hedged[fill.Symbol] && (realises || position != nil && !atProfit):
		fill.Effect = imports.Closes
	case unmarked && p.hedged[fill.Symbol]:
		fill.Effect = imports.Opens
	case unmarked && realises:
		fill.Effect = imports.Reverses
	}
	switch opens := fill.Effect == imports.Opens || fill.Side == fill.Direction(); {
	case realises && !opens:
		position = p.supplyEarlier(fill, key, position)
	case realises:
		// The result of a fill that opens can only be its fee.
		if p.assumed = true; stated.IsNegative() && stated.Neg().LessThanOrEqual(fill.Quantity.Mul(fill.Price).Mul(fill.Multiplier).Abs().Mul(gainShare)) {
			fill.Fee = stated.Neg()
		}
	}

	before := len(p.holdings.Closes)
	if p.add(fill); len(p.holdings.Closes) == before {
		return
	}
	closed := &p.holdings.Closes[before]
	if unmarked && !realises && atProfit && closed.Gross.Abs().GreaterThan(fill.Fee.Abs().Add(imports.Rounding(1))) {
		p.netless[fill.Symbol] = true
	}
	if sums.add(closed, stated); position.Size.IsZero() {
		p.compare(key, fill)
	}
}

// compare checks a side that has just gone flat against its stated results. It tries to explain a difference by an
// unlisted fee, or else by the price of an earlier holding.
func (p *replay) compare(key sideOfHolding, closer *imports.Fill) {
	sums := p.tallies[key]
	check, basis := sums.match()
	switch cost := sums.gross.Sub(sums.stated); {
	case check.Agrees():
		p.agreed.Stated, p.agreed.Found = p.agreed.Stated.Add(check.Stated), p.agreed.Found.Add(check.Found)
		p.agreed.Tolerance = p.agreed.Tolerance.Add(check.Tolerance)
		if basis == imports.Net {
			p.votesForNet++
		} else if !sums.fees.IsZero() {
			p.votesForNet--
		}
	case sums.fees.IsZero() && cost.IsPositive() && cost.LessThanOrEqual(sums.worth.Mul(gainShare)) && !p.netless[key.symbol] && p.lastHeld[key] == nil:
		// The results are after fees that have no column.
		closer.Fee, p.assumed = cost, true
	case p.reprice(key, sums):
	default:
		p.differing[key] = true
		return
	}
	delete(p.differing, key)
	*sums = tally{}
}

// reprice makes a side that was held before the file come to its stated results, by the price of that holding. The results rest on
// the mean cost of all that was held, of which the file shows only a part. It reports false if the price would move by over a quarter.
func (p *replay) reprice(key sideOfHolding, sums *tally) bool {
	earlier, has := p.largestHeld[key]
	if !has {
		return false
	}
	excess := sums.gross.Sub(sums.stated)
	if p.basis == imports.Net {
		excess = excess.Sub(sums.closingFees)
	}
	price := earlier.held.Price.Add(key.side.Signed(excess.DivRound(earlier.size.Mul(earlier.held.Multiplier), finePlaces)))
	if price.Sub(earlier.price).Abs().GreaterThan(earlier.price.Div(decimal.NewFromInt(4))) {
		return false
	}
	earlier.held.Price = price
	return true
}

// supplyEarlier adds a holding for what a fill closes and the file never opened, at the price that the fill's
// result implies. It returns the position to close.
func (p *replay) supplyEarlier(fill *imports.Fill, key sideOfHolding, position *lots.Position) *lots.Position {
	sums, closing := *p.tallies[key], fill.Quantity.Abs()
	sums.stated, sums.closingFees = sums.stated.Add(p.results[fill.Line]), sums.closingFees.Add(fill.Fee)
	var held decimal.Decimal
	if position != nil {
		held = position.Size
		priced := *position
		priced.Multiplier = fill.Multiplier
		sums.gross, sums.fees = sums.gross.Add(priced.GainAt(fill.Price)), sums.fees.Add(position.Fee).Add(imports.Share(fill.Fee, held, closing))
		sums.worth, sums.closes = sums.worth.Add(held.Mul(fill.Price).Mul(fill.Multiplier).Abs()), sums.closes+1
	}
	start, known := p.starts[fill.Line]
	if known {
		closing = decimal.Min(closing, start.Abs())
	}
	// If the held position explains the result of a reversing fill, the rest of the fill opens the other
	// side, and no holding is missing.
	reverses := !known && fill.Effect == imports.Reverses && position != nil && (sums.agrees() || p.lastHeld[key] == nil && p.mayShort.has(fill.Line))
	lacking := closing.Sub(held)
	opens := fill.Effect == imports.Either && fill.Side == ""
	if opens || reverses || !lacking.IsPositive() || fill.Inverse || fill.PairRate || !fill.Rate.IsZero() && !fill.Rate.Equal(one) {
		return position
	}
	gain := sums.stated.Sub(sums.gross)
	if p.basis == imports.Net {
		gain = gain.Add(sums.closingFees)
	}
	price := fill.Price.Sub(key.side.Signed(gain.DivRound(lacking.Mul(fill.Multiplier), finePlaces)))
	if _, has := p.largestHeld[key]; has && price.Sub(fill.Price).Abs().GreaterThanOrEqual(fill.Price) {
		// The missing quantity is too small to explain the results at a plausible price. Repricing the
		// largest holding will explain them.
		price = fill.Price
	}
	if !price.IsPositive() || !known && fill.Effect == imports.Reverses && p.mayShort.has(fill.Line) {
		// How much of the fill closed is not known.
		return position
	}
	earlier := &imports.Fill{
		Kind: lots.Held, Line: fill.Line, Account: fill.Account, Symbol: fill.Symbol, Currency: fill.Currency, At: justBefore(fill.At),
		Quantity: lacking, Price: price, Multiplier: fill.Multiplier, Strategy: fill.Strategy, Effect: imports.Opens,
	}
	if !price.Round(instrument.Places).Equal(price) {
		// A rate of 1 rounds the result, which would otherwise have the price's last digits.
		fill.Rate = one
	}
	// A Held entry states the whole position, not just the missing part. Several at the same instant add up.
	if last := p.lastHeld[key]; position != nil && (last == nil || !last.At.Equal(earlier.At)) {
		earlier.Quantity = lacking.Add(p.heldBefore(key, fill, held))
	}
	earlier.Quantity = key.side.Signed(earlier.Quantity)
	p.fills = append(p.fills, earlier)
	p.holdings.Add(&imports.Fill{
		Account: fill.Account, Symbol: fill.Symbol, Currency: fill.Currency, At: earlier.At,
		Quantity: key.side.Signed(lacking), Price: price, Multiplier: fill.Multiplier, Effect: imports.Opens,
	})
	if lacking.GreaterThan(p.largestHeld[key].size) {
		p.largestHeld[key] = supplied{earlier, lacking, price}
	}
	p.lastHeld[key], p.assumed, p.needsBasis = earlier, true, p.needsBasis || !sums.closingFees.IsZero()
	return p.holdings.Position(fill, key.side)
}

// heldBefore undoes the fills of one instant, to find what a side held before it.
func (p *replay) heldBefore(key sideOfHolding, fill *imports.Fill, held decimal.Decimal) decimal.Decimal {
	// No order is filled in more pieces.
	const mostPieces = 1000
	for _, other := range slices.Backward(p.fills[max(0, len(p.fills)-mostPieces):]) {
		if other.At.Before(justBefore(fill.At)) {
			break
		}
		ofSide := other.Side == "" || other.Side == key.side
		opensOther := other.Effect == imports.Opens && other.Direction() != key.side
		if other.At.Equal(fill.At) && other.Kind == lots.Execution && (holdingOf{other.Account, other.Symbol}) == key.holdingOf && ofSide && !opensOther {
			held = held.Sub(key.side.Signed(other.Quantity))
		}
	}
	return decimal.Max(held, decimal.Zero)
}

// doubts lists the symbols whose results the pairing does not give.
func (p *replay) doubts() map[string]bool {
	symbols := map[string]bool{}
	for key := range p.differing {
		symbols[key.symbol] = true
	}
	for symbol := range p.netless {
		symbols[symbol] = true
	}
	return symbols
}

// readResults makes the fills agree with their stated results, and checks them where nothing had to be assumed.
func (r *reading) readResults() {
	if len(r.results) == 0 {
		return
	}
	r.orderByStarts()
	r.openByStarts()
	basis := r.resultBasis
	if basis == "" && slices.ContainsFunc(r.out.Fills, func(fill imports.Fill) bool {
		return isOwnFee(r.results[fill.Line], &fill) && !r.results[fill.Line].IsZero()
	}) {
		basis = imports.Net
	}
	p, hedged := r.replay(nil, basis), map[string]bool{}
	if doubted := p.doubts(); len(doubted) > 0 {
		tried := r.replay(doubted, basis)
		still := tried.doubts()
		for symbol := range doubted {
			// No broker keeps both sides of a share or an option in one account.
			kind := r.instrument(symbol).Kind
			hedged[symbol] = !still[symbol] && p.netless[symbol] && kind != instrument.Option && kind != instrument.Share
		}
		p = r.replay(hedged, basis)
	}
	if basis == "" && p.needsBasis {
		if p.votesForNet == 0 {
			r.askBasis("each fill's result")
		} else if p.votesForNet > 0 {
			p = r.replay(hedged, imports.Net)
		}
	}
	if p.assumed {
		// The rows' amounts may agree, but they do not vouch for what was taken from the results.
		r.out.Checks = slices.DeleteFunc(r.out.Checks, imports.Check.Agrees)
	}
	p.check()
	r.out.Fills = r.out.Fills[:0:0]
	for _, fill := range p.fills {
		r.out.Fills = append(r.out.Fills, *fill)
	}
	imports.SortFills(r.out.Fills)
}

func (p *replay) check() {
	var doubted imports.Names
	differs, complete := imports.Check{}, !p.assumed && !p.partial && len(p.holdings.Unmatched) == 0
	doubts := p.doubts()
	for key, sums := range p.tallies {
		check, _ := sums.match()
		if complete = complete && check.Agrees(); doubts[key.symbol] {
			doubted.Add(key.symbol)
			differs.Stated, differs.Found = differs.Stated.Add(check.Stated), differs.Found.Add(check.Found)
		} else if sums.closes > 0 {
			p.agreed.Stated, p.agreed.Found = p.agreed.Stated.Add(check.Stated), p.agreed.Found.Add(check.Found)
			p.agreed.Tolerance = p.agreed.Tolerance.Add(check.Tolerance)
		}
	}
	switch {
	case len(doubted) > 0 && !p.averagesEarlier:
		differs.Name = fmt.Sprintf("the realised P&L of %s", doubted)
		p.out.Checks = append(p.out.Checks, differs)
	case complete && len(p.holdings.Closes) > 0:
		p.agreed.Name = "the realised P&L"
		p.out.Checks = append(p.out.Checks, p.agreed)
	}
}

// sizeByResults gives an unsized symbol the usual multiplier, if there is just one, at which its fills come to their results.
func (r *reading) sizeByResults() {
	if len(r.results) == 0 || len(r.contracts.unsized) == 0 {
		return
	}
	paired, sums := lots.Pair(r.out.Fills), map[string]*tally{}
	for i := range paired.Closes {
		closed := &paired.Closes[i]
		symbol := closed.By.Symbol
		if _, unsized := r.contracts.unsized[symbol]; unsized && paired.IsFlat(symbol, closed.By.Currency) && !closed.By.Inverse {
			if sums[symbol] == nil {
				sums[symbol] = &tally{}
			}
			sums[symbol].add(closed, r.results[closed.By.Line])
		}
	}
	for symbol, t := range sums {
		fitting := map[string]decimal.Decimal{}
		for _, fees := range []decimal.Decimal{decimal.Zero, t.closingFees, t.fees} {
			if t.gross.IsZero() || r.resultBasis == imports.Gross && !fees.IsZero() {
				continue
			}
			for _, size := range roundSizes(t.stated.Add(fees).Div(t.gross)) {
				if isUsualSize(size) && t.gross.Mul(size).Sub(fees).Sub(t.stated).Abs().LessThanOrEqual(imports.Rounding(t.closes)) {
					fitting[size.String()] = size
				}
			}
		}
		for _, size := range fitting {
			if len(fitting) == 1 {
				r.settleSize(symbol, size)
				r.partial = true
			}
		}
	}
	r.applySizes()
}
