package ui

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/ballast-desk/ballast/console/format"
)

// The hidden fields of every POST. No operation's argument starts with an underscore.
const (
	CSRFField  = "_csrf"
	NonceField = "_nonce"
)

// Form is what a form's fields show. Its methods are the components.
type Form struct {
	Action string
	CSRF   string
	Values url.Values
	// Problem is why these values were refused, or nil.
	Problem *Problem

	id string
}

// Problem is a refusal. The field that it names shows it; if none does, the page must.
type Problem struct {
	Field, Message string
	Shown          bool
}

// Field describes one input. Its name is the operation's argument.
type Field struct {
	Name, Label, Hint, Placeholder string
	// Type is the input's type; the default is text, which suits exact numbers too.
	Type         string
	Autocomplete string
	Required     bool
	// Suggestions are offered as a line is typed in. Anything else may be typed too.
	Suggestions []string
	// Double takes two columns, and Full the form's whole width.
	Double, Full bool
}

// Option is one choice.
type Option struct {
	Value, Label, Hint string
}

// Options are choices that are labelled by their own values.
func Options[S ~string](values ...S) []Option {
	options := make([]Option, len(values))
	for i, value := range values {
		options[i] = Option{Value: string(value), Label: format.Words(value)}
	}
	return options
}

// OrAny puts the choice of none first.
func OrAny(label string, options []Option) []Option {
	return append([]Option{{Label: label}}, options...)
}

// Refused reports whether this form was sent and refused.
func (f *Form) Refused() bool { return f.Problem != nil }

// Uses reports whether any of the fields has a value or the problem, so that it must not be folded away.
func (f *Form) Uses(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f.Values.Get(name) != "" || f.atFault(name) })
}

// idOf is unique on the page, even when a table has the same form in each row.
func (f *Form) idOf(name string) string {
	if f.id == "" {
		f.id = "f" + rand.Text()[:8]
	}
	return f.id + "-" + name
}

func (f *Form) atFault(name string) bool {
	if f.Problem == nil {
		return false
	}
	argument, _, _ := strings.Cut(f.Problem.Field, "[")
	return argument == name
}

// takeProblem returns the problem in the label's words, and notes that it was shown.
func (f *Form) takeProblem(ctx context.Context, field Field) string {
	f.Problem.Shown = true
	if rest, ok := strings.CutPrefix(f.Problem.Message, f.Problem.Field+" "); ok {
		return field.Label + " " + Say(ctx, rest)
	}
	return Say(ctx, f.Problem.Message)
}

func (f *Form) attributes(field Field) templ.Attributes {
	attributes := templ.Attributes{
		"id": f.idOf(field.Name), "name": field.Name, "required": field.Required,
		"autocomplete": cmp.Or(field.Autocomplete, "off"),
	}
	if field.Placeholder != "" {
		attributes["placeholder"] = field.Placeholder
	}
	if f.atFault(field.Name) {
		attributes["aria-invalid"], attributes["autofocus"] = "true", true
	}
	if f.atFault(field.Name) || field.Hint != "" {
		attributes["aria-describedby"] = f.idOf(field.Name) + "-note"
	}
	return attributes
}

func (f *Form) chosen(name, value string) bool {
	return slices.ContainsFunc(f.Values[name], func(sent string) bool { return strings.EqualFold(sent, value) })
}
