package demo

import (
	"context"
	"fmt"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/recall"
)

const (
	todaysRegime = "trending_up"

	soundTradeID   = "synthetic-followed"
	defiantTradeID = "synthetic-defied"
)

// scene is a decision that is played out while the demo is made. Its trade is not backdated, since its brief cannot be.
type scene struct {
	tradeID    string
	strategy   strategy
	direction  ledger.Direction
	r          float64
	reflection string
	// order, if any, also goes through the pause.
	order string
}

var scenes = []scene{
	{
		tradeID: soundTradeID, strategy: trendPullback, direction: ledger.Long, r: 1.1, order: "Buy $900 of XAUUSD with a 3% stop",
		reflection: "Took the profit early again; the target was twice as far.",
	},
	{
		tradeID: defiantTradeID, strategy: rangeFade, direction: ledger.Short, r: -2.4,
		reflection: "Traded it anyway, then added twice instead of taking the stop.",
	},
}

// addDecisions goes round the whole loop, so that each of these trades has a timeline.
func (s *seeder) addDecisions(ctx context.Context, agent op.Actor) error {
	for _, scene := range scenes {
		has, err := s.hasTrade(ctx, agent, scene.tradeID)
		if err == nil && !has {
			err = s.play(ctx, agent, scene)
		}
		if err != nil {
			return fmt.Errorf("play %s: %w", scene.tradeID, err)
		}
	}
	return nil
}

func (s *seeder) play(ctx context.Context, agent op.Actor, scene scene) error {
	trade := scene.strategy.closed(todaysRegime, scene.direction, scene.strategy.price, scene.r, riskPerTrade)
	trade.Reflection, trade.Confidence = scene.reflection, new(scene.strategy.confidence)

	_, err := recall.RecallMemories.Call(ctx, s.runner, agent, recall.RecallInput{
		Symbol: trade.Symbol, MarketContext: trade.MarketContext, ContextRegime: trade.ContextRegime, ContextATRD1: trade.ContextATRD1,
	})
	if err != nil {
		return err
	}
	brief, err := gate.PreTradeBrief.Call(ctx, s.runner, agent, gate.BriefInput{ProposalInput: gate.ProposalInput{
		Symbol: trade.Symbol, StrategyName: trade.StrategyName, Direction: trade.Direction, ProposedLotSize: new(trade.LotSize.InexactFloat64()),
		MarketContext: trade.MarketContext, ContextRegime: trade.ContextRegime, ContextATRD1: trade.ContextATRD1,
	}})
	if err != nil {
		return err
	}
	if scene.order != "" {
		order := pause.CaptureInput{Text: scene.order, StrategyName: trade.StrategyName, Reasoning: "Synthetic example: the pullback has held, and the brief allows it."}
		if err := s.fillOnPaper(ctx, agent, order); err != nil {
			return err
		}
	}
	_, err = ledger.RememberTrade.Call(ctx, s.runner, agent, ledger.RememberTradeInput{TradeID: scene.tradeID, DecisionID: brief.DecisionID, TradeInput: trade})
	return err
}
