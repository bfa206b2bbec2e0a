// Package guard is `ballast guard`, a hook that Claude Code and Cursor run around each call of a broker's tools.
//
// Before a call, it asks Ballast and may block it. After one, it reports what the broker answered. It never sends an order
// itself, and sees no key. It fails closed: whatever goes wrong is an error, and an error is the exit status that blocks.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// Command is the guard's flags and its three commands.
type Command struct {
	cli.Remote
	TokenFile string        `type:"path" help:"A file that holds the token, in place of --token."`
	Book      string        `help:"The book of the broker's account. Defaults to the token's."`
	Strategy  string        `help:"The strategy that orders are judged as."`
	Mapping   []string      `type:"path" sep:"none" placeholder:"FILE" help:"A mapping file for another broker's tools. Repeat it for more."`
	State     string        `type:"path" env:"BALLAST_GUARD_STATE" help:"Where to keep notes of open orders. Defaults to ballast/guard in your configuration folder."`
	Timeout   time.Duration `default:"5s" help:"How long to wait for the server before blocking."`

	Hook    hookCommand    `cmd:"" default:"withargs" help:"Judge the hook event on standard input. Exits with 2 to block the call. This is the default."`
	Install installCommand `cmd:"" help:"Add the guard to a client's settings."`
	Check   checkCommand   `cmd:"" help:"Test the guard that a client's settings run."`
}

type hookCommand struct{}

func (hookCommand) Run(ctx context.Context, c *Command) error { return c.Judge(ctx, os.Stdin) }

// Judge handles one hook event. Its error is the reason that the model is shown.
// It always returns in time, since a client lets the call through if a hook hangs or is killed.
func (c *Command) Judge(ctx context.Context, input io.Reader) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("there was no answer within %s", c.Timeout))
	defer cancel()
	var made atomic.Bool
	done := make(chan error, 1)
	go func() {
		e, err := readEvent(input)
		if made.Store(e.follows()); err == nil {
			err = c.handle(ctx, e)
		}
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = unavailable(context.Cause(ctx))
	}
	if err != nil && made.Load() {
		// A model that took this for a block would send its order again.
		return fmt.Errorf("the call was made, so do not repeat an order, but Ballast was not told its outcome: %w. Read the orders again later", err)
	}
	return err
}

// call is one call of a guarded broker's tool.
type call struct {
	*Command
	event
	broker broker
	mapped tool
	// target and notes are set by [call.connect].
	target cli.Target
	notes  *notes
}

func (c *Command) handle(ctx context.Context, e event) error {
	k := &call{Command: c, event: e}
	if e.name == connectionTest {
		return k.connect(ctx, func() error { return errorOf(cli.Call(ctx, k.target, order.GetRoom, k.inBook())) })
	}
	if e.tool == "" {
		return nil
	}
	brokers, err := loadBrokers(c.Mapping)
	if err != nil {
		return err
	}
	which := slices.IndexFunc(brokers, func(b broker) bool { return b.guards(e) })
	if which < 0 {
		return nil
	}
	k.broker = brokers[which]
	var known bool
	switch k.mapped, known = k.broker.tool(e.tool); {
	case e.follows():
		return k.after(ctx)
	case !known:
		return fmt.Errorf("%s is blocked, since the guard does not know what it does. A person can name it in a mapping file", e.tool)
	default:
		return k.before(ctx)
	}
}

// connect runs work that needs the server and the notes. It locks the notes meanwhile, so concurrent hooks take turns.
func (k *call) connect(ctx context.Context, work func() error) (err error) {
	remote := k.Remote
	if k.TokenFile != "" {
		token, err := os.ReadFile(k.TokenFile)
		if err != nil {
			return unavailable(err)
		}
		remote.Token = string(token)
	}
	if k.target, err = remote.Target(); err != nil {
		return unavailable(err)
	}
	if k.notes, err = openNotes(k.stateFolder(), k.target.Team); err != nil {
		return unavailable(err)
	}
	defer k.notes.close()
	book, err := k.bookName(ctx)
	if err != nil {
		return unavailable(err)
	}
	k.notes.scope += "/" + book
	err = work()
	return errors.Join(err, k.notes.err)
}

// bookName asks the server once for each token, so that the tokens of one book share their notes, and no others do.
func (k *call) bookName(ctx context.Context) (string, error) {
	key := "book of " + k.target.Token
	if name := cmp.Or(k.Book, recall[string](k.notes, key)); name != "" {
		return name, nil
	}
	room, err := cli.Call(ctx, k.target, order.GetRoom, op.InBook{})
	if err == nil {
		note(k.notes, key, room.Book)
	}
	return room.Book, err
}

func (c *Command) inBook() op.InBook { return op.InBook{Book: c.Book} }

func unavailable(cause error) error {
	return fmt.Errorf("no order can be judged now (%w). Reading and closing positions still work. Tell a person", cause)
}

func errorOf[T any](_ T, err error) error { return err }
