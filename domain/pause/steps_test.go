package pause_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
)

func TestARashOrderWaitsTwentyMinutesForAPerson(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	captured := run(d, pause.Capture, d.agent, pause.CaptureInput{Text: rash})
	assert.Equal(t, []string{"buy", "BTC", "50", "5000"}, []string{string(captured.Side), captured.Symbol, captured.PortfolioPct.String(), captured.Notional.String()})
	ref := pause.IntentRef{IntentID: captured.IntentID}
	d.assertRejected(pause.PreflightRequired, d.confirm(d.Owner, ref).Result)

	preflight := d.preflight(ref)
	assert.Equal(t, pause.StatusHeld, preflight.Status)
	assert.Equal(t, []string{"position_size", "concentration", "stop_loss"}, failed(preflight.Rules))
	assert.Equal(t, []string{"10", "50"}, []string{preflight.Rules[0].Limit.String(), preflight.Rules[0].Actual.String()})
	d.wait(time.Hour)
	d.assertRejected(pause.CooldownNotStarted, d.confirm(d.Owner, ref).Result)

	cooldown := d.cool(ref, preflight.PreflightID)
	assert.Equal(t, 1200, *cooldown.RemainingSeconds)
	assert.Equal(t, start.Add(80*time.Minute), *cooldown.EndsAt)
	d.wait(20*time.Minute - time.Microsecond)
	early := d.confirm(d.Owner, ref)
	d.assertRejected(pause.CooldownRunning, early.Result)
	assert.Equal(t, 1, *early.RemainingSeconds)

	d.wait(time.Microsecond)
	d.assertRejected(pause.PersonRequired, d.confirm(d.trusted, ref).Result)
	for _, wrong := range []string{"confirm paper order", "Confirm", "", phrase + " ", phrase + "."} {
		d.assertRejected(pause.PhraseRequired, run(d, pause.Confirm, d.Owner, pause.ConfirmInput{IntentRef: ref, Phrase: wrong}).Result)
	}
	require.Empty(t, d.fills())

	filled := d.confirm(d.Owner, ref)
	require.Equal(t, pause.StatusFilled, filled.Status)
	assert.Equal(t, []string{"position_size", "concentration", "stop_loss"}, filled.Fill.Overridden)
	d.assertRejected(pause.AlreadyFilled, d.confirm(d.Owner, ref).Result)
	assert.Len(t, d.fills(), 1)

	var seqs []int64
	for _, link := range d.Chain() {
		if link.SubjectID == ref.IntentID {
			seqs = append(seqs, link.Seq)
		}
	}
	review := run(d, pause.ReviewDecision, d.agent, pause.ReviewInput{})
	assert.Equal(t, pause.StatusFilled, review.Outcome)
	assert.Equal(t, seqs, review.EventIDs)
	assert.Equal(t, 10, review.RejectedAttempts)
	assert.Contains(t, review.Summary, "A person overrode position_size, concentration, stop_loss.")
	detail := run(d, pause.GetIntent, d.agent, ref)
	assert.Equal(t, review.Events, detail.Events)
	assert.Equal(t, filled.Fill.FillID, detail.Fill.FillID)
	assert.Equal(t, failed(preflight.Rules), failed(detail.Preflight.Rules))
}

func TestAnUnclearOrderGetsAQuestionAndNoIntent(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for text, reason := range map[string]string{
		"Don't buy BTC": "negation", "buy BTC": "missing_amount", "buy 1 BTC and 2 ETH": "several_orders",
		"sell half my BTC": "no_position", "buy 0.000000001 BTC": "impossible_amount", "buy €100 of BTC": "other_currency",
	} {
		captured := run(d, pause.Capture, d.agent, pause.CaptureInput{Text: text})
		assert.Equal(t, []string{"needs_clarification", reason, ""}, []string{string(captured.Status), captured.Reason, captured.IntentID}, text)
		assert.Contains(t, captured.Question, "?")
		assert.NotZero(t, captured.Seq)
	}
	assert.Empty(t, run(d, pause.ListIntents, d.agent, pause.ListIntentsInput{}).Intents)
}

func TestArgumentsThatMakeNoOneOrderAreRefusedByName(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for document, field := range map[string]string{
		`{}`:                            "symbol",
		`{"symbol":"BTC","quantity":1}`: "side",
		`{"symbol":"BTC","side":"buy"}`: "quantity",
		`{"symbol":"BTC","side":"buy","quantity":1,"notional":5}`: "quantity",
		`{"symbol":"BTC","side":"buy","quantity":0}`:              "quantity",
		`{"symbol":"BTC","side":"buy","portfolio_pct":101}`:       "portfolio_pct",
		`{"symbol":"B C","side":"buy","quantity":1}`:              "symbol",
		`{"text":"buy 1 BTC","quantity":2}`:                       "text",
		`{"text":"buy 1 BTC stop 50000","stop_loss":40000}`:       "stop_loss",
		`{"text":"buy 1 BTC","strategy_name":"two\nlines"}`:       "strategy_name",
	} {
		args, err := op.ParseArgs([]byte(document))
		require.NoError(t, err)
		_, err = d.Runner.Invoke(t.Context(), d.agent, "capture_trade_intent", args)
		require.Error(t, err, document)
		assert.Equal(t, field, op.AsError(err).Field, document)
	}
}

func TestAPassedIntentNeedsTheConfirmScope(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref, preflight := d.checked(modest)
	require.True(t, preflight.Passed)
	d.assertRejected(pause.NotHeld, d.cool(ref, preflight.PreflightID).Result)
	d.assertRejected(pause.ScopeRequired, d.confirm(d.agent, ref).Result)
	assert.Empty(t, d.confirm(d.trusted, ref).Fill.Overridden)
}

func TestOnlyAnIntentsOwnPreflightCounts(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	passed, ofPassed := d.checked(modest)
	held, ofHeld := d.checked(rash)
	d.assertRejected(pause.PreflightMismatch, d.cool(held, ofPassed.PreflightID).Result)
	d.assertRejected(pause.PreflightMismatch, run(d, pause.Confirm, d.Owner, pause.ConfirmInput{IntentRef: passed, Phrase: phrase, PreflightID: ofHeld.PreflightID}).Result)
	assert.Empty(t, d.fills())

	_, err := pause.StartCooldown.Call(t.Context(), d.Runner, d.agent, pause.CooldownInput{IntentRef: pause.IntentRef{IntentID: "typo"}, PreflightID: ofHeld.PreflightID})
	assert.ErrorContains(t, err, held.IntentID)
}

func TestAWhatIfAuthorisesAndHoldsNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref := d.capture(rash)
	richer := &pause.WhatIf{Equity: dec("50000"), LimitChanges: risk.LimitChanges{RequireStop: new(false)}}
	tried := run(d, pause.RunPreflight, d.agent, pause.PreflightInput{IntentRef: ref, WhatIf: richer})
	assert.True(t, tried.Passed)
	assert.Equal(t, "10", tried.Rules[0].Actual.String())
	d.assertRejected(pause.PreflightRequired, d.confirm(d.Owner, ref).Result)

	failing := run(d, pause.RunPreflight, d.agent, pause.PreflightInput{IntentRef: ref, WhatIf: &pause.WhatIf{}})
	assert.False(t, failing.Passed)
	assert.Equal(t, pause.StatusCaptured, failing.Status)

	assert.False(t, d.preflight(ref).Passed)
	d.assertRejected(pause.PreflightMismatch, d.cool(ref, tried.PreflightID).Result)
}

func TestPassingIntentsCannotAddUpPastTheLimits(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	var refs []pause.IntentRef
	for range 3 {
		ref, preflight := d.checked(modest)
		require.True(t, preflight.Passed)
		refs = append(refs, ref)
	}
	assert.Equal(t, pause.StatusFilled, d.confirm(d.trusted, refs[0]).Status)
	assert.Equal(t, pause.StatusFilled, d.confirm(d.trusted, refs[1]).Status)
	third := d.confirm(d.Owner, refs[2])
	d.assertRejected(pause.LimitsFailed, third.Result)
	assert.Equal(t, pause.StatusHeld, third.IntentStatus)
	assert.Equal(t, []string{"concentration"}, failed(third.Preflight.Rules))
	assert.Equal(t, pause.StatusCooling, d.cool(refs[2], third.Preflight.PreflightID).Status)
}

func TestAPersonOverridesOnlyWhatTheyWereShown(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	first, second := d.cooling("put 40% into BTC"), d.cooling("put 40% into BTC")
	d.wait(20 * time.Minute)
	require.Equal(t, pause.StatusFilled, d.confirm(d.Owner, first).Status)

	surprised := d.confirm(d.Owner, second)
	d.assertRejected(pause.LimitsFailed, surprised.Result)
	assert.Equal(t, "80", surprised.Preflight.Rules[1].Actual.String())
	assert.Equal(t, pause.StatusFilled, d.confirm(d.Owner, second).Status)
}

func TestTwentyConfirmationsAtOnceMakeOneFill(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref := d.cooling(rash)
	d.wait(20 * time.Minute)
	results := make([]pause.ConfirmResult, 20)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			var err error
			results[i], err = pause.Confirm.Call(t.Context(), d.Runner, d.Owner, pause.ConfirmInput{IntentRef: ref, Phrase: phrase})
			assert.NoError(t, err)
		})
	}
	group.Wait()

	reasons := map[pause.Reason]int{}
	for _, result := range results {
		reasons[result.Reason]++
	}
	assert.Equal(t, map[pause.Reason]int{"": 1, pause.AlreadyFilled: 19}, reasons)
	assert.Len(t, d.fills(), 1)
}

func TestARetriedConfirmationGetsItsFirstAnswer(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	ref, _ := d.checked(modest)
	keyed := op.WithRequest(t.Context(), op.Request{Channel: op.ChannelREST, IdempotencyKey: "once"})
	for range 2 {
		result, err := pause.Confirm.Call(keyed, d.Runner, d.Owner, pause.ConfirmInput{IntentRef: ref, Phrase: phrase})
		require.NoError(t, err)
		assert.Equal(t, pause.StatusFilled, result.Status)
	}
	assert.Len(t, d.fills(), 1)
}

func TestStaleIntentsExpire(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	passed, _ := d.checked(modest)
	held, ofHeld := d.checked(rash)
	cooling := d.cooling("buy 1 ETH")
	d.wait(29 * time.Minute)
	require.True(t, d.preflight(passed).Passed)
	d.wait(time.Minute)
	d.assertRejected(pause.IntentExpired, d.confirm(d.Owner, passed).Result)
	d.assertRejected(pause.IntentExpired, d.preflight(passed).Result)
	assert.Equal(t, pause.StatusExpired, run(d, pause.ReviewDecision, d.agent, pause.ReviewInput{IntentID: passed.IntentID}).Outcome)

	d.wait(23*time.Hour + 30*time.Minute)
	d.assertRejected(pause.IntentExpired, d.cool(held, ofHeld.PreflightID).Result)
	assert.Equal(t, pause.StatusReady, run(d, pause.GetIntent, d.agent, cooling).Status)
	d.wait(20 * time.Minute)
	d.assertRejected(pause.IntentExpired, d.confirm(d.Owner, cooling).Result)
}

func TestIntentsAreListedByStatusInPages(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	of := map[pause.Status]string{"expired": d.capture(modest).IntentID, "ready": d.cooling("buy 1 ETH").IntentID}
	d.wait(30 * time.Minute)
	held, _ := d.checked(rash)
	passed, _ := d.checked("buy 1 AAPL stop 150")
	of["held"], of["passed"], of["captured"] = held.IntentID, passed.IntentID, d.capture(modest).IntentID
	of["cooling"], of["filled"] = d.cooling("buy 1 SOL").IntentID, d.trade("buy 1 MSFT stop 350").IntentID
	of["abandoned"] = run(d, pause.Abandon, d.agent, pause.AbandonInput{IntentRef: d.capture(modest)}).IntentID

	list := func(status pause.Status) (found []pause.Status) {
		in := pause.ListIntentsInput{Status: status, Paging: op.Paging{Limit: 2}}
		for more := true; more; more = in.Cursor != "" {
			page := run(d, pause.ListIntents, d.agent, in)
			for _, intent := range page.Intents {
				assert.Equal(t, of[intent.Status], intent.IntentID)
				found = append(found, intent.Status)
			}
			in.Cursor = page.NextCursor
		}
		return found
	}
	for status := range of {
		assert.Equal(t, []pause.Status{status}, list(status))
	}
	assert.Equal(t, []pause.Status{"cooling", "held", "ready"}, list("waiting"))
	assert.Equal(t, []pause.Status{"cooling", "captured", "passed", "held", "ready"}, list("open"))
	assert.Len(t, list(""), 8)
}

func TestMyLastDecisionIsTheOneThatIActedOnLast(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	last := func(actor op.Actor) string { return run(d, pause.ReviewDecision, actor, pause.ReviewInput{}).IntentID }
	confirmed, _ := d.checked(modest)
	_, err := pause.ReviewDecision.Call(t.Context(), d.Runner, d.Owner, pause.ReviewInput{})
	assert.True(t, op.Is(err, op.NotFound), "an agent's order is not the person's decision")

	run(d, pause.Capture, d.Owner, pause.CaptureInput{Text: rash})
	require.Equal(t, pause.StatusFilled, d.confirm(d.Owner, confirmed).Status)
	assert.Equal(t, confirmed.IntentID, last(d.agent))
	later, _ := d.checked("buy 1 NVDA stop 100")
	run(d, pause.Capture, d.Member(op.Trader), pause.CaptureInput{Text: modest})
	assert.Equal(t, confirmed.IntentID, last(d.Owner))
	assert.Equal(t, later.IntentID, last(d.agent))
}
