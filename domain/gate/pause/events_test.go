package pause_test

import (
	"testing"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/pause"
)

func TestEachEventKeepsItsBytes(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.service.DemoCooldown = 70 * time.Second
	before := len(d.Chain())

	run(d, pause.Capture, d.agent, pause.CaptureInput{Text: "Don't buy BTC"})
	ref := d.capture(rash)
	run(d, pause.RunPreflight, d.agent, pause.PreflightInput{IntentRef: ref, WhatIf: &pause.WhatIf{Equity: dec("50000")}})
	preflight := d.preflight(ref)
	d.cool(ref, preflight.PreflightID)
	d.cool(ref, preflight.PreflightID)
	run(d, pause.Confirm, d.Owner, pause.ConfirmInput{IntentRef: ref, Phrase: "Submit order"})
	d.wait(70 * time.Second)
	d.confirm(d.Owner, ref)

	d.service.DemoCooldown = 0
	d.wait(time.Hour)
	d.trade("sell my BTC")
	typed := run(d, pause.Capture, d.agent, pause.CaptureInput{Symbol: "eth", Side: "short", Quantity: dec("0.1"), StopLoss: dec("3300"), StrategyName: "Fade", Reasoning: "Stretched."})
	run(d, pause.Abandon, d.agent, pause.AbandonInput{IntentRef: pause.IntentRef{IntentID: typed.IntentID}, Reason: "No edge."})
	d.setPolicy(d.agent, pause.LimitChanges{MaxPositionPct: dec("50")})
	run(d, pause.SetPolicy, d.Owner, pause.SetPolicyInput{LimitChanges: pause.LimitChanges{CoolingList: &[]string{"DOGE"}}, Reason: "Three losses."})

	d.AssertGolden(t, d.Chain()[before:], "events.jsonl")
}
