package ledger_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
)

func TestRFollowsFromTheStop(t *testing.T) {
	d := newDesk(t)
	for name, c := range map[string]struct {
		trade, risk, note string
		r                 *float64
	}{
		"shares, net of unstated fees": {trade: `"exit_price":110,"pnl":99,"lot_size":10,"stop_loss":95`, risk: "50", r: new(1.98)},
		"a short":                      {trade: `"direction":"short","exit_price":104,"pnl":-40,"stop_loss":102`, risk: "20", r: new(-2.0)},
		"lots of a currency":           {trade: `"entry_price":1.1,"exit_price":1.104,"pnl":393,"fees":7,"lot_size":1,"stop_loss":1.098`, risk: "200", r: new(1.965)},
		"a boast":                      {trade: `"exit_price":101,"pnl":10,"pnl_r":5,"stop_loss":90`, risk: "100", r: new(0.1)},
		"flat":                         {trade: `"exit_price":100,"pnl":0,"lot_size":1,"stop_loss":90`, r: new(0.0)},
		"only fees, in lots":           {trade: `"entry_price":1.1,"exit_price":1.1,"pnl":-7,"lot_size":1,"stop_loss":1.098`, note: "do not show how much was at risk"},
		"a stop that was trailed":      {trade: `"exit_price":110,"pnl":10,"pnl_r":2,"stop_loss":105`, r: new(2.0), note: "send the position's first stop"},
	} {
		stored := d.remember("%s", c.trade)
		trade := must(d, ledger.GetTradeReflection, `"trade_id":"`+stored.TradeID+`"`)
		assert.Equal(t, c.r, trade.PnLR, name)
		if assert.Equal(t, c.risk != "", trade.Risk != nil, name) && c.risk != "" {
			assert.Equal(t, c.risk, trade.Risk.String(), name)
		}
		assert.Equal(t, c.note != "", len(stored.Notes) > 0, name)
		assert.Contains(t, fmt.Sprint(stored.Notes), c.note, name)
	}

	d.remember(`"trade_id":"a","exit_price":110,"pnl":100,"stop_loss":95`)
	assert.Equal(t, new(1.0), must(d, ledger.CorrectTrade, `"trade_id":"a","stop_loss":90,"reason":"r"`).PnLR)
	_, err := try(d, ledger.CorrectTrade, `"trade_id":"a","pnl_r":3,"reason":"r"`)
	assert.ErrorContains(t, err, "follows from the stop")
	assert.Equal(t, new(3.0), must(d, ledger.CorrectTrade, `"trade_id":"a","pnl_r":3,"clear":["stop_loss"],"reason":"r"`).PnLR)
}

func TestAPositionsRIsItsNetOverTheRiskToItsFirstStop(t *testing.T) {
	for name, c := range map[string]struct {
		pieces []ledger.Piece
		r      float64
	}{
		"thirds at 1R, 2R and 3R":        {[]ledger.Piece{{PnL: 10, R: 1}, {PnL: 20, R: 2}, {PnL: 30, R: 3}}, 2},
		"a quarter at 2R, the rest flat": {[]ledger.Piece{{PnL: 50, R: 2, Size: 1}, {Size: 3}}, 0.5},
		"a stop that was tightened":      {[]ledger.Piece{{PnL: 50, R: 1, Risk: 50, Stop: 95}, {PnL: 50, R: 5, Risk: 10, Stop: 99}}, 1},
		"a stop that was widened":        {[]ledger.Piece{{PnL: -50, R: -1, Risk: 50, Stop: 95}, {PnL: -250, R: -1, Risk: 250, Stop: 75}}, -3},
		"an R too small to divide by":    {[]ledger.Piece{{PnL: 10, R: 1}, {PnL: 10, R: 1e-320}}, 1},
		"pieces that cancel":             {[]ledger.Piece{{PnL: 0.1, R: 1}, {PnL: 0.2, R: 1}, {PnL: -0.3, R: -1}}, 0},
	} {
		var position ledger.Position
		for _, piece := range c.pieces {
			position = position.With(piece)
		}
		assert.Equal(t, c.r, position.R(), name)
	}
}

func TestALoserClosedInTenPiecesIsOneLoss(t *testing.T) {
	for _, position := range []string{`"position_id":"p"`, `"entry_timestamp":"2026-03-01T09:00"`} {
		d := newDesk(t)
		for i := range 10 {
			d.remember(`%s,"symbol":%q,"pnl":-10,"pnl_r":-1`, position, []string{"BTC/USDT", "BTCUSDT"}[i%2])
		}
		state := must(d, ledger.GetAgentState, "")
		assert.Equal(t, 1, state.ConsecutiveLosses)
		assert.InDelta(t, 0.35, state.ConfidenceLevel, 1e-9)
		assert.Equal(t, "9900", state.CurrentEquity.String())
		behaviors := must(d, ledger.GetBehavioralAnalysis, `"symbol":"btc-usdt"`).Behaviors
		require.Len(t, behaviors, 1)
		assert.Equal(t, 1, behaviors[0].SampleSize)

		d.remember(`%s,"symbol":"BTCUSDT","pnl":-10,"strategy_name":"other"`, position)
		assert.Equal(t, 2, must(d, ledger.GetAgentState, "").ConsecutiveLosses, "another strategy's position is its own")
	}
}

func TestEntriesThatStateOnlyTheirDayAreToldApartByPrice(t *testing.T) {
	d := newDesk(t)
	for _, price := range []int{100, 101, 102, 101} {
		d.remember(`"entry_timestamp":"2026-03-01","entry_price":%d,"pnl":-10`, price)
	}
	losses := func() [2]int {
		return [2]int{must(d, ledger.GetAgentState, "").ConsecutiveLosses, must(d, ledger.GetBehavioralAnalysis, "").Behaviors[0].SampleSize}
	}
	assert.Equal(t, [2]int{3, 3}, losses())

	for _, price := range []int{100, 101} {
		d.remember(`"entry_timestamp":"2026-03-02T05:00:00Z","entry_price":%d,"pnl":-10`, price)
	}
	assert.Equal(t, [2]int{4, 4}, losses())
	must(d, team.UpdateBook, `"book":"main","timezone":"America/New_York"`)
	assert.Equal(t, [2]int{5, 5}, losses(), "that is midnight in New York")
}

func TestABasketOfLosersClosedInHalvesIsOneLossEach(t *testing.T) {
	d := newDesk(t)
	const basket = 40
	for i := range 2 * basket {
		d.remember(`"position_id":"p%d","pnl":-1`, i%basket)
	}
	assert.Equal(t, basket, must(d, ledger.GetAgentState, "").ConsecutiveLosses)
}

// The pieces interleave, arrive in any order, and are corrected and voided. Enough of them fill several spans.
func TestPositionsInPiecesAreTheSameEvidenceAsWhenClosedWhole(t *testing.T) {
	random, start := rand.New(rand.NewPCG(15, 1)), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	at := func(minute int) string { return start.Add(time.Duration(minute) * time.Minute).Format(time.RFC3339) }
	whole, parted := newDesk(t), newDesk(t)
	var pieces []string
	for p := range 50 {
		opened, closed, net, n := 10*p, 10*p, 0, 2+random.IntN(3)
		name := fmt.Sprintf(`"entry_timestamp":%q`, at(opened))
		if p%2 == 0 {
			name += fmt.Sprintf(`,"position_id":"p%d"`, p)
		}
		for i := range n {
			pnl := 10 * (random.IntN(9) - 4)
			if i == 0 && pnl == 0 {
				pnl = 10
			}
			net, closed = net+pnl, closed+1+random.IntN(15)
			pieces = append(pieces, fmt.Sprintf(`%s,"trade_id":"t%02d-%d","pnl":%d,"pnl_r":%g,"lot_size":0.1,"exit_timestamp":%q`, name, p, i, pnl, float64(pnl)/20, at(closed)))
		}
		whole.remember(`%s,"trade_id":"t%02d","pnl":%d,"pnl_r":%g,"lot_size":0.%d,"exit_timestamp":%q`, name, p, net, ledger.Round(float64(net)/float64(20*n)), n, at(closed))
	}
	parted.remember(`"trade_id":"stray","position_id":"p4","pnl":900,"exit_timestamp":%q`, at(900))
	parted.remember(`%s,"position_id":"mistyped"`, pieces[0])
	for i := 1; i < len(pieces); i++ {
		if j := i + random.IntN(8); j < len(pieces) {
			pieces[i], pieces[j] = pieces[j], pieces[i]
		}
		if parted.remember("%s", pieces[i]); i == 20 {
			must(parted, ledger.VoidTrade, `"trade_id":"stray","reason":"r"`)
			must(parted, ledger.CorrectTrade, `"trade_id":"t00-0","position_id":"p0","reason":"r"`)
		}
	}

	evidence := func(d desk) (ledger.StateView, []ledger.Behavior) {
		state, behaviors := must(d, ledger.GetAgentState, "").StateView, must(d, ledger.GetBehavioralAnalysis, "").Behaviors
		return ledger.StateView{
			ConfidenceLevel: state.ConfidenceLevel, ConsecutiveWins: state.ConsecutiveWins, ConsecutiveLosses: state.ConsecutiveLosses, CutsWinnersEarly: state.CutsWinnersEarly,
		}, behaviors
	}
	assertSame := func() {
		wantState, want := evidence(whole)
		gotState, got := evidence(parted)
		assert.Equal(t, wantState, gotState)
		require.Len(t, got, 1)
		assert.Equal(t, 50, got[0].SampleSize)
		got[0].LotVsKellyRatio = want[0].LotVsKellyRatio // equity moves piece by piece
		assert.Equal(t, want, got)
	}
	assertSame()
	require.NoError(t, parted.InTeam(func(ctx context.Context) error {
		book, err := ledgerstore.Store{}.BookByName(ctx, op.DefaultBook, true)
		require.NoError(t, err)
		return ledger.NewService(ledgerstore.Store{}, auditstore.Chain{}).Rebuild(ctx, book)
	}))
	assertSame()
}
