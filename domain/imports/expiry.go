package imports

import (
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
)

// usClose is the latest time of day, in UTC, at which options stop trading in the US.
const usClose = 21*time.Hour + 15*time.Minute

// ExpiryOf returns the entry that ends a holding at 0, given its latest entry. It reports false unless the holding is an option with a known expiry.
func ExpiryOf(last Fill, of instrument.Instrument) (Fill, bool) {
	entry := Fill{Kind: lots.Expiry, Account: last.Account, Symbol: last.Symbol, Currency: last.Currency, At: of.Expiry.Add(usClose), Line: last.Line}
	if entry.At.Before(last.At) {
		entry.At = last.At
	}
	return entry, of.Kind == instrument.Option && !of.Expiry.IsZero()
}

// LastDay is the date of the last fill, as the file's clock showed it, in the form of an instrument's Expiry.
func (s *Statement) LastDay() time.Time {
	end := s.Fills[len(s.Fills)-1].At
	if s.Zone.Location != nil {
		end = end.In(s.Zone.Location)
	}
	return time.Date(end.Year(), end.Month(), end.Day(), 0, 0, 0, 0, time.UTC)
}

// AddEntries puts entries that no row gives among the fills.
func (s *Statement) AddEntries(entries []Fill) {
	s.Fills = append(s.Fills, entries...)
	SortFills(s.Fills)
	s.AssignKeys()
}

// AskOfExpiries is the one question about the options that some entries would end.
func AskOfExpiries(entries []Fill) Question {
	var symbols Names
	for i := range entries {
		symbols.Add(entries[i].Symbol)
	}
	return Question{
		Parameter: AskExpired,
		Text: fmt.Sprintf("The expiry of %s has come, and no row closes them. Did they end with no cash paid for them? "+
			"Give expired as worthless if they did, or open if another file closes them.", symbols),
		Choices: []Choice{{Value: string(Worthless), Label: "Yes, close them at 0"}, {Value: string(StillOpen), Label: "No, another file closes them"}},
	}
}
