package gate

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

var gold = Setup{Strategy: "Breakout", Symbol: "XAUUSD", Direction: ledger.Long}

// story is a book of 10,000 with a limit of 20%, whose trades close a minute apart.
type story struct {
	*Replay
	now  time.Time
	risk float64
}

func newStory() *story {
	book := op.Book{StartingEquity: decimal.NewFromInt(10_000), DrawdownLimit: decimal.New(2, -1)}
	return &story{Replay: NewReplay(book), now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), risk: 10}
}

func (s *story) add(setup Setup, provenance ledger.Provenance, rounds int, multiples ...float64) *story {
	for _, r := range slices.Repeat(multiples, rounds) {
		s.now = s.now.Add(time.Minute)
		move := r
		if setup.Direction == ledger.Short {
			move = -r
		}
		s.Trade(ledger.Trade{RecordedAt: s.now, Facts: ledger.Facts{
			EntryPrice: decimal.NewFromInt(100), ExitPrice: decimal.NewFromFloat(100 + move),
			Strategy: setup.Strategy, Symbol: setup.Symbol, Regime: setup.Regime, Direction: setup.Direction, Provenance: provenance,
			PnL: decimal.NewFromFloat(r * s.risk), PnLR: &r, LotSize: new(decimal.NewFromInt(1)),
		}})
	}
	return s
}

// withStop puts the stop 1R away, as the stories' trades had it.
func withStop(p Proposal) Proposal {
	p.Entry, p.Stop = new(decimal.NewFromInt(100)), new(decimal.NewFromInt(99))
	return p
}

func (s *story) live(rounds int, multiples ...float64) *story {
	return s.add(gold, ledger.Live, rounds, multiples...)
}

func sized(s *story, risk float64) *story {
	s.risk = risk
	return s
}

func (s *story) after(years int) *story {
	s.now = s.now.AddDate(years, 0, 0)
	return s
}

func (s *story) judge() judge { return s.judgeAt(s.now) }

func TestWhatEachKindOfRecordEarns(t *testing.T) {
	fade := Setup{Strategy: "Fade", Symbol: "ES", Direction: ledger.Long}
	picker := newStory()
	for i := range 30 {
		picker.add(Setup{Strategy: gold.Strategy, Symbol: fmt.Sprint("STOCK", i), Direction: ledger.Long}, ledger.Live, 1, -1, 2)
	}
	for name, c := range map[string]struct {
		*story
		tier    Tier
		finding Finding
	}{
		"+0.2R over 40 trades":                    {newStory().live(8, -1, 2, -1, -1, 2), Full, PositiveEdge},
		"break-even":                              {newStory().live(30, -1, 2, -1), Reduced, UncertainEdge},
		"a lucky start":                           {newStory().live(8, 3), Reduced, FewTrades},
		"an unlucky start":                        {newStory().live(5, -1), Reduced, FewTrades},
		"one huge win among losses":               {newStory().live(30, -1).live(1, 100), Skip, NegativeEdge},
		"many small wins, and losses beyond them": {newStory().live(6, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, -3), Skip, NegativeEdge},
		"a long record that turned":               {newStory().live(500, -1, 2).live(30, -1), Skip, NegativeEdge},
		"a bad record that recovered":             {newStory().live(20, -1, -1, -1, -1, 2).live(40, -1, 2, 2), Full, PositiveEdge},
		"tiny wins, then large losses":            {sized(sized(newStory(), 0.01).live(200, 2), 100).live(2, -1), Reduced, LosingMoney},
		"wins at half size, losses at full":       {sized(newStory().live(10, -1), 5).live(60, 2), Full, PositiveEdge},
		"a good record, ten years old":            {newStory().live(20, -1, 2).after(10), Reduced, StaleRecord},
		"a bad record, a year old":                {newStory().live(30, -1).after(1), Skip, NegativeEdge},
		"a loser among another's winners":         {newStory().live(30, -1).add(fade, ledger.Live, 1000, -1, 2), Skip, NegativeEdge},
		"a new strategy beside a loser":           {newStory().add(fade, ledger.Live, 90, -1), Reduced, FewTrades},
		"a stock picker's next stock":             {picker, Full, PositiveEdge},
		"only backtest winners":                   {newStory().add(gold, ledger.Backtest, 500, 2), Reduced, FewTrades},
		"only paper losers":                       {newStory().add(gold, ledger.Paper, 30, -1), Skip, SimulatedLosses},
		"live winners, then paper losers":         {newStory().live(20, -1, 2).add(gold, ledger.Paper, 60, -1), Reduced, SimulatedDoubt},
		"a fine backtest that fails live":         {newStory().add(gold, ledger.Backtest, 500, -1, 2).live(5, -1, -1, -1, -1, 2, -1, -1, -1, -1, -1), Skip, NegativeEdge},
		"another strategy's paper winners":        {newStory().live(30, -1).add(fade, ledger.Paper, 500, 2), Skip, NegativeEdge},
	} {
		verdict := c.Legitimacy(gold, c.now)
		assert.Equal(t, []any{c.tier, c.finding}, []any{verdict.Tier, verdict.Findings[0]}, "%s: %+v", name, verdict.Live)
	}
}

func TestDrawdownOverridesASoundRecordFromExactlyHalfItsLimit(t *testing.T) {
	for loss, want := range map[float64]Tier{1019.99: Full, 1020: Reduced, 2039.99: Reduced, 2040: Skip} {
		s := newStory().live(20, -1, 2) // the peak is 10,200
		s.risk = loss
		s.add(Setup{Strategy: "Fade", Symbol: "ES"}, ledger.Live, 1, -1)
		assert.Equal(t, want, s.Legitimacy(gold, s.now).Tier, loss)

		s.Adjust(ledger.Adjustment{Kind: ledger.PeakReset})
		assert.Equal(t, Full, s.Legitimacy(gold, s.now).Tier, "after a reset of the peak")
	}
}

// boldStory makes 0.24R a trade with a mean square of 2.2, so its plain Kelly fraction is 11%. A lot risks 3,000 of 40,000.
func boldStory() *story {
	s := newStory()
	s.book.DrawdownLimit, s.risk = decimal.NewFromInt(1), 3000
	return s.live(8, 2, -1, 2, -1, -1).live(1, 2)
}

func TestAnOrdinarySizeThatIsOverKellyIsReduced(t *testing.T) {
	s := boldStory()
	assert.Equal(t, []Finding{OverKelly}, s.Quality(withStop(Proposal{Setup: gold, Lot: 1.5}), s.now).limitedBy())
	assert.Equal(t, Full, s.Quality(withStop(Proposal{Setup: gold, Lot: 0.1}), s.now).Tier)
	assert.Equal(t, Full, s.Quality(Proposal{Setup: gold, Lot: 1.5}, s.now).Tier, "with no stop, the risk is not known")
}

func TestAnEdgeInRSaysWhatStoodForRWhereNoTradeStatedIt(t *testing.T) {
	const note = "R a trade (with no pnl_r, 1R is the usual loss), and the chance"
	unstated := newStory()
	for _, pnl := range slices.Repeat([]int64{-10, 20}, 20) {
		unstated.now = unstated.now.Add(time.Minute)
		unstated.Trade(ledger.Trade{RecordedAt: unstated.now, Facts: ledger.Facts{
			Strategy: gold.Strategy, Symbol: gold.Symbol, Direction: gold.Direction, Provenance: ledger.Live, PnL: decimal.NewFromInt(pnl),
		}})
	}
	assert.Contains(t, unstated.judge().standing(gold).Recommendation, note)
	assert.Contains(t, newStory().live(20, -1, 2).judge().standing(gold).Recommendation, "R a trade, and the chance")
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func anySetup(random *rand.Rand) Setup {
	return Setup{pick(random, "A", "A", "A", "B"), pick(random, "X", "X", "X", "X", "Y"), pick(random, "", "calm", "wild"), pick(random, ledger.Long, ledger.Long, ledger.Long, ledger.Short)}
}

func anyStory(random *rand.Rand) *story {
	s := newStory()
	s.risk = pick(random, 1e-9, 10, 10, 100, 400)
	for range random.IntN(4) {
		provenance, winRate := pick(random, ledger.Live, ledger.Live, ledger.Live, ledger.Paper), random.Float64()*0.7
		for range random.IntN(60) {
			r := pick(random, -1.0, -1, -1, 0)
			if random.Float64() < winRate {
				r = 3 * random.Float64()
			}
			s.add(anySetup(random), provenance, 1, r)
		}
		s.after(pick(random, 0, 0, 0, 0, 0, 6))
	}
	return s
}

func TestTierMultiplierSentenceAndStateNeverContradict(t *testing.T) {
	words := map[float64]string{1: "full size", 0.5: "reduced size", 0: "skip"}
	multipliers := map[Tier]float64{"full": 1, "reduced": 0.5, "skip": 0}
	ceilings := map[ledger.Action]float64{"normal": 1, "reduce_size": 0.5, "stop_trading": 0}
	random, seen := rand.New(rand.NewPCG(1, 2)), map[Finding]bool{}
	for i := range 800 {
		s, p := anyStory(random), Proposal{Setup: anySetup(random), Lot: pick(random, 1e-30, 1, 1, 2, 5, 1e14), Described: random.IntN(2) == 0}
		if i%10 == 0 {
			s, p = boldStory().add(p.Setup, ledger.Live, random.IntN(8), -0.01), Proposal{Setup: gold, Lot: 0.1 + random.Float64()}
		}
		if i%50 == 1 {
			s = sized(newStory().add(p.Setup, ledger.Live, 15, -1, 1), 300).add(Setup{Strategy: "C", Symbol: "X"}, ledger.Live, 6, -1)
			p.Lot, p.Described = 5.5, false
		}
		if i%4 < 3 {
			p = withStop(p)
		}
		j := s.judge()
		l, q := j.legitimacy(p.Setup), j.quality(p)
		require.LessOrEqual(t, multipliers[q.Tier], multipliers[l.Tier])
		require.False(t, l.Tier == Full && l.score < 0.7 || q.Tier == Full && q.score < 5, "full size on a low score")

		for _, a := range []explanation{j.explainLegitimacy(p.Setup, l), j.explainQuality(p.Setup, q)} {
			advice := a.advice()
			require.Equal(t, multipliers[a.verdict.Tier], advice.PositionMultiplier)
			require.LessOrEqual(t, advice.PositionMultiplier, ceilings[j.state.Report(j.book).RecommendedAction])
			said := strings.ToLower(advice.Recommendation + strings.Join(advice.Reasons, " "))
			for multiplier, word := range words {
				require.Equal(t, multiplier == advice.PositionMultiplier, strings.Contains(said, word), said)
			}
			require.NotEmpty(t, advice.WouldChange)
			require.Equal(t, a.verdict.Tier == Full, len(advice.LimitedBy) == 0)

			text, err := json.Marshal([]any{advice, l.factors, j.factors(p, q), q.evidence(p.Setup)})
			require.NoError(t, err)
			require.NotRegexp(t, garbled, string(text))
			for _, finding := range a.verdict.Findings {
				seen[finding] = true
			}
		}
	}
	assert.Len(t, seen, 18, "the stories must reach every finding: %v", seen)
}

var (
	garbled     = regexp.MustCompile(`NaN|Inf|%!`)
	promisedRun = regexp.MustCompile(`\((\d+) straight (wins|losses) of 1R would do it\)`)
)

func TestThePromisedRunOfResultsChangesTheAnswerAndNoShorterOneDoes(t *testing.T) {
	random, promises := rand.New(rand.NewPCG(5, 6)), 0
	for range 300 {
		s, setup := anyStory(random), anySetup(random)
		before := s.judge().legitimacy(setup)
		promise := promisedRun.FindStringSubmatch(s.judge().explainLegitimacy(setup, before).wouldChange())
		if promise == nil {
			continue
		}
		promises++
		n, err := strconv.Atoi(promise[1])
		require.NoError(t, err)
		r, provenance := map[string]float64{"wins": 1, "losses": -1}[promise[2]], ledger.Paper
		if before.Findings[0] == PositiveEdge || before.Findings[0] == UncertainEdge {
			provenance = ledger.Live
		}
		moved := func() bool {
			return r*(s.Legitimacy(setup, s.now).Findings[0].Allows().Multiplier()-before.Findings[0].Allows().Multiplier()) > 0
		}
		s.add(setup, provenance, n-1, r)
		require.False(t, moved(), promise[0])
		s.add(setup, provenance, 1, r)
		require.True(t, moved(), promise[0])
	}
	assert.Greater(t, promises, 50)
}
