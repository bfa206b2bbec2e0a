package intake

import (
	"context"
	"fmt"
	"net/http"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/op"
)

// VoidImport takes an import out of its book.
var VoidImport = op.Define[VoidInput, Voided](op.Definition{
	Name: "void_import", Title: "Void an import",
	Description: "Void the trades that an import added, drop its fills and cancel its armed plans. The fills of other imports are paired again without it. " +
		"The file can then be imported anew.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true, LocksLate: true,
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
	VoidedTrades   int      `json:"voided_trades" doc:"Its own that still stood, and those of other imports that rested on its fills."`
	PairedAgain    int      `json:"paired_again" doc:"New trades that the remaining fills make. They are listed as an import of their own."`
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
	case voided.Format == pairedAgain:
		return out, op.Errorf(op.Conflict, "these trades follow from the fills of other imports: void those instead")
	}
	voided.VoidedAt, voided.VoidReason = &call.Now, in.Reason
	if err := s.Store.SaveVoid(ctx, voided); err != nil {
		return out, err
	}
	own, err := s.Store.ReleaseKeysOf(ctx, voided.ID)
	if err != nil {
		return out, err
	}
	resting, unpaired, err := s.pairWithout(ctx, call.Book, voided)
	if err != nil {
		return out, err
	}

	if err := call.LockBook(ctx); err != nil {
		return out, err
	}
	out = Voided{View: voided.view(), PairedAgain: len(unpaired)}
	if out.CancelledPlans, err = s.disarmPlans(ctx, call, voided); err != nil {
		return out, err
	}
	why := voidedValue{ImportID: voided.ID, Cause: importVoided, Reason: in.Reason}
	if out.VoidedTrades, err = s.voidTrades(ctx, call, append(own, resting...), why); err != nil {
		return out, err
	}
	if err := s.addPairedAgain(ctx, call, voided, unpaired); err != nil {
		return out, err
	}
	overlapping, err := s.Store.CountOverlappingAfter(ctx, voided)
	out.Warnings = voidWarnings(len(resting), len(unpaired), overlapping)
	return out, err
}

// pairWithout drops an import's fills and pairs the rest. It frees and returns the
// trades of other imports that no longer come of them, and those that now do and that the book lacks.
func (s *Service) pairWithout(ctx context.Context, book op.Book, voided Import) (resting []string, unpaired []imports.Trade, err error) {
	set := FillSet{BookID: book.ID, Currency: book.Currency, Provenance: voided.Provenance}
	if set.Symbols, err = s.Store.SymbolsOf(ctx, voided); err != nil || len(set.Symbols) == 0 {
		return nil, nil, err
	}
	before, err := s.paired(ctx, set)
	if err != nil {
		return nil, nil, err
	}
	if err := s.Store.DropFills(ctx, voided); err != nil {
		return nil, nil, err
	}
	after, err := s.paired(ctx, set)
	if err != nil {
		return nil, nil, err
	}
	stands := make(map[string]bool, len(after))
	for i := range after {
		stands[after[i].Key] = true
	}
	var gone []string
	for i := range before {
		if !stands[before[i].Key] {
			gone = append(gone, storedKey(set.Provenance, before[i].Key))
		}
	}
	if resting, err = s.Store.ReleaseKeys(ctx, book.ID, gone); err != nil {
		return nil, nil, err
	}
	unpaired, err = s.unheld(ctx, book.ID, after)
	return resting, unpaired, err
}

func (s *Service) paired(ctx context.Context, set FillSet) ([]imports.Trade, error) {
	fills, err := s.Store.Fills(ctx, set)
	imports.SortFills(fills)
	trades := imports.Pair(fills).Trades
	for i := range trades {
		trades[i].Provenance = set.Provenance
	}
	return trades, err
}

func (s *Service) addPairedAgain(ctx context.Context, call *op.Call, voided Import, paired []imports.Trade) error {
	if len(paired) == 0 {
		return nil
	}
	trades := toTrades(paired, call.Now)
	added := Import{
		ID: op.NewID("import"), BookID: call.Book.ID, MemberID: call.Actor.MemberID, CreatedAt: call.Now,
		Format: pairedAgain, Provenance: voided.Provenance, Trades: len(trades), NetPnL: netPnL(trades),
	}
	value, err := s.addTrades(ctx, call.Book, added, trades)
	if err != nil {
		return err
	}
	call.Record(added.event(value))
	return s.Memory.LearnAll(ctx, call.Book, trades)
}

func voidWarnings(resting, paired, overlapping int) (warnings []string) {
	if resting > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the trades of other imports rested on its fills, and are voided too.", resting))
	}
	if paired > 0 {
		warnings = append(warnings, fmt.Sprintf("The remaining fills now pair differently, which adds %d to the book's trades.", paired))
	}
	if overlapping > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the later imports left out rows that the book already had. If those came from this one, import the later files again.", overlapping))
	}
	return warnings
}
