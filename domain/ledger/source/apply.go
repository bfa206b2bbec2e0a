package source

import (
	"cmp"
	"context"
	"slices"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// manyTrades is how many added trades make the query planner's statistics stale. Adding more runs [Store.Analyze].
const manyTrades = 500

// Cause is why a plan is applied.
type Cause struct {
	// BatchID is the subject of the event that the caller will record, with the commitment to the added trades.
	// If it is empty, any added trades get an event of their own.
	BatchID string
	// ImportID and Code go into the events of the trades that change, and Reason into their records too.
	ImportID, Code, Reason string
	// RecordsVoid records a trades.voided event even if no trade is voided, since that event also records the void of an import.
	RecordsVoid bool
	// Recount sums the tallies afresh, as is needed when they may have been made under other names for the symbols.
	Recount bool
	// Lock is for a caller that does not hold the book's lock yet, whose plan must be [Plan.Separate]. It is called once the
	// trades are written, and must take the lock. After recording its event, the caller must call [Service.CatchUp].
	Lock func(context.Context) error
}

// The codes of a cause. They are part of the audit format.
const (
	// ImportVoided is a person's void of an import.
	ImportVoided = "import_voided"
	// PairedAgain means that fills came or went, so that others pair differently.
	PairedAgain = "paired_again"
	// Reconciled means that another source tells of the same trades.
	Reconciled = "reconciled"
	// ReadAgain means that a person accepted a new reading of a file.
	ReadAgain = "read_again"
)

// batchValue is the value of trades.added, trades.revised and trades.voided. Its JSON is a released format.
type batchValue struct {
	audit.Commitment
	ImportID string `json:"import_id"`
	Cause    string `json:"cause"`
	Reason   string `json:"reason"`
}

// Apply stores a plan, and brings the book's tallies and state up to date. It records the events of the trades that
// change, and returns the commitment to the records of those that it adds. The caller holds the book's lock.
func (s *Service) Apply(ctx context.Context, call *op.Call, plan *Plan, cause Cause) (audit.Commitment, error) {
	cause.Code = cmp.Or(cause.Code, PairedAgain)
	batchID := cmp.Or(cause.BatchID, op.NewID("batch"))
	if err := s.Store.SaveReports(ctx, call.Book.ID, plan.added, plan.changed, plan.dropped); err != nil {
		return audit.Commitment{}, err
	}
	// Trades are amended first, so that the record of a new one holds the state that it was added to.
	if err := s.amend(ctx, call, plan, cause); err != nil {
		return audit.Commitment{}, err
	}
	add := s.addMany
	if len(plan.Added) == 1 && cause.Lock == nil {
		add = s.addOne
	}
	commitment, err := add(ctx, call, plan, batchID, cause.Lock)
	if cause.BatchID == "" && len(plan.Added) > 0 {
		call.Record(cause.event(audit.TradesAdded, call.Book, batchID, commitment))
	}
	if err != nil {
		return commitment, err
	}
	var reopened []string
	for i := range plan.Revised {
		if r := &plan.Revised[i]; !r.After.OpensAs(call.Book, &r.Before) {
			reopened = append(reopened, r.After.ID)
		}
	}
	return commitment, s.Ledger.JudgeAfresh(ctx, call, reopened...)
}

func (c Cause) event(eventType string, book op.Book, batchID string, commitment audit.Commitment) op.Event {
	return op.Event{Type: eventType, BookID: book.ID, SubjectID: batchID, Value: batchValue{commitment, c.ImportID, c.Code, c.Reason}}
}

// addOne takes the same short path as remember_trade.
func (s *Service) addOne(ctx context.Context, call *op.Call, plan *Plan, batchID string, _ func(context.Context) error) (audit.Commitment, error) {
	trade := plan.Added[0]
	record, err := s.Ledger.Add(ctx, call.Book, trade, ledger.Cited{DecisionID: plan.cites[trade.ID]})
	if err != nil {
		return audit.Commitment{}, err
	}
	if record == nil {
		return audit.Commitment{}, op.Errorf(op.Conflict, "the trade id %q is taken", trade.ID)
	}
	return s.storeRecords(ctx, batch{call.Book.ID, batchID, plan.Added, func(dst []byte, _ int) ([]byte, error) { return record.AppendRecord(dst) }})
}

// addMany stores trades with records that freeze the book as it was before any of them.
func (s *Service) addMany(ctx context.Context, call *op.Call, plan *Plan, batchID string, lock func(context.Context) error) (audit.Commitment, error) {
	commitment := new(audit.Batch).Commitment()
	var err error
	if len(plan.Added) > 0 {
		commitment, err = s.writeAdded(ctx, call.Book, plan, batchID)
	}
	if err == nil && lock != nil {
		err = lock(ctx)
	}
	if err != nil || len(plan.Added) == 0 {
		return commitment, err
	}
	s.Store.LogTrades(ctx, call.Book.ID, plan.Added)
	return commitment, s.Ledger.ApplyNew(ctx, call.Book, plan.Added)
}

func (s *Service) writeAdded(ctx context.Context, book op.Book, plan *Plan, batchID string) (audit.Commitment, error) {
	recorder, err := s.Ledger.Recorder(ctx, book, plan.Added)
	if err == nil {
		err = s.Ledger.Cite(ctx, book, recorder, plan.cites)
	}
	if err == nil {
		err = s.Store.AddTrades(ctx, book.ID, plan.Added)
	}
	if err != nil {
		return audit.Commitment{}, err
	}
	commitment, err := s.storeRecords(ctx, batch{book.ID, batchID, plan.Added, func(dst []byte, i int) ([]byte, error) { return recorder.AppendRecord(dst, plan.Added[i]) }})
	if err == nil && len(plan.Added) > manyTrades {
		err = s.Store.Analyze(ctx)
	}
	return commitment, err
}

// amend revises trades as one event, and voids trades as another.
func (s *Service) amend(ctx context.Context, call *op.Call, plan *Plan, cause Cause) error {
	var before, amended []ledger.Trade
	for _, r := range slices.Concat(plan.Revised, plan.Voided) {
		before, amended = append(before, r.Before), append(amended, r.After)
	}
	if len(amended) > 0 {
		if err := s.Store.UpdateTrades(ctx, call.Book.ID, amended); err != nil {
			return err
		}
		var err error
		if cause.Recount {
			err = s.Ledger.Refresh(ctx, call.Book, slices.Concat(before, amended)...)
		} else {
			err = s.Ledger.Revise(ctx, call.Book, before, amended)
		}
		if err != nil {
			return err
		}
		// A record names the event that it replaces, which may be one of this very call.
		if err := call.AppendNow(ctx); err != nil {
			return err
		}
	}
	revised, voided := amended[:len(plan.Revised)], amended[len(plan.Revised):]
	if len(revised) > 0 {
		if err := s.recordAmended(ctx, call, audit.TradesRevised, op.NewID("revision"), revised, cause); err != nil {
			return err
		}
	}
	if len(voided) == 0 && !cause.RecordsVoid {
		return nil
	}
	return s.recordAmended(ctx, call, audit.TradesVoided, op.NewID("void"), voided, cause)
}

func (s *Service) recordAmended(ctx context.Context, call *op.Call, eventType, batchID string, trades []ledger.Trade, cause Cause) error {
	book := call.Book
	replaces, err := s.History.LastVouched(ctx, book.ID, idsOf(trades))
	if err != nil {
		return err
	}
	commitment, err := s.storeRecords(ctx, batch{book.ID, batchID, trades, func(dst []byte, i int) ([]byte, error) {
		return ledger.Amendment{Trade: trades[i].Value(), Currency: book.Currency, Replaces: replaces[i], Reason: cause.Reason}.AppendRecord(dst)
	}})
	call.Record(cause.event(eventType, book, batchID, commitment))
	return err
}
