package recall

import (
	"cmp"
	"iter"
	"strings"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/recall/rank"
)

// index is recall's projection of a book.
type index struct {
	*rank.Index
	book op.Book
}

func newIndex(book op.Book) index { return index{rank.NewIndex(), book} }

func (x index) Apply(trades iter.Seq[ledger.Trade]) bool {
	for t := range trades {
		traded := x.book.Instrument(t.Symbol)
		words := strings.Join(append([]string{t.MarketContext, t.Reflection}, t.Tags...), "\n")
		x.Add(rank.Trade{
			ID: t.ID, Underlying: traded.Underlying, Regime: t.Regime, Text: words, ChangeID: t.ChangeID, ClosedAt: t.ClosedAt(), ClosedBy: t.ClosedBy(x.book.Zone),
			Group: rank.Group{Strategy: t.Strategy, Symbol: subjectOfBelief(traded), Provenance: string(t.Provenance), Invented: t.Provenance == ledger.Mock},
			Piece: t.Piece(), Position: t.PositionKey(x.book), Confidence: t.Confidence, ATR: *cmp.Or(t.ATRD1, new(0.0)), Voided: t.Voided,
		})
	}
	return true
}

// subjectOfBelief groups all options on one underlying, since a single option is traded too seldom to support a belief.
func subjectOfBelief(traded instrument.Instrument) string {
	if traded.Kind == instrument.Option && traded.Underlying != traded.Name {
		return traded.Underlying + " options"
	}
	return traded.Name
}
