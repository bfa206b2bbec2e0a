package memory

import (
	"context"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// RememberWithin is [RememberTrade] as part of another operation's transaction. The caller holds the book's lock.
func (s *Service) RememberWithin(ctx context.Context, call *op.Call, in RememberTradeInput) (RememberTradeOutput, error) {
	if err := op.Validate(&in); err != nil {
		return RememberTradeOutput{}, err
	}
	return s.remember(ctx, call, in)
}

// StrategyName is a strategy's name as a trade would store it, or why a trade would refuse it.
func StrategyName(text string) (string, error) {
	name := strings.TrimSpace(text)
	return name, oneLine("strategy_name", name)
}
