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
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
)

func TestARecordIsTheCanonicalJSONOfItsValue(t *testing.T) {
	d := newDesk(t)
	const awkward = "\"\\/<>&\u2028\u007f\u0001\b\f\n\r\t é 日本 😀 ,\"trade\":{"
	amount := func(text string) *decimal.Decimal { return new(decimal.RequireFromString(text)) }
	full := ledger.Trade{ID: awkward, RecordedAt: now, Corrected: true, Voided: true, Facts: ledger.Facts{
		Symbol: awkward, Direction: ledger.Short, Strategy: awkward + "s", Provenance: ledger.Paper,
		EntryPrice: *amount("1.500"), ExitPrice: *amount("1e3"), PnL: *amount("-0.000000012"), LotSize: amount("2"), Fees: amount("0"), MaxAdverseExcursion: amount("-3"),
		PositionID: awkward + "p", StopLoss: amount("1.60"), Risk: amount("12"),
		PnLR: new(-1e-9), ATRD1: new(1e15), Confidence: 0.1, MarketContext: awkward + "m", Regime: "ranging", Reflection: awkward + "r", Tags: []string{awkward, "b"},
		Timestamp: new(now.Add(1234567)), EntryAt: new(now.In(time.FixedZone("", 3600))), ExitAt: new(now.Add(time.Hour)),
	}}
	for field, value := range reflect.ValueOf(full.Value()).Fields() {
		require.False(t, value.IsZero(), "the example must set %s", field.Name)
	}

	book := op.Book{Currency: "USD", StartingEquity: *amount("100"), DrawdownLimit: *amount("0.2")}
	var recorder *ledger.Recorder
	require.NoError(t, d.InTeam(func(ctx context.Context) (err error) {
		recorder, err = ledger.NewService(ledgerstore.Store{}, auditstore.Chain{}).Recorder(ctx, book, []ledger.Trade{full})
		return err
	}))
	assertCanonical := func(value any, got []byte, err error) {
		require.NoError(t, err)
		want, err := audit.Canonical(value)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got))
	}
	for _, trade := range []ledger.Trade{full, {RecordedAt: now}} {
		record, err := recorder.AppendRecord(nil, trade)
		assertCanonical(ledger.DecisionRecord{Trade: trade.Value(), Currency: "USD", State: ledger.OpeningState(book).Value(book)}, record, err)
		amendment := ledger.Amendment{Trade: trade.Value(), Currency: "USD", Replaces: 1 << 40, Reason: awkward}
		record, err = amendment.AppendRecord(nil)
		assertCanonical(amendment, record, err)
	}
}
