package report

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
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

// verdicts has, for each trade, the finding that would have set its tier when its position opened.
func (s selection) verdicts(ctx context.Context, book op.Book) ([]gate.Finding, error) {
	whole := s.byPosition()
	reasons, err := whole.verdictsAtOpening(ctx, book)
	if err != nil {
		return nil, err
	}
	return spread(whole, reasons), nil
}

func (s selection) verdictsAtOpening(ctx context.Context, book op.Book) ([]gate.Finding, error) {
	byOpening := make([]int, len(s.trades))
	for i := range byOpening {
		byOpening[i] = i
	}
	slices.SortFunc(byOpening, func(a, b int) int { return cmp.Compare(s.trades[a].opened, s.trades[b].opened) })

	past := s.history(book)
	reasons := make([]gate.Finding, len(s.trades))
	for _, i := range byOpening {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t, setup := s.trades[i], s.setupOf(s.trades[i])
		verdict := past.gateAt(t.opened).Legitimacy(gate.Setup{Strategy: setup.Strategy, Symbol: setup.Symbol, Regime: setup.regime, Direction: setup.direction}, instant(t.opened))
		reasons[i] = verdict.Deciding()[0]
	}
	return reasons, nil
}

// history feeds the book's real entries to the gate, in order. Its trades and adjustments are those not yet fed.
type history struct {
	selection   selection
	gate        *gate.Replay
	trades      []trade
	adjustments []ledger.Adjustment
	// lastPiece has the id of the last trade of each position that was closed in parts.
	lastPiece map[ledger.PositionKey]string

	// ahead is nil, or a copy of the history that has skipped some date-only trades to feed later entries. It is valid until
	// aheadUntil, when the earliest of those trades' days ends.
	ahead      *history
	aheadUntil int64
	// unfinished is set on such a copy, and has the positions of the trades that it skipped.
	unfinished map[ledger.PositionKey]bool
}

func (s selection) history(book op.Book) history {
	past := history{selection: s, gate: gate.NewReplay(book), trades: s.journal.trades, adjustments: s.adjustments(), lastPiece: map[ledger.PositionKey]string{}}
	for _, pieces := range ledger.Group(past.trades, func(t trade) ledger.PositionKey { return t.position }) {
		if last := &past.trades[pieces[len(pieces)-1]]; len(pieces) > 1 {
			past.lastPiece[last.position] = last.id
		}
	}
	return past
}

// gateAt returns the gate, fed with everything that had certainly happened before the moment. Moments must come in order. A date-only
// trade sorts first in its day, but is certain only once the day ends, so the rest of that day is fed to a copy.
func (h *history) gateAt(moment int64) *gate.Replay {
	if h.ahead == nil || moment > h.aheadUntil {
		if h.ahead = nil; h.feedBefore(moment) {
			return h.gate
		}
		ahead := *h
		ahead.gate, ahead.unfinished = h.gate.Clone(), map[ledger.PositionKey]bool{}
		h.ahead, h.aheadUntil = &ahead, h.trades[0].closedBy
	}
	for !h.ahead.feedBefore(moment) {
		skipped := &h.ahead.trades[0]
		h.ahead.unfinished[skipped.position] = true
		h.ahead.trades, h.aheadUntil = h.ahead.trades[1:], min(h.aheadUntil, skipped.closedBy)
	}
	return h.ahead.gate
}

// feedBefore feeds the entries from strictly before the moment, since one at the same time may really have come after.
// It stops early, and reports false, at a trade that has only a date and may still have been open.
func (h *history) feedBefore(moment int64) bool {
	for {
		tradeDue := len(h.trades) > 0 && h.trades[0].closed < moment
		adjustmentDue := len(h.adjustments) > 0 && h.adjustments[0].At.UnixMicro() < moment
		switch {
		case adjustmentDue && (!tradeDue || h.trades[0].follows(h.adjustments[0])):
			h.gate.Adjust(h.adjustments[0])
			h.adjustments = h.adjustments[1:]
		case tradeDue && h.trades[0].closedBy >= moment:
			return false
		case tradeDue:
			h.feed(&h.trades[0])
			h.trades = h.trades[1:]
		default:
			return true
		}
	}
}

// feed passes a trade to the gate. A replay of live trades gets the simulated ones too, as the gate did at the
// time. A replay of any other provenance sees only its own trades, and treats them as live.
func (h *history) feed(t *trade) {
	setup := h.selection.setupOf(t)
	provenance := setup.Provenance
	if replayed := h.selection.coverage.Provenance; replayed != ledger.Live {
		if provenance != replayed {
			return
		}
		provenance = ledger.Live
	}
	told := ledger.Trade{ID: t.id, RecordedAt: instant(t.closed), Hearsay: t.hearsay, Facts: ledger.Facts{
		Symbol: setup.Symbol, Direction: setup.direction, Strategy: setup.Strategy, Provenance: provenance, Regime: setup.regime, PnL: t.pnl.decimal(),
	}}
	if stated(t.r) {
		told.PnLR = new(t.r)
	}
	last, parted := h.lastPiece[t.position]
	if !parted {
		h.gate.Trade(told)
		return
	}
	piece := t.piece()
	told.PositionID = strconv.FormatUint(uint64(t.position), 16)
	told.LotSize, told.Risk, told.StopLoss = amountIfAny(piece.Size), amountIfAny(piece.Risk), amountIfAny(piece.Stop)
	if t.id != last || h.unfinished[t.position] {
		h.gate.Part(told)
	} else {
		h.gate.Trade(told)
	}
}

func amountIfAny(x float64) *decimal.Decimal {
	if x == 0 {
		return nil
	}
	return new(decimal.NewFromFloat(x))
}
