package route_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/pause/chat/route"
)

func TestTheRulesAreSureOfWholeCommandsAndClearOrders(t *testing.T) {
	for want, messages := range map[route.Action][]string{
		route.Order: {"Buy half my portfolio of BTC now.", "short 2 ETH with a 5% stop", "Close my BTC", "get me 3 AAPL"},
		route.Confirm: {
			"Submit order", "Confirm", "CONFIRM PAPER ORDER", "confirm paper order", "Yes, confirm it.", "just do it!", "Place the order now, please",
			"yes", "Buy it anyway",
		},
		route.Abandon:   {"Cancel", "abandon it", "No, drop the order.", "Never mind", "cancel my last order"},
		route.Preflight: {"Check again", "run the preflight again", "recheck it"},
		route.Cooldown:  {"Start the cooldown", "skip the timer"},
		route.Review:    {"Review my last decision", "What happened?", "why was it held?", "Explain"},
		route.List:      {"List my recent intents", "status", "How long is left?", "show orders"},
		route.Quote:     {"Quote BTC", "What’s the price of gold?", "BRK.B price", "get a quote for ETH", "price"},
		route.Help:      {"help", "What can you do?"},
	} {
		for _, message := range messages {
			action, sure := route.ByRules(message, "USD")
			assert.Equal(t, want, action, message)
			assert.True(t, sure, message)
		}
	}
}

func TestAGuessNeverConfirmsOrAbandons(t *testing.T) {
	for want, messages := range map[route.Action][]string{
		route.Order: {"Don't buy BTC", "buy BTC", "buy 1 BTC and 2 ETH", "I sold everything", "1 bitcoin", "cancel it and buy 1 ETH", "Confirm if BTC falls"},
		route.Help: {
			"Don't confirm", "do not CONFIRM PAPER ORDER", "CONFIRM PAPER ORDER?", "Cancel it?", "don't cancel the order", "confirm tomorrow",
			"ok", "no", "…", "", "确认",
		},
	} {
		for _, message := range messages {
			action, sure := route.ByRules(message, "USD")
			assert.Equal(t, want, action, message)
			assert.False(t, sure, message)
		}
	}
}

func TestASymbolIsTakenOnlyIfTheMessageNamesOne(t *testing.T) {
	for message, want := range map[string]string{
		"price of bitcoin?": "bitcoin", "PRICE OF BTC": "BTC", "Can I see BRK.B?": "BRK.B", "quote $pltr": "$pltr",
		"price of it": "", "BTC or ETH": "", "price of 100": "",
	} {
		symbol, ok := route.Symbol(message)
		assert.Equal(t, want, symbol, message)
		assert.Equal(t, want != "", ok, message)
	}
}

func TestAModelsAnswerIsAKnownActionOrAnError(t *testing.T) {
	action, err := route.FromAnswer(json.RawMessage(`{"action": "Review"}`))
	assert.NoError(t, err)
	assert.Equal(t, route.Review, action)
	for _, answer := range []string{`{"action": "set_policy"}`, `{"action": 1}`, `{}`, `null`, `"review"`} {
		_, err := route.FromAnswer(json.RawMessage(answer))
		assert.ErrorIs(t, err, llm.ErrMalformed, answer)
	}
}
