// Package diagnosis finds what went wrong in a backtest's report, as a person
// or a tool wrote it: a high drawdown, a high zero rate and a negative return.
// A lesson is never deleted, so a figure whose meaning is in doubt is passed
// over. docs/reference/constitution.md has the rules.
package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Kind is what a finding is about.
type Kind string

// The kinds of finding, in the order that Read gives them.
const (
	Drawdown       Kind = "drawdown"
	ZeroRate       Kind = "zero_rate" // the share of positions that ended worthless
	NegativeReturn Kind = "negative_return"
)

// Severity is spelled as a lesson's is.
type Severity string

// The severities that a finding can have.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
)

// The thresholds are fractions, and a figure that equals one has reached it.
const (
	HighDrawdown     = 0.40 // takes a gain of two thirds to recover
	CriticalDrawdown = 0.50 // the account must double to recover
	HighZeroRate     = 0.50 // a total loss is the usual outcome
	CriticalZeroRate = 0.80 // each survivor must return fivefold to break even
	HighLoss         = 0.20 // the customary mark of a bear market
	CriticalLoss     = CriticalDrawdown
)

// Finding is one thing that a report shows to have gone wrong.
type Finding struct {
	Kind Kind
	// Value is a fraction: positive for a drawdown or a zero rate, negative for
	// a return. It is 0 for a loss that the report gives only as an amount.
	Value    float64
	Severity Severity
	Quote    string // the line as written, below its heading if a table's column gave the label
}

// Description says what was found, such as "Drawdown of 62.5%".
func (f Finding) Description() string {
	const digits = 1e4 // of a percent, which hides binary rounding and nothing else
	percent := strconv.FormatFloat(math.Round(f.Value*100*digits)/digits, 'f', -1, 64)
	switch {
	case f.Kind == Drawdown:
		return fmt.Sprintf("Drawdown of %s%%", percent)
	case f.Kind == ZeroRate:
		return fmt.Sprintf("%s%% of positions ended worthless", percent)
	case f.Value == 0:
		return "Negative return"
	}
	return fmt.Sprintf("Negative return of %s%%", percent)
}

// Read gives at most one finding of each kind, and none for a healthy report.
// Its time is linear in the report.
func Read(report string) []Finding {
	readings := readLines(splitLines(report))
	var findings []Finding
	if r, found := largest(readings[Drawdown]); found && r.value >= HighDrawdown {
		findings = append(findings, r.finding(Drawdown, criticalFrom(CriticalDrawdown, r.value)))
	}
	if r, found := largest(readings[ZeroRate]); found && r.value >= HighZeroRate {
		findings = append(findings, r.finding(ZeroRate, criticalFrom(CriticalZeroRate, r.value)))
	}
	if r, found := loss(readings[NegativeReturn]); found {
		if r.amount {
			r.value = 0
		}
		severity := Medium
		if -r.value >= HighLoss {
			severity = criticalFrom(CriticalLoss, -r.value)
		}
		findings = append(findings, r.finding(NegativeReturn, severity))
	}
	return findings
}

func criticalFrom(threshold, value float64) Severity {
	if value >= threshold {
		return Critical
	}
	return High
}

// reading is a figure that the report gives for the strategy, good or bad.
type reading struct {
	value  float64
	amount bool // value is not a fraction, and only its sign is known
	extent extent
	depth  int // how many braces surround it
	source source
}

// extent is how much of the run a return speaks for.
type extent int

const (
	onePart   extent = iota // one year, or one row of several
	uncertain               // "hedge return"
	perYear
	unstated
	wholeRun
)

func (r reading) finding(kind Kind, severity Severity) Finding {
	return Finding{Kind: kind, Value: r.value, Severity: severity, Quote: r.source.quote()}
}

func byValue(a, b reading) int { return cmp.Compare(a.value, b.value) }

// byAuthority puts a summary's figure above a nested one, and a total above a part.
func byAuthority(a, b reading) int {
	return cmp.Or(cmp.Compare(b.depth, a.depth), cmp.Compare(a.extent, b.extent))
}

func largest(readings []reading) (reading, bool) {
	if len(readings) == 0 {
		return reading{}, false
	}
	return slices.MaxFunc(readings, byValue), true
}

// loss is the run's return, if that is negative. An amount gives way to a
// fraction that agrees with it.
func loss(returns []reading) (reading, bool) {
	overall, found := overallReturn(returns)
	if !found || overall.value >= 0 {
		return reading{}, false
	}
	fractions := slices.DeleteFunc(slices.Clone(returns), func(r reading) bool {
		return r.amount || r.extent == onePart && overall.extent != onePart
	})
	if fraction, found := overallReturn(fractions); found && fraction.value < 0 {
		return fraction, true
	}
	return overall, true
}

// overallReturn is the worst of the returns with the most authority. If those each cover only a part of the run, it is the best of
// them, since the run certainly lost only if every part did.
func overallReturn(returns []reading) (reading, bool) {
	if len(returns) == 0 {
		return reading{}, false
	}
	top := slices.MaxFunc(returns, byAuthority)
	peers := slices.DeleteFunc(slices.Clone(returns), func(r reading) bool { return byAuthority(r, top) != 0 })
	if top.extent == onePart {
		return slices.MaxFunc(peers, byValue), true
	}
	return slices.MinFunc(peers, byValue), true
}
