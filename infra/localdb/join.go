package localdb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// joinPause is how often a folder is looked at again while its server starts or stops.
	joinPause = 200 * time.Millisecond
	// answerPatience bounds one such look.
	answerPatience = 5 * time.Second
)

// errInUse means that another process has the data folder.
var errInUse = errors.New("another Ballast is using the data folder")

// Exists reports whether the data folder holds a cluster.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, homeName, clusterName))
	return err == nil
}

// Join returns the URL of the folder's database, whether or not a server is running on it. If none is,
// Join starts Postgres and leave stops it. Otherwise leave does nothing.
func Join(ctx context.Context, opts Options) (url string, leave func() error, err error) {
	deadline := time.Now().Add(startupPatience)
	for {
		own, err := Start(ctx, opts)
		if err == nil {
			return own.URL(), own.Stop, nil
		} else if !errors.Is(err, errInUse) {
			return "", nil, err
		}
		url, err := answeringURL(ctx, opts.Dir)
		if err == nil {
			return url, func() error { return nil }, nil
		} else if time.Now().After(deadline) {
			return "", nil, fmt.Errorf("%w %s, but its Postgres does not answer: %w", errInUse, opts.Dir, err)
		}
		if err := sleep(ctx, joinPause); err != nil {
			return "", nil, err
		}
	}
}

// answeringURL returns the URL of the folder's Postgres, if that accepts a connection. It finds the socket through
// the pid file, which a starting server clears at once. The link to the socket is less reliable: it is replaced
// only later, and in a copied folder it points to the original's socket.
func answeringURL(ctx context.Context, dir string) (string, error) {
	_, socketDir := readPIDFile(filepath.Join(dir, homeName, clusterName, pidFileName))
	if socketDir == "" {
		return "", errors.New("it has not started")
	}
	url := connectionURL(socketDir, databaseName)
	ctx, cancel := context.WithTimeout(ctx, answerPatience)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	return url, conn.Close(ctx)
}
