package report

import (
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// GetBehavior reports a book's habits.
var GetBehavior = op.Define[Input, Behavior](op.Definition{
	Name:  "get_behavior_report",
	Title: "Behaviour report",
	Description: "Get hold times, results after losses, by hour and weekday, adverse excursion, and confidence against results, " +
		"with a finding wherever a difference is beyond chance, its cost, and any rule that would have saved money. A position that was closed in parts counts as one trade.",
	Scope: op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reports/behavior",
})

// Behavior is the output of [GetBehavior].
type Behavior struct {
	Coverage
	Findings    []Finding        `json:"findings" doc:"The costliest first, then those with no cost, then those that made money. Each needs 30 trades over 10 days on each side, and a difference beyond chance."`
	Tested      []Topic          `json:"tested" doc:"The topics that had enough trades and days. Of any other, having no finding says nothing."`
	Holds       Holds            `json:"holds"`
	AfterLosses []AfterLosses    `json:"after_losses" doc:"For 0, 1, 2, and 3 or more losses in a row."`
	Timing      Timing           `json:"timing"`
	Excursions  []Excursion      `json:"excursions" doc:"The 10 pairs of strategy and symbol with the most trades that state one."`
	Confidence  []ConfidenceBand `json:"confidence" doc:"The fifths that have trades. A confidence of 0.5 is the default, and is left out."`
}

// Topic is the question that a finding answers.
type Topic string

// The topics.
const (
	HoldTimes          Topic = "hold_times"
	ResultsAfterLosses Topic = "results_after_losses"
	SizeAfterLosses    Topic = "size_after_losses"
	SizeAgainstKelly   Topic = "size_against_kelly"
	HourOfDay          Topic = "hour_of_day"
	DayOfWeek          Topic = "day_of_week"
	AdverseExcursion   Topic = "adverse_excursion"
	Calibration        Topic = "calibration"
	Foresight          Topic = "foresight"
)

// Finding is a difference that is beyond chance.
type Finding struct {
	Topic      Topic       `json:"topic" enum:"hold_times,results_after_losses,size_after_losses,size_against_kelly,hour_of_day,day_of_week,adverse_excursion,calibration,foresight"`
	Sentence   string      `json:"sentence"`
	SampleSize int         `json:"sample_size" doc:"The trades on both sides of the comparison."`
	Cost       *op.Decimal `json:"cost" doc:"What its trades lost or, for a size, what the part beyond the usual lost. Negative if that made money, and null if it has no such figure."`
	Proposal   *Proposal   `json:"proposal" doc:"Null if no rule held up, and unless the report is of all the book's live trades."`
}

// Proposal is a rule that was chosen on the earlier half of the trades, and saved money on the later half too.
type Proposal struct {
	Rule    risk.HabitRule `json:"rule" doc:"The arguments of adopt_rule."`
	SplitAt time.Time      `json:"split_at" doc:"When the earlier half's last trade closed."`
	Earlier Saving         `json:"earlier"`
	Later   Saving         `json:"later"`
}

// Saving is what a rule would have done, had it been obeyed.
type Saving struct {
	TradeCount int        `json:"trade_count" doc:"The trades that it would have stopped or made smaller."`
	Saved      op.Decimal `json:"saved"`
}

// Holds covers the trades that have both an entry and an exit time.
type Holds struct {
	Winners        int      `json:"winners"`
	Losers         int      `json:"losers"`
	AvgHoldWinners *float64 `json:"avg_hold_winners" doc:"Seconds."`
	AvgHoldLosers  *float64 `json:"avg_hold_losers" doc:"Seconds."`
}

// AfterLosses is the trades that were opened when so many of the chosen trades had just lost in a row.
type AfterLosses struct {
	LossesBefore int `json:"losses_before"`
	Totals
	SizeRatio   *float64 `json:"size_ratio" doc:"The geometric mean of lot_size over the strategy's usual one in the symbol after a win."`
	SizedTrades int      `json:"sized_trades" doc:"The trades behind size_ratio."`
}

// Basis is the moment of a trade that places it in an hour and a weekday.
type Basis string

// The bases.
const (
	Opened Basis = "opened"
	Closed Basis = "closed"
)

// Timing covers the trades that state the moment in question.
type Timing struct {
	Basis    Basis    `json:"basis" enum:"opened,closed" doc:"Opened, unless most trades have no entry time."`
	Hours    []Totals `json:"hours" doc:"24, from midnight. Empty if no trade states a time of day."`
	Weekdays []Totals `json:"weekdays" doc:"7, from Monday. Empty if no trade states a date."`
}

// Excursion is how far a strategy's trades in a symbol went against it, without sign, in the unit that was sent.
type Excursion struct {
	Strategy      string   `json:"strategy"`
	Symbol        string   `json:"symbol"`
	Winners       int      `json:"winners"`
	Losers        int      `json:"losers"`
	WinnersMedian *float64 `json:"winners_median"`
	WinnersP90    *float64 `json:"winners_p90" doc:"Nine winners in ten went no further."`
	LosersMedian  *float64 `json:"losers_median"`
	LosersBeyond  *float64 `json:"losers_beyond" doc:"The fraction of losers that went further than winners_p90."`
}

// ConfidenceBand is the trades whose confidence was from one value up to another, which only the last band includes.
type ConfidenceBand struct {
	From          float64 `json:"from"`
	To            float64 `json:"to"`
	AvgConfidence float64 `json:"avg_confidence" doc:"From 0 to 1."`
	Totals
}
