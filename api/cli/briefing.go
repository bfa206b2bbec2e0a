package cli

import (
	"context"
	"io"

	"github.com/ballast-desk/ballast/domain/constitution"
)

// BriefingCommand prints the team's constitution.
type BriefingCommand struct {
	Remote
	MaxLessons int `default:"30" help:"The most lessons to include. The least severe are left out first."`
}

// Run prints text that is ready for a system prompt.
func (c *BriefingCommand) Run(ctx context.Context, out io.Writer) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	briefing, err := Call(ctx, target, constitution.GetContext, constitution.ContextInput{MaxLessons: &c.MaxLessons})
	if err != nil {
		return err
	}
	return c.Print(out, briefing, briefing.Context)
}
