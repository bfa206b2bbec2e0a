// Package harness drives the built binary from outside, as its users do. The
// end-to-end tests and the benchmarks share it, so it returns errors and knows no testing.T.
package harness

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

const module = "github.com/ballast-desk/ballast"

// Binary is the path of a ballast executable.
type Binary string

// Build compiles ballast into dir, with the race detector if the caller has it.
// If BALLAST_BINARY names an executable, it returns that instead.
func Build(ctx context.Context, dir string) (Binary, error) {
	if given := os.Getenv("BALLAST_BINARY"); given != "" {
		path, err := filepath.Abs(given)
		return Binary(path), err
	}
	path := filepath.Join(dir, "ballast")
	build := exec.CommandContext(ctx, "go", "build", fmt.Sprintf("-race=%t", hasRaceDetector()), "-o", path, module)
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build ballast: %w\n%s", err, output)
	}
	return Binary(path), nil
}

// DependOn makes go test drop a cached pass when the source under root changes. It knows only of
// the packages that a test imports and the folders that it reads, so call this from a test, not from TestMain.
func DependOn(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

func hasRaceDetector() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Command prepares a run of the binary, as the function [Command] does.
func (b Binary) Command(env []string, args ...string) *exec.Cmd {
	return Command(string(b), env, args...)
}

// Command prepares a run of a program. It gets the NAME=value settings in env and none
// of the caller's own settings for Ballast, so that no test can reach a developer's database.
func Command(program string, env []string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = append(slices.DeleteFunc(os.Environ(), isSetting), env...)
	endWithParent(command)
	return command
}

func isSetting(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "BALLAST_") || name == "DATABASE_URL" || name == "REDIS_URL" || name == "ANTHROPIC_API_KEY"
}
