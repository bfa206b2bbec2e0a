package imports

import (
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// DateOrder is how to read a date such as 03/04/26.
type DateOrder string

// The date orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// DecimalMark is what comes before a number's fraction.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// Basis says whether a P&L already has its fees taken out.
type Basis string

// The bases.
const (
	Net   Basis = "net"
	Gross Basis = "gross"
)

// Ruling answers a question about what a file's rows mean.
type Ruling string

// The rulings, each beside the question that it answers.
const (
	// SoldShort and HeldEarlier answer [AskUnbought].
	SoldShort   Ruling = "short"
	HeldEarlier Ruling = "earlier"
	// Worthless and StillOpen answer [AskExpired].
	Worthless Ruling = "worthless"
	StillOpen Ruling = "open"
	// Trust answers [AskAmounts]. Ignore answers that, and [AskTotals].
	Trust  Ruling = "trust"
	Ignore Ruling = "ignore"
	// Skip answers [AskUnreadable].
	Skip Ruling = "skip"
)

// EverySymbol is the key of a multiplier that was given with no symbol.
const EverySymbol = "*"

// OtherCurrencies is the subject of [AskRows] that stands for the rows which are not in the currency that is read.
const OtherCurrencies = "other currencies"

// Spelling is what a caller may say about how any file is written. An operation's input embeds it.
type Spelling struct {
	Timezone    string      `json:"timezone,omitempty" doc:"The zone of times that name none, such as Europe/Athens. Defaults to the book's."`
	DateOrder   DateOrder   `json:"date_order,omitempty" enum:"dmy,mdy,ymd" doc:"How to read a date such as 03/04/2026, when the file does not show it."`
	DecimalMark DecimalMark `json:"decimal_mark,omitempty" enum:"point,comma" doc:"How to read a number such as 1,234, when the file does not show it."`
	Encoding    string      `json:"encoding,omitempty" doc:"The encoding of text that is not UTF-8 and has no byte-order mark, such as windows-1250."`
}

// Zone is the zone that Timezone names, or nil if it is blank.
func (s Spelling) Zone() (*time.Location, error) {
	if s.Timezone == "" {
		return nil, nil
	}
	zone, err := time.LoadLocation(s.Timezone)
	if err != nil || zone == time.Local {
		return nil, op.Invalid("timezone", "must be an IANA zone, such as Europe/Athens or UTC; got %q", s.Timezone)
	}
	return zone, nil
}

// Answers is what a caller may say about a statement. An operation's input embeds it.
type Answers struct {
	Spelling
	Filename   string            `json:"filename,omitempty" maxLength:"255" doc:"The file's name. It never decides the format."`
	Format     string            `json:"format,omitempty" doc:"Read the file only as this format. By default its content decides."`
	Part       string            `json:"part,omitempty" maxLength:"1000" doc:"The sheet, archive member or strategy to read, when several hold trades."`
	Symbol     string            `json:"symbol,omitempty" maxLength:"64" doc:"The instrument of rows that name none."`
	Strategy   string            `json:"strategy,omitempty" doc:"The strategy of rows that name none."`
	Currency   string            `json:"currency,omitempty" maxLength:"10" doc:"The currency of a file that names none. Defaults to the book's."`
	Provenance ledger.Provenance `json:"provenance,omitempty" enum:"live,paper,backtest,mock" doc:"Defaults to what the file says: backtest for a tester's report, paper for a demo account, else live."`
	PnLIs      Basis             `json:"pnl_is,omitempty" enum:"net,gross" doc:"Whether a table's P&L column already has the fees taken out."`
	Multiplier string            `json:"multiplier,omitempty" maxLength:"4000" doc:"What a move of 1 in the price is worth for one contract: 50, or /ES=50,/NQ=20."`
	Rate       string            `json:"rate,omitempty" maxLength:"1000" doc:"The price of an asset that fees or prices are in, in the results' currency: BNB=600. Also any other ratio that a question names."`
	Columns    string            `json:"columns,omitempty" maxLength:"4000" doc:"A table's columns, by heading or number: time=Datum,price=#4. A role with nothing after = has no column."`
	Rows       string            `json:"rows,omitempty" maxLength:"4000" doc:"What a table's unknown kinds of row are: Spinoff=transfer,Journal=ignore."`
	Unbought   Ruling            `json:"unbought,omitempty" enum:"short,earlier" doc:"Whether an unmarked sale of what was never bought is a short, or sells an earlier holding."`
	Expired    Ruling            `json:"expired,omitempty" enum:"worthless,open" doc:"What became of options that are past their expiry, and that no row closes."`
	Amounts    Ruling            `json:"amounts,omitempty" enum:"trust,ignore" doc:"Whether a row's amount stands where its quantity, price and fees give another."`
	Totals     Ruling            `json:"totals,omitempty" enum:"ignore" doc:"Import the rows although the file's own totals differ."`
	Unreadable Ruling            `json:"unreadable,omitempty" enum:"skip" doc:"Leave out the rows that cannot be read, and the other fills of their symbols."`
}

// Options is [Answers] checked, with what the book supplies.
type Options struct {
	Answers
	BookCurrency string
	BookZone     *time.Location
	// Catalog has the book's own aliases and terms.
	Catalog *instrument.Catalog
	// GivenZone is nil unless the caller named one.
	GivenZone *time.Location
	// Multipliers and Rates have keys in upper case.
	Multipliers, Rates map[string]decimal.Decimal
	Mapping            map[Role]string
	// Kinds is [Answers.Rows] parsed. Its keys are the words as the caller typed them.
	Kinds map[string]RowKind
}

// For checks the answers, and makes the options for a book.
func (a Answers) For(book op.Book) (Options, error) {
	a.Symbol, a.Strategy = ledger.NormalSymbol(a.Symbol), strings.TrimSpace(a.Strategy)
	a.Currency = strings.ToUpper(strings.TrimSpace(a.Currency))
	options := Options{Answers: a, BookCurrency: book.Currency, BookZone: book.Zone, Catalog: book.Catalog, Mapping: map[Role]string{}}
	var err error
	if options.GivenZone, err = a.Zone(); err != nil {
		return Options{}, err
	}
	if options.Multipliers, err = parseAmounts(AskMultiplier, a.Multiplier, "/ES=50,/NQ=20"); err != nil {
		return Options{}, err
	}
	if options.Rates, err = parseAmounts(AskRate, a.Rate, "BNB=600"); err != nil {
		return Options{}, err
	}
	for _, pair := range splitList(a.Columns) {
		name, column, paired := strings.Cut(pair, "=")
		role := Role(strings.ToLower(strings.TrimSpace(name)))
		if !paired || !slices.Contains(Roles, role) {
			return Options{}, op.Invalid(string(AskColumns), "must be pairs such as time=Datum,price=#4, with roles among %v; got %q", Roles, pair)
		}
		if column = strings.TrimSpace(column); column == NoColumn {
			column = ""
		}
		options.Mapping[role] = column
	}
	if options.Kinds, err = parseKinds(a.Rows); err != nil {
		return Options{}, err
	}
	return options, nil
}

func parseKinds(list string) (map[string]RowKind, error) {
	kinds := map[string]RowKind{}
	for _, pair := range splitList(list) {
		word, name, _ := strings.Cut(pair, "=")
		kind := RowKind(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(RowKinds, kind) {
			return nil, op.Invalid(string(AskRows), "must be pairs such as Spinoff=transfer, with kinds among %v; got %q", RowKinds, pair)
		}
		kinds[strings.TrimSpace(word)] = kind
	}
	return kinds, nil
}

func parseAmounts(parameter Parameter, list, example string) (map[string]decimal.Decimal, error) {
	amounts := map[string]decimal.Decimal{}
	pairs := splitList(list)
	for _, pair := range pairs {
		subject, text := EverySymbol, pair
		if at := strings.LastIndex(pair, "="); at >= 0 {
			subject, text = ledger.NormalSymbol(pair[:at]), pair[at+1:]
		}
		// A bare number beside others is most likely the end of a decimal comma.
		stray := subject == EverySymbol && (len(pairs) > 1 || parameter == AskRate)
		amount, err := op.ParseDecimal(text)
		// A rate of 0 leaves an asset's fees out.
		if err != nil || amount.IsNegative() || amount.IsZero() && parameter != AskRate || stray {
			return nil, op.Invalid(string(parameter), "must give positive numbers with a decimal point, such as %s; got %q", example, list)
		}
		amounts[subject] = amount.Decimal
	}
	return amounts, nil
}

func splitList(list string) []string {
	return strings.FieldsFunc(strings.TrimSpace(list), func(r rune) bool { return r == ',' })
}
