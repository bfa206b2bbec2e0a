package export

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit/bundle"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
)

// Facts reads what the open transaction's team knows besides its events.
type Facts interface {
	conduct.Outcomes
	// Names has those of the books and tokens by id, and if asked the members' addresses.
	Names(ctx context.Context, members bool) (map[string]string, error)
	// EachJudged visits those of the trades whose positions have been judged.
	EachJudged(ctx context.Context, bookID string, tradeIDs []string, visit func(tradeID string, p conduct.Position)) error
	// Confirmation sums the standing live trades that closed in a period.
	Confirmation(ctx context.Context, bookID string, from *time.Time, before time.Time) (Confirmation, error)
	// Withheld lists the ids of the trades whose gains wait for the book's feed. It includes voided ones,
	// since they still stand in a bundle that ends before the void.
	Withheld(ctx context.Context, bookID string) ([]string, error)
}

// Confirmation says how much of some trades' P&L a broker confirmed. The gross sums take each result without its sign.
type Confirmation struct{ Gross, ConfirmedGross, Confirmed decimal.Decimal }

// names returns names by id. It includes the members' addresses only if the actor has the team scope.
func (s *Service) names(ctx context.Context, call *op.Call) (map[string]string, error) {
	return s.facts.Names(ctx, call.Actor.Has(op.ScopeTeam))
}

// notes reads conduct as it is needed, each time in a transaction of its own.
func (s *Service) notes(ctx context.Context, call *op.Call) (*bundle.Notes, error) {
	size := func(size *decimal.Decimal) string {
		if size == nil {
			return ""
		}
		return size.String()
	}
	notes := &bundle.Notes{Judged: func(bookID string, tradeIDs []string) (map[string]bundle.Judgement, error) {
		judged := map[string]bundle.Judgement{}
		return judged, call.Read(ctx, func(ctx context.Context) error {
			return s.facts.EachJudged(ctx, bookID, tradeIDs, func(tradeID string, p conduct.Position) {
				judged[tradeID] = bundle.Judgement{TokenID: p.TokenID, Verdict: p.Verdict, Asked: size(p.Asked), Allowed: size(p.Allowed), Class: string(p.Class)}
			})
		})
	}}
	return notes, call.Read(ctx, func(ctx context.Context) (err error) {
		notes.Names, err = s.names(ctx, call)
		return err
	})
}
