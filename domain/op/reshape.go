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
	place := slices.Index(r.definitions, &operation.Definition)
	if place < 0 {
		panic("op: " + operation.Name + " is not attached, or is reshaped already")
	}
	published := operation.Definition
	published.Output = reflect.TypeFor[Reply]()
	r.definitions[place] = &published

	registered := r.handlers[operation.Name]
	registered.invoke = func(ctx context.Context, actor Actor, args Args, file io.Reader) (any, error) {
		var in In
		out, err := operation.run(ctx, r, actor, file, func() (_ In, err error) {
			if in, err = Bind[In](args); err == nil {
				err = Validate(&in)
			}
			return in, err
		})
		if err != nil {
			return nil, err
		}
		return reply(in, out), nil
	}
	r.handlers[operation.Name] = registered
}
