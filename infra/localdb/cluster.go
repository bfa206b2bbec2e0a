package localdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// noCluster is the major version of a folder that holds no cluster yet.
const noCluster = 0

// ctypes are tried in order, so that lower() and ILIKE know letters beyond
// ASCII wherever the system can. Collation is always C: byte order does not
// change when the system's C library does, so indexes stay valid.
var ctypes = []string{"C.UTF-8", "en_US.UTF-8", "C"}

// clusterMajor reads which major version of Postgres wrote the cluster.
func (f *folder) clusterMajor() (int, error) {
	cluster := f.path(clusterName)
	if _, err := os.Lstat(cluster); errors.Is(err, fs.ErrNotExist) {
		return noCluster, nil
	}
	text, err := os.ReadFile(filepath.Join(cluster, "PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("%w; run Ballast as the user who first used this data folder", err)
	}
	major, _ := strconv.Atoi(string(bytes.TrimSpace(text)))
	if err != nil || major <= 0 {
		return 0, fmt.Errorf("%s has no readable PG_VERSION; restore it from a backup, or move it away to start empty", cluster)
	}
	return major, nil
}

// createCluster runs initdb beside the cluster's place and then renames the
// result, so a cluster is either whole or absent.
func (f *folder) createCluster(ctx context.Context, bin binaries, durable bool) error {
	staging := f.path(stagingName)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := f.account.own(staging); err != nil {
		return err
	}
	if err := f.initdb(ctx, bin, durable); err != nil {
		return err
	}
	if err := os.Rename(staging, f.path(clusterName)); err != nil {
		return err
	}
	return errors.Join(f.home.Sync(), f.dir.Sync())
}

func (f *folder) initdb(ctx context.Context, bin binaries, durable bool) error {
	// Trust is safe here: the only way in is a socket in a private folder.
	args := []string{"--pgdata", filepath.Join(f.childHome, stagingName), "--username", superuser,
		"--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"}
	if durable {
		args = append(args, "--data-checksums")
	} else {
		args = append(args, "--no-sync")
	}
	var output []byte
	var err error
	for _, ctype := range ctypes {
		output, err = f.command(ctx, bin.program("initdb"), append(args, "--lc-ctype="+ctype)...).CombinedOutput()
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if !bytes.Contains(output, []byte("invalid locale")) {
			break
		}
	}
	return fmt.Errorf("initdb in %s: %w: %s", f.path(), err, lastLines(output))
}
