package market

import (
	"time"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// slack is how far neighbours may be from a timeframe apart: a change of clocks moves a day by an hour, and a holiday moves a week by a day.
func slack(timeframe bars.Timeframe) time.Duration { return timeframe.Duration() / 6 }

// spacing is how the steps between a file's rows compare with a timeframe.
type spacing struct {
	steps, equal, closer int
	// longestRun is the most consecutive steps that are shorter than the timeframe, and crowded is the row at the end of that run.
	longestRun int
	crowded    Row
}

func spacingOf(rows []Row, timeframe bars.Timeframe) spacing {
	s := spacing{steps: len(rows) - 1}
	least, most := timeframe.Duration()-slack(timeframe), timeframe.Duration()+slack(timeframe)
	run := 0
	for i := 1; i < len(rows); i++ {
		step := rows[i].Time.Sub(rows[i-1].Time)
		if step < least {
			s.closer++
			if run++; run > s.longestRun {
				s.longestRun, s.crowded = run, rows[i]
			}
			continue
		}
		run = 0
		if step <= most {
			s.equal++
		}
	}
	return s
}

// fits allows a thin market, in which only one step in ten is a single bar, and a session that starts with a short bar.
func (s spacing) fits() bool {
	return s.equal*10 >= s.steps && s.closer*4 <= s.steps && s.longestRun <= 2
}

// timeframe checks the given timeframe against the rows, which are in order, or infers it if it is blank.
func (f *File) timeframe(given bars.Timeframe) (bars.Timeframe, error) {
	// So few bars may well have a gap after each.
	const tooFewToTell = 3
	var inferred bars.Timeframe
	var best spacing
	for _, candidate := range bars.Timeframes() {
		if s := spacingOf(f.Rows, candidate); s.equal > best.equal {
			inferred, best = candidate, s
		}
	}
	timeframe, found := inferred, best
	if given != "" && given != inferred {
		timeframe, found = given, spacingOf(f.Rows, given)
	}
	switch {
	case timeframe != "" && found.fits():
	case given != "" && best.equal == 0 && found.closer == 0 && len(f.Rows) <= tooFewToTell:
	case len(f.Rows) == 1:
		return "", op.Invalid("timeframe", "is needed for a file of one bar")
	case inferred != "" && best.fits():
		return "", op.Invalid("timeframe", "is %s, but the file's bars are %s apart: give %[2]s, or leave it out", given, inferred)
	case best.equal*2 > best.steps:
		return "", refuse("mixes %s bars with closer ones, as on line %d: send one timeframe at a time", inferred, best.crowded.Line)
	default:
		return "", refuse("has bars that are mostly %s apart, and the timeframes are %v", commonestStep(f.Rows), bars.Timeframes())
	}
	if found.closer > 0 {
		f.Warn("Less than %s lies between %s and the one before, as on line %d.", timeframe, op.Plural(found.closer, "bar"), found.crowded.Line)
	}
	return timeframe, nil
}

func commonestStep(rows []Row) (commonest time.Duration) {
	counts := map[time.Duration]int{}
	for i := 1; i < len(rows); i++ {
		step := rows[i].Time.Sub(rows[i-1].Time)
		if counts[step]++; counts[step] > counts[commonest] {
			commonest = step
		}
	}
	return commonest
}
