package console_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/ballast-desk/ballast/console"
	"github.com/ballast-desk/ballast/domain/gate/chat"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
	"github.com/ballast-desk/ballast/infra/redis/redistest"
	"github.com/ballast-desk/ballast/mcp"
)

const (
	paperPhrase = "CONFIRM PAPER ORDER"
	rashOrder   = "Buy half my portfolio of BTC now."
	modestOrder = "Buy $900 of ETH with a 5% stop"
)

// newPauseDesk adds the conversation and a real MCP endpoint. Its clock stands still, so a cooldown lasts until [desk.waitOutCooldown].
func newPauseDesk(t *testing.T, options ...func(*console.Config)) *desk {
	t.Helper()
	withPause := func(config *console.Config) {
		quiet, cache, endpoint := slog.New(slog.DiscardHandler), redistest.New(t), echo.New()
		require.NoError(t, mcp.Mount(endpoint, mcp.Config{Runner: config.Runner, Auth: config.Auth.(mcp.Authenticator), PublicURL: config.PublicURL, Logger: quiet}))
		config.MCP = console.MCP{Handler: endpoint, Path: mcp.Path, Version: "test"}
		config.Chat = &chat.Service{Transactor: pgtest.DB(), Store: postgres.Conversations{}, Clock: config.Clock, Logger: quiet, Limiter: cache}
	}
	d := newDesk(t, append([]func(*console.Config){withPause}, options...)...)
	d.SetTime(time.Now())
	return d
}

func (d *desk) waitOutCooldown() { d.SetTime(d.Clock.Now().Add(time.Second)) }

func (d *desk) paperFills() []pause.FillView {
	list, err := pause.ListFills.Call(d.t.Context(), d.Runner, d.Owner, pause.PageInput{})
	require.NoError(d.t, err)
	return list.Fills
}

// say sends a message from the composer, which is the page's first form with one.
func (p page) say(message string) page {
	p.browser.t.Helper()
	return p.within("composer").send("/pause", "message", message)
}

// within narrows the page to the last element of the class.
func (p page) within(class string) page {
	p.browser.t.Helper()
	var last *html.Node
	for n := range p.root.Descendants() {
		if attribute(n, "class") == class {
			last = n
		}
	}
	require.NotNil(p.browser.t, last, "no %s in: %s", class, p.text())
	p.root = last
	return p
}

func (p page) lastReply() string { return p.mustBeOK().within("reply").text() }

func TestTheExchangeShownIsWhatCrossedTheEndpointWithoutTheBearer(t *testing.T) {
	var crossed []string
	var bearer string
	d := newPauseDesk(t, func(config *console.Config) {
		endpoint := config.MCP.Handler
		config.MCP.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			sent, _ := io.ReadAll(r.Body)
			r.Body, bearer = io.NopCloser(strings.NewReader(string(sent))), op.Bearer(r.Header.Get("Authorization"))
			received := httptest.NewRecorder()
			endpoint.ServeHTTP(received, r)
			crossed = append(crossed, string(sent), received.Body.String())
			_, _ = w.Write(received.Body.Bytes())
		})
	})
	shown := d.owner().get(d.home + "/pause").follow("Exact bytes").say(rashOrder)

	var bodies []string
	for _, block := range find(shown.root, "pre") {
		if !has(block, "class") {
			bodies = append(bodies, rawText(block))
		}
	}
	require.Len(t, crossed, 6, "capture, preflight and cooldown")
	assert.Equal(t, crossed, bodies)
	assert.Equal(t, d.Owner.MemberID, d.Actor(bearer).MemberID)
	assert.NotContains(t, shown.source, bearer)

	chain := d.Chain()
	var event struct {
		Channel string
		Actor   struct{ Kind, Client string }
	}
	require.NoError(t, json.Unmarshal(chain[len(chain)-1].Body, &event))
	assert.Equal(t, []string{"mcp", "person", "Ballast console"}, []string{event.Channel, event.Actor.Kind, event.Actor.Client})
}

func TestOnlyTheExactPhraseFillsAndAMessageSentTwiceActsOnce(t *testing.T) {
	d := newPauseDesk(t)
	empty := d.owner().get(d.home + "/pause")
	assert.Contains(t, empty.say(paperPhrase).lastReply(), "has no order yet")
	empty.say(modestOrder)
	passed := empty.say(modestOrder)
	assert.Equal(t, 1, d.events("intent.captured"))
	assert.Contains(t, passed.lastReply(), "within every limit")

	for _, almost := range []string{"confirm paper order", paperPhrase + ".", "yes"} {
		assert.Contains(t, passed.say(almost).lastReply(), "Nothing is filled yet", almost)
	}
	passed.say("Do not " + paperPhrase)
	assert.Empty(t, d.paperFills())

	assert.Contains(t, passed.say(paperPhrase).lastReply(), "Filled on paper")
	assert.Contains(t, passed.browser.get(d.home+"/pause").say(paperPhrase).lastReply(), "already been filled")
	assert.Len(t, d.paperFills(), 1)
}

func TestThePhraseFillsTheOrderOnItsOwnTab(t *testing.T) {
	d := newPauseDesk(t)
	first := d.owner().get(d.home + "/pause").say(modestOrder)
	first.browser.get(d.home + "/pause").say("Buy $800 of SOL with a 5% stop")

	after := first.say(paperPhrase)
	require.Len(t, d.paperFills(), 1)
	assert.Equal(t, "ETH", d.paperFills()[0].Symbol)
	assert.Contains(t, after.within("subject").text(), "SOL")
}

func TestATighterPolicyHoldsAnOrderThatHadPassed(t *testing.T) {
	d := newPauseDesk(t)
	b := d.owner()
	passed := b.get(d.home + "/pause").say(modestOrder)
	b.get(d.home+"/policy").send("/policy", "cooling_list", "eth").mustBeOK()

	held := passed.say(paperPhrase)
	assert.Contains(t, held.lastReply(), "ETH is on the cooling list")
	assert.Contains(t, held.within("subject").text(), "Fails: cooling list Cooling0:01")
	d.waitOutCooldown()
	assert.Contains(t, passed.say(paperPhrase+" ").lastReply(), "checked again after this page was drawn", "that page never showed the failure")
	assert.Empty(t, d.paperFills())
	assert.Contains(t, held.say(paperPhrase).lastReply(), "A person overrode cooling_list")
}

func TestAnOrderThatFailsAtTheFillStartsItsCooldown(t *testing.T) {
	d := newPauseDesk(t)
	b := d.owner()
	b.get(d.home+"/policy").send("/policy", "max_orders_per_day", "1").mustBeOK()
	first := b.get(d.home + "/pause").say(modestOrder)
	second := first.say("Buy $800 of SOL with a 5% stop")
	first.say(paperPhrase)
	held := b.get(second.address).say(paperPhrase).lastReply()
	assert.Contains(t, held, "This would be order 2 of the day")
	assert.Contains(t, held, "The cooldown has 1 s left")
}

func TestEachCommandGetsItsAnswer(t *testing.T) {
	d := newPauseDesk(t)
	shown := d.owner().get(d.home + "/pause")
	for _, step := range [][2]string{
		{"Review my last decision", "no decision to review"},
		{"status", "no intents yet"},
		{"Nice weather", "You can say"},
		{"price of bitcoin?", "The mock price of BTC is"},
		{"price", "Which one symbol?"},
		{"Don't buy BTC", "something not to do"},
		{rashOrder, "(50% of paper equity)"},
		{"Skip the cooldown", "The cooldown has 1 s left"},
		{"How long is left?", "BTC, with 1s left"},
		{"Check again", "The order needs a stop"},
		{"Never mind", "abandoned"},
		{"Check again", "Rejected The intent has been abandoned"},
	} {
		shown = shown.say(step[0])
		assert.Contains(t, shown.lastReply(), step[1], step[0])
	}
	assert.Equal(t, 1, d.events("intent.captured"))
}

func TestAConversationIsOneMembersInOneBookAndKeepsItsNewestTurns(t *testing.T) {
	d := newPauseDesk(t)
	b := d.owner()
	b.get(d.home+"/settings/books/new").send("/books/new", "name", "fx", "currency", "EUR").mustBeOK()
	shown := b.get(d.home + "/pause?book=fx").say("Buy €5000 of gold")
	assert.Contains(t, shown.lastReply(), "EUR")
	assert.Contains(t, b.get(d.home+"/pause").text(), "No messages yet")
	assert.Contains(t, d.guest(op.Trader).get(d.home+"/pause?book=fx").text(), "No messages yet")
	assert.Contains(t, b.get(d.home+"/inbox").follow("fx").text(), "XAUUSD")

	for range 30 {
		shown = shown.say("help")
	}
	assert.Len(t, find(shown.root, "article"), 30)
	assert.NotContains(t, shown.text(), "€5000")
	assert.Contains(t, shown.send("/pause/clear").text(), "No messages yet")
	assert.Contains(t, b.get(d.home+"/inbox?book=fx").text(), "Cooling", "clearing ends no cooldown")
}

func TestABadMessageIsRefusedAndAFailedCallIsShown(t *testing.T) {
	d := newPauseDesk(t)
	shown := d.owner().get(d.home + "/pause")
	assert.Equal(t, "Message is required", shown.say("  ").problemAt("message"))
	assert.Contains(t, shown.say(strings.Repeat("é", 501)).problemAt("message"), "at most 500 characters")
	assert.Contains(t, shown.say("a\x00b").problemAt("message"), "NUL")

	action, values := shown.within("composer").form("/pause")
	failed := shown.browser.do(http.MethodPost, action, with(values, "message", "Confirm", "intent_id", "intent_gone"))
	assert.Contains(t, failed.lastReply(), `Failed This book has no intent "intent_gone"`)
	assert.Contains(t, failed.text(), `"isError": true`)
}

func TestAnAuditorReadsThePausesPagesAndChangesNothing(t *testing.T) {
	d := newPauseDesk(t)
	intent := d.holdForAnAgent("")
	auditor, before := d.guest(op.Auditor), 0
	for _, address := range []string{"/pause", "/inbox", "/inbox/view?intent_id=" + intent, "/policy", "/paper"} {
		assert.Len(t, find(auditor.get(d.home+address).mustBeOK().root, "form"), 2, "%s offers only to search and to sign out", address)
		before = len(d.Chain())
	}
	_, signOut := auditor.get(d.home + "/pause").form("/logout")
	for _, address := range []string{"/pause", "/inbox/preflight", "/inbox/cooldown", "/inbox/confirm", "/inbox/abandon", "/policy"} {
		values := url.Values{"_csrf": signOut["_csrf"], "message": {rashOrder}}
		assert.Equal(t, http.StatusForbidden, auditor.do(http.MethodPost, d.home+address+"?intent_id="+intent, values).status, address)
	}
	assert.Len(t, d.Chain(), before)
}

func TestMarkupInAMessageOrAnAgentsReasoningShowsAsText(t *testing.T) {
	d := newPauseDesk(t)
	const markup = `"></pre><blink>x</blink>`
	b, intent := d.owner(), d.holdForAnAgent(markup)
	for name, shown := range map[string]page{
		"pause":  b.get(d.home + "/pause").say("Buy " + markup),
		"inbox":  b.get(d.home + "/inbox"),
		"intent": b.get(d.home + "/inbox/view?intent_id=" + intent),
		"policy": b.get(d.home+"/policy").send("/policy", "max_symbol_pct", "20", "reason", markup),
	} {
		assert.Contains(t, shown.mustBeOK().text(), markup, name)
		assert.Empty(t, find(shown.root, "blink"), name)
	}
}
