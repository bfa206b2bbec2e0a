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
	var memory Memory
	for label, bytes := range map[string]*int64{"VmRSS:": &memory.Resident, "VmHWM:": &memory.Peak} {
		_, figure, _ := strings.Cut(string(status), label)
		if _, err := fmt.Sscanf(figure, "%d kB", bytes); err != nil {
			return Memory{}, fmt.Errorf("read %s of process %d: %w", label, pid, err)
		}
		*bytes <<= 10
	}
	return memory, nil
}
