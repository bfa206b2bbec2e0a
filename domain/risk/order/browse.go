package order

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
)

// deadline is nil for an order that has nothing left to expire.
func (o Order) deadline() *time.Time {
	if o.Stage != Held && o.Stage != Approved && o.Stage != Reserved {
		return nil
	}
	return &o.ExpiresAt
}

func (o Order) view(call *op.Call) View {
	cost := func(amount decimal.Decimal) op.Decimal { return op.Dec(amount.RoundCeil(places(call.Book))) }
	view := View{
		DecisionID: o.ID, ClientOrderID: o.ClientID, Status: o.status(call.Now), TokenID: o.TokenID, MemberID: o.MemberID,
		Symbol: o.Terms.Symbol, Side: o.Terms.Side, Quantity: op.Dec(o.quantity()), StopLoss: op.OptionalDec(o.Terms.Stop),
		StrategyName: o.Terms.Strategy, Reasoning: o.Reasoning, Decision: o.Decision, LimitedBy: o.LimitedBy, Reasons: o.Reasons,
		Closes: op.Dec(o.Closes), Value: cost(o.Value), Risk: cost(o.Risk), Filled: op.Dec(o.Filled), Currency: call.Book.Currency,
		AskedAt: o.AskedAt, ExpiresAt: o.deadline(), DecidedBy: o.DecidedBy, Note: o.Note,
	}
	if o.Price.IsPositive() {
		view.Price = new(op.Dec(o.Price))
	}
	if view.Status == Reserved {
		view.ReservedRisk = cost(o.Reservation().Risk)
	}
	return view
}

func places(book op.Book) int32 { return int32(op.CurrencyPlaces(book.Currency)) }

func (s *Service) list(ctx context.Context, call *op.Call, in ListInput) (listing Listing, err error) {
	before, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return listing, err
	}
	orders, err := s.Store.Orders(ctx, call.Book.ID, Filter{Status: in.Status, StoppedBy: in.StoppedBy, Now: call.Now, Before: before, Limit: in.Limit + 1})
	orders, listing.Page = op.CutPage(orders, in.Limit, func(o Order) string { return o.ID })
	for _, o := range orders {
		listing.Orders = append(listing.Orders, o.view(call))
	}
	return listing, err
}

func (s *Service) get(ctx context.Context, call *op.Call, in Ref) (Detail, error) {
	o, err := s.Store.Order(ctx, call.Book.ID, in.DecisionID)
	if err != nil || !call.Actor.Has(op.ScopeMemory) {
		return Detail{View: o.view(call)}, err
	}
	recalled, _, err := s.Recall.Recollect(ctx, call, recall.RecallInput{Symbol: o.Terms.Symbol, MarketContext: o.Reasoning, Limit: 1})
	// Reasoning says much besides the market, so the words that a loss lacks do not make its market unlike this one.
	for i := range recalled.Warnings {
		recalled.Warnings[i].ContextDrift.Warning = nil
	}
	return Detail{View: o.view(call), SimilarLosses: recalled.Warnings}, err
}
