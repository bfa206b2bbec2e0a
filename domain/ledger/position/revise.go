package position

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// VoidFill takes a fill out of its book.
var VoidFill = op.Define[VoidFillInput, VoidFillOutput](op.Definition{
	Name: "void_fill", Title: "Void a fill",
	Description: "Take a fill that never happened out of its position. The rest are paired again, so trades may change. Sending or importing it again does not bring it back.",
	Scope:       op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true,
	Method: http.MethodPost, Path: "/fills/{fill_id}/void",
})

// VoidFillInput is the input of [VoidFill].
type VoidFillInput struct {
	op.InBook
	FillID string `json:"fill_id" doc:"The fill's id in a listing, or the fill_id that it was recorded with."`
	Reason string `json:"reason" maxLength:"1000" doc:"Why the fill is being voided."`
}

// VoidFillOutput is the output of [VoidFill].
type VoidFillOutput struct {
	ID            string `json:"id"`
	ChangedTrades int    `json:"changed_trades" doc:"Trades that were added or revised."`
	VoidedTrades  int    `json:"voided_trades"`
	op.Receipt
}

func (s *Service) voidFill(ctx context.Context, call *op.Call, in VoidFillInput) (out VoidFillOutput, err error) {
	found, provenance, err := s.Store.Find(ctx, call.Book.ID, in.FillID)
	switch {
	case err != nil:
		return out, err
	case found == nil:
		return out, op.Errorf(op.NotFound, "the book %q has no fill %q", call.Book.Name, in.FillID)
	case found.Voided:
		return out, op.Errorf(op.Conflict, "the fill %q is already voided", in.FillID)
	case provenance == ledger.Mock:
		return out, op.Errorf(op.Conflict, "a fill of the paper account cannot be voided: close its position with an order")
	}
	before, err := s.Ledger.State(ctx, call.Book)
	if err != nil {
		return out, err
	}
	e := &edit{revise: func(reports []*Report) []*Report {
		for _, r := range reports {
			// The stops that were moved after a fill outlive it.
			r.Voided = r.Voided || r.ID == found.ID || r.FillID == found.FillID && !r.isStop() && !found.isStop()
		}
		return reports
	}}
	e.touch(found.Instrument, found.PairedAt)
	plan, err := s.planRevision(ctx, call, Set{call.Book.ID, provenance}, e)
	if err != nil {
		return out, err
	}
	trades, err := s.apply(ctx, call, plan, source.Cause{Reason: "A fill was voided, so the rest pair differently."})
	if err != nil {
		return out, err
	}
	if err := s.Ledger.GuardBrakes(ctx, call, before); err != nil {
		return out, err
	}
	call.Record(op.Event{Type: FillVoided, BookID: call.Book.ID, SubjectID: found.FillID, Value: voidedValue{Fill: found.value(), Provenance: provenance, Reason: in.Reason}})
	out = VoidFillOutput{ID: found.FillID, ChangedTrades: len(trades.Added) + len(trades.Revised), VoidedTrades: len(trades.Voided)}
	return out, s.Ledger.Moved(ctx, call, ledger.Move{Restated: true})
}

// applied is what a plan did to the book's trades.
type applied struct {
	source.Plan
	commitment audit.Commitment
}

// apply stores a plan, and makes the book's trades follow.
func (s *Service) apply(ctx context.Context, call *op.Call, plan *Plan, cause source.Cause) (applied, error) {
	if err := s.Commit(ctx, plan); err != nil || len(plan.change.Put)+len(plan.change.Withdrawn) == 0 {
		return applied{commitment: new(audit.Batch).Commitment()}, err
	}
	trades, err := s.Sources.Plan(ctx, call, plan.Change())
	if err != nil {
		return applied{}, err
	}
	committed, err := s.Sources.Apply(ctx, call, trades, cause)
	return applied{*trades, committed}, err
}

// revise plans and applies an edit that adds nothing.
func (s *Service) revise(ctx context.Context, call *op.Call, set Set, e *edit, reason string) error {
	plan, err := s.planRevision(ctx, call, set, e)
	if err == nil {
		_, err = s.apply(ctx, call, plan, source.Cause{Reason: reason, Recount: e.formerly != nil})
	}
	return err
}

// Recatalog pairs again the fills whose symbols mean something else than under the old catalog. call.Book has the new one.
// Claims take the new terms, but keep a multiplier that they stated unless a person has set one. A file's fills keep the file's terms.
// It fails if a claim could no longer be valued.
// The caller holds the book's lock, and then calls [ledger.Service.Moved].
func (s *Service) Recatalog(ctx context.Context, call *op.Call, old *instrument.Catalog) error {
	spellings, err := s.Store.Spellings(ctx, call.Book.ID, "")()
	if err != nil {
		return err
	}
	formerly := call.Book
	formerly.Catalog = old
	for _, provenance := range []ledger.Provenance{ledger.Live, ledger.Paper, ledger.Backtest, ledger.Mock} {
		var refusal error
		e := &edit{formerly: &formerly, revise: func(reports []*Report) []*Report {
			for _, r := range reports {
				r.Instrument = call.Book.Instrument(r.Symbol).Name
				if provenance != ledger.Mock && refusal == nil {
					refusal = r.followTerms(old.Of(r.Symbol), call.Book)
				}
			}
			refusal = cmp.Or(refusal, refuseMixed(old, reports))
			return rematch(call.Book, reports)
		}}
		for _, spelling := range spellings {
			symbols := []string{spelling.Symbol, spelling.NewSymbol}
			if spelling.Provenance != provenance || !slices.ContainsFunc(symbols, func(s string) bool { return differ(old.Of(s), call.Book.Instrument(s)) }) {
				continue
			}
			for _, symbol := range slices.DeleteFunc(symbols, func(s string) bool { return s == "" }) {
				e.touch(old.Of(symbol).Name, time.Time{})
				e.touch(call.Book.Instrument(symbol).Name, time.Time{})
			}
		}
		if err := s.revise(ctx, call, Set{call.Book.ID, provenance}, e, "The book's instruments changed, so its fills pair differently."); err != nil {
			return err
		}
		if refusal != nil {
			return op.Errorf(op.Conflict, "the book has fills that could no longer be valued: %v", refusal)
		}
	}
	return nil
}

func differ(a, b instrument.Instrument) bool {
	return a.Name != b.Name || a.Underlying != b.Underlying || !a.Multiplier.Equal(b.Multiplier) || a.Inverse != b.Inverse || a.Currency != b.Currency
}

// followTerms gives the instrument's new terms to a claim, and to a listed holding that had none.
func (r *Report) followTerms(was instrument.Instrument, book op.Book) error {
	is := book.Instrument(r.Symbol)
	switch {
	case !differ(was, is):
		return nil
	case r.isRow():
		if fill := *r.Fill; r.Kind == lots.Held && r.Multiplier.IsZero() && fill.SetTerms(is, book.Currency) == nil {
			r.Fill = &fill
		}
		return nil
	case r.Kind != lots.Execution:
		return nil
	case !is.Known() || is.Multiplier.Equal(was.Multiplier):
	case r.Multiplier.Equal(was.Multiplier), !is.Multiplier.Equal(instrument.Of(is.Name).Multiplier):
		// The claim had the old instrument's multiplier, or a person has given this one.
		r.Multiplier = decimal.Zero
	}
	return r.SetTerms(is, book.Currency)
}

// refuseMixed fails if an alias joins executions that count their quantities in different units.
func refuseMixed(old *instrument.Catalog, reports []*Report) error {
	first := map[string]*Report{}
	for _, r := range reports {
		switch other := first[r.Instrument]; {
		case r.Kind != lots.Execution || r.Voided:
		case other == nil:
			first[r.Instrument] = r
		case !other.Multiplier.Equal(r.Multiplier) && old.Of(other.Symbol).Name != old.Of(r.Symbol).Name:
			return fmt.Errorf("those of %s have the multiplier %s, and those of %s have %s", other.Symbol, other.Multiplier, r.Symbol, r.Multiplier)
		}
	}
	return nil
}
