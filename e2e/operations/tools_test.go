package operations

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api"
	"github.com/ballast-desk/ballast/e2e/apptest"
)

// contractTools are the only operations that MCP offers.
var contractTools = []string{
	"remember_trade", "recall_memories", "get_trade_reflection", "get_strategy_performance", "get_behavioral_analysis", "get_agent_state",
	"record_fills", "get_positions",
	"get_quote", "capture_trade_intent", "run_preflight", "start_cooldown", "confirm_paper_order", "abandon_intent", "review_decision", "list_recent_intents",
	"create_trading_plan", "check_active_plans", "cancel_trading_plan",
	"check_trade_legitimacy", "compute_dqs", "pre_trade_brief",
	"check_order", "release_order",
	"validate_strategy",
	"evolution_fetch_market_data", "evolution_run_backtest", "evolution_discover_patterns", "evolution_evolve_strategy", "evolution_get_log",
	"export_audit_trail", "verify_audit_hash", "verify_audit_chain", "get_daily_root",
	"add_lesson", "add_lesson_from_diagnosis", "list_lessons", "scan_code", "get_context", "record_iteration",
}

func TestTheToolsAreTheContractsAndHavePlainSchemas(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	desk := a.NewTenant(t)
	_, body := a.RPC(t, desk.Owner.TeamSlug, desk.Bearer, "tools/list", `{}`)
	list := apptest.Decode[struct {
		Result struct {
			Tools []struct {
				Name, Description         string
				InputSchema, OutputSchema json.RawMessage
			}
		}
	}](t, body)

	var names []string
	for _, tool := range list.Result.Tools {
		names = append(names, tool.Name)
		assert.NotEmpty(t, tool.Description, tool.Name)
		assert.Contains(t, string(tool.OutputSchema), `"properties"`, tool.Name)
		assert.Contains(t, string(tool.InputSchema), `"properties"`, tool.Name)
		assert.NotRegexp(t, `"\$ref"|"anyOf"|"oneOf"|"type":\[`, string(tool.InputSchema), tool.Name)

		_, refusal := a.RPC(t, desk.Owner.TeamSlug, desk.Bearer, "tools/call", `{"name":"`+tool.Name+`","arguments":{"limt":5}}`)
		assert.Contains(t, refusal, `"isError":true`, tool.Name)
		assert.Contains(t, refusal, "limt is not an argument", tool.Name)
	}
	assert.ElementsMatch(t, contractTools, names)
}

func TestOpenAPIHasEveryOperationUnderItsName(t *testing.T) {
	t.Parallel()
	a := apptest.New(t)
	status, body := a.Send(t, http.MethodGet, "/openapi.json", "", "")
	require.Equal(t, http.StatusOK, status)
	type parameter struct{ Name, In string }
	document := apptest.Decode[struct {
		Paths map[string]map[string]struct {
			OperationID string
			Parameters  []parameter
		}
	}](t, body)

	for _, definition := range a.Runner.Definitions() {
		route := api.Route(definition)
		described := document.Paths[route][strings.ToLower(definition.Method)]
		assert.Equal(t, definition.Name, described.OperationID)
		for part := range strings.SplitSeq(route, "/") {
			if name, ok := strings.CutPrefix(part, "{"); ok {
				assert.Contains(t, described.Parameters, parameter{strings.TrimSuffix(name, "}"), "path"}, route)
			}
		}
	}
}
