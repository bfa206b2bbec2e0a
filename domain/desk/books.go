package desk

import (
	"context"
	"net/http"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// CompareBooks puts the team's books side by side.
var CompareBooks = op.Define[op.None, Comparison](op.Definition{
	Name: "compare_books", Title: "Compare the books",
	Description: "Each book's state and live results, in its own currency. Nothing is added across books.",
	Scope:       op.ScopeTeam, Idempotent: true,
	Method: http.MethodGet, Path: "/book-comparison",
})

// Comparison is the output of [CompareBooks].
type Comparison struct {
	Books []Standing `json:"books"`
}

// Standing is how one book is doing.
type Standing struct {
	Book    string             `json:"book"`
	State   ledger.StateOutput `json:"state" doc:"As get_agent_state."`
	NetPnL  op.Decimal         `json:"net_pnl" doc:"Of its live trades."`
	Wins    int                `json:"wins"`
	WinRate *float64           `json:"win_rate" doc:"From 0 to 1, of state.trade_count. Null with none."`
}

func (s *Service) compareBooks(ctx context.Context, call *op.Call, _ op.None) (out Comparison, err error) {
	books, err := s.Ledger.AllBooks(ctx)
	if err != nil {
		return out, err
	}
	for _, book := range books {
		inBook := *call
		inBook.Book = book
		standing, err := s.standingOf(ctx, &inBook)
		if err != nil {
			return out, err
		}
		out.Books = append(out.Books, standing)
	}
	return out, nil
}

func (s *Service) standingOf(ctx context.Context, call *op.Call) (Standing, error) {
	state, err := s.States.StateFor(ctx, call)
	if err != nil {
		return Standing{}, err
	}
	tallies, err := s.Ledger.Results(ctx, call.Book.ID, ledger.Cell{Provenance: ledger.Live})
	if err != nil {
		return Standing{}, err
	}
	standing, net := Standing{Book: call.Book.Name, State: state}, decimal.Zero
	for _, tally := range tallies {
		standing.Wins += tally.Wins
		net = net.Add(tally.GrossProfit).Sub(tally.GrossLoss)
	}
	standing.NetPnL = op.Dec(net)
	if state.TradeCount > 0 {
		standing.WinRate = new(float64(standing.Wins) / float64(state.TradeCount))
	}
	return standing, nil
}
