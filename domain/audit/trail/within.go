package trail

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// ProveEvent checks one event, in another operation's transaction.
func (s *Service) ProveEvent(ctx context.Context, call *op.Call, link audit.Link) (EventProof, error) {
	proof, _, err := s.prove(ctx, call.Actor.TeamID, link, skipEvent)
	return proof, err
}

// ProveTrade is [VerifyAuditHash] for a trade of the call's book, in another operation's transaction.
func (s *Service) ProveTrade(ctx context.Context, call *op.Call, tradeID string) (TradeVerdict, error) {
	return s.verifyTrade(ctx, call, ledger.TradeRef{TradeID: tradeID})
}
