package limit

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

// lines is a first come, first served semaphore for each key, which lets in width callers at once. It keeps nothing for an idle key.
type lines struct {
	// width is 0 for no limit.
	width    int
	patience time.Duration

	mu    sync.Mutex
	byKey map[string]*line
}

type line struct {
	*semaphore.Weighted
	// callers are in, or waiting.
	callers int
}

func newLines(width int, patience time.Duration) *lines {
	return &lines{width: width, patience: patience, byKey: map[string]*line{}}
}

// enter returns nil if the caller's turn did not come in time.
func (l *lines) enter(ctx context.Context, key string) (leave func()) {
	joined := l.count(key, 1)
	if l.width == 0 {
		return func() { l.count(key, -1) }
	}
	if !joined.TryAcquire(1) {
		ctx, cancel := context.WithTimeout(ctx, l.patience)
		defer cancel()
		if joined.Acquire(ctx, 1) != nil {
			l.count(key, -1)
			return nil
		}
	}
	return func() {
		joined.Release(1)
		l.count(key, -1)
	}
}

func (l *lines) count(key string, change int) *line {
	l.mu.Lock()
	defer l.mu.Unlock()
	found := l.byKey[key]
	if found == nil {
		found = &line{Weighted: semaphore.NewWeighted(int64(l.width))}
		l.byKey[key] = found
	}
	if found.callers += change; found.callers == 0 {
		delete(l.byKey, key)
	}
	return found
}

// length counts those that are in or waiting.
func (l *lines) length(key string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if found := l.byKey[key]; found != nil {
		return found.callers
	}
	return 0
}

// places holds the functions that release what a caller has acquired.
type places []func()

func (p *places) take(ctx context.Context, in *lines, key string) bool {
	leave := in.enter(ctx, key)
	if leave != nil {
		*p = append(*p, leave)
	}
	return leave != nil
}

func (p *places) leave() {
	for _, leave := range slices.Backward(*p) {
		leave()
	}
}

func (p *places) leaveIfFailed(err *error) {
	if *err != nil {
		p.leave()
	}
}
