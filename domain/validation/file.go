package validation

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// The two formats that a caller can name. Both of QuantConnect's logs go by the one name.
const returnsFormat, quantConnectFormat = "returns", "quantconnect"

// readFile takes a file as a trade log if it is one, and else as a returns file.
func (s *Service) readFile(ctx context.Context, book op.Book, file []byte, options Options) (record, error) {
	if options.Format == returnsFormat || options.Column != "" || options.Values != "" {
		return s.readReturns(ctx, book, file, options)
	}
	answers, err := options.answers().For(book)
	if err != nil {
		return record{}, err
	}
	// Nothing is added to the book, so the trades of any one currency will do.
	answers.BookCurrency = cmp.Or(answers.Currency, book.Currency)
	if answers.Currency != "" {
		// Choosing a currency already says that the others are to be left out.
		answers.Kinds[imports.OtherCurrencies] = imports.RowIgnored
	}
	if options.Columns == "" {
		if isLog, err := s.Statements.Recognises(ctx, file, answers); err != nil {
			return record{}, err
		} else if !isLog {
			return s.readReturns(ctx, book, file, options)
		}
	}
	statement, err := s.Statements.Read(ctx, file, answers)
	if err != nil {
		return record{}, err
	}
	if answers.Currency != "" && statement.Foreign {
		return record{}, op.Invalid("currency", "is %s, but the file has no trades in it: give %s, or leave it out", answers.Currency, statement.Currency)
	}
	return options.recordOf(statement, book)
}

func (o Options) answers() imports.Answers {
	return imports.Answers{
		Spelling: o.Spelling, Part: o.Part, Symbol: o.Symbol, Currency: o.Currency,
		PnLIs: o.PnLIs, Multiplier: o.Multiplier, Rate: o.Rate, Columns: o.Columns,
		Rows: o.Rows, Unbought: o.Unbought, Expired: o.Expired, Amounts: o.Amounts, Totals: o.Totals, Unreadable: o.Unreadable,
	}
}

func (o Options) recordOf(statement *imports.Statement, book op.Book) (record, error) {
	outcome := statement.Settle()
	if err := statement.Unbought.Ask(outcome.Unmatched); err != nil {
		return record{}, err
	}
	if len(outcome.Trades) == 0 {
		return record{}, refusal("the file was read as %s, and closes no trade: export a longer history", statement.Format)
	}
	pieces, strategies := make([]piece, len(outcome.Trades)), map[string]bool{}
	for i, trade := range outcome.Trades {
		pieces[i] = pieceOf(ledger.Trade{Facts: trade.Facts}, book)
		strategies[trade.Strategy] = true
	}
	series, err := o.seriesOf(pieces, book)
	if err != nil {
		return record{}, err
	}
	series.warnings = append(series.warnings, outcome.Warnings...)
	if len(strategies) > 1 {
		series.warn("The file names %d strategies, and they are tested as one. To test one alone, import the file and validate it by name.", len(strategies))
	}
	if len(outcome.Open) > 0 {
		series.warn("Positions still open at the end are not counted, and the file has %d.", len(outcome.Open))
	}
	series.readAs = fmt.Sprintf("The file was read as the format %s, in %s. %s", statement.Format, statement.Currency, series.readAs)
	r := record{Series: series, format: statement.Format, currency: statement.Currency, skipped: outcome.Skipped}
	if strings.HasPrefix(r.format, quantConnectFormat) {
		r.format = quantConnectFormat
	}
	return r, nil
}

func (o Options) seriesOf(pieces []piece, book op.Book) (*Series, error) {
	if o.PeriodsPerYear != 0 {
		return nil, op.Invalid("periods_per_year", "is for returns files: trades are summed by day, so leave it out")
	}
	zone, err := o.Zone()
	if err != nil {
		return nil, err
	}
	trades := positionsOf(pieces)
	series, err := FromTrades(trades, cmp.Or(zone, book.Zone), o.StartingEquity.Optional())
	if err == nil && len(trades) < len(pieces) {
		series.readAs += fmt.Sprintf(" The %d trades are %d positions, each counted once, when its last part closed.", len(pieces), len(trades))
	}
	return series, err
}

func (s *Service) readReturns(ctx context.Context, book op.Book, file []byte, options Options) (record, error) {
	column, err := s.Columns.ReadColumn(ctx, file, options)
	if err != nil {
		return record{}, err
	}
	r := record{format: returnsFormat, skipped: column.Skipped}
	switch {
	case options.Values == Amounts:
		r.format = string(Amounts)
		r.Series, err = options.seriesOfAmounts(column, book)
	case options.StartingEquity != nil:
		err = op.Invalid("starting_equity", "is for trades and P&L, and this is a returns file: leave it out")
	default:
		r.Series, err = FromColumn(column, options.Values, options.PeriodsPerYear)
	}
	if err != nil {
		return record{}, err
	}
	r.warnings = append(r.warnings, column.Warnings...)
	return r, nil
}

// seriesOfAmounts takes each row as a trade that closed on the date that it shows.
func (o Options) seriesOfAmounts(column Column, book op.Book) (*Series, error) {
	if !column.Dated || column.InPercent {
		return nil, op.Invalid("values", "can be pnl only for amounts of money with dates")
	}
	zone, err := o.Zone()
	if err != nil {
		return nil, err
	}
	pieces := make([]piece, len(column.Rows))
	for i, row := range column.Rows {
		const noon = 12 // an hour that no change of the clocks skips
		year, month, day := row.Time.Date()
		pieces[i].Trade = Trade{ExitAt: time.Date(year, month, day, noon, 0, 0, 0, cmp.Or(zone, book.Zone)), PnL: decimal.NewFromFloat(row.Value)}
	}
	series, err := o.seriesOf(pieces, book)
	if err != nil {
		return nil, err
	}
	series.readAs = fmt.Sprintf("Each row of column %s was read as one trade's P&L. %s", column.Name, series.readAs)
	return series, nil
}
