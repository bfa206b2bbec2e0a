package memory

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"strings"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

func (s *Service) remember(ctx context.Context, call *op.Call, in RememberTradeInput) (RememberTradeOutput, error) {
	trade, err := newTrade(call, in)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	before, err := s.store.InsertTrade(ctx, call.Book.ID, trade, Cited{DecisionID: in.DecisionID, TokenID: call.Actor.TokenID})
	if err != nil {
		return RememberTradeOutput{}, err
	}
	if before == nil {
		return s.firstAnswer(ctx, call.Book, trade)
	}
	citation, err := cite(call.Book, in.DecisionID, before.Decision)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	if citation != nil {
		if err := s.store.InsertCitation(ctx, call.Book.ID, trade.ID, *citation); err != nil {
			return RememberTradeOutput{}, err
		}
	}
	belief, state, err := s.learn(ctx, call.Book, trade, before)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	call.Record(op.Event{
		Type: TradeRecorded, BookID: call.Book.ID, SubjectID: trade.ID, OccurredAt: trade.ClosedAt(),
		Value: DecisionRecord{Trade: trade.Value(), Currency: call.Book.Currency, Belief: belief, State: state.Value(call.Book), Decision: citation},
	})
	return trade.stored(), nil
}

func newTrade(call *op.Call, in RememberTradeInput) (Trade, error) {
	facts, err := in.facts(call.Book.Zone, call.Now)
	if err != nil {
		return Trade{}, err
	}
	id := strings.TrimSpace(in.TradeID)
	if id == "" {
		id = op.NewID("trade")
	} else if err := CheckTradeID(id); err != nil {
		return Trade{}, err
	}
	supplied, err := audit.Canonical([]any{Trade{Facts: facts}.Value(), in.DecisionID})
	if err != nil {
		return Trade{}, err
	}
	fingerprint := sha256.Sum256(supplied)
	return Trade{ID: id, Facts: facts, RecordedAt: call.Now, Fingerprint: fingerprint[:]}, nil
}

// CheckTradeID refuses an id that no trade may have.
func CheckTradeID(id string) error {
	switch {
	case id == "." || id == "..":
		return op.Invalid("trade_id", "must not be %q, which a URL cannot name", id)
	case strings.HasPrefix(id, adjustmentID+"_"):
		// Trades and adjustments share one order, so their ids must differ.
		return op.Invalid("trade_id", "must not start with %s_, which marks deposits and withdrawals", adjustmentID)
	}
	return nil
}

// firstAnswer answers a retry as the first call was answered, whatever has become of the trade since.
func (s *Service) firstAnswer(ctx context.Context, book op.Book, retry Trade) (RememberTradeOutput, error) {
	first, err := s.trade(ctx, book, retry.ID)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	if !bytes.Equal(first.Fingerprint, retry.Fingerprint) {
		return RememberTradeOutput{}, &op.Error{Code: op.Conflict, Field: "trade_id", Message: "trade_id " + retry.ID +
			" is already stored with other content: send a new trade_id, or ask a person to correct the stored trade"}
	}
	links, err := s.tradeLinks(ctx, book, retry.ID)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	retry.RecordedAt = first.RecordedAt
	out := retry.stored()
	out.Receipt = links[0].Receipt()
	return out, nil
}

// cite takes the decision that was found for the id, or for none.
func cite(book op.Book, id string, decision *Decision) (*Citation, error) {
	switch {
	case decision == nil && id == "":
		return nil, nil
	case decision == nil:
		return nil, op.Invalid("decision_id", "must come from a recall or check in the book %q, or be left out; got %q", book.Name, id)
	}
	return &Citation{DecisionID: decision.ID, Kind: decision.Kind, MadeAt: op.At(decision.MadeAt), Inferred: id == "", Shown: decision.Shown}, nil
}

// learn adds a new trade to its tally and the book's state, and returns the belief and state from before.
func (s *Service) learn(ctx context.Context, book op.Book, trade Trade, before *Precedent) (*BeliefValue, State, error) {
	tally, state := *cmp.Or(before.Tally, &Tally{Cell: trade.cell()}), *cmp.Or(before.State, new(OpeningState(book)))
	belief := tally.belief()
	tally.add(trade)
	err := s.store.SaveTallies(ctx, book.ID, tally)
	if err == nil && trade.Provenance == Live {
		_, err = s.advance(ctx, book, state, trade.Entry())
	}
	return belief, state, err
}

func (t Trade) stored() RememberTradeOutput {
	layers := []string{Episodic, Semantic, "procedural", "affective"}
	switch t.Provenance {
	case Paper, Backtest:
		layers = []string{Episodic, Semantic, "procedural"}
	case Mock:
		layers = []string{Episodic, "procedural"}
	case Live:
	}
	return RememberTradeOutput{
		MemoryID: t.ID, Symbol: t.Symbol, Direction: t.Direction, Strategy: t.Strategy, Provenance: t.Provenance,
		StoredAt: t.RecordedAt, Status: "stored", MemoryLayers: layers, Notes: t.notes(),
	}
}
