package positions_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// try calls an operation with the members of a JSON object.
func try(t *testing.T, d *consoletest.Desk, actor op.Actor, operation, members string) error {
	t.Helper()
	args, err := op.ParseArgs([]byte("{" + members + "}"))
	require.NoError(t, err)
	_, err = d.Runner.Invoke(t.Context(), actor, operation, args)
	return err
}

func record(t *testing.T, d *consoletest.Desk, actor op.Actor, members string) {
	t.Helper()
	require.NoError(t, try(t, d, actor, "record_fills", members))
}
