package team_test

import (
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

func amount(text string) *op.Decimal { return new(op.Dec(decimal.RequireFromString(text))) }

func settingsOf(b team.BookView) []string {
	return []string{b.Name, b.Currency, b.StartingEquity.String(), b.Timezone, b.DrawdownLimit.String()}
}

func TestATeamStartsWithTheBookMainAndCanAddOthers(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	_, err := team.CreateBook.Call(t.Context(), desk.Runner, desk.Owner, team.CreateBookInput{
		Name: "FX", BookSettings: team.BookSettings{Currency: "eur", StartingEquity: amount("2500.50"), Timezone: "Europe/Berlin", DrawdownLimit: amount("0.1")},
	})
	require.NoError(t, err)

	list, err := team.ListBooks.Call(t.Context(), desk.Runner, desk.Owner, op.None{})
	require.NoError(t, err)
	require.Len(t, list.Books, 2)
	assert.Equal(t, []string{"main", "USD", "10000", "UTC", "0.2"}, settingsOf(list.Books[0]))
	assert.Equal(t, []string{"fx", "EUR", "2500.5", "Europe/Berlin", "0.1"}, settingsOf(list.Books[1]))
	assert.Equal(t, op.Conflict, codeOf(team.CreateBook.Call(t.Context(), desk.Runner, desk.Owner, team.CreateBookInput{Name: "fx"})))
}

func TestABadSettingIsRefusedByName(t *testing.T) {
	t.Parallel()
	desk := pgtest.NewReplica(t).NewDesk(t)
	for _, test := range []struct {
		field    string
		settings team.BookSettings
	}{
		{"currency", team.BookSettings{Currency: "$"}},
		{"timezone", team.BookSettings{Timezone: "Mars/Olympus"}},
		{"timezone", team.BookSettings{Timezone: "Local"}},
		{"timezone", team.BookSettings{Timezone: "localtime"}},
		{"timezone", team.BookSettings{Timezone: "posix/Europe/Berlin"}},
		{"starting_equity", team.BookSettings{StartingEquity: amount("0")}},
		{"drawdown_limit", team.BookSettings{DrawdownLimit: amount("20")}},
	} {
		_, err := team.UpdateBook.Call(t.Context(), desk.Runner, desk.Owner, team.UpdateBookInput{BookSettings: test.settings})
		require.Error(t, err, test.field)
		assert.Equal(t, test.field, op.AsError(err).Field)
	}
}
