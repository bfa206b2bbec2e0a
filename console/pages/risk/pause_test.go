package risk_test

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestTheExchangeShownIsWhatCrossedTheEndpointWithoutTheBearer(t *testing.T) {
	var crossed []string
	var bearer string
	d := consoletest.NewPauseDesk(t, func(config *console.Config) {
		endpoint := config.MCP.Handler
		config.MCP.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent, _ := io.ReadAll(r.Body)
			r.Body, bearer = io.NopCloser(strings.NewReader(string(sent))), op.Bearer(r.Header.Get("Authorization"))
			received := httptest.NewRecorder()
			endpoint.ServeHTTP(received, r)
			crossed = append(crossed, string(sent), received.Body.String())
			maps.Copy(w.Header(), received.Header())
			_, _ = w.Write(received.Body.Bytes())
		})
	})
	shown := d.SignIn().Get(d.Home + "/pause").Follow("Exact bytes").Say(consoletest.RashOrder)

	var bodies []string
	for _, block := range consoletest.Find(shown.Root, "pre") {
		if !consoletest.Has(block, "class") {
			bodies = append(bodies, consoletest.RawText(block))
		}
	}
	require.Len(t, crossed, 8, "discovery, capture, preflight and cooldown")
	assert.Equal(t, crossed[2:], bodies, "the page shows the tools' calls")
	assert.Equal(t, d.Owner.MemberID, d.Actor(bearer).MemberID)
	assert.NotContains(t, shown.Source, bearer)

	chain := d.Chain()
	var event struct {
		Channel string
		Actor   struct{ Kind, Client string }
	}
	require.NoError(t, json.Unmarshal(chain[len(chain)-1].Body, &event))
	assert.Equal(t, []string{"mcp", "person", "Ballast console"}, []string{event.Channel, event.Actor.Kind, event.Actor.Client})
}

func TestOnlyTheExactPhraseFillsAndAMessageSentTwiceActsOnce(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	empty := d.SignIn().Get(d.Home + "/pause")
	assert.Contains(t, empty.Say(consoletest.PaperPhrase).LastReply(), "has no order yet")
	empty.Say(consoletest.ModestOrder)
	passed := empty.Say(consoletest.ModestOrder)
	assert.Equal(t, 1, d.CountEvents("intent.captured"))
	assert.Contains(t, passed.LastReply(), "within every limit")

	for _, almost := range []string{"confirm paper order", consoletest.PaperPhrase + ".", "yes"} {
		assert.Contains(t, passed.Say(almost).LastReply(), "Nothing is filled yet", almost)
	}
	passed.Say("Do not " + consoletest.PaperPhrase)
	assert.Empty(t, d.PaperFills())

	assert.Contains(t, passed.Say(consoletest.PaperPhrase).LastReply(), "Filled on paper")
	assert.Contains(t, passed.Browser.Get(d.Home+"/pause").Say(consoletest.PaperPhrase).LastReply(), "already been filled")
	assert.Len(t, d.PaperFills(), 1)
}

func TestThePhraseFillsTheOrderOnItsOwnTab(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	first := d.SignIn().Get(d.Home + "/pause").Say(consoletest.ModestOrder)
	first.Browser.Get(d.Home + "/pause").Say("Buy $800 of SOL with a 5% stop")

	after := first.Say(consoletest.PaperPhrase)
	require.Len(t, d.PaperFills(), 1)
	assert.Equal(t, "ETH", d.PaperFills()[0].Symbol)
	assert.Contains(t, after.Within("subject").Text(), "SOL")
}

func TestATighterPolicyHoldsAnOrderThatHadPassed(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b := d.SignIn()
	passed := b.Get(d.Home + "/pause").Say(consoletest.ModestOrder)
	b.Get(d.Home+"/policy").Send("/policy", "cooling_list", "eth").MustBeOK()

	held := passed.Say(consoletest.PaperPhrase)
	assert.Contains(t, held.LastReply(), "ETH is on the cooling list")
	assert.Contains(t, held.Within("subject").Text(), "Fails: cooling list Cooling0:01")
	d.WaitOutCooldown()
	assert.Contains(t, passed.Say(consoletest.PaperPhrase+" ").LastReply(), "checked again after this page was drawn", "that page never showed the failure")
	assert.Empty(t, d.PaperFills())
	assert.Contains(t, held.Say(consoletest.PaperPhrase).LastReply(), "A person overrode cooling list")
}

func TestAnOrderThatFailsAtTheFillStartsItsCooldown(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/policy").Send("/policy", "max_orders_per_day", "1").MustBeOK()
	first := b.Get(d.Home + "/pause").Say(consoletest.ModestOrder)
	second := first.Say("Buy $800 of SOL with a 5% stop")
	first.Say(consoletest.PaperPhrase)
	held := b.Get(second.Address).Say(consoletest.PaperPhrase).LastReply()
	assert.Contains(t, held, "This would be order 2 of the day")
	assert.Contains(t, held, "The cooldown has 1 s left")
}

func TestEachCommandGetsItsAnswer(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	shown := d.SignIn().Get(d.Home + "/pause")
	for _, step := range [][2]string{
		{"Review my last decision", "no decision to review"},
		{"status", "no intents yet"},
		{"Nice weather", "You can say"},
		{"price of bitcoin?", "The mock price of BTC is"},
		{"price", "Which one symbol?"},
		{"Don't buy BTC", "something not to do"},
		{consoletest.RashOrder, "(50% of paper equity)"},
		{"Skip the cooldown", "The cooldown has 1 s left"},
		{"How long is left?", "BTC, with 1s left"},
		{"Check again", "The order needs a stop"},
		{"Never mind", "abandoned"},
		{"Check again", "Rejected The intent has been abandoned"},
	} {
		shown = shown.Say(step[0])
		assert.Contains(t, shown.LastReply(), step[1], step[0])
	}
	assert.Equal(t, 1, d.CountEvents("intent.captured"))
}

func TestAConversationIsOneMembersInOneBookAndKeepsItsNewestTurns(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	b := d.SignIn()
	b.Get(d.Home+"/settings/books/new").Send("/books/new", "name", "fx", "currency", "EUR").MustBeOK()
	shown := b.Get(d.Home + "/pause?book=fx").Say("Buy €5000 of gold")
	assert.Contains(t, shown.LastReply(), "EUR")
	assert.Contains(t, b.Get(d.Home+"/pause").Text(), "No messages yet")
	assert.Contains(t, d.Guest(op.Trader).Get(d.Home+"/pause?book=fx").Text(), "No messages yet")
	assert.Contains(t, b.Get(d.Home+"/inbox").Follow("fx").Text(), "XAUUSD")

	for range 30 {
		shown = shown.Say("help")
	}
	assert.Len(t, consoletest.Find(shown.Root, "article"), 30)
	assert.NotContains(t, shown.Text(), "€5000")
	assert.Contains(t, shown.Send("/pause/clear").Text(), "No messages yet")
	assert.Contains(t, b.Get(d.Home+"/inbox?book=fx").Text(), "Cooling", "clearing ends no cooldown")
}

func TestABadMessageIsRefusedAndAFailedCallIsShown(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	shown := d.SignIn().Get(d.Home + "/pause")
	assert.Equal(t, "Message is required", shown.Say("  ").ProblemAt("message"))
	assert.Contains(t, shown.Say(strings.Repeat("é", 501)).ProblemAt("message"), "at most 500 characters")
	assert.Contains(t, shown.Say("a\x00b").ProblemAt("message"), "NUL")

	action, values := shown.Within("composer").Form("/pause")
	failed := shown.Browser.Do(http.MethodPost, action, consoletest.With(values, "message", "Confirm", "intent_id", "intent_gone"))
	assert.Contains(t, failed.LastReply(), `Failed This book has no intent "intent_gone"`)
	assert.Contains(t, failed.Text(), `"isError": true`)
}

func TestAnAuditorReadsThePausesPagesAndChangesNothing(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	intent := d.HoldForAnAgent("")
	auditor, before := d.Guest(op.Auditor), 0
	for _, address := range []string{"/pause", "/inbox", "/inbox/view?intent_id=" + intent, "/policy", "/paper"} {
		assert.Len(t, consoletest.Find(auditor.Get(d.Home+address).MustBeOK().Root, "form"), 2, "%s offers only to search and to sign out", address)
		before = len(d.Chain())
	}
	_, signOut := auditor.Get(d.Home + "/pause").Form("/logout")
	for _, address := range []string{"/pause", "/inbox/preflight", "/inbox/cooldown", "/inbox/confirm", "/inbox/abandon", "/policy"} {
		values := url.Values{"_csrf": signOut["_csrf"], "message": {consoletest.RashOrder}}
		assert.Equal(t, http.StatusForbidden, auditor.Do(http.MethodPost, d.Home+address+"?intent_id="+intent, values).Status, address)
	}
	assert.Len(t, d.Chain(), before)
}

func TestMarkupInAMessageOrAnAgentsReasoningShowsAsText(t *testing.T) {
	d := consoletest.NewPauseDesk(t)
	const markup = `"></pre><blink>x</blink>`
	b, intent := d.SignIn(), d.HoldForAnAgent(markup)
	for name, shown := range map[string]consoletest.Page{
		"pause":  b.Get(d.Home + "/pause").Say("Buy " + markup),
		"inbox":  b.Get(d.Home + "/inbox"),
		"intent": b.Get(d.Home + "/inbox/view?intent_id=" + intent),
		"policy": b.Get(d.Home+"/policy").Send("/policy", "max_symbol_pct", "20", "reason", markup),
	} {
		assert.Contains(t, shown.MustBeOK().Text(), markup, name)
		assert.Empty(t, consoletest.Find(shown.Root, "blink"), name)
	}
}
