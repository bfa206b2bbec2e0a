// Package tradememory adapts Ballast's replies to agents that were written for tradememory-protocol,
// whose 20 tools Ballast replaces.
//
// That server's replies repeat values under second names, echo arguments and hold constants. The domain's
// outputs leave all that out, and this package adds it for REST and MCP. Each type here embeds the domain's
// output, so a key that the domain gains is published with no change here. [Reflection] and [Record]
// are the exceptions: their whole shape is that server's.
package tradememory

import (
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/lab"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/validation"
)

// Adapt reshapes the replies. Call it once every operation is attached.
func Adapt(runner *op.Runner) {
	op.Reshape(runner, ledger.RememberTrade, remembered)
	op.Reshape(runner, ledger.GetTradeReflection, reflection)
	op.Reshape(runner, ledger.GetStrategyPerformance, performance)
	op.Reshape(runner, ledger.GetBehavioralAnalysis, behavior)
	op.Reshape(runner, ledger.GetAgentState, func(_ ledger.StateInput, out ledger.StateOutput) State { return state(out) })
	op.Reshape(runner, recall.RecallMemories, recalled)
	op.Reshape(runner, plan.Create, createdPlan)
	op.Reshape(runner, plan.CheckActive, checkedPlans)
	op.Reshape(runner, trail.ExportAuditTrail, export)
	op.Reshape(runner, trail.VerifyAuditHash, tradeVerdict)
	op.Reshape(runner, trail.GetDailyRoot, dailyRoot)
	op.Widen(runner, lab.Discover, func(in DiscoverInput) lab.DiscoverInput { return in.DiscoverInput }, discovered)
	op.Reshape(runner, validation.ValidateStrategy, validated)

	// These are Ballast's own operations, whose replies are documented to hold one of the above.
	op.Reshape(runner, validation.ValidateFile, validated)
	op.Reshape(runner, gate.PreTradeBrief, brief)
	op.Reshape(runner, desk.CompareBooks, comparison)
}
