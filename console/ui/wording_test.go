package ui_test

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/ui"
)

func TestAMessageTakesThePagesWordsAndZoneAndLeavesTheUsersText(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	wording := ui.NewWording(tokyo, map[string]string{"lot_size": "lot size", "entry_price": "entry price", "reset_peak": "“Reset the peak”"})
	ctx := wording.Into(t.Context())

	assert.Equal(t, "above entry price", ui.Say(ctx, "above entry_price"))
	assert.False(t, wording.Outdated())
	require.NoError(t, new(ui.Form).Input(ui.Field{Name: "entry_price", Label: "Entry"}).Render(ctx, io.Discard))
	assert.True(t, wording.Outdated())

	for message, want := range map[string]string{
		"above entry_price, with no lot_size.":                "above “Entry”, with no lot size.",
		"reset_peak needs an admin":                           "“Reset the peak” needs an admin",
		"before (2026-03-01T20:30:00Z)":                       "before (2 Mar 2026, 05:30)",
		"at 2026-03-01T20:30:07.25+01:00.":                    "at 2 Mar 2026, 04:30:07.",
		`such as 2026-03-01T14:30:00Z; got "lot_size"`:        `such as 2026-03-01 14:30; got "lot_size"`,
		`"a \" 2026-03-01T20:30:00Z" is voided`:               `"a \" 2026-03-01T20:30:00Z" is voided`,
		"mean_reversion, lot_size@example.com, lot_size.xlsx": "mean_reversion, lot_size@example.com, lot_size.xlsx",
	} {
		assert.Equal(t, want, ui.Say(ctx, message))
	}
}
