package evolve

import (
	"time"

	"github.com/ballast-desk/ballast/domain/lab/backtest"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
)

// Status is where a hypothesis stands.
type Status string

// The statuses. None is still Surviving when a run has finished.
const (
	Surviving  Status = "survived_is"
	Graduated  Status = "graduated"
	Eliminated Status = "eliminated"
)

// Cause is the kind of reason for which a hypothesis was eliminated.
type Cause string

// The causes on the training bars.
const (
	TooFewTrades Cause = "too_few_trades"
	Unprofitable Cause = "unprofitable"
	Redundant    Cause = "redundant"
	Outranked    Cause = "outranked"
)

// The causes on the held-out bars.
const (
	HoldOutTooFewTrades Cause = "holdout_too_few_trades"
	HoldOutUnprofitable Cause = "holdout_unprofitable"
	HoldOutLuck         Cause = "holdout_within_luck"
	HoldOutDrift        Cause = "holdout_market_drift"
)

// Hypothesis is one trial: a pattern that was backtested, and what became of it.
type Hypothesis struct {
	ID          string          `json:"hypothesis_id" doc:"Unique within the run."`
	PatternName string          `json:"pattern_name"`
	Generation  int             `json:"generation" doc:"The generation that proposed it, from 1."`
	Status      Status          `json:"status" enum:"survived_is,graduated,eliminated"`
	Pattern     pattern.Pattern `json:"pattern"`

	Training backtest.Metrics  `json:"fitness_is"`
	HoldOut  *backtest.Metrics `json:"fitness_oos,omitempty" doc:"Only finalists meet the held-out bars."`
	// The deflated Sharpe ratios are those of finalists, and are probabilities.
	TrainingDSR *float64 `json:"deflated_sharpe_is,omitempty" doc:"Deflated for every trial of the run."`
	HoldOutDSR  *float64 `json:"deflated_sharpe_oos,omitempty" doc:"Deflated for the number of finalists. Graduating takes 0.95."`

	Cause  Cause  `json:"elimination_cause,omitempty"`
	Reason string `json:"elimination_reason,omitempty"`
}

// Generation says what has become of one generation's hypotheses so far.
type Generation struct {
	Number     int `json:"generation"`
	Hypotheses int `json:"hypotheses_count"`
	Graduated  int `json:"graduated_count"`
	Eliminated int `json:"eliminated_count"`
	Rejected   int `json:"rejected_count" doc:"Proposals that were invalid or already tried, and so were not backtested."`
	// Survivors and BestSharpe are of the whole run, as it stood when this generation ended.
	Survivors  int      `json:"survivors_count"`
	BestSharpe *float64 `json:"best_sharpe_is" doc:"The best survivor's, on the training bars, when this generation ended."`
}

// Period is one part of the history.
type Period struct {
	Start      time.Time        `json:"start" doc:"When its first bar opened."`
	End        time.Time        `json:"end" doc:"When its last bar closed."`
	Bars       int              `json:"bars_count"`
	BuyAndHold backtest.Metrics `json:"buy_and_hold"`
}

func periodOf(engine *backtest.Engine) Period {
	s := engine.Bars()
	return Period{Start: s.OpenTime(0), End: s.CloseTime(s.Len() - 1), Bars: s.Len(), BuyAndHold: engine.BuyAndHold()}
}

// Result is a run, finished or so far. No list in it is nil.
type Result struct {
	// Verdict is a sentence, which is blank until the run has finished.
	Verdict string
	// Trials were backtested on the training bars, and Finalists on the held-out bars too. Backtests is their sum.
	Trials, Finalists, Backtests int
	Tokens                       int64

	// DeflatedSharpe is the best trial's on the training bars, deflated for all of them.
	DeflatedSharpe *float64
	// Overfitting and OverfitLoss are the Probability and Loss of all the trials: see stats.Overfit.
	Overfitting, OverfitLoss *float64

	Training Period
	HoldOut  *Period

	Generations []Generation
	// Survivors and Graduated are best first. Graveyard has the finalists first, then the rest oldest first.
	Survivors, Graduated, Graveyard []Hypothesis
	// Errors say what the generator could not do, and why proposals were rejected.
	Errors []string
}
