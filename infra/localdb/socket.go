package localdb

import (
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	superuser    = "postgres"
	databaseName = "ballast"
	// port only names the socket file: nothing listens on TCP.
	port            = "5432"
	socketDirPrefix = "ballast-pg-"
)

// usableSocketParent admits paths that need no quoting in Postgres's or pgx's
// lists, and leave room for our 36 bytes in the 103 that macOS allows a socket.
var usableSocketParent = regexp.MustCompile(`^/[\w./-]{0,63}$`)

// newSocketDir makes a private folder for the socket. It lies outside the data
// folder, whose path may be too long for a socket, and is linked from there.
func (f *folder) newSocketDir() (string, error) {
	link := f.path(socketName)
	removeAbandonedSocketDir(link)
	_ = os.Remove(link) // Symlink reports a link that stayed

	for _, parent := range []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} {
		if !usableSocketParent.MatchString(parent) || f.account.barredAt(parent) != "" {
			continue
		}
		dir, err := os.MkdirTemp(parent, socketDirPrefix)
		if err != nil {
			continue
		}
		if err := errors.Join(f.account.own(dir), os.Symlink(dir, link)); err != nil {
			return "", errors.Join(err, os.Remove(dir))
		}
		return dir, nil
	}
	return "", errors.New("no folder for the socket: make /tmp writable, or set TMPDIR to a short path that is")
}

// removeAbandonedSocketDir tidies up after a run that was killed. It spares a
// socket that answers: a copy of a data folder links to the original's.
func removeAbandonedSocketDir(link string) {
	dir, err := os.Readlink(link)
	if err != nil || !strings.HasPrefix(filepath.Base(dir), socketDirPrefix) {
		return
	}
	if conn, err := net.Dial("unix", filepath.Join(dir, ".s.PGSQL."+port)); err == nil {
		_ = conn.Close()
		return
	}
	_ = os.RemoveAll(dir) // litter in a temporary folder is no reason not to start
}

// connectionURL spells out whatever a PG* variable could otherwise redirect.
func connectionURL(socketDir, database string) string {
	query := url.Values{"host": {socketDir}, "port": {port}, "sslmode": {"disable"}}
	u := url.URL{Scheme: "postgres", User: url.User(superuser), Path: "/" + database, RawQuery: query.Encode()}
	return u.String()
}
