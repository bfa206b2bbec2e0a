package intake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// openingReason marks the entry that takes a book from its starting equity to a statement's opening balance. It is
	// an entry, not a change to the book's settings, so that voiding the import undoes it. Stored entries are
	// recognised by this text, so it must not change.
	openingReason = "To the statement's opening balance"
	// sameMovement is how far apart in time two records of one movement may be. It allows for a date with no time, in another zone.
	sameMovement = 36 * time.Hour

	noCash = "No cash is recorded: that takes a statement of a live account, in the book's currency, with a balance or deposits."
)

// Cash is what a live statement says of the account's money, beside the book's.
type Cash struct {
	Recorded   bool        `json:"recorded" doc:"The argument cash was given, so the import records these entries, or in a dry run would."`
	Balance    *op.Decimal `json:"balance" doc:"The account's at the statement's end. Null if the file gives none."`
	Equity     op.Decimal  `json:"equity" doc:"The book's present equity after an import of the trades alone."`
	WithCash   op.Decimal  `json:"equity_with_cash" doc:"The same, with the entries too."`
	Opening    *op.Decimal `json:"opening_balance" doc:"What one entry brings the book to before the statement's first row. Null if the book needs none, or has earlier entries."`
	New        int         `json:"new" doc:"The deposits and withdrawals that the book lacks."`
	Duplicates int         `json:"duplicates" doc:"Those that it has, from an import or from a person."`
	NewNet     op.Decimal  `json:"new_net" doc:"The new deposits less the new withdrawals."`
	Mismatch   string      `json:"mismatch,omitempty" doc:"Present if the book will not agree with the statement. It is among the warnings too."`
}

// Offered reports whether there is any entry to record. c may be nil.
func (c *Cash) Offered() bool { return c != nil && (c.New > 0 || c.Opening != nil) }

// cashDraft is the entries that would make a book agree with a statement.
type cashDraft struct {
	entries []ledger.CashEntry
	// superseded is the opening entry of a statement that starts later, or that this one covers.
	superseded []ledger.Adjustment
	// from, to and opening are kept with the import. They are nil unless it records cash.
	from, to *time.Time
	opening  *decimal.Decimal
	// shared has the ids of other imports' entries that already record some of the statement's movements.
	shared []string
	// stores means that the import must be saved: it has entries to record, or becomes a further source of shared ones.
	stores bool
}

// bookCash is what a book holds of earlier statements' cash.
type bookCash struct {
	// entries has the voided ones too.
	entries []ledger.Adjustment
	imports []Import
}

func (s *Service) bookCash(ctx context.Context, book op.Book) (held bookCash, err error) {
	if held.entries, err = s.Ledger.CashEntries(ctx, book); err != nil {
		return held, err
	}
	held.imports, err = s.Store.ImportsWithCash(ctx, book.ID)
	return held, err
}

func isOpening(a ledger.Adjustment) bool {
	return !a.Voided && a.ImportID != "" && a.Reason == openingReason
}

// opener is the statement whose opening balance the book has, or nil.
func (b bookCash) opener() *Import {
	if i := slices.IndexFunc(b.imports, func(i Import) bool { return i.Opening != nil }); i >= 0 {
		return &b.imports[i]
	}
	return nil
}

// supported reports, by entry id, whether an import that is not voided added the entry or shares it. An import
// that shares an entry also supports that entry's corrections.
func (b bookCash) supported() map[string]bool {
	stands, supported, replaces := map[string]bool{}, map[string]bool{}, map[string]string{}
	for _, entry := range b.entries {
		replaces[entry.ID] = entry.Replaces
	}
	original := func(id string) string {
		for replaces[id] != "" {
			id = replaces[id]
		}
		return id
	}
	for _, standing := range b.imports {
		stands[standing.ID] = true
		for _, id := range standing.SharedCash {
			supported[original(id)] = true
		}
	}
	for _, entry := range b.entries {
		supported[entry.ID] = stands[entry.ImportID] || supported[original(entry.ID)]
	}
	return supported
}

// accounted lists the entries that a statement's movements may duplicate. That includes an imported entry which a
// person voided, for as long as some import supports it, so that a later file does not add it again.
func (b bookCash) accounted() []ledger.Adjustment {
	supported, corrected := b.supported(), map[string]bool{}
	for _, entry := range b.entries {
		corrected[entry.Replaces] = true
	}
	return slices.DeleteFunc(slices.Clone(b.entries), func(a ledger.Adjustment) bool {
		return a.ImportID != "" && a.Reason == openingReason || a.Voided && (!supported[a.ID] || corrected[a.ID])
	})
}

// draftCash must run after the draft has its rows. earlier has the imports of the same file.
func (s *Service) draftCash(ctx context.Context, call *op.Call, d *draft, earlier []Import) error {
	statement, span, record := d.statement, periodOf(d.statement), d.request.Cash
	if statement.Provenance != ledger.Live || span.To.IsZero() || statement.Balance == nil && len(statement.Cash) == 0 {
		if record {
			d.warn(noCash)
		}
		return nil
	}
	held, err := s.bookCash(ctx, call.Book)
	if err != nil {
		return err
	}
	fresh, shared, start := newCash(statement.Cash, held.accounted(), span.From)
	offer := cashDraft{entries: fresh, shared: shared, from: new(start.Add(-time.Second)), to: &span.To}
	var before, atEnd, present ledger.State
	if before, err = s.Ledger.StateAt(ctx, call.Book, *offer.from); err != nil {
		return err
	}
	if atEnd, err = s.Ledger.StateAt(ctx, call.Book, span.To); err != nil {
		return err
	}
	if present, err = s.Ledger.State(ctx, call.Book); err != nil {
		return err
	}

	cash := &Cash{Recorded: record, New: len(fresh), Duplicates: len(statement.Cash) - len(fresh), NewNet: op.Dec(offer.netBy(call.Now))}
	if balance := statement.Balance; balance != nil {
		cash.Balance = new(op.Dec(balance.Closing))
		if !balance.Opening.IsNegative() {
			offer.opening = &balance.Opening
			if offer.open(call.Book, held, before, d.result.New+len(fresh) > 0) {
				cash.Opening = new(op.Dec(balance.Opening))
			}
		}
	}
	var gain decimal.Decimal
	if d.rows != nil {
		gain = d.rows.trades.Gain()
	}
	equity := present.Equity.Add(gain)
	cash.Equity, cash.WithCash = op.Dec(equity), op.Dec(equity.Add(offer.netBy(call.Now)))
	d.result.Cash = cash
	if record {
		offer.stores = cash.Offered() || len(shared) > 0 && !slices.ContainsFunc(earlier, func(i Import) bool { return i.CashFrom != nil })
		d.cash = offer
	}
	d.compareBalance(atEnd.Equity.Add(gain).Add(d.cash.netBy(span.To)))
	return nil
}

// compareBalance warns if the book's equity at the statement's end will not be the account's.
func (d *draft) compareBalance(equity decimal.Decimal) {
	cash, currency := d.result.Cash, d.result.Currency
	remedy := "Drawdown and sizes follow the book's equity."
	if cash.Offered() && !cash.Recorded {
		remedy += " To mend that, import the file with its balance and cash movements."
	}
	switch {
	case cash.Balance != nil && !cash.Balance.Equal(equity):
		cash.Mismatch = fmt.Sprintf("The statement ends with a balance of %s %s, and the book's equity at that time differs: %s %[2]s. %[4]s", cash.Balance, currency, equity, remedy)
	case cash.Balance == nil && cash.Offered() && !cash.Recorded:
		cash.Mismatch = fmt.Sprintf("The statement has %s that the book lacks, of %s %s in all. %s", op.Plural(cash.New, "cash movement"), cash.NewNet, currency, remedy)
	case cash.Balance == nil && cash.Offered():
		cash.Mismatch = "The statement gives no balance, so its cash movements are added to the book's starting equity. Check that the account held that much before them."
	default:
		return
	}
	d.warn("%s", cash.Mismatch)
}

// open adds the opening entry, in place of any other, if the statement starts the book's history.
// It reports whether it did. before is the book's state at the statement's start.
func (c *cashDraft) open(book op.Book, held bookCash, before ledger.State, addsRows bool) bool {
	old := slices.DeleteFunc(slices.Clone(held.entries), func(a ledger.Adjustment) bool { return !isOpening(a) })
	earlier := before.Entries
	if len(old) > 0 && !old[0].At.After(*c.from) {
		earlier--
	}
	amount, opener := c.opening.Sub(book.StartingEquity), held.opener()
	switch {
	case earlier > 0, len(old) == 0 && amount.IsZero():
		return false
	case len(old) == 0 || opener == nil:
	case cmp.Or(c.from.Compare(*opener.CashFrom), opener.CashTo.Compare(*c.to)) >= 0:
		return false // the book's opener starts earlier, or covers this statement
	case !addsRows && c.opening.Equal(*opener.Opening):
		return false // it is the same statement, read in another zone
	}
	c.superseded = old
	c.entries = slices.Insert(c.entries, 0, ledger.CashEntry{At: *c.from, Amount: amount, Reason: openingReason})
	return true
}

// netBy is what the draft does to equity up to and including a time.
func (c *cashDraft) netBy(end time.Time) (sum decimal.Decimal) {
	for _, entry := range c.entries {
		sum = sum.Add(entry.Amount)
	}
	for _, old := range c.superseded {
		if !old.At.After(end) {
			sum = sum.Sub(old.Signed())
		}
	}
	return sum
}

// newCash returns, as fresh, the movements that the book has no entry for. An imported entry is matched by its reason, which holds the
// platform's id and so survives a correction or a change of zone. Any other is matched by its amount and, roughly, its time. shared
// has the ids of the matched entries that were imported. The time is start, moved back to the earliest entry matched by amount.
func newCash(movements []imports.Movement, held []ledger.Adjustment, start time.Time) (fresh []ledger.CashEntry, shared []string, _ time.Time) {
	byReason, byAmount := map[string][]ledger.Adjustment{}, map[string][]ledger.Adjustment{}
	for _, entry := range held {
		if amount := entry.Signed().String(); entry.ImportID == "" || entry.Reason == reasonOf("", entry.Signed()) {
			byAmount[amount] = append(byAmount[amount], entry)
		} else {
			byReason[entry.Reason] = append(byReason[entry.Reason], entry)
		}
	}
	for _, movement := range movements {
		reason, amount := reasonOf(movement.Ref, movement.Amount), movement.Amount.String()
		near := func(entry ledger.Adjustment) bool { return entry.At.Sub(movement.At).Abs() <= sameMovement }
		if known := byReason[reason]; len(known) > 0 {
			shared, byReason[reason] = append(shared, known[0].ID), known[1:]
		} else if i := slices.IndexFunc(byAmount[amount], near); i >= 0 {
			entry := byAmount[amount][i]
			if entry.At.Before(start) {
				start = entry.At
			}
			if entry.ImportID != "" {
				shared = append(shared, entry.ID)
			}
			byAmount[amount] = slices.Delete(byAmount[amount], i, i+1)
		} else {
			fresh = append(fresh, ledger.CashEntry{At: movement.At, Amount: movement.Amount, Reason: reason})
		}
	}
	return fresh, shared, start
}

// reasonOf is the text by which a later file's movement is recognised as a duplicate, so its wording must never change.
func reasonOf(ref string, amount decimal.Decimal) string {
	if ref == "" {
		return fmt.Sprintf("Statement entry of %s", amount)
	}
	return fmt.Sprintf("Statement entry %.64s, of %s", ref, amount)
}

// periodOf is from the first of a statement's closed trades and cash movements to the last, or zero if it has none.
func periodOf(statement *imports.Statement) (span source.Period) {
	for i := range statement.Trades {
		at := closedAt(&statement.Trades[i])
		span = span.Union(source.Period{From: at, To: at})
	}
	for _, movement := range statement.Cash {
		span = span.Union(source.Period{From: movement.At, To: movement.At})
	}
	return span
}

// storeCash must run after the ledger has applied the import's trades.
func (s *Service) storeCash(ctx context.Context, call *op.Call, added Import, cash cashDraft) error {
	err := s.Ledger.ImportCash(ctx, call, added.ID, cash.entries, cash.superseded, "An earlier or longer statement was imported.")
	if op.Is(err, op.InvalidArgument) {
		return op.Errorf(op.Conflict, "nothing was added, because the statement's cash does not fit the book (%s): check the time zone and the book's own entries, or import the trades alone", op.AsError(err).Message)
	}
	return err
}

// voidCash voids and counts the entries that only this import supported. It runs after the import's trades are
// withdrawn. If the import gave the book its opening balance, the earliest remaining statement gives it instead.
func (s *Service) voidCash(ctx context.Context, call *op.Call, voided Import) (int, error) {
	held, err := s.bookCash(ctx, call.Book)
	if err != nil {
		return 0, err
	}
	supported := held.supported()
	own := slices.DeleteFunc(slices.Clone(held.entries), func(a ledger.Adjustment) bool { return a.Voided || a.ImportID == "" || supported[a.ID] })
	// A statement that opens at the book's starting equity needs no entry to do so.
	openedAsIs := voided.Opening != nil && voided.Opening.Equal(call.Book.StartingEquity) && !slices.ContainsFunc(held.entries, isOpening)
	next := held.opener()
	if next == nil || !openedAsIs && !slices.ContainsFunc(own, isOpening) {
		return len(own), s.Ledger.ImportCash(ctx, call, "", nil, own, voided.VoidReason)
	}
	before, err := s.Ledger.StateAt(ctx, call.Book, *next.CashFrom)
	if err != nil {
		return 0, err
	}
	equity := before.Equity.Add((&cashDraft{superseded: own}).netBy(*next.CashFrom))
	opening := ledger.CashEntry{At: *next.CashFrom, Amount: next.Opening.Sub(equity), Reason: openingReason}
	return len(own), s.Ledger.ImportCash(ctx, call, next.ID, []ledger.CashEntry{opening}, own, voided.VoidReason)
}
