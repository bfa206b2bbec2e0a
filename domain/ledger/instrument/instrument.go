// Package instrument says what a symbol means, and what a move in its price is worth.
//
// Every part of Ballast reads symbols through [Of], or through a book's [Catalog], which adds what
// people have said. Spellings share a name only if they share their terms. A term that the symbol
// leaves open is reported as unknown, and is never guessed.
package instrument

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shopspring/decimal"
)

// Kind is the sort of thing that an instrument is.
type Kind string

// The kinds of instrument.
const (
	Share Kind = "share"
	// Pair is a coin, a currency or a metal, bought outright.
	Pair      Kind = "pair"
	Future    Kind = "future"
	Perpetual Kind = "perpetual"
	Option    Kind = "option"
	Bond      Kind = "bond"
	// Other is a symbol that could be several things: CL is a share and a future, and US30 differs by broker.
	Other Kind = "other"
)

// Instrument is what a symbol stands for.
type Instrument struct {
	// Name is the same for every spelling, and is itself one of them. Positions are kept under it.
	Name string
	// Underlying is what it is a bet on: BTC for BTCUSDT, BTC/EUR and BTC-PERP. A cross such as EURGBP is its own.
	Underlying string
	Kind       Kind
	// Multiplier is what a move of 1 in the price is worth for a quantity of 1, in Currency.
	// For an inverse contract it is the face value of one contract. It is zero if unknown.
	Multiplier decimal.Decimal
	// Inverse means that a contract is a fixed amount of Currency, and is settled in Base.
	Inverse bool
	// Base is the currency or coin of which the price buys one. Only pairs and contracts on them have it.
	Base string
	// Currency is that of its prices. Empty means the book's.
	Currency string
	// InLots marks currencies and commodities. Their quantity is taken as units, though many platforms count lots.
	InLots bool
	// Root is the product code that all the months of a future share, such as ES.
	Root string

	// Expiry is an option's last day, as midnight in UTC. It is zero if the symbol gives none.
	Expiry time.Time
	Strike decimal.Decimal
	Put    bool
}

var one = decimal.NewFromInt(1)

// Known reports whether the instrument's size is known.
func (i Instrument) Known() bool { return i.Multiplier.IsPositive() }

// WithMultiplier returns the instrument with the multiplier that a fill or an order states. Zero states none.
func (i Instrument) WithMultiplier(stated decimal.Decimal) Instrument {
	if stated.IsPositive() {
		i.Multiplier = stated
	}
	return i
}

// FewestUnits is the size from which a fill of a currency or a metal is taken to be in units. A smaller one may be in lots.
var FewestUnits = decimal.NewFromInt(1000)

// AskLots is the question for a quantity of an instrument that is [Instrument.InLots].
func (i Instrument) AskLots() *Question {
	return &Question{Term: "multiplier", Text: i.Name + " is traded both in lots and in units, so send multiplier: the " + i.Base + " in one lot, or 1 for units"}
}

// Tidy is a symbol as it is shown and stored: in upper case, with single spaces.
func Tidy(symbol string) string { return strings.Join(strings.Fields(strings.ToUpper(symbol)), " ") }

// Of reads a symbol, in any spelling. The empty symbol gives the zero Instrument.
// It is cheap enough to call for every trade. Where there is a book, use its catalog instead.
func Of(symbol string) Instrument {
	if found, ok := memo.Load(symbol); ok {
		return *found.(*Instrument)
	}
	found := settle(Tidy(symbol))
	if found.Kind == Pair && mayBeInCents(Tidy(symbol)) {
		found.InLots = true
	}
	if len(symbol) <= longestSymbol {
		if memoSize.Add(1) > memoLimit {
			memo.Clear()
			memoSize.Store(0)
		}
		// The symbol may be a slice of a whole file, which the memo must not keep alive.
		symbol = strings.Clone(symbol)
		memo.Store(symbol, &found)
	}
	return found
}

const (
	// longestSymbol is the most bytes that any known spelling needs.
	longestSymbol = 64
	// memoLimit holds the memo to about 10 MB.
	memoLimit = 20_000
)

var (
	memo     sync.Map // symbol -> *Instrument
	memoSize atomic.Int64
)

// settle parses a symbol, and checks that the resulting name parses to the same name and kind. If not, the instrument is unknown.
func settle(symbol string) Instrument {
	found := read(symbol)
	if found.Name == symbol {
		return found
	}
	if again := read(found.Name); again.Name == found.Name && again.Kind == found.Kind {
		return again
	}
	return unknown(Other, strings.Clone(symbol), found.Underlying)
}

// read tries each family of spellings, from the most distinctive to the least.
func read(symbol string) Instrument {
	if symbol == "" {
		return Instrument{}
	}
	if len(symbol) > longestSymbol {
		return unknown(Other, symbol, symbol)
	}
	venue, symbol := cutVenue(strings.Clone(symbol))
	if found, ok := readListing(venue, symbol); ok {
		return found
	}
	for _, family := range []func(string) (Instrument, bool){readOption, readCoinContract, readPair, readFuture, readBond} {
		if found, ok := family(symbol); ok {
			return found
		}
	}
	return readTicker(symbol)
}

// unknown is an instrument whose size has to be asked for.
func unknown(kind Kind, name, underlying string) Instrument {
	return Instrument{Name: name, Underlying: underlying, Kind: kind}
}

// set makes a set of the words in a text.
func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
