package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/op"
)

// Reader finds the bars in a file. A failure is coded and fit to show.
type Reader interface {
	ReadBars(ctx context.Context, content []byte, hints Hints) (*File, error)
}

// Hints is what is known of a file from outside it.
type Hints struct {
	imports.Spelling
	// Symbol, if set, chooses among the rows of a file that has several.
	Symbol   string
	Filename string
	// AtClose says that a row's time is when its bar closed.
	AtClose bool
	// BookZone is that of times of day for which neither the file nor the caller names one.
	BookZone *time.Location
}

// File is a file's rows as they were written: in any order, and not yet checked.
type File struct {
	// Symbol is blank unless the file or its name gives one.
	Symbol   string
	Rows     []Row
	Skipped  []Skipped
	Warnings []string
}

// Row is a bar and where it stood.
type Row struct {
	bars.Bar
	Part string
	Line int
}

// Skipped is a row that gave no bar, or a run of them.
type Skipped struct {
	Part string `json:"part,omitempty" doc:"The sheet or archive member, if the file has several."`
	imports.Skipped
}

// Skip leaves a row out.
func (f *File) Skip(part string, line int, reason string) {
	f.Skipped = append(f.Skipped, Skipped{part, imports.Skipped{Line: line, Reason: reason}})
}

// Warn adds a warning, unless it is there.
func (f *File) Warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(f.Warnings, warning) {
		f.Warnings = append(f.Warnings, warning)
	}
}

// drop skips the rows for which there is a reason, and counts them.
func (f *File) drop(reasonFor func(Row) string) int {
	before := len(f.Rows)
	kept := f.Rows[:0]
	for _, row := range f.Rows {
		if reason := reasonFor(row); reason != "" {
			f.Skip(row.Part, row.Line, reason)
		} else {
			kept = append(kept, row)
		}
	}
	f.Rows = kept
	return before - len(kept)
}

// maxListed bounds a list in a reply. Its count is always whole.
const maxListed = 1000

// skippedRuns is in the file's order, and joins neighbours that have one reason.
func (f *File) skippedRuns() []Skipped {
	slices.SortFunc(f.Skipped, func(a, b Skipped) int { return cmp.Or(cmp.Compare(a.Part, b.Part), a.Line-b.Line) })
	var runs []Skipped
	for _, next := range f.Skipped {
		if n := len(runs); n > 0 {
			if run := &runs[n-1]; run.Part == next.Part && run.Reason == next.Reason && max(run.Line, run.LastLine)+1 == next.Line {
				run.LastLine = next.Line
				continue
			}
		}
		if len(runs) == maxListed {
			break
		}
		runs = append(runs, next)
	}
	return runs
}

func (s Skipped) String() string {
	place := fmt.Sprintf("line %d", s.Line)
	if s.LastLine > 0 {
		place = fmt.Sprintf("lines %d to %d", s.Line, s.LastLine)
	}
	if s.Part != "" {
		place += " of " + s.Part
	}
	return place + ": " + s.Reason
}

// refuse says what is wrong with the file. The format continues "file".
func refuse(format string, args ...any) error { return op.Invalid("file", format, args...) }
