package team_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func TestANewTeamHasAnOwnerAndTheBookMain(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	assert.Equal(t, op.Owner, desk.Owner.Role)

	book, err := team.GetBook.Call(t.Context(), desk.Runner, desk.Agent(team.CreateTokenInput{}), op.InBook{})
	require.NoError(t, err)
	assert.Equal(t, []string{"main", "USD", "10000", "UTC", "0.2"},
		[]string{book.Name, book.Currency, book.StartingEquity.String(), book.Timezone, book.DrawdownLimit.String()})

	desk.Member(op.Auditor)
	var types []string
	for _, link := range desk.Chain() {
		types = append(types, link.Type)
	}
	assert.Equal(t, []string{"team.created", "member.joined", "book.created", "token.created", "invitation.created", "member.joined"}, types)
}
