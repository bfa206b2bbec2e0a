package team

import (
	"context"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// maxBooks keeps a team's books to one list and one switcher.
const maxBooks = 100

var currencyPattern = regexp.MustCompile(`^[A-Z][A-Z0-9]{2,9}$`)

// zonePattern keeps out names that, like Local, depend on the machine: localtime, and those
// under posix/ and right/. Another replica might read one differently, or be unable to open the book.
var zonePattern = regexp.MustCompile(`^[A-Z][^/]*(/[A-Z][^/]*)*$`)

// BookStore holds the books of the open transaction's team.
type BookStore interface {
	op.Books
	AllBooks(ctx context.Context) ([]op.Book, error)
	AddBook(ctx context.Context, book op.Book) error
	SaveBook(ctx context.Context, book op.Book) error
}

func defaultBook(name string, now time.Time) op.Book {
	return op.Book{
		ID: op.NewID("book"), Name: name, CreatedAt: now,
		Currency: "USD", StartingEquity: decimal.NewFromInt(10_000), Zone: time.UTC, DrawdownLimit: decimal.New(2, -1),
	}
}

// BookView is a book's settings.
type BookView struct {
	ID             string     `json:"id"`
	Name           string     `json:"name"`
	Currency       string     `json:"currency"`
	StartingEquity op.Decimal `json:"starting_equity"`
	Timezone       string     `json:"timezone"`
	DrawdownLimit  op.Decimal `json:"drawdown_limit" doc:"A fraction: 0.2 is 20%."`
	CreatedAt      time.Time  `json:"created_at"`
}

func viewBook(b op.Book) BookView {
	return BookView{
		ID: b.ID, Name: b.Name, Currency: b.Currency, StartingEquity: op.Dec(b.StartingEquity),
		Timezone: b.Zone.String(), DrawdownLimit: op.Dec(b.DrawdownLimit), CreatedAt: b.CreatedAt,
	}
}

// BookSettings are the settings to change. One that is left out stays as it is.
type BookSettings struct {
	Currency       string      `json:"currency,omitempty" doc:"Such as EUR or USDT; a new book has USD. It is fixed once the book holds an amount."`
	StartingEquity *op.Decimal `json:"starting_equity,omitempty" exclusiveMinimum:"0" doc:"Equity before the first trade; a new book has 10000."`
	Timezone       string      `json:"timezone,omitempty" doc:"An IANA name, such as Europe/Berlin; a new book has UTC."`
	DrawdownLimit  *op.Decimal `json:"drawdown_limit,omitempty" exclusiveMinimum:"0" maximum:"1" doc:"The fraction below the peak at which to stop trading; a new book has 0.2."`
}

func (s BookSettings) applyTo(book op.Book) (op.Book, error) {
	if s.Currency != "" {
		book.Currency = strings.ToUpper(strings.TrimSpace(s.Currency))
		if !currencyPattern.MatchString(book.Currency) {
			return op.Book{}, op.Invalid("currency", "must be a code of 3 to 10 letters or digits, such as EUR or USDT; got %q", s.Currency)
		}
	}
	if s.Timezone != "" {
		zone, err := time.LoadLocation(strings.TrimSpace(s.Timezone))
		if err != nil || zone == time.Local || !zonePattern.MatchString(zone.String()) {
			return op.Book{}, op.Invalid("timezone", "must be an IANA name, such as UTC or Europe/Berlin; got %q", s.Timezone)
		}
		book.Zone = zone
	}
	if s.StartingEquity != nil {
		book.StartingEquity = s.StartingEquity.Decimal
	}
	if s.DrawdownLimit != nil {
		book.DrawdownLimit = s.DrawdownLimit.Decimal
	}
	return book, nil
}

// BookList is a team's books.
type BookList struct {
	Books []BookView `json:"books"`
}

// ListBooks lists the team's books.
var ListBooks = op.Define[op.None, BookList](op.Definition{
	Name: "list_books", Title: "List books", Description: "The team's books and their settings.",
	Scope:  op.ScopeTeam,
	Method: http.MethodGet, Path: "/books",
})

func (s *Service) listBooks(ctx context.Context, _ *op.Call, _ op.None) (BookList, error) {
	books, err := s.Books.AllBooks(ctx)
	var list BookList
	for _, book := range books {
		list.Books = append(list.Books, viewBook(book))
	}
	return list, err
}

// GetBook reads one book's settings.
var GetBook = op.Define[op.InBook, BookView](op.Definition{
	Name: "get_book", Title: "Get a book", Description: "One book's settings.",
	Scope:  op.ScopeMemory,
	Method: http.MethodGet, Path: "/books/{book}",
})

func (s *Service) getBook(_ context.Context, call *op.Call, _ op.InBook) (BookView, error) {
	return viewBook(call.Book), nil
}

// CreateBookInput describes a new book.
type CreateBookInput struct {
	Name string `json:"name" maxLength:"40" doc:"Letters and digits, with - or _ between them. It cannot be changed."`
	BookSettings
}

// CreateBook adds a trading account to the team.
var CreateBook = op.Define[CreateBookInput, BookView](op.Definition{
	Name: "create_book", Title: "Create a book", Description: "Add a trading account, with its own equity, beliefs and plans. A team may have 100.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin,
	Method: http.MethodPost, Path: "/books", Status: http.StatusCreated,
})

func (s *Service) createBook(ctx context.Context, call *op.Call, in CreateBookInput) (BookView, error) {
	name, err := cleanName("name", in.Name)
	if err != nil {
		return BookView{}, err
	}
	book, err := in.applyTo(defaultBook(name, call.Now))
	if err != nil {
		return BookView{}, err
	}
	books, err := s.Books.AllBooks(ctx)
	if err != nil {
		return BookView{}, err
	}
	if len(books) >= maxBooks {
		return BookView{}, op.Errorf(op.Conflict, "a team may have %d books, and this one has them", maxBooks)
	}
	return viewBook(book), s.addBook(ctx, call, book)
}

func (s *Service) addBook(ctx context.Context, call *op.Call, book op.Book) error {
	call.Record(bookEvent("book.created", book, ""))
	return s.Books.AddBook(ctx, book)
}

// UpdateBookInput changes a book's settings.
type UpdateBookInput struct {
	op.InBook
	BookSettings
	Reason string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept in the audit chain."`
}

// UpdateBook changes a book's settings.
var UpdateBook = op.Define[UpdateBookInput, BookView](op.Definition{
	Name: "update_book", Title: "Update a book", Description: "Correct a book's starting equity, or change its time zone or drawdown limit. A trader may only lower the limit.",
	Effect: op.Writes, PersonOnly: true,
	Method: http.MethodPatch, Path: "/books/{book}",
})

func (s *Service) updateBook(ctx context.Context, call *op.Call, in UpdateBookInput) (BookView, error) {
	book, err := in.applyTo(call.Book)
	if err != nil {
		return BookView{}, err
	}
	if !call.Actor.Role.AtLeast(op.Admin) && !onlyTightens(call.Book, book) {
		return BookView{}, op.Errorf(op.Forbidden, "a trader may only lower a book's drawdown limit: any other change needs an admin or owner")
	}
	if book.Currency != call.Book.Currency {
		empty, err := s.Ledger.IsEmpty(ctx, call.Book)
		if err != nil {
			return BookView{}, err
		}
		if !empty {
			return BookView{}, op.Invalid("currency", "cannot change, since the book holds amounts in %s: make another book", call.Book.Currency)
		}
	}
	if err := s.Books.SaveBook(ctx, book); err != nil {
		return BookView{}, err
	}
	if err := s.Ledger.Rederive(ctx, call, book); err != nil {
		return BookView{}, err
	}
	call.Record(bookEvent("book.updated", book, in.Reason))
	return viewBook(book), nil
}

// onlyTightens reports whether a change at most lowers the drawdown limit. A new currency, starting equity or zone counts as
// loosening: the starting equity moves the drawdown, and the zone moves the day that orders are counted in.
func onlyTightens(from, to op.Book) bool {
	return to.DrawdownLimit.LessThanOrEqual(from.DrawdownLimit) &&
		to.Currency == from.Currency && to.StartingEquity.Equal(from.StartingEquity) && to.Zone.String() == from.Zone.String()
}
