//go:build linux

package faults

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/ledger/position"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/e2e/harness"
)

const (
	// The dealers compete for room that holds ordersThatFit of their orders, each of which risks orderRisk.
	dealers, ordersThatFit, orderRisk = 6, 3, 50
	// An order at dearPrice waits for a person, and one at cheapPrice does not.
	cheapPrice, dearPrice = 100, 900
	// haltEvery is how many of its steps the owner takes to raise one halt and lift it.
	haltEvery = 10
)

// pit is a desk whose agents all send real orders and fills to one book at once, while its owner halts it again and again.
type pit struct {
	*desk
	hook    *webhook
	dealers []*dealer
	// halts are the ids of those that were raised, in order. The last is in force if halted.
	halts  []string
	halted bool
	// refusedBy counts the denials by each rule that should cause some.
	refusedBy map[string]*atomic.Int64
}

func (d *deployment) newPit() *pit {
	p := &pit{desk: d.newDesk(), hook: startWebhook(d.t), refusedBy: map[string]*atomic.Int64{risk.Halted: {}, risk.OpenRisk: {}}}
	// The trading day ends half a day from now, so no reservation expires.
	ask[harness.None](d.t, d.replicas[0], rest(p.owner.Client, http.MethodPatch, "policy", map[string]any{
		"max_open_risk_pct": (ordersThatFit + 0.5) * orderRisk * 100 / startingEquity, "approval_value": (cheapPrice + dearPrice) / 2,
		"max_orders_per_day": 100_000, "max_orders_per_minute": 100_000,
		"day_starts_at": time.Now().UTC().Add(12 * time.Hour).Format("15:04"), "day_timezone": "UTC",
	}))
	ask[harness.None](d.t, d.replicas[0], rest(p.owner.Client, http.MethodPost, "channels", map[string]any{
		"kind": "webhook", "url": p.hook.url, "events": []string{"order.held", halt.Raised, halt.Lifted},
	}))
	for i := range dealers {
		agent, err := p.owner.NewAgent(d.t.Context(), harness.TokenRequest{Name: fmt.Sprint("Dealer ", i)})
		require.NoError(d.t, err)
		p.dealers = append(p.dealers, &dealer{pit: p, agent: agent, symbol: "AA" + string(rune('A'+i)), price: cheapPrice, stages: map[string]order.Status{}})
	}
	p.dealers[0].price = dearPrice
	return p
}

// halter returns the owner's step.
func (p *pit) halter(c *caller) func(context.Context) error {
	steps := 0
	return func(ctx context.Context) error {
		var result halt.Result
		call, eventType := rest(p.owner.Client, http.MethodPost, "halts", halt.RaiseInput{Scope: halt.Book, Reason: "A drill."}), halt.Raised
		if steps++; p.halted {
			id := p.halts[len(p.halts)-1]
			call, eventType = rest(p.owner.Client, http.MethodPost, "halts/"+id+"/lift", halt.LiftInput{HaltID: id, Reason: "It is over."}), halt.Lifted
		} else if steps%haltEvery != 0 {
			return nil
		}
		if err := c.persist(ctx, c.keyed(call), &result); err != nil {
			return err
		}
		if p.halted = !p.halted; p.halted {
			p.halts = append(p.halts, result.HaltID)
		}
		p.note(eventType, result.Receipt)
		return nil
	}
}

// dealer is an agent that holds at most one unit of a symbol of its own. It sends no Idempotency-Key:
// only client_order_id and fill_id make its retries safe.
type dealer struct {
	*caller
	pit    *pit
	agent  harness.Agent
	symbol string
	// price is that of every entry.
	price int64

	// reserved is the entry that awaits its fill, if there is one.
	reserved string
	holds    bool
	named    int
	net      int64

	// stages has each order that was allowed or held, fills each fill, and held counts the orders that waited for a person.
	stages   map[string]order.Status
	fills    []string
	held     int
	receipts []op.Receipt
}

func (w *dealer) step(ctx context.Context) error {
	switch id := w.reserved; {
	case w.holds:
		return w.exit(ctx)
	case id == "":
		return w.enter(ctx)
	case w.choices.IntN(4) == 0:
		w.reserved = ""
		return w.release(ctx, id)
	default:
		w.reserved, w.holds = "", true
		_, err := w.fill(ctx, id, order.Buy, w.price)
		return err
	}
}

// either makes a call over MCP or over REST.
func (w *dealer) either(name, path string, in any) request {
	if w.choices.IntN(2) == 0 {
		return tool(w.agent.Client, name, in)
	}
	return rest(w.agent.Client, http.MethodPost, path, in)
}

func (w *dealer) clientOrderID() string { return fmt.Sprint(w.name, "-", w.named) }

func (w *dealer) newOrder(side order.Side, stop *op.Decimal) request {
	w.named++
	return w.either("check_order", "orders", order.CheckInput{
		Symbol: w.symbol, Side: side, Quantity: new(whole(1)), Price: new(whole(w.price)), StopLoss: stop, ClientOrderID: w.clientOrderID(),
	})
}

func (w *dealer) enter(ctx context.Context) error {
	var answer order.Answer
	asking := w.newOrder(order.Buy, new(whole(w.price-orderRisk)))
	if err := w.persist(ctx, asking, &answer); err != nil {
		return err
	}
	if id := answer.DecisionID; answer.Decision == risk.Hold {
		w.held++
		if err := w.persist(ctx, rest(w.pit.owner.Client, http.MethodPost, "orders/"+id+"/approve", nil), nil); err != nil {
			return err
		}
		if err := w.persist(ctx, asking, &answer); err != nil {
			return err
		}
	}
	if answer.Decision == risk.Allow {
		w.reserved, w.stages[answer.DecisionID] = answer.DecisionID, order.Reserved
		return nil
	}
	if len(answer.LimitedBy) == 0 || w.pit.refusedBy[answer.LimitedBy[0]] == nil {
		return fmt.Errorf("an entry was refused for no good reason: %+v", answer)
	}
	w.pit.refusedBy[answer.LimitedBy[0]].Add(1)
	// An earlier attempt, whose reply was lost, may have been allowed or held.
	return w.release(ctx, answer.DecisionID)
}

func (w *dealer) release(ctx context.Context, id string) error {
	var result order.StepResult
	err := w.persist(ctx, w.either("release_order", "orders/"+id+"/release", order.Ref{DecisionID: id}), &result)
	if err == nil && result.Status != order.Answered {
		w.stages[id] = order.Released
	}
	return err
}

// exit wins when the dealer is behind and loses when it is ahead, which keeps equity, and so the room, steady.
func (w *dealer) exit(ctx context.Context) error {
	var answer order.Answer
	if err := w.persist(ctx, w.newOrder(order.Sell, nil), &answer); err != nil {
		return err
	}
	if answer.Decision != risk.Allow {
		return fmt.Errorf("an exit was refused: %+v", answer)
	}
	pnl := 1 + w.choices.Int64N(9)
	if w.net > 0 {
		pnl = -pnl
	}
	w.holds, w.net = false, w.net+pnl
	recorded, err := w.fill(ctx, answer.DecisionID, order.Sell, w.price+pnl)
	if err == nil && recorded.Recorded > 0 && (len(recorded.ClosedTrades) != 1 || !recorded.ClosedTrades[0].PnL.Equal(whole(pnl).Decimal)) {
		return fmt.Errorf("a fill that made %d closed %+v", pnl, recorded.ClosedTrades)
	}
	return err
}

func (w *dealer) fill(ctx context.Context, decisionID string, side order.Side, price int64) (recorded position.Recorded, err error) {
	name := w.clientOrderID()
	err = w.persist(ctx, w.either("record_fills", "fills", position.RecordFillsInput{Provenance: ledger.Live, Fills: []position.FillInput{
		{FillID: name, ClientOrderID: name, Symbol: w.symbol, Side: string(side), Quantity: whole(1), Price: whole(price)},
	}}), &recorded)
	w.stages[decisionID], w.fills = order.Filled, append(w.fills, fmt.Sprint(name, " ", side, " ", price))
	if recorded.Recorded > 0 {
		w.receipts = append(w.receipts, recorded.Receipt)
	}
	return recorded, err
}
