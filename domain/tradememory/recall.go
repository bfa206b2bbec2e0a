package tradememory

import (
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall"
)

// Recalled is the reply of recall_memories.
type Recalled struct {
	QuerySymbol        string   `json:"query_symbol"`
	QueryContext       string   `json:"query_context"`
	QueryRegime        *string  `json:"query_regime"`
	Order              string   `json:"order"`
	MatchesFound       int      `json:"matches_found" doc:"The memories returned."`
	MemoryTypesQueried []string `json:"memory_types_queried"`
	recall.RecallOutput
	DriftSummary DriftSummary `json:"drift_summary"`
}

// DriftSummary sums up the memories' drift.
type DriftSummary struct {
	AvgDeltaS   float64 `json:"avg_delta_s"`
	UsableCount int     `json:"usable_count" doc:"Memories in the zones safe and transit."`
	RiskyCount  int     `json:"risky_count" doc:"Memories in the zones risk and danger."`
}

func summarise(memories []recall.Memory) (s DriftSummary) {
	for _, m := range memories {
		s.AvgDeltaS += m.ContextDrift.DeltaS / float64(len(memories))
		if zone := m.ContextDrift.Zone; zone == "risk" || zone == "danger" {
			s.RiskyCount++
		} else {
			s.UsableCount++
		}
	}
	s.AvgDeltaS = ledger.Round(s.AvgDeltaS)
	return s
}

func recalled(in recall.RecallInput, out recall.RecallOutput) Recalled {
	return Recalled{
		QuerySymbol: ledger.NormalSymbol(in.Symbol), QueryContext: in.MarketContext, QueryRegime: op.OrNull(ledger.NormalRegime(in.ContextRegime)),
		Order: in.Order, MatchesFound: len(out.Memories), MemoryTypesQueried: in.Types(), RecallOutput: out, DriftSummary: summarise(out.Memories),
	}
}

// Brief is the reply of pre_trade_brief.
type Brief struct {
	gate.Brief
	State  *State    `json:"state,omitempty" doc:"Full only: as get_agent_state. Needs the memory scope."`
	Recall *Recalled `json:"recall,omitempty" doc:"Full only: as recall_memories, for this strategy. Needs the memory scope."`
}

func brief(in gate.BriefInput, out gate.Brief) Brief {
	reply := Brief{Brief: out}
	if out.State != nil {
		reply.State = new(state(*out.State))
	}
	if out.Recall != nil {
		reply.Recall = new(recalled(in.Recall(), *out.Recall))
	}
	return reply
}
