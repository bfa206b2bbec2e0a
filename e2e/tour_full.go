package e2e

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// TourFullTeam visits every page of the demo team in a browser, once for each of the roles.
func TourFullTeam(t *testing.T, roles ...op.Role) {
	server := Serve(t, harness.Options{Flags: []string{"--demo", "--rate-limit", "0"}})
	owner, agent := FollowDemoBanner(t, server)
	writeMarkup(t, Connect(t, agent))
	for _, role := range roles {
		t.Run(string(role), func(t *testing.T) { visitPages(t, memberOf(t, owner, role), screens[role].full, "full") })
	}
}

// writeMarkup makes the newest record of each kind one that has markup in all of its text.
func writeMarkup(t *testing.T, agent *harness.Session) {
	t.Helper()
	for _, c := range []struct{ tool, arguments string }{
		{"pre_trade_brief", `"symbol": "XAUUSD", "strategy_name": %[1]q, "direction": "long", "market_context": %[1]q`},
		{"remember_trade", `"trade_id": %[1]q, "symbol": "XAUUSD", "direction": "long", "entry_price": 2400, "exit_price": 2401, "pnl": 10,
			"strategy_name": %[1]q, "market_context": %[1]q, "reflection": %[1]q, "tags": [%[1]q]`},
		{"create_trading_plan", `"trigger_type": "market_condition", "trigger_condition": {"regime": %[1]q}, "planned_action": {"type": %[1]q}, "reasoning": %[1]q`},
		{"add_lesson", `"strategy_name": %[1]q, "category": "timing", "description": %[1]q, "evidence": %[1]q, "severity": "critical"`},
		{"record_iteration", `"name": %[1]q, "blueprint": %[1]q, "dimension": %[1]q, "hypothesis": %[1]q, "status": "failed"`},
		{"capture_trade_intent", `"symbol": "ETH", "side": "buy", "portfolio_pct": 50, "strategy_name": %[1]q, "reasoning": %[1]q`},
	} {
		Call[harness.None](t, agent, c.tool, json.RawMessage("{"+fmt.Sprintf(c.arguments, markup)+"}"))
	}
}
