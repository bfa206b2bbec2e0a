package parts

import (
	"slices"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// tokensAPage is the longest page that list_tokens gives.
const tokensAPage = 500

// Agents are the team's tokens, past ones too.
type Agents []team.TokenView

// LoadAgents reads the team's tokens, newest first.
func LoadAgents(v *web.Visit) (agents Agents, err error) {
	for paging := (op.Paging{Limit: tokensAPage}); ; {
		list, err := web.Call(v, team.ListTokens, paging)
		agents = append(agents, list.Tokens...)
		if paging.Cursor = list.NextCursor; err != nil || paging.Cursor == "" {
			return agents, err
		}
	}
}

// Name is blank unless the token is an agent's.
func (a Agents) Name(tokenID string) string {
	if i := slices.IndexFunc(a, func(t team.TokenView) bool { return t.ID == tokenID }); i >= 0 {
		return a[i].Name
	}
	return ""
}

// Actors are the members and agents that an event can name.
type Actors struct {
	Members Roster
	Agents  Agents
}

// LoadActors reads the team's members and tokens.
func LoadActors(v *web.Visit) (actors Actors, err error) {
	if actors.Members, err = LoadRoster(v); err == nil {
		actors.Agents, err = LoadAgents(v)
	}
	return actors, err
}

// Name is [Roster.Actor] with the agent's own name. An agent's name is free text that could imitate a
// member's email address, so it is always followed by whose agent it is.
func (a Actors) Name(kind op.ActorKind, memberID, tokenID string) string {
	if name := a.Agents.Name(tokenID); name != "" {
		return name + ", an agent of " + a.Members.Name(memberID)
	}
	return a.Members.Actor(kind, memberID)
}
