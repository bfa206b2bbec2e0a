package ledger

import (
	"bytes"
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// RememberTrade stores a closed trade.
var RememberTrade = op.Define[RememberTradeInput, RememberTradeOutput](op.Definition{
	Name:  "remember_trade",
	Title: "Remember a trade",
	Description: "Store a closed trade with its context. It updates the book's beliefs, behaviour and state, and joins the audit chain. " +
		"Send a trade_id to make a retry harmless.",
	Scope: op.ScopeMemory, InLoop: true, Effect: op.Writes, Tool: true, UsesMargin: true, SharesCommit: true,
	Method: http.MethodPost, Path: "/trades", Status: http.StatusCreated,
})

// RememberTradeInput is the input of [RememberTrade].
type RememberTradeInput struct {
	op.InBook
	TradeInput
	TradeID    string `json:"trade_id,omitempty" maxLength:"128" doc:"Your id for the trade, unique within the book. Made for you if absent."`
	DecisionID string `json:"decision_id,omitempty" doc:"The recall or check that informed the trade."`
}

// RememberTradeOutput is the output of [RememberTrade].
type RememberTradeOutput struct {
	// The key stays memory_id, as in the answers that are stored for retries.
	TradeID    string     `json:"memory_id" doc:"The trade's id."`
	Symbol     string     `json:"symbol"`
	Direction  Direction  `json:"direction"`
	Strategy   string     `json:"strategy"`
	Provenance Provenance `json:"provenance"`
	StoredAt   time.Time  `json:"stored_at"`
	Notes      []string   `json:"notes" doc:"Anything that was accepted but looks like a mistake."`
	Conduct    *Conduct   `json:"conduct,omitempty" doc:"How an agent's live trade stood to the decision before it."`
	op.Receipt
}

func (s *Service) remember(ctx context.Context, call *op.Call, in RememberTradeInput) (RememberTradeOutput, error) {
	trade, err := newTrade(call, in)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	judge := s.judgingRemembered(ctx, call, trade, in.DecisionID)
	reconcile := s.reconciler.Remembering(ctx, call, trade, strings.TrimSpace(in.TradeID))
	record, err := s.Add(ctx, call.Book, trade, Cited{DecisionID: in.DecisionID, TokenID: call.Actor.TokenID})
	switch {
	case err != nil:
		return RememberTradeOutput{}, err
	case record == nil:
		return s.firstAnswer(ctx, call.Book, trade)
	case record.Decision == nil && in.DecisionID != "":
		return RememberTradeOutput{}, op.Invalid("decision_id", "must come from a recall or check in the book %q, or be left out; got %q", call.Book.Name, in.DecisionID)
	}
	call.Record(op.Event{Type: TradeRecorded, BookID: call.Book.ID, SubjectID: trade.ID, OccurredAt: trade.ClosedAt(), Value: *record})
	move, err := reconcile()
	if err != nil {
		return RememberTradeOutput{}, err
	}
	out := trade.reply()
	if trade.Withheld {
		out.Notes = append(out.Notes, "this book has a feed, so the gain counts only once the feed tells of it")
	}
	if out.Conduct, err = judge(move); err != nil {
		return RememberTradeOutput{}, err
	}
	// If another source has already reported the trade, that report has settled the order's reservation.
	if len(move.Added) == 1 && len(move.Removed) == 0 && move.Added[0].ID == trade.ID {
		move.Executions = ExecutionsOf(move.Added, in.DecisionID, call.Now)
	}
	return out, s.Moved(ctx, call, move)
}

// Add stores one trade with its citation, brings its tally and the state up to date, and returns its decision record.
// It returns nil, and stores nothing, if the id is taken. The caller holds the book's lock, and records the event.
func (s *Service) Add(ctx context.Context, book op.Book, trade Trade, cited Cited) (*DecisionRecord, error) {
	before, err := s.store.InsertTrade(ctx, book, trade, cited)
	if err != nil || before == nil {
		return nil, err
	}
	citation := before.Decision.citation(cited.DecisionID == "")
	if citation != nil {
		if err := s.store.InsertCitation(ctx, book.ID, trade.ID, *citation); err != nil {
			return nil, err
		}
	}
	belief, state, err := s.applyOne(ctx, book, trade, before)
	return &DecisionRecord{Trade: trade.Value(), Currency: book.Currency, Belief: belief, State: state.Value(book), Decision: citation}, err
}

func newTrade(call *op.Call, in RememberTradeInput) (Trade, error) {
	facts, err := in.facts(call.Book.Zone, call.Now, call.Now)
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
	trade := Trade{ID: id, Facts: facts, RecordedAt: call.Now, TokenID: call.Actor.TokenID, Fingerprint: fingerprint[:]}
	trade.SetHearsay(call.Book.Witnessed && call.Actor.Kind == op.Agent)
	return trade, nil
}

// CheckTradeID refuses an id that no trade may have.
func CheckTradeID(id string) error {
	switch {
	case id == "." || id == "..":
		return op.Invalid("trade_id", "must not be %q, which a URL cannot name", id)
	case strings.HasPrefix(id, adjustmentPrefix+"_"):
		// Trades and adjustments share one order, so their ids must differ.
		return op.Invalid("trade_id", "must not start with %s_, which marks deposits and withdrawals", adjustmentPrefix)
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
	links, err := s.tradeEvents(ctx, book, retry.ID)
	if err != nil {
		return RememberTradeOutput{}, err
	}
	retry.RecordedAt = first.RecordedAt
	out := retry.reply()
	out.Receipt = links[0].Receipt()
	out.Conduct, err = s.Referee().OfTrade(ctx, book, retry.ID)
	return out, err
}

// citation returns nil for a nil decision. inferred means that the trade did not name the decision.
func (d *Decision) citation(inferred bool) *Citation {
	if d == nil {
		return nil
	}
	return &Citation{DecisionID: d.ID, Kind: d.Kind, MadeAt: op.At(d.MadeAt), Inferred: inferred, Shown: d.Shown}
}

func (t Trade) reply() RememberTradeOutput {
	return RememberTradeOutput{
		TradeID: t.ID, Symbol: t.Symbol, Direction: t.Direction, Strategy: t.Strategy, Provenance: t.Provenance,
		StoredAt: t.RecordedAt, Notes: t.notes(),
	}
}
