package lexicon

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func subjectsOf(text string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(Terms(text))), func(term string) bool { return term[0] != '#' })
}

func TestEveryTermOfTheThesaurusFindsItsSubject(t *testing.T) {
	_, subjects, _ := strings.Cut(marketsFile, "[conditions]")
	assert.Len(t, Subjects(), strings.Count(subjects, ": "))
	wider := 0
	for _, s := range Subjects() {
		if s.Wider != nil {
			wider++
		}
		for _, term := range s.Terms {
			assert.Contains(t, subjectsOf(term), s.key, term)
			if strings.Contains(term, " ") {
				assert.Greater(t, len(split(term)), 1, "without its stop words, %q is one word", term)
			}
		}
	}
	assert.Equal(t, strings.Count(marketsFile, " < ")-1, wider, "a wider subject is misspelt, or comes too late")
}

func TestATermIsReadWholeAndNotAcrossPunctuation(t *testing.T) {
	for text, want := range map[string][]string{
		"Non-Farm Payrolls":      {"#economic data", "#employment", "#nfp"},
		"a gamma squeeze":        {"#squeeze"},
		"the wall was fake":      {"#spoofing"},
		"risk-off":               {"#risk off"},
		"little risk. Off early": {},
		"I earned it":            {},
		"非农数据":                   {"#economic data", "#employment", "#nfp"},
	} {
		assert.ElementsMatch(t, want, subjectsOf(text), text)
	}
}

func TestEveryDescriptionFindsItsSubject(t *testing.T) {
	named := map[string]string{}
	for line := range strings.Lines(descriptionsFile) {
		name, words, _ := strings.Cut(strings.TrimSpace(line), ": ")
		left, right, isDescription := strings.Cut(words, " + ")
		if named[name] = words; !isDescription || line[0] == '#' {
			continue
		}
		plain := func(word string) string {
			return strings.Fields(cmp.Or(map[bool]string{true: named[word]}[word[0] == '@'], word))[0]
		}
		for _, a := range strings.Fields(left) {
			for _, b := range strings.Fields(right) {
				assert.Contains(t, subjectsOf(plain(b)+" x y "+plain(a)), "#"+name, "%s + %s", a, b)
			}
		}
	}
}

func TestADescriptionNeedsBothHalvesInOneClause(t *testing.T) {
	assert.Contains(t, subjectsOf("It fell 4.5% in seconds"), "#flash crash")
	assert.NotContains(t, subjectsOf("It fell, and I was out in seconds"), "#flash crash")
	assert.NotContains(t, subjectsOf("It fell and then it dropped"), "#flash crash")
}

func TestEverydayWordsDescribeNothing(t *testing.T) {
	for text := range strings.SplitSeq(`second attempt fell short, stop moved to breakeven, closed near my stop, bought the top of the range, exchange volume down,
		index futures added a point, broke the high as per plan, stock paused at VWAP, opened a long on the higher low, on the wrong side, last month's range,
		three red days in a row, buyers bid it up, prices accelerate, lower win rate, large bids absorbing`, ",") {
		eachMention(split(text), func(_, to int, subjects []*Subject) { assert.NotZero(t, to, "%s: %s", text, subjects[0].key) })
	}
}
