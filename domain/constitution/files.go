package constitution

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/constitution/scan"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxEntries keeps an import's one event well inside the line that a bundle's verifier reads.
const maxEntries = 10_000

// maxValues leaves each of that many lessons room for twice the keys that are read.
const maxValues = 25 * maxEntries

// lessonEntry is one element of lessons.json.
type lessonEntry struct {
	Strategy    string   `json:"strategy"`
	Category    string   `json:"category" maxLength:"64"`
	Description string   `json:"description" maxLength:"4000"`
	Evidence    string   `json:"evidence,omitempty" maxLength:"4000"`
	Severity    Severity `json:"severity,omitempty" enum:"critical,high,medium,low"`
}

var lessonKeys = []string{"strategy", "category", "description", "evidence", "severity"}

// readLessons returns every lesson of a file or none, and says what it passed over or assumed.
func readLessons(file op.Upload, encoding string) (drafts []Draft, warnings []string, err error) {
	elements, err := readArray(file, encoding, `[{"strategy": "…", "category": "…", "description": "…", "evidence": "…", "severity": "high"}]`)
	if err != nil {
		return nil, nil, err
	}
	unknown, unrated := map[string]bool{}, 0
	for _, element := range elements {
		entry, err := readLesson(element.value, unknown)
		if err != nil {
			return nil, nil, element.refuse(err)
		}
		if entry.Severity == "" {
			entry.Severity = Medium
			unrated++
		}
		drafts = append(drafts, Draft{
			Strategy: entry.Strategy, Category: entry.Category, Description: entry.Description, Evidence: entry.Evidence,
			Severity: entry.Severity, Origin: Origin{Source: FromImport},
		})
	}
	if len(unknown) > 0 {
		warnings = append(warnings, "These keys were passed over: "+op.Clip(strings.Join(slices.Sorted(maps.Keys(unknown)), ", "), maxSummary)+".")
	}
	if unrated > 0 {
		warnings = append(warnings, "The severity medium was given to "+op.Plural(unrated, "lesson")+" with none.")
	}
	return drafts, warnings, nil
}

// readLesson takes keys in any letter case, and notes in unknown those that it does not know.
func readLesson(value json.RawMessage, unknown map[string]bool) (lessonEntry, error) {
	var members op.Args
	if err := op.CheckShape(value, op.MaxCallValues); err != nil {
		return lessonEntry{}, err
	}
	if json.Unmarshal(value, &members) != nil {
		return lessonEntry{}, errors.New("a lesson is an object with the keys " + strings.Join(lessonKeys, ", "))
	}
	known := op.Args{}
	for name, member := range members {
		key := fold(name)
		switch {
		case !slices.Contains(lessonKeys, key):
			unknown[name] = true
		case known[key] != nil:
			return lessonEntry{}, fmt.Errorf("%s is given twice", key)
		default:
			known[key] = member
		}
	}
	entry, err := op.Bind[lessonEntry](known)
	if err != nil {
		return lessonEntry{}, err
	}
	return entry, op.Validate(&entry)
}

// banEntry is one element of bans.json, with its canonical form.
type banEntry struct{ pattern, key string }

// readBans returns every ban of a file or none.
func readBans(file op.Upload, encoding string) ([]banEntry, error) {
	elements, err := readArray(file, encoding, `["SetHoldings", "martingale"]`)
	if err != nil {
		return nil, err
	}
	entries := make([]banEntry, len(elements))
	for i, element := range elements {
		entry := &entries[i]
		if json.Unmarshal(element.value, &entry.pattern) != nil {
			return nil, element.refuse(errors.New("a ban is a string"))
		}
		if entry.key, err = scan.Normalize(entry.pattern); err != nil {
			return nil, element.refuse(fmt.Errorf("%q: %w", op.Clip(entry.pattern, maxSummary), err))
		}
	}
	return entries, nil
}

// element is one value of a file's array.
type element struct {
	value        json.RawMessage
	number, line int
}

func (e element) refuse(cause error) error {
	return op.Invalid("file", "was not imported: entry %d, on line %d: %v", e.number, e.line, cause)
}

func readArray(file op.Upload, encoding, example string) ([]element, error) {
	decoded, err := scan.Decode(file, encoding)
	if err != nil {
		question := op.Question{Parameter: "encoding", Text: "Which encoding is the file in?"}
		return nil, &op.Error{Code: op.InvalidArgument, Field: "encoding", Message: err.Error(), Questions: []op.Question{question}}
	}
	text := []byte(decoded)
	if err := op.CheckShape(text, maxValues); err != nil {
		return nil, op.Invalid("file", "was not imported: %v", err)
	}
	var values []json.RawMessage
	err = json.Unmarshal(text, &values)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, op.Invalid("file", "is not valid JSON: on line %d, %v", 1+lineBreaks(text[:max(0, syntax.Offset-1)]), syntax)
	} else if err != nil || values == nil {
		return nil, op.Invalid("file", "must be a JSON array, as in %s", example)
	}
	if len(values) > maxEntries {
		return nil, op.Invalid("file", "may hold %d entries, and has %d: send it in parts", maxEntries, len(values))
	}

	elements := make([]element, len(values))
	rest, line := text[bytes.IndexByte(text, '[')+1:], 1
	line += lineBreaks(text[:len(text)-len(rest)])
	for i, value := range values {
		// Only a comma and spaces lie between values, so the first match is the value itself.
		gap, after, _ := bytes.Cut(rest, value)
		line += lineBreaks(gap)
		elements[i] = element{value: value, number: i + 1, line: line}
		rest, line = after, line+lineBreaks(value)
	}
	return elements, nil
}

func lineBreaks(text []byte) int { return bytes.Count(text, []byte("\n")) }
