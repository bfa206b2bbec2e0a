package install

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/testenv"
)

var composeSecrets = []string{"BALLAST_SECRET", "BALLAST_DB_PASSWORD"}

// composeConfig needs no engine. It gives each secret but one a value, and reads no .env of a developer's.
func composeConfig(t *testing.T, without string) ([]byte, error) {
	program := testenv.Compose.Require(t)
	command := exec.CommandContext(t.Context(), program, "--env-file", os.DevNull, "config", "--format", "json")
	command.Dir, command.Env = checkout, []string{"HOME=" + t.TempDir()}
	for _, name := range composeSecrets {
		if name != without {
			command.Env = append(command.Env, name+"=the value of "+name)
		}
	}
	return command.CombinedOutput()
}

func TestComposeHasNoDefaultSecret(t *testing.T) {
	for _, name := range composeSecrets {
		output, err := composeConfig(t, name)
		require.Error(t, err, name)
		assert.Contains(t, string(output), "required variable "+name+" is missing")
	}
}

func TestComposeChecksEveryServiceKeepsItsDataAndPublishesOnlyBallast(t *testing.T) {
	output, err := composeConfig(t, "")
	require.NoError(t, err, "%s", output)
	type mount struct{ Type, Source string }
	var config struct {
		Services map[string]struct {
			Healthcheck struct{ Test []string }
			Volumes     []mount
			Ports       []struct {
				Host   string `json:"host_ip"`
				Target int
			}
		}
	}
	require.NoError(t, json.Unmarshal(output, &config), "%s", output)

	var published []string
	for name, service := range config.Services {
		assert.NotEmpty(t, service.Healthcheck.Test, name)
		assert.Equal(t, name != "redis", slices.ContainsFunc(service.Volumes, func(m mount) bool { return m.Type == "volume" }), name)
		for _, m := range service.Volumes {
			if m.Type == "bind" {
				assert.FileExists(t, m.Source)
			}
		}
		for _, port := range service.Ports {
			published = append(published, fmt.Sprint(name, " ", port.Host, " ", port.Target))
		}
	}
	assert.Len(t, config.Services, 3)
	assert.Equal(t, []string{"ballast 127.0.0.1 8080"}, published)
}
