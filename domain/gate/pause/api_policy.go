package pause

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// GetPolicy discloses a book's policy.
var GetPolicy = op.Define[op.InBook, CurrentPolicy](op.Definition{
	Name: "get_policy", Title: "Get the policy", Description: "The limits that a book's preflights apply, and the length of its cooldowns.",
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
	Version         int        `json:"version" doc:"1 is the default that every book starts with."`
	MaxPositionPct  op.Decimal `json:"max_position_pct"`
	MaxSymbolPct    op.Decimal `json:"max_symbol_pct"`
	MaxExposurePct  op.Decimal `json:"max_exposure_pct"`
	RequireStop     bool       `json:"require_stop"`
	MaxOrdersPerDay int        `json:"max_orders_per_day"`
	CoolingList     []string   `json:"cooling_list"`

	SetAt     time.Time    `json:"set_at"`
	ActorKind op.ActorKind `json:"actor_kind,omitempty" doc:"Absent for version 1."`
	MemberID  string       `json:"member_id,omitempty"`
	Reason    string       `json:"reason,omitempty"`
}

// SetPolicy adds a version to a book's policy.
var SetPolicy = op.Define[SetPolicyInput, PolicyResult](op.Definition{
	Name: "set_policy", Title: "Change the policy",
	Description: "Change some of a book's limits, as a new version. An agent may only tighten them: its attempt to loosen one is rejected and recorded.",
	Scope:       op.ScopeGate, Effect: op.Writes, Idempotent: true,
	Method: http.MethodPatch, Path: "/policy",
})

// LimitChanges are the limits to change. One that is left out stays as it is.
type LimitChanges struct {
	MaxPositionPct  *op.Decimal `json:"max_position_pct,omitempty" minimum:"0" maximum:"1000" doc:"The most that one order may open, in percent of equity."`
	MaxSymbolPct    *op.Decimal `json:"max_symbol_pct,omitempty" minimum:"0" maximum:"1000" doc:"The most in one symbol, in percent of equity."`
	MaxExposurePct  *op.Decimal `json:"max_exposure_pct,omitempty" minimum:"0" maximum:"1000" doc:"The most in all positions, long plus short, in percent of equity."`
	RequireStop     *bool       `json:"require_stop,omitempty"`
	MaxOrdersPerDay *int        `json:"max_orders_per_day,omitempty" minimum:"0" maximum:"100000" doc:"Fills in the book's day."`
	CoolingList     *[]string   `json:"cooling_list,omitempty" maxItems:"200" maxLength:"64" doc:"The whole list of symbols whose orders are always held; [] empties it."`
}

// SetPolicyInput is the input of [SetPolicy].
type SetPolicyInput struct {
	LimitChanges
	Reason  string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept with the version."`
	Version int    `json:"version,omitempty" minimum:"1" doc:"The version that you read. If another has replaced it, the call is a conflict."`
	op.InBook
}

// PolicyResult is the output of [SetPolicy].
type PolicyResult struct {
	Status  string         `json:"status" enum:"changed,unchanged,rejected"`
	Message string         `json:"message"`
	Changes []PolicyChange `json:"changes" doc:"What changed, or would have."`
	Policy  PolicyView     `json:"policy" doc:"The policy now in force."`
}

// PolicyChange is one limit's move from one version to the next.
type PolicyChange struct {
	Field   string `json:"field"`
	From    string `json:"from"`
	To      string `json:"to"`
	Loosens bool   `json:"loosens"`
}

// ListPolicyVersions pages through a policy's history.
var ListPolicyVersions = op.Define[PageInput, PolicyHistory](op.Definition{
	Name: "list_policy_versions", Title: "List policy versions", Description: "Each version of a book's policy and what it changed, newest first.",
	Scope: op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/policy/versions",
})

// PageInput asks for a page of one of a book's lists.
type PageInput struct {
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
	Changes []PolicyChange `json:"changes"`
}
