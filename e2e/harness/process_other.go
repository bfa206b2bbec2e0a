//go:build !linux

package harness

import (
	"errors"
	"os/exec"
)

func endWithParent(*exec.Cmd) {}

func memoryOf(int) (Memory, error) { return Memory{}, errors.ErrUnsupported }
