package limit

import (
	"context"
	"net/http"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetUsage shows a team its limits and its use of them.
var GetUsage = op.Define[op.None, Usage](op.Definition{
	Name: "get_usage", Title: "Get the team's usage", Description: "What the team has stored and has in progress, beside its limits.",
	Scope:  op.ScopeMemory,
	Method: http.MethodGet, Path: "/usage",
})

// Usage is the output of [GetUsage].
type Usage struct {
	StoredBytes int64   `json:"stored_bytes"`
	Stored      Storage `json:"stored" doc:"The parts of stored_bytes."`
	Full        bool    `json:"full" doc:"New trades, imports and uploads are refused. Reading, exports, checks and the pause go on."`
	AgentCalls  int     `json:"agent_calls" doc:"In progress on the replica that answered, as are the next two. This call is among them."`
	PersonCalls int     `json:"person_calls"`
	HeavyCalls  int     `json:"heavy_calls" doc:"With those that wait their turn."`
	Limits      Limits  `json:"limits" doc:"0 is no limit."`
}

func (s *Service) usage(ctx context.Context, call *op.Call, _ op.None) (Usage, error) {
	teamID := call.Actor.TeamID
	storage, err := s.measure(ctx, teamID)
	return Usage{
		StoredBytes: storage.total(), Stored: storage, Full: s.limits.StorageBytes > 0 && storage.total() >= s.limits.StorageBytes,
		AgentCalls: s.calls.length(side(teamID, op.Agent)), PersonCalls: s.calls.length(side(teamID, op.Person)),
		HeavyCalls: s.heavy.length(teamID), Limits: s.limits,
	}, err
}
