package position

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/lots"
	"github.com/ballast-desk/ballast/domain/op"
)

// ListPositionFills reads the entries of one position.
var ListPositionFills = op.Define[PositionFillsInput, PositionFills](op.Definition{
	Name: "list_position_fills", Title: "List a position's fills",
	Description: "The fills, stops and other entries of a position, open or closed, the latest first.",
	Scope:       op.ScopeMemory, Effect: op.Reads,
	Method: http.MethodGet, Path: "/positions/{position_id}/fills",
})

// PositionFillsInput is the input of [ListPositionFills].
type PositionFillsInput struct {
	op.InBook
	PositionID string `json:"position_id" doc:"From get_positions, or from a trade that was paired from fills."`
	op.Paging
}

// PositionFills is the output of [ListPositionFills].
type PositionFills struct {
	Symbol     string            `json:"symbol" doc:"The instrument's name at the latest entry."`
	Provenance ledger.Provenance `json:"provenance"`
	Fills      []FillView        `json:"fills"`
	op.Page
}

// Fills is a page of fills.
type Fills struct {
	Fills []FillView `json:"fills"`
	op.Page
}

// FillView is an entry of the ledger, as all of its sources together have it.
type FillView struct {
	ID           string      `json:"id" doc:"Ballast's id for it."`
	FillID       string      `json:"fill_id,omitempty" doc:"The broker's or the agent's id."`
	Kind         string      `json:"kind" enum:"execution,funding,fee,expiry,assignment,exercise,split,rename,held,transfer,stop"`
	Symbol       string      `json:"symbol"`
	Side         string      `json:"side,omitempty" enum:"buy,sell" doc:"Only for an execution."`
	Quantity     op.Decimal  `json:"quantity"`
	Price        op.Decimal  `json:"price"`
	Time         time.Time   `json:"time"`
	Fee          op.Decimal  `json:"fee"`
	StopLoss     *op.Decimal `json:"stop_loss"`
	StrategyName string      `json:"strategy_name,omitempty"`
	Reasoning    string      `json:"reasoning,omitempty"`
	DecisionID   string      `json:"decision_id,omitempty"`
	TokenID      string      `json:"token_id,omitempty"`
	Confirmed    bool        `json:"confirmed" doc:"A person's statement or feed tells of it."`
}

func fillView(id string, f *lots.Fill) FillView {
	view := FillView{
		ID: id, FillID: f.Ref, Kind: cmp.Or(string(f.Kind), "execution"), Symbol: f.Symbol, Quantity: op.Dec(f.Quantity.Abs()), Price: op.Dec(f.Price),
		Time: f.At, Fee: op.Dec(f.Fee), StopLoss: op.OptionalDec(f.Stop),
		StrategyName: f.Strategy, Reasoning: f.Note, DecisionID: f.DecisionID, TokenID: f.TokenID, Confirmed: f.Confirmed,
	}
	if f.Kind == lots.Execution {
		view.Side = map[ledger.Direction]string{ledger.Long: "buy", ledger.Short: "sell"}[f.Direction()]
	}
	return view
}

func (s *Service) listPositionFills(ctx context.Context, call *op.Call, in PositionFillsInput) (PositionFills, error) {
	after, err := op.ReadCursor[string](in.Cursor)
	if err != nil {
		return PositionFills{}, err
	}
	views, provenance, err := s.fillsOf(ctx, call.Book, in.PositionID)
	if err != nil {
		return PositionFills{}, err
	}
	if len(views) == 0 {
		return PositionFills{}, op.Errorf(op.NotFound, "the book %q has no position %q that was paired from fills", call.Book.Name, in.PositionID)
	}
	symbol := views[len(views)-1].Symbol
	if slices.Reverse(views); after != nil {
		views = views[slices.IndexFunc(views, func(v FillView) bool { return v.ID == *after })+1:]
	}
	page, next := op.CutPage(views, in.Limit, func(v FillView) string { return v.ID })
	return PositionFills{Symbol: symbol, Provenance: provenance, Fills: page, Page: next}, nil
}

// fillsOf pairs the position's instrument again, to see which entries touch it.
func (s *Service) fillsOf(ctx context.Context, book op.Book, positionID string) (views []FillView, provenance ledger.Provenance, err error) {
	first, provenance, err := s.Store.Find(ctx, book.ID, positionID)
	if err != nil || first == nil {
		return nil, "", err
	}
	set, e := Set{book.ID, provenance}, &edit{}
	renames, err := s.Store.Renames(ctx, set)()
	if err != nil {
		return nil, "", err
	}
	e.touch(first.Instrument, first.PairedAt.Add(time.Microsecond))
	e.touchRenamed(book, renames)
	reports, err := s.Store.Since(ctx, set, e.since)()
	pair(&lots.Holdings{Trace: func(f *lots.Fill, id string) {
		if id == positionID {
			views = append(views, fillView(f.Key, f))
		}
	}}, gather(book, reports), map[string]time.Time{})
	return views, provenance, err
}

// ListUnconfirmedFills reads the open claims that no statement confirms.
var ListUnconfirmedFills = op.Define[UnconfirmedInput, Fills](op.Definition{
	Name: "list_unconfirmed_fills", Title: "List unconfirmed fills",
	Description: "The recorded fills that are still open and that no statement confirms, the last recorded first. Those that are closed are judged as trades.",
	Scope:       op.ScopeMemory, Effect: op.Reads,
	Method: http.MethodGet, Path: "/unconfirmed-fills",
})

// UnconfirmedInput is the input of [ListUnconfirmedFills].
type UnconfirmedInput struct {
	op.InBook
	Provenance ledger.Provenance `json:"provenance,omitempty" default:"live" enum:"live,paper"`
	Start      string            `json:"start,omitempty" doc:"Only fills from this time on."`
	End        string            `json:"end,omitempty" doc:"Only fills up to this time."`
	op.Paging
}

func (s *Service) listUnconfirmed(ctx context.Context, call *op.Call, in UnconfirmedInput) (Fills, error) {
	from, err1 := op.ParseOptionalTime("start", in.Start, call.Book.Zone)
	to, err2 := op.ParseOptionalTime("end", in.End, call.Book.Zone)
	before, err3 := op.ReadCursor[string](in.Cursor)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return Fills{}, err
	}
	claims, err := s.Store.OpenClaims(ctx, Set{call.Book.ID, in.Provenance}, from, to, before, in.Limit+1)()
	claims, next := op.CutPage(claims, in.Limit, func(r *Report) string { return r.ID })
	return Fills{Fills: viewsOf(claims), Page: next}, err
}

// Unconfirmed reads up to limit of the fills of [ListUnconfirmedFills] from one time to another, both included. Either may be nil.
func (s *Service) Unconfirmed(ctx context.Context, book op.Book, provenance ledger.Provenance, from, to *time.Time, limit int) ([]FillView, error) {
	claims, err := s.Store.OpenClaims(ctx, Set{book.ID, provenance}, from, to, nil, limit)()
	return viewsOf(claims), err
}

// View is the report as the API gives a fill.
func (r *Report) View() FillView { return fillView(r.FillID, r.Fill) }

func viewsOf(reports []*Report) []FillView {
	views := make([]FillView, len(reports))
	for i, r := range reports {
		views[i] = r.View()
	}
	return views
}
