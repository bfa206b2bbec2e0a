package pause

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/gate/pause/policy"
	"github.com/ballast-desk/ballast/domain/op"
)

// Policy is one version of a book's limits.
type Policy struct {
	Version int
	policy.Limits
	SetAt            time.Time
	ActorKind        op.ActorKind
	MemberID, Reason string
}

func (p Policy) view() PolicyView {
	return PolicyView{
		Version: p.Version, MaxPositionPct: op.Dec(p.MaxPositionPct), MaxSymbolPct: op.Dec(p.MaxSymbolPct), MaxExposurePct: op.Dec(p.MaxExposurePct),
		RequireStop: p.RequireStop, MaxOrdersPerDay: p.MaxOrdersPerDay, CoolingList: p.CoolingList,
		SetAt: p.SetAt, ActorKind: p.ActorKind, MemberID: p.MemberID, Reason: p.Reason,
	}
}

// policies lists up to limit versions, newest first. After the stored ones comes the default.
func (s *Service) policies(ctx context.Context, book op.Book, before *int, limit int) ([]Policy, error) {
	versions, err := s.Store.Policies(ctx, book.ID, before, limit)
	if len(versions) < limit {
		versions = append(versions, Policy{Version: 1, Limits: policy.Default(), SetAt: book.CreatedAt})
	}
	return versions, err
}

func (s *Service) policy(ctx context.Context, book op.Book) (Policy, error) {
	versions, err := s.policies(ctx, book, nil, 1)
	return versions[0], err
}

func (s *Service) getPolicy(ctx context.Context, call *op.Call, _ op.InBook) (CurrentPolicy, error) {
	current, err := s.policy(ctx, call.Book)
	return CurrentPolicy{PolicyView: current.view(), CooldownSeconds: seconds(s.cooldownLength()), DemoCooldown: s.DemoCooldown != 0}, err
}

func (c LimitChanges) applyTo(limits policy.Limits) (policy.Limits, error) {
	replace(&limits.MaxPositionPct, c.MaxPositionPct.Optional())
	replace(&limits.MaxSymbolPct, c.MaxSymbolPct.Optional())
	replace(&limits.MaxExposurePct, c.MaxExposurePct.Optional())
	replace(&limits.RequireStop, c.RequireStop)
	replace(&limits.MaxOrdersPerDay, c.MaxOrdersPerDay)
	if c.CoolingList == nil {
		return limits, nil
	}
	var symbols []string
	for _, text := range *c.CoolingList {
		symbol, err := readSymbol("cooling_list", text)
		if err != nil {
			return policy.Limits{}, err
		}
		symbols = append(symbols, symbol)
	}
	slices.Sort(symbols)
	limits.CoolingList = slices.Compact(symbols)
	return limits, nil
}

func replace[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

func (s *Service) setPolicy(ctx context.Context, call *op.Call, in SetPolicyInput) (PolicyResult, error) {
	current, err := s.policy(ctx, call.Book)
	if err != nil {
		return PolicyResult{}, err
	}
	if in.Version != 0 && in.Version != current.Version {
		return PolicyResult{}, op.Errorf(op.Conflict, "the policy is at version %d, not %d: read it again before changing it", current.Version, in.Version)
	}
	next := Policy{Version: current.Version + 1, SetAt: call.Now, ActorKind: call.Actor.Kind, MemberID: call.Actor.MemberID, Reason: in.Reason}
	if next.Limits, err = in.applyTo(current.Limits); err != nil {
		return PolicyResult{}, err
	}
	out := PolicyResult{Changes: changes(current, next), Policy: current.view()}
	loosened := []string{}
	for _, change := range out.Changes {
		if change.Loosens {
			loosened = append(loosened, change.Field)
		}
	}
	record := func(eventType string, inForce Policy) {
		value := policyValue{Version: inForce.Version, Limits: limitsValueOf(next.Limits), Loosens: loosened, Reason: in.Reason, demoValue: s.demo()}
		call.Record(op.Event{Type: eventType, BookID: call.Book.ID, SubjectID: call.Book.ID, Value: value})
	}

	switch {
	case len(out.Changes) == 0:
		out.Status, out.Message = "unchanged", "The policy already has these limits."
		return out, nil
	case len(loosened) > 0 && call.Actor.Kind != op.Person:
		record(PolicyRejected, current)
		out.Status, out.Message = "rejected", fmt.Sprintf("Only a person may loosen %s. Nothing was changed.", strings.Join(loosened, ", "))
		return out, nil
	}
	record(PolicySet, next)
	out.Status, out.Policy = "changed", next.view()
	out.Message = fmt.Sprintf("Version %d is in force. Each open intent needs a new preflight.", next.Version)
	return out, s.Store.AddPolicy(ctx, call.Book.ID, next)
}

func changes(from, to Policy) []PolicyChange {
	var views []PolicyChange
	for _, change := range to.ChangesFrom(from.Limits) {
		views = append(views, PolicyChange(change))
	}
	return views
}

func (s *Service) listPolicyVersions(ctx context.Context, call *op.Call, in PageInput) (PolicyHistory, error) {
	before, err := op.ReadCursor[int](in.Cursor)
	if err != nil {
		return PolicyHistory{}, err
	}
	versions, err := s.policies(ctx, call.Book, before, in.Limit+1)
	page, next := op.CutPage(versions, in.Limit, func(p Policy) int { return p.Version })
	history := PolicyHistory{Page: next}
	for i, version := range page {
		entry := PolicyVersion{PolicyView: version.view()}
		if i+1 < len(versions) {
			entry.Changes = changes(versions[i+1], version)
		}
		history.Versions = append(history.Versions, entry)
	}
	return history, err
}
