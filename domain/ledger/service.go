package ledger

import (
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Service runs the ledger's operations.
type Service struct {
	store      Store
	history    audit.History
	watcher    Watcher
	reconciler Reconciler
	halts      Halts
	referee    Referee
}

// NewService returns a Service on the store and the chain.
func NewService(store Store, history audit.History) *Service {
	return &Service{store: store, history: history, reconciler: soleSource{}}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, RememberTrade, s.remember)
	op.Handle(runner, GetTradeReflection, s.reflection)
	op.Handle(runner, GetStrategyPerformance, s.performance)
	op.Handle(runner, GetAgentState, s.agentState)
	op.Handle(runner, ListTrades, s.listTrades)
	op.Handle(runner, GetTrade, s.getTrade)
	op.Handle(runner, ListDecisions, s.listDecisions)
	op.Handle(runner, GetDecision, s.getDecision)
	op.Handle(runner, CorrectTrade, s.correct)
	op.Handle(runner, VoidTrade, s.void)
	op.Handle(runner, RecordCashMovement, s.moveCash)
	op.Handle(runner, CorrectCashMovement, s.correctCash)
	op.Handle(runner, VoidCashMovement, s.voidCash)
	op.Handle(runner, ResetPeak, s.resetPeak)
	op.Handle(runner, ListAdjustments, s.listAdjustments)
}
