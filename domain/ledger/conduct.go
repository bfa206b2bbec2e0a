package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// Opening is a live fill that opened a position or added to it, or a live trade that was reported whole.
type Opening struct {
	// TradeID is empty for a fill.
	PositionID, TradeID string
	// TokenID is the agent that traded, if the report says. OrderID and DecisionID are the order and the decision that the report cites.
	TokenID, OrderID, DecisionID string
	Symbol, Strategy             string
	Side                         Direction
	// Quantity is zero if it is unknown.
	Quantity decimal.Decimal
	// At is the time of the entry. If that is unknown, it is the time of the exit, and Undated is set.
	At                 time.Time
	Undated, Confirmed bool
}

// Openings are the changes that one operation makes to the record of how positions were opened.
type Openings struct {
	// Added is in order. Dropped names the positions that are gone, or whose openings are all in Added again.
	Added   []Opening
	Dropped []string
	// Voided names the positions that have lost a whole trade. Their decisions are free again, unless Added uses them.
	Voided []string
	// History marks openings that come from a file or from pairing again. Most of those are older than any decision.
	History bool
}

// Conduct says whether a position obeyed the decision that came before it.
type Conduct struct {
	Class      string `json:"class" enum:"obeyed,oversized,defied,unasked"`
	Symbol     string `json:"symbol"`
	DecisionID string `json:"decision_id,omitempty"`
	Message    string `json:"message,omitempty"`
}

// Referee judges openings. Package conduct implements it.
type Referee interface {
	// Judging queues its queries, so that they share the caller's next round trip.
	// The function that it returns stores the judgement of each position. The caller holds the book's lock.
	Judging(ctx context.Context, call *op.Call, openings Openings) func() ([]Conduct, error)
	// Closed files the trades that fills closed under their positions, which a statement may later give other ids.
	Closed(ctx context.Context, book op.Book, positionOfTrade map[string]string)
	// OfTrade is nil if the trade's position has not been judged.
	OfTrade(ctx context.Context, book op.Book, tradeID string) (*Conduct, error)
	// Parts lists those of the trades that were judged whole, and the other trades of their positions.
	Parts(ctx context.Context, book op.Book, tradeIDs []string) ([]Part, error)
}

// Part is a trade that was judged as a whole trade, not from fills.
// DecisionID is the decision that its position was judged under, or empty if there was none or the position defied it.
type Part struct{ TradeID, PositionID, DecisionID string }

// JudgeWith sets the referee. Call it before the Service is in use.
func (s *Service) JudgeWith(referee Referee) { s.referee = referee }

// Referee is the one that was set, or one that judges nothing.
func (s *Service) Referee() Referee {
	if s.referee == nil {
		return noReferee{}
	}
	return s.referee
}

type noReferee struct{}

func (noReferee) Judging(context.Context, *op.Call, Openings) func() ([]Conduct, error) {
	return func() ([]Conduct, error) { return nil, nil }
}
func (noReferee) Closed(context.Context, op.Book, map[string]string)         {}
func (noReferee) OfTrade(context.Context, op.Book, string) (*Conduct, error) { return nil, nil }
func (noReferee) Parts(context.Context, op.Book, []string) ([]Part, error)   { return nil, nil }

// opening gives the parts of one position the same PositionID.
func (t *Trade) opening(book op.Book) Opening {
	o := Opening{
		PositionID: "trade:" + t.ID, TradeID: t.ID, TokenID: t.TokenID, Symbol: t.Symbol, Strategy: t.Strategy, Side: t.Direction,
		At: t.ClosedAt(), Undated: t.EntryAt == nil, Confirmed: t.Confirmed,
	}
	if key := t.PositionKey(book); key != 0 {
		o.PositionID = fmt.Sprintf("position:%x", key)
	}
	if t.EntryAt != nil {
		o.At = *t.EntryAt
	}
	if t.LotSize != nil {
		o.Quantity = *t.LotSize
	}
	return o
}

// JudgeImported judges the closed trades of a file, once they are stored. The caller holds the book's lock.
func (s *Service) JudgeImported(ctx context.Context, call *op.Call, trades []Trade) error {
	openings := Openings{History: true}
	for i := range trades {
		if t := &trades[i]; t.Provenance == Live && t.EntryAt != nil && t.ClosedAt().After(call.Book.CreatedAt) {
			openings.Added = append(openings.Added, t.opening(call.Book))
		}
	}
	_, err := s.Referee().Judging(ctx, call, openings)()
	return err
}

// OpensAs reports whether a trade would be judged as another version of it was.
func (t *Trade) OpensAs(book op.Book, other *Trade) bool {
	a, b := t.opening(book), other.opening(book)
	return a.At.Equal(b.At) && a.Undated == b.Undated && a.Quantity.Equal(b.Quantity) && a.Symbol == b.Symbol && a.Side == b.Side &&
		a.Strategy == b.Strategy && t.Voided == other.Voided && t.Provenance == other.Provenance
}

// JudgeAfresh judges again the positions of stored trades that a person or a broker has changed. A position keeps its id, so that no
// breach is reported twice. A position with no live, unvoided trade left keeps its class, and frees its decisions.
// The caller holds the book's lock.
func (s *Service) JudgeAfresh(ctx context.Context, call *op.Call, tradeIDs ...string) error {
	if len(tradeIDs) == 0 {
		return nil
	}
	parts, err := s.Referee().Parts(ctx, call.Book, tradeIDs)
	if err != nil || len(parts) == 0 {
		return err
	}
	byTrade := map[string]Part{}
	for _, part := range parts {
		byTrade[part.TradeID] = part
	}
	const atOnce = 10_000 // a statement takes only so many parameters
	var trades []Trade
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(byTrade)), atOnce) {
		found, err := s.store.TradesByID(ctx, call.Book.ID, ids...)
		if err != nil {
			return err
		}
		trades = append(trades, found...)
	}
	slices.SortFunc(trades, func(a, b Trade) int { return a.Place().Compare(b.Place()) })
	openings := Openings{History: true}
	for i := range trades {
		if t := &trades[i]; t.Provenance == Live && !t.Voided {
			o := t.opening(call.Book)
			o.PositionID, o.DecisionID = byTrade[t.ID].PositionID, byTrade[t.ID].DecisionID
			openings.Added, openings.Dropped = append(openings.Added, o), append(openings.Dropped, o.PositionID)
		} else {
			openings.Voided = append(openings.Voided, byTrade[t.ID].PositionID)
		}
	}
	_, err = s.Referee().Judging(ctx, call, openings)()
	return err
}

// judgingRemembered is [Referee.Judging] for a trade that is about to be stored. Its function takes what the trade did to the book.
func (s *Service) judgingRemembered(ctx context.Context, call *op.Call, trade Trade, decisionID string) func(Move) (*Conduct, error) {
	if call.Actor.Kind != op.Agent || trade.Provenance != Live {
		return func(Move) (*Conduct, error) { return nil, nil }
	}
	opening := trade.opening(call.Book)
	opening.DecisionID = decisionID
	judge := s.Referee().Judging(ctx, call, Openings{Added: []Opening{opening}})
	return func(move Move) (*Conduct, error) {
		if alone := len(move.Added) == 1 && len(move.Removed) == 0; !alone {
			// Another source also reports the trade, so its position may already have been judged from its fills.
			if known, err := s.Referee().OfTrade(ctx, call.Book, trade.ID); err != nil || known != nil {
				return known, err
			}
		}
		judged, err := judge()
		if len(judged) == 0 {
			return nil, err
		}
		return &judged[0], err
	}
}
