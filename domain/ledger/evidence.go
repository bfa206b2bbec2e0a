package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// This file is the one definition of a position as evidence: which trades it is made of, and what its result and R are.
// Money is counted trade by trade. Whatever asks how often a strategy wins, or by how much, counts positions.

// PositionKey is shared by the trades of one position. It is 0 for a trade with neither a position id nor an entry time.
type PositionKey uint64

// PositionKey names the trade's position: by its position_id or else its entry time, within one provenance,
// strategy, instrument and side. So an id that is used again elsewhere never hides one strategy's loss in another's win.
func (f Facts) PositionKey(book op.Book) PositionKey {
	ref, parted := f.positionRef()
	if !parted {
		return 0
	}
	name := binary.BigEndian.AppendUint64(make([]byte, 0, 256), uint64(ref.At.UnixMicro()))
	if f.PositionID == "" && IsDate(ref.At, book.Zone) {
		// A day may hold many entries, which only their prices tell apart.
		ref.ID = f.EntryPrice.String()
	}
	for _, part := range [...]string{ref.ID, f.Strategy, book.Instrument(f.Symbol).Name, string(f.Direction), string(f.Provenance)} {
		name = append(append(name, part...), 0)
	}
	sum := sha256.Sum256(name)
	return PositionKey(binary.BigEndian.Uint64(sum[:]) | 1)
}

// PositionRef is what a store can look a position's trades up by. Other positions may share it.
type PositionRef struct {
	ID string
	// At is the entry time, or the Unix epoch if there is an ID.
	At        time.Time
	Strategy  string
	Direction Direction
}

// PositionRef returns nil for a trade with neither a position id nor an entry time, which is a position by itself.
func (f Facts) PositionRef() *PositionRef {
	if ref, parted := f.positionRef(); parted {
		return &ref
	}
	return nil
}

func (f Facts) positionRef() (ref PositionRef, parted bool) {
	ref = PositionRef{ID: f.PositionID, At: time.UnixMicro(0).UTC(), Strategy: f.Strategy, Direction: f.Direction}
	if f.PositionID == "" && f.EntryAt != nil {
		ref.At = f.EntryAt.Truncate(time.Microsecond).UTC()
	}
	return ref, f.PositionID != "" || f.EntryAt != nil
}

// Piece is the figures that one trade adds to its position. An unknown R is NaN, and an unknown Size, Risk or Stop is 0.
type Piece struct{ PnL, R, Size, Risk, Stop float64 }

// Piece is what the trade brings to its position.
func (f Facts) Piece() Piece {
	piece := Piece{PnL: Float(f.PnL), R: math.NaN(), Size: optionalFloat(f.LotSize), Risk: optionalFloat(f.Risk), Stop: optionalFloat(f.StopLoss)}
	if r := f.R(); r != nil {
		piece.R = *r
	}
	return piece
}

// Position sums the pieces of a position. The zero value has none.
// Its fields are exported only so that it can be stored: read it through its methods.
type Position struct {
	Pieces, Sized, Risked int32
	// Gross sums the pieces' results without their signs.
	PnL, Gross, Lots float64
	// Risk and RiskedLots sum only the pieces whose risk is known. Stop is the first stop that any piece stated.
	Risk, RiskedLots, Stop float64
	// LoneR is the first piece's R, if HasLoneR.
	LoneR    float64
	HasLoneR bool
}

// leastR is the smallest R from which a piece's risk is inferred. Dividing by a smaller one could overflow.
const leastR = 1e-6

// With adds a piece, which must not have closed before the others.
func (p Position) With(piece Piece) Position {
	if p.Pieces == 0 && !math.IsNaN(piece.R) {
		p.LoneR, p.HasLoneR = piece.R, true
	}
	p.Pieces, p.PnL, p.Gross, p.Lots = p.Pieces+1, p.PnL+piece.PnL, p.Gross+math.Abs(piece.PnL), p.Lots+piece.Size
	if piece.Size > 0 {
		p.Sized++
	}
	if p.Stop == 0 {
		p.Stop = piece.Stop
	}
	risk := piece.Risk
	if risk == 0 && math.Abs(piece.R) >= leastR {
		risk = piece.PnL / piece.R
	}
	// A stop that was moved later says nothing of what the position first risked.
	if risk > 0 && (piece.Stop == 0 || piece.Stop == p.Stop) {
		p.Risked, p.Risk, p.RiskedLots = p.Risked+1, p.Risk+risk, p.RiskedLots+piece.Size
	}
	return p
}

// Net is the position's result. Pieces that cancel give exactly 0.
func (p Position) Net() float64 {
	const roundingError = 1e-12
	if math.Abs(p.PnL) <= roundingError*p.Gross {
		return 0
	}
	return p.PnL
}

// Size is the quantity that was closed, or 0 if any piece states none.
func (p Position) Size() float64 {
	if p.Sized < p.Pieces {
		return 0
	}
	return p.Lots
}

// Staked is the money that was at risk to the first stop, or 0 if no piece shows its risk. A piece that does not, such as
// one closed at its entry price, is taken to have risked as much as the others: for each unit or, with no sizes, for each piece.
func (p Position) Staked() float64 {
	switch {
	case p.Risked == 0:
		return 0
	case p.Size() > 0:
		return p.Risk * (p.Lots / p.RiskedLots)
	default:
		return p.Risk * (float64(p.Pieces) / float64(p.Risked))
	}
}

// R is the net result over what was staked, or NaN if that is unknown.
func (p Position) R() float64 {
	switch {
	case p.HasLoneR && (p.Pieces == 1 || p.Gross == 0):
		return p.LoneR
	case p.Risked == 0 || p.Pieces == 1:
		return math.NaN()
	}
	return max(-maxR, min(maxR, roundR(p.Net()/p.Staked())))
}

// KnownR is [Position.R], or nil.
func (p Position) KnownR() *float64 {
	if r := p.R(); !math.IsNaN(r) {
		return &r
	}
	return nil
}

// exactSize drops the error of summing floats.
func (p Position) exactSize() decimal.Decimal {
	return decimal.RequireFromString(strconv.FormatFloat(p.Size(), 'g', 15, 64))
}

// Group finds the positions among trades that are in closing order. It lists the indexes of each one's pieces, in that
// order, and the positions in the order of their last pieces, which is when a position counts as evidence.
func Group[T any](trades []T, keyOf func(T) PositionKey) [][]int {
	// previous links a piece to the one before it.
	previous, continued, last := make([]int, len(trades)), make([]bool, len(trades)), make(map[PositionKey]int, len(trades))
	for i, trade := range trades {
		previous[i] = -1
		if key := keyOf(trade); key != 0 {
			if before, found := last[key]; found {
				previous[i], continued[before] = before, true
			}
			last[key] = i
		}
	}
	positions, indexes := make([][]int, 0, len(trades)), make([]int, 0, len(trades))
	for i := range trades {
		if continued[i] {
			continue
		}
		start := len(indexes)
		for piece := i; piece >= 0; piece = previous[piece] {
			indexes = append(indexes, piece)
		}
		slices.Reverse(indexes[start:])
		positions = append(positions, indexes[start:])
	}
	return positions
}

// Observation is a position summed up to and including one of its trades. The zero value is a position with no trades yet.
type Observation struct {
	Position
	Key  PositionKey
	Last Place
	// Opened and Closed are the first entry and last exit, in Unix microseconds, of the pieces that state both.
	// Held is false if none does.
	Opened, Closed int64
	Held           bool
}

// Observation is the trade as a position of its own.
func (t Trade) Observation(book op.Book) Observation {
	return Observation{Key: t.PositionKey(book)}.With(t)
}

// With adds the position's next trade.
func (o Observation) With(t Trade) Observation {
	o.Position, o.Last = o.Position.With(t.Piece()), t.Place()
	if t.EntryAt != nil && t.ExitAt != nil {
		if opened := t.EntryAt.UnixMicro(); !o.Held || opened < o.Opened {
			o.Opened = opened
		}
		o.Closed, o.Held = t.ExitAt.UnixMicro(), true
	}
	return o
}

// observer follows positions through trades that come in closing order.
type observer struct {
	book  op.Book
	known map[PositionKey]Observation
}

func newObserver(book op.Book) observer { return observer{book, map[PositionKey]Observation{}} }

// next returns the trade's position without it and with it.
func (o observer) next(t Trade) (was, is Observation) {
	key := t.PositionKey(o.book)
	was = o.known[key]
	is = was.With(t)
	if is.Key = key; key != 0 {
		o.known[key] = is
	}
	return was, is
}
