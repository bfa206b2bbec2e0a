package pause_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
)

// witness is what a caller saw happen to one intent. It knows nothing of the machine.
type witness struct {
	ref          pause.IntentRef
	capturedAt   time.Time
	preflights   []string
	version      int
	held, closed bool
	cooledFrom   time.Time
}

// walk makes calls at random, and holds each fill to the steps that were seen before it.
type walk struct {
	desk
	random  *rand.Rand
	intents []*witness
	// preflights has every id that was handed out, those of what-ifs too.
	preflights []string
	version    int
	seen       map[string]int
}

func pick[T any](w *walk, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *walk) step() {
	if len(w.intents) == 0 || w.intents[len(w.intents)-1].closed || w.random.IntN(30) == 0 {
		text := pick(w, rash, modest, "short $900 of BTC with a 5% stop", "buy 1 ETH", "sell $100 of ETH with a 2% stop")
		w.intents = append(w.intents, &witness{ref: w.capture(text), capturedAt: w.Clock.Now()})
		return
	}
	// Mostly the newest, or few would get far.
	newest := w.intents[len(w.intents)-1]
	intent := pick(w, newest, newest, newest, newest, pick(w, w.intents...))
	switch roll := w.random.IntN(100); {
	case roll < 18:
		w.check(intent)
	case roll < 38:
		id := w.somePreflight(intent)
		if w.cool(intent.ref, id).Status != pause.StatusRejected && intent.cooledFrom.IsZero() {
			require.Contains(w.t, intent.preflights, id)
			intent.cooledFrom = w.Clock.Now()
		}
	case roll < 79:
		w.tryToFill(intent)
	case roll < 80:
		intent.closed = run(w.desk, pause.Abandon, w.agent, pause.AbandonInput{IntentRef: intent.ref}).Status == pause.StatusAbandoned || intent.closed
	case roll < 85:
		w.version = w.setPolicy(pick(w, w.agent, w.Owner), risk.LimitChanges{MaxOrdersPerDay: new(pick(w, 3, 20, 50))}).Policy.Version
	default:
		w.wait(pick(w, 0, time.Minute, 10*time.Minute, 19*time.Minute, 20*time.Minute))
	}
}

func (w *walk) somePreflight(intent *witness) string {
	likely := pick(w, slices.Concat(intent.preflights, w.preflights[len(w.preflights)-1:])...)
	return pick(w, likely, likely, pick(w, w.preflights...))
}

func (w *walk) check(intent *witness) {
	lenient := &pause.WhatIf{Equity: dec("1000000"), LimitChanges: risk.LimitChanges{RequireStop: new(false)}}
	in := pause.PreflightInput{IntentRef: intent.ref, WhatIf: pick(w, nil, nil, nil, lenient)}
	result := run(w.desk, pause.RunPreflight, w.agent, in)
	if result.Status == pause.StatusRejected {
		return
	}
	w.preflights = append(w.preflights, result.PreflightID)
	if in.WhatIf == nil {
		intent.preflights, intent.version, intent.held = append(intent.preflights, result.PreflightID), w.version, intent.held || !result.Passed
	}
}

func (w *walk) tryToFill(intent *witness) {
	actor := pick(w, w.agent, w.trusted, w.Owner, w.Owner)
	in := pause.ConfirmInput{IntentRef: intent.ref, Phrase: pick(w, phrase, phrase, phrase, "confirm paper order"), PreflightID: pick(w, "", "", "", w.somePreflight(intent))}
	result := run(w.desk, pause.Confirm, actor, in)
	if result.Preflight != nil {
		intent.preflights, intent.held = append(intent.preflights, result.Preflight.PreflightID), true
	}
	if result.Status != pause.StatusFilled {
		w.seen[string(result.Reason)]++
		intent.closed = intent.closed || result.Reason == pause.IntentExpired
		return
	}
	t, now := w.t, w.Clock.Now()
	require.False(t, intent.closed, "filled, abandoned or expired before")
	require.NotEmpty(t, intent.preflights)
	require.Contains(t, []string{"", intent.preflights[len(intent.preflights)-1]}, in.PreflightID)
	require.Equal(t, w.version, intent.version)
	require.Equal(t, phrase, in.Phrase)
	require.NotEqual(t, w.agent.TokenID, actor.TokenID)
	if intent.held {
		require.Equal(t, op.Person, actor.Kind)
		require.False(t, intent.cooledFrom.IsZero())
		require.GreaterOrEqual(t, now.Sub(intent.cooledFrom), 20*time.Minute)
		w.seen["held fill"]++
	} else {
		require.Empty(t, result.Fill.Overridden)
		require.Less(t, now.Sub(intent.capturedAt), 30*time.Minute)
		w.seen["passed fill"]++
	}
	intent.closed = true
}

func TestNoOrderOfCallsMakesAFillThatSkippedAStep(t *testing.T) {
	t.Parallel()
	const walks, steps = 3, 250
	seen := map[string]int{}
	for seed := range uint64(walks) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := &walk{desk: newDesk(t), random: rand.New(rand.NewPCG(seed, 4)), preflights: []string{"made-up"}, version: 1, seen: map[string]int{}}
			for range steps {
				w.step()
			}
			assert.Len(t, w.fills(), w.seen["held fill"]+w.seen["passed fill"])
			for outcome, count := range w.seen {
				seen[outcome] += count
			}
		})
	}
	t.Log(seen)
	for _, outcome := range []string{
		"held fill", "passed fill", "preflight_required", "cooldown_not_started", "cooldown_running", "person_required",
		"confirm_scope_required", "phrase_required", "already_filled", "intent_expired", "policy_changed", "preflight_mismatch",
	} {
		assert.Positive(t, seen[outcome], "the walks never reached %s", outcome)
	}
}
