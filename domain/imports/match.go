package imports

import "strings"

// A key is its content's hash, then "@account#serial" if the row has either mark, then "-2", "-3" and so on for repeats.
const (
	accountMark, serialMark, repeatMark = "@", "#", "-"
	// anyMark stands for every value of a mark in a lookup. No hash is spelled so.
	anyMark = "*"
)

// keyParts are a key without its repeat count.
type keyParts struct{ content, account, serial string }

func partsOf(key string) (parts keyParts) {
	key, _, _ = strings.Cut(key, repeatMark)
	parts.content, key, _ = strings.Cut(key, accountMark)
	parts.account, parts.serial, _ = strings.Cut(key, serialMark)
	return parts
}

// ContentOf is the prefix that a key shares with every key that [Match] could pair it with.
func ContentOf(key string) string { return partsOf(key).content }

// HaveOtherSerials reports whether the rows of two keys are told apart by a column of ids.
func HaveOtherSerials(a, b string) bool {
	first, second := partsOf(a).serial, partsOf(b).serial
	return first != "" && second != "" && first != second
}

// Match gives, for each key of a file, the index of the stored key that is the same row, or -1 if the row is new.
// Equal keys match first. The rest match if their content is equal and no mark that both have differs,
// since one export may have an id or account column that another lacks. A stored key matches at most one row.
func Match(keys, stored []string) []int {
	free := make(map[string]int, len(stored))
	for i, key := range stored {
		free[key] = i
	}
	matches, wanted := make([]int, len(keys)), map[string]bool{}
	for i, key := range keys {
		matches[i] = -1
		if at, ok := free[key]; ok {
			matches[i] = at
			delete(free, key)
		} else if len(free) > 0 {
			wanted[ContentOf(key)] = true
		}
	}

	candidates := map[keyParts][]int{}
	for i, key := range stored {
		if _, ok := free[key]; ok && wanted[ContentOf(key)] {
			has := partsOf(key)
			for _, account := range []string{has.account, anyMark} {
				for _, serial := range []string{has.serial, anyMark} {
					lookup := keyParts{has.content, account, serial}
					candidates[lookup] = append(candidates[lookup], i)
				}
			}
		}
	}
	take := func(has keyParts) int {
		for _, account := range agreeing(has.account) {
			for _, serial := range agreeing(has.serial) {
				lookup := keyParts{has.content, account, serial}
				for len(candidates[lookup]) > 0 {
					at := candidates[lookup][0]
					candidates[lookup] = candidates[lookup][1:]
					if _, ok := free[stored[at]]; ok {
						delete(free, stored[at])
						return at
					}
				}
			}
		}
		return -1
	}
	for i, key := range keys {
		if matches[i] < 0 && len(candidates) > 0 {
			matches[i] = take(partsOf(key))
		}
	}
	return matches
}

// agreeing lists the stored values that match a row's account or serial, the best match first. A blank on either side matches anything.
func agreeing(mark string) []string {
	if mark == "" {
		return []string{anyMark}
	}
	return []string{mark, ""}
}
