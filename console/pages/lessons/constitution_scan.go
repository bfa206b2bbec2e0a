package lessons

import (
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/constitution"
)

// linesAround is how many lines are shown on each side of a finding.
const linesAround = 2

func showScan(v *web.Visit) error { return v.Render("Scan", scanPage(v, nil, nil)) }

func scanCode(v *web.Visit) error {
	in, err := web.Bind[constitution.ScanInput](v)
	if err != nil {
		return v.Refuse(err, showScan)
	}
	scanned, err := web.Call(v, constitution.ScanCode, in)
	if err != nil {
		return v.Refuse(err, showScan)
	}
	return v.Render("Scan", scanPage(v, &scanned, markFindings(in.Code, scanned)))
}

// codeLine is a line of scanned code.
type codeLine struct {
	number int
	runs   []codeRun
	// afterGap means that the line before it is not shown.
	afterGap bool
}

// codeRun is a part of a line that is all marked, or all plain.
type codeRun struct {
	text   string
	marked bool
}

// markFindings returns the lines near a finding. [bind] has made every line end in LF.
func markFindings(code string, scanned constitution.Scanned) []codeLine {
	marks := make([]bool, len(code)+1)
	for _, violation := range scanned.Violations {
		for i := range violation.Length {
			marks[violation.Offset+i] = true
		}
	}
	for _, problem := range scanned.Problems {
		marks[problem.Offset] = true
	}

	var all []codeLine
	var flagged []bool
	for text := range strings.Lines(code) {
		all = append(all, codeLine{number: len(all) + 1, runs: splitRuns(strings.TrimSuffix(text, "\n"), marks)})
		flagged = append(flagged, slices.Contains(marks[:len(text)], true))
		marks = marks[len(text):]
	}
	var shown []codeLine
	for i, line := range all {
		if slices.Contains(flagged[max(0, i-linesAround):min(len(all), i+linesAround+1)], true) {
			line.afterGap = len(shown) > 0 && shown[len(shown)-1].number != i
			shown = append(shown, line)
		}
	}
	return shown
}

// splitRuns cuts only between characters, each of which takes the mark of its first byte.
func splitRuns(text string, marks []bool) []codeRun {
	var runs []codeRun
	start := 0
	for i := range text {
		if marks[i] != marks[start] {
			runs, start = append(runs, codeRun{text[start:i], marks[start]}), i
		}
	}
	return append(runs, codeRun{text[start:], marks[start]})
}
