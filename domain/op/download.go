package op

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"reflect"
)

// downloadBuffer is how many bytes are buffered before any is sent, so that an early failure can still be an ordinary error response.
const downloadBuffer = 64 << 10

// Download is the output of an operation that answers with a file. Its
// definition lists the possible content types in Produces. An idempotency key
// does not apply: each download is a call of its own.
type Download struct {
	Name        string
	ContentType string
	// Write streams the file, after the operation has committed. It reads
	// through [Call.Read], and never writes to w inside a transaction, so that
	// a slow client holds no connection to the database.
	Write func(ctx context.Context, w io.Writer) error
}

// Downloads reports whether the operation answers with a file.
func (d *Definition) Downloads() bool { return d.Output == reflect.TypeFor[Download]() }

// Read runs step in a read-only transaction of its own, in the caller's team.
func (c *Call) Read(ctx context.Context, step func(context.Context) error) error {
	return c.runner.transact(ctx, Access{TeamID: c.Actor.TeamID, ReadOnly: true}, "", step)
}

// Send answers an HTTP request with the file. If it returns an error, nothing
// was sent. A later failure aborts the connection, so that the client cannot
// take a part of the file for the whole.
func (d Download) Send(ctx context.Context, w http.ResponseWriter) error {
	reply := &attachment{Download: d, reply: w}
	buffered := bufio.NewWriterSize(reply, downloadBuffer)
	err := d.Write(ctx, buffered)
	if err == nil {
		reply.start()
		err = buffered.Flush()
	}
	if err != nil && reply.started {
		panic(http.ErrAbortHandler)
	}
	return err
}

// attachment sends a download's headers with its first byte.
type attachment struct {
	Download
	reply   http.ResponseWriter
	started bool
}

func (a *attachment) start() {
	if a.started {
		return
	}
	a.started = true
	header := a.reply.Header()
	header.Set("Content-Type", a.ContentType)
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": a.Name}))
	header.Set("X-Content-Type-Options", "nosniff")
	a.reply.WriteHeader(http.StatusOK)
}

func (a *attachment) Write(p []byte) (int, error) {
	a.start()
	return a.reply.Write(p)
}

// watch wraps a download's Write so that it counts against the limits as a call of its own.
// It logs a failure of the write, and returns it as an [*Error].
func (r *Runner) watch(download *Download, actor Actor, definition *Definition) {
	write := download.Write
	download.Write = func(ctx context.Context, w io.Writer) error {
		leave, err := r.ports.Limits.Admit(ctx, actor, definition)
		if err != nil {
			return AsError(err)
		}
		defer leave()
		if err = write(ctx, w); err == nil {
			return nil
		}
		level := slog.LevelError
		if ctx.Err() != nil {
			level = slog.LevelInfo // the client left
		}
		r.ports.Logger.Log(ctx, level, "download cut short", "request_id", RequestFrom(ctx).ID, "operation", definition.Name, "cause", err.Error())
		return AsError(err)
	}
}
