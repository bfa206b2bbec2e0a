package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// The layout under the data folder.
const (
	homeName    = "postgres"     // holds the rest
	clusterName = "data"         // PGDATA; exists only once initdb has finished
	stagingName = "data.new"     // where initdb works
	logName     = "postgres.log" // this run's log; the last run's has ".old" added
	socketName  = "socket"       // a link to the socket's folder
)

// inheritedHome is how a Linux child names the folder that it inherits as its
// first extra file. The path skips the folders above, so an unprivileged
// Postgres works under root's private folders with no permission changed and
// no capability granted.
const inheritedHome = "/proc/self/fd/3"

// DefaultDir is the data folder to use when none is given.
func DefaultDir() (string, error) { return defaultDir(runtime.GOOS, os.Geteuid() == 0) }

func defaultDir(system string, root bool) (string, error) {
	switch xdg := os.Getenv("XDG_DATA_HOME"); {
	case root && system == "darwin":
		return "/Library/Application Support/Ballast", nil
	case root:
		return "/var/lib/ballast", nil
	case filepath.IsAbs(xdg):
		return filepath.Join(xdg, "ballast"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("find the default data folder: %w; choose one with --data-dir", err)
	}
	if system == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "Ballast"), nil
	}
	return filepath.Join(home, ".local", "share", "ballast"), nil
}

// folder is a data folder that this process has to itself.
type folder struct {
	// dir is the data folder, locked for as long as this server uses it.
	dir *os.File
	// home is the Postgres subfolder. Every Postgres process inherits its lock,
	// which therefore tells whether any from an earlier run is still alive.
	home *os.File
	// childHome is home's path as Postgres must spell it.
	childHome string
	account   account
}

func openFolder(dir string) (*folder, error) {
	if dir == "" {
		return nil, errors.New("no data folder given")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, homeName), 0o700); err != nil {
		return nil, fmt.Errorf("%w; choose a folder that you can write to with --data-dir", err)
	}
	f := &folder{}
	if f.dir, err = os.Open(dir); err != nil {
		return nil, err
	}
	locked, err := tryLock(f.dir)
	if err == nil && !locked {
		err = fmt.Errorf("%w %s; stop it, or choose another folder with --data-dir", errInUse, dir)
	}
	if err == nil {
		err = f.admitAccount()
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

// admitAccount chooses who runs Postgres and gives them a way into the folder.
func (f *folder) admitAccount() error {
	f.childHome = f.path()
	f.account = chooseAccount(f.path(clusterName))
	if f.account.isSelf() {
		return nil
	}
	if err := allowSearch(f.path()); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(inheritedHome)); err == nil {
		f.childHome = inheritedHome
		return nil
	}
	if err := allowSearch(f.dir.Name()); err != nil {
		return err
	}
	if closed := f.account.barredAt(f.path()); closed != "" {
		return fmt.Errorf("root may not run Postgres, and its user (id %d) cannot enter %s; run `chmod o+x %q`, choose another --data-dir, or run Ballast as an ordinary user",
			f.account.uid, closed, closed)
	}
	return nil
}

// path joins names under the Postgres subfolder.
func (f *folder) path(names ...string) string {
	return filepath.Join(f.dir.Name(), homeName, filepath.Join(names...))
}

// command prepares a Postgres program to work in this folder.
func (f *folder) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := f.account.command(ctx, program, args...)
	cmd.ExtraFiles = []*os.File{f.home}
	return cmd
}

func (f *folder) close() error {
	// Closing alone would leave the lock with any child that is between fork and exec.
	err := syscall.Flock(int(f.dir.Fd()), syscall.LOCK_UN)
	if f.home != nil {
		err = errors.Join(err, f.home.Close())
	}
	return errors.Join(err, f.dir.Close())
}

// tryLock reports whether it got the file's lock. The kernel frees the lock
// when the last process holding the open file ends, so it is never stale.
func tryLock(file *os.File) (bool, error) {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil || errors.Is(err, syscall.EWOULDBLOCK) {
		return err == nil, nil
	}
	return false, &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
}

// allowSearch lets other users pass through dir without listing it.
func allowSearch(dir string) error {
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return os.Chmod(dir, info.Mode()|0o011)
}
