package intake

import (
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
)

// endExpired deals with the options that the book would hold past their expiry, whichever file opened them.
// It reports whether it added entries to the statement, whose rows must then be planned again.
func (s *Service) endExpired(ctx context.Context, call *op.Call, d *draft, rows *rowsDraft) (bool, error) {
	file := d.statement
	if rows.fills == nil || len(file.Fills) == 0 || d.request.Expired == imports.StillOpen {
		return false, nil
	}
	open, err := s.Positions.OpenAfter(ctx, rows.fills.Plan)
	if err != nil {
		return false, err
	}
	var entries []imports.Fill
	// A platform that lists expiries will have the later ones in its next file, so those need no answer now.
	overdue := !file.ListsExpiries
	for _, p := range open {
		of := call.Book.Instrument(p.Symbol)
		last := imports.Fill{Account: p.Account, Symbol: p.Symbol, Currency: p.Currency, At: p.OpenedAt, Line: file.Fills[len(file.Fills)-1].Line}
		if p.MarkSource == position.FromFill {
			last.At = p.MarkedAt
		}
		if entry, expires := imports.ExpiryOf(last, of); expires && entry.At.Before(call.Now) {
			entries, overdue = append(entries, entry), overdue || of.Expiry.Before(file.LastDay())
		}
	}
	switch question := imports.AskOfExpiries(entries); {
	case len(entries) == 0:
	case d.request.Expired == imports.Worthless:
		file.AddEntries(entries)
		return true, nil
	case overdue:
		return false, imports.Ask(question)
	default:
		file.Optional = append(slices.Clip(file.Optional), question)
		rows.outcome.Warnings = append(rows.outcome.Warnings, question.Text)
	}
	return false, nil
}
