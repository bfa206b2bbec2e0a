package ledger_test

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/sourcestore"
)

// everyFact sets each fact to a value of its own, and fails if a new one has none.
func everyFact(t *testing.T) ledger.Facts {
	amount := func(text string) *decimal.Decimal { return new(decimal.RequireFromString(text)) }
	day := func(n int) *time.Time { return new(time.Date(2026, 3, n, 1, 2, 3, 4000, time.UTC)) }
	facts := ledger.Facts{
		Symbol: "EURUSD", Direction: ledger.Short, Strategy: "Fade", Provenance: ledger.Paper,
		EntryPrice: *amount("1.5"), ExitPrice: *amount("1.25"), PnL: *amount("0.10000000000000000001"),
		LotSize: amount("2"), Fees: amount("-3"), MaxAdverseExcursion: amount("4"),
		PositionID: "p1", StopLoss: amount("2"), Risk: amount("1"),
		PnLR: new(0.1), ATRD1: new(1e-9), Confidence: 0.9,
		MarketContext: "quiet <&>", Regime: "ranging", Reflection: "early", Tags: []string{"a, b", "c"},
		Timestamp: day(2), EntryAt: day(1), ExitAt: day(3),
	}
	for field, value := range reflect.ValueOf(facts).Fields() {
		require.False(t, value.IsZero(), "give %s a value here", field.Name)
	}
	return facts
}

func asJSON(t *testing.T, value any) string {
	document, err := json.Marshal(value)
	require.NoError(t, err)
	return string(document)
}

func TestEveryFactIsInTheViewAndTheEvent(t *testing.T) {
	full := ledger.Trade{Facts: everyFact(t)}
	// The closing and holding times follow from other facts, and must not stand in for them.
	stated := func(trade ledger.Trade) (string, string) {
		view, value := trade.View(), trade.Value()
		view.ClosedAt, view.HoldSeconds, value.ClosedAt = time.Time{}, nil, value.StoredAt
		return asJSON(t, view), asJSON(t, value)
	}
	fullView, fullValue := stated(full)
	for field := range reflect.TypeFor[ledger.Facts]().Fields() {
		lacking := full
		reflect.ValueOf(&lacking.Facts).Elem().FieldByIndex(field.Index).SetZero()
		view, value := stated(lacking)
		assert.NotEqual(t, fullView, view, "%s is missing from Trade.View", field.Name)
		assert.NotEqual(t, fullValue, value, "%s is missing from Trade.Value", field.Name)
	}
}

func TestEveryFactIsStoredAndSurvivesACorrectionOfAnother(t *testing.T) {
	d, facts := newDesk(t), everyFact(t)
	d.remember(`"trade_id":"updated"`)
	store := ledgerstore.Store{}
	var book op.Book
	trade := func(id string) ledger.Trade {
		return ledger.Trade{ID: id, Facts: facts, RecordedAt: *facts.ExitAt, Fingerprint: []byte(id)}
	}
	assertStored := func(id, problem string) {
		require.NoError(t, d.InTeam(func(ctx context.Context) error {
			stored, err := store.TradesByID(ctx, book.ID, id)
			require.Len(t, stored, 1)
			for field, got := range reflect.ValueOf(stored[0].Facts).Fields() {
				want := reflect.ValueOf(facts).FieldByIndex(field.Index)
				assert.Equal(t, asJSON(t, want.Interface()), asJSON(t, got.Interface()), "%s %s", field.Name, problem)
			}
			return err
		}))
	}

	require.NoError(t, d.InTeam(func(ctx context.Context) (err error) {
		book, err = store.BookByName(ctx, op.DefaultBook, true)
		require.NoError(t, err)
		_, err = store.InsertTrade(ctx, book, trade("inserted"), ledger.Cited{})
		require.NoError(t, err)
		require.NoError(t, store.UpdateTrade(ctx, book.ID, trade("updated")))
		return sourcestore.Store{}.AddTrades(ctx, book.ID, []ledger.Trade{trade("imported")})
	}))
	for _, id := range []string{"inserted", "updated", "imported"} {
		assertStored(id, "is missing from the row that was "+id)
	}

	facts.Symbol = "GBPUSD"
	must(d, ledger.CorrectTrade, `"trade_id":"updated","reason":"r","symbol":"GBPUSD"`)
	assertStored("updated", "is missing from TradeInput or its facts, or has another key there than in TradeView")
}

func TestEveryInputCanBeCorrectedWithinTheSameBoundsAndClearedIfOptional(t *testing.T) {
	clearing, _ := reflect.TypeFor[ledger.CorrectTradeInput]().FieldByName("Clear")
	for field := range reflect.TypeFor[ledger.TradeInput]().Fields() {
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitempty")
		change, _ := reflect.TypeFor[ledger.TradeChanges]().FieldByName(field.Name)
		assert.Equal(t, name+",omitempty", change.Tag.Get("json"), "%s is missing from TradeChanges", field.Name)
		for _, bound := range []string{"minimum", "exclusiveMinimum", "maximum", "maxLength", "maxItems", "enum", "alias"} {
			assert.Equal(t, field.Tag.Get(bound), change.Tag.Get(bound), field.Name)
		}
		// Clearing the provenance would make a simulated trade live.
		if optional && name != "provenance" {
			assert.Contains(t, strings.Split(clearing.Tag.Get("enum"), ","), name)
		}
	}
}
