package recall

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
)

// derive gives the query the regime and the ATR that its caller left out, where the team's bars can tell.
func (s *Service) derive(ctx context.Context, call *op.Call, atr *float64, r *recollection) error {
	for _, book := range r.books {
		markets, err := s.indexes.Markets(ctx, call, book)
		if err != nil {
			return err
		}
		if r.markets = append(r.markets, markets); book.ID == r.home {
			r.derived = markets.At(r.symbol, r.query.Now).Fill(&r.query.Regime, &atr)
		}
	}
	if atr != nil {
		r.query.ATR = *atr
	}
	return nil
}
