package trail

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// ExportInput chooses decision records by what they themselves say.
type ExportInput struct {
	TradeID  string `json:"trade_id,omitempty" maxLength:"128" doc:"Only this trade, whatever the other filters say."`
	Strategy string `json:"strategy,omitempty"`
	Start    string `json:"start,omitempty" doc:"The earliest timestamp, inclusive. ISO 8601; with no offset, in the book's time zone."`
	End      string `json:"end,omitempty" doc:"The timestamp to stop before, exclusive: 2026-04-01 ends with 31 March."`
	op.InBook
	op.Paging
}

// Export is a page of decision records.
type Export struct {
	Records []Record    `json:"records" doc:"The latest trade first."`
	Amended []Amendment `json:"amended" doc:"The later corrections and voids of these trades, which never change a record."`
	op.Page
}

// Amendment points from a record to an event that changed its trade.
type Amendment struct {
	RecordID string `json:"record_id"`
	Type     string `json:"type"`
	Seq      int64  `json:"seq"`
}

// RecordFilter chooses records. Strategy has no letter case. Start is inclusive and End exclusive.
type RecordFilter struct {
	Strategy   string
	Start, End *time.Time
}

// ExportAuditTrail reads decision records.
var ExportAuditTrail = op.Define[ExportInput, Export](op.Definition{
	Name: "export_audit_trail", Title: "Export decision records",
	Description: "Each trade's decision record as it was frozen: the trade, the market, what memory had shown, and the risk state just before it.",
	Scope:       op.ScopeAudit, Tool: true, Idempotent: true,
	Method: http.MethodGet, Path: "/audit/trail",
})

// exported is a record with its trade's position and events.
type exported struct {
	ledger.Place
	record Record
	links  []audit.Voucher
}

func (s *Service) export(ctx context.Context, call *op.Call, in ExportInput) (out Export, err error) {
	filter, err := in.filter(call.Book.Zone)
	if err != nil {
		return out, err
	}
	var found []exported
	if id := strings.TrimSpace(in.TradeID); id != "" {
		found, err = findRecord(ctx, s.Store, call.Book, id, RecordFilter{})
	} else {
		found, err = findRecords(ctx, s.Store, call.Book, filter, in.Paging)
	}
	found, out.Page = op.CutPage(found, in.Limit, func(e exported) ledger.Place { return e.Place })
	for _, e := range found {
		out.Records = append(out.Records, e.record)
		for _, link := range e.links[1:] {
			out.Amended = append(out.Amended, Amendment{RecordID: e.ID, Type: link.Type, Seq: link.Seq})
		}
	}
	return out, err
}

// filter reads a bare end date as that day's start, unlike [op.ParsePeriod]:
// agents written for tradememory-protocol ask for March with an end of 1 April.
func (in ExportInput) filter(zone *time.Location) (f RecordFilter, err error) {
	f.Strategy = strings.TrimSpace(in.Strategy)
	if f.Start, err = op.ParseOptionalTime("start", in.Start, zone); err != nil {
		return f, err
	}
	if f.End, err = op.ParseOptionalTime("end", in.End, zone); err != nil {
		return f, err
	}
	if f.Start != nil && f.End != nil && !f.End.After(*f.Start) {
		return f, op.Invalid("end", "is exclusive, so it must be after start (%s); got %s", in.Start, in.End)
	}
	return f, nil
}

// HasRecord reports whether any of the book's decision records matches.
func HasRecord(ctx context.Context, store Store, book op.Book, filter RecordFilter) (bool, error) {
	found, err := findRecords(ctx, store, book, filter, op.Paging{})
	return len(found) > 0, err
}

// findRecords returns one more than the limit, if there is one.
func findRecords(ctx context.Context, store Store, book op.Book, filter RecordFilter, page op.Paging) (found []exported, err error) {
	before, err := op.ReadCursor[ledger.Place](page.Cursor)
	for err == nil && len(found) <= page.Limit {
		var candidates []ledger.Place
		if candidates, err = store.PageCandidates(ctx, book.ID, filter, before, page.Limit+1); err != nil {
			break
		}
		for _, candidate := range candidates {
			matches, err := findRecord(ctx, store, book, candidate.ID, filter)
			if op.Is(err, op.NotFound) {
				err = unexportable(candidate.ID)
			}
			if err != nil {
				return nil, err
			}
			if before = &candidate; len(matches) > 0 {
				matches[0].Place = candidate
				found = append(found, matches[0])
			}
		}
		if len(candidates) <= page.Limit {
			break
		}
	}
	return found, err
}

// findRecord returns the trade's record if it matches, else none.
func findRecord(ctx context.Context, store Store, book op.Book, id string, filter RecordFilter) ([]exported, error) {
	links, err := store.Vouchers(ctx, book.ID, id)
	switch {
	case err != nil:
		return nil, err
	case len(links) == 0:
		return nil, noSuchTrade(book, id)
	}
	record, err := ReadRecord(links[0].Document(), audit.ContentHash(links[0].Body))
	switch {
	case err != nil || record.TradeID() != id:
		return nil, unexportable(id)
	case !filter.Matches(record):
		return nil, nil
	}
	return []exported{{Place: ledger.Place{ID: id}, record: record, links: links}}, nil
}

func unexportable(id string) error {
	return op.Errorf(op.Conflict, "the event that recorded trade %q is missing or unreadable: verify the audit chain to see where it is broken", id)
}

// Matches goes by what the record says, whatever was corrected since.
func (f RecordFilter) Matches(record Record) bool {
	return (f.Strategy == "" || strings.EqualFold(f.Strategy, record.Value.Trade.StrategyName)) &&
		(f.Start == nil || !record.Timestamp().Before(*f.Start)) &&
		(f.End == nil || record.Timestamp().Before(*f.End))
}
