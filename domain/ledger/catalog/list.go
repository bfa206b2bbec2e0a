package catalog

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// List shows how a book's symbols were understood.
var List = op.Define[ListInput, Listing](op.Definition{
	Name: "list_instruments", Title: "List instruments",
	Description: "How each of a book's symbols is understood, or how any one symbol would be.",
	Scope:       op.ScopeMemory, Idempotent: true,
	Method: http.MethodGet, Path: "/instruments",
})

// ListInput is the input of [List].
type ListInput struct {
	op.InBook
	Symbol string `json:"symbol,omitempty" maxLength:"64" doc:"Only this one, whether or not the book has traded it."`
	op.Paging
}

// Listing is the output of [List].
type Listing struct {
	Instruments []View `json:"instruments" doc:"By name."`
	op.Page
}

// View is an instrument as one book understands it.
type View struct {
	Name       string          `json:"name"`
	Underlying string          `json:"underlying"`
	Kind       instrument.Kind `json:"kind" enum:"share,pair,future,perpetual,option,bond,other"`
	Multiplier *op.Decimal     `json:"multiplier" doc:"What a move of 1 is worth for a quantity of 1, or an inverse contract's face value. Null if unknown."`
	Inverse    bool            `json:"inverse"`
	Currency   string          `json:"currency" doc:"Of its prices."`
	InLots     bool            `json:"often_in_lots" doc:"Its quantity is taken as units, though many platforms count lots."`
	Expiry     string          `json:"expiry,omitempty" doc:"An option's last day."`
	Question   string          `json:"question,omitempty" doc:"What must be given before it can be valued."`
	Spellings  []string        `json:"spellings" doc:"As they were typed in the book's trades and fills."`
	Aliases    []string        `json:"aliases" doc:"The symbols that a person has made stand for it."`
	HasTerms   bool            `json:"has_terms" doc:"A person has given it terms."`
}

func (s *Service) list(ctx context.Context, call *op.Call, in ListInput) (out Listing, err error) {
	after, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return out, err
	}
	spellings, err := s.spellings(ctx, call.Book)
	if err != nil {
		return out, err
	}
	names := slices.Sorted(maps.Keys(spellings))
	if asked := call.Book.Instrument(in.Symbol).Name; asked != "" {
		names = []string{asked}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return after != nil && name <= *after })
	names, out.Page = op.CutPage(names, in.Limit, func(name string) string { return name })
	for _, name := range names {
		out.Instruments = append(out.Instruments, view(call.Book, name, spellings[name]))
	}
	return out, nil
}

// spellings has the name of each instrument that the book has traded or a person has described.
func (s *Service) spellings(ctx context.Context, book op.Book) (map[string][]string, error) {
	symbols, err := s.Store.Symbols(ctx, book.ID)
	if err != nil {
		return nil, err
	}
	byName, given := map[string][]string{}, entries(book)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(given.Terms)), slices.Collect(maps.Values(given.Aliases))) {
		byName[name] = nil
	}
	for _, symbol := range symbols {
		name := book.Instrument(symbol).Name
		byName[name] = append(byName[name], symbol)
	}
	return byName, nil
}

// entries is the book's catalog, which may be empty. Its maps must not be changed.
func entries(book op.Book) instrument.Catalog {
	if book.Catalog == nil {
		return instrument.Catalog{}
	}
	return *book.Catalog
}

func view(book op.Book, name string, spellings []string) View {
	found, given := book.Instrument(name), entries(book)
	v := View{
		Name: name, Underlying: found.Underlying, Kind: found.Kind, Inverse: found.Inverse, Currency: found.Currency, InLots: found.InLots,
		Spellings: spellings, Aliases: aliasesOf(given, name),
	}
	_, v.HasTerms = given.Terms[name]
	if v.Currency == "" {
		v.Currency = book.Currency
	}
	if found.Known() {
		v.Multiplier = new(op.Dec(found.Multiplier))
	}
	if !found.Expiry.IsZero() {
		v.Expiry = found.Expiry.Format(time.DateOnly)
	}
	if question := found.Check(instrument.Money{Currency: book.Currency}); question != nil {
		v.Question = question.Error()
	}
	return v
}

func aliasesOf(given instrument.Catalog, name string) (aliases []string) {
	for alias, target := range given.Aliases {
		if target == name {
			aliases = append(aliases, alias)
		}
	}
	slices.Sort(aliases)
	return aliases
}
