package report

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// leastRatio is the smallest ratio of holding times or sizes that is worth reporting, however significant it is.
const leastRatio = 1.2

func (s *Service) behavior(ctx context.Context, call *op.Call, in Input) (Behavior, error) {
	chosen, err := s.choose(ctx, call, in)
	if err != nil {
		return Behavior{}, err
	}
	return chosen.byPosition().behavior(chosen.journal.equityBefore(call.Book)), nil
}

func (s selection) behavior(equityBefore func(moment int64) float64) Behavior {
	found := &findings{Printer: message.NewPrinter(language.English), currency: s.coverage.Currency}
	out := Behavior{Coverage: s.coverage}
	out.Holds = s.holds(found)
	runs := s.runsBefore(nil)
	out.AfterLosses = s.afterLosses(found, runs)
	// Only live trades were risked out of the book's equity.
	if s.coverage.Provenance == ledger.Live {
		s.sizeAgainstKelly(found, equityBefore)
	}
	out.Timing = s.timing(found)
	out.Excursions = s.excursions(found)
	out.Confidence = s.confidence(found)
	// A policy applies to the whole book, so rules are proposed only from all of its live trades, never from a subset.
	if s.coverage.Provenance == ledger.Live && !s.narrowed {
		s.proposeRules(found, runs, out.Timing.Basis, equityBefore)
	}
	slices.SortStableFunc(found.list, func(a, b Finding) int {
		return cmp.Or(b.Cost, &op.Decimal{}).Cmp(cmp.Or(a.Cost, &op.Decimal{}).Decimal)
	})
	out.Findings, out.Tested = found.list, found.topics
	return out
}

// findings collects sentences. Its printer groups thousands.
type findings struct {
	*message.Printer
	currency string
	list     []Finding
	topics   []Topic
}

// tested notes that a topic had enough trades to be tested, whatever the result.
func (f *findings) tested(topic Topic, enough bool) {
	if enough && !slices.Contains(f.topics, topic) {
		f.topics = append(f.topics, topic)
	}
}

// differ tests the gap between two means.
func (f *findings) differ(topic Topic, a, b sample) bool {
	f.tested(topic, a.enough() && b.enough())
	return beyondChance(chanceOfGap(a, b), 1)
}

// add returns the finding, which may be changed until the next is added.
func (f *findings) add(topic Topic, sampleSize int, format string, args ...any) *Finding {
	f.list = append(f.list, Finding{Topic: topic, Sentence: f.Sprintf(format, args...), SampleSize: sampleSize})
	return &f.list[len(f.list)-1]
}

// attach gives a proposal to a costly finding on the topic whose sentence starts with the subject, if there is one.
func (f *findings) attach(p *Proposal, topic Topic, subject string) bool {
	i := slices.IndexFunc(f.list, func(known Finding) bool {
		return known.Topic == topic && strings.HasPrefix(known.Sentence, subject) && known.Cost != nil && known.Cost.IsPositive()
	})
	if i >= 0 {
		f.list[i].Proposal = p
	}
	return i >= 0
}

// addGap says that some trades, the subject, average another P&L than the rest. It gives no
// cost to trades that lose less than the rest, since the habit is not what makes them lose.
func (f *findings) addGap(topic Topic, subject string, some, rest group) *Finding {
	added := f.add(topic, some.trades+rest.trades, "%s average %s, against %s for the rest (%d and %d trades).",
		subject, f.money(some.pnl.mean()), f.money(rest.pnl.mean()), some.trades, rest.trades)
	if !some.net().negative() || some.pnl.mean() < rest.pnl.mean() {
		added.Cost = new(amount{}.minus(some.net()).view())
	}
	return added
}

func (f *findings) money(amount float64) string {
	sign := ""
	if amount > 0 {
		sign = "+"
	}
	return sign + f.figure(amount) + " " + f.currency
}

// figure has two decimals, or three significant digits if it is below 1.
func (f *findings) figure(x float64) string {
	decimals := 2
	if size := math.Abs(x); size > 0 && size < 1 {
		decimals = min(usualPlaces, 2-int(math.Floor(math.Log10(size))))
	}
	return f.Sprintf("%."+strconv.Itoa(decimals)+"f", x)
}

// holds compares holding times. It tests their logarithms, since a few very long holds would swamp the means.
func (s selection) holds(found *findings) Holds {
	var winners, losers struct {
		seconds float64
		logs    sample
	}
	for _, t := range s.trades {
		if !t.held || t.result == 0 {
			continue
		}
		side, seconds := &winners, float64(t.closed-t.opened)/1e6
		if t.pnl.negative() {
			side = &losers
		}
		side.seconds += seconds
		side.logs.add(t.localClose.day, math.Log(1+seconds))
	}
	holds := Holds{Winners: winners.logs.count(), Losers: losers.logs.count()}
	if holds.Winners > 0 {
		holds.AvgHoldWinners = new(ledger.Round(winners.seconds / winners.logs.n))
	}
	if holds.Losers > 0 {
		holds.AvgHoldLosers = new(ledger.Round(losers.seconds / losers.logs.n))
	}
	if !found.differ(HoldTimes, winners.logs, losers.logs) || *holds.AvgHoldWinners == 0 || *holds.AvgHoldLosers == 0 {
		return holds
	}
	longer, shorter, ratio := "Losers", "winners", *holds.AvgHoldLosers / *holds.AvgHoldWinners
	if winners.logs.mean() > losers.logs.mean() {
		longer, shorter, ratio = "Winners", "losers", 1/ratio
	}
	if ratio >= leastRatio {
		found.add(HoldTimes, holds.Winners+holds.Losers, "%s are held %.1f times as long as %s (%d winners and %d losers).",
			longer, ratio, shorter, holds.Winners, holds.Losers)
	}
	return holds
}
