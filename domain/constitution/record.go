package constitution

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/ballast-desk/ballast/domain/constitution/diagnosis"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxEarlierFailures is how many of a hypothesis's failures a reply lists. It counts them all.
const maxEarlierFailures = 5

// IterationInput is one attempt at a strategy.
type IterationInput struct {
	Name       string      `json:"name" doc:"The strategy's name."`
	Blueprint  string      `json:"blueprint" doc:"The design that it was built from."`
	Dimension  string      `json:"dimension" maxLength:"64" doc:"What was varied, such as timing or position_sizing."`
	Hypothesis string      `json:"hypothesis" maxLength:"2000" doc:"What was expected, and why."`
	Status     Outcome     `json:"status" enum:"success,failed,early_stop" alias:"early-stop=early_stop,early stop=early_stop"`
	Drawdown   *op.Decimal `json:"drawdown,omitempty" minimum:"0" maximum:"1" doc:"The deepest drawdown as a positive fraction: 0.55 is 55%."`
	CodeSHA256 string      `json:"code_sha256,omitempty" doc:"As scan_code returned it."`
}

// Recorded is a stored attempt, and what it showed.
type Recorded struct {
	IterationView
	Lessons           []LessonView    `json:"lessons" doc:"The lesson of a failure or an early stop."`
	BlueprintVerified bool            `json:"blueprint_verified" doc:"This or an earlier attempt at the blueprint succeeded."`
	EarlierFailures   []IterationView `json:"earlier_failures" doc:"The latest five failures and early stops of the same hypothesis."`
	Warnings          []string        `json:"warnings"`
}

// RecordIteration keeps an attempt.
var RecordIteration = op.Define[IterationInput, Recorded](op.Definition{
	Name: "record_iteration", Title: "Record an iteration",
	Description: "Keep one attempt at a strategy, however it ended. A failure or early stop adds a lesson; a success verifies its blueprint. It warns of code that was not scanned clean, and of a hypothesis that failed before.",
	Scope:       op.ScopeConstitution, Effect: op.Writes, Tool: true,
	Method: http.MethodPost, Path: "/iterations", Status: http.StatusCreated,
})

var sha256Form = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (in IterationInput) iteration(call *op.Call) (Iteration, error) {
	iteration := Iteration{
		ID: op.NewID("iter"), Name: oneLine(in.Name), Blueprint: oneLine(in.Blueprint), Dimension: oneLine(in.Dimension),
		Hypothesis: strings.TrimSpace(in.Hypothesis), Status: in.Status, Drawdown: in.Drawdown.Optional(), CodeSHA256: fold(in.CodeSHA256), CreatedAt: call.Now,
	}
	if iteration.CodeSHA256 != "" && !sha256Form.MatchString(iteration.CodeSHA256) {
		return Iteration{}, op.Invalid("code_sha256", "must be the 64 hexadecimal digits that scan_code returned")
	}
	return iteration, nil
}

func (s *Service) recordIteration(ctx context.Context, call *op.Call, in IterationInput) (Recorded, error) {
	iteration, err := in.iteration(call)
	if err != nil {
		return Recorded{}, err
	}
	if err := s.store.Lock(ctx); err != nil {
		return Recorded{}, err
	}
	var out Recorded
	if iteration.CodeCheck, out.Warnings, err = s.checkCode(ctx, iteration.CodeSHA256); err != nil {
		return Recorded{}, err
	}
	failures, err := s.store.Iterations(ctx, IterationFilter{HypothesisKey: iteration.HypothesisKey(), Statuses: []Outcome{Failed, EarlyStop}})
	if err != nil {
		return Recorded{}, err
	}
	out.noteFailures(failures)
	if depth := iteration.Drawdown; iteration.Status == Success && depth != nil && depth.InexactFloat64() >= diagnosis.HighDrawdown {
		out.Warnings = append(out.Warnings, fmt.Sprintf("This success had a drawdown of %s%%, and a success adds no lesson. If it should, call add_lesson.", depth.Shift(2)))
	}

	if iteration.Status != Success {
		learnt, err := s.Learn(ctx, call, iteration.draft())
		if err != nil {
			return Recorded{}, err
		}
		view, err := s.viewOf(ctx, learnt.Lesson)
		if err != nil {
			return Recorded{}, err
		}
		iteration.LessonID, out.Lessons = learnt.ID, []LessonView{view}
	}
	if err := s.store.AddIteration(ctx, iteration); err != nil {
		return Recorded{}, err
	}
	call.Record(iterationRecorded(iteration))

	successes, err := s.store.Iterations(ctx, IterationFilter{BlueprintKey: iteration.BlueprintKey(), Statuses: []Outcome{Success}, Limit: 1})
	out.IterationView, out.BlueprintVerified = iteration.view(), len(successes) > 0
	return out, err
}

func (r *Recorded) noteFailures(failures []Iteration) {
	if len(failures) == 0 {
		return
	}
	for _, failure := range failures[:min(len(failures), maxEarlierFailures)] {
		r.EarlierFailures = append(r.EarlierFailures, failure.view())
	}
	r.Warnings = append(r.Warnings, fmt.Sprintf("The same hypothesis failed before, in %s; the latest was %s (%s).",
		op.Plural(len(failures), "attempt"), failures[0].Name, failures[0].ID))
}

func (s *Service) checkCode(ctx context.Context, codeSHA256 string) (check CodeCheck, warnings []string, err error) {
	if codeSHA256 == "" {
		return NoCode, nil, nil
	}
	scan, err := s.store.WorstScan(ctx, codeSHA256)
	if err != nil {
		return "", nil, err
	}
	revision, err := s.store.BanRevision(ctx)
	switch {
	case err != nil:
		return "", nil, err
	case scan == nil:
		return NotScanned, []string{"This code was never scanned. Scan all new code before running it."}, nil
	case scan.Violations > 0:
		return Violating, []string{fmt.Sprintf("This code had %s when it was scanned (%s).", op.Plural(scan.Violations, "violation"), scan.ID)}, nil
	case scan.Problems > 0:
		return Unreadable, []string{fmt.Sprintf("Some of this code could not be read when it was scanned (%s), so it is not known to be clean.", scan.ID)}, nil
	case scan.BanRevision != revision:
		return Outdated, []string{"This code was scanned clean, but the bans have changed since. Scan it again."}, nil
	default:
		return Clean, nil, nil
	}
}

// draft is the lesson of an attempt that did not succeed. It does not name the attempt, so that a repeat adds no second lesson.
func (i Iteration) draft() Draft {
	draft := Draft{
		Strategy: i.Name, Category: i.Dimension, Severity: High, Origin: Origin{Source: FromIteration},
		Description: "This hypothesis failed: " + i.Hypothesis,
		Evidence:    fmt.Sprintf("Blueprint %s, varying %s.", i.Blueprint, i.Dimension),
	}
	if i.Status == EarlyStop {
		draft.Description = "This hypothesis was stopped early: " + i.Hypothesis
	}
	if i.Drawdown != nil {
		draft.Evidence += fmt.Sprintf(" Drawdown %s%%.", i.Drawdown.Shift(2))
		depth := i.Drawdown.InexactFloat64()
		if depth >= diagnosis.HighDrawdown {
			draft.Category = drawdownCategory
		}
		if depth >= diagnosis.CriticalDrawdown {
			draft.Severity = Critical
		}
	}
	return draft
}
