package review

import (
	"fmt"
	"math"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// mostNamed is how many of each list the summary names, so that it fits in a chat message.
const mostNamed = 3

func money(amount decimal.Decimal, currency string) string {
	return amount.StringFixed(int32(op.CurrencyPlaces(currency))) + " " + currency
}

func signed(amount op.Decimal, currency string) string {
	if amount.IsPositive() {
		return "+" + money(amount.Decimal, currency)
	}
	return money(amount.Decimal, currency)
}

// some formats the first mostNamed items, and adds a count of the rest.
func some[T any](items []T, separator string, word func(T) string) string {
	var words []string
	for _, item := range items[:min(len(items), mostNamed)] {
		words = append(words, op.Clip(word(item), 120))
	}
	text := strings.Join(words, separator)
	if len(items) > mostNamed {
		text += fmt.Sprintf(" (and %d more)", len(items)-mostNamed)
	}
	return text
}

// Words says how much of which limit was used, as in "85% of the daily loss limit".
func (a Approach) Words() string {
	name := map[halt.Limit]string{halt.DailyLoss: "the daily loss limit", halt.MaxLoss: "the maximum loss", halt.Drawdown: "the drawdown limit"}[a.Code]
	return fmt.Sprintf("%.0f%% of %s", math.Floor(a.Used*100+1e-9), name)
}

// sentences leaves out each part that has nothing to say.
func (r Review) sentences(book op.Book) (lines []string) {
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	week := "In the week of " + r.Week
	if !r.Finished {
		week = "So far in the week of " + r.Week
	}
	say(r.Result.TradeCount == 0, "%s, the book %s closed no live trade.", week, book.Name)
	say(r.Result.TradeCount > 0, "%s, the book %s made %s on %s, of which %d won, leaving equity of %s.",
		week, book.Name, signed(r.Result.NetPnL, r.Currency), op.Plural(r.Result.TradeCount, "live trade"), r.Result.Wins, money(r.Equity.Decimal, r.Currency))
	say(r.Before.TradeCount > 0, "The week before made %s on %s.", signed(r.Before.NetPnL, r.Currency), op.Plural(r.Before.TradeCount, "trade"))
	say(len(r.Changes) > 0, "%s", some(r.Changes, " ", func(c Change) string { return c.Text }))
	switch habit := r.Habit; {
	case habit == nil:
	case habit.Cost != nil && habit.Cost.IsPositive():
		say(true, "The costliest habit has cost %s over the whole record: %s", money(habit.Cost.Decimal, r.Currency), habit.Sentence)
	default:
		say(true, "A habit, over the whole record: %s", habit.Sentence)
	}
	all := r.Conduct.All
	say(all.Count() > 0, "Of %s opened, %d obeyed, %d oversized, %d defied and %d unasked.",
		op.Plural(all.Count(), "position"), all.Obeyed.Count, all.Oversized.Count, all.Defied.Count, all.Unasked.Count)
	for _, a := range r.Conduct.Agents[:min(len(r.Conduct.Agents), mostNamed)] {
		// No line starts with a user's text, where a chat service would read a list or a heading.
		say(a.Defied.Count+a.Oversized.Count > 0, "Under %s: %d defied and %d oversized, which have made %s.",
			op.Clip(a.Name, 40), a.Defied.Count, a.Oversized.Count, signed(op.Dec(a.Defied.PnL.Add(a.Oversized.PnL.Decimal)), r.Currency))
	}
	say(len(r.Limits) > 0, "Closed trades used %s.", some(r.Limits, ", and ", Approach.Words))
	say(len(r.Refusals) > 0, "Orders that were denied, cut or held, by rule: %s.", some(r.Refusals, ", ", func(f Refusal) string { return fmt.Sprintf("%s %d", f.Code, f.Orders) }))
	var moves []string
	for _, m := range r.Moves {
		moves = append(moves, fmt.Sprintf("%s from %s to %s", op.Clip(m.Strategy, 40), m.From, m.To))
	}
	say(len(moves) > 0, "Verdicts moved: %s.", some(moves, ", ", strings.Clone))
	return lines
}
