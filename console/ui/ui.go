// Package ui is the console's one set of components. A page composes these and
// has no table, field or number format of its own.
//
// Besides the components, pages may use these classes of the style sheet:
// stack (a column), row (a line that wraps), split (a main and a side column),
// muted, mono and prose (a user's text, with its line breaks); and on a table's
// cell num (aligned right), wide (left out on a phone), wrap, name (room beside a sentence) and actions.
// A small line in a cell with the class narrow shows only on a phone,
// and one with the class clamp is cut after two lines.
package ui

// Tone is the meaning that a colour carries. Text always says it too.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Info    Tone = "info"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Style is a button's weight.
type Style string

// The styles. A view has one Primary button at most.
const (
	Primary Style = "primary"
	Plain   Style = "plain"
	Quiet   Style = "quiet"
	Danger  Style = "danger"
)

// Column heads a table's column. Its cells take the same classes.
type Column struct {
	title, class string
}

// Col is a column of text.
func Col(title string) Column { return Column{title: title} }

// Num is a column of figures, whose cells have the class num.
func Num(title string) Column { return Column{title: title, class: "num"} }

// Actions is a last column of buttons, whose cells have the class actions.
func Actions() Column { return Column{class: "actions"} }

// Wide leaves the column out on a phone. Its cells have the class wide.
func (c Column) Wide() Column { return Column{title: c.title, class: c.class + " wide"} }

// Link is a labelled address, as in a row of tabs.
type Link struct {
	Title, URL string
	Current    bool
}

func signClass(negative, positive bool) string {
	switch {
	case negative:
		return "loss"
	case positive:
		return "gain"
	default:
		return ""
	}
}

// shorten keeps both ends of a long id: ids made together share their start.
func shorten(id string) string {
	const head, tail = 12, 8
	runes := []rune(id)
	if len(runes) <= head+tail+4 {
		return id
	}
	return string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
}
