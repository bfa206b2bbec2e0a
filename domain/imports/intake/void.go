package intake

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// VoidImport takes an import out of its book.
var VoidImport = op.Define[VoidInput, Voided](op.Definition{
	Name: "void_import", Title: "Void an import",
	Description: "Withdraw all that an import says, and cancel its armed plans. The book keeps the trades, fills and cash entries that other sources support, " +
		"with people's corrections. The file can then be imported anew.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true, LocksLate: true, Heavy: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/imports/{import_id}/void",
})

// VoidInput is the input of [VoidImport].
type VoidInput struct {
	op.InBook
	ImportID string `json:"import_id"`
	Reason   string `json:"reason" maxLength:"1000" doc:"Why the import is being voided."`
}

// Voided is the output of [VoidImport].
type Voided struct {
	View
	VoidedTrades   int      `json:"voided_trades" doc:"Those that no other source supports, and those that rested on its fills."`
	RevisedTrades  int      `json:"revised_trades" doc:"Those that now have what the other sources say, such as a claim's own figures."`
	PairedAgain    int      `json:"paired_again" doc:"Trades that the remaining sources make, and that the book did not show."`
	VoidedCash     int      `json:"voided_cash_entries"`
	CancelledPlans int      `json:"cancelled_plans"`
	Warnings       []string `json:"warnings"`
	op.Receipt
}

func (s *Service) void(ctx context.Context, call *op.Call, in VoidInput) (out Voided, err error) {
	if err := s.Store.LockImports(ctx, call.Book.ID); err != nil {
		return out, err
	}
	voided, err := s.Store.ImportByID(ctx, call.Book.ID, in.ImportID)
	switch {
	case err != nil:
		return out, err
	case voided.VoidedAt != nil:
		return out, op.Errorf(op.Conflict, "the import %s is already voided", voided.ID)
	case voided.Format == source.PairedAgain:
		return out, op.Errorf(op.Conflict, "these trades follow from the fills of other imports: void those instead")
	}
	voided.VoidedAt, voided.VoidReason = &call.Now, in.Reason
	if err := s.Store.SaveFate(ctx, voided); err != nil {
		return out, err
	}
	if err := call.LockBook(ctx); err != nil {
		return out, err
	}
	before, err := s.Ledger.State(ctx, call.Book)
	if err != nil {
		return out, err
	}
	if out, err = s.withdraw(ctx, call, voided); err != nil {
		return out, err
	}
	if out.CancelledPlans, err = s.disarmPlans(ctx, call, voided); err != nil {
		return out, err
	}
	if out.VoidedCash, err = s.voidCash(ctx, call, voided); err != nil {
		return out, err
	}
	if err := s.Ledger.GuardBrakes(ctx, call, before); err != nil {
		return out, err
	}
	if err := s.Ledger.Moved(ctx, call, ledger.Move{Restated: true}); err != nil {
		return out, err
	}
	overlapping, err := s.Store.CountOverlappingAfter(ctx, voided)
	out.Warnings = out.warnings(overlapping)
	return out, err
}

// withdraw takes an import's fills and trades out of the book's sources.
func (s *Service) withdraw(ctx context.Context, call *op.Call, voided Import) (Voided, error) {
	fills, err := s.Positions.PlanVoid(ctx, call, voided.Provenance, voided.ID)
	if err != nil {
		return Voided{}, err
	}
	change := fills.Change()
	change.Voided = []string{voided.ID}
	plan, err := s.Sources.Plan(ctx, call, change)
	if err != nil {
		return Voided{}, err
	}
	out := Voided{View: voided.view(), VoidedTrades: len(plan.Voided), PairedAgain: len(plan.Added)}
	for _, revision := range plan.Revised {
		if revision.Before.Voided {
			out.PairedAgain++
		} else {
			out.RevisedTrades++
		}
	}
	if err := s.Positions.Commit(ctx, fills); err != nil {
		return Voided{}, err
	}
	cause := source.Cause{ImportID: voided.ID, Code: source.ImportVoided, Reason: voided.VoidReason, RecordsVoid: true}
	if _, err := s.Sources.Apply(ctx, call, plan, cause); err != nil {
		return Voided{}, err
	}
	return out, s.Positions.Relist(ctx, call, voided.Provenance)
}

func (v Voided) warnings(overlapping int) (warnings []string) {
	if resting := v.VoidedTrades - v.Trades - v.Duplicates - v.Matched; resting > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the trades of other imports rested on its fills, and are voided too.", resting))
	}
	if v.RevisedTrades > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the trades stay, with what their other sources say.", v.RevisedTrades))
	}
	if v.PairedAgain > 0 {
		warnings = append(warnings, fmt.Sprintf("The remaining fills and claims add %d to the book's trades.", v.PairedAgain))
	}
	if overlapping > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the later imports were made by an earlier release, which left out rows that the book already had. "+
			"If those came from this one, import the later files again.", overlapping))
	}
	return warnings
}
