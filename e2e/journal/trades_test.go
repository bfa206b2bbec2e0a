package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

// totals are a file's right answers, worked out apart from Ballast.
type totals struct {
	trades, wins, losses int
	pnl, equity          string
}

func TestAnAgentStoresAndRecallsRealFreqtradeTrades(t *testing.T) {
	// The corpus's manifest rounds the sum to -3.584288. These are all of its digits.
	storeAndRecall(t, testenv.CorpusFile(t, "freqtrade_spot.json"), totals{trades: 26, wins: 1, losses: 25, pnl: "-3.58428756", equity: "9996.41571244"})
}

func TestAnAgentStoresAndRecallsInventedTrades(t *testing.T) {
	file, err := os.ReadFile("testdata/invented_freqtrade.json")
	require.NoError(t, err)
	storeAndRecall(t, file, totals{trades: 4, wins: 2, losses: 2, pnl: "-1.45000001", equity: "9998.54999999"})
}

func storeAndRecall(t *testing.T, file []byte, want totals) {
	trades := freqtradeTrades(t, file)
	for name, open := range map[string]func(*testing.T, harness.Client) *harness.Session{"over HTTP": e2e.Connect, "through the bridge": bridge} {
		t.Run(name, func(t *testing.T) {
			session := open(t, e2e.NewAgent(t, e2e.NewTeam(t, e2e.Shared)).Client)
			bySymbol := map[string]map[string]string{}
			for _, trade := range trades {
				stored := e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", trade)
				assert.Equal(t, stored, e2e.Call[ledger.RememberTradeOutput](t, session, "remember_trade", trade), "a retry gets the first answer")
				if bySymbol[trade.Symbol] == nil {
					bySymbol[trade.Symbol] = map[string]string{}
				}
				bySymbol[trade.Symbol][trade.TradeID] = trade.PnL.String()
			}

			performance := e2e.Call[ledger.PerformanceOutput](t, session, "get_strategy_performance", harness.None{})
			strategy := performance.Strategies["SimpleStrategy"]
			state := e2e.Call[ledger.StateOutput](t, session, "get_agent_state", harness.None{})
			assert.Equal(t, want, totals{performance.TotalClosedTrades, strategy.Wins, strategy.Losses, performance.TotalPnL.String(), state.CurrentEquity.String()})

			for symbol, pnlByID := range bySymbol {
				assertRecallsAll(t, session, symbol, pnlByID)
			}
		})
	}
}

func assertRecallsAll(t *testing.T, session *harness.Session, symbol string, pnlByID map[string]string) {
	t.Helper()
	recall := e2e.Call[recall.RecallOutput](t, session, "recall_memories",
		recall.RecallInput{Symbol: symbol, MarketContext: "closed by exit_signal", MemoryTypes: []string{"episodic"}, Limit: 100})
	recalled := map[string]string{}
	var scores []float64
	for _, found := range recall.Memories {
		recalled[found.MemoryID], scores = found.PnL.String(), append(scores, found.Score)
	}
	assert.Equal(t, pnlByID, recalled, symbol)
	assert.IsNonIncreasing(t, scores, symbol)
	assert.Equal(t, len(pnlByID), recall.BaseRate.N, symbol)
	require.NotEmpty(t, recall.Warnings, symbol)
	for _, warning := range recall.Warnings {
		assert.True(t, warning.PnL.IsNegative(), "the warning %s is a loss", warning.MemoryID)
	}
}

// freqtradeTrades is what an agent would send for a Freqtrade backtest result.
func freqtradeTrades(t *testing.T, file []byte) (trades []ledger.RememberTradeInput) {
	var result struct {
		Strategy map[string]struct {
			Trades []struct {
				Pair       string     `json:"pair"`
				IsShort    bool       `json:"is_short"`
				Amount     op.Decimal `json:"amount"`
				OpenRate   op.Decimal `json:"open_rate"`
				CloseRate  op.Decimal `json:"close_rate"`
				Profit     op.Decimal `json:"profit_abs"`
				OpenDate   string     `json:"open_date"`
				CloseDate  string     `json:"close_date"`
				ExitReason string     `json:"exit_reason"`
			}
		}
	}
	require.NoError(t, json.Unmarshal(file, &result))
	for name, strategy := range result.Strategy {
		for i, trade := range strategy.Trades {
			direction := ledger.Long
			if trade.IsShort {
				direction = ledger.Short
			}
			trades = append(trades, ledger.RememberTradeInput{TradeID: fmt.Sprintf("%s-%d", name, i+1), TradeInput: ledger.TradeInput{
				Symbol: trade.Pair, Direction: direction, StrategyName: name, MarketContext: "closed by " + trade.ExitReason,
				EntryPrice: trade.OpenRate, ExitPrice: trade.CloseRate, PnL: trade.Profit, LotSize: &trade.Amount,
				EntryTimestamp: trade.OpenDate, ExitTimestamp: trade.CloseDate,
			}})
		}
	}
	return trades
}

// bridge opens an MCP session through `ballast mcp`, which must end cleanly with its input.
func bridge(t *testing.T, client harness.Client) *harness.Session {
	t.Helper()
	session, err := e2e.Binary.Bridge(t.Context(), client)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, session.Close()) })
	return session
}
