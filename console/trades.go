package console

import (
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

// The filters of the Trades page: those always in sight, and those folded away.
var (
	mainTradeFilters = []string{"text", "symbol", "strategy", "outcome"}
	moreTradeFilters = []string{"direction", "provenance", "regime", "tag", "start", "end", "voided"}
)

func showTrades(v *visit) error {
	state, err := call(v, memory.GetAgentState, memory.StateInput{InBook: v.inBook()})
	if err != nil {
		return err
	}
	strategies, err := v.liveStrategies()
	if err != nil {
		return err
	}
	page := func(list *memory.ListTradesOutput) handler {
		return func(v *visit) error {
			filter := v.filter()
			filtered := filter.Uses(slices.Concat(mainTradeFilters, moreTradeFilters)...)
			return v.render("Trades", tradesPage(v, state, list, filter, filtered, strategies))
		}
	}
	list, err := submit(v, memory.ListTrades)
	switch {
	case op.Is(err, op.InvalidArgument):
		return v.refuse(err, page(nil))
	case err != nil:
		return err
	}
	return page(&list)(v)
}

// uncounted finds a kind of trade that the page lists and its sum leaves out, since real and simulated money are never added.
func uncounted(list memory.ListTradesOutput) (kind memory.Provenance, found bool) {
	for _, trade := range list.Trades {
		if trade.Provenance != list.NetPnLProvenance {
			return trade.Provenance, true
		}
	}
	return "", false
}

// sameTradesURL is this listing, of one kind of trade and from its start.
func (v *visit) sameTradesURL(kind memory.Provenance) string {
	query := v.request().URL.Query()
	query.Set("provenance", string(kind))
	query.Del("cursor")
	return withQuery(v.request().URL.Path, query)
}

// liveStrategies are offered wherever a strategy's name must be typed exactly.
func (v *visit) liveStrategies() ([]string, error) {
	performance, err := call(v, memory.GetStrategyPerformance, memory.ReportInput{InBook: v.inBook()})
	return slices.Sorted(maps.Keys(performance.Strategies)), err
}

func showNewTrade(v *visit) error {
	return v.render("Add a trade", newTradePage(v, v.form(v.url("/trades/new"))))
}

func addTrade(v *visit) error {
	stored, err := submit(v, memory.RememberTrade)
	if err != nil {
		return v.refuse(err, showNewTrade)
	}
	return v.done(v.tradeURL(stored.MemoryID), "The trade is recorded.", stored.Notes...)
}

func (v *visit) tradeURL(id string) string { return v.url("/trades/view", "trade_id", id) }
