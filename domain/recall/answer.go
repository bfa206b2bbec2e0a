package recall

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall/rank"
)

// The zones of context distance begin here, as they do in tradememory-protocol.
const transitFrom, riskFrom, dangerFrom = 0.35, 0.55, 0.75

// recollection holds the state of one recall: its query, the books that it searches, and the results so far.
type recollection struct {
	// symbol is as it was typed. Each book reads it by its own catalog.
	symbol string
	query  rank.Query
	hybrid bool
	types  []string
	books  []op.Book
	// home is the id of the book that asked.
	home string
	// markets has one entry for each book. derived holds the values that the query took from the asking book's markets.
	markets []stream.Markets
	derived *stream.Derived

	result             rank.Result
	memories, warnings []rank.Hit
	trades             map[bookTrade]ledger.Trade
}

type bookTrade struct {
	book int
	id   string
}

// answer gives the reply, and the record of it that a trade may cite.
func (r *recollection) answer() (out RecallOutput, shown ledger.Shown) {
	rate := baseRateOf(r.result.Similar)
	if bearing := r.result.Bearing; bearing.N > 0 && bearing.N < rate.N {
		rate, out.WiderRate = baseRateOf(bearing), new(rate)
	}
	out.AffectiveState, out.BaseRate, out.TradesSearched = AffectiveState{ledger.Round(r.query.Drawdown), r.query.ConsecutiveLosses}, rate, r.result.Searched
	out.Derived, shown = r.derived, ledger.NothingRecalled()
	shown.BaseRate = ledger.ShownBaseRate{N: rate.N, NWithR: rate.NWithR, MeanR: op.Exact(rate.MeanR), Low: op.Exact(rate.Low), High: op.Exact(rate.High)}
	for _, hit := range r.memories {
		m := r.memory(hit)
		out.Memories = append(out.Memories, m)
		if hit.TradeID != "" {
			shown.Trades = append(shown.Trades, r.shownTrade(hit, m))
		} else {
			shown.Beliefs = append(shown.Beliefs, ledger.ShownBelief{
				Proposition: m.Proposition, BookID: r.otherBook(hit), Provenance: m.Provenance,
				Confidence: *op.Exact(&m.Confidence), SampleSize: m.SampleSize, Drifting: m.Drifting, Score: *op.Exact(&m.Score),
			})
		}
	}
	for _, hit := range r.warnings {
		m := r.memory(hit)
		m.Severity = ledger.Round(hit.Severity)
		out.Warnings, shown.Warnings = append(out.Warnings, m), append(shown.Warnings, r.shownTrade(hit, m))
	}
	return out, shown
}

func baseRateOf(s rank.Sample) BaseRate {
	mean, low, high := s.MeanR()
	return BaseRate{
		N: s.N, NWithR: s.WithR, Wins: s.Wins, Losses: s.Losses,
		MeanR: ledger.RoundOptional(mean), Low: ledger.RoundOptional(low), High: ledger.RoundOptional(high),
		Provenance: ProvenanceCounts{s.ByProvenance[string(ledger.Live)], s.ByProvenance[string(ledger.Paper)], s.ByProvenance[string(ledger.Backtest)]},
	}
}

func (r *recollection) shownTrade(hit rank.Hit, m Memory) ledger.ShownTrade {
	return ledger.ShownTrade{
		TradeID: m.MemoryID, BookID: r.otherBook(hit), Direction: m.Direction, Provenance: m.Provenance, PnL: m.PnL.Decimal, Score: *op.Exact(&m.Score),
	}
}

func (r *recollection) otherBook(hit rank.Hit) string {
	if id := r.books[hit.Book].ID; id != r.home {
		return id
	}
	return ""
}

func (r *recollection) memory(hit rank.Hit) Memory {
	book := r.books[hit.Book]
	m := Memory{
		Score: ledger.Round(hit.Score), Strategy: hit.Group.Strategy, Symbol: hit.Group.Symbol, Provenance: ledger.Provenance(hit.Group.Provenance),
		Book: book.Name, Currency: book.Currency, ClosedAt: hit.ClosedAt, ContextDrift: driftAt(ledger.Round(hit.Distance)),
		Components: Components{Q: new(ledger.Round(hit.Weight)), Sim: ledger.Round(hit.Sim), Rec: ledger.Round(hit.Rec), Conf: ledger.Round(hit.Conf), Aff: hit.Aff},
	}
	c := &m.Components
	if r.query.LossesFirst {
		c.Q, c.Loss = nil, c.Q
	}
	if r.hybrid {
		c.VectorSim, c.OWMScore, c.Alpha = new(ledger.Round(hit.Words)), new(ledger.Round(hit.Product())), new(r.query.Alpha)
	}
	if hit.TradeID == "" {
		m.MemoryID = strings.Join([]string{"belief", book.Name, hit.Group.Provenance, m.Symbol, m.Strategy}, ":")
		cell := ledger.Cell{Provenance: m.Provenance, Strategy: m.Strategy, Symbol: m.Symbol}
		m.MemoryType, m.Proposition = ledger.Semantic, cell.Proposition(decimal.NewFromFloat(ledger.Round(hit.Net)), hit.SampleSize)
		m.Confidence, m.SampleSize, m.Drifting = ledger.Round(hit.Confidence), hit.SampleSize, hit.Drifting
		return m
	}
	t := r.trades[bookTrade{hit.Book, hit.TradeID}]
	m.MemoryID, m.MemoryType, m.Direction, m.Confidence = t.ID, ledger.Episodic, t.Direction, t.Confidence
	m.Symbol, m.PnL, m.PnLR, m.LotSize = t.Symbol, new(op.Dec(t.PnL)), t.PnLR, op.OptionalDec(t.LotSize)
	m.Reflection, m.MarketContext, m.Regime = op.OrNull(t.Reflection), t.MarketContext, t.Regime
	m.Derived = r.markets[hit.Book].OfTrade(t).Fill(&t.Regime, &t.ATRD1)
	if m.Tags, m.Topic, m.Relevance = t.Tags, hit.Topic, ledger.Round(hit.Relevance); m.Relevance > 0 {
		// The trade is relevant to the question, so drop the drift warning. The few words that matter barely affect the distance.
		m.ContextDrift.Warning = nil
	}
	return m
}

func driftAt(distance float64) ContextDrift {
	switch {
	case distance < transitFrom:
		return ContextDrift{distance, "safe", nil}
	case distance < riskFrom:
		return ContextDrift{distance, "transit", nil}
	case distance < dangerFrom:
		return ContextDrift{distance, "risk", new("The context differs from this one: weigh the memory lightly.")}
	default:
		return ContextDrift{distance, "danger", new("The context has little in common with this one: the memory may not apply.")}
	}
}
