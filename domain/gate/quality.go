package gate

import "github.com/ballast-desk/ballast/domain/gate/edge"

// The range of a factor and the thresholds of the score are those of tradememory-protocol.
const (
	noEvidence, maxFactor = 1.0, 2.0
	goFrom, cautionFrom   = 5, 3
)

const (
	// processStep is what each good or bad habit adds to the process factor, or takes from it.
	processStep = 0.5
	// After chasingLosses in a row, an advised size of over chasingTimes the usual looks like an attempt to win them back.
	chasingLosses, chasingTimes = 2, 1.5
)

// quality is the verdict on a proposal. It has every finding of legitimacy, so it is never the higher of the two.
type quality struct {
	Verdict
	legitimacy legitimacy

	sizing sizing
	// inRegime is the strategy's edge in the regime, over all its symbols.
	inRegime edge.Estimate
	conduct  conduct

	regime, size, process, risk, history float64
	score                                float64
}

// conduct is what the process factor looks at.
type conduct struct{ practised, described, cutsWinners, chases bool }

func (j judge) quality(p Proposal) quality {
	q := quality{legitimacy: j.legitimacy(p.Setup), regime: noEvidence, process: noEvidence, risk: noEvidence}
	q.Verdict = q.legitimacy.Verdict
	q.sizing = j.sizing(p, q.Verdict)
	q.size = round(q.sizing.score())
	q.conduct = conduct{
		practised:   knowsSide(q.Experience, p.side()),
		described:   p.Described || p.Regime != "" && !p.regimeDerived,
		cutsWinners: j.state.Holds.CutsWinnersEarly(),
		chases:      j.state.ConsecutiveLosses >= chasingLosses && q.sizing.times*max(q.Tier.Multiplier(), Reduced.Multiplier()) > chasingTimes,
	}

	// Only live trades can raise this factor above noEvidence. Paper and backtest trades can still lower it.
	source, estimate, ceiling := j.record.live, q.Live, maxFactor
	if q.simulated() {
		source, estimate, ceiling = j.record.withSimulated, q.WithSimulated, noEvidence
	}
	if regime := j.cell(Setup{Strategy: p.Strategy, Regime: p.Regime}); p.Regime != "" && source.Experience(regime).Regime.Trades > 0 {
		q.inRegime = source.Assess(regime, edge.Either, j.now)
		q.regime = round(min(ceiling, maxFactor*q.inRegime.Positive()))
	}
	if !q.conduct.practised {
		ceiling = noEvidence
	}
	q.history = round(min(ceiling, maxFactor*estimate.Positive()))
	if q.Live.Trades >= tradesToKnow {
		q.process = q.conduct.score()
	}
	if left := j.drawdownState(); j.state.Trades > 0 || left < 1 {
		q.risk = round(maxFactor * left * j.streakState())
	}
	q.score = round(q.regime + q.size + q.process + q.risk + q.history)

	if finding, limits := q.sizing.finding(q.Findings[0]); limits {
		q.add(finding)
	}
	switch {
	case q.score < cautionFrom && q.Tier != Skip && q.mayBeStopped():
		q.add(PoorQuality)
	case q.score < goFrom && q.Tier == Full:
		q.add(LowQuality)
	}
	return q
}

// mayBeStopped is false for a strategy that is still building its record, or rebuilding it with paper or backtest trades.
func (q quality) mayBeStopped() bool {
	return q.Findings[0] != FewTrades && q.Findings[0] != SimulatedGains
}

func (c conduct) score() float64 {
	score := noEvidence - processStep
	if c.practised {
		score = noEvidence + processStep
	}
	if c.described {
		score += processStep
	}
	if c.cutsWinners {
		score -= processStep
	}
	if c.chases {
		score -= processStep
	}
	return max(0, score)
}
