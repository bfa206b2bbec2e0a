package intake

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/plan"
)

// maxPlans bounds the plans of one import. Its audit event holds them in full, and must stay small enough for a verifier to read.
const maxPlans = 200

type keyedPlan struct {
	key string
	plan.Plan
}

func (s *Service) draftPlans(ctx context.Context, call *op.Call, d *draft, plans []imports.Plan) error {
	if len(plans) == 0 {
		return nil
	}
	held, err := s.Store.HeldPlans(ctx, call.Book.ID, "")
	if err != nil {
		return err
	}
	room, err := s.Plans.Room(ctx, call)
	if err != nil {
		return err
	}
	for _, p := range plans {
		if held[p.Key] != "" {
			continue
		}
		skip := func(reason string) {
			d.result.Skipped = append(d.result.Skipped, imports.Skipped{Line: p.Line, Reason: fmt.Sprintf("plan %.60q: %s", p.Ref, reason)})
		}
		adopted, err := plan.Adopt(plan.Plan{
			BookID: call.Book.ID, TriggerType: p.TriggerType, Action: p.Action, Reasoning: p.Reasoning, Priority: p.Priority,
			CreatedAt: p.CreatedAt, ExpiresAt: p.ExpiresAt, TriggeredAt: p.TriggeredAt,
		}, p.Condition, plan.Status(p.Status), call.Now)
		switch {
		case err != nil:
			skip(op.AsError(err).Message)
		case len(d.plans) == maxPlans:
			skip(fmt.Sprintf("one import adds at most %d plans: import the file again for the rest", maxPlans))
		case adopted.Armed(call.Now) && room <= 0:
			skip("the book has as many active plans as it may: cancel some, and import the file again")
		default:
			if d.plans = append(d.plans, keyedPlan{p.Key, adopted}); adopted.Armed(call.Now) {
				room--
			}
		}
	}
	d.result.NewPlans = len(d.plans)
	return nil
}

// addPlans needs the book's lock.
func (s *Service) addPlans(ctx context.Context, call *op.Call, by Import, plans []keyedPlan) (values []plan.AdoptedValue, err error) {
	if len(plans) == 0 {
		return nil, nil
	}
	room, err := s.Plans.Room(ctx, call)
	if err != nil {
		return nil, err
	}
	for _, p := range plans {
		if p.Armed(call.Now) {
			room--
		}
		if room < 0 {
			return nil, op.Errorf(op.Conflict, "other plans were armed meanwhile and left no room for the file's, so nothing was added: import it again")
		}
		value, err := s.Plans.Keep(ctx, p.Plan)
		if err == nil {
			err = s.Store.HoldPlan(ctx, by, p.key, p.ID)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// disarmPlans cancels an import's armed plans and releases their keys, so that importing the file again adds them
// anew. Plans that are no longer armed stay as they are.
func (s *Service) disarmPlans(ctx context.Context, call *op.Call, of Import) (count int, err error) {
	held, err := s.Store.HeldPlans(ctx, of.BookID, of.ID)
	if err != nil {
		return 0, err
	}
	for _, key := range slices.Sorted(maps.Keys(held)) {
		wasArmed, err := s.Plans.Disarm(ctx, call, held[key], "Its import was voided.")
		if err == nil && wasArmed {
			count, err = count+1, s.Store.ReleasePlan(ctx, of.BookID, key)
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}
