package trades

import (
	"slices"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// The filters of the Trades page: those always in sight, and those folded away.
var (
	mainTradeFilters = []string{"text", "symbol", "strategy", "outcome"}
	moreTradeFilters = []string{"direction", "provenance", "regime", "tag", "start", "end", "voided", "token_id", "conduct"}
)

func showTrades(v *web.Visit) error {
	state, err := web.Call(v, ledger.GetAgentState, ledger.StateInput{InBook: v.InBook()})
	if err != nil {
		return err
	}
	strategies, err := parts.LiveStrategies(v)
	if err != nil {
		return err
	}
	agents, err := agentOptions(v)
	if err != nil {
		return err
	}
	page := func(list *ledger.ListTradesOutput) web.Handler {
		return func(v *web.Visit) error {
			filter := v.Filter()
			filtered := filter.Uses(slices.Concat(mainTradeFilters, moreTradeFilters)...)
			return v.Render("Trades", tradesPage(v, state, list, filter, filtered, strategies, agents))
		}
	}
	list, err := web.Submit(v, ledger.ListTrades)
	switch {
	case op.Is(err, op.InvalidArgument):
		return v.Refuse(err, page(nil))
	case err != nil:
		return err
	}
	return page(&list)(v)
}

// agentOptions are the book's agents, past ones too.
func agentOptions(v *web.Visit) ([]ui.Option, error) {
	options := []ui.Option{{Label: "Any"}, {Value: ledger.NoAgent, Label: "No agent"}}
	agents, err := parts.LoadAgents(v)
	for _, token := range agents {
		if token.Book == v.Book.Name {
			options = append(options, ui.Option{Value: token.ID, Label: token.Name})
		}
	}
	return options, err
}

func showNewTrade(v *web.Visit) error {
	return v.Render("Add a trade", newTradePage(v, v.Form(v.URL("/trades/new"))))
}

func addTrade(v *web.Visit) error {
	stored, err := web.Submit(v, ledger.RememberTrade)
	if err != nil {
		return v.Refuse(err, showNewTrade)
	}
	return v.Done(v.TradeURL(stored.TradeID), "The trade is recorded.", stored.Notes...)
}
