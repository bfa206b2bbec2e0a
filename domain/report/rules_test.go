package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/risk"
)

func proposals(b Behavior) (rules []risk.HabitRule) {
	for _, f := range b.Findings {
		if f.Proposal != nil {
			rules = append(rules, f.Proposal.Rule)
		}
	}
	return rules
}

func TestTheCostliestHabitComesFirstAndOnlyACostlyOneHasARule(t *testing.T) {
	// Each day wins at 09:00, loses three times, wins at double size, and then loses at 15:00.
	b := behaviorOf(7*44, func(i int, t *ledger.Trade) {
		step := i % 7
		hold(t, i/7, time.Duration(9+step)*time.Hour, time.Minute)
		t.PnL, t.LotSize = exact([]float64{50, -1, -1, -1, 12.68, 20, -64.25}[step]), new(exact(1+oneIf(step == 4)))
	})
	first, last := b.Findings[0], b.Findings[len(b.Findings)-1]
	assert.Contains(t, first.Sentence, "from 15:00 to 15:59")
	assert.Equal(t, "2827", first.Cost.String())
	require.NotNil(t, first.Proposal)
	assert.Equal(t, "Open nothing from 15:00 to 15:59", first.Proposal.Rule.String())
	assert.Equal(t, []any{22, "1413.5"}, []any{first.Proposal.Later.TradeCount, first.Proposal.Later.Saved.String()})

	doubling := b.Findings[slices.IndexFunc(b.Findings, func(f Finding) bool { return f.Topic == SizeAfterLosses })]
	assert.InDelta(t, -279, doubling.Cost.InexactFloat64(), 20, "half of 44 wins of 12.68, but for the first days, which have no usual size yet")
	assert.Nil(t, doubling.Proposal)
	assert.True(t, last.Cost.IsNegative())
}

func TestAHabitThatHasStoppedGetsNoRule(t *testing.T) {
	b := behaviorOf(6*100, func(i int, t *ledger.Trade) {
		hold(t, i/6, time.Duration(10+i%6)*time.Hour, time.Minute)
		if t.PnL = exact(10); i%6 == 5 && i < 300 {
			t.PnL = exact(-100)
		}
	})
	assert.Equal(t, "4500", b.Findings[0].Cost.String())
	assert.Empty(t, proposals(b))
}

func TestAPauseIsReplayedAsItWouldHaveBeenObeyed(t *testing.T) {
	// A loss is chased after 9 minutes and after 19. Once the first chase is stopped, a pause of 15 minutes is over before the second.
	b := behaviorOf(5*40, func(i int, t *ledger.Trade) {
		step := i % 5
		hold(t, i/5, time.Duration(i/5%12)*time.Hour+time.Duration([]int{0, 10, 20, 300, 400}[step])*time.Minute, time.Minute)
		t.PnL = exact([]float64{-1, -30, -20, 40, 40}[step])
	})
	i := slices.IndexFunc(b.Findings, func(f Finding) bool { return f.Proposal != nil })
	require.GreaterOrEqual(t, i, 0)
	assert.Equal(t, "2000", b.Findings[i].Cost.String())
	p := b.Findings[i].Proposal
	assert.Equal(t, "Open nothing for 15 minutes after a loss", p.Rule.String())
	assert.Equal(t, []any{20, "600"}, []any{p.Later.TradeCount, p.Later.Saved.String()})
}

func TestRiskThatGrowsAfterLossesIsCappedAtTheUsual(t *testing.T) {
	// The usual risk is 100 of 10,000. After two losses it is 300, and loses.
	b := behaviorOf(5*60, func(i int, t *ledger.Trade) {
		r := []float64{1, -1, -1, -1, 0.25}[i%5]
		t.Timestamp, t.PnLR, t.PnL = new(monday.AddDate(0, 0, i)), &r, exact(r*[]float64{100, 100, 100, 300, 300}[i%5])
	})
	i := slices.IndexFunc(b.Findings, func(f Finding) bool { return f.Topic == SizeAfterLosses })
	require.GreaterOrEqual(t, i, 0)
	p := b.Findings[i].Proposal
	assert.Equal(t, "Risk at most 1% of equity after 2 losses in a row", p.Rule.String())
	assert.Equal(t, []any{60, "4500"}, []any{p.Later.TradeCount, p.Later.Saved.String()}, "30 times 200 of a loss, less 50 of a win")
}

// payoff draws a result in R that has the given mean.
type payoff func(random *rand.Rand, mean float64) float64

func normal(random *rand.Rand, mean float64) float64 { return mean + random.NormFloat64() }

func twoToOne(random *rand.Rand, mean float64) float64 {
	return 3*oneIf(random.Float64() < (mean+1)/3) - 1
}

// premium wins a little nine times in ten, as a seller of options does.
func premium(random *rand.Rand, mean float64) float64 {
	return mean + 0.3 - 3*oneIf(random.Float64() < 0.1)
}

// invented is a book of 600 trades, one in each hour that it trades. Their mean is 0.5R lower in the planted setting's habit.
// With six hours that takes in 100 of them: the 15:00 hour, or about two in five of the trades that follow a loss, in haste.
type invented struct {
	draw    payoff
	mean    float64
	hours   int
	planted string
}

func (b invented) behavior(random *rand.Rand) Behavior {
	var last ledger.Trade
	return behaviorOf(600, func(i int, t *ledger.Trade) {
		hour := 16 - b.hours + i%b.hours
		hold(t, i/b.hours, time.Duration(hour)*time.Hour+time.Duration(random.IntN(20))*time.Minute, 5*time.Minute)
		hasty := b.planted != risk.BlockedHours && b.hours == 6 && i%6 > 0 && last.PnL.IsNegative() && random.Float64() < 0.38
		if hasty {
			t.EntryAt, t.ExitAt = new(last.ExitAt.Add(time.Minute)), new(last.ExitAt.Add(5*time.Minute))
		}
		r := b.draw(random, b.mean-0.5*oneIf(b.planted == risk.BlockedHours && hour == 15 || b.planted == risk.PauseAfterLosses && hasty))
		t.PnL, t.PnLR = exact(100*r), &r
		last = *t
	})
}

func TestRulesAreProposedForPlantedHabitsAndSeldomForNone(t *testing.T) {
	for seed, c := range []struct {
		name string
		invented
	}{
		{"no habit, normal", invented{normal, 0, 6, ""}},
		{"no habit, 2 to 1", invented{twoToOne, 0, 6, ""}},
		{"no habit, a losing book", invented{twoToOne, -0.3, 6, ""}},
		{"no habit, rare large losses", invented{premium, 0, 6, ""}},
		{"no habit, losing in 4 hours", invented{normal, -0.3, 4, ""}},
		{"no habit, losing in 16 hours", invented{normal, -0.3, 16, ""}},
		{"an hour, normal", invented{normal, 0.1, 6, risk.BlockedHours}},
		{"haste, normal", invented{normal, 0.1, 6, risk.PauseAfterLosses}},
		{"an hour, 2 to 1", invented{twoToOne, 0.1, 6, risk.BlockedHours}},
		{"haste, 2 to 1", invented{twoToOne, 0.1, 6, risk.PauseAfterLosses}},
	} {
		random, proposed, runs := rand.New(rand.NewPCG(6, uint64(seed))), 0, 3**books
		for range runs {
			if slices.ContainsFunc(proposals(c.behavior(random)), func(r risk.HabitRule) bool {
				return c.planted == "" || r.Setting == c.planted && (r.Hour == nil || *r.Hour == 15)
			}) {
				proposed++
			}
		}
		share := float64(proposed) / float64(runs)
		t.Logf("%s: %.1f%% of %d", c.name, 100*share, runs)
		// A share may miss its target by two standard errors of the count.
		margin := func(target float64) float64 { return 2 * math.Sqrt(target*(1-target)/float64(runs)) }
		if c.planted == "" {
			assert.LessOrEqual(t, share, 0.05+margin(0.05), c.name)
		} else {
			assert.GreaterOrEqual(t, share, 0.8-margin(0.8), c.name)
		}
	}
}
