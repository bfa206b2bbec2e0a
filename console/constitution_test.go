package console_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
)

func (b *browser) addLesson(description, ban string) page {
	return b.get(b.home+"/constitution/lessons/new").
		send("/lessons/new", "strategy_name", "Momentum", "category", "timing", "description", description, "new_ban", ban)
}

func TestATradesReflectionBecomesALessonThatLeadsBackToIt(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	b.get(d.home+"/settings/books/new").send("/books/new", "name", "fx", "currency", "EUR").mustBeOK()
	d.remember("book", "fx", "trade_id", "a/b &", "reflection", "I chased the spike.", "provenance", "paper", "timestamp", "2025-03-01T10:00:00Z")

	lesson := b.get(d.home+"/trades?book=fx").follow("XAUUSD").follow("Turn this reflection into a lesson").send("/lessons/new", "category", "timing").mustBeOK()
	assert.Contains(t, lesson.text(), "A paper trade: XAUUSD long, closed 1 Mar 2025, +115.00 EUR.")

	trade := b.get(d.home + "/constitution").follow("I chased the spike.").follow("A trade in fx").mustBeOK()
	assert.Contains(t, trade.follow("I chased the spike.").text(), "A lesson from Breakout")
}

func TestPastedCodeComesBackWithItsViolationsMarked(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	b.addLesson("Weights ignore the stop.", "SetHoldings").mustBeOK()
	code := "a\r\nb\r\nc\r\né = '<b>' # SetHoldings\r\n  é.set_holdings(1)\r\n" + strings.Repeat("x\r\n", 9) + `s = "open`
	scanned := b.get(d.home+"/constitution/scan").send("/scan", "code", code).mustBeOK()

	marks := find(scanned.root, "mark")
	require.Len(t, marks, 2)
	assert.Equal(t, []string{"set_holdings", "  é.set_holdings(1)", `"`}, []string{rawText(marks[0]), rawText(marks[0].Parent), rawText(marks[1])})
	var numbers []string
	for line := range marks[0].Parent.Parent.Parent.ChildNodes() {
		numbers = append(numbers, rawText(find(line, "span")[0]))
	}
	assert.Equal(t, []string{"3", "4", "5", "6", "7", "13", "14", "15"}, numbers)
	assert.Contains(t, scanned.text(), "Weights ignore the stop.")
	assert.Empty(t, find(scanned.root, "b"))
	_, values := scanned.form("/scan")
	assert.Equal(t, code, values.Get("code"))
}

func TestAPersonSupersedesALessonAndLiftsItsBan(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	assert.Contains(t, b.addLesson("Mondays lose.", "Set*").problemAt("new_ban"), "wildcards")

	replaced := b.addLesson("Mondays lose.", "SetHoldings").follow("Supersede").
		send("/supersede", "description", "Thin opens lose.", "reason", "The data had a gap.").mustBeOK()
	assert.Contains(t, replaced.text(), "ban on SetHoldings stays")
	assert.Contains(t, b.get(d.home+"/constitution?status=superseded").follow("Mondays lose.").text(), "The data had a gap.")
	assert.Contains(t, b.get(d.home+"/constitution/briefing").text(), "- SetHoldings")

	lifted := b.get(d.home+"/constitution/bans").send("/lift", "reason", "It is safe now.").mustBeOK()
	assert.Contains(t, lifted.text(), "The ban on SetHoldings was lifted: It is safe now.")
	assert.NotContains(t, b.get(d.home+"/constitution/briefing").text(), "- SetHoldings")
	assert.Contains(t, b.get(d.home+"/constitution/briefing?max_lessons=many").problemAt("max_lessons"), "whole number")
}

func TestChosenFilesAreImportedAndDownloadedAgain(t *testing.T) {
	d := newDesk(t)
	files := d.owner().get(d.home + "/constitution/files")
	choose := func(form, content string) page { return files.upload(form, map[string]string{"file": content}) }
	assert.Contains(t, files.upload("/files/bans", nil).problemAt("file"), "is required")
	assert.Contains(t, choose("/files/bans", `["a", 5]`).problemAt("file"), "entry 2")
	assert.Contains(t, choose("/files/bans", `["a", "A"]`).text(), "Imported 1 ban, and passed over 1 duplicate.")
	assert.JSONEq(t, `["a"]`, files.follow("Download bans.json").source)

	const lessons = `[{"strategy": "A", "category": "b", "description": "c", "evidence": "d", "severity": "low"}]`
	choose("/files/lessons", lessons).mustBeOK()
	assert.JSONEq(t, lessons, files.follow("Download lessons.json").source)
}

func TestAnAuditorReadsAndScansButCannotChangeTheConstitution(t *testing.T) {
	d := newDesk(t)
	d.owner().addLesson("Weights ignore the stop.", "SetHoldings").mustBeOK()
	b := d.guest(op.Auditor)
	assert.NotContains(t, b.get(d.home+"/constitution/bans").mustBeOK().text(), "Lift")
	assert.NotContains(t, b.get(d.home+"/constitution").follow("Weights ignore the stop.").text(), "Supersede")
	assert.Equal(t, http.StatusForbidden, b.get(d.home+"/constitution/lessons/new").status)
	assert.Contains(t, b.get(d.home+"/constitution/scan").send("/scan", "code", "x = 1").text(), "Clean against 1 ban.")
}

func TestACheckShowsItsStrategysCriticalLessons(t *testing.T) {
	d := newDesk(t)
	b := d.owner()
	b.get(d.home+"/constitution/lessons/new").
		send("/lessons/new", "strategy_name", "Fade", "category", "timing", "description", "Trends last.", "severity", "critical").mustBeOK()
	checked := b.get(d.home+"/check").send("/check", "strategy_name", "Fade", "symbol", "ES", "direction", "long").mustBeOK()
	assert.Contains(t, checked.follow("Trends last.").text(), "A lesson from Fade")
}
