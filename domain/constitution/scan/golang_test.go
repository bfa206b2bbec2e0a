package scan_test

// golangLiterals is written as hardLiterals explains.
var golangLiterals = []string{
	`"bad\"bad" + BAD + "\\" + BAD`,
	"`bad\\` + BAD",
	"`bad\n\"bad // ${bad}` + BAD",
	"'\"' + BAD + '\\'' + BAD + '`' + BAD",
	"\"//\" + BAD + \"/*\" + BAD + \"`\" + BAD",
	"/* bad /* ` */ BAD /**/ BAD /*/ bad */",
	"//go:generate bad \\\nBAD",
	"type T struct { BAD int `json:\"bad\"` }",
	`import BAD "example.com/bad"`,
	"x := »\"bad\nBAD",
	"x := »'b\nBAD",
	"x := »`bad\nbad",
	`BAD »/* bad`,
}
