package localdb

import (
	"fmt"
	"os/exec"
	"strconv"
	"syscall"
)

// watchdogScript blocks on a pipe from this process, which the kernel closes
// however the process ends. It then stops Postgres, gives it a minute to remove
// its pid file, and deletes the folders named by the remaining arguments.
const watchdogScript = `
pid=$1 pidfile=$2 waited=0
shift 2
read -r _
kill -INT "$pid"
while [ "$(head -n 1 "$pidfile")" = "$pid" ]; do
	[ $((waited += 1)) -le 60 ] || exit 1
	sleep 1
done
rm -rf -- "$@"
`

// startWatchdog makes sure that Postgres does not outlive this process. macOS
// has no parent-death signal, and Linux's follows a thread and cannot tidy up.
// Call dismiss, which is never nil, once Postgres has ended.
func startWatchdog(pid int, pidFile string, litter []string) (dismiss func(), err error) {
	args := append([]string{"-c", watchdogScript, "ballast-postgres-watchdog", strconv.Itoa(pid), pidFile}, litter...)
	cmd := exec.Command("/bin/sh", args...)
	cmd.Dir = "/"
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err = cmd.StdinPipe(); err == nil { // cmd keeps the pipe open until Wait
		err = cmd.Start()
	}
	if err != nil {
		return func() {}, fmt.Errorf("start the watchdog: %w", err)
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}
