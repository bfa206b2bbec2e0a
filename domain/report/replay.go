package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/memory"
	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) replay(ctx context.Context, call *op.Call, in BookInput) (Replay, error) {
	chosen, err := s.choose(ctx, call, Input{BookInput: in})
	if err != nil {
		return Replay{}, err
	}
	reasons, err := chosen.verdicts(ctx, call.Book)
	if err != nil {
		return Replay{}, err
	}
	out := chosen.effects(reasons)
	curves := chosen.curves(call.Book, chosen.asTraded, func(i int) amount { return sized(chosen.asTraded(i), reasons[i].Allows()) })
	out.Actual, out.Gated = curves[0], curves[1]
	return out, nil
}

// verdicts has, for each trade, the finding that would have set its tier when it opened.
func (s selection) verdicts(ctx context.Context, book op.Book) ([]gate.Finding, error) {
	byOpening := make([]int, len(s.trades))
	for i := range byOpening {
		byOpening[i] = i
	}
	slices.SortFunc(byOpening, func(a, b int) int { return cmp.Compare(s.trades[a].opened, s.trades[b].opened) })

	past := history{selection: s, gate: gate.NewReplay(book), trades: s.journal.trades, adjustments: s.adjustments()}
	reasons := make([]gate.Finding, len(s.trades))
	for _, i := range byOpening {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t, setup := s.trades[i], s.setupOf(s.trades[i])
		past.tellBefore(t.opened)
		verdict := past.gate.Legitimacy(gate.Setup{Strategy: setup.Strategy, Symbol: setup.Symbol, Regime: setup.regime, Direction: setup.direction}, instant(t.opened))
		reasons[i] = verdict.Deciding()[0]
	}
	return reasons, nil
}

// history tells the gate what really happened, in order. Its trades and adjustments are those still untold.
type history struct {
	selection   selection
	gate        *gate.Replay
	trades      []trade
	adjustments []memory.Adjustment
}

// tellBefore stops short of the moment itself: what shares a time with an entry, as bare dates do, may have come after it.
func (h *history) tellBefore(moment int64) {
	for {
		tradeDue := len(h.trades) > 0 && h.trades[0].closed < moment
		adjustmentDue := len(h.adjustments) > 0 && h.adjustments[0].At.UnixMicro() < moment
		switch {
		case adjustmentDue && (!tradeDue || h.trades[0].follows(h.adjustments[0])):
			h.gate.Adjust(h.adjustments[0])
			h.adjustments = h.adjustments[1:]
		case tradeDue:
			h.tell(&h.trades[0])
			h.trades = h.trades[1:]
		default:
			return
		}
	}
}

// tell gives a replay of live trades the simulated ones too, as the gate had them. Any other stands alone, as if live.
func (h *history) tell(t *trade) {
	setup := h.selection.setupOf(t)
	provenance := setup.Provenance
	if replayed := h.selection.coverage.Provenance; replayed != memory.Live {
		if provenance != replayed {
			return
		}
		provenance = memory.Live
	}
	told := memory.Trade{ID: t.id, RecordedAt: instant(t.closed), Facts: memory.Facts{
		Symbol: setup.Symbol, Direction: setup.direction, Strategy: setup.Strategy, Provenance: provenance, Regime: setup.regime, PnL: t.pnl.decimal(),
	}}
	if stated(t.r) {
		told.PnLR = new(t.r)
	}
	h.gate.Trade(told)
}
