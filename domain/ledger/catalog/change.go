package catalog

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxEntries keeps the catalog small, since every call reads it with its book.
const maxEntries = 200

// The types of the package's events.
const (
	Aliased    = "instrument.aliased"
	TermsSet   = "instrument.terms_set"
	EntryReset = "instrument.reset"
)

// changeValue is hashed into the chain, so its JSON never changes once it is released.
type changeValue struct {
	// Symbol is as it was typed, and Name the catalog's key for it.
	Symbol string      `json:"symbol"`
	Name   string      `json:"name"`
	SameAs string      `json:"same_as,omitzero"`
	Terms  *termsValue `json:"terms,omitzero"`
	Reason string      `json:"reason"`
}

type termsValue struct {
	Kind       instrument.Kind `json:"kind,omitzero"`
	Underlying string          `json:"underlying,omitzero"`
	Multiplier decimal.Decimal `json:"multiplier,omitzero"`
	Inverse    *bool           `json:"inverse,omitzero"`
	Currency   string          `json:"currency,omitzero"`
}

// Change names the symbol that an operation changes.
type Change struct {
	op.InBook
	Symbol string `json:"symbol" maxLength:"64" doc:"In any spelling."`
	Reason string `json:"reason,omitempty" maxLength:"2000" doc:"Why; it is kept in the audit chain."`
}

// SetAlias makes one symbol stand for another's instrument.
var SetAlias = op.Define[AliasInput, View](op.Definition{
	Name: "set_instrument_alias", Title: "Add an alias",
	Description: "Make a symbol stand for another's instrument in a book. Their histories join, and their fills are paired again together.",
	Effect:      op.Writes, PersonOnly: true, Role: op.Admin, Heavy: true,
	Method: http.MethodPost, Path: "/instruments/aliases",
})

// AliasInput is the input of [SetAlias].
type AliasInput struct {
	Change
	SameAs string `json:"same_as" maxLength:"64" doc:"The instrument that it stands for."`
}

func (s *Service) setAlias(ctx context.Context, call *op.Call, in AliasInput) (View, error) {
	if err := cmp.Or(checkSymbol("symbol", in.Symbol), checkSymbol("same_as", in.SameAs)); err != nil {
		return View{}, err
	}
	name, target, next := instrument.Of(in.Symbol).Name, call.Book.Instrument(in.SameAs).Name, draft(call.Book)
	if name == target {
		return View{}, op.Invalid("same_as", "is already understood as %s", name)
	}
	if others := aliasesOf(*next, name); len(others) > 0 {
		return View{}, op.Invalid("symbol", "is what %s stands for: remove that alias first", others[0])
	}
	if _, described := next.Terms[name]; described {
		return View{}, op.Invalid("symbol", "has terms of its own, which an alias would hide: remove them first")
	}
	next.Aliases[name] = target
	return s.adopt(ctx, call, next, Aliased, changeValue{Symbol: in.Symbol, Name: name, SameAs: target, Reason: in.Reason})
}

// SetTerms replaces some of what a symbol implies.
var SetTerms = op.Define[TermsInput, View](op.Definition{
	Name: "set_instrument_terms", Title: "Set an instrument's terms",
	Description: "Say what an instrument is in a book. What is left out stays as it was. Terms for a future's root, such as /ZC, hold for all its months. " +
		"Agents' fills are valued again; a statement's keep its terms.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin, Heavy: true,
	Method: http.MethodPost, Path: "/instruments/terms",
})

// TermsInput is the input of [SetTerms].
type TermsInput struct {
	Change
	Multiplier *op.Decimal     `json:"multiplier,omitempty" exclusiveMinimum:"0" doc:"What a move of 1 in the price is worth for a quantity of 1, or an inverse contract's face value."`
	Inverse    *bool           `json:"inverse,omitempty" doc:"Whether a contract is a fixed amount of the currency, settled in the coin."`
	Currency   string          `json:"currency,omitempty" maxLength:"10" doc:"Of its prices."`
	Underlying string          `json:"underlying,omitempty" maxLength:"64" doc:"What it is a bet on."`
	Kind       instrument.Kind `json:"kind,omitempty" enum:"share,pair,future,perpetual,option,bond,other"`
}

var currencyCode = regexp.MustCompile(`^(?:[A-Z0-9]{3,10})?$`)

func (s *Service) setTerms(ctx context.Context, call *op.Call, in TermsInput) (View, error) {
	if err := cmp.Or(checkSymbol("symbol", in.Symbol), checkSymbol("underlying", in.Underlying)); err != nil {
		return View{}, err
	}
	currency := instrument.Tidy(in.Currency)
	if !currencyCode.MatchString(currency) {
		return View{}, op.Invalid("currency", "must be a code of 3 to 10 letters or digits, such as EUR or USDT; got %q", in.Currency)
	}
	underlying := call.Book.Instrument(in.Underlying).Underlying
	if in.Multiplier == nil && in.Inverse == nil && currency == "" && underlying == "" && in.Kind == "" {
		return View{}, op.Invalid("multiplier", "or another term is required")
	}
	name, next := call.Book.Instrument(in.Symbol).Name, draft(call.Book)
	terms := next.Terms[name]
	terms.Kind, terms.Underlying = cmp.Or(in.Kind, terms.Kind), cmp.Or(underlying, terms.Underlying)
	terms.Inverse, terms.Currency = cmp.Or(in.Inverse, terms.Inverse), cmp.Or(currency, terms.Currency)
	if in.Multiplier != nil {
		terms.Multiplier = in.Multiplier.Decimal
	} else if in.Inverse != nil && *in.Inverse != call.Book.Instrument(name).Inverse {
		return View{}, op.Invalid("multiplier", "is required, since it means another thing for an inverse contract")
	}
	next.Terms[name] = terms
	return s.adopt(ctx, call, next, TermsSet, changeValue{Symbol: in.Symbol, Name: name, Terms: new(termsValue(terms)), Reason: in.Reason})
}

// Reset removes what a person said of a symbol.
var Reset = op.Define[Change, View](op.Definition{
	Name: "reset_instrument", Title: "Remove an alias or terms", Description: "Remove a symbol's alias or terms, so that a book reads it as it is spelled.",
	Effect: op.Writes, PersonOnly: true, Role: op.Admin, Heavy: true,
	Method: http.MethodPost, Path: "/instruments/reset",
})

func (s *Service) reset(ctx context.Context, call *op.Call, in Change) (View, error) {
	name, next := instrument.Of(in.Symbol).Name, draft(call.Book)
	if _, described := next.Terms[name]; !described && next.Aliases[name] == "" {
		return View{}, op.Errorf(op.NotFound, "the book %q has no alias or terms for %q", call.Book.Name, in.Symbol)
	}
	delete(next.Aliases, name)
	delete(next.Terms, name)
	return s.adopt(ctx, call, next, EntryReset, changeValue{Symbol: in.Symbol, Name: name, Reason: in.Reason})
}

func checkSymbol(field, symbol string) error {
	if strings.ContainsFunc(symbol, unicode.IsControl) {
		return op.Invalid(field, "must be one line of text")
	}
	return nil
}

// draft is a copy of the book's catalog that may be changed.
func draft(book op.Book) *instrument.Catalog {
	next := &instrument.Catalog{ID: op.NewID("catalog"), Aliases: map[string]string{}, Terms: map[string]instrument.Terms{}}
	maps.Copy(next.Aliases, entries(book).Aliases)
	maps.Copy(next.Terms, entries(book).Terms)
	return next
}

// adopt makes the catalog the book's, and derives again all that depends on it.
func (s *Service) adopt(ctx context.Context, call *op.Call, next *instrument.Catalog, eventType string, change changeValue) (View, error) {
	if len(next.Aliases)+len(next.Terms) > maxEntries {
		return View{}, op.Errorf(op.Conflict, "a book may have %d aliases and terms, and this one has them: remove one first", maxEntries)
	}
	former := call.Book.Catalog
	call.Book.Catalog = next
	call.Record(op.Event{Type: eventType, BookID: call.Book.ID, SubjectID: call.Book.ID, Value: change})
	if err := s.Store.SaveCatalog(ctx, call.Book.ID, next); err != nil {
		return View{}, err
	}
	// Tallies are kept by instrument, so they must be under the new names before any trade changes.
	if err := s.Ledger.Rebuild(ctx, call.Book); err != nil {
		return View{}, err
	}
	if err := s.Positions.Recatalog(ctx, call, former); err != nil {
		return View{}, err
	}
	if err := s.Ledger.Moved(ctx, call, ledger.Move{Restated: true}); err != nil {
		return View{}, err
	}
	spellings, err := s.spellings(ctx, call.Book)
	name := call.Book.Instrument(change.Name).Name
	return view(call.Book, name, spellings[name]), err
}
