package validation

import (
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Verdict is the outcome of one test, or of all four.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "PASS"
	Caution      Verdict = "CAUTION"
	Fail         Verdict = "FAIL"
	Insufficient Verdict = "INSUFFICIENT_DATA"
)

// Disclaimer is part of every result.
const Disclaimer = "This is a statistical test of past results, and not financial advice. " +
	"It cannot see look-ahead, missing costs or trials that were not declared, and a pass does not promise future profit."

// Result is a verdict with its evidence. A figure that cannot be computed is null.
type Result struct {
	StrategyName string            `json:"strategy_name"`
	Format       string            `json:"format" doc:"What was read: returns, pnl, book, or a platform such as quantconnect."`
	Filename     string            `json:"filename,omitempty"`
	Provenance   ledger.Provenance `json:"provenance,omitempty" doc:"The kind of the book's trades."`
	Verdict      Verdict           `json:"verdict" enum:"PASS,CAUTION,FAIL,INSUFFICIENT_DATA"`
	Explanation  string            `json:"explanation"`
	Tests        Tests             `json:"tests"`
	Stats        Stats             `json:"stats"`
	ReadAs       string            `json:"read_as" doc:"How the data was understood. Check it."`
	Warnings     []string          `json:"warnings"`
	Skipped      []imports.Skipped `json:"skipped" doc:"The first 100 rows that were left out."`
	SkippedCount int               `json:"skipped_count"`
	Disclaimer   string            `json:"disclaimer"`

	// Curve is for plots. It is as long as the series, so it is not sent.
	Curve Curve `json:"-"`
}

// Curve is the running result after each period: fractions if the result has [ReturnStats], else money.
type Curve struct {
	// Times is empty if the file has no dates.
	Times            []time.Time
	Totals, Drawdown []float64
}

// Tests are the four tests. Their Sharpe ratios are per period unless named annual.
type Tests struct {
	DSR         DeflatedTest    `json:"dsr"`
	WalkForward WalkForwardTest `json:"walk_forward"`
	Regime      RegimeTest      `json:"regime"`
	CPCV        FoldsTest       `json:"cpcv"`
}

// NamedFinding is a test's finding under the name that people read.
type NamedFinding struct {
	Name string
	Finding
}

// Named lists the findings, the gate first.
func (t Tests) Named() []NamedFinding {
	return []NamedFinding{{"Deflated Sharpe", t.DSR.Finding}, {"Walk-forward", t.WalkForward.Finding}, {"Regimes", t.Regime.Finding}, {"CPCV", t.CPCV.Finding}}
}

// Finding is what every test reports.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Note    string  `json:"note"`
}

// DeflatedTest is the gate.
type DeflatedTest struct {
	Finding
	SharpeRaw       *float64 `json:"sharpe_raw" doc:"Per period, as is every Sharpe ratio not named annual."`
	DSR             *float64 `json:"dsr" doc:"The deflated Sharpe ratio: 1 - p_value, from 0 to 1."`
	PValue          *float64 `json:"p_value"`
	Guarded         *float64 `json:"dsr_guarded" doc:"dsr, lowered for serial correlation. The verdict uses this."`
	PSR             *float64 `json:"psr" doc:"dsr as it would be for one trial."`
	HurdleAnnual    *float64 `json:"hurdle_sharpe_annual" doc:"What the luckiest of the trials would show with no edge."`
	NeededAnnual    *float64 `json:"needed_sharpe_annual" doc:"About what would pass, with this many observations."`
	Autocorrelation *float64 `json:"autocorrelation"`
	NumTrials       int      `json:"num_trials"`
	NumObservations int      `json:"num_observations"`
	MinObservations *int     `json:"min_observations" doc:"How many like these would take dsr to 0.95."`
}

// WalkForwardTest looks for decay.
type WalkForwardTest struct {
	Finding
	Windows       []Window `json:"windows"`
	WindowsPassed int      `json:"windows_passed"`
	WindowsTotal  int      `json:"windows_total"`
}

// Window is a block (oos) beside all the history before it (is).
type Window struct {
	Label           string   `json:"label"`
	Verdict         Verdict  `json:"verdict"`
	ISSharpe        *float64 `json:"is_sharpe"`
	OOSSharpe       *float64 `json:"oos_sharpe"`
	OOSWinRate      float64  `json:"oos_win_rate"`
	ISObservations  int      `json:"is_observations"`
	OOSObservations int      `json:"oos_observations"`
	ISTrades        *int     `json:"is_trades,omitempty"`
	OOSTrades       *int     `json:"oos_trades,omitempty"`
}

// RegimeTest looks for conditions in which the strategy clearly loses.
type RegimeTest struct {
	Finding
	Basis   Basis             `json:"basis" enum:"benchmark,trade_tags,own_volatility"`
	Regimes map[string]Regime `json:"regimes"`
}

// Basis is where the regimes came from.
type Basis string

// The bases, the best first.
const (
	ByBenchmark  Basis = "benchmark"
	ByTags       Basis = "trade_tags"
	ByVolatility Basis = "own_volatility"
)

// Regime is the results under one condition.
type Regime struct {
	Observations int         `json:"observations"`
	Trades       *int        `json:"trades,omitempty"`
	WinRate      float64     `json:"win_rate"`
	Sharpe       *float64    `json:"sharpe" doc:"Per period; per trade if the basis is trade_tags."`
	TotalReturn  *float64    `json:"total_return,omitempty"`
	TotalPnL     *op.Decimal `json:"total_pnl,omitempty"`
	Strength     Strength    `json:"strength" enum:"strong,neutral,weak,insufficient"`
}

// Strength says whether a regime's gain or loss is beyond chance.
type Strength string

// The strengths.
const (
	Strong  Strength = "strong"
	Neutral Strength = "neutral"
	Weak    Strength = "weak"
	TooFew  Strength = "insufficient"
)

// FoldsTest is what remains of combinatorial purged cross-validation when nothing is trained.
type FoldsTest struct {
	Finding
	Error string `json:"error,omitempty" doc:"Why there are no folds."`
	Folds int    `json:"n_folds"`
	*FoldStats
}

// FoldStats are absent when there are no folds.
type FoldStats struct {
	Groups        int       `json:"n_groups" required:"false"`
	TestGroups    int       `json:"n_test_groups" required:"false"`
	PositiveFolds int       `json:"positive_folds" required:"false"`
	Consistency   float64   `json:"consistency" required:"false"`
	MeanSharpe    float64   `json:"mean_sharpe" required:"false"`
	MedianSharpe  float64   `json:"median_sharpe" required:"false"`
	StdSharpe     float64   `json:"std_sharpe" required:"false"`
	MinSharpe     float64   `json:"min_sharpe" required:"false"`
	MaxSharpe     float64   `json:"max_sharpe" required:"false"`
	Sharpes       []float64 `json:"fold_sharpes" required:"false" doc:"A fold that never varies counts as 0."`
}

// Stats describe the record.
type Stats struct {
	Observations   int      `json:"observations"`
	PeriodsPerYear float64  `json:"periods_per_year"`
	FirstDate      *string  `json:"first_date"`
	LastDate       *string  `json:"last_date"`
	WinRate        float64  `json:"win_rate" doc:"From 0 to 100, as is every win rate: of trades if there are any, else of periods."`
	SharpeRaw      *float64 `json:"sharpe_raw"`
	SharpeAnnual   *float64 `json:"sharpe_annual"`
	Skew           *float64 `json:"skew"`
	Kurtosis       *float64 `json:"kurtosis" doc:"A normal distribution's is 3."`
	MaxDrawdown    float64  `json:"max_drawdown" doc:"Positive: a fraction for returns, money for trades."`
	*ReturnStats
	*TradeStats
}

// ReturnStats are absent for trades with no starting equity.
type ReturnStats struct {
	PositiveDays int      `json:"positive_days" required:"false"`
	NegativeDays int      `json:"negative_days" required:"false"`
	TotalReturn  float64  `json:"total_return" required:"false" doc:"Compounded, as a fraction."`
	MeanReturn   float64  `json:"mean_return" required:"false"`
	MinReturn    float64  `json:"min_return" required:"false"`
	MaxReturn    float64  `json:"max_return" required:"false"`
	CAGR         *float64 `json:"cagr" required:"false" doc:"Null for less than a year."`
}

// TradeStats are absent for a returns file.
type TradeStats struct {
	TotalTrades       int        `json:"total_trades" required:"false"`
	Wins              int        `json:"wins" required:"false"`
	Losses            int        `json:"losses" required:"false"`
	BuyCount          int        `json:"buy_count" required:"false"`
	SellCount         int        `json:"sell_count" required:"false"`
	DailyObservations int        `json:"daily_observations" required:"false" doc:"Idle days included."`
	Currency          string     `json:"currency,omitempty"`
	TotalPnL          op.Decimal `json:"total_pnl" required:"false" doc:"Net of fees."`
	AvgPnL            op.Decimal `json:"avg_pnl" required:"false"`
	ProfitFactor      *float64   `json:"profit_factor" required:"false" doc:"Null with no losses."`
	MaxDrawdownPct    *float64   `json:"max_drawdown_pct" required:"false" doc:"From 0 to 100. Null without starting_equity."`
	AvgHoldDays       *float64   `json:"avg_hold_days" required:"false"`
}
