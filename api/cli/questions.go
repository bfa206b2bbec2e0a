package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// explain prints the questions that a refusal asks, with the flags that answer them. Any other error is returned as it is.
func (r *Remote) explain(stdout io.Writer, err error, undone string) error {
	refusal, ok := errors.AsType[*op.Error](err)
	if !ok || len(refusal.Questions) == 0 {
		return err
	}
	var text strings.Builder
	for _, question := range refusal.Questions {
		fmt.Fprintln(&text, inert(question.Text))
		flag, subject := "--"+strings.ReplaceAll(string(question.Parameter), "_", "-"), ""
		if question.Subject != "" {
			subject = question.Subject + "="
		}
		for _, choice := range question.Choices[:min(len(question.Choices), mostListed)] {
			fmt.Fprintf(&text, "  %s %q\t%s\n", flag, subject+choice.Value, inert(choice.Label))
		}
		if len(question.Choices) == 0 || len(question.Choices) > mostListed {
			fmt.Fprintf(&text, "  %s %q\n", flag, subject+"VALUE")
		}
	}
	return errors.Join(
		r.Print(stdout, map[string][]op.Question{"questions": refusal.Questions}, text.String()),
		fmt.Errorf("nothing was %s: run it again with the answers", undone),
	)
}
