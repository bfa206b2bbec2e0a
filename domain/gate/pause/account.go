package pause

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
	"github.com/ballast-desk/ballast/domain/op"
)

func quote(_ context.Context, call *op.Call, in QuoteInput) (Quote, error) {
	symbol, err := readSymbol("symbol", in.Symbol)
	if err != nil {
		return Quote{}, err
	}
	return Quote{
		Symbol: symbol, Price: op.Dec(paper.Price(symbol, call.Now)), Currency: call.Book.Currency, Source: paper.Source,
		ValidUntil: call.Now.Truncate(paper.PriceLifetime).Add(paper.PriceLifetime),
		Message:    "An invented price, for paper orders only. It says nothing about any market.",
	}, nil
}

// account returns the book's paper ledger, and the number of its fills.
func (s *Service) account(ctx context.Context, book op.Book) (account paper.Account, fills int, err error) {
	account.StartingCash = book.StartingEquity
	latest, err := s.Store.Fills(ctx, book.ID, nil, 1)
	if err != nil || len(latest) == 0 {
		return account, 0, err
	}
	account.Realized = latest[0].RealizedToDate
	account.Positions, err = s.Store.Positions(ctx, book.ID)
	return account, latest[0].Number, err
}

func (s *Service) fillsToday(ctx context.Context, call *op.Call) (int, error) {
	year, month, day := call.Now.In(call.Book.Zone).Date()
	return s.Store.CountFills(ctx, call.Book.ID, op.InZone(time.Date(year, month, day, 0, 0, 0, 0, time.UTC), call.Book.Zone))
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
			Price: op.Dec(paper.Price(p.Symbol, call.Now)), Value: op.Dec(value), EquityPct: op.OptionalDec(policy.Percent(value, equity)),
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
