package statement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// holdingOf names what one account holds of one instrument.
type holdingOf struct{ account, symbol string }

// holding is what a file's entries leave of an instrument, with no regard to lots or prices.
type holding struct {
	of instrument.Instrument
	// net is negative for a short, and last is the latest entry.
	net  decimal.Decimal
	last *imports.Fill
	// sale is the unmarked sale that took the holding below zero, until something shows that to be a short.
	sale *imports.Fill
	// unbought means that an unmarked sale took the holding below zero, and nothing showed it to be a short.
	unbought bool
	// split is the latest split that gave only the shares that it added. Its ratio is right only if the file has the whole holding.
	split *imports.Fill
	// traded is the time of the latest execution, and price its price as the splits since then have changed it.
	traded time.Time
	price  decimal.Decimal
	// doubted has the splits whose ratio is unusual, or too high for the prices. It is cleared if the holding ends at exactly 0.
	doubted []*imports.Fill
	// goesShort means that a sale of it may always be a short, as a future's may.
	goesShort bool
}

// coveredWithin is how soon a sale of shares must be bought back, to the share, to show that it was a short.
// Someone who sells a holding seldom buys the very same number again within the week.
const coveredWithin = 5 * 24 * time.Hour

// marks records whether a file marks any sale as opening, and any as closing. Shares and options are often marked differently.
type marks struct{ opens, closes bool }

// walk follows the holdings through a file.
type walk struct {
	holdings map[holdingOf]*holding
	// sales has the marks of options under true, and those of everything else under false.
	sales map[bool]marks
	// covered and uncovered count the unmarked sales of what was not held, by whether they proved to be shorts.
	covered, uncovered int
	// buysOptions means that some purchase opens an option. An account with none only writes them.
	buysOptions bool
	// doubtedSplits are those whose holding the file seems to have only a part of.
	doubtedSplits []*imports.Fill
}

func (r *reading) walkHoldings() *walk {
	w := &walk{holdings: map[holdingOf]*holding{}, sales: map[bool]marks{}}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		h := r.holdingIn(w, fill.Account, fill.Symbol)
		h.last = fill
		before := h.net
		h.apply(fill)
		if fill.Kind == lots.Rename {
			renamed := r.holdingIn(w, fill.Account, fill.NewSymbol)
			renamed.net, renamed.last, h.net = renamed.net.Add(h.net), fill, decimal.Zero
		}
		isSale, isOption := fill.Kind == lots.Execution && fill.Quantity.IsNegative(), h.of.Kind == instrument.Option
		if isSale && fill.Effect != imports.Either {
			seen := w.sales[isOption]
			w.sales[isOption] = marks{seen.opens || fill.Effect == imports.Opens, seen.closes || fill.Effect == imports.Closes}
		}
		w.buysOptions = w.buysOptions || isOption && h.net.GreaterThan(before) && h.net.IsPositive()
		h.goesShort = h.goesShort || fill.Kind == lots.Funding || fill.Inverse || !isOption && fill.Multiplier.GreaterThan(one) && fill.Rate.IsZero()
		w.watchSplit(h, fill, before)
		switch {
		case h.sale == nil:
			if isSale && h.net.IsNegative() && r.isUnmarked(fill) {
				h.sale = fill
			}
		case h.net.Equal(before):
		case fill.Effect == imports.Closes && !isSale, endsOption(fill), h.net.IsZero() && (isOption || fill.At.Sub(h.sale.At) <= coveredWithin):
			h.sale = nil
			w.count(h, &w.covered)
		case fill.At.Sub(h.sale.At) > coveredWithin && !isOption:
			h.sale, h.unbought = nil, true
			w.count(h, &w.uncovered)
		}
	}
	for _, h := range w.holdings {
		w.doubtedSplits = append(w.doubtedSplits, h.doubted...)
		if h.sale != nil {
			h.unbought = true
			w.count(h, &w.uncovered)
		}
	}
	return w
}

// splitLeap is the rise in the split-adjusted price above which a split's ratio is doubted. Reading 4 for 1 as
// 5 for 1 shows as a rise of 25%.
var splitLeap = decimal.New(12, -1)

// watchSplit doubts a split whose ratio is unusual, or is belied by the sales or the prices that follow.
// Shares that the file never bought make the ratio too high, so only a holding that ends at exactly 0 proves it.
func (w *walk) watchSplit(h *holding, fill *imports.Fill, before decimal.Decimal) {
	trades := fill.Kind == lots.Execution
	doubt := func() {
		if !slices.Contains(h.doubted, h.split) && len(h.doubted) < maxRemarks {
			h.doubted = append(h.doubted, h.split)
		}
	}
	switch {
	case fill.Kind == lots.Split && fill.From.IsZero() && before.IsPositive():
		if h.split = fill; !isSplitRatio(before, h.net) {
			doubt()
		}
	case h.split == nil:
	case trades && fill.Effect != imports.Opens && before.Add(fill.Quantity).IsNegative():
		doubt()
		w.doubtedSplits, h.split, h.doubted = append(w.doubtedSplits, h.doubted...), nil, nil
	case h.net.IsZero(), fill.Effect == imports.Opens && fill.Quantity.IsNegative():
		// The shares were sold to the last one, or a short shows that none is left.
		h.split, h.doubted = nil, nil
	case trades && h.traded.Before(h.split.At) && fill.Price.GreaterThan(h.price.Mul(splitLeap)):
		doubt()
	}
	if trades {
		h.price, h.traded = fill.Price, fill.At
	} else if fill.Kind == lots.Split && h.net.IsPositive() {
		h.price = imports.Share(h.price, before, h.net)
	}
}

// count adds one to tally, except for futures and the like, whose shorts do not show whether the account shorts shares.
func (*walk) count(h *holding, tally *int) {
	if !h.goesShort {
		*tally++
	}
}

func (r *reading) holdingIn(w *walk, account, symbol string) *holding {
	of := r.instrument(symbol)
	h := w.holdings[holdingOf{account, of.Name}]
	if h == nil {
		// EURUSDC may be an exchange's spot pair, where a sale is of euros that were paid in.
		h = &holding{of: of, goesShort: of.Kind == instrument.Future || of.Kind == instrument.Perpetual || of.InLots && of.Currency != "USDC"}
		w.holdings[holdingOf{account, of.Name}] = h
	}
	return h
}

func (r *reading) isUnmarked(fill *imports.Fill) bool {
	_, stated := r.results[fill.Line]
	return fill.Effect == imports.Either && fill.Side == "" && !stated && !r.mayShort.has(fill.Line)
}

func (h *holding) apply(fill *imports.Fill) {
	// towardZero takes a size from either side, and never crosses to the other.
	towardZero := func(size decimal.Decimal) {
		h.net = h.net.Sub(decimal.Min(size.Abs(), h.net.Abs()).Mul(decimal.NewFromInt(int64(h.net.Sign()))))
	}
	switch {
	case fill.Kind == lots.Execution && fill.Effect == imports.Closes:
		if h.net.Sign() != fill.Quantity.Sign() {
			towardZero(fill.Quantity)
		}
	case fill.Kind == lots.Execution:
		h.net = h.net.Add(fill.Quantity)
	case endsOption(fill) && fill.Quantity.IsZero():
		h.net = decimal.Zero
	case endsOption(fill), fill.Kind == lots.Withdrawal && h.net.IsPositive():
		towardZero(fill.Quantity)
	case fill.Kind == lots.Held && fill.Quantity.Abs().GreaterThan(h.net.Abs()):
		h.net = fill.Quantity
	case fill.From.IsPositive():
		h.net = imports.Share(fill.To, h.net, fill.From)
	case fill.Kind == lots.Split && !h.net.IsZero():
		h.net = h.net.Add(fill.Quantity)
	}
}

// settleHoldings deals with what the file's own rows leave open: sales of what it never bought, and options that have expired.
func (r *reading) settleHoldings() {
	if len(r.out.Fills) == 0 {
		return
	}
	w := r.walkHoldings()
	slices.SortFunc(w.doubtedSplits, func(a, b *imports.Fill) int { return cmp.Compare(a.Line, b.Line) })
	for _, split := range w.doubtedSplits {
		subject := splitSubject(split)
		r.ask(imports.Question{Parameter: imports.AskRate, Subject: subject, Text: fmt.Sprintf(
			"Line %d may split more of %s than the file bought. How many shares did one become? Give rate as %s=NUMBER.", split.Line, split.Symbol, subject)})
	}
	// A backtest starts flat.
	if r.out.Provenance != ledger.Backtest && r.Unbought != imports.SoldShort && r.markEarlierHoldings(w) {
		w = r.walkHoldings()
	}
	r.endExpiredOptions(w)
}

// markEarlierHoldings marks the sales of what the file never bought as closing, so that they pair with an earlier
// purchase and open no short. It reports whether there are any. Unless the file or the caller shows that they are
// not shorts, it sets the statement's Unbought question.
func (r *reading) markEarlierHoldings(w *walk) bool {
	var doubted imports.Names
	// earlier has the holdings whose sales will be marked as closing. The value is true if the caller must be asked.
	earlier := map[holdingOf]bool{}
	for key, h := range w.holdings {
		switch seen := w.sales[h.of.Kind == instrument.Option]; {
		case !h.unbought || h.goesShort:
		case r.Unbought == imports.HeldEarlier, r.layout.spot, r.received[key.symbol], seen.opens && !seen.closes:
			earlier[key] = false
		case seen.closes && !seen.opens, w.covered > w.uncovered, h.of.Kind == instrument.Option && !w.buysOptions:
			// The file marks the sales that close, or shows that the account goes short with no mark.
		default:
			earlier[key] = true
			doubted.Add(h.last.Symbol)
		}
	}
	if len(earlier) == 0 {
		return false
	}
	sales := map[string]bool{}
	for i := range r.out.Fills {
		fill := &r.out.Fills[i]
		inDoubt, waits := earlier[holdingOf{fill.Account, r.instrument(fill.Symbol).Name}]
		if waits && fill.Kind == lots.Execution && fill.Quantity.IsNegative() && r.isUnmarked(fill) {
			if fill.Effect = imports.Closes; inDoubt {
				sales[fill.Key] = true
			}
		}
	}
	if len(doubted) > 0 {
		r.out.Unbought = &imports.Doubt{Sales: sales, Question: imports.Question{
			Parameter: imports.AskUnbought,
			Text: fmt.Sprintf("The file sells more of %s than it bought, and does not mark those sales as shorts. Were they held before the file starts? "+
				"Give unbought as earlier if they were, or short if the sales opened shorts.", doubted),
			Choices: []imports.Choice{
				{Value: string(imports.HeldEarlier), Label: "Yes, wait for the file with their purchase"}, {Value: string(imports.SoldShort), Label: "No, they were sold short"},
			},
		}}
	}
	return true
}

// endExpiredOptions closes at 0, or asks about, the options that are open although the file reaches their expiry.
func (r *reading) endExpiredOptions(w *walk) {
	r.out.ListsExpiries = r.out.Format != plainTable{}.name() || slices.ContainsFunc(r.out.Fills, func(fill imports.Fill) bool { return endsOption(&fill) })
	var entries []imports.Fill
	for _, h := range w.holdings {
		if entry, expires := imports.ExpiryOf(*h.last, h.of); expires && !h.net.IsZero() && !h.of.Expiry.After(r.out.LastDay()) {
			entries = append(entries, entry)
		}
	}
	switch {
	case len(entries) == 0, r.Expired == imports.StillOpen:
	case r.Expired == imports.Worthless:
		slices.SortFunc(entries, func(a, b imports.Fill) int { return cmp.Compare(a.Line, b.Line) })
		r.out.AddEntries(entries)
	default:
		r.ask(imports.AskOfExpiries(entries))
	}
}
