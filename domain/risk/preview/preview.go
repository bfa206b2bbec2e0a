// Package preview replays a book's live trades under a policy, to show what a change would have done before it is saved.
package preview

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
)

// maxTrades keeps a preview to about a second, since every position is judged twice.
const maxTrades = 5000

// PreviewPolicy replays history under the policy in force and under a changed one.
var PreviewPolicy = op.Define[risk.SetPolicyInput, Preview](op.Definition{
	Name: "preview_policy", Title: "Preview a policy",
	Description: "Replay the book's latest 5,000 live trades under the policy in force and under a change to it. Takes set_policy's arguments, and saves nothing. " +
		"Each position is judged at its entry, at full size. A size or risk that its trades do not record is not judged.",
	Scope: op.ScopeGate, Idempotent: true, Heavy: true,
	Method: http.MethodPost, Path: "/policy/preview",
})

// Preview is the output of [PreviewPolicy].
type Preview struct {
	Changes      []risk.Change `json:"changes"`
	Currency     string        `json:"currency"`
	Positions    int           `json:"positions"`
	Since        *time.Time    `json:"since" doc:"When the first trade that was replayed closed. The replay starts with the equity of that time."`
	UnknownRisk  int           `json:"unknown_risk" doc:"Positions with no stop or R, which no limit on risk could make smaller."`
	UnknownValue int           `json:"unknown_value" doc:"Positions whose size is missing or does not explain their result, which no limit on value could make smaller."`
	AsTraded     Outcome       `json:"as_traded"`
	Current      Outcome       `json:"current" doc:"Under the policy in force."`
	Proposed     Outcome       `json:"proposed" doc:"Under the changed policy."`
}

// Outcome is what became of the positions under one policy.
type Outcome struct {
	NetPnL      op.Decimal `json:"net_pnl"`
	DeepestFall op.Decimal `json:"deepest_fall" doc:"The most that was lost from a high, as an amount."`
	Refused     int        `json:"refused"`
	Reduced     int        `json:"reduced" doc:"Taken at the largest size that passed."`
	Held        int        `json:"held" doc:"Would have waited for a person, and are counted as approved."`
	DailyHalts  int        `json:"daily_halts"`
	StoppedAt   *time.Time `json:"stopped_at" doc:"When max_loss would have halted the book. Nothing is opened after it."`
	Rules       []Effect   `json:"rules" doc:"The rules that refused or reduced a position, the busiest first."`
}

// Effect is what one rule did.
type Effect struct {
	Rule    string     `json:"rule"`
	Refused int        `json:"refused"`
	Reduced int        `json:"reduced"`
	Change  op.Decimal `json:"pnl_change" doc:"Positive if it saved money."`
}

// Store reads a book's history.
type Store interface {
	PageTrades(ctx context.Context, bookID string, filter ledger.TradeFilter, before *ledger.Place, limit int) ([]ledger.Trade, error)
}

// Service runs the preview.
type Service struct {
	Trades   Store
	Ledger   *ledger.Service
	Policies risk.Policies
}

// Register attaches the operation to the Runner.
func (s Service) Register(runner *op.Runner) { op.Handle(runner, PreviewPolicy, s.preview) }

func (s Service) preview(ctx context.Context, call *op.Call, in risk.SetPolicyInput) (Preview, error) {
	current, err := s.Policies.Current(ctx, call.Book)
	if err != nil {
		return Preview{}, err
	}
	proposed, err := in.ApplyTo(current.Limits)
	if err != nil {
		return Preview{}, err
	}
	h, err := s.load(ctx, call.Book)
	if err != nil {
		return Preview{}, err
	}
	out := Preview{
		Changes: proposed.ChangesFrom(current.Limits), Currency: call.Book.Currency, Positions: len(h.positions), Since: h.since,
		AsTraded: h.replay(nil), Current: h.replay(&current.Limits), Proposed: h.replay(&proposed),
	}
	for _, p := range h.positions {
		if p.risk == nil {
			out.UnknownRisk++
		}
		if p.value == nil {
			out.UnknownValue++
		}
	}
	return out, nil
}

func (s Service) load(ctx context.Context, book op.Book) (history, error) {
	trades, err := s.Trades.PageTrades(ctx, book.ID, ledger.TradeFilter{Cell: ledger.Cell{Provenance: ledger.Live}, NotWithheld: true}, nil, maxTrades)
	if err != nil || len(trades) == 0 {
		return history{book: book}, err
	}
	slices.Reverse(trades)
	since := trades[0].ClosedAt()
	before, err := s.Ledger.StateAt(ctx, book, since.Add(-time.Microsecond))
	if err != nil {
		return history{}, err
	}
	cash, err := s.Ledger.CashEntries(ctx, book)
	cash = slices.DeleteFunc(cash, func(a ledger.Adjustment) bool { return a.Voided })
	return newHistory(book, before.Equity, trades, cash), err
}
