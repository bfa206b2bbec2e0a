// Package app holds the settings, the wiring and the commands. It is the only package that knows every part.
//
// Start at features.go, which attaches each feature. settings.go has the flags of serve, and commands.go lists the commands.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	_ "time/tzdata" // books' zones work on a machine that has none

	"github.com/alecthomas/kong"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/api/guard"
	"github.com/ballast-desk/ballast/mcp"
)

// The exit statuses, besides 0.
const (
	exitFinding     = 1
	exitCouldNotRun = 2
)

type commands struct {
	Serve serveCommand `cmd:"" help:"Run the server."`
	MCP   mcpCommand   `cmd:"" name:"mcp" help:"Bridge an MCP client on stdio to the server."`

	Halt cli.HaltCommand `cmd:"" help:"Refuse new risk for a team, book, agent, strategy or symbol. Also lists and lifts halts."`

	Guard guard.Command `cmd:"" help:"Check a broker's order tools before Claude Code or Cursor runs them."`

	Bars     cli.Bars          `cmd:"" help:"Upload a file of price bars for the lab."`
	Import   cli.ImportCommand `cmd:"" help:"Add the trades of a platform's file to a book."`
	Validate cli.Validate      `cmd:"" help:"Test whether a track record shows more than luck."`

	Positions cli.PositionsCommand `cmd:"" help:"List a book's open positions, with their stops, marks and open risk."`

	Export cli.Export    `cmd:"" help:"Download an audit bundle, or decision records."`
	Verify verifyCommand `cmd:"" help:"Check an audit bundle, with no server or network."`

	Briefing cli.BriefingCommand `cmd:"" help:"Print the team's constitution, ready for a system prompt."`
	Scan     cli.ScanCommand     `cmd:"" help:"Check code against the team's bans. Exits with 1 on a finding."`
	Record   cli.RecordCommand   `cmd:"" help:"Record one attempt at a strategy."`

	operatorCommands
}

// Parser returns the parser of the command line, whose model describes every command and flag.
func Parser() *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("ballast"),
		kong.Description("Memory, brakes and proof for trading agents."),
		kong.BindTo(os.Stdout, (*io.Writer)(nil)),
		kong.BindTo(context.Background(), (*context.Context)(nil)))
}

// Main runs the command that the process was given, and exits with a status above 0 if it fails.
func Main() {
	command, err := Parser().Parse(os.Args[1:])
	if err != nil {
		err = fmt.Errorf("%w (see ballast --help)", err)
	} else {
		err = command.Run()
	}
	if errors.Is(err, cli.ErrFinding) {
		os.Exit(exitFinding)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "ballast:", err)
		os.Exit(exitCouldNotRun)
	}
}

type mcpCommand struct{ cli.Remote }

func (c *mcpCommand) Run(ctx context.Context) error {
	target, err := c.Target()
	if err != nil {
		return err
	}
	bridge := mcp.Bridge{URL: target.Server + mcp.Path(target.Team), Token: target.Token, Client: cli.NewClient(cli.CallPatience)}
	return bridge.Run(ctx, os.Stdin, os.Stdout)
}

// linkedVersion is set by the linker where there is no git history to take a version from, as in the Dockerfile.
var linkedVersion string

func version() string {
	if linkedVersion != "" {
		return linkedVersion
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}
