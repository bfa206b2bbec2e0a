package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"
)

// Usage is what a run of the binary took.
type Usage struct {
	Elapsed, CPU time.Duration
	// Peak is its resident memory's high-water mark in bytes, last read a moment before it ended.
	Peak int64
}

// Measure runs a command that must succeed, and returns its standard output. It works on Linux only.
func (b Binary) Measure(ctx context.Context, env []string, args ...string) ([]byte, Usage, error) {
	var stdout, stderr bytes.Buffer
	command := b.Command(env, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	started := time.Now()
	if err := command.Start(); err != nil {
		return nil, Usage{}, err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()

	// The kernel's own figure at exit would include this process's memory, which the child shared until its exec.
	var usage Usage
	for {
		select {
		case <-ctx.Done():
			_ = command.Process.Kill() // it may have ended already
			return nil, usage, errors.Join(ctx.Err(), <-ended)
		case <-time.After(pollInterval):
			if memory, err := memoryOf(command.Process.Pid); err == nil {
				usage.Peak = memory.Peak
			}
		case err := <-ended:
			if err != nil {
				return nil, usage, fmt.Errorf("ballast %s: %w\n%s%s", args[0], err, &stdout, &stderr)
			}
			usage.Elapsed, usage.CPU = time.Since(started), command.ProcessState.UserTime()+command.ProcessState.SystemTime()
			return stdout.Bytes(), usage, nil
		}
	}
}
