package pause

import (
	"context"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/paper"
	"github.com/ballast-desk/ballast/domain/pause/sentence"
)

func (s *Service) capture(ctx context.Context, call *op.Call, in CaptureInput) (Captured, error) {
	// Check the name now. Closing a position records a trade, so a name that the ledger refuses would keep it open for good.
	strategy, err := ledger.StrategyName(in.StrategyName)
	if err != nil {
		return Captured{}, err
	}
	stated, question, err := in.order(call.Book.Currency)
	if err != nil {
		return Captured{}, err
	} else if question != nil {
		return s.ask(call, in, question), nil
	}
	account, _, err := s.account(ctx, call.Book)
	if err != nil {
		return Captured{}, err
	}
	if stated.Symbol, question = meant(stated, call.Book, account); question != nil {
		return s.ask(call, in, question), nil
	}
	intent := Intent{
		ID: op.NewID("intent"), BookID: call.Book.ID, Stage: StatusCaptured, Text: in.Text, Currency: call.Book.Currency,
		Strategy: strategy, Reasoning: in.Reasoning, CreatedAt: call.Now, ExpiresAt: call.Now.Add(intentLifetime),
	}
	if question := intent.size(stated, account); question != nil {
		return s.ask(call, in, question), nil
	}

	t := &step{Service: s, call: call, intent: intent}
	t.record(IntentCaptured, stepValue{})
	view := intent.view(call.Now, 0)
	return Captured{
		Status: StatusCaptured, Message: t.done(stepValue{Intent: intent.value(StatusCaptured)}.summary(IntentCaptured)).Message,
		IntentID: view.IntentID, Symbol: view.Symbol, Side: view.Side, Quantity: &view.Quantity, Notional: &view.Notional,
		PortfolioPct: view.PortfolioPct, StopLoss: view.StopLoss, Price: &view.Price, Currency: view.Currency, ExpiresAt: &view.ExpiresAt,
	}, s.Store.AddIntent(ctx, intent)
}

func (s *Service) ask(call *op.Call, in CaptureInput, question *sentence.Question) Captured {
	call.Record(op.Event{
		Type: OrderQuestioned, BookID: call.Book.ID, SubjectID: call.Book.ID,
		Value: questionValue{Text: in.Text, Reason: question.Doubt, Question: question.Text, demoValue: s.demo()},
	})
	return Captured{Status: StatusNeedsClarification, Message: question.Text, Question: question.Text, Reason: string(question.Doubt), Currency: call.Book.Currency}
}

// order reads the text, or else the typed arguments.
func (in CaptureInput) order(currency string) (sentence.Order, *sentence.Question, error) {
	if strings.TrimSpace(in.Text) == "" {
		order, err := in.typedOrder()
		return order, nil, err
	}
	if in.Symbol != "" || in.Side != "" || len(in.amounts()) > 0 {
		return sentence.Order{}, nil, op.Invalid("text", "must come without symbol, side or an amount: send the order one way or the other")
	}
	order, question := sentence.Parse(in.Text, currency)
	if question != nil || in.StopLoss == nil {
		return order, question, nil
	}
	if order.StopPct != nil || order.Stop != nil && !order.Stop.Equal(in.StopLoss.Decimal) {
		return sentence.Order{}, nil, op.Invalid("stop_loss", "differs from the stop in the text: send one of them")
	}
	order.Stop = in.StopLoss.Optional()
	return order, nil, nil
}

func (in CaptureInput) amounts() map[sentence.Measure]decimal.Decimal {
	amounts := map[sentence.Measure]decimal.Decimal{}
	for measure, amount := range map[sentence.Measure]*op.Decimal{sentence.Quantity: in.Quantity, sentence.Notional: in.Notional, sentence.PortfolioPct: in.PortfolioPct} {
		if amount != nil {
			amounts[measure] = amount.Decimal
		}
	}
	return amounts
}

func (in CaptureInput) typedOrder() (sentence.Order, error) {
	amounts := in.amounts()
	switch {
	case in.Symbol == "":
		return sentence.Order{}, op.Invalid("symbol", "is required, unless the order is sent as text")
	case in.Side == "":
		return sentence.Order{}, op.Invalid("side", "is required with symbol: buy or sell")
	case len(amounts) != 1:
		return sentence.Order{}, op.Invalid("quantity", "or notional or portfolio_pct is required, and only one of them; got %d", len(amounts))
	}
	symbol, err := readSymbol("symbol", in.Symbol)
	order := sentence.Order{Symbol: symbol, Side: in.Side, Stop: in.StopLoss.Optional()}
	for measure, amount := range amounts {
		order.Measure, order.Amount = measure, amount
	}
	return order, err
}

func readSymbol(field, text string) (string, error) {
	symbol, ok := instrument.Spoken(text)
	if !ok {
		return "", op.Invalid(field, "must be a ticker with no spaces, such as BTC or BRK.B; got %q", text)
	}
	return symbol, nil
}

// meant is the symbol that an order is for. An order that closes, or names only the asset, means the position that is held in it.
func meant(stated sentence.Order, book op.Book, account paper.Account) (string, *sentence.Question) {
	stated.Symbol = unaliased(book, stated.Symbol)
	if found := book.Instrument(stated.Symbol); !stated.ReduceOnly && found.Name != found.Underlying {
		return stated.Symbol, nil
	}
	switch held := account.Reducible(stated.Symbol, stated.Side); len(held) {
	case 0:
		return stated.Symbol, nil
	case 1:
		return held[0], nil
	default:
		return "", sentence.Ask(sentence.SeveralOrders, "The paper account holds %s. Which one do you mean?", strings.Join(held, " and "))
	}
}

// size sets the order's side, quantity and stop, using the price at the time of capture. A quantity is rounded down, so that
// it never costs more than was stated, except that a share of a position is rounded to the nearest step.
func (i *Intent) size(stated sentence.Order, account paper.Account) *sentence.Question {
	i.Measure, i.Amount, i.ReduceOnly = stated.Measure, stated.Amount, stated.ReduceOnly
	i.Price = paper.Price(stated.Symbol, i.CreatedAt)
	i.Order = paper.Order{Symbol: stated.Symbol, Side: stated.Side, Stop: stated.Stop}
	held := account.Position(stated.Symbol).Quantity
	if stated.Side == "" {
		i.Order.Side = paper.Sell
		if held.IsNegative() {
			i.Order.Side = paper.Buy
		}
	}

	switch stated.Measure {
	case sentence.Quantity:
		i.Order.Quantity = stated.Amount.Truncate(paper.QuantityPlaces)
		i.Notional = i.Order.Quantity.Mul(i.Price)
	case sentence.PositionPct:
		i.Order.Quantity = held.Abs().Mul(stated.Amount).Shift(-2).Round(paper.QuantityPlaces)
		i.Notional = i.Order.Quantity.Mul(i.Price)
	case sentence.Notional:
		i.spend(stated.Amount)
	case sentence.PortfolioPct:
		i.spend(account.Equity(i.CreatedAt).Mul(stated.Amount).Shift(-2).Truncate(paper.QuantityPlaces))
	}
	if stated.StopPct != nil {
		distance := i.Price.Mul(*stated.StopPct).Shift(-2)
		if i.Order.Side == paper.Buy {
			distance = distance.Neg()
		}
		i.Order.Stop = new(i.Price.Add(distance))
	}

	_, opens := i.Order.Split(held)
	switch {
	case i.ReduceOnly && (held.IsZero() || opens.IsPositive()):
		return sentence.Ask(sentence.NoPosition, "The paper account holds %s %s, so there is not that much to close. What order do you want?", held, stated.Symbol)
	case !i.Order.Quantity.IsPositive():
		return sentence.Ask(sentence.ImpossibleAmount, "That comes to less than the smallest quantity of %s, which is 0.00000001. How much do you want?", stated.Symbol)
	}
	return nil
}

func (i *Intent) spend(notional decimal.Decimal) {
	i.Notional = notional
	i.Order.Quantity, _ = notional.QuoRem(i.Price, paper.QuantityPlaces)
}
