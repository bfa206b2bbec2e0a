package halt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// Watch is the ledger's [ledger.Watcher]. It moves the book's watermarks, and halts it at each floor that it has reached.
func (s *Service) Watch(ctx context.Context, call *op.Call, move ledger.Move) error {
	return s.follow(ctx, call, move, nil)
}

// FollowPolicy places the floors of a new policy, and halts the book if it is already at one. The caller holds the book's lock.
func (s *Service) FollowPolicy(ctx context.Context, call *op.Call, limits risk.Limits) error {
	return s.follow(ctx, call, ledger.Move{}, new(rulesOf(limits)))
}

// FollowBars judges each book whose marks new bars may have moved. Bars are the team's, so storing
// them locks no book. The call is a Staged one, between its transactions.
func (s *Service) FollowBars(ctx context.Context, call *op.Call) error {
	var books []string
	err := call.Transact(ctx, func(ctx context.Context) (err error) {
		books, err = s.Store.BooksBehindBars(ctx)
		return err
	})
	for _, name := range books {
		err = errors.Join(err, call.TransactIn(ctx, name, func(ctx context.Context, call *op.Call) error { return s.Watch(ctx, call, ledger.Move{}) }))
	}
	return err
}

func (s *Service) follow(ctx context.Context, call *op.Call, move ledger.Move, rules *Rules) error {
	book, now := call.Book, call.Now
	openTotals := s.Positions.Totals(ctx, book, ledger.Live, decimal.Zero)
	stored, err := s.Store.Load(ctx, book, now, false)
	if err != nil {
		return err
	}
	open, err := openTotals()
	if err != nil {
		return err
	}
	before := stored.watermarks(book)
	w := before
	if rules != nil {
		w.Rules = *rules
	}
	day := w.Rules.day(book, now)
	added := liveResults(move.Added)
	onlyAdds := len(move.Removed) == 0 && total(added).Equal(stored.profit(book).Sub(w.Learnt.Profit)) && (len(added) > 0 || !move.Restated)

	// Rereading the whole book is costly. A static floor uses the best profit only for withdrawals, so an
	// agent's late trade does not cause a full read for it.
	dated, whole := w.Dated, w.Rules.MaxLoss != nil && (w.Rules.Basis != risk.Static || move.Restated || rules != nil)
	if rules == nil && onlyAdds && w.continues(book, added, move.Restated) {
		step := w.Rules.byDates(book, now, &dated)
		for _, entry := range added {
			step(entry)
		}
	} else if dated, err = s.refold(ctx, book, now, w, stored.profit(book), whole); err != nil {
		return err
	}

	watch := watch{Service: s, call: call, day: day, before: before, inForce: stored.Halts}
	switch {
	case move.PeakReset:
		w.Peak = stored.Peak
		watch.liftDrawdown(ctx, move.Reason)
	case move.Restated:
		w.restate(book, day, stored, dated, onlyAdds)
	case onlyAdds && len(added) > 1:
		// A win at the end of a batch must not hide the floor that its losses reached.
		w.OpenLoss = decimal.Zero
		for _, entry := range added[:len(added)-1] {
			if w.learn(day, now, entry.Amount); entry.Amount.IsNegative() {
				watch.judge(ctx, w)
			}
		}
	}
	w.settle(book, day, now, stored, dated)
	w.OpenLoss = open.OpenLoss.Add(decimal.Max(open.Fees, decimal.Zero))
	watch.judge(ctx, w)
	s.Store.SaveWatermarks(ctx, book.ID, w)
	return nil
}

// liveResults lists the live trades' results by their dates. Those of one instant keep their order.
func liveResults(trades []ledger.Trade) []ledger.Entry {
	var entries []ledger.Entry
	for i := range trades {
		if t := &trades[i]; t.Provenance == ledger.Live && !t.Voided && !t.Withheld {
			entries = append(entries, ledger.Entry{Place: ledger.Place{At: t.ClosedAt()}, Amount: t.PnL})
		}
	}
	slices.SortStableFunc(entries, func(a, b ledger.Entry) int { return a.At.Compare(b.At) })
	return entries
}

func total(entries []ledger.Entry) (sum decimal.Decimal) {
	for _, entry := range entries {
		sum = sum.Add(entry.Amount)
	}
	return sum
}

// continues reports whether new results can be appended to the Dated path without recomputing it. Unless exactly is set, they may be out
// of order within its last day. That is common with concurrent agents, and changes no day's closing profit.
func (w Watermarks) continues(book op.Book, added []ledger.Entry, exactly bool) bool {
	if len(added) == 0 || !added[0].At.Before(w.Dated.At) {
		return true
	}
	return !exactly && !added[0].At.Before(w.Rules.day(book, w.Dated.At).Start)
}

// byDates returns a function that steps a path through entries in the order of their dates. One dated ahead counts now.
func (r Rules) byDates(book op.Book, now time.Time, path *Path) func(ledger.Entry) {
	var day Day
	return func(entry ledger.Entry) {
		if entry.At.After(now) {
			entry.At = now
		}
		if !entry.At.Before(day.End) {
			day = r.day(book, entry.At)
		}
		path.step(day, entry.At, entry.Amount)
	}
}

// refold recomputes the Dated path, from the whole book if whole is set and otherwise from today's trades.
// Today's trades cannot give the best profit, so the old value is kept if max_loss is set.
func (s *Service) refold(ctx context.Context, book op.Book, now time.Time, w Watermarks, profit decimal.Decimal, whole bool) (Path, error) {
	var path Path
	if !whole {
		path.At = w.Rules.day(book, now).Start
	}
	err := s.Store.EachResult(ctx, book.ID, path.At, w.Rules.byDates(book, now, &path))
	if !whole {
		if path = (Path{At: path.At, Profit: profit, DayStart: profit.Sub(path.Profit)}); w.Rules.MaxLoss != nil {
			path.Best = w.Dated.Best
		}
	}
	return path, err
}

// watch raises and lifts the halts of one move.
type watch struct {
	*Service
	call    *op.Call
	day     Day
	before  Watermarks
	inForce []Halt
}

// judge halts the book at each floor that it has reached. Once a person has lifted a halt, only a further fall raises it again.
func (m *watch) judge(ctx context.Context, w Watermarks) {
	book := m.call.Book
	for _, limit := range flooredLimits {
		room := w.room(m.day, limit)
		if room == nil || room.IsPositive() || slices.ContainsFunc(m.inForce, func(h Halt) bool { return h.Limit == limit }) {
			continue
		}
		fell := func(day Day) bool {
			was := m.before.room(day, limit)
			return was == nil || room.LessThan(*was)
		}
		if !fell(m.day) && !fell(m.before.Rules.day(book, m.before.Learnt.At)) {
			continue
		}
		equity := w.Equity.Sub(w.OpenLoss)
		breach := Breach{Equity: equity, Floor: equity.Sub(*room), Currency: book.Currency}
		h := Halt{ID: op.NewID("halt"), Scope: Book, BookID: book.ID, BookName: book.Name, Reason: breach.reason(limit), Limit: limit, RaisedAt: m.call.Now}
		if limit == DailyLoss {
			h.EndsAt = &m.day.End
		}
		m.inForce = append(m.inForce, h)
		m.Store.AddHalt(ctx, h)
		m.call.RecordConsequence(h.raised(&breach))
	}
}

func (m *watch) liftDrawdown(ctx context.Context, reason string) {
	if i := slices.IndexFunc(m.inForce, func(h Halt) bool { return h.Limit == Drawdown }); i >= 0 {
		h := m.inForce[i]
		h.LiftedAt = &m.call.Now
		m.Store.SaveLift(ctx, h)
		m.call.RecordConsequence(h.lifted(reason))
		m.inForce = slices.Delete(m.inForce, i, i+1)
	}
}

func (b Breach) reason(limit Limit) string {
	name := map[Limit]string{DailyLoss: "the daily loss limit", MaxLoss: "the maximum loss", Drawdown: "the drawdown limit"}[limit]
	places := int32(op.CurrencyPlaces(b.Currency))
	return fmt.Sprintf("Equity of %s %s reached the floor of %s that %s sets.", b.Equity.Round(places), b.Currency, b.Floor.Round(places), name)
}
