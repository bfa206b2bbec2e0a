package pause_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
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
	d.setPolicy(d.agent, risk.LimitChanges{MaxPositionPct: dec("50")})
	run(d, risk.SetPolicy, d.Owner, risk.SetPolicyInput{LimitChanges: risk.LimitChanges{CoolingList: &[]string{"DOGE"}}, Reason: "Three losses."})

	// The ledger's own events commit to random ids.
	own := slices.DeleteFunc(d.Chain()[before:], func(link audit.Link) bool { return link.Type == audit.FillsRecorded })
	d.AssertGolden(t, own, "events.jsonl")
}
