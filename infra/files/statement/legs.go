package statement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// leg is a row that adds or takes shares with no trade: a split, one half of an exchange, or a transfer.
// It stands among the fills until [reading.nameLegs] makes an entry of it.
type leg struct {
	kind imports.RowKind
	// word is what the file calls it, and change is negative for shares that leave.
	word   string
	change decimal.Decimal
	// short means that the shares are owed.
	short bool
	// keyedAsFill means that a book may have the row as a fill, which an entry must then replace.
	keyedAsFill bool

	entry *imports.Fill
}

// addLeg adds a row that changes a holding with no trade. The entry needs only its account, symbol and time.
func (r *reading) addLeg(row *row, entry imports.Fill, l leg) {
	if l.change.IsZero() {
		row.skip("its quantity is 0")
	}
	if !l.keyedAsFill {
		entry.Kind, entry.Quantity = lots.Split, l.change
	}
	if r.addEntry(row, entry); row.ok() {
		r.legs[row.Line] = &l
	}
}

// nameLegs turns the legs into splits, renames and withdrawals. The legs of one event have one account and one day.
func (r *reading) nameLegs() {
	if len(r.legs) == 0 {
		return
	}
	firstTraded, events := map[string]time.Time{}, map[string][][]*leg{}
	var transfers []*leg
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		l := r.legs[fill.Line]
		if l == nil {
			if _, seen := firstTraded[fill.Symbol]; !seen {
				firstTraded[fill.Symbol] = fill.At
			}
			continue
		}
		// Until its kind is decided, a leg is a 1 for 1 split, which changes nothing.
		l.entry, fill.Kind, fill.From, fill.To, fill.Price = fill, lots.Split, one, one, decimal.Zero
		own := events[fill.Account]
		switch last := len(own) - 1; {
		case l.kind == imports.RowTransfer:
			transfers = append(transfers, l)
		case last >= 0 && sameDay(own[last][0].entry.At, fill.At):
			own[last] = append(own[last], l)
		default:
			events[fill.Account] = append(own, []*leg{l})
		}
	}
	tradedBefore := func(l *leg) bool {
		first, traded := firstTraded[l.entry.Symbol]
		return traded && first.Before(l.entry.At)
	}
	for _, days := range events {
		for _, legs := range days {
			r.nameEvents(legs, tradedBefore)
		}
	}
	r.nameTransfers(transfers)
	r.out.Fills = slices.DeleteFunc(r.out.Fills, func(fill imports.Fill) bool {
		l := r.legs[fill.Line]
		return l != nil && !l.keyedAsFill && fill.Kind == lots.Split && fill.From.Equal(one) && fill.To.Equal(one)
	})
	imports.SortFills(r.out.Fills)
}

// nameEvents matches one day's legs that leave with those that arrive: by symbol, else by an option's terms, else by size, else if only two are left.
func (r *reading) nameEvents(legs []*leg, tradedBefore func(*leg) bool) {
	// Matching takes cubic time, so the caller is asked about a day with more legs than this.
	const mostLegs = 60
	for _, belong := range []func(out, in *leg) bool{
		func(out, in *leg) bool { return out.entry.Symbol == in.entry.Symbol },
		func(out, in *leg) bool {
			_, terms, isOption := strings.Cut(out.entry.Symbol, " ")
			return isOption && strings.HasSuffix(in.entry.Symbol, " "+terms) && r.instrument(in.entry.Symbol).Kind == instrument.Option
		},
		func(out, in *leg) bool {
			return out.change.Neg().Equal(in.change) && !slices.ContainsFunc(legs, func(l *leg) bool { return l != in && l.change.Equal(in.change) })
		},
		func(_, _ *leg) bool { return len(legs) == 2 },
	} {
		for i := 0; i < len(legs) && len(legs) <= mostLegs; i++ {
			out := legs[i]
			at := slices.IndexFunc(legs, func(in *leg) bool {
				return out.change.IsNegative() && in.change.IsPositive() && in.kind == out.kind && belong(out, in)
			})
			if at >= 0 {
				in := legs[at]
				exchangeShares(out, in, tradedBefore)
				legs, i = slices.DeleteFunc(legs, func(l *leg) bool { return l == out || l == in }), -1
			}
		}
	}
	for _, l := range legs {
		hasPartner := len(legs) > mostLegs || slices.ContainsFunc(legs, func(other *leg) bool {
			return other != l && (other.entry.Symbol == l.entry.Symbol || other.change.Sign() != l.change.Sign())
		})
		if l.kind == imports.RowSplit && !hasPartner {
			l.entry.From, l.entry.To, l.entry.Quantity, l.entry.At = decimal.Zero, decimal.Zero, l.change, justBefore(l.entry.At)
			if l.short {
				l.entry.Quantity = l.change.Neg()
			}
			if ratio := r.Rates[splitSubject(l.entry)]; ratio.IsPositive() {
				l.entry.From, l.entry.To = one, ratio
			}
			continue
		}
		r.askKind(l.word, l.entry.Line, imports.RowTransfer, imports.RowBuy, imports.RowSell, imports.RowIgnored)
	}
}

func splitSubject(split *imports.Fill) string {
	return fmt.Sprintf("%s SPLIT LINE %d", subjectOf(split.Symbol), split.Line)
}

// usualSplits are the new shares that a split gives, by the number of old ones.
var usualSplits = map[int64][]int64{1: {2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 50}, 2: {3, 5}, 3: {4, 5}, 4: {5}}

// isSplitRatio reports whether a holding changed as a split changes one: by 2 for 1, 3 for 2, 1 for 25 and the like.
func isSplitRatio(before, after decimal.Decimal) bool {
	slack := after.Shift(-4)
	if after.IsInteger() {
		// A fraction of a share may have been paid in cash, or rounded up.
		slack = one
	}
	fits := func(old, given decimal.Decimal) bool {
		return before.Mul(given).Div(old).Sub(after).Abs().LessThan(slack)
	}
	if after.LessThan(before) {
		return after.IsPositive() && fits(before.Div(after).Round(0), one)
	}
	for old, numbers := range usualSplits {
		if slices.ContainsFunc(numbers, func(given int64) bool { return fits(decimal.NewFromInt(old), decimal.NewFromInt(given)) }) {
			return true
		}
	}
	return false
}

// exchangeShares makes one entry of the shares that left and those that came for them.
func exchangeShares(out, in *leg, tradedBefore func(*leg) bool) {
	// Brokers write the shares that left under a number such as a CUSIP, which no trade has.
	unlisted := !tradedBefore(out) && (tradedBefore(in) || out.kind == imports.RowSplit)
	entry := out.entry
	entry.From, entry.To = out.change.Neg(), in.change
	if unlisted {
		entry.Symbol = in.entry.Symbol
	} else if entry.Symbol != in.entry.Symbol {
		entry.Kind, entry.NewSymbol = lots.Rename, in.entry.Symbol
	}
	// It takes effect before the day's trades, which a file of dates alone does not show.
	if entry.At = justBefore(entry.At); in.entry.At.Before(entry.At) {
		entry.At = justBefore(in.entry.At)
	}
}

func justBefore(t time.Time) time.Time { return t.Add(-time.Microsecond) }

// nameTransfers takes what was sent away out of its position. What came in has no known cost, so it is in no position,
// and is the first to leave.
func (r *reading) nameTransfers(transfers []*leg) {
	slices.SortStableFunc(transfers, func(a, b *leg) int {
		return cmp.Or(a.entry.At.Truncate(24*time.Hour).Compare(b.entry.At.Truncate(24*time.Hour)), b.change.Sign()-a.change.Sign())
	})
	received := map[string]decimal.Decimal{}
	for _, l := range transfers {
		symbol := l.entry.Symbol
		left := received[symbol].Add(l.change)
		if received[symbol] = decimal.Max(left, decimal.Zero); left.IsNegative() {
			l.entry.Kind, l.entry.Quantity, l.entry.From, l.entry.To = lots.Withdrawal, left.Neg(), decimal.Zero, decimal.Zero
			continue
		}
		r.out.Skipped = append(r.out.Skipped, imports.Skipped{Line: l.entry.Line, Reason: "it is a transfer, of something whose cost the file does not give"})
	}
	for symbol, left := range received {
		if left.IsPositive() {
			r.received.Add(r.instrument(symbol).Name)
		}
	}
}

// joinEntries gives each entry that has no price the currency of its symbol's fills, and drops the bare removal
// of an option that another row settles in cash.
func (r *reading) joinEntries() {
	if !slices.ContainsFunc(r.out.Fills, func(fill imports.Fill) bool { return fill.Kind != lots.Execution }) {
		return
	}
	r.joinSettlements()
	currencies, settled := map[string]string{}, map[holdingOf]*imports.Fill{}
	for i := range r.out.Fills {
		if fill := &r.out.Fills[i]; fill.Kind == lots.Execution {
			currencies[fill.Symbol] = fill.Currency
		} else if endsOption(fill) && fill.Price.IsPositive() {
			settled[holdingOf{fill.Account, fill.Symbol}] = fill
		}
	}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		for _, symbol := range []string{fill.NewSymbol, fill.Symbol} {
			if currency, traded := currencies[symbol]; traded && fill.Kind != lots.Execution {
				fill.Currency = currency
			}
		}
		if cash := settled[holdingOf{fill.Account, fill.Symbol}]; cash != nil && endsOption(fill) && fill.Price.IsZero() {
			fill.Kind, fill.Quantity = lots.Charge, decimal.Zero
		}
	}
}

// joinSettlements gives an option the cash that settled it, where that is booked to its index as a cost or gain.
func (r *reading) joinSettlements() {
	type settlement struct {
		holdingOf
		day  time.Time
		paid bool
	}
	options, traded := map[settlement]string{}, map[string]bool{}
	for i := range r.out.Fills {
		switch fill := &r.out.Fills[i]; fill.Kind {
		case lots.Execution:
			traded[fill.Symbol] = true
		case lots.Assignment, lots.Exercise:
			root, _, _ := strings.Cut(fill.Symbol, " ")
			for _, index := range []string{root, r.instrument(fill.Symbol).Underlying} {
				options[settlement{holdingOf{fill.Account, index}, fill.At.UTC().Truncate(24 * time.Hour), fill.Kind == lots.Assignment}] = fill.Symbol
			}
		default:
		}
	}
	for i := range r.out.Fills {
		if fill := &r.out.Fills[i]; fill.Kind == lots.Charge && !traded[fill.Symbol] {
			fill.Symbol = cmp.Or(options[settlement{holdingOf{fill.Account, fill.Symbol}, fill.At.UTC().Truncate(24 * time.Hour), fill.Fee.IsPositive()}], fill.Symbol)
		}
	}
}

func endsOption(fill *imports.Fill) bool {
	return fill.Kind == lots.Expiry || fill.Kind == lots.Assignment || fill.Kind == lots.Exercise
}
