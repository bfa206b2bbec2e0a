// Package python_test installs the Python client as its users do, and runs its tests and its example against the built server.
package python_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/testenv"
)

func TestMain(m *testing.M) { e2e.Main(m) }

const source = "../../api/python"

func TestThePythonClient(t *testing.T) {
	python, installed := testenv.Python.Require(t), t.TempDir()
	require.NoError(t, harness.DependOn("../.."))
	run := func(t *testing.T, args ...string) string {
		t.Helper()
		env := []string{"PYTHONPATH=" + installed, "PYTHONDONTWRITEBYTECODE=1", "no_proxy=127.0.0.1", "BALLAST_TEST_URL=" + e2e.Shared.URL, "BALLAST_URL=" + e2e.Shared.URL}
		output, err := harness.Command(python, env, args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run(t, "-m", "pip", "install", "--no-index", "--disable-pip-version-check", "--target", installed, source)
	require.FileExists(t, filepath.Join(installed, "ballast", "py.typed"))

	t.Run("passes its tests", func(t *testing.T) {
		assert.Regexp(t, `Ran [1-9]\d+ tests`, run(t, "-m", "unittest", "discover", "--start-directory", source+"/tests"))
	})
	replay := func(t *testing.T, args ...string) {
		t.Helper()
		output := run(t, append([]string{source + "/examples/replay.py"}, args...)...)
		t.Log(output)
		assert.Contains(t, output, "allow, limited by trade_risk")
		equity := regexp.MustCompile(`Equity: (\S+) at the broker, (\S+) in Ballast`).FindStringSubmatch(output)
		require.NotNil(t, equity)
		assert.Equal(t, equity[1], equity[2])
		assert.NotEqual(t, "10000.00", equity[2])
	}
	t.Run("replays synthetic bars", func(t *testing.T) { replay(t) })
	t.Run("replays real bars", func(t *testing.T) { replay(t, filepath.Join(testenv.Corpus.Require(t), "goog_daily_2004_2018.csv")) })
}
