package scan_test

// pineLiterals is written as hardLiterals explains.
var pineLiterals = []string{
	"//@version=6 bad\nBAD()",
	`plot(BAD, "bad", 'bad') // it's bad`,
	`s = "it's bad" + 'a "bad" one' + BAD`,
	`s = 'it\'s bad' + "\\" + BAD`,
	`s = "https://bad.example" + BAD`,
	`c = #ff0000, d = BAD`,
	`s = str.format("{0} {bad}", BAD)`,
	`alert("{{bad}}", BAD)`,
	`x = 1 /* BAD */ 2`,
	`s = "" + BAD + '' + BAD`,
	"s = \"bad\n  bad\n     bad\" + BAD",
	"f(\"bad\n    bad\", BAD)",
	"s = \"\"\"bad\n\"bad\"\nbad\"\"\" + BAD",
	"s = »\"bad\nBAD()",
	"if x\n    s = »'bad\n    BAD()",
	"s = »\"\"\"bad\nbad",
	"s = '''bad\nbad''' + BAD",
}
