package op

import (
	"context"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
)

// DefaultBook is the book that every team starts with, and that a person's calls use unless they name another.
const DefaultBook = "main"

// Book is one trading account in a team.
type Book struct {
	ID             string
	Name           string
	Currency       string
	StartingEquity decimal.Decimal
	// Zone gives the book its trading day, and reads times that have no zone.
	Zone *time.Location
	// DrawdownLimit is the fraction below the peak at which trading should stop.
	DrawdownLimit decimal.Decimal
	CreatedAt     time.Time
	// Catalog has the aliases and terms that people gave its symbols. It is nil if there are none.
	Catalog *instrument.Catalog
	// Witnessed means that the book has a live broker feed.
	// What its agents report can then add risk, but cannot reduce it until it is confirmed.
	Witnessed bool
	// BarsID changes whenever the team's bars do. It is empty if there are none.
	BarsID string
}

// Instrument is what a symbol means in this book.
func (b Book) Instrument(symbol string) instrument.Instrument { return b.Catalog.Of(symbol) }

// InBook is embedded in the input of an operation that works on one book.
// The Runner finds the book, checks the actor's right to it and sets [Call.Book].
type InBook struct {
	Book string `json:"book,omitempty" maxLength:"40" doc:"The book's name. Defaults to the token's book, or main."`
}

func (in InBook) bookName() string { return in.Book }

type bookScoped interface{ bookName() string }

// Books finds the books of the open transaction's team.
type Books interface {
	// BookByName fails with NotFound if there is no such book. With lock, it
	// waits for the book's other writers and holds them off until the commit.
	BookByName(ctx context.Context, name string, lock bool) (Book, error)
}

// chooseBook applies the default and keeps an agent to its own book, which only
// the team scope lets it look beyond.
func chooseBook(actor Actor, effect Effect, name string) (string, error) {
	name = strings.ToLower(strings.TrimSpace(name)) // as it was when the book was made
	switch {
	case actor.Kind == Person && name == "":
		return DefaultBook, nil
	case actor.Kind == Person:
		return name, nil
	case name == "" || name == actor.BookName:
		return actor.BookName, nil
	case effect == Writes:
		return "", Errorf(Forbidden, "this token writes only to the book %q", actor.BookName)
	case !actor.Has(ScopeTeam):
		return "", Errorf(Forbidden, "this token is bound to the book %q; reading another needs the scope %q", actor.BookName, ScopeTeam)
	}
	return name, nil
}
