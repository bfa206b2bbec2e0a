// Package testenv lists what some tests need beyond Go. A test that lacks one of these skips through
// [Need.Require], and [Skipped] reports from the same list, so that a pass is not taken for more than it is.
package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Need is something that a machine may lack.
type Need struct {
	// tests names the tests that skip, and remedy says how to run them.
	tests, remedy string
	// find returns where the thing is, or "" if it is missing.
	find func() string
}

// The needs, in the order in which [Skipped] names them.
var (
	Browser     = need("the browser tests", "install chromium", anyProgram("chromium", "chromium-browser", "google-chrome"))
	Axe         = need("accessibility", "set BALLAST_TEST_AXE to axe-core's axe.min.js", variable("BALLAST_TEST_AXE"))
	Corpus      = need("real brokers' and markets' files", "set BALLAST_CORPUS to their folder", variable("BALLAST_CORPUS"))
	NodeModules = need("the Node clients", "npm ci in e2e/clients, then set BALLAST_TEST_NODE_MODULES to its node_modules", variable("BALLAST_TEST_NODE_MODULES"))
	Python      = need("the Python client", "install Python 3.10 or later, with pip", findPython)
	RedisServer = need("the fault tests", "install redis-server, on Linux", onLinux(anyProgram("redis-server")))
	Shell       = need("the quick start", "install bash, curl and jq", allPrograms("bash", "curl", "jq"))
	AuditTools  = need("checking a bundle by hand", "install bash, jq, xxd, sha256sum and openssl", allPrograms("bash", "jq", "xxd", "sha256sum", "openssl"))
	OpenSSL     = need("OpenSSL's timestamps", "install openssl", anyProgram("openssl"))
	Compose     = need("the compose file", "install docker-compose 2", findCompose)
	Root        = need("shared data folders", "run as root", when(func() bool { return os.Geteuid() == 0 }))
	Mount       = need("a full disk", "run with the right to mount, on Linux", when(canMount))
	Cross       = need("other platforms", "set BALLAST_TEST_CROSS=1", variable("BALLAST_TEST_CROSS"))
)

var needs []Need

func need(tests, remedy string, find func() string) Need {
	needs = append(needs, Need{tests, remedy, find})
	return needs[len(needs)-1]
}

// Find returns the program's path or the variable's value, or "" if this machine lacks it.
func (n Need) Find() string { return n.find() }

// Require is Find that skips the test instead of returning "".
func (n Need) Require(t testing.TB) string {
	t.Helper()
	found := n.find()
	if found == "" {
		t.Skip("skipped", n)
	}
	return found
}

func (n Need) String() string { return n.tests + " (" + n.remedy + ")" }

// Skipped is one line that names the tests that skip on this machine and how to run them, or "" if none does.
func Skipped() string {
	var missing []string
	for _, n := range needs {
		if n.find() == "" {
			missing = append(missing, n.String())
		}
	}
	if missing == nil {
		return ""
	}
	return "Skipped on this machine: " + strings.Join(missing, "; ") + "."
}

// CorpusFile reads a public data file, or skips the test.
func CorpusFile(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(Corpus.Require(t), name))
	require.NoError(t, err)
	return content
}
