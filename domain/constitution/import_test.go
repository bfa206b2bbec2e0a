package constitution_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/op"
)

const lessonsJSON = `[
  {"strategy": "Momentum", "category": "drawdown", "description": "回撤 > 60%", "evidence": "2022", "severity": "critical"},
  {"strategy": "Fade", "category": "timing", "description": "Wait for the close.", "evidence": "", "severity": "low"}
]`

func (d desk) importLessons(file string) constitution.Imported {
	d.t.Helper()
	return must(d, constitution.ImportLessons, constitution.LessonsFile{File: op.Upload(file)})
}

func (d desk) importBans(file string) constitution.Imported {
	d.t.Helper()
	return must(d, constitution.ImportBans, constitution.BansFile{File: op.Upload(file)})
}

func (d desk) export(operation *op.Operation[op.None, op.Download]) string {
	d.t.Helper()
	var file strings.Builder
	require.NoError(d.t, must(d, operation, op.None{}).Write(d.t.Context(), &file))
	return file.String()
}

func TestWhatIsImportedIsExportedAndImportingAgainChangesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	assert.JSONEq(t, `[]`, d.export(constitution.ExportLessons))
	assert.JSONEq(t, `[]`, d.export(constitution.ExportBans))
	assert.Equal(t, constitution.Imported{New: 2, Warnings: []string{}}, d.importLessons(lessonsJSON))
	assert.Equal(t, constitution.Imported{New: 2, Duplicates: 1, Warnings: []string{}}, d.importBans(`["SetHoldings", "martingale", "set_holdings"]`))
	assert.JSONEq(t, lessonsJSON, d.export(constitution.ExportLessons))
	assert.JSONEq(t, `["SetHoldings", "martingale"]`, d.export(constitution.ExportBans))

	d.ban("Liquidate", "Written by hand.")
	must(d, constitution.RecordIteration, attempt(constitution.Failed, "0.55"))
	events := len(d.Chain())
	assert.Equal(t, 4, d.importLessons(d.export(constitution.ExportLessons)).Duplicates)
	assert.Equal(t, 3, d.importBans(d.export(constitution.ExportBans)).Duplicates)
	assert.Len(t, d.Chain(), events)
}

func TestAnImportOverwritesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.importLessons(lessonsJSON)
	fade := must(d, constitution.ListLessons, constitution.ListLessonsInput{StrategyName: "Fade"}).Lessons[0]
	must(d, constitution.Supersede, supersession(fade.LessonID, "Wait for the open."))
	before := d.export(constitution.ExportLessons)
	assert.NotContains(t, before, "Wait for the close.")

	assert.Equal(t, constitution.Imported{Duplicates: 2, Warnings: []string{
		"1 lesson that a person superseded did not come back.", "1 lesson kept a higher severity than the file gives.",
	}}, d.importLessons(strings.Replace(lessonsJSON, "critical", "low", 1)))
	assert.Equal(t, before, d.export(constitution.ExportLessons))
}

func TestAFileWithOneBadEntryImportsNothingAndNamesTheLine(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for file, want := range map[string]string{
		strings.Replace(lessonsJSON, `"low"`, `"minor"`, 1):                "entry 2, on line 3: severity must be one of",
		strings.Replace(lessonsJSON, `"Fade"`, `" "`, 1):                   "entry 2, on line 3: strategy is required",
		strings.Replace(lessonsJSON, `Wait`, `\u0000`, 1):                  "entry 2, on line 3: description must be UTF-8 text",
		strings.Replace(lessonsJSON, `"evidence": ""`, `"Category": 1`, 1): "category is given twice",
		strings.Replace(lessonsJSON, "\"},\n", "\"}\n", 1):                 "not valid JSON: on line 3",
		strings.Replace(lessonsJSON, "Fade", "Caf\xe9", 1):                 "name its encoding",
		"\uFEFF" + strings.Replace(lessonsJSON, "Fade", "Caf\xe9", 1):      "name its encoding",
		strings.Repeat("[", 1<<20):                                         "nested at most 64 deep",
		"[" + strings.Repeat("0,", 1<<20) + "0]":                           "at most 250000 keys and values",
		"[{" + strings.Repeat(`"a":1,`, 20_000) + `"a":1}]`:                "entry 1, on line 1: the JSON may hold at most 32000",
		`["SetHoldings"]`: "entry 1, on line 1: a lesson is an object",
		`{"lessons": []}`: "must be a JSON array",
		`null`:            "must be a JSON array",
	} {
		_, err := try(d, constitution.ImportLessons, constitution.LessonsFile{File: op.Upload(file)})
		assert.ErrorContains(t, err, want)
	}
	for file, want := range map[string]string{
		"\n[\"a\",\n\n\"Set*\"]": `entry 2, on line 4: "Set*"`, `["a", 5]`: "a ban is a string", `["a", null]`: "cannot be empty",
		string(bansFile(t, 5001).File): "may have 5000 bans", string(bansFile(t, 10_001).File): "send it in parts",
	} {
		_, err := try(d, constitution.ImportBans, constitution.BansFile{File: op.Upload(file)})
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, "[]\n[]\n", d.export(constitution.ExportLessons)+d.export(constitution.ExportBans))
}

func TestAFileFromWindowsOrAnotherToolIsRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(lessonsJSON, "\n", "\r\n"))
	require.NoError(t, err)
	d.importLessons(utf16)
	assert.JSONEq(t, lessonsJSON, d.export(constitution.ExportLessons))
	assert.Equal(t, 2, d.importLessons("\uFEFF"+lessonsJSON).Duplicates)

	assert.Equal(t, constitution.Imported{New: 1, Warnings: []string{
		"These keys were passed over: id, severty.", "The severity medium was given to 1 lesson with none.",
	}}, d.importLessons(`[{"id": 7, "Strategy": "A", "CATEGORY": "b", "description": "c", "evidence": null, "severty": "high"}]`))
}

func TestAFileInAnOldCodePageIsAQuestionAndThenIsRead(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	in := constitution.LessonsFile{File: op.Upload("[{\"strategy\": \"A\", \"category\": \"b\", \"description\": \"\xe1\xe3\xef\xf1\xdc\"}]")}
	_, err := try(d, constitution.ImportLessons, in)
	require.Len(t, op.AsError(err).Questions, 1)
	assert.EqualValues(t, "encoding", op.AsError(err).Questions[0].Parameter)

	in.Encoding = "windows-1253"
	must(d, constitution.ImportLessons, in)
	assert.Equal(t, []string{"αγορά"}, d.descriptions(constitution.ListLessonsInput{}))
}

func TestALessonExplainsAnImportedBanOnce(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.importBans(`["SetHoldings"]`)
	assert.Nil(t, d.scan("SetHoldings(1)").Violations[0].Lesson)
	first := d.ban("set_holdings", "First.")
	d.ban("set_holdings", "Second.")
	assert.Equal(t, first.LessonID, d.scan("SetHoldings(1)").Violations[0].Lesson.LessonID)
}
