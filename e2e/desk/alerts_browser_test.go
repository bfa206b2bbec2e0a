package desk

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
)

func TestAChannelThatKeepsFailingNeedsAPerson(t *testing.T) {
	b := e2e.NewTab(t)
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	server := e2e.Serve(t, harness.Options{Flags: []string{"--alert-hosts", "127.0.0.1"}})
	owner := e2e.NewTeam(t, server)
	home := owner.URL + "/t/" + owner.Team
	b.SignIn(owner)
	b.Open(home + "/alerts/new?kind=telegram")
	b.Inspect("alerts-new")
	b.Fill("url", receiver.URL+"/bot1:private-token/sendMessage?chat_id=1")
	b.Press("Add channel")

	e2e.REST[harness.None](t, owner.Client, http.MethodPost, "halts", halt.RaiseInput{Scope: halt.Team, Reason: "The prices are stale."})
	var channel alert.View
	require.Eventually(t, func() bool {
		channel = e2e.REST[alert.Listing](t, owner.Client, http.MethodGet, "channels", nil).Channels[0]
		return channel.Failing
	}, time.Minute, 100*time.Millisecond)
	b.Open(home)
	assert.Contains(t, b.Text("//main"), "Alerts are not reaching Telegram")
	b.Open(home + "/alerts")
	b.Inspect("alerts")
	b.Open(home + "/alerts/view?channel_id=" + channel.ID)
	assert.Contains(t, b.Text("//main"), "Trading is halted for the whole team: The prices are stale.")
	b.Inspect("alerts-log")
	assert.NotContains(t, server.Log(), "private-token")
}
