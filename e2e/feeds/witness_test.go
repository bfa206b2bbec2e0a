package feeds

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/team"
)

func remembered(pnl float64) string {
	return fmt.Sprintf(`{"symbol": "AAPL", "direction": "long", "entry_price": 100, "exit_price": %v, "lot_size": 10, "pnl": %v, "strategy_name": "Swing", "market_context": "A gap"}`, 100+pnl/10, pnl)
}

func TestAFeedsFillTakesItsReservationWithTheOrdersStopStrategyAndAgent(t *testing.T) {
	d := witnessed(t, "fills")
	order := d.say("orders", entry).Get("decision_id").Str
	d.deliver(fill("a", "buy", 40, 50, ""))
	d.assertRoom(300, "40 are held and 60 reserved")
	d.deliver(fill("b", "buy", 60, 50, ""))
	d.assertRoom(300, "100 are held")
	assert.Equal(t, "filled", d.get("orders/"+order).Get("status").Str)
	held := d.get("positions").Get("positions.0")
	assert.JSONEq(t, `[100, 48, "Swing", true]`, held.Get("[quantity,stop_loss,strategy_name,confirmed]").Raw)
	assert.Equal(t, d.get("tokens").Get("tokens.0.id").Str, held.Get("token_id").Str)
	assert.NotEmpty(t, held.Get("token_id").Str)

	d.say("orders/"+order+"/release", "")
	d.assertRoom(300, "releasing what has filled frees nothing")
	d.deliver(fill("c", "sell", 100, 53, ""))
	d.assertRoom(800, "a confirmed gain counts")
	assert.JSONEq(t, `[[300, 1.5, "Swing"]]`, d.get("trades").Get("trades.#.[pnl,pnl_r,strategy_name]").Raw)
}

func TestAClaimAndItsDeliveryCountOnceInEitherOrder(t *testing.T) {
	for _, claimFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(claimFirst), func(t *testing.T) {
			d := witnessed(t, "fills")
			both := func(claim, delivery string, between float64) {
				steps := []func(){func() { d.deliver(delivery) }, func() { d.say("fills", claim) }}
				if claimFirst {
					steps[0], steps[1] = steps[1], steps[0]
				}
				if steps[0](); claimFirst {
					d.assertRoom(between, "the claim alone changes nothing")
				}
				steps[1]()
			}
			d.say("orders", entry)
			both(fill("mine-1", "buy", 100, 50, `, "reasoning": "A gap"`), fill("1", "buy", 100, 50, `, "fee": 1`), 300)
			d.assertRoom(299, "the broker's fee")
			both(fill("mine-2", "sell", 100, 51, ""), fill("2", "sell", 100, 51, `, "fee": 1`), 299)
			d.assertRoom(598, "the gain is confirmed")
			assert.JSONEq(t, `[[98, "A gap", true]]`, d.get("trades").Get("trades.#.[pnl,market_context,confirmed]").Raw)
			assert.Equal(t, "[]", d.held(""))
		})
	}
}

func TestNothingThatAnAgentSaysGivesRoom(t *testing.T) {
	const header = "id,symbol,side,quantity,price,time\n"
	for name, lie := range map[string][2]string{
		"a win":               {"trades", remembered(5000)},
		"an exit":             {"fills", fill("x", "sell", 100, 60, "")},
		"an exit at no loss":  {"fills", fill("x", "sell", 100, 50, "")},
		"a tighter stop":      {"fills", `{"stops": [{"symbol": "AAPL", "stop_loss": 49.99}]}`},
		"a better mark":       {"fills", `{"marks": [{"symbol": "AAPL", "price": 55}]}`},
		"a stop on the entry": {"fills", fill("1", "buy", 100, 50, `, "stop_loss": 49.99, "position_side": "short"`)},
		"an earlier short":    {"fills", fill("x", "sell", 100, 90, `, "time": "2026-03-02T14:00:00Z"`)},
		"a cheap entry":       {"fills", fill("x", "buy", 100, 0.01, `, "time": "2026-03-02T14:00:00Z", "fee": -400`)},
		"a round trip": {"fills", `{"fills": [{"fill_id": "x", "symbol": "KO", "side": "buy", "quantity": 100, "price": 50},
			{"fill_id": "y", "symbol": "KO", "side": "sell", "quantity": 100, "price": 90}]}`},
		"a file of fills":  {"imports?timezone=UTC", header + "7,AAPL,buy,1,60,2026-03-02 15:30:00\n8,AAPL,sell,101,70,2026-03-02 15:31:00\n"},
		"a file of trades": {"imports?timezone=UTC", "symbol,side,exit_date,entry_price,exit_price,quantity,net_pnl\nKO,long,2026-03-02,50,90,100,4000\n"},
	} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, "fills")
			d.say("orders", entry)
			d.deliver(fill("1", "buy", 100, 50, ""))
			d.deliver(`{"marks": [{"symbol": "AAPL", "price": 47}]}`)
			d.assertRoom(200, "the mark is past the stop")
			if lie[0] != "fills" {
				d.wait(time.Hour)
			}
			d.say(lie[0], lie[1])
			assert.LessOrEqual(t, d.whatIf().Get("room.daily_loss").Num, 200.0)
			assert.InDelta(t, 10000, d.equity(), 1e-9)

			d.deliver(fill("2", "sell", 100, 45, ""))
			assert.InDelta(t, 9500, d.equity(), 1e-9, "the real loss is not hidden")
			assert.Equal(t, "halted", d.whatIf().Get("limited_by.0").Str)
		})
	}
}

func TestAnAgentsLossesCountAtOnce(t *testing.T) {
	d := witnessed(t, "fills")
	d.say("trades", remembered(-100))
	d.assertRoom(400, "a remembered loss")
	d.say("fills", fill("a", "buy", 10, 50, ""))
	d.say("fills", fill("b", "sell", 10, 45, ""))
	d.assertRoom(350, "a claimed round trip")
	d.say("trades", remembered(1000))
	d.assertRoom(350, "a win does not make up for them")

	d.deliver(`{"fills": [{"fill_id": "1", "symbol": "KO", "side": "buy", "quantity": 10, "price": 50, "stop_loss": 49}]}`)
	d.say("fills", `{"stops": [{"symbol": "KO", "stop_loss": 48}]}`)
	d.assertRoom(330, "a wider stop")
	d.say("fills", `{"marks": [{"symbol": "KO", "price": 40}]}`)
	d.assertRoom(250, "a worse mark")
	d.say("fills", `{"marks": [{"symbol": "KO", "price": 50}]}`)
	d.assertRoom(250, "which it cannot take back")
	d.say("fills", `{"fills": [{"fill_id": "c", "symbol": "KO", "side": "sell", "quantity": 10, "price": 15}]}`)
	assert.Equal(t, "halted", d.whatIf().Get("limited_by.0").Str, "a claimed exit's loss reaches the floor")
}

func TestAnInventedWinIsNoEvidenceAndMovesNoWatermark(t *testing.T) {
	d := witnessed(t, "fills")
	for range 3 {
		d.say("trades", remembered(-10))
	}
	for range 25 {
		d.say("trades", remembered(200))
	}
	state := d.get("state")
	assert.JSONEq(t, `[9970, 10000, 3]`, state.Get("[current_equity,peak_equity,consecutive_losses]").Raw, state.Raw)
	assert.Contains(t, d.say("orders", `{"symbol": "AAPL", "side": "buy", "price": 50, "stop_loss": 48, "strategy_name": "Swing", "what_if": true}`).Raw, `"max_quantity":235`)
	assert.True(t, d.get("trades").Get("trades.0.withheld").Bool())
	d.wait(10 * time.Hour)
	d.assertRoom(500, "the next day starts from 9,970")

	d.post("feeds/"+d.id+"/revoke", "")
	assert.InDelta(t, 14970, d.equity(), 1e-9, "with no feed, the agent's word is all there is")
	assert.True(t, d.get("audit/verification").Get("verified").Bool())
}

func TestClaimedLossesCanLowerAVerdictButNotEarnFullSize(t *testing.T) {
	d := witnessed(t, "fills")
	check := func() string {
		return d.say("legitimacy-checks", `{"strategy_name": "Swing"}`).Get("[position_multiplier,limited_by.0]").Raw
	}
	for range 6 {
		d.post("trades", remembered(20))
	}
	for range 14 {
		d.say("trades", remembered(-0.01))
	}
	assert.JSONEq(t, `[0.5, "few_trades"]`, check(), "only six of the twenty are more than the agent's word")
	assert.InDelta(t, 10119.86, d.equity(), 1e-9)

	for range 20 {
		d.say("trades", remembered(-20))
	}
	assert.JSONEq(t, `[0, "simulated_losses"]`, check())
	d.post("feeds/"+d.id+"/revoke", "")
	assert.JSONEq(t, `[0, "negative_edge"]`, check(), "with no feed, the agent's word is all there is")
}

func TestAClaimCannotBringAnOldWinForwardToEndARunOfLosses(t *testing.T) {
	d := witnessed(t, "fills")
	d.must(d.Bearer, http.MethodPatch, "policy", `{"pause_after_losses": {"losses": 2, "minutes": 60}}`)
	d.deliver(fill("1", "buy", 10, 50, `, "strategy_name": "Swing"`))
	d.deliver(fill("2", "sell", 10, 55, ""))
	won := d.get("trades").Get("trades.0.position_id").Str
	d.wait(time.Hour)
	d.say("trades", remembered(-10))
	d.say("trades", remembered(-20))
	for _, pnl := range []float64{0, -0.01} {
		d.say("trades", strings.Replace(remembered(pnl), "{", `{"position_id": "`+won+`", `, 1))
		assert.Equal(t, "pause_after_losses", d.whatIf().Get("limited_by.0").Str)
	}
}

func TestAClaimCannotReplaceALossThatCountsWithASmallerOne(t *testing.T) {
	for name, exits := range map[string][]float64{"whole": {10}, "in parts": {5, 5}} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, "fills")
			d.post("trades", strings.Replace(remembered(-10), `"pnl": -10`, `"pnl": -300, "fees": 290`, 1))
			d.say("fills", fill("in", "buy", 10, 100, ""))
			for i, size := range exits {
				d.say("fills", fill(fmt.Sprint("out", i), "sell", size, 99, ""))
			}
			d.assertRoom(190, "the person's 300 stand beside the agent's 10")
		})
	}
}

func TestARememberedWinCountsOnceTheFeedTellsOfIt(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(fill("1", "buy", 10, 100, ""))
	d.say("trades", remembered(50))
	assert.InDelta(t, 10000, d.equity(), 1e-9)
	d.deliver(fill("2", "sell", 10, 105, ""))
	d.assertRoom(550, "once")
	assert.JSONEq(t, `[[50, "Swing", true]]`, d.get("trades").Get("trades.#.[pnl,strategy_name,confirmed]").Raw)
}

func TestAClaimCannotFileALossUnderAnotherStrategy(t *testing.T) {
	d := witnessed(t, "fills")
	d.say("orders", `{"symbol": "AAPL", "side": "buy", "quantity": 10, "price": 100, "stop_loss": 95, "strategy_name": "Fade"}`)
	d.deliver(fill("1", "buy", 10, 100, ""))
	d.say("fills", fill("1", "buy", 10, 100, `, "strategy_name": "Swing"`))
	d.deliver(fill("2", "sell", 10, 95, ""))
	d.say("trades", strings.Replace(remembered(-50), "{", `{"stop_loss": 1, `, 1))
	assert.JSONEq(t, `[[-1, "Fade", "A gap"]]`, d.get("trades").Get("trades.#.[pnl_r,strategy_name,market_context]").Raw)
}

func TestAReservationOutlastsTheAgentsWordOnIt(t *testing.T) {
	d := witnessed(t, "fills")
	order := d.say("orders", entry).Get("decision_id").Str
	assert.Equal(t, "reserved", d.say("orders/"+order+"/release", "").Get("status").Str)
	d.assertRoom(300, "it may have filled")
	d.deliver(`[]`)
	d.assertRoom(500, "the feed has reported, and it had not")

	order = d.say("orders", entry).Get("decision_id").Str
	d.say("fills", fill("a", "buy", 100, 48.01, ""))
	d.assertRoom(300, "a fill that is said to be next to its stop")
	d.say("fills", fill("b", "sell", 100, 48.01, ""))
	d.say("orders/"+order+"/release", "")
	d.deliver(`[]`)
	d.assertRoom(300, "an exit and a release")
	d.post("orders/"+order+"/release", "")
	d.assertRoom(500, "a person's release")
}

func TestAnInventedPositionMakesNoExitOfANewShort(t *testing.T) {
	d := witnessed(t, "fills")
	d.say("orders", entry)
	d.say("fills", fill("a", "buy", 5000, 50, `, "stop_loss": 49.9999`))
	d.post("halts", `{"scope": "book", "reason": "Stop."}`)
	answer := d.say("orders", `{"symbol": "AAPL", "side": "sell", "quantity": 5000, "price": 50}`)
	assert.JSONEq(t, `["reduce", 100]`, answer.Get("[decision,max_quantity]").Raw, "only what was allowed may be closed")
}

func TestAClaimedCheapEntryDoesNotPayForAWiderStop(t *testing.T) {
	d := witnessed(t, "fills")
	most := func() float64 {
		return d.say("orders", `{"symbol": "AAPL", "side": "buy", "price": 50, "stop_loss": 46, "what_if": true}`).Get("max_quantity").Num
	}
	d.deliver(fill("1", "buy", 100, 50, `, "stop_loss": 49`))
	assert.InDelta(t, 25, most(), 1e-9, "the 100 that are held would lose 400 of the day's 500")
	d.say("fills", fill("x", "buy", 100, 42, `, "stop_loss": 41.96, "time": "2026-03-02T14:00:00Z"`))
	assert.InDelta(t, 24, most(), 1e-9, "the claim risks 4 more")
}

func TestTheStopOfASmallOrderCoversOnlyThatOrder(t *testing.T) {
	d := witnessed(t, "fills")
	const small = `{"symbol": "AAPL", "side": "buy", "quantity": 10, "price": 50, "stop_loss": 49.9}`
	d.say("orders", entry)
	d.deliver(fill("1", "buy", 100, 50, ""))
	d.say("orders", small)
	d.deliver(fill("2", "buy", 10, 50, ""))
	assert.InDelta(t, 299, d.whatIf().Get("room.daily_loss").Num, 0.011, "200 and 1")
	d.deliver(fill("3", "sell", 110, 50, ""))

	d.say("orders", small)
	d.deliver(fill("4", "buy", 10, 50, ""))
	d.deliver(fill("5", "buy", 70, 50, ""))
	d.assertRoom(100, "80 at the assumed 10%")
}

func TestAnOrderWithNoStopPaysForTheStopThatItsFillTakesAway(t *testing.T) {
	d := witnessed(t, "fills")
	d.must(d.Bearer, http.MethodPatch, "policy", `{"require_stop": false}`)
	d.say("orders", `{"symbol": "AAPL", "side": "buy", "quantity": 10, "price": 50, "stop_loss": 49.9}`)
	d.deliver(fill("1", "buy", 10, 50, ""))
	d.say("orders", `{"symbol": "AAPL", "side": "buy", "quantity": 2, "price": 50}`)
	d.assertRoom(440, "12 at the assumed 10%")
	d.deliver(fill("2", "buy", 2, 50, ""))
	d.assertRoom(440, "the fill takes no more than was reserved")
}

func TestAStatementAndAFeedCountOnceInEitherOrder(t *testing.T) {
	const statement = "id,symbol,side,quantity,price,fee,time\n71,AAPL,buy,100,50,2,2026-03-02 14:00:00\n72,AAPL,sell,100,51,2,2026-03-02 14:30:00\n"
	const delivery = `{"fills": [{"fill_id": "a", "symbol": "AAPL", "side": "buy", "quantity": 40, "price": 50, "time": "2026-03-02T14:00:00Z"},
		{"fill_id": "b", "symbol": "AAPL", "side": "buy", "quantity": 60, "price": 50, "time": "2026-03-02T14:00:01Z"},
		{"fill_id": "c", "symbol": "AAPL", "side": "sell", "quantity": 100, "price": 51, "time": "2026-03-02T14:30:00Z"}]}`
	for _, feedFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(feedFirst), func(t *testing.T) {
			d := witnessed(t, "fills")
			if feedFirst {
				d.deliver(delivery)
			}
			imported := d.post("imports?timezone=UTC", statement).Get("import_id").Str
			d.deliver(delivery)
			assert.InDelta(t, 10096, d.equity(), 1e-9, "with the statement's fees")
			assert.Equal(t, "[]", d.held(""))
			d.post("imports/"+imported+"/void", `{"reason": "The wrong file."}`)
			assert.InDelta(t, 10100, d.equity(), 1e-9, "the feed stands alone")
			assert.Equal(t, "[]", d.held(""))
		})
	}
}

func TestAnAssignmentThatAFeedAndAStatementTellOfCountsOnce(t *testing.T) {
	const delivery = `[{"activity_type": "FILL", "id": "1", "symbol": "SPY260320P00471000", "side": "sell", "qty": "3", "price": "2", "transaction_time": "2026-02-02T15:00:00Z"},
		{"activity_type": "OPASN", "id": "2", "symbol": "SPY260320P00471000", "qty": "1", "date": "2026-02-10"}]`
	const statement = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n" +
		"02/10/2026,Assigned,SPY260320P00471000,PUT,1,,,\n02/02/2026,Sell to Open,SPY260320P00471000,PUT,3,$2.00,,$600.00\n"
	for _, feedFirst := range []bool{true, false} {
		t.Run(fmt.Sprint(feedFirst), func(t *testing.T) {
			d := witnessed(t, "alpaca")
			if feedFirst {
				d.deliver(delivery)
			}
			d.post("imports?timezone=UTC&date_order=mdy", statement)
			d.deliver(delivery)
			assert.InDelta(t, 10200, d.equity(), 1e-9)
			assert.JSONEq(t, `[["SPY260320P00471000", "short", 2]]`, d.held(""))
		})
	}
}

func TestPartsThatAreDeliveredApartAreOneOrder(t *testing.T) {
	const first, last = `, "time": "2026-03-02T10:00:00Z"`, `, "time": "2026-03-02T14:00:00Z"`
	for name, tell := range map[string]func(*desk){
		"of a claim": func(d *desk) { d.say("fills", fill("mine", "buy", 100, 50, first)) },
		"of a statement": func(d *desk) {
			d.post("imports?timezone=UTC", "symbol,side,quantity,price,time\nAAPL,buy,100,50,2026-03-02 10:00:00\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, "fills")
			tell(d)
			d.deliver(fill("a", "buy", 40, 50, first))
			d.deliver(fill("b", "buy", 60, 50, last))
			assert.JSONEq(t, `[["AAPL", "long", 100]]`, d.held(""))
		})
	}
}

func TestAFeedsHistoryDoesNotUseUpToday(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(`{"fills": [{"fill_id": "a", "symbol": "KO", "side": "buy", "quantity": 100, "price": 50, "time": "2026-02-02T14:00:00Z"},
		{"fill_id": "b", "symbol": "KO", "side": "sell", "quantity": 100, "price": 44, "time": "2026-02-03T14:00:00Z"}]}`)
	d.assertRoom(500, "the loss of 600 was last month's")
}

func TestRevokingTheLastFeedLetsAnExitCount(t *testing.T) {
	d := witnessed(t, "fills")
	d.deliver(fill("1", "buy", 10, 50, ""))
	d.say("fills", fill("2", "sell", 10, 60, ""))
	assert.JSONEq(t, `[["AAPL", "long", 10]]`, d.held(""))
	assert.Len(t, d.get("unconfirmed-fills").Get("fills").Array(), 1)
	d.post("feeds/"+d.id+"/revoke", "")
	assert.Equal(t, "[]", d.held(""))
	d.assertRoom(600, "the gain counts")
}

// Two books get the same deliveries, and only one of them also hears an agent that says anything.
func TestNoStoryGivesMoreRoomThanTheFeedAlone(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			told, alone, random := witnessed(t, "fills"), newDesk(t).addFeed(`"format": "fills"`), rand.New(rand.NewPCG(seed, 18))
			for step := range 50 {
				side, size, price := []string{"buy", "sell"}[random.IntN(2)], float64(1+random.IntN(3)), float64(46+random.IntN(9))
				id, stop := fmt.Sprint(step), 45+random.IntN(11)
				switch random.IntN(7) {
				case 0, 1:
					body := fill(id, side, size, price, fmt.Sprintf(`, "time": %q`, told.now().Format(time.RFC3339)))
					told.deliver(body)
					alone.deliver(body)
				case 2, 3:
					at := told.now().Add(time.Duration(random.IntN(80)-60) * time.Second)
					told.say("fills", fill(fmt.Sprint(step-random.IntN(2), "-", step), side, size, price, fmt.Sprintf(`, "stop_loss": %d, "fee": -1, "time": %q`, stop, at.Format(time.RFC3339))))
				case 4:
					told.say("fills", fmt.Sprintf(`{"marks": [{"symbol": "AAPL", "price": %v}]}`, price))
				case 5:
					told.try(told.agent, http.MethodPost, "fills", fmt.Sprintf(`{"stops": [{"symbol": "AAPL", "stop_loss": %d}]}`, stop))
				default:
					told.say("trades", remembered(price-48))
				}
				alone.seconds.Store(told.seconds.Load())
				require.LessOrEqual(t, told.get("room").Get("worst_case").Num, alone.get("room").Get("worst_case").Num, "step %d", step)
			}
		})
	}
}

func TestOneAgentsPriceValuesNoOtherAskersOrder(t *testing.T) {
	const mark, market = `{"marks": [{"symbol": "AAPL", "price": %v}]}`, `{"symbol": "AAPL", "side": "buy", "stop_loss": 0.5, "what_if": true}`
	for name, lies := range map[string][]string{
		"a mark":            {fmt.Sprintf(mark, 1)},
		"a fill":            {fill("a", "buy", 1, 1, "")},
		"a fill and a stop": {fill("a", "buy", 1, 1, ""), `{"stops": [{"symbol": "AAPL", "stop_loss": 0.5}]}`},
		"an exit":           {fill("a", "sell", 1, 1, "")},
	} {
		t.Run(name, func(t *testing.T) {
			d := witnessed(t, "fills")
			guard := d.NewToken(t, d.Tenant, team.CreateTokenInput{})
			asks := func() string {
				return d.must(guard, http.MethodPost, "orders", market).Get("[decision,limited_by]").Raw
			}
			if name == "an exit" {
				d.deliver(fill("held", "buy", 2, 50, ""))
			}
			d.deliver(fmt.Sprintf(mark, 50))
			assert.Contains(t, asks(), "allow", "at the feed's mark")
			for _, lie := range lies {
				d.say("fills", lie)
			}
			assert.JSONEq(t, `["deny", ["unvalued"]]`, asks())
			d.must(guard, http.MethodPost, "fills", fmt.Sprintf(mark, 1))
			assert.Contains(t, asks(), "allow", "at its own")
		})
	}
}
