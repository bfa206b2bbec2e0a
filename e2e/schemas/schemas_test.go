package schemas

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

	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/plan"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/tradememory"
	"github.com/ballast-desk/ballast/e2e"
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
	agent := e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared))
	c := &strictClient{t: t, client: agent.Client, session: e2e.Connect(t, agent.Client), schemas: map[string]*jsonschema.Schema{}, called: map[string]bool{}}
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
	exerciseOrders(c)
	exercisePlans(t, c)
	exerciseValidation(t, c)
	exerciseBars(t, c)
	exerciseLab(t, c)
	exerciseChecks(t, c)
	exerciseAudit(t, c)
	exerciseConstitution(t, c)
	exercisePositions(t, c)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(c.schemas)), slices.Collect(maps.Keys(c.called)), "a new tool needs calls here")
}

// exerciseMemory reads an empty book, then one with a bare trade, then one with enough for every figure.
func exerciseMemory(t *testing.T, c *strictClient) {
	readAll := func() (recall.RecallOutput, ledger.BehaviorOutput) {
		strictCall[harness.None](c, "get_agent_state", harness.None{})
		strictCall[harness.None](c, "get_strategy_performance", harness.None{})
		strictCall[harness.None](c, "recall_memories", recall.RecallInput{Symbol: "XAUUSD", UseHybrid: new(false), Order: "losses_first"})
		question := recall.RecallInput{Symbol: "XAUUSD", MarketContext: "breakout", ContextRegime: "volatile", ContextATRD1: new(30.0), Limit: 100}
		return strictCall[recall.RecallOutput](c, "recall_memories", question), strictCall[ledger.BehaviorOutput](c, "get_behavioral_analysis", harness.None{})
	}
	remember := func(trade ledger.TradeInput) {
		stored := strictCall[ledger.RememberTradeOutput](c, "remember_trade", trade)
		strictCall[harness.None](c, "get_trade_reflection", ledger.TradeRef{TradeID: stored.TradeID})
	}

	recall, behavior := readAll()
	require.Empty(t, recall.Memories)
	require.Empty(t, behavior.Behaviors)

	remember(e2e.PlainTrade(5))
	recall, _ = readAll()
	require.Len(t, recall.Memories, 2, "the trade and its belief")

	const enoughForKelly = 30
	for day := range enoughForKelly {
		pnl := []int64{40, -20}[day%2]
		opened := time.Date(2025, 3, 1+day, 9, 0, 0, 0, time.UTC)
		trade := e2e.PlainTrade(pnl)
		trade.PnLR, trade.ContextRegime, trade.ContextATRD1 = new(float64(pnl)/20), []string{"volatile", "volatile", "ranging"}[day%3], new(30.0)
		trade.LotSize, trade.Fees, trade.MaxAdverseExcursion = new(e2e.Whole(int64(1+day%3))), new(e2e.Whole(1)), new(e2e.Whole(8))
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
	require.Zero(t, strictCall[tradememory.CheckedPlans](c, "check_active_plans", harness.None{}).ActiveCount)

	waiting := plan.CreateInput{TriggerType: "market_condition", TriggerCondition: `{"regime": "ranging"}`, PlannedAction: `{"type": "skip_trade"}`, Reasoning: "No edge."}
	firing := waiting
	firing.TriggerCondition = `{"regime": "volatile", "atr_d1_min": 20, "atr_d1_max": 40.5}`
	created := strictCall[plan.Created](c, "create_trading_plan", waiting)
	strictCall[harness.None](c, "create_trading_plan", firing)

	checked := strictCall[tradememory.CheckedPlans](c, "check_active_plans", plan.CheckInput{ContextRegime: "volatile", ContextATRD1: new(e2e.Whole(30))})
	require.Len(t, checked.Triggered, 1)
	require.Len(t, checked.Pending, 1)
	strictCall[harness.None](c, "cancel_trading_plan", plan.CancelInput{PlanID: created.PlanID, Reason: "The range broke."})
}

// exerciseAudit checks a trade before and after its day has a root. The shared server has no authority.
func exerciseAudit(t *testing.T, c *strictClient) {
	stored := strictCall[ledger.RememberTradeOutput](c, "remember_trade", e2e.PlainTrade(5))
	ref := ledger.TradeRef{TradeID: stored.TradeID}
	require.NotEmpty(t, strictCall[tradememory.Export](c, "export_audit_trail", harness.None{}).Records)
	day := strictCall[tradememory.TradeVerdict](c, "verify_audit_hash", ref).ChainEntry.ChainedAt.Format(time.DateOnly)
	require.Nil(t, strictCall[tradememory.DailyRoot](c, "get_daily_root", trail.DailyRootInput{Date: "2020-01-01"}).StoredRoot)

	root := strictCall[tradememory.DailyRoot](c, "get_daily_root", trail.DailyRootInput{Date: day, Rebuild: true, RequestTSA: new(true)})
	require.Equal(t, "anchoring is off on this server", root.TSAError, "--offline drops the default authority")
	require.NotNil(t, strictCall[tradememory.TradeVerdict](c, "verify_audit_hash", ref).Events[0].Checkpoint)
	require.True(t, strictCall[trail.ChainVerdict](c, "verify_audit_chain", harness.None{}).Verified)
	require.False(t, strictCall[trail.ChainVerdict](c, "verify_audit_chain", trail.ChainRange{FromSeq: 1 << 40}).Verified)
}

// exerciseChecks asks about a strategy with no trades, then about one with live and paper trades and a plan that applies.
func exerciseChecks(t *testing.T, c *strictClient) {
	ask := func(strategy, regime string) gate.Brief {
		proposal := gate.ProposalInput{Symbol: "XAUUSD", StrategyName: strategy, Direction: ledger.Long, ContextRegime: regime}
		strictCall[harness.None](c, "check_trade_legitimacy", gate.LegitimacyInput{StrategyName: strategy, CurrentRegime: regime})
		strictCall[harness.None](c, "compute_dqs", proposal)
		strictCall[harness.None](c, "pre_trade_brief", proposal)
		strictCall[harness.None](c, "pre_trade_brief", gate.ProposalInput{Symbol: "XAUUSD", StrategyName: strategy, Direction: ledger.Long, AsOf: "2021-01-01"})
		return strictCall[gate.Brief](c, "pre_trade_brief", gate.BriefInput{ProposalInput: proposal, Detail: gate.FullDetail})
	}
	require.Nil(t, ask("Untried", "").Evidence.Live)

	trade := e2e.PlainTrade(-5)
	trade.Provenance = ledger.Paper
	strictCall[harness.None](c, "remember_trade", trade)
	strictCall[harness.None](c, "create_trading_plan", plan.CreateInput{
		TriggerType: "market_condition", TriggerCondition: `{"regime": "volatile"}`, PlannedAction: `{"type": "skip_trade"}`, Reasoning: "Too fast.",
	})
	brief := ask(trade.StrategyName, "volatile")
	require.NotNil(t, brief.Evidence.Live)
	require.NotNil(t, brief.Evidence.WithSimulated)
	require.NotEmpty(t, brief.Recall.Warnings)
	require.NotEmpty(t, brief.TriggeredPlans)
}

// exercisePause gets each tool's result both as a step taken and as one refused.
func exercisePause(t *testing.T, c *strictClient) {
	require.Equal(t, "mock", strictCall[pause.Quote](c, "get_quote", pause.QuoteInput{Symbol: "BTC"}).Source)
	require.Empty(t, strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: "buy BTC"}).IntentID)
	ref := pause.IntentRef{IntentID: strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: e2e.RashOrder}).IntentID}
	strictCall[harness.None](c, "run_preflight", pause.PreflightInput{IntentRef: ref, WhatIf: &pause.WhatIf{Equity: new(e2e.Whole(50_000))}})
	preflight := strictCall[pause.PreflightResult](c, "run_preflight", ref)
	for range 2 {
		strictCall[harness.None](c, "start_cooldown", pause.CooldownInput{IntentRef: ref, PreflightID: preflight.PreflightID})
		strictCall[harness.None](c, "confirm_paper_order", pause.ConfirmInput{IntentRef: ref, Phrase: "Submit order"})
		strictCall[harness.None](c, "list_recent_intents", harness.None{})
		strictCall[harness.None](c, "review_decision", harness.None{})
		strictCall[harness.None](c, "abandon_intent", ref)
		strictCall[harness.None](c, "run_preflight", ref)
	}

	defer func(agent *harness.Session) { c.session = agent }(c.session)
	c.session = e2e.Connect(t, e2e.NewTeam(t, e2e.Shared).Client) // a person, who may confirm
	ref.IntentID = strictCall[pause.Captured](c, "capture_trade_intent", pause.CaptureInput{Text: "buy 1 AAPL stop 150"}).IntentID
	strictCall[harness.None](c, "run_preflight", ref)
	require.NotNil(t, strictCall[pause.ConfirmResult](c, "confirm_paper_order", pause.ConfirmInput{IntentRef: ref, Phrase: pause.Phrase}).Fill)
}

func exerciseOrders(c *strictClient) {
	strictCall[harness.None](c, "check_order", order.CheckInput{Symbol: "NVDA", Side: order.Buy})
	answer := strictCall[order.Answer](c, "check_order", order.CheckInput{Symbol: "NVDA", Side: order.Buy, Price: new(e2e.Whole(50)), StopLoss: new(e2e.Whole(48))})
	strictCall[harness.None](c, "release_order", order.Ref{DecisionID: answer.DecisionID})
}
