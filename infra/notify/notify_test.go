package notify

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/infra/dialguard"
)

const link = "https://ballast.test/t/desk/orders/view?decision_id=a_b&book=x"

var loopback = Sender{Hosts: []string{"127.0.0.1"}, Offline: true}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// capture sends text to a service's stand-in.
func capture(t *testing.T, kind alert.Kind, text string) (request *http.Request, body string) {
	requests := make(chan func(), 1)
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		content, _ := io.ReadAll(r.Body)
		requests <- func() { request, body = r, string(content) }
	})
	to := alert.Target{Address: strings.Replace(address, "//", "//me:word@", 1) + "/bot1:a/sendMessage?chat_id=-100"}
	require.NoError(t, loopback.Send(t.Context(), kind, to, alert.Message{Title: "A test", Text: text, URL: link}))
	(<-requests)()
	return request, body
}

func TestUsersTextStaysTextInEachService(t *testing.T) {
	const text = "📉 <!channel> @everyone *a* [b](https://c.example) &"

	_, body := capture(t, alert.Slack, text)
	const escaped = "📉 &lt;!channel&gt; @everyone *a* [b](https://c.example) &amp;"
	assert.JSONEq(t, `{"text": "`+escaped+`", "mrkdwn": false, "unfurl_links": false, "unfurl_media": false, "blocks": [
		{"type": "section", "text": {"type": "plain_text", "text": "`+escaped+`", "emoji": false}},
		{"type": "section", "text": {"type": "mrkdwn", "text": "<https://ballast.test/t/desk/orders/view?decision_id=a_b&amp;book=x|Open in Ballast>"}}]}`, body)

	request, body := capture(t, alert.Discord, text)
	assert.Equal(t, `📉 \<!channel\> \@everyone \*a\* \[b\](https\:\/\/c.example) &`+"\n<"+link+">", gjson.Get(body, "content").Str)
	assert.JSONEq(t, `[{"parse": []}, 4]`, gjson.Get(body, "[allowed_mentions,flags]").Raw)
	assert.Equal(t, "true", request.URL.Query().Get("wait"))

	// Telegram counts in UTF-16, where the first character is two.
	_, body = capture(t, alert.Telegram, text)
	assert.JSONEq(t, `{"chat_id": "-100", "text": "`+text+`\n`+link+`", "entities": [{"type": "code", "offset": 0, "length": 52}],
		"link_preview_options": {"is_disabled": true}}`, body)

	request, body = capture(t, alert.Ntfy, text)
	assert.Equal(t, text+"\n"+link, body)
	assert.Equal(t, []string{"A test", link, "Basic bWU6d29yZA=="}, []string{request.Header.Get("Title"), request.Header.Get("Click"), request.Header.Get("Authorization")})
}

func TestALongTextIsCutToEachServicesLimitAndKeepsItsLink(t *testing.T) {
	for kind, want := range map[alert.Kind]struct {
		field string
		limit int
	}{alert.Slack: {"blocks.0.text.text", 3000}, alert.Discord: {"content", 2000}, alert.Telegram: {"text", 4096}, alert.Ntfy: {"", 4096}} {
		_, body := capture(t, kind, strings.Repeat("<é📉", 3000))
		text := body
		if want.field != "" {
			text = gjson.Get(body, want.field).Str
		}
		assert.True(t, len(text) <= want.limit && len(text) > want.limit-10 && utf8.ValidString(text), "%s has %d bytes", kind, len(text))
		assert.Contains(t, body, "decision_id=a_b", kind)
	}
}

// Check only reads the address: nothing is resolved or dialled.
func TestOnlyAPublicOrANamedHostIsAccepted(t *testing.T) {
	sender := Sender{Hosts: []string{"ntfy.internal", "127.0.0.1:9000", "::1"}}
	for address := range strings.FieldsSeq(`https://hooks.example.com/a http://NTFY.internal:81/a http://127.0.0.1:9000/a http://[::1]:80/a`) {
		assert.NoError(t, sender.Check(alert.Webhook, address), address)
	}
	for address := range strings.FieldsSeq(`
		http://hooks.example.com/a https://127.0.0.1:9001/a https://127.0.0.1/a https://10.0.0.1/a https://[::ffff:127.0.0.1]/a https://LocalHost./a
		https://a.localhost/a http://ntfy.internal@10.0.0.1/a http://ntfy.internal.example.com/a file:///a https:///a hooks.example.com`) {
		assert.Error(t, sender.Check(alert.Webhook, address), address)
	}
	assert.ErrorContains(t, loopback.Check(alert.Webhook, "https://hooks.example.com/a"), "--offline")
}

// This skips Check, as a name that resolves to a private address does. The address is the test's own server.
func TestTheDialerRefusesAHostThatIsNeitherPublicNorNamed(t *testing.T) {
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	defer server.Close()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL, nil)
	require.NoError(t, err)

	assert.ErrorIs(t, Sender{}.post(request), dialguard.ErrNotPublic)
	assert.Zero(t, connections.Load())
	assert.EqualError(t, loopback.post(request), "its host answered 404 Not Found")
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	address := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	assert.ErrorContains(t, loopback.Send(t.Context(), alert.Slack, alert.Target{Address: address}, alert.Message{}), "redirects are not followed")
}

func TestEachServicesWayOfAskingForAWaitIsRead(t *testing.T) {
	for _, c := range []struct {
		header, body string
		seconds      float64
	}{
		{"30", "rate_limited", 30},
		{time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), "", 3600},
		{"", `{"retry_after": 64.57}`, 64.57},
		{"", `{"ok": false, "parameters": {"retry_after": 35}}`, 35},
		{"-5", "", 0}, {"NaN", "", 0}, {"soon", "", 0}, {"1e30", "", 1e9},
	} {
		wait := retryAfter(&http.Response{Header: http.Header{"Retry-After": {c.header}}, Body: io.NopCloser(strings.NewReader(c.body))})
		assert.InEpsilon(t, c.seconds+1, wait.Seconds()+1, 0.01, c)
	}
}
