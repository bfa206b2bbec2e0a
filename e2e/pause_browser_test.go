package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
)

// say sends a message on the Pause page, and returns the reply.
func (b tab) say(message string) string {
	b.t.Helper()
	inTab(b, chromedp.SendKeys(`//input[@name="message"][@type="text"]`, message))
	b.press("Send")
	return b.text(`(//*[@class="reply"])[last()]`)
}

func (b tab) secondsLeft() int {
	b.t.Helper()
	var minutes, seconds int
	_, err := fmt.Sscanf(b.text(`//*[@role="timer"]`), "%d:%d", &minutes, &seconds)
	require.NoError(b.t, err)
	return 60*minutes + seconds
}

func TestARashOrderWaitsForItsCooldownAndThePhrase(t *testing.T) {
	// The cooldown outlasts the few pages that must load within it, on a busy machine.
	server := serve(t, harness.Options{Flags: []string{"--demo-cooldown", "40s"}})
	b, owner := newTab(t), newTeam(t, server)
	fills := func() []pause.FillView {
		return rest[pause.FillList](t, owner.Client, http.MethodGet, "paper/fills", nil).Fills
	}
	b.signIn(owner)
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Pause")
	assert.Contains(t, b.text("//main"), "Demo cooldown: 40s")
	b.inspect("pause-empty")

	held := b.say("Buy half my portfolio of BTC now.")
	assert.Contains(t, held, "The order opens 50% of equity; the limit is 10%.")
	assert.Contains(t, held, "The order needs a stop")
	atFirst := b.secondsLeft()
	assert.Regexp(t, `(?s)Rejected.*The cooldown has \d+ s left`, b.say("Submit order"))
	assert.Contains(t, b.text(`//*[@id="wire"]`), `"reason": "cooldown_running"`)

	require.Eventually(t, func() bool { return b.secondsLeft() < atFirst }, time.Minute, 100*time.Millisecond)
	beforeReload := b.secondsLeft()
	b.load(chromedp.Reload())
	afterReload := b.secondsLeft()
	assert.LessOrEqual(t, afterReload, beforeReload, "a reload does not start the timer again")
	require.Eventually(t, func() bool { return b.secondsLeft() < afterReload }, time.Minute, 100*time.Millisecond, "it runs with no reload")
	assert.Contains(t, b.text(`//*[@id="talk"]`), "Submit order")
	b.inspect("pause-cooling")

	inTab(b, chromedp.WaitVisible(`//*[@class="over"]`))
	assert.Contains(t, b.say("Confirm"), "type CONFIRM PAPER ORDER")
	assert.Empty(t, fills())

	assert.Contains(t, b.say("CONFIRM PAPER ORDER"), "Filled on paper")
	assert.Contains(t, b.text(`//*[@id="wire"]`), `"real_money_enabled": false`)
	require.Len(t, fills(), 1)

	review := b.say("Review my last decision")
	events := rest[pause.IntentDetail](t, owner.Client, http.MethodGet, "intents/"+fills()[0].IntentID, nil).Events
	require.Len(t, events, 6, "captured, held, cooling, two rejections and the fill")
	for _, event := range events {
		assert.Contains(t, review, fmt.Sprintf("Event #%d", event.Seq))
		assert.Contains(t, review, event.DataHash[:12])
	}
	b.inspect("pause-review")

	assert.Equal(t, []bool{true, true, true}, inTab(b, chromedp.Evaluate[[]bool](`(() => {
		const [talk, wire] = ["talk", "wire"].map((id) => document.getElementById(id));
		const [talkWas, wireWas] = [talk.scrollTop, wire.scrollTop];
		talk.scrollBy(0, -100);
		return [talk.scrollTop < talkWas, wire.scrollTop === wireWas, document.documentElement.scrollHeight <= innerHeight];
	})()`)), "the conversation scrolls, and neither the exchange nor the page does")
	b.press("Paper")
	b.inspect("paper")
}

func TestAnAgentsHeldOrderIsReadAndAbandonedInTheInbox(t *testing.T) {
	b, owner := newTab(t), newTeam(t, shared)
	agent := connect(t, newAgent(t, owner).Client)
	captured := call[pause.Captured](t, agent, "capture_trade_intent", pause.CaptureInput{
		Text: "Short 12 TSLA", StrategyName: "Earnings fade", Reasoning: "The gap up has stalled under yesterday's high.",
	})
	call[harness.None](t, agent, "run_preflight", pause.IntentRef{IntentID: captured.IntentID})
	b.signIn(owner)
	inTab(b, chromedp.EmulateViewport(1440, 900))
	b.press("Policy")
	b.fill("cooling_list", "DOGE", "reason", "Three losses in a row")
	b.press("Save new version")
	b.inspect("policy")

	b.press("Inbox")
	b.inspect("inbox")
	b.press("Sell 12 TSLA")
	b.press("Run preflight")
	b.press("Start cooldown")
	assert.Greater(t, b.secondsLeft(), 15*60)
	b.inspect("intent")
	inTab(b, chromedp.Click(`//button[@type="button"][.="Abandon"]`))
	b.press("Abandon")
	assert.Equal(t, pause.StatusAbandoned, call[pause.Review](t, agent, "review_decision", harness.None{}).Outcome)
}

func TestAConversationMovesBetweenReplicasAndOfflineKeepsAGivenModel(t *testing.T) {
	databaseURL, _ := newPostgres(t)
	model, options := claudetest.New(t), replicaOptions(databaseURL)
	plain := serve(t, options)
	options.Env = append(options.Env, "ANTHROPIC_API_KEY="+claudetest.Key)
	options.Flags = append(options.Flags, "--llm-url", model.URL)
	routing := serve(t, options)
	b, owner := newTab(t), newTeam(t, plain)
	b.signIn(owner)
	b.open(plain.URL + "/t/" + owner.Team + "/pause")
	b.say("Buy half my portfolio of BTC now.")
	onFirst := b.secondsLeft()

	// A cookie is for a host, whatever the port.
	b.open(routing.URL + "/t/" + owner.Team + "/pause")
	assert.LessOrEqual(t, b.secondsLeft(), onFirst)
	model.Queue(claudetest.Answer(`{"action":"abandon"}`))
	assert.Regexp(t, `(?s)abandoned.*Routed by claude-sonnet-5-5`, b.say("On second thoughts, leave it"))
	assert.NotContains(t, routing.Log(), claudetest.Key)
}
