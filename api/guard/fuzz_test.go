package guard

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

const (
	seedOrder = `{"symbol":"AAPL","side":"buy","qty":"10","type":"limit","limit_price":50,"stop_loss_stop_price":"48"}`
	seedReply = `{"data":{"id":"o1","symbol":"AAPL","side":"buy","status":"canceled","filled_qty":"4","filled_avg_price":"50",
		"legs":[{"id":"s","symbol":"AAPL","side":"sell","filled_qty":"1","filled_avg_price":"48","stop_price":"48"}]}}`
	seedPlacing = `{"hook_event_name":"PreToolUse","tool_name":"mcp__alpaca__place_stock_order","tool_input":` + seedOrder + `}`
	seedPlaced  = `{"hook_event_name":"PostToolUse","tool_name":"mcp__alpaca__place_stock_order","tool_input":` + seedOrder + `,"tool_response":` + seedReply + `}`
)

// rehearse reads an event as the hook does, with no server. It checks that an order's quantity is the one that an ordinary parser finds.
func rehearse(t *testing.T, b broker, input string, state *notes) {
	e, err := readEvent(strings.NewReader(input))
	if err != nil || !b.guards(e) {
		return
	}
	k := &call{Command: &Command{}, event: e, broker: b, notes: state}
	k.mapped, _ = b.tool(e.tool)
	if e.follows() {
		k.reply = b.unwrap(k.reply)
		b.rejects(k.reply)
		r := &report{call: k, orders: map[string]*placed{}}
		r.settleAttempt()
		_ = r.read() // a reply that cannot be read is an error, and never a panic
		return
	}
	if k.checkArguments() != nil || k.mapped.onlyCloses(k.arguments) {
		return
	}
	terms, err := k.terms(order.CheckInput{})
	if err != nil || terms.Quantity == nil || k.mapped.Quantity != "qty" {
		return
	}
	var arguments map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(k.arguments.Raw), &arguments))
	text := string(arguments["qty"])
	_ = json.Unmarshal(arguments["qty"], &text) // a number stays as it is
	quantity, err := op.ParseDecimal(text)
	require.NoError(t, err)
	require.True(t, quantity.Equal(terms.Quantity.Decimal), "%s was judged, and the broker would read %s", terms.Quantity, quantity)
}

func emptyNotes(f *testing.F) *notes {
	state, err := openNotes(f.TempDir(), "")
	require.NoError(f, err)
	f.Cleanup(state.close)
	return state
}

func FuzzEvent(f *testing.F) {
	quoted := func(text string) string {
		encoded, _ := json.Marshal(text) // strings always encode
		return string(encoded)
	}
	f.Add(seedPlacing)
	f.Add(seedPlaced)
	f.Add(strings.Replace(seedPlacing, `"qty":"10"`, `"qty":"10","q\u0074y":900`, 1))
	f.Add(`{"hook_event_name":"beforeMCPExecution","tool_name":"place_stock_order","command":"alpaca","tool_input":` + quoted(seedOrder) + `}`)
	f.Add(`{"hook_event_name":"afterMCPExecution","tool_name":"get_orders","result_json":` + quoted(`{"content":[{"type":"text","text":`+quoted(seedReply)+`}]}`) + `}`)
	f.Add(`{"hook_event_name":"PostToolUseFailure","tool_name":"mcp__alpaca__replace_order_by_id","error":"HTTP error 422"}`)
	f.Add(`{"hook_event_name":"PostToolUse","tool_name":"mcp__alpaca__get_account_activities",
		"tool_response":[{"activity_type":"FILL","id":"a","order_id":"o1","symbol":"AAPL","side":"sell_short","qty":"1","cum_qty":"1","price":"5e1"}]}`)
	b, err := parseBroker(alpaca)
	require.NoError(f, err)
	state := emptyNotes(f)
	f.Fuzz(func(t *testing.T, input string) { rehearse(t, b, input, state) })
}

func FuzzMapping(f *testing.F) {
	f.Add(alpaca)
	f.Add([]byte(`{"server":"alp","rejected":["[text].#(%\"*no*\")"],"unwrap":["data"],"order":{"id":"id","quantity":"filled_qty","legs":"legs"},
		"tools":{"get_[a-z]*":{"does":"read"},"place_*":{"does":"place","quantity":"qty","orders":"@this"}}}`))
	f.Add([]byte(`{"server":"alp","order":{"id":"id","legs":"@this"},"tools":{"*":{"does":"place","orders":"@this"}}}`))
	state := emptyNotes(f)
	f.Fuzz(func(t *testing.T, mapping []byte) {
		if b, err := parseBroker(mapping); err == nil {
			rehearse(t, b, seedPlacing, state)
			rehearse(t, b, seedPlaced, state)
		}
	})
}

func TestAMappingThatWouldLoseABrokerOrAToolIsRefused(t *testing.T) {
	for mapping, cause := range map[string]string{
		`{"server":"a"} {"server":"b"}`: "after top-level value", `{"server":"a","tool":{}}`: `"tool"`,
		`{"server":"a","tools":{"t":{"does":"place"},"t":{"does":"read"}}}`: "duplicate",
	} {
		_, err := parseBroker([]byte(mapping))
		require.ErrorContains(t, err, cause)
	}
}
