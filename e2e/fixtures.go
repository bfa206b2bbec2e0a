package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// FillDesk gives each page something to show.
func FillDesk(t *testing.T, owner harness.Person) {
	t.Helper()
	session := Connect(t, NewAgent(t, owner).Client)
	for i, r := range []float64{1.8, -1, 0.6, 2.4, -1, -0.7, 1.1, -1} {
		Call[harness.None](t, session, "recall_memories", json.RawMessage(`{"symbol": "XAUUSD", "market_context": "Breakout", "limit": 3}`))
		Call[harness.None](t, session, "remember_trade", json.RawMessage(fmt.Sprintf(`{
			"trade_id": "gold-%[1]d", "symbol": "XAUUSD", "direction": "long", "strategy_name": "London breakout",
			"entry_price": 2650.5, "exit_price": %.2[2]f, "pnl": %.2[3]f, "pnl_r": %[4]g, "provenance": %[5]q, "tags": ["metals"],
			"entry_timestamp": "2025-03-1%[1]dT08:05:00Z", "exit_timestamp": "2025-03-1%[1]dT1%[1]d:20:00Z", "context_regime": "trending_up",
			"market_context": "Breakout above the Asian range at the London open, on rising volume.",
			"reflection": "The entry came late, so the stop sat inside the range."}`,
			i, 2650.5+8*r, 80*r, r, []string{"live", "live", "paper"}[i%3])))
	}
	Call[harness.None](t, session, "create_trading_plan", json.RawMessage(`{
		"trigger_type": "market_condition", "trigger_condition": {"regime": "volatile", "atr_d1_min": 40},
		"planned_action": {"type": "reduce_size", "factor": 0.5}, "reasoning": "Breakouts fail when the range is this wide."}`))
	REST[harness.None](t, owner.Client, http.MethodPost, "cash-movements", json.RawMessage(`{"kind": "deposit", "amount": 2500, "reason": "Monthly top-up"}`))
}

// PlainTrade has only the required fields.
func PlainTrade(pnl int64) ledger.TradeInput {
	return ledger.TradeInput{
		Symbol: "XAUUSD", Direction: ledger.Long, StrategyName: "VolBreakout", MarketContext: "London open, breakout on rising volume",
		EntryPrice: Whole(2400), ExitPrice: Whole(2400 + pnl), PnL: Whole(pnl),
	}
}

// Whole is an amount with no fraction.
func Whole(amount int64) op.Decimal { return op.Dec(decimal.NewFromInt(amount)) }

// WeightsLesson bans a call that code under test can then make.
var WeightsLesson = constitution.AddLessonInput{
	StrategyName: "Momentum v2", Category: "position_sizing", Description: "A target weight ignores the stop.", Severity: "high", NewBan: "SetHoldings",
}

// RashOrder is over the default policy's limits, so it is held.
const RashOrder = "Buy half my portfolio of BTC now."
