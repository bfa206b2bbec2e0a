package op

import (
	"context"
	"io"
	"reflect"
	"slices"
)

// Reshape gives an attached operation another reply over REST and MCP, and in their schemas.
// [Operation.Call] still returns the operation's own output. The input that reply gets has its defaults.
// Call it before the Runner is in use. It panics unless the operation is attached and not yet reshaped.
func Reshape[In, Out, Reply any](r *Runner, operation *Operation[In, Out], reply func(In, Out) Reply) {
	Widen(r, operation, func(in In) In { return in }, reply)
}

// Widen is [Reshape] for an operation whose clients may send more arguments than it uses. Wide embeds In.
func Widen[Wide, In, Out, Reply any](r *Runner, operation *Operation[In, Out], narrow func(Wide) In, reply func(In, Out) Reply) {
	place := slices.Index(r.definitions, &operation.Definition)
	if place < 0 {
		panic("op: " + operation.Name + " is not attached, or is reshaped already")
	}
	published := operation.Definition
	published.Input, published.Output = reflect.TypeFor[Wide](), reflect.TypeFor[Reply]()
	r.definitions[place] = &published

	registered := r.handlers[operation.Name]
	registered.invoke = func(ctx context.Context, actor Actor, args Args, file io.Reader) (any, error) {
		var in In
		out, err := operation.run(ctx, r, actor, file, func() (In, error) {
			wide, err := Bind[Wide](args)
			if err == nil {
				err = Validate(&wide)
			}
			in = narrow(wide)
			return in, err
		})
		if err != nil {
			return nil, err
		}
		return reply(in, out), nil
	}
	r.handlers[operation.Name] = registered
}
