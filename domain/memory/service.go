package memory

import (
	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/memory/rank"
	"github.com/ballast-desk/ballast/domain/op"
)

// indexBudget bounds the recall indexes of all books together. The collector
// lets the heap grow to twice what is live, and the server should stay under 300 MB.
const indexBudget = 96 << 20

// Service runs the memory operations.
type Service struct {
	store   Store
	history audit.History
	indexes *rank.Cache
}

// NewService returns a Service with an empty cache of recall indexes.
func NewService(store Store, history audit.History) *Service {
	return &Service{store: store, history: history, indexes: rank.NewCache(indexBudget)}
}

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, RememberTrade, s.remember)
	op.Handle(runner, RecallMemories, s.recall)
	op.Handle(runner, GetTradeReflection, s.reflection)
	op.Handle(runner, GetStrategyPerformance, s.performance)
	op.Handle(runner, GetBehavioralAnalysis, s.behavior)
	op.Handle(runner, GetAgentState, s.agentState)
	op.Handle(runner, ListTrades, s.listTrades)
	op.Handle(runner, GetTrade, s.getTrade)
	op.Handle(runner, ListDecisions, s.listDecisions)
	op.Handle(runner, GetDecision, s.getDecision)
	op.Handle(runner, CorrectTrade, s.correct)
	op.Handle(runner, VoidTrade, s.void)
	op.Handle(runner, RecordCashMovement, s.moveCash)
	op.Handle(runner, ResetPeak, s.resetPeak)
	op.Handle(runner, ListAdjustments, s.listAdjustments)
}
