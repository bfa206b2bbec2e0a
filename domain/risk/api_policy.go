package risk

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetPolicy returns a book's policy.
var GetPolicy = op.Define[op.InBook, CurrentPolicy](op.Definition{
	Name: "get_policy", Title: "Get the policy", Description: "The limits that a book's orders are judged by, and the length of its cooldowns.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/policy",
})

// CurrentPolicy is the output of [GetPolicy].
type CurrentPolicy struct {
	PolicyView
	CooldownSeconds int  `json:"cooldown_seconds" doc:"Set by the server."`
	DemoCooldown    bool `json:"demo_cooldown" doc:"The server is shortening new cooldowns."`
}

// PolicyView is one version of a book's policy.
type PolicyView struct {
	Version int `json:"version" doc:"1 is the default that every book starts with."`
	Settings

	SetAt     time.Time    `json:"set_at"`
	ActorKind op.ActorKind `json:"actor_kind,omitempty" doc:"Absent for version 1."`
	MemberID  string       `json:"member_id,omitempty"`
	Reason    string       `json:"reason,omitempty"`
}

// SetPolicy adds a version to a book's policy.
var SetPolicy = op.Define[SetPolicyInput, PolicyResult](op.Definition{
	Name: "set_policy", Title: "Change the policy",
	Description: "Change some of a book's limits, as a new version. Only an admin or owner may loosen them. An agent's attempt to loosen one is rejected and recorded.",
	Scope:       op.ScopeGate, Effect: op.Writes, Idempotent: true, AllowedWhenFull: true,
	Method: http.MethodPatch, Path: "/policy",
})

// SetPolicyInput is the input of [SetPolicy].
type SetPolicyInput struct {
	LimitChanges
	Reason  string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept with the version."`
	Version int    `json:"version,omitempty" minimum:"1" doc:"The version that you read. If another has replaced it, the call is a conflict."`
	op.InBook
}

// PolicyResult is the output of [SetPolicy].
type PolicyResult struct {
	Status  string     `json:"status" enum:"changed,unchanged,rejected"`
	Message string     `json:"message"`
	Changes []Change   `json:"changes" doc:"What changed, or would have."`
	Policy  PolicyView `json:"policy" doc:"The policy now in force."`
}

// ListPolicyVersions pages through a policy's history.
var ListPolicyVersions = op.Define[VersionsInput, PolicyHistory](op.Definition{
	Name: "list_policy_versions", Title: "List policy versions", Description: "Each version of a book's policy and what it changed, newest first.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/policy/versions",
})

// VersionsInput is the input of [ListPolicyVersions].
type VersionsInput struct {
	op.InBook
	op.Paging
}

// PolicyHistory is the output of [ListPolicyVersions].
type PolicyHistory struct {
	Versions []PolicyVersion `json:"versions"`
	op.Page
}

// PolicyVersion is a version, with how it differs from the one before.
type PolicyVersion struct {
	PolicyView
	Changes []Change `json:"changes"`
}
