package main

import (
	"fmt"
	"strings"
)

// noTarget marks a figure that is only reported.
const noTarget = 0

// report prints Markdown and remembers the targets that were missed.
type report struct{ missed []string }

func (r *report) table(headings ...string) {
	fmt.Println()
	r.row(headings...)
	fmt.Println(strings.Repeat("|---", len(headings)) + "|")
}

func (*report) row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

// atMost holds a figure to its target, and returns the cell that shows both.
func (r *report) atMost(what string, figure, target float64, unit string) string {
	switch {
	case target == noTarget:
		return fmt.Sprintf("%.1f %s", figure, unit)
	case figure <= target:
		return fmt.Sprintf("%.1f %s (target %g)", figure, unit, target)
	default:
		r.missed = append(r.missed, fmt.Sprintf("%s is %.2f %s, over %g", what, figure, unit, target))
		return fmt.Sprintf("%.1f %s (target %g, MISSED)", figure, unit, target)
	}
}

// noLessThan is [report.atMost] for a figure that must reach its target.
func (r *report) noLessThan(what string, figure, target float64, unit string) string {
	if figure >= target {
		return fmt.Sprintf("%.1f %s (target %g)", figure, unit, target)
	}
	r.missed = append(r.missed, fmt.Sprintf("%s is %.2f %s, under %g", what, figure, unit, target))
	return fmt.Sprintf("%.1f %s (target %g, MISSED)", figure, unit, target)
}

func ms(figure float64) string { return fmt.Sprintf("%.2f ms", figure) }
