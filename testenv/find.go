package testenv

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

func variable(name string) func() string { return func() string { return os.Getenv(name) } }

func anyProgram(names ...string) func() string {
	return func() string {
		for _, name := range names {
			if path, err := exec.LookPath(name); err == nil {
				return path
			}
		}
		return ""
	}
}

func allPrograms(names ...string) func() string {
	return when(func() bool {
		return !slices.ContainsFunc(names, func(name string) bool { return anyProgram(name)() == "" })
	})
}

// when is for a need that has no path or value.
func when(met func() bool) func() string {
	return func() string {
		if met() {
			return "yes"
		}
		return ""
	}
}

func onLinux(find func() string) func() string {
	if runtime.GOOS != "linux" {
		return func() string { return "" }
	}
	return find
}

func findCompose() string {
	command := exec.Command("docker-compose", "version", "--short")
	if version, err := command.Output(); err != nil || strings.HasPrefix(string(version), "1.") {
		return ""
	}
	return command.Path
}

func findPython() string {
	command := exec.Command("python3", "-c", "import pip, sys; sys.exit(sys.version_info < (3, 10))")
	if command.Run() != nil {
		return ""
	}
	return command.Path
}
