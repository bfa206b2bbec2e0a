package scan_test

// mqlLiterals is written as hardLiterals explains.
var mqlLiterals = []string{
	`Print("bad\"bad", BAD);`,
	`Print("C:\\", BAD, "//", BAD);`,
	`ushort q = '"'; BAD; q = '\''; BAD;`,
	`color c = C'0xbad,0,0'; BAD;`,
	`datetime d = D'2020.01.01 12:30:27', e = D''; BAD;`,
	"/* bad\n it's bad */ BAD // bad",
	`#define BUY(x) BAD(x, "bad") // bad`,
	"#define BUY(x) \\\n  BAD(x); /* bad */ \\\n  BAD(#x)",
	`#  define BAD 1`,
	"#ifdef BAD\nBAD\n#else\nBAD\n#endif",
	"#property copyright \"bad's\"\n#property link \"https://bad.example\"\nBAD",
	"#property indicator_color1 C'1,2,3'\n#property BAD",
	`#include <Trade\BAD.mqh> // bad`,
	"#include <Bob's//BAD.mqh>\nBAD",
	"#include \"..\\bad\\bad's.mqh\"\nBAD",
	"#import \"bad.dll\"\nint BAD(int);\n#import",
	"#resource \"\\\\Images\\\\bad.bmp\"\nBAD",
	"input int Period = 1; // bad\nCTrade::BAD();",
	"Print(»\"bad);\nBAD",
	"d = D»'2020.01.01;\nBAD",
	"#include »\"bad.mqh\nBAD",
	`BAD »/* bad`,
}
