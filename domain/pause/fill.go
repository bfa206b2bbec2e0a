package pause

import (
	"cmp"
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
)

// defaultStrategy is the strategy of a fill whose intent named none.
const defaultStrategy = "paper"

// ledgerAccount keeps the paper account's lots apart from those of a file that was imported as mock.
const ledgerAccount = "the pause"

// oneUnit is every paper fill's multiplier, since a mock price is for one unit in the book's currency.
var oneUnit = decimal.NewFromInt(1)

// Fill is an entry in a book's paper ledger.
type Fill struct {
	ID, IntentID string
	// Number counts the book's fills from 1.
	Number          int
	Symbol          string
	Side            paper.Side
	Quantity, Price decimal.Decimal
	Currency        string
	// Realized is nil unless the fill reduced a position. RealizedToDate is its sum over this fill and all earlier ones.
	Realized       *decimal.Decimal
	RealizedToDate decimal.Decimal
	// SpentToDate sums purchases less sales, over this fill and all earlier ones.
	SpentToDate decimal.Decimal
	// Reduces and Leaves name the position that it reduced and the one that it left open, each by the intent that opened it. Either may be empty.
	Reduces, Leaves string
	Overridden      []string
	ConfirmedBy     op.ActorKind
	MemberID        string
	TradeID         string
	FilledAt        time.Time
}

func (f Fill) view() FillView {
	return FillView{
		FillID: f.ID, IntentID: f.IntentID, Symbol: f.Symbol, Side: f.Side, Quantity: op.Dec(f.Quantity), Price: op.Dec(f.Price), PriceSource: paper.Source,
		Notional: op.Dec(f.Quantity.Mul(f.Price)), RealizedPnL: op.OptionalDec(f.Realized), Currency: f.Currency,
		Overridden: f.Overridden, ConfirmedBy: f.ConfirmedBy, MemberID: f.MemberID, TradeID: f.TradeID, FilledAt: f.FilledAt,
	}
}

// book enters the intent's order in the ledger, at the price that the check used.
func (t *step) book(ctx context.Context, snap snapshot, check Preflight) (f Fill, evidence fillValue, err error) {
	intent, order, book := t.intent, t.intent.Order, t.call.Book
	f = Fill{
		ID: op.NewID("fill"), IntentID: intent.ID, Number: snap.fills + 1, Symbol: order.Symbol, Side: order.Side, Quantity: order.Quantity,
		Price: check.Price, Currency: intent.Currency, RealizedToDate: snap.account.Realized, SpentToDate: snap.account.Spent.Add(order.Change().Mul(check.Price)),
		Overridden: check.failed(), ConfirmedBy: t.call.Actor.Kind, MemberID: t.call.Actor.MemberID, FilledAt: t.call.Now,
	}
	if f.FilledAt.Before(snap.account.LastFillAt) {
		f.FilledAt = snap.account.LastFillAt // the replica that made the last fill had a faster clock
	}
	recorded, err := t.Positions.RecordWithin(ctx, t.call, ledger.Mock, lots.Fill{
		Key: f.ID, Ref: f.ID, Account: ledgerAccount, Symbol: order.Symbol, At: f.FilledAt, Quantity: order.Change(), Price: f.Price, Multiplier: oneUnit,
		Stop: order.Stop, Strategy: cmp.Or(intent.Strategy, defaultStrategy), Note: intent.Reasoning, Tag: intent.ID,
	})
	if err != nil {
		return f, evidence, err
	}
	held := snap.account.Position(unaliased(book, order.Symbol))
	if closed := recorded.ClosedTrades; len(closed) > 0 {
		f.TradeID, f.Realized, f.Reduces = closed[0].TradeID, &closed[0].PnL.Decimal, held.Origin.IntentID
		f.RealizedToDate = f.RealizedToDate.Add(*f.Realized)
	}
	left := held.Quantity.Add(order.Change())
	switch left.Sign() {
	case 0:
	case held.Quantity.Sign():
		f.Leaves = held.Origin.IntentID
	default:
		f.Leaves = intent.ID
	}
	return f, f.value(left, snap.account.StartingCash.Sub(f.SpentToDate)), t.Store.AddFill(ctx, book.ID, f)
}
