package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// tolerance is relative. It allows for a processor that rounds a float's last digits another way.
const tolerance = 1e-12

// Answer compares two JSON replies to one question: every value of the old one must be in the new.
func Answer(question string, old, now []byte) ([]string, error) {
	var oldValue, newValue any
	if err := errors.Join(json.Unmarshal(old, &oldValue), json.Unmarshal(now, &newValue)); err != nil {
		return nil, err
	}
	var f findings
	f.value(question, oldValue, newValue)
	return f, nil
}

func (f *findings) value(where string, old, now any) {
	switch old := old.(type) {
	case map[string]any:
		object, _ := now.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(old)) {
			if kept, ok := object[name]; ok {
				f.value(where+"."+name, old[name], kept)
			} else {
				f.note(where+"."+name, "is gone")
			}
		}
	case []any:
		list, _ := now.([]any)
		if len(list) != len(old) {
			f.note(where, "had %d items and has %d", len(old), len(list))
			return
		}
		for i := range old {
			f.value(fmt.Sprintf("%s[%d]", where, i), old[i], list[i])
		}
	case float64:
		if number, ok := now.(float64); !ok || math.Abs(number-old) > tolerance*math.Abs(old) {
			f.note(where, "was %v and is %v", old, now)
		}
	default:
		if old != now {
			f.note(where, "was %v and is %v", old, now)
		}
	}
}
