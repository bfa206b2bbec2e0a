package export

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/audit/period"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
)

// StatementInput is the input of [Statement].
type StatementInput struct {
	op.InBook
	Start string `json:"start,omitempty" doc:"From this ISO 8601 day or time. With no offset it is in the book's zone. Defaults to the beginning."`
	End   string `json:"end,omitempty" doc:"Before this time, or up to the end of this day. Defaults to now."`
}

// Statement downloads a book's statement.
var Statement = op.Define[StatementInput, op.Download](op.Definition{
	Name: "download_statement", Title: "Download a period statement",
	Description: "One HTML page to print for an auditor or investor: monthly time-weighted returns, drawdown, the share of P&L that a broker confirmed, " +
		"limits, halts, approvals, overrides, conduct and checkpoints. The download is itself an event.",
	Scope: op.ScopeAudit, Effect: op.Records, Heavy: true,
	Method: http.MethodGet, Path: "/audit/statement", Produces: []string{"text/html"},
})

func (s *Service) statement(ctx context.Context, call *op.Call, in StatementInput) (op.Download, error) {
	from, before, err := op.ParsePeriod(in.Start, in.End, call.Book.Zone)
	if err != nil {
		return op.Download{}, err
	}
	if from != nil && from.After(call.Now) {
		return op.Download{}, op.Invalid("start", "must not be in the future; got %s", in.Start)
	}
	// The seals come first, so that none covers events beyond the head.
	seals, err := s.log.Seals(ctx, audit.FirstDay, audit.LastDay)
	if err != nil {
		return op.Download{}, err
	}
	head, err := s.log.Head(ctx)
	if err != nil {
		return op.Download{}, err
	}
	scope := scopeOf(call, from, before, head.Seq)
	scope.BookID = call.Book.ID
	call.Record(op.Event{Type: StatementDownloaded, BookID: call.Book.ID, SubjectID: op.NewID("download"), Value: scope})
	write := func(ctx context.Context, w io.Writer) error {
		statements, err := s.statements(ctx, call, scope, seals)
		if err != nil {
			return err
		}
		if len(statements) == 0 {
			return op.Errorf(op.Conflict, "the book's events cannot be read: verify the chain")
		}
		page, err := statements[0].Page()
		if err == nil {
			_, err = w.Write(page)
		}
		return err
	}
	name := fmt.Sprintf("%s-%s-statement-%s.html", call.Actor.TeamSlug, call.Book.Name, periodName(from, &scope.Before.Time, call))
	return op.Download{Name: name, ContentType: "text/html; charset=utf-8", Write: write}, nil
}

// scopeOf ends a period no later than now.
func scopeOf(call *op.Call, from, before *time.Time, lastSeq int64) period.Scope {
	end := call.Now.Add(time.Microsecond)
	if before != nil && before.Before(end) {
		end = *before
	}
	return period.Scope{From: op.OptionalAt(from), Before: op.At(end), LastSeq: lastSeq}
}

// statements makes the statement of the scope's book, or of every book if the scope names none. It leaves out a book whose events
// cannot be read, since a broken chain must still give a bundle.
func (s *Service) statements(ctx context.Context, call *op.Call, scope period.Scope, seals []audit.Seal) (statements []period.Statement, err error) {
	record := bundle.NewFollower()
	err = s.eachLink(ctx, call, 1, scope.LastSeq, func(link audit.Link) error {
		if scope.BookID != "" && link.BookID != "" && link.BookID != scope.BookID {
			return nil
		}
		return record.Follow(link, func(seq int64, visit func([]byte) error) error { return s.eachRecord(ctx, call, seq, visit) })
	})
	if err != nil {
		return nil, err
	}
	var checkpoints []audit.Checkpoint
	for _, seal := range seals {
		if c, unreadable := audit.ParseCheckpoint(seal.Body); unreadable == nil {
			checkpoints = append(checkpoints, c)
		}
	}
	for _, scope.BookID = range record.BookIDs() {
		var withheld []string
		err := call.Read(ctx, func(ctx context.Context) (err error) {
			withheld, err = s.facts.Withheld(ctx, scope.BookID)
			return err
		})
		if err != nil {
			return nil, err
		}
		statement, unreadable := record.Statement(scope, withheld, checkpoints)
		if unreadable != nil {
			continue
		}
		if err := call.Read(ctx, func(ctx context.Context) error { return s.attest(ctx, call, &statement) }); err != nil {
			return nil, err
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

// attest adds what the events do not hold.
func (s *Service) attest(ctx context.Context, call *op.Call, statement *period.Statement) error {
	var from *time.Time
	if statement.From != nil {
		from = &statement.From.Time
	}
	currency, before := statement.Figures.Currency, statement.Before.Time
	names, err := s.names(ctx, call)
	if err != nil {
		return err
	}
	sums, err := s.facts.Confirmation(ctx, statement.BookID, from, before)
	if err != nil {
		return err
	}
	attested := period.Attested{Team: call.Actor.TeamSlug, MadeAt: op.At(call.Now), Names: names, ConfirmedPnL: period.Money(sums.Confirmed, currency)}
	if sums.Gross.IsPositive() {
		attested.ConfirmedShare = period.Percent(sums.ConfirmedGross.Div(sums.Gross).Truncate(4).InexactFloat64())
	}
	report, err := conduct.ReportOf(ctx, s.facts, statement.BookID, from, &before)
	tally := func(t conduct.Tally) period.Tally {
		return period.Tally{Count: t.Count, PnL: period.Money(t.PnL.Decimal, currency)}
	}
	for _, a := range report.Agents {
		attested.Conduct = append(attested.Conduct, period.Conduct{
			Agent: a.Name, Obeyed: tally(a.Obeyed), Oversized: tally(a.Oversized), Defied: tally(a.Defied), Unasked: tally(a.Unasked),
		})
	}
	statement.Attest(attested)
	return err
}
