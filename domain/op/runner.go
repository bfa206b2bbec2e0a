package op

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"time"
)

// Access says what a transaction may see.
type Access struct {
	// TeamID opens one team's rows.
	TeamID string
	// Directory opens what lies outside the teams: accounts, sessions, and who is in which team.
	Directory bool
	// ReadOnly also gives every query the same snapshot.
	ReadOnly bool
	// Autocommit makes each statement its own transaction, which saves a single lookup the round trip of a commit.
	Autocommit bool
}

// Transactor runs body in a transaction, which stores find in its context.
// It commits if body returns nil.
type Transactor interface {
	Transact(ctx context.Context, access Access, body func(context.Context) error) error
	// Flush waits until the open transaction's statements have all run.
	Flush(ctx context.Context) error
}

// Ports are the Runner's dependencies.
type Ports struct {
	Transactor Transactor
	Books      Books
	Chain      Chain
	Answers    Answers
	Clock      Clock
	Logger     *slog.Logger
	// Limits may be nil.
	Limits Limits
	// Observe, if set, hears of every call as it ends. The outcome is "ok" or a [Code].
	Observe func(operation string, channel Channel, outcome string, took time.Duration)
}

// Runner is the one path by which an operation runs: it authorises, applies
// defaults, validates, waits for the team's turn, opens its transaction, runs
// the handler, appends its events and commits.
type Runner struct {
	ports       Ports
	definitions []*Definition
	handlers    map[string]registration
	waiters     waiters
}

type registration struct {
	definition *Definition
	// handler is a Handler of the operation's own types.
	handler any
	invoke  func(context.Context, Actor, Args, io.Reader) (any, error)
}

// NewRunner returns a Runner with no operations.
func NewRunner(ports Ports) *Runner {
	if ports.Limits == nil {
		ports.Limits = unlimited{}
	}
	return &Runner{ports: ports, handlers: map[string]registration{}, waiters: waiters{byBook: map[bookKey][]*waiter{}}}
}

// Handle attaches an operation's code. Call it before the Runner is in use.
// It panics on a name used twice or an input with bad tags: both are bugs.
func Handle[In, Out any](r *Runner, operation *Operation[In, Out], handler Handler[In, Out]) {
	if _, taken := r.handlers[operation.Name]; taken {
		panic("op: two operations are named " + operation.Name)
	}
	fieldsOf(operation.Input)
	r.definitions = append(r.definitions, &operation.Definition)
	r.handlers[operation.Name] = registration{
		definition: &operation.Definition,
		handler:    handler,
		invoke: func(ctx context.Context, actor Actor, args Args, file io.Reader) (any, error) {
			return operation.run(ctx, r, actor, file, func() (In, error) { return Bind[In](args) })
		},
	}
}

// HandleInternal is [Handle] for an operation that no surface offers. Only its own package calls it.
func HandleInternal[In, Out any](r *Runner, operation *Operation[In, Out], handler Handler[In, Out]) {
	Handle(r, operation, handler)
	r.definitions = r.definitions[:len(r.definitions)-1]
}

// Definitions lists the operations in the order that they were attached.
func (r *Runner) Definitions() []*Definition { return r.definitions }

// Invoke runs the named operation on arguments as a client sent them.
// A failure is always an [*Error].
func (r *Runner) Invoke(ctx context.Context, actor Actor, name string, args Args) (any, error) {
	return r.InvokeWithFile(ctx, actor, name, args, nil)
}

// InvokeWithFile is [Runner.Invoke] with the content of the operation's [Upload].
// An operation that has none leaves the file unread.
func (r *Runner) InvokeWithFile(ctx context.Context, actor Actor, name string, args Args, file io.Reader) (any, error) {
	registered, ok := r.handlers[name]
	if !ok {
		return nil, Errorf(NotFound, "there is no operation named %q", name)
	}
	return registered.invoke(ctx, actor, args, file)
}

// Call runs the operation on a typed input, whose zero fields take their
// defaults. A failure is always an [*Error].
func (o *Operation[In, Out]) Call(ctx context.Context, r *Runner, actor Actor, in In) (Out, error) {
	return o.run(ctx, r, actor, nil, func() (In, error) { return in, nil })
}

func (o *Operation[In, Out]) run(ctx context.Context, r *Runner, actor Actor, file io.Reader, input func() (In, error)) (Out, error) {
	started := time.Now()
	if o.Urgent {
		ctx = Urgently(ctx)
	}
	out, err := whenReady(ctx, func() (Out, error) { return o.attempt(ctx, r, actor, file, input) })
	r.log(ctx, o.Name, actor, time.Since(started), err)
	if err != nil {
		var none Out
		return none, AsError(err)
	}
	if download, ok := any(&out).(*Download); ok {
		r.watch(download, actor, &o.Definition)
	}
	fillEmpty(reflect.ValueOf(&out).Elem())
	return out, nil
}

func (o *Operation[In, Out]) attempt(ctx context.Context, r *Runner, actor Actor, file io.Reader, input func() (In, error)) (out Out, err error) {
	handler, ok := r.handlers[o.Name].handler.(Handler[In, Out])
	if !ok {
		return out, fmt.Errorf("operation %s has no handler", o.Name)
	}
	if err := o.Permits(actor); err != nil {
		return out, err
	}
	if throttled := RequestFrom(ctx).Throttled; throttled != nil && !o.Exits {
		return out, throttled
	}
	in, err := input()
	if err != nil {
		return out, err
	}
	if err := Validate(&in); err != nil {
		return out, err
	}

	call := &Call{Actor: actor, runner: r, definition: &o.Definition}
	if scoped, ok := any(in).(bookScoped); ok {
		if call.bookName, err = chooseBook(actor, o.Effect, scoped.bookName()); err != nil {
			return out, err
		}
	}
	admitted, err := r.admit(ctx, actor, &o.Definition)
	if call.Throttled = RequestFrom(ctx).Throttled; o.Exits && Is(err, RateLimited) {
		admitted, call.Throttled, err = &Admission{leaveTeam: func() {}}, err, nil
	}
	if err != nil {
		return out, err
	}
	defer admitted.leave()
	if o.Upload != nil {
		if err := admitted.fill(ctx, reflect.ValueOf(&in).Elem(), file); err != nil {
			return out, err
		}
	}
	call.input = in
	if o.Staged {
		call.Now = r.ports.Clock.Now()
		return handler(ctx, call, in)
	}
	return Answer(ctx, call, func(ctx context.Context) (Out, error) { return handler(ctx, call, in) })
}

// log never names an argument: they hold passwords and users' text.
func (r *Runner) log(ctx context.Context, name string, actor Actor, took time.Duration, err error) {
	request := RequestFrom(ctx)
	level, outcome := slog.LevelInfo, "ok"
	if request.Channel == ChannelServer {
		level = slog.LevelDebug
	}
	attrs := []slog.Attr{
		slog.String("request_id", request.ID),
		slog.String("operation", name),
		slog.String("team_id", actor.TeamID),
		slog.String("token_id", actor.TokenID),
		slog.Duration("took", took),
	}
	if err != nil {
		failure := AsError(err)
		outcome = string(failure.Code)
		if failure.Cause != nil {
			level = slog.LevelError
			attrs = append(attrs, slog.String("cause", failure.Cause.Error()))
		}
	}
	r.ports.Logger.LogAttrs(ctx, level, "operation", append(attrs, slog.String("outcome", outcome))...)
	if r.ports.Observe != nil {
		r.ports.Observe(name, request.Channel, outcome, took)
	}
}

// fillEmpty replaces nil slices and maps, so that a reply has [] or {} where its schema promises one.
func fillEmpty(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			fillEmpty(value.Elem())
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() && !leftOut(value, i) {
				fillEmpty(field)
			}
		}
	case reflect.Map:
		if value.IsNil() {
			value.Set(reflect.MakeMap(value.Type()))
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return
		}
		if value.IsNil() {
			value.Set(reflect.MakeSlice(value.Type(), 0, 0))
		}
		for i := range value.Len() {
			fillEmpty(value.Index(i))
		}
	default:
	}
}

// leftOut reports whether a struct's field is a nil slice tagged omitzero.
// Such a field must stay nil, because an empty list in the reply would say that there are no items.
func leftOut(parent reflect.Value, i int) bool {
	field := parent.Field(i)
	return field.Kind() == reflect.Slice && field.IsNil() && strings.HasSuffix(parent.Type().Field(i).Tag.Get("json"), ",omitzero")
}
