package settings_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ballast-desk/ballast/console/consoletest"
	"github.com/ballast-desk/ballast/domain/op"
)

func TestAChannelIsAddedTestedChangedAndRemoved(t *testing.T) {
	d := consoletest.NewDesk(t)
	var broken atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if broken.Load() {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer receiver.Close()
	form := d.SignIn().Get(d.Home + "/alerts").Follow("Add a channel").Follow("Webhook")
	assert.Contains(t, form.Send("/alerts/new", "url", "nonsense").ProblemAt("url"), "https://")

	made := form.Send("/alerts/new", "url", receiver.URL+"/private-path", "name", "Pager")
	assert.Regexp(t, `^whsec_`, made.FirstCode())
	page := made.Follow("Done").Send("/alerts/test")
	assert.Contains(t, page.Text(), "The test was delivered.")
	broken.Store(true)
	page = page.Send("/alerts/test")
	assert.Contains(t, page.Text(), "not delivered: its host answered 404")

	page = page.Send("/alerts/view", "events", "halt.raised")
	assert.Contains(t, page.Text(), "Webhook at 127.0.0.1 · 1 type of alert")
	assert.NotContains(t, page.Text(), "private-path")
	theirs := d.Guest(op.Trader).Get(d.Home + "/alerts").Follow("Pager").Text()
	assert.Contains(t, theirs, "This is a test of the channel Pager.")
	assert.NotRegexp(t, `Send a test|127\.0\.0\.1`, theirs)

	assert.Contains(t, page.Send("/alerts/remove").Text(), "No channels yet")
}
