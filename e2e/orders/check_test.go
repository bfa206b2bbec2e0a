package orders_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	timelines "github.com/ballast-desk/ballast/domain/desk"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/team"
)

func TestAnUnprovenStrategyRisksHalfOfTwoPercent(t *testing.T) {
	d := newDesk(t)
	tooLarge := d.ask(buy, `"quantity":100`)
	assert.Equal(t, "reduce 50 trade_risk", says(tooLarge))
	assert.Equal(t, []string{"The order risks 2% of equity at its stop; the limit is 1%, which is 2% times the strategy's multiplier of 0.5."}, tooLarge.Reasons)
	assert.Nil(t, tooLarge.Room.DailyLoss)
	assert.Equal(t, "allow 50 trade_risk", says(d.ask(buy, `"strategy_name":"","what_if":true`)))
	assert.Equal(t, "0 + 0", d.risks())

	assert.Equal(t, "600", d.ask(buy).Room.OpenRisk.String(), "the room is as it was before the order")
	assert.Equal(t, "0 + 100", d.risks(), "with no quantity, the most is reserved")
}

func TestANotionalIsNeverReadInTheWrongCurrency(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, risk.Allow, d.ask(`"symbol":"AAPL","side":"buy","price":50,"stop_loss":48,"notional":500`).Decision)
	assert.Equal(t, "0 + 20", d.risks(), "500 buys 10 shares")

	_, err := try(d, d.agent, order.Check, `"symbol":"ETH/BTC","side":"buy","price":0.05,"stop_loss":0.04,"rate":90000,"notional":2`)
	require.ErrorContains(t, err, "notional could be in BTC or in USD")
	assert.Equal(t, "0 + 20", d.risks())
}

func TestAnOptionWithNoStopRisksItsWholePremium(t *testing.T) {
	const call = `"symbol":"SPY260320C00600000","side":"buy","price":0.25`
	d := newDesk(t)
	d.policy(`"require_stop":false`)
	assert.Equal(t, "allow 4 trade_risk", says(d.ask(call)), "each contract risks 25 of the 100")
	assert.Equal(t, "0 + 100", d.risks())

	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","quantity":4,`+call+`}]`)
	assert.Equal(t, "100 + 0", d.risks())
	assert.Equal(t, "100", must(d, d.agent, position.GetPositions).Positions[0].OpenRisk.String())
}

func TestASkippedStrategyGetsNothingUnderAnySpelling(t *testing.T) {
	d := newDesk(t)
	d.report("Fade", slices.Repeat([]int{-10}, 15)...)
	assert.Equal(t, "deny 0 trade_risk", says(d.ask(buy)))
	assert.Equal(t, "deny 0 trade_risk", says(d.ask(buy, `"strategy_name":" fade"`)))
}

func TestThePauseAfterLossesRunsFromTheLastLoss(t *testing.T) {
	for name, later := range map[string]func(desk){
		"a deposit": func(d desk) {
			must(d, d.Owner, ledger.RecordCashMovement, `"kind":"deposit","amount":20,"reason":"Topped up."`)
		},
		"a peak reset": func(d desk) { must(d, d.Owner, ledger.ResetPeak, `"reason":"Reviewed."`) },
		"a flat trade": func(d desk) { d.report("Other", 0) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.policy(`"pause_after_losses":{"losses":2,"minutes":60}`)
			d.report("Other", -10, -10)
			d.wait(30 * time.Minute)
			later(d)
			paused := d.ask(buy)
			assert.Equal(t, "deny 0 pause_after_losses", says(paused))
			assert.Equal(t, []string{"After 2 losses in a row, nothing may be opened until 2026-03-11T13:00:00Z."}, paused.Reasons)

			d.wait(31 * time.Minute)
			assert.Equal(t, risk.Allow, d.ask(buy).Decision)
		})
	}
}

func TestAGainEndsARunOfLossesOnlyOnceItsPositionIsFlat(t *testing.T) {
	for rule, want := range map[string]string{
		`"pause_after_losses":{"losses":2,"minutes":60}`:      "deny pause_after_losses",
		`"max_size_after_losses":{"losses":2,"risk_pct":0.1}`: "reduce max_size_after_losses",
	} {
		t.Run(want, func(t *testing.T) {
			d := newDesk(t)
			d.policy(rule)
			d.fill("buy", 10, 50, `,"stop_loss":48`)
			d.report("Other", -10, -10)
			d.wait(30 * time.Minute)
			d.fill("sell", 1, 50.01, "")
			answer := d.ask(buy, `"quantity":20`)
			assert.Equal(t, want, fmt.Sprint(answer.Decision, " ", strings.Join(answer.LimitedBy, " ")))

			d.wait(time.Minute)
			d.fill("sell", 9, 51, "")
			assert.Equal(t, risk.Allow, d.ask(buy, `"quantity":20`).Decision)
		})
	}
}

func TestWhatIsLeftOfTheDaySetsTheSize(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":500`)
	d.report("Other", -440)
	answer := d.ask(buy)
	assert.Equal(t, "allow 30 daily_loss", says(answer))
	assert.Equal(t, "60", answer.Room.DailyLoss.String())
	assert.Equal(t, "deny 0 daily_loss", says(d.ask(buy, `"quantity":1`)))

	gauge := must(d, d.agent, order.GetRoom).Gauges[0]
	assert.Equal(t, "daily_loss 500 500 0 9500", fmt.Sprint(gauge.Code, " ", gauge.Limit, gauge.Used, gauge.Room, gauge.Floor))
}

func TestTodaysGainsNeverPayForMoreRiskThanTomorrowAllows(t *testing.T) {
	for _, limit := range []string{`"max_daily_loss":150`, `"max_loss":150,"max_loss_basis":"trailing_day_end"`} {
		t.Run(limit, func(t *testing.T) {
			d := newDesk(t)
			d.policy(limit)
			d.report("Other", 300)
			d.fill("buy", 50, 50, `,"stop_loss":48`)
			answer := d.ask(buy)
			assert.Equal(t, "allow 25 overnight", says(answer))
			assert.Equal(t, "350", cmp.Or(answer.Room.DailyLoss, answer.Room.MaxLoss).String())
			gauge := must(d, d.agent, order.GetRoom).Gauges[2]
			assert.Equal(t, "overnight 150 150 0", fmt.Sprint(gauge.Code, " ", gauge.Limit, gauge.Used, gauge.Room))
		})
	}
}

func TestTwentyAgentsNeverSpendTheSameRoom(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":500`)
	var allowed atomic.Int32
	var asking sync.WaitGroup
	start := make(chan struct{})
	for range 20 {
		agent := d.Agent(team.CreateTokenInput{})
		asking.Go(func() {
			<-start
			if answer, err := try(d, agent, order.Check, buy, `"quantity":50`); assert.NoError(t, err) && answer.Decision == risk.Allow {
				allowed.Add(1)
			}
		})
	}
	close(start)
	asking.Wait()
	assert.EqualValues(t, 5, allowed.Load())
	assert.Len(t, must(d, d.Owner, order.List, `"status":"reserved"`).Orders, 5)
}

func TestAClientOrderIdReservesOnce(t *testing.T) {
	d := newDesk(t)
	const named = `"client_order_id":"a","quantity":40`
	assert.Equal(t, risk.Reduce, d.ask(buy, named, `"quantity":400`).Decision, "an order that was not allowed leaves its id free")
	first := d.ask(buy, named)
	assert.Equal(t, says(first), says(d.ask(buy, named, `"symbol":"aapl","price":"50.00"`)))
	assert.Equal(t, first.DecisionID, d.ask(buy, named).DecisionID)
	assert.Equal(t, "0 + 80", d.risks())

	_, err := try(d, d.agent, order.Check, buy, named, `"quantity":41`)
	assert.True(t, op.Is(err, op.Conflict), err)
	d.halt()
	assert.Equal(t, "deny 0 halted", says(d.ask(buy, named)), "a retry honours a halt")
	assert.Equal(t, "0 + 80", d.risks(), "and the order may have been placed all the same")
	d.fill("buy", 40, 50, `,"client_order_id":"a"`)
	assert.Equal(t, "deny 0 already_filled", says(d.ask(buy, named)))
}

func TestFillsTakeThePlaceOfTheirOwnReservation(t *testing.T) {
	d := newDesk(t)
	others := must(d, d.Agent(team.CreateTokenInput{}), order.Check, buy, `"quantity":10,"client_order_id":"b"`)
	first, second := d.ask(buy, `"quantity":20`), d.ask(buy, `"quantity":50,"client_order_id":"b","reasoning":"The gap will close."`)
	assert.Equal(t, "0 + 160", d.risks())

	part := `"fills":[{"fill_id":"x","symbol":"AAPL","side":"buy","quantity":30,"price":50,"client_order_id":"b"}]`
	must(d, d.agent, position.RecordFills, part)
	must(d, d.agent, position.RecordFills, part)
	assert.Equal(t, "60 + 100", d.risks(), "the fill has its order's stop, and a repeat frees nothing more")
	d.fill("buy", 60, 50, `,"stop_loss":48`)
	assert.Equal(t, "180 + 20", d.risks(), "a fill with no id takes the oldest first, and never another agent's")
	assert.Equal(t, []order.Status{order.Reserved, order.Filled, order.Filled}, []order.Status{d.status(others), d.status(first), d.status(second)})
}

func TestAnOldOrPaperFillFreesNoRoom(t *testing.T) {
	d := newDesk(t)
	d.ask(buy)
	d.fill("buy", 50, 50, `,"stop_loss":48,"time":"2026-03-10T12:00:00Z"`)
	must(d, d.agent, position.RecordFills, `"provenance":"paper","fills":[{"fill_id":"p","symbol":"AAPL","side":"buy","quantity":50,"price":50}]`)
	assert.Equal(t, "100 + 100", d.risks())
}

func TestAReservationEndsByReleaseOrWithTheTradingDay(t *testing.T) {
	d := newDesk(t)
	d.policy(`"day_starts_at":"17:00","max_orders_per_day":2`)
	released, left := d.ask(buy), d.ask(buy)
	assert.Equal(t, "deny 0 daily_frequency", says(d.ask(buy)))
	_, err := try(d, d.Agent(team.CreateTokenInput{}), order.Release, ref(released))
	assert.True(t, op.Is(err, op.Forbidden), err)
	for range 2 {
		assert.Equal(t, order.Released, must(d, d.agent, order.Release, ref(released)).Status)
	}
	assert.Equal(t, order.Released, must(d, d.Member(op.Trader), order.Release, ref(d.ask(buy))).Status)

	d.wait(5*time.Hour - time.Second)
	assert.Equal(t, "0 + 100", d.risks())
	d.wait(time.Second)
	assert.Equal(t, "0 + 0", d.risks())
	assert.Equal(t, order.Expired, d.status(left))
}

func TestTheRateCountsOneAgentsAllowedOrders(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_orders_per_minute":2`)
	for range 2 {
		must(d, d.agent, order.Release, ref(d.ask(buy)))
	}
	assert.Equal(t, "deny 0 order_rate", says(d.ask(buy)))
	assert.Equal(t, risk.Allow, must(d, d.Agent(team.CreateTokenInput{}), order.Check, buy).Decision)
	d.wait(time.Minute)
	assert.Equal(t, risk.Allow, d.ask(buy).Decision)
}

func TestAFreshMarkStandsInForAPriceAndBoundsOne(t *testing.T) {
	d := newDesk(t)
	const unpriced = `"price":null,"what_if":true`
	assert.Contains(t, d.ask(buy, unpriced).Reasons[0], "send the order's price")
	must(d, d.agent, position.RecordFills, `"marks":[{"symbol":"AAPL","price":52}]`)
	assert.Equal(t, "allow 25 trade_risk", says(d.ask(buy, unpriced)))
	assert.Equal(t, "deny 0 price_band", says(d.ask(buy, `"price":58`)))
	d.wait(16 * time.Minute)
	assert.Equal(t, "deny 0 unvalued", says(d.ask(buy, unpriced)))
}

func TestAStatedMultiplierNeverShrinksTheRisk(t *testing.T) {
	d := newDesk(t)
	const future = `"side":"buy","price":500,"stop_loss":499,"what_if":true`
	assert.Equal(t, "allow 2 trade_risk", says(d.ask(future, `"symbol":"ESM6","multiplier":0.01`)))
	assert.Contains(t, d.ask(future, `"symbol":"US30"`).Reasons[0], "multiplier")
	assert.Equal(t, "allow 10 trade_risk", says(d.ask(future, `"symbol":"US30","multiplier":10`)))
}

func TestLotsAreNeverTakenForUnits(t *testing.T) {
	d := newDesk(t)
	const euros = `"symbol":"EURUSD","side":"buy","price":1.1,"stop_loss":1.095,"what_if":true`
	unsaid := d.ask(euros)
	assert.Equal(t, "deny 0 unvalued", says(unsaid))
	assert.Contains(t, unsaid.Reasons[0], "send multiplier: the EUR in one lot, or 1 for units")
	assert.Equal(t, "deny 0 unvalued", says(d.ask(euros, `"symbol":"XAUUSD","quantity":1`)))
	assert.Equal(t, "allow 20000 trade_risk", says(d.ask(euros, `"multiplier":1`)))
	_, err := try(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"0","symbol":"EURUSD","side":"buy","quantity":0.5,"price":1.1}]`)
	require.ErrorContains(t, err, "multiplier is required")
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"EURUSD","side":"buy","quantity":1,"price":1.1,"multiplier":100000},
		{"fill_id":"2","symbol":"EURUSD","side":"sell","quantity":1,"price":1.1}]`)
	assert.Equal(t, "allow 0.2 trade_risk", says(d.ask(euros)))
}

func TestNoSpellingGetsRoundTheCoolingListAndATinyStopCountsWhole(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, "reduce 2 trade_risk", says(d.ask(buy, `"quantity":20,"stop_loss":0.00000001`)))
	d.policy(`"cooling_list":["BTC"]`)
	for _, symbol := range []string{"BTCFDUSD", "BTC.", "BTC/USDT:USDT", "xbteur"} {
		assert.Contains(t, d.ask(buy, `"symbol":"`+symbol+`"`).LimitedBy, risk.CoolingList, symbol)
	}
}

func TestExposureCountsPositionsAndReservationsInTheUnderlying(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_symbol_pct":25`)
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"p","symbol":"BTC/USDT:USDT","side":"sell","quantity":10,"price":100,"stop_loss":101}]`)
	const coin = `"symbol":"BTC/USDT","side":"buy","price":100,"stop_loss":99`
	d.ask(coin, `"quantity":10`)
	assert.Equal(t, "allow 5 concentration", says(d.ask(coin)))
}

func TestTheLongestAnswerIsShort(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":333.33,"max_loss":1234.56,"cooling_list":["AAPL"],"allowed_symbols":["X"],"allowed_strategies":["x"],"blocked_hours":[12],"max_orders_per_day":0`)
	for _, scope := range []string{"team", "book"} {
		must(d, d.Owner, halt.Raise, `"scope":"`+scope+`","reason":"`+strings.Repeat("Far too long. ", 70)+`"`)
	}
	text, err := json.Marshal(d.ask(buy, `"stop_loss":51`))
	require.NoError(t, err)
	assert.Less(t, len(text), 750, "250 tokens, at three bytes each")
}

func TestEachAnswerIsAnEventAndAStepFromTheBriefToTheTrade(t *testing.T) {
	d := newDesk(t)
	must(d, d.agent, gate.PreTradeBrief, `"symbol":"AAPL","direction":"long","strategy_name":"Fade"`)
	d.wait(time.Second)
	d.ask(buy, `"quantity":100`)
	allowed := d.ask(buy, `"reasoning":"The gap will close."`)
	d.fill("buy", 50, 50, "")
	d.fill("sell", 50, 48, "")

	var told []string
	for _, step := range must(d, d.Owner, timelines.GetTimeline, `"id":"`+allowed.DecisionID+`"`).Steps {
		told = append(told, step.Summary)
	}
	require.Len(t, told, 4)
	assert.Equal(t, []string{
		"Asked to buy 100 AAPL at 50 with a stop at 48. Told to reduce it to 50.", "Asked to buy AAPL at 50 with a stop at 48. Allowed, up to 50.",
	}, told[1:3])
	assert.Contains(t, told[3], "a long trade in AAPL under Fade, from 50 to 48")
}

func TestEachEventKeepsItsBytes(t *testing.T) {
	d := newDesk(t)
	before := len(d.Chain())
	d.policy(`"approval_value":1000,"max_daily_loss":500,"blocked_hours":[3],"max_size_after_losses":{"losses":2,"risk_pct":0.5}`)
	d.ask(buy, `"what_if":true,"quantity":100`)
	held := d.ask(buy, `"client_order_id":"a","reasoning":"The gap will close."`)
	must(d, d.Owner, order.Approve, ref(held), `"reason":"Go on."`)
	d.ask(buy, `"client_order_id":"a"`)
	must(d, d.agent, order.Release, ref(held), `"reason":"The broker refused it."`)
	must(d, d.Owner, order.Reject, ref(d.ask(buy)))
	d.AssertGolden(t, d.Chain()[before:], "events.jsonl")
}

func TestTheRateIsOfOneAskersLastMinute(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_orders_per_minute":2`)
	var got []risk.Decision
	for _, seconds := range []int{0, 30, 29, 1, 1, 29} {
		d.wait(time.Duration(seconds) * time.Second)
		answer := d.ask(buy, `"quantity":1`)
		must(d, d.agent, order.Release, ref(answer)) // which gives back no part of the rate
		got = append(got, answer.Decision)
	}
	assert.Equal(t, []risk.Decision{risk.Allow, risk.Allow, risk.Deny, risk.Allow, risk.Deny, risk.Allow}, got)
	assert.Equal(t, risk.Allow, must(d, d.Owner, order.Check, buy, `"quantity":1`).Decision)
}

func TestAStatedRateCannotShrinkARiskThatIsKnown(t *testing.T) {
	d := newDesk(t)
	const lots = `"side":"buy","multiplier":100000,"rate":0.000001,"what_if":true`
	// A lot loses 100,000 JPY, which is 1,000 USD at the stop.
	assert.Equal(t, "allow 0.1 trade_risk", says(d.ask(lots, `"symbol":"USDJPY","price":101,"stop_loss":100`)))
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"a","symbol":"EURGBP","side":"buy","quantity":0.01,"price":0.85,"stop_loss":0.84,"multiplier":100000,"rate":1.25}]`)
	assert.Equal(t, "allow 0.08 trade_risk", says(d.ask(lots, `"symbol":"EURGBP","price":0.85,"stop_loss":0.84`)))
}

func TestARateCountsForASymbolThatNamesNoCurrency(t *testing.T) {
	d := newDesk(t)
	assert.Equal(t, "allow 50 trade_risk", says(d.ask(buy, `"rate":0.5,"what_if":true`)))
	// A share loses 2 of the other currency, which is 2.50.
	assert.Equal(t, "allow 40 trade_risk", says(d.ask(buy, `"rate":1.25`)))
	d.fill("buy", 40, 50, "")
	assert.Equal(t, "100 + 0", d.risks())
	assert.Equal(t, "allow 40 trade_risk", says(d.ask(buy)), "the position has the rate")
}

func TestAFillTakesNoTermThatItsOrderWasNotJudgedBy(t *testing.T) {
	d := newDesk(t)
	d.ask(`"symbol":"ESM6","side":"buy","quantity":2,"price":500,"stop_loss":499,"multiplier":1`)
	d.ask(`"symbol":"USDJPY","side":"buy","quantity":0.1,"price":101,"stop_loss":100,"multiplier":100000,"rate":101`)
	assert.Equal(t, "0 + 200", d.risks())
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"ESM6","side":"buy","quantity":2,"price":500},
		{"fill_id":"2","symbol":"USDJPY","side":"buy","quantity":0.1,"price":101}]`)
	assert.Equal(t, "200 + 0", d.risks())
}

func TestAMeanPriceThatDoesNotDivideCostsNoRoom(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":108`)
	d.fill("buy", 1, 50, `,"stop_loss":48`)
	d.fill("buy", 2, 51, "")
	assert.Equal(t, "allow 50 daily_loss trade_risk", says(d.ask(buy, `"quantity":50`)))
}

func TestAnInversePositionIsWidenedFromWhereItBreaksEven(t *testing.T) {
	d := newDesk(t)
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"BTC/USD:BTC","side":"sell","quantity":6,"price":40000,"multiplier":100},
		{"fill_id":"2","symbol":"BTC/USD:BTC","side":"sell","quantity":6,"price":60000,"stop_loss":61000}]`)
	d.ask(`"symbol":"BTC/USD:BTC","side":"sell","quantity":1,"price":60000,"stop_loss":66000`)
	// At 66,000 the two lots lose 390 and 60, and the order 10.
	assert.Equal(t, "325 + 135", d.risks())
}

func TestReservedOrdersShareTheWidestOfTheirStops(t *testing.T) {
	const tight, far = `"stop_loss":49.5`, `"stop_loss":40`
	for name, c := range map[string]struct{ first, second, want string }{
		// At 40, the 100 that are reserved would lose 1,000.
		"the tight one first": {tight + `,"quantity":100`, far, "deny 0 daily_loss open_risk"},
		// Each share may lose 10, and 490 is left.
		"the far one first": {far + `,"quantity":1`, tight, "allow 49 daily_loss"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			d.policy(`"max_daily_loss":500`)
			require.Equal(t, risk.Allow, d.ask(buy, c.first).Decision)
			assert.Equal(t, c.want, says(d.ask(buy, c.second)))
		})
	}
}

func TestAnOrderWithNoStopTakesTheRoomOfItsPositionsStop(t *testing.T) {
	d := newDesk(t)
	d.policy(`"max_daily_loss":100,"require_stop":false`)
	d.fill("buy", 1, 50, `,"stop_loss":30`)
	assert.Equal(t, "allow 4 daily_loss", says(d.ask(buy, `"stop_loss":null`)))
}

func TestTheWidestStopCountsWhateverBecomesOfTheOrders(t *testing.T) {
	const tight, far = `"stop_loss":49.5,"quantity":18,"client_order_id":"tight"`, `"stop_loss":40,"quantity":2,"client_order_id":"far"`
	// In each case, 20 shares may end up losing 10 each.
	for name, c := range map[string]struct {
		play func(d desk)
		want string
	}{
		"the tight one fills": {func(d desk) {
			d.ask(buy, far)
			d.ask(buy, tight)
			d.fill("buy", 18, 50, `,"client_order_id":"tight"`)
		}, "9 + 191"},
		"the far one fills in part": {func(d desk) {
			d.ask(buy, tight)
			d.ask(buy, far)
			d.fill("buy", 1, 50, `,"client_order_id":"far"`)
		}, "10 + 190"},
		"the one that paid for the widening is released": {func(d desk) {
			d.ask(buy, tight)
			first := d.ask(buy, far)
			d.ask(buy, far, `"client_order_id":"other"`)
			must(d, d.agent, order.Release, ref(first))
		}, "0 + 200"},
		"a position with a wider stop is stopped out first": {func(d desk) {
			d.fill("buy", 10, 50, `,"stop_loss":30`)
			d.ask(buy, tight)
			d.ask(buy, far)
		}, "200 + 200"},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			c.play(d)
			assert.Equal(t, c.want, d.risks())
		})
	}
}

func TestAShortWithNoStopIsJudgedAsItsPositionIsCounted(t *testing.T) {
	d := newDesk(t)
	d.policy(`"require_stop":false`)
	assert.Equal(t, "allow 1000 trade_risk", says(d.ask(`"symbol":"USDJPY","side":"sell","price":100,"multiplier":1`)))
	assert.Equal(t, "0 + 100", d.risks())
	must(d, d.agent, position.RecordFills, `"fills":[{"fill_id":"1","symbol":"USDJPY","side":"sell","quantity":1000,"price":100}]`)
	assert.Equal(t, "100 + 0", d.risks())
}

func TestAFillTakesNoRateBelowItsPositions(t *testing.T) {
	for rate, want := range map[string]string{``: "40 + 0", `,"rate":1.25`: "50 + 0"} {
		t.Run(want, func(t *testing.T) {
			d := newDesk(t)
			d.fill("buy", 10, 50, `,"stop_loss":48`+rate)
			d.ask(buy, `"quantity":10,"rate":0.001`)
			d.fill("buy", 10, 50, "")
			assert.Equal(t, want, d.risks())
		})
	}
}

func TestAFillThatNamesAReleasedOrderTakesItsStop(t *testing.T) {
	d := newDesk(t)
	late := d.ask(buy, `"quantity":5,"stop_loss":30,"client_order_id":"a"`)
	must(d, d.agent, order.Release, ref(late))
	d.fill("buy", 2, 50, `,"client_order_id":"a"`)
	assert.Equal(t, "40 + 0", d.risks())
	assert.Equal(t, order.Released, d.status(late))
	d.fill("buy", 3, 50, `,"client_order_id":"a"`)
	assert.Equal(t, order.Filled, d.status(late))
}

func TestAFillGoesToTheOrderThatItNamesBeforeAnOlderOne(t *testing.T) {
	d := newDesk(t)
	older, named := d.ask(buy, `"quantity":5`), d.ask(buy, `"quantity":5,"stop_loss":40,"client_order_id":"a"`)
	d.fill("buy", 5, 50, `,"client_order_id":"a"`)
	assert.Equal(t, []order.Status{order.Reserved, order.Filled}, []order.Status{d.status(older), d.status(named)})
	assert.Equal(t, "50 + 10", d.risks())
}
