package risk

import (
	"context"
	"net/http"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// ListPresets returns starting points for a policy.
var ListPresets = op.Define[op.InBook, PresetList](op.Definition{
	Name: "list_policy_presets", Title: "List policy presets",
	Description: "Plain values for a kind of market, or for a prop firm's kind of rule. Send a preset's settings to set_policy; nothing remembers the preset itself.",
	Scope:       op.ScopeGate, Idempotent: true,
	Method: http.MethodGet, Path: "/policy/presets",
})

// PresetList is the output of [ListPresets].
type PresetList struct {
	Presets []Preset `json:"presets"`
}

// Preset is a set of changes to a policy. One for a market and one for a loss rule touch different settings, so they can be combined.
type Preset struct {
	Name        string       `json:"name"`
	Kind        string       `json:"kind" enum:"market,loss_rule"`
	Title       string       `json:"title"`
	Description string       `json:"description"`
	Settings    LimitChanges `json:"settings" doc:"Amounts follow from the book's starting equity."`
}

func listPresets(_ context.Context, call *op.Call, _ op.InBook) (PresetList, error) {
	return PresetList{Presets(call.Book)}, nil
}

// Presets lists the presets, with their amounts worked out for the book.
func Presets(book op.Book) []Preset {
	number := func(n int64) *op.Decimal { return new(op.Dec(decimal.NewFromInt(n))) }
	ofStart := func(percent int64) *op.Decimal {
		return new(op.Dec(book.StartingEquity.Mul(decimal.New(percent, -2))))
	}
	market := func(name, title, description string, position, symbol, exposure, band, assumedStop int64) Preset {
		return Preset{name, "market", title, description, LimitChanges{
			MaxPositionPct: number(position), MaxSymbolPct: number(symbol), MaxExposurePct: number(exposure), RequireStop: new(true), MaxOrdersPerDay: new(20),
			MaxTradeRiskPct: number(2), MaxOpenRiskPct: number(6), PriceBandPct: number(band), AssumedStopPct: number(assumedStop),
		}}
	}
	const compare = " Firms change their terms, so compare each figure with your contract."
	return []Preset{
		market("shares", "Shares and spot coins", "Nothing is borrowed, and one order may open a quarter of equity.", 25, 25, 100, 10, 10),
		market("leveraged_currency", "Leveraged currency", "Leverage of 10 in one pair and 30 in all. The stop sets the size.", 1000, 1000, 3000, 2, 2),
		market("futures", "Futures", "Contracts worth 15 times equity in one market and 20 in all. The stop sets the size.", 1500, 1500, 2000, 3, 3),
		{
			"daily_and_static_loss", "loss_rule", "5% a day, 10% in all", "The floor never moves, and the day starts at midnight in Prague." + compare,
			LimitChanges{
				MaxDailyLoss: ofStart(5), MaxLoss: ofStart(10), MaxLossBasis: Static, FloorStopsAtStart: new(false),
				DayStartsAt: "00:00", DayTimezone: "Europe/Prague",
			},
		},
		{
			"trailing_day_end_loss", "loss_rule", "2% a day, 4% from the best day's end",
			"The floor follows each day's end up to the starting equity, and the day starts at 17:00 in Chicago." + compare,
			LimitChanges{
				MaxDailyLoss: ofStart(2), MaxLoss: ofStart(4), MaxLossBasis: TrailingDayEnd, FloorStopsAtStart: new(true),
				DayStartsAt: "17:00", DayTimezone: "America/Chicago",
			},
		},
		{
			"trailing_loss", "loss_rule", "5% from the best equity",
			"The floor follows every high up to the starting equity, and the day starts at 17:00 in Chicago." + compare,
			LimitChanges{MaxLoss: ofStart(5), MaxLossBasis: Trailing, FloorStopsAtStart: new(true), DayStartsAt: "17:00", DayTimezone: "America/Chicago"},
		},
	}
}
