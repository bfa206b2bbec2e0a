package period

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Record is what a chain says of its books, when it is read from its first event. It keeps each live trade's time and result.
type Record struct {
	books map[string]*book
	// events are those that a statement may list, in order.
	events []event
}

type book struct {
	settings *value
	entries
	// unreadable is the first thing that could not be read.
	unreadable error
}

type event struct {
	audit.Event
	value value
}

// value has the members that a statement reads, of any type of event.
type value struct {
	Name           string `json:"name"`
	Currency       string `json:"currency"`
	Timezone       string `json:"timezone"`
	StartingEquity string `json:"starting_equity"`
	DrawdownLimit  string `json:"drawdown_limit"`

	Kind     string          `json:"kind"`
	Amount   string          `json:"amount"`
	Replaces json.RawMessage `json:"replaces"`
	Reason   string          `json:"reason"`
	Count    int             `json:"records_count"`
	Cause    string          `json:"cause"`
	Decision string          `json:"decision"`
	TradeIDs []string        `json:"trade_ids"`

	Limits  map[string]json.RawMessage `json:"limits"`
	Loosens []string                   `json:"loosens"`

	Scope      string      `json:"scope"`
	Target     string      `json:"target"`
	Limit      string      `json:"limit"`
	LiftReason string      `json:"lift_reason"`
	EndsAt     *op.Instant `json:"ends_at"`

	Symbol  string `json:"symbol"`
	Side    string `json:"side"`
	Figures struct {
		Opens string `json:"opens"`
		Value string `json:"value"`
	} `json:"figures"`

	Fill struct {
		Symbol     string   `json:"symbol"`
		Side       string   `json:"side"`
		Quantity   string   `json:"quantity"`
		Overridden []string `json:"overridden"`
	} `json:"fill"`

	Class    string `json:"class"`
	TokenID  string `json:"token_id"`
	Quantity string `json:"quantity"`
	Allowed  string `json:"allowed"`
}

// NewRecord starts before the first event.
func NewRecord() *Record { return &Record{books: map[string]*book{}} }

func (r *Record) book(id string) *book {
	if r.books[id] == nil {
		r.books[id] = &book{entries: entries{amended: map[string]*entry{}}}
	}
	return r.books[id]
}

// Reads reports whether [Record.AddEvent] has any use for events of the type.
func Reads(eventType string) bool { return tellers[eventType] != nil }

// AddEvent takes in an event of a type that it [Reads], but not the trades in it.
func (r *Record) AddEvent(bookID string, body []byte) {
	var e event
	b := r.book(bookID)
	if err := json.Unmarshal(body, &e.Event); err != nil || !Reads(e.Type) || json.Unmarshal(e.Value, &e.value) != nil {
		b.unreadable = cmp.Or(b.unreadable, fmt.Errorf("event %d cannot be read", e.Seq))
		return
	}
	if e.Type == "intent.filled" && len(e.value.Fill.Overridden) == 0 {
		return
	}
	e.Value = nil
	r.events = append(r.events, e)
	switch e.Type {
	case "book.created", "book.updated":
		b.settings = new(e.value)
	case "adjustment.voided":
		b.amended[e.SubjectID] = nil
	case "adjustment.recorded", "adjustment.corrected":
		var replaced string
		if json.Unmarshal(e.value.Replaces, &replaced) == nil {
			b.amended[replaced] = nil
		}
		if sign, moves := map[string]string{"deposit": "", "withdrawal": "-"}[e.value.Kind]; moves {
			b.amended[e.SubjectID] = &entry{e.SubjectID, e.OccurredAt.Time, b.checked(sign + e.value.Amount), true}
		}
	}
}

// Trade is what an event or a record says of a trade, as text.
type Trade struct {
	BookID, ID, Provenance, ClosedAt, PnL string
	// Amends is false for a trade's first value.
	Voided, Amends bool
}

// AddTrade takes in a trade's latest value.
func (r *Record) AddTrade(t Trade) {
	b := r.book(t.BookID)
	if t.Amends {
		b.amended[t.ID] = nil
	}
	if !t.Voided && t.Provenance == "live" {
		at, err := time.Parse(time.RFC3339, t.ClosedAt)
		b.unreadable = cmp.Or(b.unreadable, err)
		b.add(entry{id: t.ID, at: at, text: b.checked(t.PnL)})
	}
}

// checked returns text unchanged, and marks the book as unreadable if text is not an amount.
func (b *book) checked(text string) string {
	b.amount(text)
	return text
}

func (b *book) amount(text string) decimal.Decimal {
	amount, err := op.ParseDecimal(text)
	b.unreadable = cmp.Or(b.unreadable, err)
	return amount.Decimal
}

// BookIDs lists the books that have been created.
func (r *Record) BookIDs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.books)), func(id string) bool { return r.books[id].settings == nil })
}

// Statement works out all but what is [Attested]. The checkpoints must be in order.
// Of the trades that are said to be withheld it leaves out only gains, so that nothing can hide a loss.
func (r *Record) Statement(scope Scope, withheld []string, checkpoints []audit.Checkpoint) (Statement, error) {
	b := r.books[scope.BookID]
	if b == nil || b.settings == nil {
		return Statement{}, errors.New("no event creates the book")
	}
	zone, err := time.LoadLocation(b.settings.Timezone)
	equity := b.amount(b.settings.StartingEquity)
	if err := cmp.Or(err, b.unreadable, r.book("").unreadable); err != nil {
		return Statement{}, err
	}
	f := Figures{Book: b.settings.Name, Currency: b.settings.Currency, Timezone: b.settings.Timezone}
	created := r.tell(scope, &f)
	claimed, gains := map[string]bool{}, decimal.Zero
	for _, id := range withheld {
		claimed[id] = true
	}
	f.addResults(scope, zone, created, equity, func(yield func(entry) bool) {
		for e := range b.inOrder {
			switch left := claimed[e.id] && !e.cash && e.amount().IsPositive(); {
			case left && scope.has(e.at):
				gains = gains.Add(e.amount())
				f.WithheldPnL = Money(gains, f.Currency)
			case !left && !yield(e):
				return
			}
		}
	})
	return Statement{Layout: Layout, Scope: scope, Withheld: append([]string{}, withheld...), Figures: f, Checkpoints: scope.covering(checkpoints)}, nil
}
