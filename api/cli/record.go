package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

// RecordCommand keeps one attempt at a strategy.
type RecordCommand struct {
	Remote
	Name       string `required:"" help:"The strategy's name."`
	Blueprint  string `required:"" help:"The design that it was built from."`
	Dimension  string `required:"" help:"What was varied, such as timing."`
	Hypothesis string `required:"" help:"What was expected, and why."`
	Status     string `required:"" help:"success, failed or early_stop."`
	Drawdown   string `placeholder:"0.55" help:"The deepest drawdown as a positive fraction: 0.55 is 55%."`
	Code       string `xor:"code" placeholder:"FILE" help:"The code that was run. Only its hash is sent."`
	CodeSHA256 string `xor:"code" name:"code-sha256" placeholder:"HASH" help:"The code's hash, as scan printed it."`
	CodeEncoding
}

// Run succeeds once the attempt is recorded, however it ended.
func (c *RecordCommand) Run(ctx context.Context, out io.Writer) error {
	in, err := c.input()
	if err != nil {
		return err
	}
	target, err := c.Target()
	if err != nil {
		return err
	}
	recorded, err := Call(ctx, target, constitution.RecordIteration, in)
	if err != nil {
		return err
	}
	return c.Print(out, recorded, describeIteration(recorded))
}

func (c *RecordCommand) input() (constitution.IterationInput, error) {
	in := constitution.IterationInput{
		Name: c.Name, Blueprint: c.Blueprint, Dimension: c.Dimension, Hypothesis: c.Hypothesis,
		Status: constitution.Outcome(c.Status), CodeSHA256: c.CodeSHA256,
	}
	if c.Drawdown != "" {
		drawdown, err := op.ParseDecimal(c.Drawdown)
		if err != nil {
			return in, fmt.Errorf("--drawdown must be a fraction, such as 0.55 for 55%%; got %q", c.Drawdown)
		}
		in.Drawdown = &drawdown
	}
	if c.Code != "" {
		code, err := c.readCode(c.Code)
		if err != nil {
			return in, err
		}
		in.CodeSHA256 = constitution.CodeHash(code)
	}
	return in, nil
}

func describeIteration(recorded constitution.Recorded) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Recorded %s: %s (%s).\n", inert(recorded.Name), recorded.Status, recorded.IterationID)
	for _, lesson := range recorded.Lessons {
		fmt.Fprintf(&text, "Lesson [%s]: %s (%s)\n", lesson.Severity, inert(lesson.Description), lesson.LessonID)
	}
	if recorded.Status == constitution.Success {
		fmt.Fprintf(&text, "The blueprint %s is verified.\n", inert(recorded.Blueprint))
	}
	for _, warning := range recorded.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", inert(warning))
	}
	return text.String()
}
