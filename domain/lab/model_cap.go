package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// bytesPerToken is low even for JSON full of figures, so that a question's cost is overestimated.
	bytesPerToken = 2
	// settlePatience bounds the one write that must outlive a cancelled call.
	settlePatience = 5 * time.Second
)

// askWithinCap sets aside the most that a question could cost before it asks, so that questions
// in flight on any replica cannot pass the team's cap together. It then settles for the true cost.
func (s *Service) askWithinCap(ctx context.Context, teamID string, question llm.Question) (llm.Answer, error) {
	data, err := json.Marshal(question.Data)
	if err != nil {
		return llm.Answer{}, fmt.Errorf("measure the question: %w", err)
	}
	now := s.Clock.Now()
	reserved := int64((len(question.Instructions)+len(question.Schema)+len(data))/bytesPerToken + question.MaxTokens)
	if err := s.reserve(ctx, teamID, now, reserved); err != nil {
		return llm.Answer{}, err
	}
	answer, err := s.Model.Ask(ctx, question)
	// A question that was given up may have been billed all the same, so its reserve stands.
	abandoned := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	if !abandoned {
		s.settle(ctx, teamID, now, answer.Usage.InputTokens+answer.Usage.OutputTokens-reserved)
	}
	if err != nil && ctx.Err() == nil {
		return answer, modelFailure{err}
	}
	return answer, err
}

func (s *Service) reserve(ctx context.Context, teamID string, now time.Time, tokens int64) error {
	return s.write(ctx, teamID, func(ctx context.Context) error {
		total, err := s.Store.Spend(ctx, now, tokens)
		if err != nil || total <= s.limits.TokensADay {
			return err
		}
		return modelFailure{&op.Error{
			Code: op.RateLimited, RetryAfter: now.Truncate(day).Add(day).Sub(now),
			Message: fmt.Sprintf("the team has used %d of its %d model tokens for the day, and the next question could take %d: wait, or use the generator search",
				total-tokens, s.limits.TokensADay, tokens),
		}}
	})
}

// settle errs on the safe side: if it fails, the reserve stands.
func (s *Service) settle(ctx context.Context, teamID string, reservedAt time.Time, difference int64) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settlePatience)
	defer cancel()
	err := s.write(ctx, teamID, func(ctx context.Context) error {
		_, err := s.Store.Spend(ctx, reservedAt, difference)
		return err
	})
	if err != nil {
		s.Logger.WarnContext(ctx, "a team's unused tokens were not given back", "team_id", teamID, "cause", err)
	}
}
