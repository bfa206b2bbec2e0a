package intake

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// journalFormat is the format of an agent's own memory database. Its trade ids are kept, because agents already
	// use them. An import in this format confirms no trades.
	journalFormat = "tradememory"
	// maxTradeID is the limit of remember_trade's trade_id.
	maxTradeID = 128
	// fewFills is the most fills that are planned under the book's lock from the start. So few are stored quickly
	// enough for other writers to wait.
	fewFills = 1000
)

// rowsDraft is what a file's closed trades and fills do to a book.
type rowsDraft struct {
	outcome imports.Outcome
	// reports has one for each of the outcome's trades, except those that the book's fills already produce unchanged.
	reports []source.Report
	trades  *source.Plan
	// fills is nil unless the book stores the file's fills.
	fills *position.ImportPlan
	// misfiled takes out the fills of an earlier reading that had another provenance.
	misfiled []*position.Plan
	// count is the number of the file's rows, and renamed that of the trades which cannot keep their ids.
	count, renamed int
	// closes is the number of trades in outcome. It is kept because outcome is freed once it has been reported.
	closes int
	// replacing means that the rows take the place of an earlier reading's.
	replacing bool
	// change is what the trades are planned from.
	change source.Change
}

// separate reports whether the rows may be written before the book is locked.
func (r *rowsDraft) separate() bool {
	return r.trades.Separate() && (r.fills == nil || r.fills.Separate())
}

// draftRows plans the file's rows, in place of those of the imports in replaces. It locks the book unless the rows
// can be written without the lock.
func (s *Service) draftRows(ctx context.Context, call *op.Call, d *draft, replaces []Import) (*rowsDraft, error) {
	rows, err := s.pairRows(ctx, call, d, replaces)
	if err != nil {
		return nil, err
	}
	return rows, s.planTrades(ctx, call, d, rows)
}

// pairRows is the part of draftRows that needs the file's fills.
func (s *Service) pairRows(ctx context.Context, call *op.Call, d *draft, replaces []Import) (*rowsDraft, error) {
	rows := &rowsDraft{count: len(d.statement.Trades) + len(d.statement.Fills), replacing: len(replaces) > 0}
	change := source.Change{}
	if d.added.Confirmed {
		change.Doubtful = cmp.Or(d.request.Doubtful, source.Later)
	}
	for _, earlier := range replaces {
		change.Voided = append(change.Voided, earlier.ID)
	}
	listed := d.statement.Trades
	// Backtests are independent, so one run's fills never close another's positions.
	keepsFills := d.statement.Provenance != ledger.Backtest && (len(d.statement.Fills) > 0 || rows.replacing)
	if !keepsFills {
		rows.outcome = d.statement.Settle()
		listed = rows.outcome.Trades
	}
	overlaps, err := s.reportListed(ctx, call, d, rows, listed)
	if err == nil && (overlaps || rows.replacing || keepsFills && (len(d.statement.Fills) <= fewFills || d.overtaken)) {
		err = s.lock(ctx, call, d, rows)
	}
	if err == nil && keepsFills {
		err = s.draftFills(ctx, call, d, rows, &change)
	}
	if err != nil {
		return nil, err
	}
	change.Put, change.Fresh = slices.Clip(rows.reports), !overlaps && !rows.replacing && (!keepsFills || rows.fills.Change().Fresh)
	for _, earlier := range replaces {
		if earlier.Provenance == d.added.Provenance {
			continue
		}
		plan, err := s.Positions.PlanVoid(ctx, call, earlier.Provenance, earlier.ID)
		if err != nil {
			return nil, err
		}
		rows.misfiled = append(rows.misfiled, plan)
		change.Put, change.Withdrawn = append(change.Put, plan.Change().Put...), append(change.Withdrawn, plan.Change().Withdrawn...)
	}
	change.Imported = true
	rows.change = change
	return rows, nil
}

func (s *Service) planTrades(ctx context.Context, call *op.Call, d *draft, rows *rowsDraft) (err error) {
	if rows.trades, err = s.Sources.Plan(ctx, call, rows.change); err != nil || d.locked || d.request.DryRun || rows.separate() {
		return err
	}
	if err := s.lock(ctx, call, d, rows); err != nil {
		return err
	}
	rows.trades, err = s.Sources.Plan(ctx, call, rows.change)
	return err
}

// reportListed makes a report of each trade that the file lists as closed, and says whether the book knows any of them.
func (s *Service) reportListed(ctx context.Context, call *op.Call, d *draft, rows *rowsDraft, listed []imports.Trade) (overlaps bool, err error) {
	if len(listed) == 0 {
		return false, nil
	}
	sortByClose(listed)
	keys, prefixes := make([]string, len(listed)), make([]string, len(listed))
	for i := range listed {
		// Provenances are kept apart, so that a mock copy of a file cannot keep the real one out.
		keys[i] = string(listed[i].Provenance) + ":" + listed[i].Key
		prefixes[i] = imports.ContentOf(keys[i])
	}
	stored, err := s.Sources.Keys(ctx, call.Book, prefixes)
	if err != nil {
		return false, err
	}
	rows.reports = make([]source.Report, len(listed))
	known := map[string]bool{}
	for i, at := range imports.Match(keys, stored) {
		if at >= 0 {
			keys[i], known[stored[at]] = stored[at], true
		}
		rows.reports[i] = d.reportOf(call, &listed[i], keys[i])
	}
	if d.statement.Format == journalFormat {
		return len(known) > 0, s.keepIDs(ctx, call.Book, rows, stored)
	}
	overlaps, err = s.Sources.Recognise(ctx, call, rows.reports, known)
	return overlaps || len(known) > 0, err
}

func (d *draft) reportOf(call *op.Call, t *imports.Trade, key string) source.Report {
	report := source.Report{Source: d.added.ID, Key: key, Ref: t.Ref, Account: t.Account, Confirmed: d.added.Confirmed, Facts: t.Facts}
	if report.Ref == "" && !d.statement.CountsRows {
		report.Ref = t.Serial
	}
	if len(report.Ref) > maxTradeID {
		report.Ref = ""
	}
	if call.Actor.Kind == op.Agent {
		report.TokenID = call.Actor.TokenID
	}
	if strings.ContainsFunc(report.Strategy, unicode.IsControl) {
		report.Strategy = strings.Join(strings.FieldsFunc(report.Strategy, unicode.IsControl), " ")
	}
	return report
}

func closedAt(t *imports.Trade) time.Time { return *cmp.Or(t.ExitAt, t.Timestamp) }

// sortByClose first reverses a file that lists the newest first, so that the trades of one day or instant keep their true order.
func sortByClose(trades []imports.Trade) {
	if len(trades) > 0 && closedAt(&trades[0]).After(closedAt(&trades[len(trades)-1])) {
		slices.Reverse(trades)
	}
	imports.SortLarge(trades, func(a, b *imports.Trade) int { return closedAt(a).Compare(closedAt(b)) })
}

// keepIDs asks for each new trade to have the id that it had, if that is free. stored has the keys that the book knows, in order.
func (s *Service) keepIDs(ctx context.Context, book op.Book, rows *rowsDraft, stored []string) error {
	ids := make([]string, len(rows.reports))
	for i := range rows.reports {
		ids[i] = rows.reports[i].Ref
	}
	existing, err := s.Sources.Store.Trades(ctx, book.ID, ids)
	taken, used := make(map[string]*ledger.Trade, len(existing)), map[string]bool{}
	for i := range existing {
		taken[existing[i].ID] = &existing[i]
	}
	for i, id := range ids {
		report := &rows.reports[i]
		_, known := slices.BinarySearch(stored, report.Key)
		switch holder := taken[id]; {
		case known || holder != nil && !holder.Voided && sameResult(&holder.Facts, &report.Facts):
			// The book already has this trade, by its key or under the same id, so it needs no new id.
		case holder != nil || used[id] || id == "" || ledger.CheckTradeID(id) != nil:
			report.Ref = ""
			rows.renamed++
		default:
			report.WantedID, used[id] = id, true
		}
	}
	return err
}

func sameResult(a, b *ledger.Facts) bool {
	return a.Provenance == b.Provenance && a.Symbol == b.Symbol && a.Direction == b.Direction && a.PnL.Equal(b.PnL)
}
