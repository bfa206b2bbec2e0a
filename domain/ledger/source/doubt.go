package source

import (
	"slices"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Verdict is what a person says of a [Doubt].
type Verdict string

// The verdicts. Later leaves both trades standing, and listed.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Later     Verdict = "later"
)

// Doubt is a claim and a confirmed trade that look alike, but not enough to be matched without a person's word.
type Doubt struct {
	Claimed, Confirmed ledger.Trade
	// Differs is time, size, price or symbol. It is empty if nothing does, as when an earlier release stored both.
	Differs string

	claim, witness *entry
}

// findDoubts pairs unmatched claims with unmatched confirmed trades that look alike. It compares all the instruments of one underlying.
func findDoubts(book op.Book, entries []*entry) (doubts []Doubt) {
	var witnesses, claims []*entry
	for _, e := range entries {
		if e.alone() && e.confirmed {
			witnesses = append(witnesses, e)
		} else if e.alone() {
			claims = append(claims, e)
		}
	}
	if len(witnesses) == 0 || len(claims) == 0 {
		return nil
	}
	s := newSides(book, witnesses, claims, func(e *entry) *ledger.Facts { return e.corrected })
	byUnderlying := func(l *likeness) (lane, bool) {
		return lane{book.Instrument(l.instrument).Underlying, l.direction, l.provenance}, true
	}
	alike := func(witness, claim *likeness) bool {
		differs, alike := witness.doubt(claim)
		return alike && rivals(witness.rank, claim.rank) && witness.mayBe(claim) &&
			(differs == "symbol" || book.Instrument(witness.instrument).MayBe(book.Instrument(claim.instrument)))
	}
	pairUp(s, byUnderlying, alike, func(witness, claim *likeness) {
		differs, _ := witness.doubt(claim)
		if differs == "symbol" && witness.instrument == claim.instrument {
			differs = ""
		}
		doubts = append(doubts, Doubt{Claimed: claim.asTrade(), Confirmed: witness.asTrade(), Differs: differs, claim: claim.entry, witness: witness.entry})
	})
	slices.SortStableFunc(doubts, func(a, b Doubt) int { return a.Confirmed.ClosedAt().Compare(b.Confirmed.ClosedAt()) })
	return doubts
}

func (e *entry) asTrade() ledger.Trade {
	return ledger.Trade{ID: e.tradeID, Facts: *e.corrected, RecordedAt: e.recordedAt, Confirmed: e.confirmed, TokenID: e.token}
}

// alone reports whether the entry is a trade that only a statement tells of, or only claims.
func (e *entry) alone() bool {
	if !e.stands() || e.follows || e.void() || !reconciles(e.corrected.Provenance) {
		return false
	}
	claimed := e.claimed
	for _, m := range e.matches {
		claimed = claimed || m.followers[0].claimed
	}
	return claimed != e.confirmed
}

func (d Doubt) rule(verdict Verdict) {
	switch verdict {
	case Same:
		d.claim.ruling.Same = op.NewID("same")
		d.witness.ruling.Same = d.claim.ruling.Same
	case Different:
		d.claim.ruling.Apart = append(slices.Clip(d.claim.ruling.Apart), d.witness.key)
	case Later:
		d.claim.doubted, d.witness.doubted = true, true
	}
}
