package memory

import (
	"strings"

	"github.com/ballast-desk/ballast/domain/memory/rank"
	"github.com/ballast-desk/ballast/domain/op"
)

// The zones of context distance begin here, as they do in tradememory-protocol.
const transitFrom, riskFrom, dangerFrom = 0.35, 0.55, 0.75

// recollection is one recall on its way from a query to an answer.
type recollection struct {
	query  rank.Query
	hybrid bool
	order  string
	types  []string
	books  []op.Book
	// home is the id of the book that asked.
	home string

	result rank.Result
	trades map[bookTrade]Trade
}

type bookTrade struct {
	book int
	id   string
}

// answer gives the reply, and the record of it that a trade may cite.
func (r *recollection) answer() (RecallOutput, Shown) {
	similar := r.result.Similar
	mean, low, high := similar.MeanR()
	rate := BaseRate{
		N: similar.N, NWithR: similar.WithR, Wins: similar.Wins, Losses: similar.Losses,
		MeanR: roundOptional(mean), Low: roundOptional(low), High: roundOptional(high),
		Provenance: ProvenanceCounts{similar.ByProvenance[string(Live)], similar.ByProvenance[string(Paper)], similar.ByProvenance[string(Backtest)]},
	}
	out := RecallOutput{
		QuerySymbol: r.query.Symbol, QueryRegime: op.OrNull(r.query.Regime), MatchesFound: len(r.result.Memories), TradesSearched: r.result.Searched,
		QueryContext: r.query.Text, Order: r.order, MemoryTypesQueried: r.types,
		AffectiveState: AffectiveState{Round(r.query.Drawdown), r.query.ConsecutiveLosses}, BaseRate: rate,
	}
	shown := NothingRecalled()
	shown.BaseRate = ShownBaseRate{rate.N, rate.NWithR, op.Exact(rate.MeanR), op.Exact(rate.Low), op.Exact(rate.High)}
	for _, hit := range r.result.Memories {
		m := r.memory(hit)
		out.Memories = append(out.Memories, m)
		out.DriftSummary.AvgDeltaS += hit.Distance / float64(out.MatchesFound)
		if m.ContextDrift.DeltaS < riskFrom {
			out.DriftSummary.UsableCount++
		} else {
			out.DriftSummary.RiskyCount++
		}
		if hit.TradeID != "" {
			shown.Trades = append(shown.Trades, r.shownTrade(hit, m))
		} else {
			shown.Beliefs = append(shown.Beliefs, ShownBelief{m.Proposition, r.otherBook(hit), m.Provenance, *op.Exact(&m.Confidence), m.SampleSize, m.Drifting, *op.Exact(&m.Score)})
		}
	}
	out.DriftSummary.AvgDeltaS = Round(out.DriftSummary.AvgDeltaS)
	for _, hit := range r.result.Warnings {
		m := r.memory(hit)
		m.Severity = Round(hit.Key)
		out.Warnings, shown.Warnings = append(out.Warnings, m), append(shown.Warnings, r.shownTrade(hit, m))
	}
	return out, shown
}

func (r *recollection) shownTrade(hit rank.Hit, m Memory) ShownTrade {
	return ShownTrade{m.MemoryID, r.otherBook(hit), m.Direction, m.Provenance, m.PnL.Decimal, *op.Exact(&m.Score)}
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
		Score: Round(hit.Score), Strategy: hit.Group.Strategy, Provenance: Provenance(hit.Group.Provenance),
		Book: book.Name, Currency: book.Currency, ClosedAt: hit.ClosedAt, ContextDrift: driftAt(Round(hit.Distance)),
		Components: Components{Q: new(Round(hit.Weight)), Sim: Round(hit.Sim), Rec: Round(hit.Rec), Conf: Round(hit.Conf), Aff: hit.Aff},
	}
	c := &m.Components
	if r.query.LossesFirst {
		c.Q, c.Loss = nil, c.Q
	}
	if r.hybrid {
		c.VectorSim, c.OWMScore, c.Alpha = new(Round(hit.Words)), new(Round(hit.Product())), new(r.query.Alpha)
	}
	if hit.TradeID == "" {
		m.MemoryID = strings.Join([]string{"belief", book.Name, hit.Group.Provenance, r.query.Symbol, m.Strategy}, ":")
		m.MemoryType, m.Proposition = Semantic, Cell{Strategy: m.Strategy, Symbol: r.query.Symbol}.proposition()
		m.Confidence, m.SampleSize, m.Drifting = Round(hit.Confidence), hit.SampleSize, hit.Drifting
		return m
	}
	t := r.trades[bookTrade{hit.Book, hit.TradeID}]
	m.MemoryID, m.MemoryType, m.Direction, m.Confidence = t.ID, Episodic, t.Direction, t.Confidence
	m.PnL, m.PnLR, m.LotSize = new(op.Dec(t.PnL)), t.PnLR, op.OptionalDec(t.LotSize)
	m.Reflection, m.MarketContext, m.Regime = op.OrNull(t.Reflection), t.MarketContext, t.Regime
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
