package report

import (
	"context"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// BookInput chooses all of a book's trades of one provenance.
type BookInput struct {
	op.InBook
	Provenance ledger.Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper,backtest,mock" doc:"The kind of trade to report on."`
}

// Input chooses the trades of a report.
type Input struct {
	BookInput
	StrategyName string `json:"strategy_name,omitempty" doc:"Only this strategy."`
	Symbol       string `json:"symbol,omitempty" maxLength:"64" doc:"Only this instrument."`
}

// Coverage says what a report is of, and what else the book holds.
type Coverage struct {
	Provenance    ledger.Provenance `json:"provenance"`
	Currency      string            `json:"currency"`
	Timezone      string            `json:"timezone" doc:"The book's zone, which days and hours are in."`
	TradeCount    int               `json:"trade_count" doc:"The trades that were chosen."`
	Holdings      []Holding         `json:"holdings" doc:"Each provenance that the book has trades of, the most real first."`
	StrategyNames []string          `json:"strategy_names" doc:"Every strategy with trades of this provenance."`
}

// Holding counts all of a book's trades of one provenance.
type Holding struct {
	Provenance ledger.Provenance `json:"provenance"`
	TradeCount int               `json:"trade_count"`
}

// selection is the trades that a report is of, in closing order.
type selection struct {
	journal  journal
	trades   []*trade
	coverage Coverage
	// narrowed means that a strategy or a symbol was asked for.
	narrowed bool
}

func (s *Service) choose(ctx context.Context, call *op.Call, in Input) (selection, error) {
	j, err := s.journal(ctx, call)
	if err != nil {
		return selection{}, err
	}
	strategy, symbol := strings.TrimSpace(in.StrategyName), call.Book.Instrument(in.Symbol).Name
	matches, counts := make([]bool, len(j.setups)), make([]int, len(j.setups))
	for i, s := range j.setups {
		matches[i] = s.Provenance == in.Provenance && (strategy == "" || s.Strategy == strategy) && (symbol == "" || s.Symbol == symbol)
	}
	chosen := selection{journal: j, trades: make([]*trade, 0, len(j.trades)), narrowed: strategy != "" || symbol != ""}
	for i := range j.trades {
		t := &j.trades[i]
		if counts[t.setup]++; matches[t.setup] {
			chosen.trades = append(chosen.trades, t)
		}
	}
	chosen.coverage = Coverage{Provenance: in.Provenance, Currency: call.Book.Currency, Timezone: call.Book.Zone.String(), TradeCount: len(chosen.trades)}
	chosen.coverage.list(j.setups, counts)
	return chosen, nil
}

// list fills in what the book holds, from the count of each setup's trades.
func (c *Coverage) list(setups []setup, counts []int) {
	held := map[ledger.Provenance]int{}
	for i, s := range setups {
		if held[s.Provenance] += counts[i]; counts[i] > 0 && s.Provenance == c.Provenance {
			c.StrategyNames = append(c.StrategyNames, s.Strategy)
		}
	}
	slices.Sort(c.StrategyNames)
	c.StrategyNames = slices.Compact(c.StrategyNames)
	for _, provenance := range []ledger.Provenance{ledger.Live, ledger.Paper, ledger.Backtest, ledger.Mock} {
		if held[provenance] > 0 {
			c.Holdings = append(c.Holdings, Holding{provenance, held[provenance]})
		}
	}
}

func (s selection) setupOf(t *trade) *setup { return &s.journal.setups[t.setup] }

// adjustments returns nil unless the selection is of live trades, since adjustments move real money.
func (s selection) adjustments() []ledger.Adjustment {
	if s.coverage.Provenance != ledger.Live {
		return nil
	}
	return s.journal.adjustments
}

// groupSetups gives setups with the same key one group. It returns each setup's group, and each group's key.
func groupSetups[K comparable](setups []setup, keyOf func(setup) K) (groups []int, keys []K) {
	known := map[K]int{}
	for _, s := range setups {
		key := keyOf(s)
		if _, found := known[key]; !found {
			known[key], keys = len(keys), append(keys, key)
		}
		groups = append(groups, known[key])
	}
	return groups, keys
}
