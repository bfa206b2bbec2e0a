package imports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/op"
)

// Parameter names the member of [Answers] that answers a question.
type Parameter = op.Parameter

// The parameters.
const (
	AskDateOrder   Parameter = "date_order"
	AskDecimalMark Parameter = "decimal_mark"
	AskEncoding    Parameter = "encoding"
	AskPart        Parameter = "part"
	AskColumns     Parameter = "columns"
	AskSymbol      Parameter = "symbol"
	AskMultiplier  Parameter = "multiplier"
	AskRate        Parameter = "rate"
	AskPnL         Parameter = "pnl_is"
	AskRows        Parameter = "rows"
	AskUnbought    Parameter = "unbought"
	AskExpired     Parameter = "expired"
	AskAmounts     Parameter = "amounts"
	AskTotals      Parameter = "totals"
	AskUnreadable  Parameter = "unreadable"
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

func (q Questions) Error() string {
	// The message shows only the first few questions, to stay readable. The rest appear once these are answered.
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

// Doubt is a question about sales of something that the file never bought. It need not be asked if the book's
// earlier fills have the purchase. Until it is answered, those sales may close a position but not open a short.
type Doubt struct {
	Question Question
	// Sales has the keys of those fills.
	Sales map[string]bool
}

// Ask returns the question as an error if one of the sales is among the fills that found nothing to close.
// On a nil Doubt it returns nil.
func (d *Doubt) Ask(unmatched []Fill) error {
	for i := range unmatched {
		if d != nil && d.Sales[unmatched[i].Key] {
			return Ask(d.Question)
		}
	}
	return nil
}

// Names collects the names that one question covers.
type Names map[string]bool

// Add adds a name, cut to the length of a symbol.
func (n *Names) Add(name string) {
	const longest = 64
	if *n == nil {
		*n = Names{}
	}
	(*n)[op.Truncate(name, longest)] = true
}

// String gives the first few, and counts the rest.
func (n Names) String() string {
	const mostNamed = 6
	sorted := slices.Sorted(maps.Keys(n))
	if more := len(sorted) - mostNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(sorted[:mostNamed], ", "), more)
	}
	return strings.Join(sorted, ", ")
}
