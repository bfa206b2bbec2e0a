package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/risk/halt"
)

// HaltCommand raises, lists and lifts halts.
type HaltCommand struct {
	Remote
	Scope  string `arg:"" optional:"" default:"book" enum:"team,book,agent,strategy,symbol" help:"What to halt: team, book, agent, strategy or symbol."`
	Target string `arg:"" optional:"" help:"The book's name, the agent's token id, the strategy or the symbol."`
	Book   string `help:"Keep a halt of a strategy or symbol to this book, or list only this book's halts."`
	Reason string `help:"Why. A lift needs one."`
	List   bool   `xor:"action" help:"List the halts in force instead."`
	Lift   string `xor:"action" placeholder:"HALT_ID" help:"Lift this halt instead. It needs a person's token."`
}

// Run halts at once: a missing reason must not stand between a person and the brake.
func (c *HaltCommand) Run(ctx context.Context, out io.Writer) error {
	server, err := c.Remote.Target()
	if err != nil {
		return err
	}
	switch {
	case c.List:
		return c.list(ctx, server, out)
	case c.Lift != "":
		return c.lift(ctx, server, out)
	}
	in := halt.RaiseInput{Scope: halt.Scope(c.Scope), Target: c.Target, Book: c.Book, Reason: c.Reason}
	if strings.TrimSpace(in.Reason) == "" {
		in.Reason = "Halted from the command line."
	}
	raised, err := Call(ctx, server, halt.Raise, in)
	if err != nil {
		return err
	}
	return c.Print(out, raised, fmt.Sprintf("Halted %s. Lift it with: ballast halt --lift %s --reason WHY\n", inert(raised.What), raised.HaltID))
}

func (c *HaltCommand) lift(ctx context.Context, server Target, out io.Writer) error {
	if strings.TrimSpace(c.Reason) == "" {
		return errors.New("say why the halt is lifted, with --reason")
	}
	lifted, err := Call(ctx, server, halt.Lift, halt.LiftInput{HaltID: c.Lift, Reason: c.Reason})
	if err != nil {
		return err
	}
	return c.Print(out, lifted, fmt.Sprintf("Lifted this halt of %s.\n", inert(lifted.What)))
}

func (c *HaltCommand) list(ctx context.Context, server Target, out io.Writer) error {
	listing, err := Call(ctx, server, halt.List, halt.ListInput{Book: c.Book})
	if err != nil {
		return err
	}
	var text strings.Builder
	for _, h := range listing.Halts {
		until := ""
		if h.EndsAt != nil {
			until = ", until " + h.EndsAt.UTC().Format(time.RFC3339)
		}
		fmt.Fprintf(&text, "%s  %s%s: %s\n", h.HaltID, inert(h.What), until, inert(h.Reason))
	}
	if len(listing.Halts) == 0 {
		text.WriteString("Nothing is halted.\n")
	}
	return c.Print(out, listing, text.String())
}
