package op

import "context"

// Progress is how far a slow call has come.
type Progress struct {
	Done, Total int
	Message     string
}

type progressKey struct{}

// WithProgress returns a context whose calls tell report how they are getting on.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ReportProgress tells the caller, if it asked to be told.
func ReportProgress(ctx context.Context, progress Progress) {
	if report, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		report(progress)
	}
}
