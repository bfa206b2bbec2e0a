package halts_test

import (
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/api/cli"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestTheCommandHaltsListsAndLifts(t *testing.T) {
	d := newDesk(t)
	server := httptest.NewServer(d.app.Handler)
	defer server.Close()
	run := func(token string, arguments ...string) string {
		var command cli.HaltCommand
		_, err := kong.Must(&command).Parse(append(arguments, "--url", server.URL, "--token", token))
		require.NoError(t, err)
		var out strings.Builder
		if err := command.Run(t.Context(), &out); err != nil {
			return err.Error()
		}
		return out.String()
	}
	agent := d.Token(team.CreateTokenInput{})
	assert.Equal(t, "Nothing is halted.\n", run(agent, "--list"))
	raised := run(agent)
	assert.Contains(t, raised, "Halted the book main.")
	run(d.OwnerToken, "symbol", "TSLA", "--reason", "Earnings\x1b[2J")
	assert.Contains(t, run(agent, "--list"), "the symbol TSLA in every book: Earnings [2J\n")

	id := regexp.MustCompile(`halt_\w+`).FindString(raised)
	assert.Contains(t, run(agent, "--lift", id, "--reason", "r"), "only a person")
	assert.Contains(t, run(d.OwnerToken, "--lift", id), "--reason")
	assert.Equal(t, "Lifted this halt of the book main.\n", run(d.OwnerToken, "--lift", id, "--reason", "Calm"))
}
