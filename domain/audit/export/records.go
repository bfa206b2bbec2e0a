package export

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/trail"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Format is a kind of file of decision records.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	JSON Format = "json"
)

var contentTypes = map[Format]string{CSV: "text/csv; charset=utf-8", JSON: "application/json"}

// RecordsInput chooses trades by what was first recorded of them.
type RecordsInput struct {
	op.InBook
	Format   Format `json:"format,omitempty" default:"csv" enum:"csv,json"`
	Strategy string `json:"strategy,omitempty" doc:"Only this strategy's trades, in any letter case. One that none of the book's trades has is refused."`
	Start    string `json:"start,omitempty" doc:"Only trades dated from this ISO 8601 day or time. With no offset it is in the book's zone."`
	End      string `json:"end,omitempty" doc:"Only trades dated before this time, or up to the end of this day."`
}

// Records downloads a book's decision records.
var Records = op.Define[RecordsInput, op.Download](op.Definition{
	Name: "download_decision_records", Title: "Download decision records",
	Description: "A book's decision records as they were frozen, in the order of the chain, each followed by its corrections and void. " +
		"The download is itself an event.",
	Scope: op.ScopeAudit, Effect: op.Records, Heavy: true,
	Method: http.MethodGet, Path: "/audit/records/download", Produces: []string{"text/csv", "application/json"},
})

func (s *Service) records(ctx context.Context, call *op.Call, in RecordsInput) (op.Download, error) {
	from, before, err := op.ParsePeriod(in.Start, in.End, call.Book.Zone)
	if err != nil {
		return op.Download{}, err
	}
	wanted := trail.RecordFilter{Strategy: strings.TrimSpace(in.Strategy), Start: from, End: before}
	if err := s.checkStrategy(ctx, call.Book, wanted.Strategy); err != nil {
		return op.Download{}, err
	}
	head, err := s.log.Head(ctx)
	if err != nil {
		return op.Download{}, err
	}
	call.Record(op.Event{Type: RecordsDownloaded, BookID: call.Book.ID, SubjectID: op.NewID("download"), Value: recordsValue{
		Format: in.Format, Strategy: wanted.Strategy, From: op.OptionalAt(from), Before: op.OptionalAt(before), LastSeq: head.Seq,
	}})
	write := func(ctx context.Context, w io.Writer) error {
		notes, err := s.notes(ctx, call)
		if err != nil {
			return err
		}
		file, err := newRecordFile(in.Format, w, notes)
		if err != nil {
			return err
		}
		if err := s.eachTrade(ctx, call, head.Seq, wanted, file.add); err != nil {
			return err
		}
		return file.finish()
	}
	name := fmt.Sprintf("%s-%s-decisions-%s.%s", call.Actor.TeamSlug, call.Book.Name, periodName(from, before, call), in.Format)
	return op.Download{Name: name, ContentType: contentTypes[in.Format], Write: write}, nil
}

// checkStrategy keeps a mistyped name from giving an empty file, which would pass for a period with no trades.
func (s *Service) checkStrategy(ctx context.Context, book op.Book, strategy string) error {
	if strategy == "" {
		return nil
	}
	if known, err := trail.HasRecord(ctx, s.log, book, trail.RecordFilter{Strategy: strategy}); err != nil || known {
		return err
	}
	if traded, err := trail.HasRecord(ctx, s.log, book, trail.RecordFilter{}); err != nil || !traded {
		return err
	}
	return op.Invalid("strategy", "is not one that any trade of the book %s was recorded with; got %.80q", book.Name, strategy)
}

// periodName gives the first and last day in the book's zone. An open period ends today.
func periodName(from, before *time.Time, call *op.Call) string {
	first, last := "start", call.Now
	if from != nil {
		first = from.In(call.Book.Zone).Format(time.DateOnly)
	}
	if before != nil {
		last = before.Add(-time.Nanosecond)
	}
	return first + "-to-" + last.In(call.Book.Zone).Format(time.DateOnly)
}

// trade is a decision record, with its event and those that amended it.
type trade struct {
	record     trail.Record
	event      []byte
	amendments [][]byte
}

// eachTrade visits the book's wanted trades as the chain had them at lastSeq.
func (s *Service) eachTrade(ctx context.Context, call *op.Call, lastSeq int64, wanted trail.RecordFilter, visit func(trade) error) error {
	amended, err := s.findAmendments(ctx, call, lastSeq)
	if err != nil {
		return err
	}
	return s.eachLink(ctx, call, 1, lastSeq, func(link audit.Link) error {
		if link.BookID != call.Book.ID || !ledger.RecordsTrades(link.Type) {
			return nil
		}
		contentHash := audit.ContentHash(link.Body)
		take := func(event []byte) error {
			record, err := trail.ReadRecord(event, contentHash)
			if err != nil || !wanted.Matches(record) {
				return err
			}
			amendments, err := amended.of(ctx, record.TradeID())
			if err != nil {
				return err
			}
			return visit(trade{record: record, event: event, amendments: amendments})
		}
		if audit.HasBatch(link.Type) {
			return s.eachRecord(ctx, call, link.Seq, func(record []byte) error { return take(link.With(record)) })
		}
		return take(link.Body)
	})
}
