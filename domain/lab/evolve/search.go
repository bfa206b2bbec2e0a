package evolve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

const (
	// Once there are survivors, these shares of a generation are random and crossed. The rest are mutations.
	randomShare, crossoverShare = 0.3, 0.15
	// attemptsEach bounds the search for a pattern that has not been tried.
	attemptsEach = 20
	// maxSearchConditions keeps patterns simple: each further condition mostly fits noise.
	maxSearchConditions = 3
)

// Search is the generator that needs no model: random patterns over every field that varies, then
// mutations and crossings of the survivors. It keeps no state, so a proposal follows from the seed and the brief.
type Search struct{ Seed uint64 }

// Propose implements [Generator].
func (s Search) Propose(ctx context.Context, brief Brief) (Proposal, error) {
	b := newBreeder(rand.New(rand.NewPCG(s.Seed, uint64(brief.Generation))), brief.Summary)
	if len(b.fields) == 0 {
		return Proposal{Errors: []string{"no field varies on the training bars"}}, nil
	}
	tried := map[string]bool{}
	for _, earlier := range [][]Hypothesis{brief.Survivors, brief.Graveyard} {
		for _, h := range earlier {
			tried[h.Pattern.Rules()] = true
		}
	}
	var proposal Proposal
	for attempt := 0; len(proposal.Patterns) < brief.Count && attempt < attemptsEach*brief.Count; attempt++ {
		p := b.next(brief.Survivors)
		if rules := p.Rules(); !tried[rules] {
			tried[rules] = true
			p.Name, p.Description, p.Confidence = nameOf(p), rules, pattern.DefaultConfidence
			proposal.Patterns = append(proposal.Patterns, p)
		}
	}
	return proposal, ctx.Err()
}

func (b breeder) next(survivors []Hypothesis) pattern.Pattern {
	switch roll := b.Float64(); {
	case len(survivors) == 0 || roll < randomShare:
		return b.randomPattern()
	case roll < randomShare+crossoverShare:
		return b.cross(b.parent(survivors), b.parent(survivors))
	default:
		return b.mutate(b.parent(survivors))
	}
}

// parent is the better of two survivors drawn at random.
func (b breeder) parent(survivors []Hypothesis) pattern.Pattern {
	return survivors[min(b.IntN(len(survivors)), b.IntN(len(survivors)))].Pattern
}

// nameOf reads as "Long on rsi_14 and session".
func nameOf(p pattern.Pattern) string {
	side := "Long"
	if p.Entry.Direction == pattern.Short {
		side = "Short"
	}
	fields := make([]string, len(p.Entry.Conditions))
	for i, condition := range p.Entry.Conditions {
		fields[i] = condition.Field
	}
	return fmt.Sprintf("%s on %s", side, strings.Join(fields, " and "))
}
