package memory

import (
	"bytes"
	"cmp"
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// Recorder writes the records of a batch. Its bytes are those of [audit.Canonical], which
// would take longer over an import's trades than all the rest of it does.
type Recorder struct {
	currency string
	state    StateValue
	beliefs  map[Cell]*BeliefValue
	// openings has each cell's record up to its trade, which is the last member.
	openings map[Cell][]byte
}

// Recorder freezes the book's state and beliefs as they now are.
func (s *Service) Recorder(ctx context.Context, book op.Book) (*Recorder, error) {
	state, err := s.State(ctx, book)
	if err != nil {
		return nil, err
	}
	tallies, err := s.store.Tallies(ctx, book.ID, Cell{})
	r := &Recorder{currency: book.Currency, state: state.Value(book), beliefs: map[Cell]*BeliefValue{}, openings: map[Cell][]byte{}}
	for _, tally := range tallies {
		r.beliefs[tally.Cell] = tally.belief()
	}
	return r, err
}

// AppendRecord adds the trade's [DecisionRecord].
func (r *Recorder) AppendRecord(dst []byte, trade Trade) ([]byte, error) {
	// The cells with no belief all open alike.
	var cell Cell
	if r.beliefs[trade.cell()] != nil {
		cell = trade.cell()
	}
	if r.openings[cell] == nil {
		opening, err := upToTrade(DecisionRecord{Currency: r.currency, Belief: r.beliefs[cell], State: r.state})
		if err != nil {
			return nil, err
		}
		r.openings[cell] = opening
	}
	return appendTrade(append(dst, r.openings[cell]...), trade.Value())
}

// AppendRecord adds the amendment's own bytes.
func (a Amendment) AppendRecord(dst []byte) ([]byte, error) {
	w := canonicalWriter{out: dst}
	w.text(`{"currency":`, a.Currency)
	w.text(`,"reason":`, a.Reason)
	w.out = strconv.AppendInt(append(w.out, `,"replaces":`...), a.Replaces, 10)
	out, err := appendTrade(append(w.out, tradeMember...), a.Trade)
	return out, cmp.Or(w.err, err)
}

const tradeMember = `,"trade":`

func upToTrade(record DecisionRecord) ([]byte, error) {
	whole, err := audit.Canonical(record)
	if err != nil {
		return nil, err
	}
	return whole[:bytes.LastIndex(whole, []byte(tradeMember))+len(tradeMember)], nil
}

// appendTrade ends a record with its trade. The members are in the order of their names.
func appendTrade(dst []byte, v TradeValue) ([]byte, error) {
	w := canonicalWriter{out: dst}
	w.instant(`{"closed_at":`, &v.ClosedAt)
	w.number(`,"confidence":`, &v.Confidence)
	w.number(`,"context_atr_d1":`, v.ContextATRD1)
	w.text(`,"context_regime":`, v.ContextRegime)
	w.out = strconv.AppendBool(append(w.out, `,"corrected":`...), v.Corrected)
	w.text(`,"direction":`, string(v.Direction))
	w.number(`,"entry_price":`, &v.EntryPrice)
	w.instant(`,"entry_timestamp":`, v.EntryTimestamp)
	w.number(`,"exit_price":`, &v.ExitPrice)
	w.instant(`,"exit_timestamp":`, v.ExitTimestamp)
	w.number(`,"fees":`, v.Fees)
	w.number(`,"lot_size":`, v.LotSize)
	w.text(`,"market_context":`, v.MarketContext)
	w.number(`,"max_adverse_excursion":`, v.MaxAdverseExcursion)
	w.number(`,"pnl":`, &v.PnL)
	w.number(`,"pnl_r":`, v.PnLR)
	w.text(`,"provenance":`, string(v.Provenance))
	w.text(`,"reflection":`, v.Reflection)
	w.instant(`,"stored_at":`, &v.StoredAt)
	w.text(`,"strategy_name":`, v.StrategyName)
	w.text(`,"symbol":`, v.Symbol)
	w.out = append(w.out, `,"tags":[`...)
	separator := ""
	for _, tag := range v.Tags {
		w.text(separator, tag)
		separator = ","
	}
	w.instant(`],"timestamp":`, v.Timestamp)
	w.text(`,"trade_id":`, v.TradeID)
	w.out = strconv.AppendBool(append(w.out, `,"voided":`...), v.Voided)
	return append(w.out, "}}"...), w.err
}

// canonicalWriter writes each value after the JSON that leads up to it, and keeps its first error.
type canonicalWriter struct {
	out []byte
	err error
}

func (w *canonicalWriter) text(lead, text string) {
	var err error
	w.out, err = jsontext.AppendQuote(append(w.out, lead...), text)
	w.err = cmp.Or(w.err, err)
}

func (w *canonicalWriter) number(lead string, number *decimal.Decimal) {
	if number == nil {
		w.null(lead)
	} else {
		w.text(lead, number.String())
	}
}

func (w *canonicalWriter) instant(lead string, instant *op.Instant) {
	if instant == nil {
		w.null(lead)
	} else {
		w.text(lead, instant.String())
	}
}

func (w *canonicalWriter) null(lead string) { w.out = append(append(w.out, lead...), "null"...) }
