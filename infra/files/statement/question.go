package statement

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/files/tabular"
)

// otherMoney is the subject of the one question about all the unknown rows that move money and no position.
const otherMoney = "other money"

// answeredKind is the kind that the caller gave for a subject, or "".
func (r *reading) answeredKind(subject string) imports.RowKind {
	for word, kind := range r.Kinds {
		if tabular.Fold(word) == tabular.Fold(kindSubject(subject)) {
			return kind
		}
	}
	return ""
}

// kindSubject is the text that a question about a kind of row names. For a long cell it is only the first word,
// since the rest differs from row to row.
func kindSubject(cell string) string {
	const longestName = 4
	if words := strings.Fields(subjectOf(cell)); len(words) > longestName {
		return words[0]
	}
	return subjectOf(cell)
}

// subjectOf makes a cell fit to stand before the = in a list of answers.
func subjectOf(cell string) string {
	return strings.Join(strings.FieldsFunc(op.Truncate(cell, maxTag), func(r rune) bool { return r == ',' || r == '=' || unicode.IsSpace(r) }), " ")
}

var kindLabels = map[imports.RowKind]string{
	imports.RowTrade: "A trade, as written", imports.RowBuy: "A purchase", imports.RowSell: "A sale",
	imports.RowFunding: "Funding of a position", imports.RowFee: "A cost or gain of its symbol's position",
	imports.RowCash:   "Money that is no result of trading",
	imports.RowExpiry: "An option's expiry", imports.RowAssignment: "An option's assignment", imports.RowExercise: "An option's exercise",
	imports.RowSplit: "A split", imports.RowRename: "An exchange of one symbol for another",
	imports.RowTransfer: "Shares or coins that came or went with no trade", imports.RowOpen: "A position that is still open",
	imports.RowIgnored: "Nothing: leave it out",
}

func askRows(subject, text string, kinds ...imports.RowKind) imports.Question {
	answer := imports.RowKind("KIND")
	if len(kinds) == 1 {
		answer = kinds[0]
	}
	question := imports.Question{Parameter: imports.AskRows, Subject: subject, Text: fmt.Sprintf("%s Give rows as %s=%s.", text, subject, answer)}
	for _, kind := range kinds {
		question.Choices = append(question.Choices, imports.Choice{Value: string(kind), Label: kindLabels[kind]})
	}
	return question
}

// askKind asks once about all the rows that a word marks. The caller's answer is then [reading.answeredKind].
func (r *reading) askKind(word string, line int, kinds ...imports.RowKind) {
	if kinds == nil {
		kinds = imports.RowKinds
	}
	text := fmt.Sprintf("Rows marked %s change a position, the first on line %d. What is such a row?", tabular.Quote(kindSubject(word)), line)
	r.ask(askRows(kindSubject(word), text, kinds...))
}

func (p *plainRows) askOfOtherMoney() {
	if len(p.unknownMoney) > 0 {
		p.ask(askRows(otherMoney, fmt.Sprintf("Rows marked %s move money and no position. What are they?", p.unknownMoney), imports.RowCash, imports.RowFee))
	}
}
