package gate

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
)

// occasionIn is [occasionOf] in a symbol's market. It fills in the regime and the ATR that the caller left out, where the team's bars can tell.
func (s *Service) occasionIn(ctx context.Context, call *op.Call, asOf, symbol string, regime *string, atr **float64) (occasion, error) {
	on, err := occasionOf(call, asOf)
	if err != nil {
		return on, err
	}
	markets, err := s.records.Markets(ctx, call, call.Book)
	if err != nil {
		return on, err
	}
	on.derived = markets.At(symbol, on.Now).Fill(regime, atr)
	return on, nil
}

func tellDerived(d stream.Derived) string {
	var values []string
	if d.Regime != "" {
		values = append(values, "the regime "+d.Regime)
	}
	if d.ATRD1 != nil {
		values = append(values, "a daily ATR of "+strconv.FormatFloat(*d.ATRD1, 'f', -1, 64))
	}
	return fmt.Sprintf("Derived from the %s bars: %s.", d.Bars, strings.Join(values, " and "))
}

// asStated removes the values that were derived from bars, so that the audit chain never records them as the caller's input.
func (a answer) asStated() answer {
	if d := a.advice.Derived; d != nil {
		if d.Regime != "" {
			a.setup.Regime = ""
		}
		if d.ATRD1 != nil {
			a.atr = nil
		}
	}
	return a
}
