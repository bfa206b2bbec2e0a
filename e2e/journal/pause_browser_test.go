package journal

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/claude/claudetest"
)

// say sends a message on the Pause page, and returns the reply.
func say(b e2e.Tab, message string) string {
	b.T.Helper()
	e2e.InTab(b, chromedp.SendKeys(`//input[@name="message"][@type="text"]`, message))
	b.Press("Send")
	return b.Text(`(//*[@class="reply"])[last()]`)
}

func secondsLeft(b e2e.Tab) int {
	b.T.Helper()
	var minutes, seconds int
	_, err := fmt.Sscanf(b.Text(`//*[@role="timer"]`), "%d:%d", &minutes, &seconds)
	require.NoError(b.T, err)
	return 60*minutes + seconds
}

func TestARashOrderWaitsForItsCooldownAndThePhrase(t *testing.T) {
	// The cooldown outlasts the few pages that must load within it, on a busy machine.
	server := e2e.Serve(t, harness.Options{Flags: []string{"--demo-cooldown", "40s"}})
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, server)
	fills := func() []pause.FillView {
		return e2e.REST[pause.FillList](t, owner.Client, http.MethodGet, "paper/fills", nil).Fills
	}
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Go("Risk/Pause")
	assert.Contains(t, b.Text("//main"), "Demo cooldown: 40s")
	b.Inspect("pause-empty")

	held := say(b, "Buy half my portfolio of BTC now.")
	assert.Contains(t, held, "The order opens 50% of equity; the limit is 10%.")
	assert.Contains(t, held, "The order needs a stop")
	atFirst := secondsLeft(b)
	assert.Regexp(t, `(?s)Rejected.*The cooldown has \d+ s left`, say(b, "Submit order"))
	assert.Contains(t, b.Text(`//*[@id="wire"]`), `"reason": "cooldown_running"`)

	require.Eventually(t, func() bool { return secondsLeft(b) < atFirst }, time.Minute, 100*time.Millisecond)
	beforeReload := secondsLeft(b)
	b.Load(chromedp.Reload())
	afterReload := secondsLeft(b)
	assert.LessOrEqual(t, afterReload, beforeReload, "a reload does not start the timer again")
	require.Eventually(t, func() bool { return secondsLeft(b) < afterReload }, time.Minute, 100*time.Millisecond, "it runs with no reload")
	assert.Contains(t, b.Text(`//*[@id="talk"]`), "Submit order")
	b.Inspect("pause-cooling")

	e2e.InTab(b, chromedp.WaitVisible(`//*[@class="over"]`))
	assert.Contains(t, say(b, "Confirm"), "type CONFIRM PAPER ORDER")
	assert.Empty(t, fills())

	assert.Contains(t, say(b, "CONFIRM PAPER ORDER"), "Filled on paper")
	assert.Contains(t, b.Text(`//*[@id="wire"]`), `"real_money_enabled": false`)
	require.Len(t, fills(), 1)

	review := say(b, "Review my last decision")
	events := e2e.REST[pause.IntentDetail](t, owner.Client, http.MethodGet, "intents/"+fills()[0].IntentID, nil).Events
	require.Len(t, events, 6, "captured, held, cooling, two rejections and the fill")
	for _, event := range events {
		assert.Contains(t, review, fmt.Sprintf("Event #%d", event.Seq))
		assert.Contains(t, review, event.DataHash[:12])
	}
	b.Inspect("pause-review")

	assert.Equal(t, []bool{true, true, true}, e2e.InTab(b, chromedp.Evaluate[[]bool](`(() => {
		const [talk, wire] = ["talk", "wire"].map((id) => document.getElementById(id));
		const [talkWas, wireWas] = [talk.scrollTop, wire.scrollTop];
		talk.scrollBy(0, -100);
		return [talk.scrollTop < talkWas, wire.scrollTop === wireWas, document.documentElement.scrollHeight <= innerHeight];
	})()`)), "the conversation scrolls, and neither the exchange nor the page does")
	b.Go("Positions")
	b.Inspect("paper")
}

func TestAnAgentsHeldOrderIsReadAndAbandonedInTheInbox(t *testing.T) {
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, e2e.Shared)
	agent := e2e.Connect(t, e2e.NewAgent(t, owner).Client)
	captured := e2e.Call[pause.Captured](t, agent, "capture_trade_intent", pause.CaptureInput{
		Text: "Short 12 TSLA", StrategyName: "Earnings fade", Reasoning: "The gap up has stalled under yesterday's high.",
	})
	e2e.Call[harness.None](t, agent, "run_preflight", pause.IntentRef{IntentID: captured.IntentID})
	b.SignIn(owner)
	e2e.InTab(b, chromedp.EmulateViewport(1440, 900))
	b.Go("Risk/Policy")
	b.Fill("cooling_list", "DOGE", "reason", "Three losses in a row")
	b.Press("Save new version")
	b.Inspect("policy")

	b.Go("Risk/Inbox")
	b.Inspect("inbox")
	b.Press("Sell 12 TSLA")
	b.Press("Run preflight")
	b.Press("Start cooldown")
	assert.Greater(t, secondsLeft(b), 15*60)
	b.Inspect("intent")
	e2e.InTab(b, chromedp.Click(`//button[@type="button"][.="Abandon"]`))
	b.Press("Abandon")
	assert.Equal(t, pause.StatusAbandoned, e2e.Call[pause.Review](t, agent, "review_decision", harness.None{}).Outcome)
}

func TestAConversationMovesBetweenReplicasAndOfflineKeepsAGivenModel(t *testing.T) {
	databaseURL, _ := e2e.NewPostgres(t)
	model, options := claudetest.New(t), e2e.ReplicaOptions(databaseURL)
	plain := e2e.Serve(t, options)
	options.Env = append(options.Env, "ANTHROPIC_API_KEY="+claudetest.Key)
	options.Flags = append(options.Flags, "--llm-url", model.URL)
	routing := e2e.Serve(t, options)
	b, owner := e2e.NewTab(t), e2e.NewTeam(t, plain)
	b.SignIn(owner)
	b.Open(plain.URL + "/t/" + owner.Team + "/pause")
	say(b, "Buy half my portfolio of BTC now.")
	onFirst := secondsLeft(b)

	// A cookie is for a host, whatever the port.
	b.Open(routing.URL + "/t/" + owner.Team + "/pause")
	assert.LessOrEqual(t, secondsLeft(b), onFirst)
	model.Queue(claudetest.Answer(`{"action":"abandon"}`))
	assert.Regexp(t, `(?s)abandoned.*Routed by claude-sonnet-5-5`, say(b, "On second thoughts, leave it"))
	assert.NotContains(t, routing.Log(), claudetest.Key)
}
