package order

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) release(ctx context.Context, call *op.Call, in StepInput) (StepResult, error) {
	o, err := s.Store.Order(ctx, call.Book.ID, in.DecisionID)
	if err != nil {
		return StepResult{}, err
	}
	if call.Actor.Kind != op.Person && o.TokenID != call.Actor.TokenID {
		return StepResult{}, op.Errorf(op.Forbidden, "only the token that asked for this order, or a person, may release it")
	}
	if status := o.status(call.Now); status != Reserved && status != Held && status != Approved {
		return StepResult{status, fmt.Sprintf("The order is %s, so it holds no room.", status)}, nil
	}
	if call.Book.Witnessed && call.Actor.Kind == op.Agent && o.Stage == Reserved && (o.Opens.IsPositive() || o.awaitsFeed()) {
		return s.askRelease(ctx, call, o, in.Reason), nil
	}
	s.drop(ctx, call, o, in.Reason)
	return StepResult{Released, "The order is released, and must not be placed or left open."}, nil
}

func (s *Service) drop(ctx context.Context, call *op.Call, o Order, reason string) {
	o.Stage, o.Note = Released, reason
	s.save(ctx, call, o, OrderReleased)
}

func (s *Service) save(ctx context.Context, call *op.Call, o Order, eventType string) {
	s.Store.SaveOrder(ctx, call.Book.ID, o)
	o.record(call, eventType, nil)
}

func (s *Service) approve(ctx context.Context, call *op.Call, in StepInput) (StepResult, error) {
	o, err := s.Store.Order(ctx, call.Book.ID, in.DecisionID)
	if err != nil {
		return StepResult{}, err
	}
	switch status := o.status(call.Now); status {
	case Held:
		o.Stage, o.ExpiresAt, o.DecidedBy, o.Note = Approved, call.Now.Add(ApprovalLifetime), call.Actor.MemberID, in.Reason
		s.save(ctx, call, o, OrderApproved)
	case Approved: // a second press does not lengthen the approval
	default:
		return StepResult{}, op.Errorf(op.Conflict, "the order is %s, and only one that is held can be approved", status)
	}
	minutes := (o.ExpiresAt.Sub(call.Now) + time.Minute - 1) / time.Minute
	return StepResult{Approved, fmt.Sprintf("The order is approved. Its asker has %d min to ask again, when the limits are judged afresh.", minutes)}, nil
}

func (s *Service) reject(ctx context.Context, call *op.Call, in StepInput) (StepResult, error) {
	o, err := s.Store.Order(ctx, call.Book.ID, in.DecisionID)
	if err != nil {
		return StepResult{}, err
	}
	switch status := o.status(call.Now); status {
	case Held, Approved:
		o.Stage, o.ExpiresAt, o.DecidedBy, o.Note = Rejected, call.Now.Add(holdLifetime), call.Actor.MemberID, in.Reason
		s.save(ctx, call, o, OrderRejected)
	case Rejected:
	default:
		return StepResult{}, op.Errorf(op.Conflict, "the order is %s, and only one that is held or approved can be rejected", status)
	}
	return StepResult{Rejected, "The order is rejected."}, nil
}
