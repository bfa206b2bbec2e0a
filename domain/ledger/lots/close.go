package lots

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/ledger"
)

// Close is what one fill closed of one position: a trade.
type Close struct {
	// Key is the closing fill's, so it stays the same when the fills are paired again.
	// If the fill closes several positions, the later ones add "/2", "/3" and so on.
	Key string
	// By is the closing fill.
	By *Fill
	// Parts are the lots that it closed, the oldest first.
	Parts []Part

	PositionID string
	Side       ledger.Direction
	// Words come from the first lot. Blanks are filled from the position, and a blank strategy or token then from the closing fill.
	Words
	// Confirmed means that the closing fill and all the lots that it closed are confirmed.
	Confirmed bool

	EntryAt          time.Time
	Size, EntryPrice decimal.Decimal
	// Gross is before Fees, which include funding.
	Gross, Fees decimal.Decimal
	// Stop is the position's first, and Risk what the lots would have lost at it.
	Stop *decimal.Decimal
	Risk decimal.Decimal
}

// Part is how much of one lot a trade closed. Key is the lot's.
type Part struct {
	Key  string
	Size decimal.Decimal
}

// PnL is the net result.
func (c *Close) PnL() decimal.Decimal { return c.Gross.Sub(c.Fees) }

// Facts are the trade as the ledger stores it, but for its provenance.
func (c *Close) Facts() ledger.Facts {
	facts := ledger.Facts{
		Symbol: c.By.Symbol, Direction: c.Side, Strategy: c.Strategy, PositionID: c.PositionID, StopLoss: c.Stop,
		EntryPrice: c.EntryPrice, ExitPrice: c.By.Price, PnL: c.PnL(), LotSize: new(c.Size), Fees: new(c.Fees),
		Confidence: ledger.UnstatedConfidence, MarketContext: c.Note, Reflection: c.By.Note,
		EntryAt: new(c.EntryAt), ExitAt: new(c.By.At),
	}
	for _, tag := range [...]string{c.Tag, c.By.Tag} {
		if tag != "" {
			facts.Tags = append(facts.Tags, tag)
		}
	}
	if c.Stop != nil {
		facts.SetRisk(c.Risk)
	}
	return facts
}

// close closes lots against what is left of the exit, until one or the other runs out.
func (p *Position) close(by *Fill, exit *Amounts) Close {
	p.setTerms(by.terms())
	first := p.Lots[0]
	trade := Close{
		Key: by.Key, By: by, PositionID: p.ID, Side: p.Side, Confirmed: by.Confirmed, EntryAt: first.At, Stop: p.FirstStop,
		Words: Words{
			Strategy: cmp.Or(first.Strategy, p.Strategy, by.Strategy), Note: cmp.Or(first.Note, p.Note), Tag: first.Tag,
			DecisionID: cmp.Or(first.DecisionID, p.DecisionID), TokenID: cmp.Or(first.TokenID, p.TokenID, by.TokenID),
		},
	}
	held := p.Size
	closed := p.takeOldest(exit.Size, func(lot *Lot, part Amounts) {
		trade.Parts, trade.Confirmed = append(trade.Parts, Part{lot.Key, part.Size}), trade.Confirmed && lot.Confirmed
		if p.FirstStop != nil {
			trade.Risk = trade.Risk.Sub(decimal.Min(p.gainOf(part, *p.FirstStop), decimal.Zero))
		}
	})
	carry := Share(p.Carry, closed.Size, held)
	p.Carry = p.Carry.Sub(carry)

	trade.Size, trade.EntryPrice = closed.Size, closed.price(p.Terms)
	trade.Gross, trade.Fees = p.gainOf(closed, by.Price), closed.Fee.Add(carry).Add(exit.take(closed.Size).Fee)
	return trade
}
