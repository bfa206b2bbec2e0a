package risk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// CooldownLength is how long a held paper order waits, unless the server is giving a demonstration.
const CooldownLength = 20 * time.Minute

// Policy is one version of a book's limits.
type Policy struct {
	Version int
	Limits
	SetAt            time.Time
	ActorKind        op.ActorKind
	MemberID, Reason string
}

// FirstPolicy is the policy of a book that has stored none.
func FirstPolicy(book op.Book) Policy {
	return Policy{Version: 1, Limits: Default(), SetAt: book.CreatedAt}
}

func (p Policy) view() PolicyView {
	return PolicyView{Version: p.Version, Settings: p.settings(), SetAt: p.SetAt, ActorKind: p.ActorKind, MemberID: p.MemberID, Reason: p.Reason}
}

// PolicyStore holds each version of a book's policy after the first.
type PolicyStore interface {
	// AddPolicy needs the book's lock.
	AddPolicy(ctx context.Context, bookID string, policy Policy) error
	// Policies lists the newest first. If before is set, it lists only lower versions. It queues the
	// query, and returns a function that waits for the result.
	Policies(ctx context.Context, bookID string, before *int, limit int) func() ([]Policy, error)
}

// Policies reads and changes books' policies.
type Policies struct {
	Store PolicyStore
	// DemoCooldown, if set, is what the server uses in place of [CooldownLength].
	DemoCooldown time.Duration
	// Changed, if set, is called in the transaction that stores a new version, so that the book's floors are updated with it.
	Changed func(ctx context.Context, call *op.Call, limits Limits) error
}

// Register attaches the operations.
func (s Policies) Register(r *op.Runner) {
	op.Handle(r, GetPolicy, s.getPolicy)
	op.Handle(r, SetPolicy, s.setPolicy)
	op.Handle(r, AdoptRule, s.adoptRule)
	op.Handle(r, ListPolicyVersions, s.listPolicyVersions)
	op.Handle(r, ListPresets, listPresets)
}

// versions lists up to limit versions, newest first. After the stored ones comes the default.
func (s Policies) versions(ctx context.Context, book op.Book, before *int, limit int) func() ([]Policy, error) {
	stored := s.Store.Policies(ctx, book.ID, before, limit)
	return func() ([]Policy, error) {
		versions, err := stored()
		if len(versions) < limit {
			versions = append(versions, FirstPolicy(book))
		}
		return versions, err
	}
}

// Current returns the policy in force. It stays so for as long as the caller holds the book's lock.
func (s Policies) Current(ctx context.Context, book op.Book) (Policy, error) {
	return s.CurrentLater(ctx, book)()
}

// CurrentLater queues the query of [Policies.Current], and returns a function that waits for the
// result. The query shares the round trip of any other that is made in between.
func (s Policies) CurrentLater(ctx context.Context, book op.Book) func() (Policy, error) {
	read := s.versions(ctx, book, nil, 1)
	return func() (Policy, error) {
		versions, err := read()
		return versions[0], err
	}
}

// AssumedStop is the percentage that a position with no stop is taken to lose, under the current policy.
func (s Policies) AssumedStop(ctx context.Context, book op.Book) (decimal.Decimal, error) {
	current, err := s.Current(ctx, book)
	return current.AssumedStopPct, err
}

// Version returns one version of the policy.
func (s Policies) Version(ctx context.Context, book op.Book, version int) (Policy, error) {
	versions, err := s.versions(ctx, book, new(version+1), 1)()
	return versions[0], err
}

// Between lists the versions that were in force at any time from start and before end, the earliest first. There is always one.
func (s Policies) Between(ctx context.Context, book op.Book, start, end time.Time) (between []Policy, err error) {
	const atOnce = 100
	for before := (*int)(nil); ; {
		versions, err := s.versions(ctx, book, before, atOnce)()
		if err != nil {
			return nil, err
		}
		for _, p := range versions {
			if before = &p.Version; p.SetAt.Before(end) || p.Version == 1 {
				between = append(between, p)
			}
			if p.SetAt.Before(start) || p.Version == 1 {
				slices.Reverse(between)
				return between, nil
			}
		}
	}
}

func (s Policies) getPolicy(ctx context.Context, call *op.Call, _ op.InBook) (CurrentPolicy, error) {
	current, err := s.Current(ctx, call.Book)
	return CurrentPolicy{PolicyView: current.view(), CooldownSeconds: Seconds(cmp.Or(s.DemoCooldown, CooldownLength)), DemoCooldown: s.DemoCooldown != 0}, err
}

// Seconds rounds a wait up, so that waiting that long is enough.
func Seconds(d time.Duration) int { return int((d + time.Second - 1) / time.Second) }

func (s Policies) setPolicy(ctx context.Context, call *op.Call, in SetPolicyInput) (PolicyResult, error) {
	current, err := s.Current(ctx, call.Book)
	if err != nil {
		return PolicyResult{}, err
	}
	if in.Version != 0 && in.Version != current.Version {
		return PolicyResult{}, op.Errorf(op.Conflict, "the policy is at version %d, not %d: read it again before changing it", current.Version, in.Version)
	}
	next := Policy{Version: current.Version + 1, SetAt: call.Now, ActorKind: call.Actor.Kind, MemberID: call.Actor.MemberID, Reason: in.Reason}
	if next.Limits, err = in.ApplyTo(current.Limits); err != nil {
		return PolicyResult{}, err
	}
	out := PolicyResult{Changes: next.ChangesFrom(current.Limits), Policy: current.view()}
	loosened := []string{}
	for _, change := range out.Changes {
		if change.Loosens {
			loosened = append(loosened, change.Field)
		}
	}
	record := func(eventType string, inForce Policy) {
		value := policyValue{Version: inForce.Version, Limits: next.EventValue(), Loosens: loosened, Reason: in.Reason, DemoCooldownSeconds: Seconds(s.DemoCooldown)}
		call.Record(op.Event{Type: eventType, BookID: call.Book.ID, SubjectID: call.Book.ID, Value: value})
	}

	switch {
	case len(out.Changes) == 0:
		out.Status, out.Message = "unchanged", "The policy already has these limits."
		return out, nil
	case len(loosened) > 0 && call.Actor.Kind != op.Person:
		record(PolicyRejected, current)
		out.Status, out.Message = "rejected", fmt.Sprintf("Only a person who is an admin or owner may loosen %s. Nothing was changed.", strings.Join(loosened, ", "))
		return out, nil
	}
	if len(loosened) > 0 && !call.Actor.Role.AtLeast(op.Admin) {
		return PolicyResult{}, &op.Error{Code: op.Forbidden, Field: loosened[0], Message: loosened[0] + " may be loosened only by an admin or owner. Nothing was changed"}
	}
	record(PolicySet, next)
	out.Status, out.Policy = "changed", next.view()
	out.Message = fmt.Sprintf("Version %d is in force. Each open intent needs a new preflight.", next.Version)
	if err := s.Store.AddPolicy(ctx, call.Book.ID, next); err != nil || s.Changed == nil {
		return out, err
	}
	return out, s.Changed(ctx, call, next.Limits)
}

func (s Policies) listPolicyVersions(ctx context.Context, call *op.Call, in VersionsInput) (PolicyHistory, error) {
	before, err := op.ReadCursor[int](in.Cursor)
	if err != nil {
		return PolicyHistory{}, err
	}
	versions, err := s.versions(ctx, call.Book, before, in.Limit+1)()
	page, next := op.CutPage(versions, in.Limit, func(p Policy) int { return p.Version })
	history := PolicyHistory{Page: next}
	for i, version := range page {
		entry := PolicyVersion{PolicyView: version.view()}
		if i+1 < len(versions) {
			entry.Changes = version.ChangesFrom(versions[i+1].Limits)
		}
		history.Versions = append(history.Versions, entry)
	}
	return history, err
}
