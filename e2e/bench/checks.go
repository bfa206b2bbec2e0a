package main

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/e2e/harness"
)

// measureChecks times the checks in a large book and a small one. It shares the memory scenario's data.
func measureChecks(ctx context.Context, b *bench) error {
	return b.compareBooks(ctx, "check_trade_legitimacy", func(session *harness.Session, trades int, random *rand.Rand) []memoryCall {
		// The floor, and remember_trade, which gives the checks new trades to take in.
		return append(memoryCalls(session, trades, random)[:2], checkCalls(session, trades, random)...)
	})
}

func checkCalls(session *harness.Session, trades int, random *rand.Rand) []memoryCall {
	proposal := func() gate.ProposalInput { return inventProposal(random) }
	return []memoryCall{
		{"check_trade_legitimacy", 8, flat, legitimacyProbe(session, random, trades)},
		{"compute_dqs", 25, flat, toolProbe(session, "compute_dqs", proposal,
			func(out gate.QualityOutput) error { return coversStrategy(out.Evidence, trades) })},
		{"pre_trade_brief", 25, noTarget, toolProbe(session, "pre_trade_brief",
			func() gate.BriefInput { return gate.BriefInput{ProposalInput: proposal(), Detail: gate.FullDetail} },
			func(out gate.Brief) error { return isWholeBrief(out, trades) })},
	}
}

func inventProposal(random *rand.Rand) gate.ProposalInput {
	market := inventRecall(random)
	return gate.ProposalInput{
		Symbol: market.Symbol, StrategyName: pick(random, strategies), Direction: pick(random, []ledger.Direction{ledger.Long, ledger.Short}),
		ProposedLotSize: new(around(random, 3, 0.3)),
		MarketContext:   market.MarketContext, ContextRegime: market.ContextRegime, ContextATRD1: market.ContextATRD1,
	}
}

func isWholeBrief(brief gate.Brief, trades int) error {
	if brief.Recall == nil || brief.Evidence == nil {
		return errors.New("the brief has no recall")
	}
	return errors.Join(coversStrategy(*brief.Evidence, trades), atLeast("the trades searched", brief.Recall.TradesSearched, leastOfStrategy(trades)))
}

func legitimacyProbe(session *harness.Session, random *rand.Rand, trades int) *probe {
	return toolProbe(session, "check_trade_legitimacy",
		func() gate.LegitimacyInput {
			return gate.LegitimacyInput{StrategyName: pick(random, strategies), Symbol: mainMarket.symbol, CurrentRegime: pick(random, regimes)}
		},
		func(out gate.LegitimacyOutput) error { return coversStrategy(out.Evidence, trades) })
}

// leastOfStrategy is half of a strategy's even share of a book, less a few that chance may take from a small one.
func leastOfStrategy(trades int) int { return trades/len(strategies)/2 - 10 }

func coversStrategy(evidence gate.Evidence, trades int) error {
	behind := 0
	if evidence.Live != nil {
		behind = evidence.Live.StrategyTrades
	}
	return atLeast("the trades behind the edge", behind, leastOfStrategy(trades))
}
