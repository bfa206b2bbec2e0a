package testenv_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/testenv"
)

func TestATestSkipsExactlyWhenTheLineSaysSo(t *testing.T) {
	programs := t.TempDir()
	t.Setenv("PATH", programs)
	runs := func(need testenv.Need) (ran bool) {
		t.Run("", func(t *testing.T) { ran = need.Require(t) != "" })
		return ran
	}

	t.Setenv("BALLAST_CORPUS", "")
	assert.False(t, runs(testenv.Browser))
	assert.False(t, runs(testenv.Corpus))
	assert.Contains(t, testenv.Skipped(), "the browser tests (install chromium)")
	assert.Contains(t, testenv.Skipped(), "set BALLAST_CORPUS")
	assert.NotContains(t, testenv.Skipped(), "\n")

	t.Setenv("BALLAST_CORPUS", t.TempDir())
	require.NoError(t, os.WriteFile(filepath.Join(programs, "google-chrome"), nil, 0o700))
	assert.True(t, runs(testenv.Browser))
	assert.True(t, runs(testenv.Corpus))
	assert.NotContains(t, testenv.Skipped(), "chromium")
	assert.NotContains(t, testenv.Skipped(), "BALLAST_CORPUS")
}
