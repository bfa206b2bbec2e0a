package evolve

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

const (
	// After the first generation, these shares are mutations of leads, random, and crossed. The rest are mutations of survivors.
	leadShare, randomShare, crossoverShare = 0.3, 0.25, 0.1
	// attemptsEach bounds the search for a pattern that has not been tried.
	attemptsEach = 20
	// maxSearchConditions keeps patterns simple: each further condition mostly fits noise.
	maxSearchConditions = 3
)

// Search is the generator that needs no model: random patterns over every field that varies, then
// mutations and crossings of the best so far. It keeps no state, so a proposal follows from the seed and the brief.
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
	survivors, promising := make([]pattern.Pattern, len(brief.Survivors)), leads(brief)
	for i, h := range brief.Survivors {
		survivors[i] = h.Pattern
	}
	var proposal Proposal
	for attempt := 0; len(proposal.Patterns) < brief.Count && attempt < attemptsEach*brief.Count; attempt++ {
		p := b.next(survivors, promising)
		if rules := p.Rules(); !tried[rules] {
			tried[rules] = true
			p.Name, p.Description, p.Confidence = nameOf(p), rules, pattern.DefaultConfidence
			proposal.Patterns = append(proposal.Patterns, p)
		}
	}
	return proposal, ctx.Err()
}

func (b breeder) next(survivors, leads []pattern.Pattern) pattern.Pattern {
	switch roll := b.Float64(); {
	case roll < leadShare && len(leads) > 0:
		return b.mutate(b.parent(leads))
	case roll < leadShare+randomShare || len(survivors) == 0:
		return b.randomPattern()
	case roll < leadShare+randomShare+crossoverShare:
		return b.cross(b.parent(survivors), b.parent(survivors))
	default:
		return b.mutate(b.parent(survivors))
	}
}

// parent is the better of two drawn at random from patterns that are best first.
func (b breeder) parent(ranked []pattern.Pattern) pattern.Pattern {
	return ranked[min(b.IntN(len(ranked)), b.IntN(len(ranked)))]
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
