package lessons_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestATradesReflectionBecomesALessonThatLeadsBackToIt(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings/books/new").Send("/books/new", "name", "fx", "currency", "EUR").MustBeOK()
	d.Remember("book", "fx", "trade_id", "a/b &", "reflection", "I chased the spike.", "provenance", "paper", "timestamp", "2025-03-01T10:00:00Z")

	lesson := b.Get(d.Home+"/trades?book=fx").Follow("XAUUSD").Follow("Turn this reflection into a lesson").Send("/lessons/new", "category", "timing").MustBeOK()
	assert.Contains(t, lesson.Text(), "A paper trade: XAUUSD long, closed 1 Mar 2025, +115.00 EUR.")

	trade := b.Get(d.Home + "/constitution").Follow("I chased the spike.").Follow("A trade in fx").MustBeOK()
	assert.Contains(t, trade.Follow("I chased the spike.").Text(), "A lesson from Breakout")
}

func TestPastedCodeComesBackWithItsViolationsMarked(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.AddLesson("Weights ignore the stop.", "SetHoldings").MustBeOK()
	code := "a\r\nb\r\nc\r\né = '<b>' # SetHoldings\r\n  é.set_holdings(1)\r\n" + strings.Repeat("x\r\n", 9) + `s = "open`
	scanned := b.Get(d.Home+"/constitution/scan").Send("/scan", "code", code, "language", "python").MustBeOK()

	marks := consoletest.Find(scanned.Root, "mark")
	require.Len(t, marks, 2)
	assert.Equal(t, []string{"set_holdings", "  é.set_holdings(1)", `"`}, []string{consoletest.RawText(marks[0]), consoletest.RawText(marks[0].Parent), consoletest.RawText(marks[1])})
	var numbers []string
	for line := range marks[0].Parent.Parent.Parent.ChildNodes() {
		numbers = append(numbers, consoletest.RawText(consoletest.Find(line, "span")[0]))
	}
	assert.Equal(t, []string{"3", "4", "5", "6", "7", "13", "14", "15"}, numbers)
	assert.Contains(t, scanned.Text(), "Weights ignore the stop.")
	assert.Empty(t, consoletest.Find(scanned.Root, "b"))
	_, values := scanned.Form("/scan")
	assert.Equal(t, code, values.Get("code"))
}

func TestAPersonSupersedesALessonAndLiftsItsBan(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	assert.Contains(t, b.AddLesson("Mondays lose.", "Set*").ProblemAt("new_ban"), "wildcards")

	replaced := b.AddLesson("Mondays lose.", "SetHoldings").Follow("Supersede").
		Send("/supersede", "description", "Thin opens lose.", "reason", "The data had a gap.").MustBeOK()
	assert.Contains(t, replaced.Text(), "ban on SetHoldings stays")
	assert.Contains(t, b.Get(d.Home+"/constitution?status=superseded").Follow("Mondays lose.").Text(), "The data had a gap.")
	assert.Contains(t, b.Get(d.Home+"/constitution/briefing").Text(), "- SetHoldings")

	lifted := b.Get(d.Home+"/constitution/bans").Send("/lift", "reason", "It is safe now.").MustBeOK()
	assert.Contains(t, lifted.Text(), "The ban on SetHoldings was lifted: It is safe now.")
	assert.NotContains(t, b.Get(d.Home+"/constitution/briefing").Text(), "- SetHoldings")
	assert.Contains(t, b.Get(d.Home+"/constitution/briefing?max_lessons=many").ProblemAt("max_lessons"), "whole number")
}

func TestChosenFilesAreImportedAndDownloadedAgain(t *testing.T) {
	d := consoletest.NewDesk(t)
	files := d.SignIn().Get(d.Home + "/constitution/files")
	choose := func(form, content string) consoletest.Page {
		return files.Upload(form, map[string]string{"file": content})
	}
	assert.Contains(t, files.Upload("/files/bans", nil).ProblemAt("file"), "is required")
	assert.Contains(t, choose("/files/bans", `["a", 5]`).ProblemAt("file"), "entry 2")
	assert.Contains(t, choose("/files/bans", `["a", "A"]`).Text(), "Imported 1 ban, and passed over 1 duplicate.")
	assert.JSONEq(t, `["a"]`, files.Follow("Download bans.json").Source)

	const lessons = `[{"strategy": "A", "category": "b", "description": "c", "evidence": "d", "severity": "low"}]`
	choose("/files/lessons", lessons).MustBeOK()
	assert.JSONEq(t, lessons, files.Follow("Download lessons.json").Source)
}

func TestAFileInAnOldCodePageIsImportedOnceItsEncodingIsNamed(t *testing.T) {
	d := consoletest.NewDesk(t)
	file := map[string]string{"file": "[\"\xe1\xe3\xef\xf1\xdc\"]"}
	asked := d.SignIn().Get(d.Home+"/constitution/files").Upload("/files/bans", file)
	assert.Contains(t, asked.ProblemAt("encoding"), "not UTF-8 text")
	assert.Contains(t, asked.Upload("/files/bans", file, "encoding", "windows-1253").MustBeOK().Text(), "αγορά")
}

func TestATraderIsOfferedNeitherToLiftABanNorToSupersedeItsReason(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.Guest(op.Trader)
	assert.NotContains(t, b.AddLesson("Weights ignore the stop.", "SetHoldings").MustBeOK().Text(), "Supersede")
	assert.NotContains(t, b.Get(d.Home+"/constitution/bans").MustBeOK().Text(), "Lift")
	assert.Contains(t, b.AddLesson("Mondays lose.", "").MustBeOK().Text(), "Supersede")
}

func TestASecondTabOverwritesNeitherASupersessionNorALift(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	form := b.AddLesson("Mondays lose.", "SetHoldings").Follow("Supersede")
	form.Send("/supersede", "description", "Thin opens lose.", "reason", "A gap.").MustBeOK()
	late := form.Send("/supersede", "description", "Fridays lose.", "reason", "A slip.")
	assert.Contains(t, late.Text(), "This lesson is superseded already, so nothing was stored.")
	assert.Contains(t, late.Follow("Cancel").Text(), "Superseded")
	_, typed := late.Form("/supersede")
	assert.Equal(t, "Fridays lose.", typed.Get("description"))
	assert.NotContains(t, b.Get(d.Home+"/constitution").Text(), "Fridays lose.")

	bans := b.Get(d.Home + "/constitution/bans")
	bans.Send("/lift", "reason", "It is safe now.").MustBeOK()
	late = bans.Send("/lift", "reason", "It never mattered.")
	assert.Contains(t, late.Text(), "is lifted already, so this reason was not stored")
	assert.Contains(t, late.Text(), "was lifted: It is safe now.")
}

func TestAnAuditorReadsAndScansButCannotChangeTheConstitution(t *testing.T) {
	d := consoletest.NewDesk(t)
	d.SignIn().AddLesson("Weights ignore the stop.", "SetHoldings").MustBeOK()
	b := d.Guest(op.Auditor)
	assert.NotContains(t, b.Get(d.Home+"/constitution/bans").MustBeOK().Text(), "Lift")
	assert.NotContains(t, b.Get(d.Home+"/constitution").Follow("Weights ignore the stop.").Text(), "Supersede")
	assert.Equal(t, http.StatusForbidden, b.Get(d.Home+"/constitution/lessons/new").Status)
	assert.Contains(t, b.Get(d.Home+"/constitution/scan").Send("/scan", "code", "import os").Text(), "Clean against 1 ban.")
}

func TestACheckShowsItsStrategysCriticalLessons(t *testing.T) {
	d := consoletest.NewDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/constitution/lessons/new").
		Send("/lessons/new", "strategy_name", "Fade", "category", "timing", "description", "Trends last.", "severity", "critical").MustBeOK()
	checked := b.Get(d.Home+"/check").Send("/check", "strategy_name", "Fade", "symbol", "ES", "direction", "long").MustBeOK()
	assert.Contains(t, checked.Follow("Trends last.").Text(), "A lesson from Fade")
}
