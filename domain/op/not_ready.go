package op

import (
	"context"
	"errors"
)

// NotReady is the error of a handler that needs slow work to finish first, such as the loading of a book.
// The Runner rolls the call back, waits while it holds no connection and no place within the team's limits,
// and runs it again from the start. The call must therefore have committed nothing, and have no upload.
type NotReady struct {
	// Wait returns when the work is done or ctx ends. ctx lasts until the call has its answer.
	Wait func(ctx context.Context) error
}

func (*NotReady) Error() string { return "the call must wait for other work" }

// whenReady repeats an attempt, after a wait, for as long as it fails with [NotReady].
func whenReady[Out any](ctx context.Context, attempt func() (Out, error)) (Out, error) {
	out, err := attempt()
	notReady, ok := errors.AsType[*NotReady](err)
	if !ok {
		return out, err
	}
	waiting, answered := context.WithCancel(ctx)
	defer answered()
	if err := notReady.Wait(waiting); err != nil {
		return out, err
	}
	return whenReady(ctx, attempt)
}
