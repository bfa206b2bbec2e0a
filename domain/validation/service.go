package validation

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// mostSkipped keeps a result short enough for a model to read.
const mostSkipped = 100

// Ports are the Service's dependencies.
type Ports struct {
	Statements StatementReader
	Columns    ColumnReader
	Trades     TradeStore
}

// StatementReader reads trade logs.
type StatementReader interface {
	imports.Reader
	// Recognises reports whether the file holds trades or fills.
	Recognises(ctx context.Context, file []byte, options imports.Options) (bool, error)
}

// ColumnReader reads one column of a returns file. Its error says why the file is refused, or what to answer.
type ColumnReader interface {
	ReadColumn(ctx context.Context, file []byte, options Options) (Column, error)
}

// TradeStore is the part of [ledger.Store] that validation reads.
type TradeStore interface {
	EachTrade(ctx context.Context, bookID string, filter ledger.TradeFilter, visit func(ledger.Trade)) error
	Results(ctx context.Context, bookID string, filter ledger.Cell) ([]ledger.Tally, error)
}

// Service runs the validations. It stores nothing.
type Service struct{ Ports }

// NewService returns a Service.
func NewService(ports Ports) *Service {
	return &Service{Ports: ports}
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, ValidateStrategy, s.validateStrategy)
	op.Handle(r, ValidateFile, s.validateFile)
}

// record is a series and where it came from.
type record struct {
	*Series
	format     string
	currency   string
	provenance ledger.Provenance
	skipped    []imports.Skipped
}

func (s *Service) validateStrategy(ctx context.Context, call *op.Call, in StrategyInput) (Result, error) {
	file, err := contentOf("csv", in.CSV, "file_path", in.FilePath)
	if err != nil {
		return Result{}, err
	}
	benchmark, err := contentOf("benchmark_csv", in.BenchmarkCSV, "benchmark_path", in.BenchmarkPath)
	if err != nil {
		return Result{}, err
	}
	if file != nil || benchmark != nil {
		_, leave, err := call.LoadFile(ctx, func() ([]byte, error) { return file, nil }, benchmark)
		if err != nil {
			return Result{}, err
		}
		defer leave()
	}
	if file == nil {
		return s.validateBook(ctx, call, in.Options, in.Provenance, benchmark)
	}
	if in.Provenance != "" {
		return Result{}, op.Invalid("provenance", "chooses among the book's trades: leave it out when you send a file")
	}
	return s.validateFile(ctx, call, FileInput{File: file, Benchmark: benchmark, Options: in.Options})
}

func (s *Service) validateFile(ctx context.Context, call *op.Call, in FileInput) (Result, error) {
	// The transaction only finds the book.
	if err := call.Transact(ctx, func(context.Context) error { return nil }); err != nil {
		return Result{}, err
	}
	result, err := s.judge(ctx, in.Options, in.Benchmark, func() (record, error) { return s.readFile(ctx, call.Book, in.File, in.Options) })
	result.Filename = in.Filename
	return result, err
}

// judge does all the slow work, outside any transaction.
func (s *Service) judge(ctx context.Context, options Options, benchmark []byte, read func() (record, error)) (Result, error) {
	r, err := read()
	if err != nil {
		return Result{}, err
	}
	var market *Market
	if len(benchmark) > 0 {
		if market, err = s.readMarket(ctx, r.Series, benchmark, options); err != nil {
			return Result{}, aboutBenchmark(err)
		}
	}
	if len(r.skipped) > 0 {
		r.warn("Some rows were left out, the first at line %d: %s. Check that none of them is a result.", r.skipped[0].Line, r.skipped[0].Reason)
	}

	result := Judge(r.Series, options.NumStrategies, market)
	result.StrategyName = cmp.Or(strings.TrimSpace(options.StrategyName), "unnamed")
	result.Format, result.Provenance = r.format, r.provenance
	result.Skipped, result.SkippedCount = r.skipped[:min(len(r.skipped), mostSkipped)], len(r.skipped)
	if result.Stats.TradeStats != nil {
		result.Stats.Currency = r.currency
	}
	return result, nil
}

func (s *Service) readMarket(ctx context.Context, strategy *Series, file []byte, options Options) (*Market, error) {
	column, err := s.Columns.ReadColumn(ctx, file, Options{Spelling: options.Spelling})
	if err != nil {
		return nil, err
	}
	benchmark, err := FromColumn(column, "", 0)
	if err != nil {
		return nil, err
	}
	strategy.readAs += strings.Replace(benchmark.readAs, "Column", " The benchmark's column", 1)
	if len(column.Skipped) > 0 {
		strategy.warn("Some of the benchmark's rows were left out, the first at line %d: %s.", column.Skipped[0].Line, column.Skipped[0].Reason)
	}
	return MarketFor(strategy, benchmark)
}

func aboutBenchmark(err error) error {
	failure := op.AsError(err)
	if failure.Code == op.Internal {
		return err
	}
	message := failure.Message
	// column and values describe the strategy's file, so the benchmark's headings must speak for themselves.
	if failure.Field == "column" || failure.Field == "values" || failure.Field == string(imports.AskPart) {
		message = `it must be one table, with dates and a column headed "close" (prices) or "return" (fractions, 0.01 for 1%) that holds just that`
	}
	return &op.Error{Code: failure.Code, Field: "benchmark_csv", Message: fmt.Sprintf("the benchmark cannot be used: %s", message)}
}
