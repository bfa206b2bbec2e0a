package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/memory/rank"
	"github.com/ballast-desk/ballast/domain/op"
)

const (
	// RecallKind is the kind of decision that a recall records.
	RecallKind = "recall"
	// mostWarnings is few enough that an agent reads them all.
	mostWarnings = 5
	// recallAttempts bounds the retries when a ranked trade is amended before it is fetched.
	recallAttempts = 3
)

var errAmended = &op.Error{Code: op.Unavailable, Message: "the recalled trades are being corrected: ask again", RetryAfter: time.Second}

func (s *Service) recall(ctx context.Context, call *op.Call, in RecallInput) (RecallOutput, error) {
	r, err := s.recollect(ctx, call, in)
	if err != nil {
		return RecallOutput{}, err
	}
	out, shown := r.answer()
	out.DecisionID = op.NewID("decision")
	query := QueryValue{
		Symbol: r.query.Symbol, MarketContext: in.MarketContext, ContextRegime: r.query.Regime, ContextATRD1: op.Exact(in.ContextATRD1),
		StrategyName: r.query.Strategy, MemoryTypes: r.types, Limit: in.Limit, UseHybrid: r.hybrid, HybridAlpha: *op.Exact(in.HybridAlpha),
		Order: in.Order, Scope: in.Scope,
	}
	if r.query.HideLater {
		query.AsOf = op.OptionalAt(&r.query.Now)
	}
	call.Record(op.Event{Type: RecallAnswered, BookID: call.Book.ID, SubjectID: out.DecisionID, Value: RecallValue{Shown: shown, Query: query}})
	decision := Decision{ID: out.DecisionID, Kind: RecallKind, TokenID: call.Actor.TokenID, Symbol: r.query.Symbol, MadeAt: call.Now, Shown: shown}
	return out, s.store.InsertDecision(ctx, call.Book.ID, decision)
}

// Recollect is a recall within another operation, which records what was shown and sets the DecisionID.
func (s *Service) Recollect(ctx context.Context, call *op.Call, in RecallInput) (RecallOutput, Shown, error) {
	if err := op.Validate(&in); err != nil {
		return RecallOutput{}, Shown{}, err
	}
	r, err := s.recollect(ctx, call, in)
	if err != nil {
		return RecallOutput{}, Shown{}, err
	}
	out, shown := r.answer()
	return out, shown, nil
}

// recollect must not run in a transaction that has written trades: only committed ones may enter an index.
func (s *Service) recollect(ctx context.Context, call *op.Call, in RecallInput) (*recollection, error) {
	asOf, err := op.ParseOptionalTime("as_of", in.AsOf, call.Book.Zone)
	if err != nil {
		return nil, err
	}
	books, err := s.booksInScope(ctx, call, in.Scope)
	if err != nil {
		return nil, err
	}
	var state State
	if asOf == nil {
		state, err = s.State(ctx, call.Book)
	} else {
		state, err = s.stateAt(ctx, call.Book, *asOf)
	}
	if err != nil {
		return nil, err
	}
	if in.MemoryTypes = slices.Compact(slices.Sorted(slices.Values(in.MemoryTypes))); len(in.MemoryTypes) == 0 {
		in.MemoryTypes = []string{Episodic, Semantic}
	}
	r := recollection{books: books, home: call.Book.ID, hybrid: *in.UseHybrid, order: in.Order, types: in.MemoryTypes, query: rank.Query{
		Symbol: NormalSymbol(in.Symbol), Strategy: strings.TrimSpace(in.StrategyName), Regime: NormalRegime(in.ContextRegime),
		Text: in.MarketContext, ATR: *cmp.Or(in.ContextATRD1, new(0.0)), Now: *cmp.Or(asOf, &call.Now), HideLater: asOf != nil,
		Trades: slices.Contains(in.MemoryTypes, Episodic), Beliefs: slices.Contains(in.MemoryTypes, Semantic),
		LossesFirst: in.Order == "losses_first", Limit: in.Limit, Warnings: mostWarnings,
		Drawdown: state.Drawdown(), ConsecutiveLosses: state.ConsecutiveLosses,
	}}
	if r.hybrid {
		r.query.Alpha = *in.HybridAlpha
	}
	for range recallAttempts {
		if err = s.search(ctx, call.Actor.TeamID, &r); !errors.Is(err, errAmended) {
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
func (s *Service) search(ctx context.Context, teamID string, r *recollection) error {
	r.result, r.trades = rank.Result{}, map[bookTrade]Trade{}
	revisions := make([]int64, len(r.books))
	for i, book := range r.books {
		index, err := s.indexes.Current(rank.Key{TeamID: teamID, BookID: book.ID}, func(after int64, add func(rank.Trade)) error {
			return s.store.EachTrade(ctx, book.ID, TradeFilter{AfterRevision: after, Voided: IncludeVoided}, func(t Trade) { add(t.ranked()) })
		})
		if err != nil {
			return err
		}
		revisions[i] = index.Search(&r.query, i, &r.result)
	}
	wanted := map[int][]string{}
	for _, hit := range slices.Concat(r.result.Memories, r.result.Warnings) {
		if hit.TradeID != "" {
			wanted[hit.Book] = append(wanted[hit.Book], hit.TradeID)
		}
	}
	for i, ids := range wanted {
		trades, err := s.store.TradesByID(ctx, r.books[i].ID, ids...)
		if err != nil {
			return err
		}
		for _, trade := range trades {
			if trade.Revision > revisions[i] {
				return errAmended
			}
			r.trades[bookTrade{i, trade.ID}] = trade
		}
		for _, id := range ids {
			if _, ok := r.trades[bookTrade{i, id}]; !ok {
				return errors.New("an indexed trade is gone from the database: restart the server after a restore")
			}
		}
	}
	return nil
}

func (t Trade) ranked() rank.Trade {
	return rank.Trade{
		ID: t.ID, Symbol: t.Symbol, Regime: t.Regime, Text: t.MarketContext, Revision: t.Revision, ClosedAt: t.ClosedAt(),
		Group: rank.Group{Strategy: t.Strategy, Provenance: string(t.Provenance), Invented: t.Provenance == Mock},
		PnL:   t.PnL.InexactFloat64(), Confidence: t.Confidence, ATR: *cmp.Or(t.ATRD1, new(0.0)), R: t.R(), Voided: t.Voided,
	}
}
