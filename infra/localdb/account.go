package localdb

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// nobodyID is the customary id of "nobody", for images with no user database.
const nobodyID = 65534

// account is the system user that Postgres runs as. Postgres refuses root.
type account struct{ uid, gid int }

// chooseAccount picks this process's user or, for root, the cluster's owner,
// else the user "postgres", else "nobody".
func chooseAccount(cluster string) account {
	if os.Geteuid() != 0 {
		return account{os.Geteuid(), os.Getegid()}
	}
	if info, err := os.Stat(cluster); err == nil && ownerOf(info).uid != 0 {
		return ownerOf(info)
	}
	for _, name := range []string{"postgres", "nobody"} {
		if u, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.Atoi(u.Uid)
			gid, gidErr := strconv.Atoi(u.Gid)
			if uidErr == nil && gidErr == nil && uid != 0 {
				return account{uid, gid}
			}
		}
	}
	return account{nobodyID, nobodyID}
}

func ownerOf(info fs.FileInfo) account {
	stat := info.Sys().(*syscall.Stat_t)
	return account{int(stat.Uid), int(stat.Gid)}
}

func (a account) isSelf() bool { return a.uid == os.Geteuid() }

// command prepares a program to run as the account. It gets a session of its
// own, so Ctrl-C in a terminal reaches Ballast alone, and none of Ballast's
// environment, which holds secrets and may hold PG* settings.
func (a account) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if !a.isSelf() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
	}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// own makes dir private to the account and hands it everything inside. The
// folder itself changes hands last, so an interrupted call is done again.
func (a account) own(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	if ownerOf(info).uid != a.uid {
		err := filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, err error) error {
			if err != nil || strings.HasSuffix(path, "/") {
				return err
			}
			return os.Lchown(path, a.uid, a.gid)
		})
		if err == nil {
			err = os.Chown(dir, a.uid, a.gid)
		}
		if err != nil {
			return fmt.Errorf("give %s to user id %d, who runs Postgres: %w; run Ballast as the ordinary user who owns the data folder", dir, a.uid, err)
		}
	}
	return os.Chmod(dir, 0o700)
}

// barredAt names a folder on the way to dir that the account cannot enter, or
// returns "" when there is none.
func (a account) barredAt(dir string) string {
	if a.isSelf() {
		return ""
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil && target != dir {
		if closed := a.barredAt(target); closed != "" {
			return closed
		}
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err != nil || !a.mayEnter(info) {
			return dir
		}
	}
	return ""
}

func (a account) mayEnter(dir fs.FileInfo) bool {
	switch owner := ownerOf(dir); {
	case owner.uid == a.uid:
		return dir.Mode()&0o100 != 0
	case owner.gid == a.gid:
		return dir.Mode()&0o010 != 0
	default:
		return dir.Mode()&0o001 != 0
	}
}
