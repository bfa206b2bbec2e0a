package halt

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxNamedHalts bounds one author's halts of strategies and symbols, since raising a halt has no rate limit and every order reads them.
const maxNamedHalts = 100

func (s *Service) raise(ctx context.Context, call *op.Call, in RaiseInput) (Result, error) {
	h := Halt{ID: op.NewID("halt"), Scope: in.Scope, Reason: strings.TrimSpace(in.Reason), MemberID: call.Actor.MemberID, RaisedAt: call.Now}
	if call.Actor.Kind == op.Agent {
		h.TokenID = call.Actor.TokenID
	}
	if err := s.aim(ctx, call.Actor, &h, strings.TrimSpace(in.Target), bookName(in.Book)); err != nil {
		return Result{}, err
	}
	if err := s.Store.Lock(ctx); err != nil {
		return Result{}, err
	}
	standing, err := s.Store.InForce(ctx, h.BookID, call.Now)
	if err != nil {
		return Result{}, err
	}
	// Each author has a halt of their own, so that one who lifts theirs does not lift another's.
	own := slices.DeleteFunc(standing, func(other Halt) bool { return other.MemberID != h.MemberID || other.TokenID != h.TokenID })
	for _, first := range own {
		if first.Scope == h.Scope && first.BookID == h.BookID && first.Target == h.Target {
			return Result{View: first.View(call.Actor)}, nil
		}
	}
	if len(own) >= maxNamedHalts && (h.Scope == Strategy || h.Scope == Symbol) {
		return Result{}, op.Errorf(op.Conflict, "you have %d halts in force, which is the most: halt the whole book instead", len(own))
	}
	s.Store.AddHalt(ctx, h)
	call.Record(h.raised(nil))
	return Result{View: h.View(call.Actor)}, nil
}

// HaltDefiant halts an agent until an admin lifts it. The caller holds the book's lock.
func (s *Service) HaltDefiant(ctx context.Context, call *op.Call, tokenID, reason string) {
	h := Halt{ID: op.NewID("halt"), Scope: Agent, BookID: call.Book.ID, Target: tokenID, Reason: reason, Limit: Defiance, RaisedAt: call.Now}
	s.Store.AddHalt(ctx, h)
	call.RecordConsequence(h.raised(nil))
}

// aim sets the halt's book and target. It refuses an agent's halt outside that agent's own book.
func (s *Service) aim(ctx context.Context, actor op.Actor, h *Halt, target, book string) error {
	switch h.Scope {
	case Team:
		if actor.Kind == op.Agent {
			return op.Errorf(op.Forbidden, "an agent may halt only within its own book: send the scope book")
		}
		return nil
	case Book:
		book = cmp.Or(bookName(target), book, actor.BookName, op.DefaultBook)
	case Agent:
		h.Target = cmp.Or(target, h.TokenID)
		agent, err := s.Store.AgentByID(ctx, h.Target)
		if err != nil {
			return err
		}
		if agent == nil {
			return op.Invalid("target", "must be the id of one of this team's agent tokens; got %q", target)
		}
		h.AgentName, book = agent.Name, agent.BookName
	case Strategy, Symbol:
		if target == "" {
			return op.Invalid("target", "must name the %s to halt", h.Scope)
		}
		if h.Target, book = target, cmp.Or(book, actor.BookName); book == "" {
			return nil
		}
	}
	if actor.Kind == op.Agent && book != actor.BookName {
		return op.Errorf(op.Forbidden, "this token may halt only within the book %q", actor.BookName)
	}
	found, err := s.Books.BookByName(ctx, book, false)
	h.BookID, h.BookName = found.ID, found.Name
	return err
}

func bookName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func (s *Service) list(ctx context.Context, call *op.Call, in ListInput) (Listing, error) {
	var book op.Book
	if name := cmp.Or(bookName(in.Book), call.Actor.BookName); name != "" {
		if name != call.Actor.BookName && !call.Actor.Has(op.ScopeTeam) {
			return Listing{}, op.Errorf(op.Forbidden, "this token is bound to the book %q; reading another needs the scope %q", call.Actor.BookName, op.ScopeTeam)
		}
		var err error
		if book, err = s.Books.BookByName(ctx, name, false); err != nil {
			return Listing{}, err
		}
	}
	halts, err := s.Store.InForce(ctx, book.ID, call.Now)
	var listing Listing
	for _, h := range halts {
		listing.Halts = append(listing.Halts, h.View(call.Actor))
	}
	return listing, err
}

func (s *Service) lift(ctx context.Context, call *op.Call, in LiftInput) (Result, error) {
	h, err := s.Store.HaltByID(ctx, in.HaltID)
	if err != nil {
		return Result{}, err
	}
	if h == nil {
		return Result{}, op.Errorf(op.NotFound, "this team has no halt %q", in.HaltID)
	}
	// A reset of the peak also lifts a limit's halt, under the book's lock. Take that lock too, and before the lock on halts.
	if h.Limit != "" {
		if _, err := s.Books.BookByName(ctx, h.BookName, true); err != nil {
			return Result{}, err
		}
	}
	if err := s.Store.Lock(ctx); err != nil {
		return Result{}, err
	}
	switch h, err = s.Store.HaltByID(ctx, in.HaltID); {
	case err != nil:
		return Result{}, err
	case !h.inForce(call.Now):
		return Result{}, op.Errorf(op.Conflict, "this halt has already been lifted, or has ended")
	case h.Limit != "" && !h.mayLift(call.Actor):
		return Result{}, op.Errorf(op.Forbidden, "a limit raised this halt, so only an admin or owner may lift it")
	case !h.mayLift(call.Actor):
		return Result{}, op.Errorf(op.Forbidden, "only the member who raised this halt, an admin or an owner may lift it")
	}
	h.LiftedAt = &call.Now
	s.Store.SaveLift(ctx, *h)
	call.Record(h.lifted(in.Reason))
	return Result{View: h.View(call.Actor)}, nil
}
