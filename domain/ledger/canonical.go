package ledger

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Recorder writes the decision records of an import's trades.
type Recorder struct {
	book      op.Book
	state     StateValue
	beliefs   map[Cell]*BeliefValue
	citations map[string]*Citation
}

// Recorder returns a Recorder with a snapshot of the book's present state, and of its beliefs about the trades' cells.
func (s *Service) Recorder(ctx context.Context, book op.Book, trades []Trade) (*Recorder, error) {
	sums, readState := emptyTallies(book, trades), s.StateLater(ctx, book)
	if err := s.readTallies(ctx, book, sums); err != nil {
		return nil, err
	}
	state, err := readState()
	r := &Recorder{book: book, state: state.Value(book), beliefs: make(map[Cell]*BeliefValue, len(sums))}
	for cell, tally := range sums {
		r.beliefs[cell] = tally.belief()
	}
	return r, err
}

// AppendRecord appends the canonical JSON of the trade's [DecisionRecord].
func (r *Recorder) AppendRecord(dst []byte, trade Trade) ([]byte, error) {
	record := DecisionRecord{Trade: trade.Value(), Currency: r.book.Currency, Belief: r.beliefs[trade.Cell(r.book)], State: r.state, Decision: r.citations[trade.ID]}
	return record.AppendRecord(dst)
}

// Cite stores which decision each trade cites, for the recorder to include. A decision that the book lacks is ignored.
func (s *Service) Cite(ctx context.Context, book op.Book, r *Recorder, decisionOfTrade map[string]string) error {
	r.citations = make(map[string]*Citation, len(decisionOfTrade))
	for tradeID, decisionID := range decisionOfTrade {
		decision, err := s.store.Decision(ctx, book.ID, decisionID)
		if r.citations[tradeID] = decision.citation(false); decision != nil && err == nil {
			err = s.store.InsertCitation(ctx, book.ID, tradeID, *r.citations[tradeID])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// AppendRecord appends the record's canonical JSON.
func (r DecisionRecord) AppendRecord(dst []byte) ([]byte, error) {
	return appendCanonical(dst, reflect.ValueOf(&r))
}

// AppendRecord appends the amendment's canonical JSON.
func (a Amendment) AppendRecord(dst []byte) ([]byte, error) {
	return appendCanonical(dst, reflect.ValueOf(&a))
}

// appendCanonical appends the same bytes as [audit.Canonical]. That function encodes a value and then parses it again to
// sort it, which would add about 30% to a large import. This one writes the types that a record is made of in a single pass.
func appendCanonical(dst []byte, value reflect.Value) ([]byte, error) {
	switch value = reflect.Indirect(value); {
	case !value.IsValid():
		return append(dst, "null"...), nil
	case value.Kind() == reflect.String:
		return jsontext.AppendQuote(dst, value.String())
	case value.Kind() == reflect.Bool:
		return strconv.AppendBool(dst, value.Bool()), nil
	case value.CanInt():
		return strconv.AppendInt(dst, value.Int(), 10), nil
	}
	switch pointer := value.Addr().Interface(); pointer.(type) {
	case *decimal.Decimal, *op.Instant:
		return jsontext.AppendQuote(dst, pointer.(fmt.Stringer).String())
	default:
		if members, ok := recordMembers[value.Type()]; ok {
			return appendObject(dst, value, members)
		}
		encoded, err := audit.Canonical(pointer)
		return append(dst, encoded...), err
	}
}

func appendObject(dst []byte, object reflect.Value, members []member) (_ []byte, err error) {
	separator := byte('{')
	for _, m := range members {
		field := object.Field(m.index)
		if m.omitZero && field.IsZero() {
			continue
		}
		dst = append(append(append(dst, separator, '"'), m.name...), '"', ':')
		if dst, err = appendCanonical(dst, field); err != nil {
			return nil, err
		}
		separator = ','
	}
	return append(dst, '}'), nil
}

// member is a struct's field, as its JSON tag describes it.
type member struct {
	name     string
	index    int
	omitZero bool
}

// recordMembers lists the fields of each struct in a record, sorted by name as RFC 8785 requires.
var recordMembers = sortedMembers(DecisionRecord{}, Amendment{}, TradeValue{}, BeliefValue{}, StateValue{})

func sortedMembers(structs ...any) map[reflect.Type][]member {
	byType := map[reflect.Type][]member{}
	for _, each := range structs {
		var members []member
		for field := range reflect.TypeOf(each).Fields() {
			name, omitZero := strings.CutSuffix(field.Tag.Get("json"), ",omitzero")
			members = append(members, member{name, field.Index[0], omitZero})
		}
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
		byType[reflect.TypeOf(each)] = members
	}
	return byType
}
