package recall

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall/lexicon"
	"github.com/ballast-desk/ballast/domain/recall/rank"
)

const (
	// mostWarnings is few enough that an agent reads them all.
	mostWarnings = 5
	// recallAttempts bounds the retries when a ranked trade is amended before it is fetched.
	recallAttempts = 3
)

var errAmended = &op.Error{Code: op.Unavailable, Message: "the recalled trades are being corrected: ask again", RetryAfter: time.Second}

func (s *Service) recall(ctx context.Context, call *op.Call, in RecallInput) (RecallOutput, error) {
	r, err := s.recollect(ctx, call, in, false)
	if err != nil {
		return RecallOutput{}, err
	}
	out, shown := r.answer()
	out.DecisionID = op.NewID("decision")
	query := ledger.QueryValue{
		Symbol: r.symbol, MarketContext: in.MarketContext, ContextRegime: ledger.NormalRegime(in.ContextRegime), ContextATRD1: op.Exact(in.ContextATRD1),
		StrategyName: r.query.Strategy, MemoryTypes: r.types, Limit: in.Limit, UseHybrid: r.hybrid, HybridAlpha: *op.Exact(in.HybridAlpha),
		Order: in.Order, Scope: in.Scope,
	}
	if r.query.HideLater {
		query.AsOf = op.OptionalAt(&r.query.Now)
	}
	call.Record(op.Event{Type: ledger.RecallAnswered, BookID: call.Book.ID, SubjectID: out.DecisionID, Value: ledger.RecallValue{Shown: shown, Query: query}})
	decision := ledger.Decision{ID: out.DecisionID, Kind: ledger.RecallKind, TokenID: call.Actor.TokenID, Symbol: r.symbol, MadeAt: call.Now, Shown: shown}
	return out, s.store.InsertDecision(ctx, call.Book.ID, decision)
}

// Recollect is a recall within another operation, which records what was shown and sets the DecisionID.
// Its warnings may include another strategy's loss on the same event.
func (s *Service) Recollect(ctx context.Context, call *op.Call, in RecallInput) (RecallOutput, ledger.Shown, error) {
	if err := op.Validate(&in); err != nil {
		return RecallOutput{}, ledger.Shown{}, err
	}
	r, err := s.recollect(ctx, call, in, true)
	if err != nil {
		return RecallOutput{}, ledger.Shown{}, err
	}
	out, shown := r.answer()
	return out, shown, nil
}

func (s *Service) recollect(ctx context.Context, call *op.Call, in RecallInput, otherStrategies bool) (*recollection, error) {
	asOf, err := op.ParseOptionalTime("as_of", in.AsOf, call.Book.Zone)
	if err != nil {
		return nil, err
	}
	books, err := s.booksInScope(ctx, call, in.Scope)
	if err != nil {
		return nil, err
	}
	readSynonyms := s.store.Synonyms(ctx)
	var state ledger.State
	byDate := len(strings.TrimSpace(in.AsOf)) == len(time.DateOnly)
	switch {
	case asOf == nil:
		state, err = s.ledger.State(ctx, call.Book)
	case byDate:
		state, err = s.ledger.StateAt(ctx, call.Book, *asOf)
	default:
		state, err = s.ledger.StateKnownAt(ctx, call.Book, *asOf)
	}
	if err != nil {
		return nil, err
	}
	sets, err := readSynonyms()
	if err != nil {
		return nil, err
	}
	synonyms := make([][]string, len(sets))
	for i, set := range sets {
		synonyms[i] = set.Terms
	}
	in.MemoryTypes = in.Types()
	r := recollection{symbol: ledger.NormalSymbol(in.Symbol), books: books, home: call.Book.ID, hybrid: *in.UseHybrid, types: in.MemoryTypes, query: rank.Query{
		Strategy: strings.TrimSpace(in.StrategyName), Regime: ledger.NormalRegime(in.ContextRegime),
		Clues: lexicon.Clues(in.MarketContext, synonyms), ATR: *cmp.Or(in.ContextATRD1, new(0.0)), Now: *cmp.Or(asOf, &call.Now), HideLater: asOf != nil, ByDate: byDate,
		Trades: slices.Contains(in.MemoryTypes, ledger.Episodic), Beliefs: slices.Contains(in.MemoryTypes, ledger.Semantic),
		LossesFirst: in.Order == "losses_first", Limit: in.Limit, Warnings: mostWarnings, OtherStrategies: otherStrategies,
		Drawdown: state.Drawdown(), ConsecutiveLosses: state.ConsecutiveLosses,
	}}
	if r.hybrid {
		r.query.Alpha = *in.HybridAlpha
	}
	if err := s.derive(ctx, call, in.ContextATRD1, &r); err != nil {
		return nil, err
	}
	for range recallAttempts {
		if err = s.search(ctx, call, &r); !errors.Is(err, errAmended) {
			break
		}
	}
	return &r, err
}

func (s *Service) booksInScope(ctx context.Context, call *op.Call, scope string) ([]op.Book, error) {
	if scope != "team" {
		return []op.Book{call.Book}, nil
	}
	if !call.Actor.Has(op.ScopeTeam) {
		return nil, op.Errorf(op.Forbidden, "recalling from the whole team needs the scope %q: make a token that has it", op.ScopeTeam)
	}
	return s.store.AllBooks(ctx)
}

// search ranks each book, and fetches only the trades that will be shown.
func (s *Service) search(ctx context.Context, call *op.Call, r *recollection) error {
	r.result, r.trades = rank.Result{}, map[bookTrade]ledger.Trade{}
	err := s.indexes.ReadEach(ctx, call, r.books, func(book int, x index) {
		r.query.Underlying = x.book.Instrument(r.symbol).Underlying
		x.Search(&r.query, book, &r.result)
	})
	if err != nil {
		return err
	}
	r.memories, r.warnings = r.result.Memories(&r.query), r.result.Warnings(&r.query)
	hits := slices.DeleteFunc(slices.Concat(r.memories, r.warnings), func(hit rank.Hit) bool { return hit.TradeID == "" })
	wanted := map[int][]string{}
	for _, hit := range hits {
		wanted[hit.Book] = append(wanted[hit.Book], hit.TradeID)
	}
	for book, ids := range wanted {
		trades, err := s.store.TradesByID(ctx, r.books[book].ID, ids...)
		if err != nil {
			return err
		}
		for _, trade := range trades {
			r.trades[bookTrade{book, trade.ID}] = trade
		}
	}
	for _, hit := range hits {
		if r.trades[bookTrade{hit.Book, hit.TradeID}].ChangeID != hit.ChangeID {
			return errAmended
		}
	}
	return nil
}
