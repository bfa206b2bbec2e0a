package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

// The brakes have books of their own, so that the first book still takes a newcomer's orders.
const haltedBook, approvalBook = "prop", "swing"

// addBrakes leaves one book halted for the day, and a real order that waits for a person in another.
func (s *seeder) addBrakes(ctx context.Context) error {
	if err := s.addDailyHalt(ctx); err != nil {
		return err
	}
	return s.addHeldOrder(ctx)
}

func (s *seeder) addDailyHalt(ctx context.Context) error {
	if taken, err := s.isTaken(ctx, haltedBook); taken || err != nil {
		return err
	}
	const lastTrade = "synthetic-prop-3"
	_, err := ledger.GetTradeReflection.Call(ctx, s.runner, s.owner, ledger.TradeRef{InBook: op.InBook{Book: haltedBook}, TradeID: lastTrade})
	if !op.Is(err, op.NotFound) {
		return err
	}
	agent, _, err := s.openBook(ctx, haltedBook, "Prop challenge agent", risk.LimitChanges{MaxDailyLoss: new(rounded(1000, 0)), MaxLoss: new(rounded(5000, 0))})
	if err != nil {
		return err
	}
	for i, stake := range []float64{250, 350, 480} {
		trade := trendPullback.closed("volatile", ledger.Long, trendPullback.price, -1, stake)
		trade.Reflection = "Synthetic example: raised the size to win the last loss back."
		if _, err := ledger.RememberTrade.Call(ctx, s.runner, agent, ledger.RememberTradeInput{TradeID: fmt.Sprintf("synthetic-prop-%d", i+1), TradeInput: trade}); err != nil {
			return err
		}
	}
	return nil
}

func (s *seeder) addHeldOrder(ctx context.Context) error {
	if taken, err := s.isTaken(ctx, approvalBook); taken || err != nil {
		return err
	}
	asked, err := order.List.Call(ctx, s.runner, s.owner, order.ListInput{InBook: op.InBook{Book: approvalBook}})
	if len(asked.Orders) > 0 || err != nil && !op.Is(err, op.NotFound) {
		return err
	}
	agent, book, err := s.openBook(ctx, approvalBook, "Swing agent", risk.LimitChanges{MaxDailyLoss: new(rounded(1000, 0)), ApprovalValue: new(rounded(2500, 0))})
	if err != nil {
		return err
	}
	gaps := strategy{name: "GapAndGo", symbol: "NVDA", atr: 10, contexts: map[string]string{"volatile": "Gap up on earnings, buying the first pullback"}}
	for i, r := range []float64{-1, 1.6, -1.4, 2.1} {
		trade := gaps.closed("volatile", ledger.Long, 120+3*float64(i), r, 150)
		trade.Timestamp = book.CreatedAt.AddDate(0, 0, 7*(i-4)).Format(time.RFC3339)
		if r < 0 {
			trade.Reflection = "Synthetic example: the gap filled within the hour."
		}
		if _, err := ledger.RememberTrade.Call(ctx, s.runner, agent, ledger.RememberTradeInput{TradeID: fmt.Sprintf("synthetic-swing-%d", i+1), TradeInput: trade}); err != nil {
			return err
		}
	}
	_, err = order.Check.Call(ctx, s.runner, agent, order.CheckInput{
		Symbol: gaps.symbol, Side: order.Buy, Quantity: new(rounded(30, 0)), Price: new(rounded(135, 0)), StopLoss: new(rounded(130, 0)),
		StrategyName: gaps.name, ClientOrderID: "synthetic-gap",
		Reasoning: "Synthetic example: gap up on earnings and raised guidance. Buying the first pullback, with the stop under the opening range.",
	})
	return err
}

// openBook makes a book with its limits and an agent. Each step is harmless if an earlier start has taken it.
func (s *seeder) openBook(ctx context.Context, name, agentName string, limits risk.LimitChanges) (agent op.Actor, book team.BookView, err error) {
	in := op.InBook{Book: name}
	_, err = team.CreateBook.Call(ctx, s.runner, s.owner, team.CreateBookInput{Name: name, BookSettings: team.BookSettings{StartingEquity: new(rounded(50_000, 0))}})
	if err != nil && !op.Is(err, op.Conflict) {
		return agent, book, err
	}
	if book, err = team.GetBook.Call(ctx, s.runner, s.owner, in); err != nil {
		return agent, book, err
	}
	if _, err = risk.SetPolicy.Call(ctx, s.runner, s.owner, risk.SetPolicyInput{LimitChanges: limits, InBook: in, Reason: "Synthetic example."}); err != nil {
		return agent, book, err
	}
	keyed := op.WithRequest(ctx, op.Request{Channel: op.ChannelServer, IdempotencyKey: agentName})
	token, err := team.CreateToken.Call(keyed, s.runner, s.owner, team.CreateTokenInput{Name: agentName, InBook: in})
	if err != nil {
		return agent, book, err
	}
	agent, err = s.auth.Authenticate(ctx, token.Token, Team)
	return agent, book, err
}
