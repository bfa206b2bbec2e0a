package ui

import (
	"context"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ballast-desk/ballast/console/format"
)

// Wording puts an operation's message, which is written for programs too, in the words of one page.
type Wording struct {
	zone *time.Location
	// names are the words for operations, and for arguments that have no field on the page.
	names map[string]string
	// labels are those of the fields drawn so far, by argument.
	labels map[string]string
	// unlabelled are the names that a message used before any field with that name was drawn.
	unlabelled []string
}

// NewWording returns the wording of a page that shows its times in the zone. It only reads names.
func NewWording(zone *time.Location, names map[string]string) *Wording {
	return &Wording{zone: zone, names: names, labels: map[string]string{}}
}

type wordingKey struct{}

// Into returns a context in which components use the wording, and teach it their labels.
func (w *Wording) Into(ctx context.Context) context.Context {
	return context.WithValue(ctx, wordingKey{}, w)
}

func wordingOf(ctx context.Context) *Wording {
	if w, ok := ctx.Value(wordingKey{}).(*Wording); ok {
		return w
	}
	return NewWording(time.UTC, nil)
}

// Outdated reports whether a message named a field that was drawn after it, so that the page must be drawn again.
func (w *Wording) Outdated() bool {
	for _, name := range w.unlabelled {
		if w.labels[name] != "" {
			return true
		}
	}
	return false
}

// learn notes a field's label. A member of an object, such as trigger.regime, goes by its last name.
func (w *Wording) learn(field Field) {
	w.labels[field.Name[strings.LastIndex(field.Name, ".")+1:]] = field.Label
}

const (
	examplePrefix = "such as "
	// typedLayout is a time as a field takes it.
	typedLayout = "2006-01-02 15:04"
)

// messagePart matches a quotation, a time, or a word together with any address or file name that it is part of.
var messagePart = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|“[^”]*”|` +
	`(?:` + examplePrefix + `)?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)|\w+(?:[-.@/]\w+)*`)

// Say returns the message with each argument's name replaced by its field's label, each operation's name by
// its title, and each RFC 3339 time by the time in the page's zone. What is in quotes is the user's, and stays.
func Say(ctx context.Context, message string) string {
	w := wordingOf(ctx)
	return messagePart.ReplaceAllStringFunc(message, func(part string) string {
		stamp, isExample := strings.CutPrefix(part, examplePrefix)
		t, err := time.Parse(time.RFC3339, stamp)
		switch {
		case err != nil:
			return w.name(part)
		case isExample:
			return examplePrefix + t.Format(typedLayout)
		case t.Second() == 0:
			return format.Time(t, w.zone)
		default:
			return format.Second(t, w.zone)
		}
	})
}

func (w *Wording) name(word string) string {
	plain, known := w.names[word]
	switch {
	case !known:
		return word
	case w.labels[word] != "":
		return "“" + w.labels[word] + "”"
	}
	w.unlabelled = append(w.unlabelled, word)
	return plain
}

// Sentence is [Say] with a capital and a full stop.
func Sentence(ctx context.Context, message string) string {
	message = strings.TrimSuffix(Say(ctx, message), ".") + "."
	// A name such as pnl_r keeps its spelling.
	if firstWord, _, _ := strings.Cut(message, " "); strings.Contains(firstWord, "_") {
		return message
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:]
}
