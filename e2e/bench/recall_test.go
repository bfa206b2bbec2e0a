package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/recall/lexicon"
	"github.com/ballast-desk/ballast/domain/recall/rank"
)

func (h history) ranked(index int) rank.Trade {
	t := h.trade(index)
	return rank.Trade{
		ID: t.TradeID, Underlying: t.Symbol, Regime: t.ContextRegime, Text: t.MarketContext + "\n" + t.Reflection,
		Group:    rank.Group{Strategy: t.StrategyName, Symbol: t.Symbol, Provenance: "live"},
		ClosedAt: h.end.Add(-time.Duration(h.trades-index) * tradeSpacing), Confidence: *t.Confidence, ATR: *t.ContextATRD1,
		Piece: ledger.Piece{PnL: t.PnL.InexactFloat64(), R: *t.PnLR}, Position: ledger.PositionKey(rand.NewPCG(h.seed, uint64(index)).Uint64() | 1),
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkRecall searches recall's index alone, with the trades and questions of the scenarios.
func BenchmarkRecall(b *testing.B) {
	for _, trades := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(trades), func(b *testing.B) {
			past, before, index := history{seed: 1, trades: trades, end: time.Now()}, liveHeap(), rank.NewIndex()
			for i := range trades {
				index.Add(past.ranked(i))
			}
			ask := func(now time.Time) func(*testing.B) {
				return func(b *testing.B) {
					for random := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
						in := inventRecall(random)
						index.Search(&rank.Query{
							Underlying: in.Symbol, Regime: in.ContextRegime, ATR: *in.ContextATRD1, Clues: lexicon.Clues(in.MarketContext, nil),
							Now: now, Trades: true, Beliefs: true, Alpha: 0.3, Limit: 10, Warnings: 5,
						}, 0, &rank.Result{})
					}
					b.ReportMetric((liveHeap()-before)/float64(trades), "B/trade")
					b.ReportMetric(float64(index.Bytes())/float64(trades), "estimated-B/trade")
				}
			}
			b.Run("usual", ask(past.end))
			b.Run("a year after the last trade", ask(past.end.AddDate(1, 0, 0)))
			index.Add(past.ranked(trades - 1))
			b.Run("with a correction", ask(past.end))
		})
	}
}

// BenchmarkRecallLoad adds one trade to recall's index.
func BenchmarkRecallLoad(b *testing.B) {
	past, trades := history{seed: 1, trades: 20_000, end: time.Now()}, []rank.Trade{}
	for i := range past.trades {
		trades = append(trades, past.ranked(i))
	}
	var index *rank.Index
	for i := 0; b.Loop(); i++ {
		if i%len(trades) == 0 {
			index = rank.NewIndex()
		}
		index.Add(trades[i%len(trades)])
	}
}
