package lexicon

import (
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
