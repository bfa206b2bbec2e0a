package harness

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// endWithParent leaves no server behind a test that panics or times out.
func endWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
}

func memoryOf(pid int) (Memory, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return Memory{}, err
	}
	var kilobytes int64
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscanf(figure, "%d kB", &kilobytes); err != nil {
		return Memory{}, fmt.Errorf("read the peak memory of process %d: %w", pid, err)
	}
	return Memory{Peak: kilobytes << 10}, nil
}
