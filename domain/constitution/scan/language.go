package scan

import (
	"fmt"
	"path/filepath"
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

// Languages lists the languages that can be scanned, the default first.
func Languages() []Language {
	return []Language{Python, CSharp, MQL, Pine, JavaScript, Go}
}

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

func languageList() string {
	var names []string
	for _, language := range Languages() {
		names = append(names, string(language))
	}
	return strings.Join(names, ", ")
}
