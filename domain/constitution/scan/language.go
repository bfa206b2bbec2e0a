package scan

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// Language names a lexer.
type Language string

// The languages that can be scanned.
const (
	Python     Language = "python"
	CSharp     Language = "csharp"
	MQL        Language = "mql"
	Pine       Language = "pine"
	JavaScript Language = "javascript"
	Go         Language = "go"
)

// Languages lists the languages that can be scanned.
func Languages() []Language {
	return []Language{Python, CSharp, MQL, Pine, JavaScript, Go}
}

var titles = map[Language]string{Python: "Python", CSharp: "C#", MQL: "MQL", Pine: "Pine", JavaScript: "JavaScript", Go: "Go"}

// Title is the language's name in a sentence.
func (l Language) Title() string { return titles[l] }

var lexers = map[Language]func(*lexer){
	Python:     lexPython,
	CSharp:     lexCSharp,
	MQL:        lexMQL,
	Pine:       lexPine,
	JavaScript: lexJavaScript,
	Go:         lexGo,
}

// TypeScript has JavaScript's literals. JSX does not, so it is left out.
var extensions = map[string]Language{
	".py": Python, ".pyi": Python, ".pyw": Python,
	".cs": CSharp, ".csx": CSharp,
	".mq4": MQL, ".mq5": MQL, ".mqh": MQL, ".mql": MQL,
	".pine": Pine, ".pinescript": Pine,
	".js": JavaScript, ".mjs": JavaScript, ".cjs": JavaScript,
	".ts": JavaScript, ".mts": JavaScript, ".cts": JavaScript,
	".go": Go,
}

// LanguageOf tells a file's language from its extension, in any case.
func LanguageOf(fileName string) (Language, error) {
	language, known := extensions[strings.ToLower(filepath.Ext(fileName))]
	if !known {
		return "", fmt.Errorf("cannot tell the language of %q from its extension: name one of %s", fileName, languageList())
	}
	return language, nil
}

// hallmarks are starts of lines that only one of the languages has.
var hallmarks = map[Language]*regexp.Regexp{
	Python:     lineStarting(`(async )?def \w+\(`, `from [\w.]+ import `, `import [\w.]+( as \w+)?\s*$`, `class \w+(\(.*\))?:\s*$`, `self\.\w[^;\n]*$`),
	CSharp:     lineStarting(`using [A-Z][\w.]*;`, `namespace \w+\.[\w.]+`, `public (override|(partial |sealed )?class) `),
	MQL:        lineStarting(`#property \w`, `#include <.+\.mqh>`, `#define \w+\(`, `(void|int) On(Tick|Init|Start)\(`),
	Pine:       lineStarting(`//@version=\d`),
	JavaScript: lineStarting(`(async )?function\*? \w+\(`, `import .+ from ['"]`, `export (default|const|class|function|async) `, `const .+ = require\(`),
	Go:         lineStarting(`package \w+\s*$`),
}

func lineStarting(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join(patterns, "|") + `)`)
}

// LanguageIn reports the language that is evident in code: the only one whose hallmarks its opening has.
// There is no default, since one language's comment is another's code, and a wrong one can hide a violation.
func LanguageIn(code string) (evident Language, ok bool) {
	// opening reaches past any licence, and keeps the regular expressions off a long file.
	const opening = 8 << 10
	code = code[textStart(code):min(len(code), opening)]
	for language, hallmark := range hallmarks {
		if hallmark.MatchString(code) {
			if ok {
				return "", false
			}
			evident, ok = language, true
		}
	}
	return evident, ok
}

func languageList() string {
	var names []string
	for _, language := range Languages() {
		names = append(names, string(language))
	}
	return strings.Join(names, ", ")
}
