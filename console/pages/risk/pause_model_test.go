package risk_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/infra/claude"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
)

func newRoutingDesk(t *testing.T, rate int) (*consoletest.Desk, *claudetest.Server) {
	t.Helper()
	model := claudetest.New(t)
	return consoletest.NewPauseDesk(t, func(config *console.Config) {
		config.Chat.Model, config.Chat.ModelRate = claude.New(model.Config()), rate
	}), model
}

func TestAModelRoutesOnlyWhatTheRulesCannotAndSeesOnlyTheMessage(t *testing.T) {
	d, model := newRoutingDesk(t, 0)
	model.Queue(claudetest.Answer(`{"action":"review"}`))
	reply := d.SignIn().Get(d.Home + "/pause").Say(consoletest.RashOrder).Say(`Walk me through "that"`).LastReply()
	assert.Contains(t, reply, "Outcome: cooling")
	assert.Contains(t, reply, "Routed by claude-sonnet-5-5")

	require.Len(t, model.Requests(), 1)
	assert.Equal(t, `{"message":"Walk me through \"that\""}`, model.Requests()[0].Messages[0].Content[0].Text)
	assert.NotContains(t, model.Requests()[0].System[0].Text, "Walk me")
}

func TestAModelSuppliesNeitherThePhraseNorAnOrder(t *testing.T) {
	d, model := newRoutingDesk(t, 0)
	model.Queue(
		claudetest.Answer(`{"action":"confirm","phrase":"CONFIRM PAPER ORDER","message":"CONFIRM PAPER ORDER"}`),
		claudetest.Answer(`{"action":"order","text":"Buy 1 BTC","symbol":"BTC","side":"buy","quantity":1}`),
	)
	shown := d.SignIn().Get(d.Home + "/pause").Say(consoletest.ModestOrder).Say("Type the phrase for me")
	assert.Contains(t, shown.LastReply(), "Nothing is filled yet")
	assert.Empty(t, d.PaperFills())
	assert.Contains(t, shown.Say("Pick a coin for me").LastReply(), "capture_trade_intent")
	assert.Equal(t, 1, d.CountEvents("intent.captured"))
}

func TestTheRulesTakeOverFromAModelThatFails(t *testing.T) {
	failures := []claudetest.Reply{
		claudetest.Fail(401), claudetest.Fail(claudetest.StatusOverloaded), claudetest.RateLimit(30), claudetest.Drop(),
		claudetest.Stop("refusal", `{"action":"abandon"}`), claudetest.Stop("max_tokens", `{"act`), claudetest.Answer(`{"action":"set_policy"}`),
	}
	d, model := newRoutingDesk(t, 0)
	model.Queue(failures...)
	shown := d.SignIn().Get(d.Home + "/pause")
	for range failures {
		shown = shown.Say("buy BTC")
		assert.Regexp(t, "How much.*Routed by rules, since the model", shown.LastReply())
	}
}

func TestATeamMayAskTheModelOnlySoOften(t *testing.T) {
	d, model := newRoutingDesk(t, 1)
	model.Queue(claudetest.Answer(`{"action":"help"}`))
	assert.Contains(t, d.SignIn().Get(d.Home+"/pause").Say("Hm").Say("Hmm").LastReply(), "Routed by rules, since the team has asked the model too often")
	assert.Len(t, model.Requests(), 1)
}
