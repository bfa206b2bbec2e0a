package e2e

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// strictClient holds each result to its tool's published output schema, as the TypeScript and Python SDKs do.
type strictClient struct {
	t       *testing.T
	client  harness.Client
	session *harness.Session
	schemas map[string]*jsonschema.Schema
	called  map[string]bool
}

func newStrictClient(t *testing.T) *strictClient {
	agent := newAgent(t, newTeam(t, shared))
	c := &strictClient{t: t, client: agent.Client, session: connect(t, agent.Client), schemas: map[string]*jsonschema.Schema{}, called: map[string]bool{}}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	for tool, err := range c.session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		require.NoError(t, compiler.AddResource("urn:"+tool.Name, tool.OutputSchema))
		schema, err := compiler.Compile("urn:" + tool.Name)
		require.NoError(t, err, tool.Name)
		require.Error(t, schema.Validate(map[string]any{}), "the schema of %s promises no key", tool.Name)
		c.schemas[tool.Name] = schema
	}
	return c
}

func strictCall[Out any](c *strictClient, tool string, in any) Out {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: in})
	require.NoError(c.t, err)
	text, err := harness.Decode[json.RawMessage](tool, result)
	require.NoError(c.t, err)
	assert.NoError(c.t, c.schemas[tool].Validate(result.StructuredContent), "%s returned %s", tool, text)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(c.t, err)
	assert.JSONEq(c.t, string(text), string(structured), tool)
	c.called[tool] = true

	var out Out
	require.NoError(c.t, json.Unmarshal(text, &out))
	return out
}

func TestEveryToolsResultFitsItsOutputSchema(t *testing.T) {
	c := newStrictClient(t)
	exerciseMemory(t, c)
	exercisePause(t, c)
	exercisePlans(t, c)
	exerciseValidation(t, c)
	exerciseBars(t, c)
	exerciseLab(t, c)
	exerciseChecks(t, c)
	exerciseAudit(t, c)
	exerciseConstitution(t, c)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(c.schemas)), slices.Collect(maps.Keys(c.called)), "a new tool needs calls here")
}

// exerciseMemory reads an empty book, then one with a bare trade, then one with enough for every figure.
func exerciseMemory(t *testing.T, c *strictClient) {
	readAll := func() (memory.RecallOutput, memory.BehaviorOutput) {
		strictCall[harness.None](c, "get_agent_state", harness.None{})
		strictCall[harness.None](c, "get_strategy_performance", harness.None{})
		strictCall[harness.None](c, "recall_memories", memory.RecallInput{Symbol: "XAUUSD", UseHybrid: new(false), Order: "losses_first"})
		question := memory.RecallInput{Symbol: "XAUUSD", MarketContext: "breakout", ContextRegime: "volatile", ContextATRD1: new(30.0), Limit: 100}
		return strictCall[memory.RecallOutput](c, "recall_memories", question), strictCall[memory.BehaviorOutput](c, "get_behavioral_analysis", harness.None{})
	}
	remember := func(trade memory.TradeInput) {
		stored := strictCall[memory.RememberTradeOutput](c, "remember_trade", trade)
		strictCall[harness.None](c, "get_trade_reflection", memory.TradeRef{TradeID: stored.MemoryID})
	}

	recall, behavior := readAll()
	require.Empty(t, recall.Memories)
	require.Empty(t, behavior.Behaviors)

	remember(plainTrade(5))
	recall, _ = readAll()
	require.Len(t, recall.Memories, 2, "the trade and its belief")

	const enoughForKelly = 30
	for day := range enoughForKelly {
		pnl := []int64{40, -20}[day%2]
		opened := time.Date(2025, 3, 1+day, 9, 0, 0, 0, time.UTC)
		trade := plainTrade(pnl)
		trade.PnLR, trade.ContextRegime, trade.ContextATRD1 = new(float64(pnl)/20), []string{"volatile", "volatile", "ranging"}[day%3], new(30.0)
		trade.LotSize, trade.Fees, trade.MaxAdverseExcursion = new(whole(int64(1+day%3))), new(whole(1)), new(whole(8))
		trade.EntryTimestamp, trade.ExitTimestamp = opened.Format(time.RFC3339), opened.Add(time.Hour).Format(time.RFC3339)
		trade.Reflection, trade.Tags = "Followed the plan.", []string{"london"}
		remember(trade)
	}
	recall, behavior = readAll()
	require.NotEmpty(t, recall.Warnings)
	require.NotNil(t, recall.BaseRate.Low)
	require.NotNil(t, behavior.Behaviors[0].KellyFractionSuggested)
}

func exercisePlans(t *testing.T, c *strictClient) {
	require.Zero(t, strictCall[plan.Checked](c, "check_active_plans", harness.None{}).ActiveCount)

	waiting := plan.CreateInput{TriggerType: "market_condition", TriggerCondition: `{"regime": "ranging"}`, PlannedAction: `{"type": "skip_trade"}`, Reasoning: "No edge."}
	firing := waiting
	firing.TriggerCondition = `{"regime": "volatile", "atr_d1_min": 20, "atr_d1_max": 40.5}`
	created := strictCall[plan.Created](c, "create_trading_plan", waiting)
	strictCall[harness.None](c, "create_trading_plan", firing)

	checked := strictCall[plan.Checked](c, "check_active_plans", plan.CheckInput{ContextRegime: "volatile", ContextATRD1: new(whole(30))})
	require.Len(t, checked.Triggered, 1)
	require.Len(t, checked.Pending, 1)
	strictCall[harness.None](c, "cancel_trading_plan", plan.CancelInput{PlanID: created.PlanID, Reason: "The range broke."})
}
