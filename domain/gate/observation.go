package gate

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/edge"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

// names are what a strategy and a symbol are kept under in a record.
type names struct {
	// strategy has no letter case, so that a record cannot be escaped by respelling its name.
	strategy string
	// market is the underlying, which evidence is about. Its options are another market.
	market string
	// contract is what a size is counted in: the instrument, or all the months of a future.
	contract string
}

func namesOf(book op.Book, strategy, symbol string) names {
	traded := book.Instrument(symbol)
	// Upper case comes first, since a letter such as sigma has two lower-case forms.
	n := names{strings.ToLower(strings.ToUpper(strategy)), traded.Underlying, traded.Name}
	switch {
	case traded.Kind == instrument.Option:
		n.market += " options"
	case traded.Kind == instrument.Future && traded.Root != "":
		n.contract = "/" + traded.Root
	}
	return n
}

// isEvidence is false for a trade that the checks leave out.
func isEvidence(t ledger.Trade) bool { return !t.Voided && t.Provenance != ledger.Mock }

// observation is the trades of one position.
type observation struct {
	key ledger.PositionKey
	names
	spelling    string
	live, short bool
	// pieces are in closing order, and whole is their sum.
	pieces []piece
	whole  result
}

// piece is what the checks keep of a trade.
type piece struct {
	ledger.Place
	ledger.Piece
	regime string
	// move is how far the price went in the position's favour.
	move float64
}

func newObservation(book op.Book, key ledger.PositionKey, t ledger.Trade) *observation {
	live := t.Provenance == ledger.Live && !t.Hearsay
	return &observation{key: key, names: namesOf(book, t.Strategy, t.Symbol), spelling: t.Strategy, live: live, short: t.Direction == ledger.Short}
}

// last is the position's place in closing order, which is that of its last trade.
func (p *observation) last() ledger.Place { return p.pieces[len(p.pieces)-1].Place }

func (p *observation) add(t ledger.Trade) {
	added := piece{t.Place(), t.Piece(), t.Regime, ledger.Float(t.ExitPrice) - ledger.Float(t.EntryPrice)}
	if p.short {
		added.move = -added.move
	}
	i, _ := slices.BinarySearchFunc(p.pieces, added.Place, func(held piece, at ledger.Place) int { return held.Compare(at) })
	if p.pieces = slices.Insert(p.pieces, i, added); i < len(p.pieces)-1 {
		p.resum()
		return
	}
	p.include(added)
}

func (p *observation) remove(tradeID string) {
	p.pieces = slices.DeleteFunc(p.pieces, func(held piece) bool { return held.ID == tradeID })
	p.resum()
}

func (p *observation) resum() {
	p.whole = result{}
	for _, each := range p.pieces {
		p.include(each)
	}
}

// include adds the latest piece to the whole. A position's regime is the first that a piece states.
func (p *observation) include(latest piece) {
	w := &p.whole
	w.sum = w.sum.With(latest.Piece)
	w.live, w.spelling, w.contract = p.live, p.spelling, p.contract
	w.Trade = edge.Trade{
		Cell:  edge.Cell{Strategy: p.strategy, Symbol: p.market, Regime: cmp.Or(w.Regime, latest.regime)},
		Short: p.short, ClosedAt: latest.At, PnL: w.sum.Net(), R: w.sum.KnownR(),
	}
	if latest.Size > 0 && latest.PnL*latest.move > 0 {
		w.moved.money, w.moved.points = w.moved.money+math.Abs(latest.PnL), w.moved.points+latest.Size*math.Abs(latest.move)
	}
}

// result is a position as a record takes it in.
type result struct {
	edge.Trade
	sum                ledger.Position
	spelling, contract string
	live               bool
	moved              worth
}

// worth is an amount of money, and the price move times size that produced it. Their ratio is the value of one point for one lot.
type worth struct{ money, points float64 }
