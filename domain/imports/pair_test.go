package imports_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

var opening = time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC)

func dec(text string) decimal.Decimal { return decimal.RequireFromString(text) }

func fill(minute int, quantity, price, fee string) imports.Fill {
	return imports.Fill{
		Symbol: "ABC", Currency: "USD", At: opening.Add(time.Duration(minute) * time.Minute),
		Quantity: dec(quantity), Price: dec(price), Fee: dec(fee), Multiplier: dec("1"),
	}
}

func with(effect imports.Effect, f imports.Fill) imports.Fill {
	f.Effect = effect
	return f
}

func file(fills ...imports.Fill) *imports.Statement {
	s := &imports.Statement{Currency: "USD", Provenance: ledger.Live, Fills: slices.Clone(fills)}
	for i := range s.Fills {
		s.Fills[i].Line = i + 2
	}
	s.AssignKeys()
	return s
}

func summary(trades []imports.Trade) (lines []string) {
	for _, t := range trades {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s = %s", t.Direction, t.LotSize, t.EntryPrice, t.ExitPrice, t.PnL))
	}
	return lines
}

func TestAFlipClosesOneTradeAndOpensTheNext(t *testing.T) {
	outcome := file(fill(0, "-10", "100", "0"), fill(1, "15", "98", "0"), fill(2, "-5", "101", "0")).Settle()
	assert.Equal(t, []string{"short 10 100>98 = 20", "long 5 98>101 = 15"}, summary(outcome.Trades))
	assert.Empty(t, outcome.Open)
	assert.Equal(t, 2, outcome.Wins)
}

func TestTheOldestLotClosesFirst(t *testing.T) {
	outcome := file(fill(0, "10", "10", "0"), fill(1, "10", "20", "0"), fill(2, "-16", "30", "0")).Settle()
	assert.Equal(t, []string{"long 16 13.75>30 = 260"}, summary(outcome.Trades))
	assert.Equal(t, opening, *outcome.Trades[0].EntryAt)
	assert.Equal(t, "[{ABC 4}]", fmt.Sprint(outcome.Open))
}

func TestSharesOfAFeeAddUpToIt(t *testing.T) {
	outcome := file(fill(0, "3", "5", "1"), fill(1, "-1", "5", "0"), fill(2, "-1", "5", "0"), fill(3, "-1", "5", "0")).Settle()
	assert.Equal(t, "-1", outcome.NetPnL.String())
	assert.Equal(t, 3, outcome.Losses)
}

func TestIdenticalFillsAreBothKept(t *testing.T) {
	outcome := file(fill(0, "100", "5.00", "0"), fill(0, "100", "5.00", "0"), fill(5, "-200", "5.10", "0")).Settle()
	assert.Equal(t, "20", outcome.NetPnL.String())
}

func TestAClosingFillWithNoLotOpensNothing(t *testing.T) {
	later := file(with(imports.Closes, fill(10, "-5", "12", "0"))).Settle()
	assert.Empty(t, later.Trades)
	assert.Empty(t, later.Open)
	require.Len(t, later.Skipped, 1)
	assert.Equal(t, 2, later.Skipped[0].Line)
}

func TestAHedgedAccountHoldsBothSides(t *testing.T) {
	outcome := file(with(imports.Opens, fill(0, "1", "10", "0")), with(imports.Opens, fill(1, "-1", "12", "0")), with(imports.Closes, fill(2, "1", "9", "0"))).Settle()
	assert.Equal(t, []string{"short 1 12>9 = 3"}, summary(outcome.Trades))
	assert.Equal(t, "[{ABC 1}]", fmt.Sprint(outcome.Open))
}

func TestAPlatformsOwnPnLIsCheckedAgainstThePairing(t *testing.T) {
	exit := fill(1, "-1", "12", "0")
	exit.Realized = new(dec("2"))
	assert.True(t, file(fill(0, "1", "10", "0"), exit).Settle().Reconciled())
	outcome := file(fill(0, "1", "11", "0"), exit).Settle()
	assert.False(t, outcome.Reconciled())
	assert.Contains(t, outcome.Warnings[0], "does not reconcile")
}

// The expected keys are the first 32 digits of sha256sum over the fields, each ended by a zero byte.
func TestKeysNeverChange(t *testing.T) {
	s := file(fill(0, "100", "5.00", "1"), fill(0, "100", "5", "2"))
	s.Trades = []imports.Trade{{Facts: ledger.Facts{
		Symbol: "ABC", Direction: ledger.Long, EntryPrice: dec("5"), ExitPrice: dec("6"), LotSize: new(dec("2")), ExitAt: &opening,
	}}}
	s.AssignKeys()
	assert.Equal(t, "29c0d26fdf035585c20626a93300f253", s.Fills[0].Key)
	assert.Equal(t, "29c0d26fdf035585c20626a93300f253-2", s.Fills[1].Key)
	assert.Equal(t, "a69b13d29353f429708e268ba626e22d", s.Trades[0].Key)
}

func TestAKeyDoesNotDependOnTheZoneThatWasAssumed(t *testing.T) {
	east := time.FixedZone("east", 2*3600)
	shifted := file(fill(-120, "1", "5", "0"))
	shifted.Zone = imports.ZoneUsed{Location: east, Source: imports.ZoneGiven}
	shifted.Fills[0].Key = ""
	shifted.AssignKeys()
	assert.Equal(t, file(fill(0, "1", "5", "0")).Fills[0].Key, shifted.Fills[0].Key)
}

func TestAnswersAreCheckedByName(t *testing.T) {
	options, err := imports.Answers{Multiplier: "/es=50, /NQ=20", Columns: "time=Datum,fees="}.For(op.Book{})
	require.NoError(t, err)
	assert.Equal(t, "50", options.Multipliers["/ES"].String())
	assert.Equal(t, map[imports.Role]string{imports.RoleTime: "Datum", imports.RoleFees: ""}, options.Mapping)

	for field, answers := range map[string]imports.Answers{
		"multiplier": {Multiplier: "12,5"},
		"rate":       {Rate: "600"},
		"columns":    {Columns: "colour=Farbe"},
		"timezone":   {Spelling: imports.Spelling{Timezone: "Local"}},
	} {
		_, err := answers.For(op.Book{})
		assert.Equal(t, field, op.AsError(err).Field)
	}
}
