package localdb

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// The major versions that Ballast's SQL is written for. A newer one that is
// installed is accepted; newestMajor is the one downloaded.
const (
	oldestMajor = 15
	newestMajor = 18
)

// packagedFolders are where packages put a Postgres that is not on PATH.
var packagedFolders = []string{
	"/usr/lib/postgresql/*/bin",                          // Debian, Ubuntu
	"/usr/pgsql-*/bin",                                   // Red Hat
	"/usr/libexec/postgresql*",                           // Alpine
	"/opt/homebrew/opt/postgresql*/bin",                  // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",                     // Homebrew on Intel
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",     // Homebrew on Linux
	"/Applications/Postgres.app/Contents/Versions/*/bin", // Postgres.app
}

var versionOutput = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// binaries is one installation of Postgres.
type binaries struct {
	dir     string
	major   int
	release func() error // nil unless downloaded
}

func (b binaries) program(name string) string { return filepath.Join(b.dir, name) }

// sources are the places to get Postgres from.
type sources struct {
	installed []string // folders of programs, most wanted first
	cache     string   // where downloads are kept; "" means the usual place
	mirror    string   // "" means the publisher
}

func defaultSources() *sources {
	installed := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range packagedFolders {
		found, _ := filepath.Glob(pattern) // fails only on a malformed pattern
		slices.Reverse(found)              // newest first
		installed = append(installed, found...)
	}
	return &sources{installed: installed}
}

// find returns a Postgres of the major version that the cluster needs, or any
// supported one for noCluster: an installed one first, else a download.
func (s *sources) find(ctx context.Context, as account, need int, offline bool, log *slog.Logger) (binaries, error) {
	if need != noCluster && need < oldestMajor {
		return binaries{}, fmt.Errorf("the data folder was written by Postgres %d, and Ballast needs %d or later; upgrade it with pg_upgrade", need, oldestMajor)
	}
	var others []int
	for _, dir := range s.installed {
		found, err := inspect(ctx, as, dir)
		switch {
		case ctx.Err() != nil:
			return binaries{}, ctx.Err()
		case err != nil:
		case found.major == need, need == noCluster && found.major >= oldestMajor:
			return found, nil
		case !slices.Contains(others, found.major):
			others = append(others, found.major)
		}
	}

	major := need
	problem := fmt.Sprintf("the data folder was written by Postgres %d, which is not installed", need)
	remedy := fmt.Sprintf("install Postgres %d, or upgrade the folder with pg_upgrade", need)
	if need == noCluster {
		major = newestMajor
		problem = fmt.Sprintf("no Postgres %d or later is installed", oldestMajor)
		remedy = "install it (`apt install postgresql` or `brew install postgresql@18`), or set DATABASE_URL"
	}
	if len(others) > 0 {
		problem += fmt.Sprintf(" (found versions %v)", others)
	}
	found, err := s.download(ctx, as, major, offline, log)
	if err != nil {
		return binaries{}, fmt.Errorf("%s, and none could be downloaded: %w; %s", problem, err, remedy)
	}
	return found, nil
}

// inspect checks that dir holds a Postgres server that the account can run.
func inspect(ctx context.Context, as account, dir string) (binaries, error) {
	if !filepath.IsAbs(dir) {
		return binaries{}, fmt.Errorf("%q depends on the working directory", dir)
	}
	server, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
	if err != nil {
		return binaries{}, err
	}
	found := binaries{dir: filepath.Dir(server)}
	if _, err := os.Stat(found.program("initdb")); err != nil {
		return binaries{}, err
	}
	output, err := as.command(ctx, found.program("postgres"), "--version").CombinedOutput()
	if err != nil {
		return binaries{}, fmt.Errorf("run %s: %w: %s", server, err, lastLines(output))
	}
	match := versionOutput.FindSubmatch(output)
	if match == nil {
		return binaries{}, fmt.Errorf("%s gave no version: %s", server, lastLines(output))
	}
	found.major, err = strconv.Atoi(string(match[1]))
	return found, err
}
