package pause

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// defaultStrategy names the trade of a position whose intent named none.
	defaultStrategy = "paper"
	// maxR is the most that memory takes. A larger R only says that the stop was on top of the price.
	maxR    = 10_000
	rPlaces = 4
)

// Fill is an entry in a book's paper ledger.
type Fill struct {
	ID, IntentID string
	// Number counts the book's fills from 1.
	Number          int
	Symbol          string
	Side            paper.Side
	Quantity, Price decimal.Decimal
	Currency        string
	// Realized is nil unless it reduced a position. RealizedToDate sums it over this fill and all before.
	Realized       *decimal.Decimal
	RealizedToDate decimal.Decimal
	Overridden     []string
	ConfirmedBy    op.ActorKind
	MemberID       string
	TradeID        string
	FilledAt       time.Time
}

func (f Fill) view() FillView {
	return FillView{
		FillID: f.ID, IntentID: f.IntentID, Symbol: f.Symbol, Side: f.Side, Quantity: op.Dec(f.Quantity), Price: op.Dec(f.Price), PriceSource: paper.Source,
		Notional: op.Dec(f.Quantity.Mul(f.Price)), RealizedPnL: op.OptionalDec(f.Realized), Currency: f.Currency,
		Overridden: f.Overridden, ConfirmedBy: f.ConfirmedBy, MemberID: f.MemberID, TradeID: f.TradeID, FilledAt: f.FilledAt,
	}
}

// book enters the intent's order in the ledger, at the price that the check used.
func (t *turn) book(ctx context.Context, st standing, check Preflight) (f Fill, evidence fillValue, err error) {
	intent, order := t.intent, t.intent.Order
	origin := paper.Origin{IntentID: intent.ID, Strategy: intent.Strategy, Reasoning: intent.Reasoning, At: t.call.Now}
	outcome := st.account.Position(order.Symbol).Apply(order, check.Price, origin)
	f = Fill{
		ID: op.NewID("fill"), IntentID: intent.ID, Number: st.fills + 1, Symbol: order.Symbol, Side: order.Side, Quantity: order.Quantity,
		Price: check.Price, Currency: intent.Currency, Realized: outcome.Realized, RealizedToDate: st.account.Realized,
		Overridden: check.failed(), ConfirmedBy: t.call.Actor.Kind, MemberID: t.call.Actor.MemberID, FilledAt: t.call.Now,
	}
	if outcome.Realized != nil {
		f.RealizedToDate = f.RealizedToDate.Add(*outcome.Realized)
	}
	if outcome.Closed != nil {
		stored, err := t.Trades.RememberWithin(ctx, t.call, mockTrade(*outcome.Closed, intent.ID, t.call.Now))
		if err != nil {
			return f, evidence, err
		}
		f.TradeID = stored.MemoryID
	}
	cash := st.account.Cash().Sub(order.Change().Mul(check.Price))
	return f, f.value(outcome.Position.Quantity, cash), t.Store.AddFill(ctx, intent.BookID, f, outcome.Position)
}

// mockTrade is a closed position as memory keeps it, tagged with the intents that opened and closed it.
func mockTrade(closed paper.Position, closedBy string, now time.Time) memory.RememberTradeInput {
	entry, exit, pnl := closed.RoundTrip()
	origin := closed.Origin
	if now.Before(origin.At) {
		now = origin.At // the replica that opened it had a faster clock
	}
	trade := memory.TradeInput{
		Symbol: closed.Symbol, Direction: memory.Long, Provenance: memory.Mock,
		EntryPrice: op.Dec(entry), ExitPrice: op.Dec(exit), PnL: op.Dec(pnl), LotSize: new(op.Dec(closed.Entered.Abs())),
		StrategyName: cmp.Or(origin.Strategy, defaultStrategy), MarketContext: origin.Reasoning, Tags: []string{origin.IntentID, closedBy},
		EntryTimestamp: op.At(origin.At).String(), ExitTimestamp: op.At(now).String(),
	}
	if closed.Short() {
		trade.Direction = memory.Short
	}
	if closed.Risk != nil {
		if r := pnl.DivRound(*closed.Risk, rPlaces).InexactFloat64(); math.Abs(r) <= maxR {
			trade.PnLR = &r
		}
	}
	return memory.RememberTradeInput{TradeInput: trade}
}
