package intake

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/ledger/source"
	"github.com/ballast-desk/ballast/domain/op"
)

// GetReconciliation lists where statements and claims disagree.
var GetReconciliation = op.Define[op.InBook, Reconciliation](op.Definition{
	Name: "get_reconciliation", Title: "Compare claims with statements",
	Description: "List the claimed trades that the statement of their time lacks, the broker's trades that nobody recorded, and the pairs that may be one trade.",
	Scope:       op.ScopeMemory, Effect: op.Reads, Idempotent: true,
	Method: http.MethodGet, Path: "/reconciliation",
})

// Reconciliation is the output of [GetReconciliation]. Each list has the latest first.
type Reconciliation struct {
	Currency         string              `json:"currency"`
	Statements       int                 `json:"statements" doc:"The standing imports that can confirm a trade."`
	Unconfirmed      []BriefTrade        `json:"unconfirmed" doc:"Claims that the statement of their time lacks. They count until a person rejects them."`
	Unmentioned      []BriefTrade        `json:"unmentioned" doc:"The broker's trades that nobody recorded. Statements that end before the book's first claim are left out."`
	Doubtful         []Doubt             `json:"doubtful" doc:"Both trades of a pair count until a person decides."`
	UnconfirmedFills []position.FillView `json:"unconfirmed_fills" doc:"Claimed fills that are still open, and that a statement of their time's fills lacks, or that a statement has as closed. void_fill removes one."`
	More             bool                `json:"more" doc:"There are more than the 1,000 of each kind that are listed."`
}

// Count is how many things wait for a person.
func (r Reconciliation) Count() int {
	return len(r.Unconfirmed) + len(r.Unmentioned) + len(r.Doubtful) + len(r.UnconfirmedFills)
}

// BriefTrade is a trade's figures.
type BriefTrade struct {
	TradeID string `json:"trade_id,omitempty" doc:"Absent for a row of a file that is not in the book."`
	SampleTrade
	TokenID string `json:"token_id,omitempty" doc:"The token or session that recorded it."`
}

func briefOf(t ledger.Trade) BriefTrade {
	return BriefTrade{TradeID: t.ID, SampleTrade: sampleOf(&t.Facts, t.ClosedAt()), TokenID: t.TokenID}
}

func briefsOf(trades []ledger.Trade) (briefs []BriefTrade) {
	for _, t := range trades {
		briefs = append(briefs, briefOf(t))
	}
	return briefs
}

// Doubt is a claim and a broker's trade that may be the same.
type Doubt struct {
	Claimed   BriefTrade `json:"claimed"`
	Confirmed BriefTrade `json:"confirmed"`
	Differs   string     `json:"differs,omitempty" enum:"time,size,price,symbol" doc:"What keeps them from matching."`
}

func doubtsOf(found []source.Doubt) (doubts []Doubt) {
	for _, d := range found[:min(len(found), source.MaxListed)] {
		doubts = append(doubts, Doubt{Claimed: briefOf(d.Claimed), Confirmed: briefOf(d.Confirmed), Differs: d.Differs})
	}
	return doubts
}

// SettleTrades records a person's decision on what [GetReconciliation] lists.
var SettleTrades = op.Define[SettleInput, Settled](op.Definition{
	Name: "settle_trades", Title: "Settle a disagreement",
	Description: "accept keeps trades or open fills as they are and takes them off the list. " +
		"reject voids unconfirmed claims and the fills that made them, until a statement has them after all. " +
		"same makes a claim and a broker's trade one, and different keeps them apart.",
	Scope: op.ScopeMemory, Effect: op.Writes, PersonOnly: true, Destructive: true, AllowedWhenFull: true,
	Method: http.MethodPost, Path: "/reconciliation/settle",
})

// SettleInput is the input of [SettleTrades].
type SettleInput struct {
	op.InBook
	Decision string   `json:"decision" enum:"accept,reject,same,different"`
	TradeIDs []string `json:"trade_ids,omitempty" maxItems:"1000" maxLength:"128" doc:"For same and different, the claim and then the broker's trade."`
	FillIDs  []string `json:"fill_ids,omitempty" maxItems:"1000" maxLength:"128" doc:"Unconfirmed open fills, only for accept."`
	Reason   string   `json:"reason,omitempty" maxLength:"1000" doc:"Why. It is required to reject."`
}

// Settled is the output of [SettleTrades].
type Settled struct {
	Trades int `json:"trades" doc:"How many the decision covers."`
	op.Receipt
}

func (s *Service) reconciliation(ctx context.Context, call *op.Call, _ op.InBook) (Reconciliation, error) {
	statements, err := s.Store.Statements(ctx, call.Book.ID)
	if err != nil {
		return Reconciliation{}, err
	}
	covered := coverageOf(statements, call.Book.Zone)
	review, err := s.Sources.Review(ctx, call, covered)
	if err == nil {
		review.Unconfirmed, err = s.disputedTrades(ctx, call, review.Unconfirmed, covered, nil)
	}
	if err != nil {
		return Reconciliation{}, err
	}
	fills, err := s.disputedFills(ctx, call.Book, statements)
	return Reconciliation{
		Currency: call.Book.Currency, Statements: len(statements), More: review.More || len(fills) == source.MaxListed, UnconfirmedFills: fills,
		Unconfirmed: briefsOf(review.Unconfirmed), Unmentioned: briefsOf(review.Unmentioned), Doubtful: doubtsOf(review.Doubts),
	}, err
}

// coverage is the whole days from a statement's first row to its last, but nothing after it was imported.
func (i Import) coverage(zone *time.Location) source.Coverage {
	midnight := func(t time.Time, daysLater int) time.Time {
		year, month, day := t.In(zone).Date()
		return time.Date(year, month, day+daysLater, 0, 0, 0, 0, zone)
	}
	period := source.Period{From: midnight(*i.PeriodFrom, 0), To: midnight(*i.PeriodTo, 1).Add(-time.Microsecond)}
	if period.To.After(i.CreatedAt) {
		period.To = slices.MaxFunc([]time.Time{i.CreatedAt, *i.PeriodTo}, time.Time.Compare)
	}
	return source.Coverage{Provenance: i.Provenance, Period: period}
}

// coverageOf joins the periods that overlap or touch, and puts the latest first. The statements must be sorted by
// provenance, and then by start.
func coverageOf(statements []Import, zone *time.Location) (covered []source.Coverage) {
	for _, statement := range statements {
		next := statement.coverage(zone)
		if last := len(covered) - 1; last >= 0 && covered[last].Provenance == next.Provenance && next.From.Sub(covered[last].To) <= time.Microsecond {
			covered[last].Period = covered[last].Union(next.Period)
		} else {
			covered = append(covered, next)
		}
	}
	slices.SortFunc(covered, func(a, b source.Coverage) int { return b.To.Compare(a.To) })
	return covered
}

func (in SettleInput) check() error {
	switch pair := in.Decision == string(source.Same) || in.Decision == string(source.Different); {
	case pair && len(in.TradeIDs) != 2:
		return op.Invalid("trade_ids", "must be two for %s, the claim and then the broker's trade; got %d", in.Decision, len(in.TradeIDs))
	case len(in.FillIDs) > 0 && in.Decision != "accept":
		return op.Invalid("fill_ids", "can only be accepted: use void_fill to take a fill out")
	case len(in.TradeIDs)+len(in.FillIDs) == 0:
		return op.Invalid("trade_ids", "must name at least one trade")
	case in.Decision == "reject" && in.Reason == "":
		return op.Invalid("reason", "is required to reject a claim")
	}
	return nil
}

func (s *Service) settle(ctx context.Context, call *op.Call, in SettleInput) (Settled, error) {
	if err := in.check(); err != nil {
		return Settled{}, err
	}
	before, err := s.Ledger.State(ctx, call.Book)
	if err != nil {
		return Settled{}, err
	}
	call.Record(op.Event{
		Type: ReconciliationSettled, BookID: call.Book.ID, SubjectID: op.NewID("settlement"),
		Value: settledValue{Decision: in.Decision, TradeIDs: append([]string{}, in.TradeIDs...), FillIDs: in.FillIDs, Reason: in.Reason},
	})
	switch in.Decision {
	case "accept":
		if err = s.Positions.Accept(ctx, call.Book, in.FillIDs); err == nil {
			err = s.Sources.Accept(ctx, call, in.TradeIDs)
		}
	case "reject":
		err = s.reject(ctx, call, in)
	default:
		err = s.Sources.Decide(ctx, call, in.TradeIDs[0], in.TradeIDs[1], source.Verdict(in.Decision), in.Reason)
	}
	if err == nil {
		err = s.Ledger.GuardBrakes(ctx, call, before)
	}
	if err != nil {
		return Settled{}, err
	}
	return Settled{Trades: len(in.TradeIDs) + len(in.FillIDs)}, s.Ledger.Moved(ctx, call, ledger.Move{Restated: true})
}

func (s *Service) reject(ctx context.Context, call *op.Call, in SettleInput) error {
	paired, err := s.Sources.Reject(ctx, call, in.TradeIDs, in.Reason)
	if err != nil || len(paired) == 0 {
		return err
	}
	statements, err := s.Store.Statements(ctx, call.Book.ID)
	if err != nil {
		return err
	}
	return s.Positions.Reject(ctx, call, paired, coverageOf(statements, call.Book.Zone), in.Reason)
}
