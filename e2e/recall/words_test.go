package recall_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
)

func TestTheOneLossThatBearsOnTheQuestionLeadsTheBrief(t *testing.T) {
	d := newDesk(t)
	d.routine(46)
	d.remember("cpi", -1, "CPI print hotter than expected", `"context_regime":"volatile"`)
	d.remember("nfp", -1, "Breakout", `"reflection":"Forgot the nonfarm payrolls"`)
	d.remember("tagged", -1, "Breakout", `"tags":["revenge-trade"]`)
	d.remember("stemmed", -1, "Spreads were widening")
	for question, id := range map[string]string{
		"CPI print due": "cpi", "inflation data": "cpi", "NFP jobs report": "nfp", "on tilt": "tagged", "the spread widened": "stemmed",
	} {
		assert.Contains(t, d.brief(question, `"context_regime":"ranging"`).Memories[0], "Matches your words: live trade "+id+", long AAPL, lost 10 USD (-1.0R) on 2026-02-11.", question)
		recalled := d.brief(question, full).Recall
		assert.Equal(t, id, recalled.Warnings[0].MemoryID, question)
		assert.Equal(t, new(-2.0), recalled.Warnings[4].PnLR, "the worst similar loss keeps a place")
	}

	assert.Contains(t, d.brief("inflation data").BaseRate, "mean -1.00R. All in a like market: 50 trades, 23 won, 27 lost, mean +0.38R")
	for _, unworded := range []string{`"market_context":"zebra"`, `"use_hybrid":false`} {
		recalled := must(d, d.Owner, recall.RecallMemories, `"symbol":"AAPL","market_context":"CPI"`, unworded)
		assert.Equal(t, 50, recalled.BaseRate.N)
		assert.Nil(t, recalled.WiderRate)
		assert.Contains(t, recalled.Warnings[0].MemoryID, "routine")
	}
}

func TestALossElsewhereWarnsOnlyOfTheSameEvent(t *testing.T) {
	d := newDesk(t)
	d.routine(6)
	d.remember("gold", -1, "FOMC whipsaw", `"symbol":"XAUUSD"`)
	d.remember("other-strategy", -1, "Powell spoke", `"strategy_name":"Trend"`)
	d.remember("won", 1, "FOMC", `"symbol":"EURUSD"`)
	d.remember("won-in-all", -1, "FOMC", `"symbol":"MSFT","position_id":"p"`)
	d.remember("won-in-all-2", 3, "FOMC", `"symbol":"MSFT","position_id":"p"`)
	d.remember("no-event", -5, "Double top", `"symbol":"XAUUSD"`)

	brief := d.brief("Fed meeting, double top", full)
	var bearing []string
	for _, m := range brief.Recall.Warnings {
		if m.Relevance > 0 {
			bearing = append(bearing, m.MemoryID)
		}
	}
	assert.ElementsMatch(t, []string{"gold", "other-strategy"}, bearing)
	assert.Equal(t, 6, brief.Recall.BaseRate.N, "they are no evidence")
	assert.Equal(t, "gold", must(d, d.Owner, recall.RecallMemories, `"symbol":"TSLA","market_context":"Federal Reserve","strategy_name":"Fade"`).Warnings[0].MemoryID)
	assert.NotContains(t, strings.Join(d.brief("Fed meeting", `"as_of":"2026-02-11"`).Memories, " "), "gold")
}

func TestATeamsSynonymsReachItsOldTradesAndNoOtherTeams(t *testing.T) {
	d := newDesk(t)
	other := desk{d.NewDesk(t), d.app, t}
	for _, each := range []desk{d, other} {
		each.routine(12)
		each.remember("it", -1, "Caught by the grand circus")
	}
	finds := func(d desk) bool { return strings.Contains(d.brief("Nonfarm payrolls").Memories[0], "trade it,") }
	require.False(t, finds(d))

	set := must(d, d.Owner, recall.AddSynonyms, `"terms":["NFP, grand circus"," nfp"]`)
	assert.Equal(t, []string{"NFP", "grand circus"}, set.Terms)
	assert.Equal(t, set, must(d, d.Owner, recall.AddSynonyms, `"terms":["nfp","Grand Circus"]`))
	assert.True(t, finds(d))
	assert.False(t, finds(other))

	ref := fmt.Sprintf(`"synonyms_id":%q`, set.ID)
	_, err := try(other, other.Owner, recall.RemoveSynonyms, ref)
	assert.True(t, op.Is(err, op.NotFound), err)
	must(d, d.Owner, recall.RemoveSynonyms, ref)
	assert.False(t, finds(d))

	for terms, problem := range map[string]string{`"one"`: "has none", `"NFP"`: "two or more", `"NFP","` + strings.Repeat("x", 61) + `"`: "60 characters"} {
		_, err = try(d, d.Owner, recall.AddSynonyms, `"terms":[`+terms+`]`)
		assert.ErrorContains(t, err, problem)
	}
}

func TestABeliefIsProfitableOnlyIfRealMoneyIs(t *testing.T) {
	d := newDesk(t)
	d.remember("paper", 2, "quiet", `"provenance":"paper"`)
	for i := range 126 {
		d.remember(fmt.Sprint(i), 0.5, "quiet")
	}
	d.remember("crash", -81, "quiet")
	beliefs := func() (said []string) {
		for _, m := range must(d, d.Owner, recall.RecallMemories, `"symbol":"AAPL","market_context":"","memory_types":"semantic"`).Memories {
			said = append(said, m.Proposition)
		}
		return said
	}
	assert.ElementsMatch(t, []string{"Fade has lost 180 in AAPL over 127 live trades", "Fade has made 20 in AAPL over 1 paper trade"}, beliefs())
	d.remember("back", 19, "quiet")
	assert.Contains(t, beliefs(), "Fade is profitable in AAPL so far: it has made 10 over 128 live trades")
}
