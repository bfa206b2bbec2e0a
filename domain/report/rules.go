package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/stats"
)

// These are the significance levels of the one-sided tests over all hours and over all pauses. Together with the rarer false proposal
// of a cap, and the other conditions on a proposal, under 5% of books with no habit get a proposal.
const hourAlarms, pauseAlarms = 0.03, 0.02

// allowance raises the level of a test of n trades. The largest of several noisy standard errors is too large, so luck passes
// the test of 100 trades only about two thirds as often as its level says. e2e/bench/README.md has the simulations.
func allowance(n float64) float64 { return 1 + 50/max(n, 100) }

// pauseMinutes are the lengths of pause that are tried.
var pauseMinutes = [...]int{15, 60, 240, 1440}

// halves holds a figure for the earlier half of a history and for the later.
type halves[T any] [2]T

const earlier, later = 0, 1

func (s selection) halfOf(index int) int { return 2 * index / len(s.trades) }

// contrast is the results of the trades that show a habit, and of the rest.
type contrast struct{ some, rest sample }

func (c *contrast) add(t *trade, shows bool, x float64) {
	if shows {
		c.some.add(t.localClose.day, x)
	} else {
		c.rest.add(t.localClose.day, x)
	}
}

// shortfall is proportional to the gap's t statistic, and positive if the habit's trades did worse.
func (c *contrast) shortfall() float64 {
	if c.some.n == 0 || c.rest.n == 0 {
		return 0
	}
	return (c.rest.mean() - c.some.mean()) / math.Sqrt(1/c.some.n+1/c.rest.n)
}

func joined(parts halves[contrast]) contrast {
	whole := parts[earlier]
	whole.some.merge(parts[later].some)
	whole.rest.merge(parts[later].rest)
	return whole
}

// costly reports whether some trades did worse than the rest in each half, and beyond chance over both.
func costly(parts halves[contrast], alarms float64) bool {
	whole := joined(parts)
	return parts[earlier].shortfall() > 0 && parts[later].shortfall() > 0 && chanceOfGap(whole.some, whole.rest)/2 < alarms*allowance(whole.some.n)
}

// proposeRules proposes a rule for each habit whose cost a rule would have reduced. The selection must hold all
// of a book's live trades.
func (s selection) proposeRules(found *findings, runs []run, basis Basis, equityBefore func(moment int64) float64) {
	// These rules act when a trade opens, so they cannot be judged from closing times.
	if basis == Opened {
		s.proposeHours(found)
		s.proposePause(found, runs)
	}
	s.proposeCap(found, runs, equityBefore)
}

// replayed returns the rule with what it would have saved, or nil unless it saves money in both halves of the history. cut gives the
// share of each trade that the rule would have removed.
func (s selection) replayed(rule risk.HabitRule, cut func(index int) float64) *Proposal {
	var saved halves[amount]
	var trades halves[int]
	for i, t := range s.trades {
		if share, half := cut(i), s.halfOf(i); share > 0 {
			saved[half], trades[half] = saved[half].minus(t.part(share)), trades[half]+1
		}
	}
	if !saved[earlier].positive() || !saved[later].positive() {
		return nil
	}
	return &Proposal{
		Rule: rule, SplitAt: instant(s.trades[(len(s.trades)-1)/2].closed),
		Earlier: Saving{trades[earlier], saved[earlier].view()}, Later: Saving{trades[later], saved[later].view()},
	}
}

// part is a share of the trade's result. It is exact for the whole.
func (t *trade) part(share float64) amount {
	if share == 1 {
		return t.pnl
	}
	return amountOf(decimal.NewFromFloat(share * t.result).Round(usualPlaces))
}

func (s selection) groupsOf(shows func(index int) bool) (some, rest group) {
	for i, t := range s.trades {
		if shows(i) {
			some.observe(t)
		} else {
			rest.observe(t)
		}
	}
	return some, rest
}

func (s selection) proposeHours(found *findings) {
	hourOf := slices.Repeat([]int{-1}, len(s.trades))
	var byHour halves[[24]sample]
	s.eachMoment(Opened, func(i int, at localTime, hasHour bool) {
		if t := s.trades[i]; hasHour {
			hourOf[i] = at.hour()
			byHour[s.halfOf(i)][at.hour()].add(t.localClose.day, t.result)
		}
	})
	var hours []int
	for hour := range 24 {
		if byHour[earlier][hour].n+byHour[later][hour].n >= leastTrades {
			hours = append(hours, hour)
		}
	}
	for _, hour := range hours {
		var parts halves[contrast]
		for half := range parts {
			for other, results := range byHour[half] {
				if other == hour {
					parts[half].some = results
				} else {
					parts[half].rest.merge(results)
				}
			}
		}
		if !costly(parts, hourAlarms/float64(len(hours))) {
			continue
		}
		inHour := func(i int) bool { return hourOf[i] == hour }
		if p := s.replayed(risk.HabitRule{Setting: risk.BlockedHours, Hour: &hour}, func(i int) float64 { return oneIf(inHour(i)) }); p != nil {
			if subject := hourSubject(Opened, hour); !found.attach(p, HourOfDay, subject) {
				some, rest := s.groupsOf(inHour)
				found.addGap(HourOfDay, subject, some, rest).Proposal = p
			}
		}
	}
}

// pauseTrial is a pause, and the results of the trades that it would have stopped.
type pauseTrial struct {
	risk.LossPause
	parts halves[contrast]
}

// pauseTrials lists the pauses that divide the trades into two groups large enough to compare, and how many separate tests they amount to.
func (s selection) pauseTrials(runs []run) (trials []pauseTrial, tests float64) {
	for losses := 1; losses <= LosingStreak; losses++ {
		for _, minutes := range pauseMinutes {
			trials = append(trials, pauseTrial{LossPause: risk.LossPause{Losses: losses, Minutes: minutes}})
		}
	}
	for i, t := range s.trades {
		half := s.halfOf(i)
		for p := range trials {
			trials[p].parts[half].add(t, runs[i].pauses(t, trials[p].LossPause), t.result)
		}
	}
	trials = slices.DeleteFunc(trials, func(p pauseTrial) bool {
		whole := joined(p.parts)
		return !whole.some.enough() || !whole.rest.enough()
	})
	for i, p := range trials {
		novelty := 1.0
		for _, other := range trials[:i] {
			if nested := other.Losses == p.Losses || other.Minutes >= p.Minutes; nested {
				novelty = min(novelty, noveltyOf(joined(p.parts), joined(other.parts)))
			}
		}
		tests += novelty
	}
	return trials, tests
}

// noveltyOf is the share of a test's false alarms that another does not raise too, where the trades of one include those of the other.
// Summing these is the Hunter-Worsley bound, which is Bonferroni's for tests that have nothing in common.
func noveltyOf(a, b contrast) float64 {
	// threshold is above the z that any pause must reach, which errs towards more tests.
	const threshold = 3
	odds := a.some.n * b.rest.n / (a.rest.n * b.some.n)
	angle := math.Acos(math.Sqrt(min(odds, 1/odds)))
	return math.Erf(threshold * math.Tan(angle/2) / math.Sqrt2)
}

// proposePause takes, of the pauses whose trades did worse beyond chance, the one that was clearest on the earlier half.
func (s selection) proposePause(found *findings, runs []run) {
	trials, tests := s.pauseTrials(runs)
	found.tested(ResultsAfterLosses, len(trials) > 0)
	if trials = slices.DeleteFunc(trials, func(p pauseTrial) bool { return !costly(p.parts, pauseAlarms/tests) }); len(trials) == 0 {
		return
	}
	best := slices.MaxFunc(trials, func(a, b pauseTrial) int {
		return cmp.Compare(a.parts[earlier].shortfall(), b.parts[earlier].shortfall())
	}).LossPause
	obeyed := s.runsBefore(&best)
	rule := risk.HabitRule{Setting: risk.PauseAfterLosses, Losses: best.Losses, Minutes: best.Minutes}
	if p := s.replayed(rule, func(i int) float64 { return oneIf(obeyed[i].pauses(s.trades[i], best)) }); p != nil && !found.attach(p, ResultsAfterLosses, "") {
		some, rest := s.groupsOf(func(i int) bool { return runs[i].pauses(s.trades[i], best) })
		found.addGap(ResultsAfterLosses, fmt.Sprintf("Trades opened within %d minutes of %s", best.Minutes, runWords(best.Losses)), some, rest).Proposal = p
	}
}

func (r run) pauses(t *trade, pause risk.LossPause) bool {
	return t.hasEntry && int(r.losses) >= pause.Losses && t.opened-r.lastLoss < (time.Duration(pause.Minutes)*time.Minute).Microseconds()
}

// proposeCap looks for risk that grows after losses. The cap is the earlier half's median risk after a win.
func (s selection) proposeCap(found *findings, runs []run, equityBefore func(moment int64) float64) {
	// percents is each trade's risk in percent of equity, or 0 if that is not known.
	percents := make([]float64, len(s.trades))
	var usual []float64
	for i, t := range s.trades {
		if !stated(t.r) || t.r*t.result <= 0 {
			continue
		}
		if equity := equityBefore(t.opened); equity > 0 {
			if percents[i] = 100 * t.result / t.r / equity; runs[i].losses == 0 && s.halfOf(i) == earlier {
				usual = append(usual, percents[i])
			}
		}
	}
	if len(usual) < leastTrades {
		return
	}
	var byRun [LosingStreak]halves[contrast]
	for i, t := range s.trades {
		if percents[i] > 0 {
			half, size := s.halfOf(i), math.Log(percents[i])
			for shorter := range byRun {
				byRun[shorter][half].add(t, int(runs[i].losses) > shorter, size)
			}
		}
	}
	var after int
	var growth halves[contrast]
	for shorter, parts := range byRun {
		if parts[earlier].shortfall() < growth[earlier].shortfall() {
			after, growth = shorter+1, parts
		}
	}
	whole := joined(growth)
	ratio := math.Exp(whole.some.mean() - whole.rest.mean())
	// Two decimals, rounded up, let the usual trade pass.
	limit := decimal.NewFromFloat(stats.Quantile(usual, 0.5)).Round(usualPlaces).RoundCeil(2)
	percent := limit.InexactFloat64()
	if growth[later].shortfall() >= 0 || ratio < leastRatio || !beyondChance(chanceOfGap(whole.some, whole.rest), LosingStreak) || percent == 0 || percent > 100 {
		return
	}
	p := s.replayed(risk.HabitRule{Setting: risk.MaxSizeAfterLosses, Losses: after, RiskPct: new(op.Dec(limit))}, func(i int) float64 {
		return oneIf(int(runs[i].losses) >= after) * (1 - percent/max(percent, percents[i]))
	})
	if p != nil && !found.attach(p, SizeAfterLosses, "") {
		found.tested(SizeAfterLosses, true)
		f := found.add(SizeAfterLosses, whole.some.count()+whole.rest.count(), "Trades opened after %s risk %.2f times as much as the rest (%d and %d trades).",
			runWords(after), ratio, whole.some.count(), whole.rest.count())
		f.Cost, f.Proposal = new(op.Dec(p.Earlier.Saved.Add(p.Later.Saved.Decimal))), p
	}
}

func runWords(losses int) string {
	if losses == 1 {
		return "a loss"
	}
	return fmt.Sprintf("%d or more losses in a row", losses)
}
