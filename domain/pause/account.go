package pause

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/risk"
)

func quote(_ context.Context, call *op.Call, in QuoteInput) (Quote, error) {
	symbol, err := readSymbol("symbol", in.Symbol)
	if err != nil {
		return Quote{}, err
	}
	symbol = unaliased(call.Book, symbol)
	return Quote{
		Symbol: symbol, Price: op.Dec(paper.Price(symbol, call.Now)), Currency: call.Book.Currency, Source: paper.Source,
		ValidUntil: call.Now.Truncate(paper.PriceLifetime).Add(paper.PriceLifetime),
		Message:    "An invented price, for paper orders only. It says nothing about any market.",
	}, nil
}

// unaliased keeps a symbol as it was typed, unless the book has made it stand for another. Mock prices know no aliases.
func unaliased(book op.Book, symbol string) string {
	if name := book.Instrument(symbol).Name; name != instrument.Of(symbol).Name {
		return name
	}
	return symbol
}

// costPlaces holds any quantity times any mock price. A lot that an upgrade made has more digits, which mean nothing.
const costPlaces = 16

// account returns the book's paper account, with its positions by symbol, and the number of its fills.
func (s *Service) account(ctx context.Context, book op.Book) (account paper.Account, fills int, err error) {
	account.StartingCash = book.StartingEquity
	latest, err := s.Store.Fills(ctx, book.ID, nil, 1)
	if err != nil || len(latest) == 0 {
		return account, 0, err
	}
	account.Spent, account.Realized, account.LastFillAt = latest[0].SpentToDate, latest[0].RealizedToDate, latest[0].FilledAt
	open, err := s.Positions.Open(ctx, book, ledger.Mock, "")()
	for _, p := range open {
		if p.Account != ledgerAccount {
			continue
		}
		cost := p.Cost.Round(costPlaces)
		if p.Side == ledger.Short {
			cost = cost.Neg()
		}
		origin := paper.Origin{IntentID: p.Tag, Strategy: p.Strategy, At: p.OpenedAt}
		account.Positions = append(account.Positions, paper.Position{Symbol: p.Symbol, Origin: origin, Quantity: p.Quantity(), Cost: cost, Stop: p.Stop})
	}
	slices.SortFunc(account.Positions, func(a, b paper.Position) int { return cmp.Compare(a.Symbol, b.Symbol) })
	return account, latest[0].Number, err
}

func (s *Service) fillsToday(ctx context.Context, call *op.Call) (int, error) {
	policy, err := s.Policies.Current(ctx, call.Book)
	if err != nil {
		return 0, err
	}
	dayStart, _ := policy.Day(call.Book, call.Now)
	return s.Store.CountFills(ctx, call.Book.ID, dayStart)
}

func (s *Service) getAccount(ctx context.Context, call *op.Call, _ op.InBook) (PaperAccount, error) {
	account, _, err := s.account(ctx, call.Book)
	if err != nil {
		return PaperAccount{}, err
	}
	equity := account.Equity(call.Now)
	out := PaperAccount{
		Currency: call.Book.Currency, StartingCash: op.Dec(account.StartingCash), Cash: op.Dec(account.Cash()), Equity: op.Dec(equity),
		RealizedPnL: op.Dec(account.Realized), UnrealizedPnL: op.Dec(equity.Sub(account.StartingCash).Sub(account.Realized)), PriceSource: paper.Source,
	}
	for _, p := range account.Positions {
		value := p.Value(call.Now)
		view := PositionView{
			Symbol: p.Symbol, Direction: "long", Quantity: op.Dec(p.Quantity.Abs()), AveragePrice: op.Dec(p.AveragePrice()),
			Price: op.Dec(paper.Price(p.Symbol, call.Now)), Value: op.Dec(value), EquityPct: op.OptionalDec(risk.Percent(value, equity)),
			UnrealizedPnL: op.Dec(value.Sub(p.Cost)), StopLoss: op.OptionalDec(p.Stop), OpenedAt: p.Origin.At, IntentID: p.Origin.IntentID,
		}
		if p.Short() {
			view.Direction = "short"
		}
		out.Positions = append(out.Positions, view)
	}
	out.FillsToday, err = s.fillsToday(ctx, call)
	return out, err
}

func (s *Service) listFills(ctx context.Context, call *op.Call, in PageInput) (FillList, error) {
	before, err := op.ReadCursor[int](in.Cursor)
	if err != nil {
		return FillList{}, err
	}
	fills, err := s.Store.Fills(ctx, call.Book.ID, before, in.Limit+1)
	var list FillList
	fills, list.Page = op.CutPage(fills, in.Limit, func(f Fill) int { return f.Number })
	for _, f := range fills {
		list.Fills = append(list.Fills, f.view())
	}
	return list, err
}
