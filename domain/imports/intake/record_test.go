package intake_test

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
)

func TestARecordIsTheCanonicalJSONOfItsValue(t *testing.T) {
	d := newDesk(t)
	const awkward = "\"\\/<>&\u2028\u007f\u0001\b\f\n\r\t é 日本 😀 ,\"trade\":{"
	amount := func(text string) *decimal.Decimal { return new(decimal.RequireFromString(text)) }
	full := memory.Trade{ID: awkward, RecordedAt: now, Corrected: true, Voided: true, Facts: memory.Facts{
		Symbol: awkward, Direction: memory.Short, Strategy: awkward + "s", Provenance: memory.Paper,
		EntryPrice: *amount("1.500"), ExitPrice: *amount("1e3"), PnL: *amount("-0.000000012"), LotSize: amount("2"), Fees: amount("0"), MaxAdverseExcursion: amount("-3"),
		PnLR: new(-1e-9), ATRD1: new(1e15), Confidence: 0.1, MarketContext: awkward + "m", Regime: "ranging", Reflection: awkward + "r", Tags: []string{awkward, "b"},
		Timestamp: new(now.Add(1234567)), EntryAt: new(now.In(time.FixedZone("", 3600))), ExitAt: new(now.Add(time.Hour)),
	}}
	for field, value := range reflect.ValueOf(full.Value()).Fields() {
		require.False(t, value.IsZero(), "the example must set %s", field.Name)
	}

	book := op.Book{Currency: "USD", StartingEquity: *amount("100"), DrawdownLimit: *amount("0.2")}
	var recorder *memory.Recorder
	require.NoError(t, d.InTeam(func(ctx context.Context) (err error) {
		recorder, err = memory.NewService(postgres.Memory{}, postgres.Chain{}).Recorder(ctx, book)
		return err
	}))
	assertCanonical := func(value any, got []byte, err error) {
		require.NoError(t, err)
		want, err := audit.Canonical(value)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	}
	for _, trade := range []memory.Trade{full, {RecordedAt: now}} {
		record, err := recorder.AppendRecord(nil, trade)
		assertCanonical(memory.DecisionRecord{Trade: trade.Value(), Currency: "USD", State: memory.OpeningState(book).Value(book)}, record, err)
		amendment := memory.Amendment{Trade: trade.Value(), Currency: "USD", Replaces: 1 << 40, Reason: awkward}
		record, err = amendment.AppendRecord(nil)
		assertCanonical(amendment, record, err)
	}
}
