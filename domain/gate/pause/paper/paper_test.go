package paper_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/pause/paper"
)

var (
	dec  = decimal.RequireFromString
	noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
)

func fill(p paper.Position, side paper.Side, quantity, price string) paper.Outcome {
	return p.Apply(paper.Order{Symbol: "X", Side: side, Quantity: dec(quantity)}, dec(price), paper.Origin{IntentID: quantity + "@" + price})
}

func roundTrip(p *paper.Position) []string {
	entry, exit, pnl := p.RoundTrip()
	return []string{entry.String(), exit.String(), pnl.String()}
}

func TestPartialClosesRealiseAtAverageCostAndEndInOneRoundTrip(t *testing.T) {
	held := fill(fill(paper.Position{}, paper.Buy, "10", "100").Position, paper.Buy, "30", "120").Position
	assert.Equal(t, "115", held.AveragePrice().String())

	part := fill(held, paper.Sell, "10", "125")
	assert.Equal(t, "100", part.Realized.String())
	assert.Nil(t, part.Closed)
	assert.Equal(t, "115", part.Position.AveragePrice().String())

	rest := fill(part.Position, paper.Sell, "30", "105")
	assert.Equal(t, "-300", rest.Realized.String())
	assert.Equal(t, []string{"115", "110", "-200"}, roundTrip(rest.Closed))
	assert.True(t, rest.Position.Quantity.IsZero())
}

func TestAFlipClosesOnePositionAndOpensAnother(t *testing.T) {
	flip := fill(fill(paper.Position{}, paper.Sell, "10", "100").Position, paper.Buy, "15", "98")
	assert.True(t, flip.Closed.Short())
	assert.Equal(t, []string{"100", "98", "20"}, roundTrip(flip.Closed))
	assert.Equal(t, "10@100", flip.Closed.Origin.IntentID)
	assert.Equal(t, "15@98", flip.Position.Origin.IntentID)

	flat := fill(flip.Position, paper.Sell, "5", "101")
	assert.False(t, flat.Closed.Short())
	assert.Equal(t, []string{"98", "101", "15"}, roundTrip(flat.Closed))
}

func TestRiskIsKnownOnlyWhileEveryEntryHasAStop(t *testing.T) {
	short := paper.Order{Symbol: "X", Side: paper.Sell, Quantity: dec("10"), Stop: new(dec("103"))}
	held := paper.Position{}.Apply(short, dec("100"), paper.Origin{}).Position.Apply(short, dec("101"), paper.Origin{}).Position
	assert.Equal(t, "50", held.Risk.String())
	assert.Nil(t, fill(held, paper.Sell, "1", "100").Position.Risk)
	assert.Nil(t, held.Apply(short, dec("104"), paper.Origin{}).Position.Risk, "a stop on the wrong side")
}

func TestCashIsExactlyTheSumOfItsFlows(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	account := paper.Account{StartingCash: dec("10000"), Positions: []paper.Position{{}}}
	cash, trips, closed := dec("10000"), decimal.Zero, 0
	for range 2000 {
		held := account.Positions[0]
		order := paper.Order{Symbol: "X", Side: []paper.Side{paper.Buy, paper.Sell}[random.IntN(2)], Quantity: decimal.New(1+random.Int64N(3e8), -8)}
		if order.Change().Sign() == -held.Quantity.Sign() && random.IntN(4) == 0 {
			order.Quantity = held.Quantity.Abs()
		}
		price := decimal.New(1+random.Int64N(1e6), -6)
		outcome := held.Apply(order, price, paper.Origin{})
		account.Positions[0], cash = outcome.Position, cash.Sub(order.Change().Mul(price))
		if outcome.Realized != nil {
			account.Realized = account.Realized.Add(*outcome.Realized)
		}
		require.Equal(t, cash.String(), account.Cash().String())
		if outcome.Closed != nil {
			_, _, pnl := outcome.Closed.RoundTrip()
			trips, closed = trips.Add(pnl), closed+1
			require.Equal(t, trips.String(), account.Realized.String())
		}
	}
	assert.Greater(t, closed, 100)
}

func TestAMockPriceStandsForItsHourAndStaysNearItsAnchor(t *testing.T) {
	seen := map[string]bool{}
	for hour := range 200 {
		at := noon.Add(time.Duration(hour) * time.Hour)
		price := paper.Price("BTC", at)
		seen[price.String()] = true
		assert.Equal(t, price, paper.Price("BTC/USDT", at.Add(59*time.Minute)))
		assert.InDelta(t, 60_000, price.InexactFloat64(), 1_200)
		assert.InDelta(t, 0.1, paper.Price("DOGE", at).InexactFloat64(), 0.0020001)
		assert.InDelta(t, 260, paper.Price("NEVERHEARDOF", at).InexactFloat64(), 251)
	}
	assert.Greater(t, len(seen), 100)
}

func TestASymbolIsATickerOrACommonName(t *testing.T) {
	for text, want := range map[string]string{"btc": "BTC", "Bitcoin": "BTC", "gold": "XAUUSD", "$GOLD": "GOLD", "7203.t": "7203.T", "^GSPC": "^GSPC", "ES=F": "ES=F"} {
		symbol, ok := paper.Symbol(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, symbol)
	}
	for _, text := range []string{"", "$", "two words", "<b>", "-"} {
		_, ok := paper.Symbol(text)
		assert.False(t, ok, text)
	}
}
