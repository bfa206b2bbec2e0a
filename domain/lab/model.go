package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/lab/evolve"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// An answer may take thinkingTokens, and tokensPerPattern for each pattern: about twice what one needs.
	thinkingTokens, tokensPerPattern = 8000, 400
	// modelRetries ride out a rate limit or a brief overload.
	modelRetries = 2
	// modelSource is the format's word for a pattern that a model proposed.
	modelSource = "llm_discovery"
)

// Proposal is a model's patterns for one generation.
type Proposal struct {
	evolve.Proposal
	// Model is the name that its provider reported.
	Model string
}

// modelFailure wraps an *op.Error that says why the model could not be asked, or did not reply.
type modelFailure struct{ error }

func (f modelFailure) Unwrap() error { return f.error }

// askModel is the generator claude. A reply that is refused, cut short or invalid is no error: the proposal says what was wrong with it.
func (s *Service) askModel(ctx context.Context, teamID string, brief evolve.Brief, effort llm.Effort, deadline time.Time) (proposal Proposal, err error) {
	if s.Model == nil {
		return proposal, modelFailure{op.Errorf(op.Unavailable, "the replica that took this run has no ANTHROPIC_API_KEY")}
	}
	var digest constitution.Digest
	err = s.read(ctx, teamID, func(ctx context.Context) (err error) {
		digest, err = s.Constitution.Digest(ctx, shownLessons, holdOutCategory)
		return err
	})
	if err != nil {
		return proposal, err
	}

	data := newPromptData(brief, digest)
	ask := func() (llm.Answer, error) {
		left := deadline.Sub(s.Clock.Now())
		if left <= 0 {
			return llm.Answer{}, modelFailure{op.Errorf(op.Unavailable, "no time was left to ask the model: try again")}
		}
		answer, err := s.askWithinCap(ctx, teamID, llm.Question{
			Instructions: instructions, Data: data, Schema: answerSchema, Effort: effort,
			MaxTokens: thinkingTokens + tokensPerPattern*brief.Count, Timeout: left, Retries: modelRetries,
		})
		proposal.Model = answer.Model
		proposal.Tokens += answer.Usage.InputTokens + answer.Usage.OutputTokens
		return answer, err
	}
	answer, err := ask()
	if errors.Is(err, llm.ErrTruncated) && data.Count > 1 {
		data.Count /= 2
		proposal.Errors = append(proposal.Errors, fmt.Sprintf("the model's answer was cut short, so it was asked again for %d", data.Count))
		answer, err = ask()
	}
	switch {
	case errors.Is(err, llm.ErrRefused), errors.Is(err, llm.ErrTruncated), errors.Is(err, llm.ErrMalformed):
		proposal.Errors = append(proposal.Errors, op.AsError(err).Message)
	case err != nil:
		return proposal, err
	default:
		proposal.read(answer.JSON, brief)
	}
	return proposal, nil
}

// read takes the valid patterns of an answer, and notes the fault of each other.
func (p *Proposal) read(answer json.RawMessage, brief evolve.Brief) {
	var reply struct {
		Patterns []json.RawMessage `json:"patterns"`
	}
	if json.Unmarshal(answer, &reply) != nil || len(reply.Patterns) == 0 {
		p.Errors = append(p.Errors, "the model's answer holds no patterns")
		return
	}
	for i, document := range reply.Patterns[:min(len(reply.Patterns), brief.Count)] {
		proposed, err := readPattern(document, brief.Summary)
		if err != nil {
			p.Errors = append(p.Errors, fmt.Sprintf("the model's pattern %d: %v", i+1, err))
			continue
		}
		p.Patterns = append(p.Patterns, proposed)
	}
}

// readPattern allows only the fields that the model was shown, which leaves out dates: with those it could trade its memory of the market.
func readPattern(document json.RawMessage, summary evolve.Summary) (pattern.Pattern, error) {
	p, err := pattern.Parse(document)
	if err != nil {
		return p, err
	}
	for _, condition := range p.Entry.Conditions {
		if !slices.ContainsFunc(summary.Fields, func(f evolve.FieldSummary) bool { return f.Name == condition.Field }) {
			return p, fmt.Errorf("it uses %s, which is not among the fields that it was given", condition.Field)
		}
	}
	p.ID, p.Source, p.CreatedAt = "", modelSource, ""
	return p, nil
}
