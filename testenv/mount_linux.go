package testenv

import (
	"os"
	"syscall"
)

// canMount tries it, because root in a container often may not.
func canMount() bool {
	dir, err := os.MkdirTemp("", "ballast-mount-")
	if err != nil {
		return false
	}
	defer os.Remove(dir)
	return syscall.Mount("tmpfs", dir, "tmpfs", 0, "") == nil && syscall.Unmount(dir, syscall.MNT_DETACH) == nil
}
