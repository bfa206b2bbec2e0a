package desk

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxEvents bounds the proofs for one subject, since an agent may retry a rejected step without end.
const maxEvents = 40

// nouns lists the prefixes of each kind's event types. Events are filtered by them because a caller may give a
// trade any id, even that of another subject.
var nouns = map[Kind][]string{Decision: {"recall", "check", "order"}, Intent: {"intent"}, Lesson: {"lesson"}, Ban: {"ban"}}

// stepsOf reports whether it left out events from the middle of the subject's life.
func (s *Service) stepsOf(ctx context.Context, call *op.Call, at stop) (steps []Step, cut bool, err error) {
	if at.Kind == Trade {
		steps, err = s.tradeSteps(ctx, call, at)
		return steps, false, err
	}
	bookID := call.Book.ID
	if at.Kind == Lesson || at.Kind == Ban {
		bookID = ""
	}
	links, err := s.History.LinksAbout(ctx, bookID, at.ID)
	if err != nil {
		return nil, false, err
	}
	links = slices.DeleteFunc(links, func(link audit.Link) bool {
		noun, _, _ := strings.Cut(link.Type, ".")
		return !slices.Contains(nouns[at.Kind], noun)
	})
	if len(links) == 0 && at.Kind == Lesson {
		return nil, false, op.Errorf(op.NotFound, "the lesson %q has no event of its own, as when it came from a file", at.ID)
	}
	if cut = len(links) > maxEvents; cut {
		links = slices.Delete(links, maxEvents/2, len(links)-maxEvents/2)
	}
	for _, link := range links {
		proof, err := s.Prover.ProveEvent(ctx, call, link)
		if err != nil {
			return nil, false, err
		}
		step := Step{EventProof: proof, Kind: at.Kind, ID: at.ID, Inferred: at.inferred, Account: untold}
		if proof.Verified {
			step.Account = tell(at.Kind, link)
		}
		steps = append(steps, step)
	}
	return steps, cut, nil
}

// tradeSteps fails the last step if the stored trade is not what its events say.
func (s *Service) tradeSteps(ctx context.Context, call *op.Call, at stop) (steps []Step, err error) {
	vouchers, err := s.History.Vouchers(ctx, call.Book.ID, at.ID)
	if err != nil {
		return nil, err
	}
	verdict, err := s.Prover.ProveTrade(ctx, call, at.ID)
	if err != nil {
		return nil, err
	}
	if len(vouchers) == 0 {
		return nil, op.Errorf(op.Conflict, "no event in the chain vouches for the trade %q: verify the chain", at.ID)
	}
	for i, proof := range verdict.Events {
		step := Step{EventProof: proof, Kind: Trade, ID: at.ID, Inferred: at.inferred, Account: untold}
		if proof.Verified {
			step.Account = tell(Trade, alone(vouchers[i]))
		}
		steps = append(steps, step)
	}
	if !slices.ContainsFunc(steps, func(step Step) bool { return !step.Verified }) {
		steps[len(steps)-1].Verdict = verdict.Verdict
	}
	return steps, nil
}

// alone is the event as it would be if it were about the voucher's trade alone.
func alone(voucher audit.Voucher) audit.Link {
	link := voucher.Link
	link.Body = voucher.Document()
	return link
}

// read reports false for spoiled bytes, which the event's proof explains.
func read[Value any](link audit.Link) (event audit.Event, value Value, ok bool) {
	event, err := link.Event()
	ok = err == nil && json.Unmarshal(event.Value, &value) == nil
	return event, value, ok
}
