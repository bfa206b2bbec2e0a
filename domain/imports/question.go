package imports

import (
	"errors"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// Parameter names the member of [Answers] that answers a question.
type Parameter = op.Parameter

// The parameters.
const (
	AskDateOrder   Parameter = "date_order"
	AskDecimalMark Parameter = "decimal_mark"
	AskPart        Parameter = "part"
	AskColumns     Parameter = "columns"
	AskSymbol      Parameter = "symbol"
	AskMultiplier  Parameter = "multiplier"
	AskRate        Parameter = "rate"
	AskPnL         Parameter = "pnl_is"
)

// Question is something that the file leaves open, and that must not be guessed.
type Question = op.Question

// Choice is one possible answer.
type Choice = op.Choice

// Questions is the error of a file that cannot be read until they are answered.
// To a caller that does not look for it, it is an invalid argument.
type Questions []Question

// Ask returns the questions as an error.
func Ask(questions ...Question) error { return Questions(questions) }

// QuestionsIn returns the questions that err asks, if any.
func QuestionsIn(err error) []Question {
	questions, _ := errors.AsType[Questions](err)
	return questions
}

func (q Questions) Error() string {
	// A message is for reading. The rest are asked once these are answered.
	const most = 5
	var texts []string
	for _, question := range q[:min(len(q), most)] {
		texts = append(texts, question.Text)
	}
	return strings.Join(texts, " ")
}

func (q Questions) Unwrap() error {
	return &op.Error{Code: op.InvalidArgument, Field: string(q[0].Parameter), Message: q.Error(), Questions: q}
}
