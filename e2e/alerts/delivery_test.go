package alerts

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/jobs"
	"github.com/ballast-desk/ballast/testenv"
)

// haltIDs lists the halts that messages tell of, those of storms included.
func haltIDs(requests []request) (ids []string) {
	for _, r := range requests {
		for _, id := range append(r.get("data.halt_id").Array(), r.get("data.alerts.#.data.halt_id").Array()...) {
			ids = append(ids, id.Str)
		}
	}
	return ids
}

func TestAFailedMessageIsRepeatedUnchangedAndHoldsItsPlace(t *testing.T) {
	d := newDesk(t)
	d.hook.answer(http.StatusInternalServerError, "")
	halts := []string{d.halt(1), d.halt(2)}
	first := d.only("halt.raised")
	for _, wait := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		d.pass(wait - time.Millisecond)
		assert.Empty(t, d.news())
		d.pass(wait / 3)
		again := d.only("halt.raised")
		assert.Equal(t, []string{first.id(), first.body}, []string{again.id(), again.body})
	}
	assert.JSONEq(t, `[true, 2, "its host answered 500 Internal Server Error"]`, d.must("GET channels", "").Get("channels.0.[failing,waiting,last_error]").Raw)

	d.hook.answer(http.StatusTooManyRequests, "600")
	d.pass(time.Minute)
	d.only("halt.raised")
	d.hook.answer(http.StatusNoContent, "")
	d.pass(599 * time.Second)
	assert.Empty(t, d.news())
	d.pass(time.Second)
	assert.Equal(t, halts, haltIDs(d.news()))
	log := d.must("GET channels/"+d.channelID+"/deliveries", "")
	assert.JSONEq(t, `[false, ["sent", "sent"], [1, 6]]`, log.Get("[channel.failing,deliveries.#.status,deliveries.#.attempts]").Raw)

	d.pass(31 * 24 * time.Hour)
	d.Sweep(t, "drop_old_deliveries")
	assert.Empty(t, d.database.Column(t, `SELECT alert_id FROM channel_deliveries`))
}

func TestANewAddressGetsWhatWaits(t *testing.T) {
	d, moved := newDesk(t), newReceiver(t)
	d.hook.answer(http.StatusGone, "3600")
	id := d.halt(1)
	d.only("halt.raised")
	d.must("PATCH channels/"+d.channelID, `{"url": %q}`, moved.url)
	assert.Empty(t, d.news())
	assert.Equal(t, []string{id}, haltIDs(moved.all()))
}

func TestAStormBecomesOneMessageThatKeepsItsIDAndLosesNothing(t *testing.T) {
	d, chat := newDesk(t), newReceiver(t)
	chatID := d.must("POST channels", `{"kind": "ntfy", "url": %q}`, chat.url).Get("id").Str
	d.must("POST halts/"+d.halt(0)+"/lift", `{"reason": "Mended"}`)
	d.news()
	var halts []string
	for n := range 30 {
		halts = append(halts, d.halt(n+1))
	}
	d.hook.answer(http.StatusBadGateway, "")
	storm := d.only("alert.storm")
	assert.EqualValues(t, 30, storm.get("data.count").Int())

	d.deliver(chatID)
	require.Len(t, chat.all(), 1)
	assert.Equal(t, "32 alerts since 4 Mar 12:00 UTC. The last of each type:\nA halt of the strategy s0 in every book is lifted: Mended.\n"+
		"Trading is halted for the strategy s30 in every book: Stop 30. (+30 earlier)\n"+d.link("/alerts/view?channel_id="+chatID), chat.all()[0].body)

	d.hook.answer(http.StatusOK, "")
	halts = append(halts, d.halt(31))
	d.pass(2 * time.Second)
	got := d.news()
	assert.Equal(t, []string{storm.id(), storm.body}, []string{got[0].id(), got[0].body})
	assert.Equal(t, halts, haltIDs(got))
}

func TestASteadyStreamIsHeldToTheChannelsPace(t *testing.T) {
	d, chat := newDesk(t), newReceiver(t)
	chatID := d.must("POST channels", `{"kind": "ntfy", "url": %q}`, chat.url).Get("id").Str
	for n := range 12 {
		d.halt(n)
		d.deliver(chatID)
	}
	assert.Len(t, chat.all(), 5)
	status, _ := d.send(d.tenant.Bearer, "POST channels/"+chatID+"/test", "")
	assert.Equal(t, http.StatusTooManyRequests, status)
	d.pass(15 * time.Second)
	d.deliver(chatID)
	require.Len(t, chat.all(), 6)
	assert.Contains(t, chat.all()[5].body, "7 alerts")
}

// To the database, a replica that hangs in an attempt is one that was killed.
func TestAnotherReplicaTakesOverWhenALeaseEnds(t *testing.T) {
	d := newDesk(t)
	arrived, release, ended := make(chan bool), make(chan bool), make(chan error)
	d.hook.handler.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		d.hook.handler.Store(nil)
		arrived <- true
		<-release
		w.WriteHeader(http.StatusInternalServerError)
	})))
	halts := []string{d.halt(1), d.halt(2)}
	d.Sweep(t, "watch_alerts")
	hung := d.replica()
	go func() { ended <- hung.Alerts.Deliver(t.Context(), d.tenant.Owner.TeamID, d.channelID) }()
	<-arrived
	first := d.only("halt.raised")

	d.pass(15 * time.Second)
	got := d.news()
	close(release)
	require.NoError(t, <-ended)
	assert.Equal(t, halts, haltIDs(got))
	assert.Equal(t, first.id(), got[0].id())
	assert.JSONEq(t, `[0]`, d.must("GET channels", "").Get("channels.0.[waiting,last_error]").Raw, "the late failure counts for nothing")
}

func TestTwoReplicasDeliverEachAlertOnceInOrderPastAChannelThatHangs(t *testing.T) {
	d, dead := newDesk(t), newReceiver(t)
	dead.handler.Store(new(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })))
	d.must("POST channels", `{"kind": "webhook", "url": %q}`, dead.url)
	for _, replica := range []apptest.App{d.App, d.replica()} {
		queue, err := jobs.Start(t.Context(), d.database.Pool(), slog.New(slog.DiscardHandler), replica.Sweeps, replica.Tasks...)
		require.NoError(t, err)
		defer func() { assert.NoError(t, queue.Stop(t.Context())) }()
	}
	var halts []string
	for n := range 12 {
		halts = append(halts, d.halt(n))
		if n%4 == 3 {
			require.Eventually(t, func() bool { return len(haltIDs(d.hook.all())) > n }, time.Minute, 20*time.Millisecond)
		}
	}
	assert.Equal(t, halts, haltIDs(d.hook.all()))
	assert.LessOrEqual(t, len(dead.all()), 1)
}

func TestTheNodeLibraryVerifiesASignatureAndRefusesAChangedBody(t *testing.T) {
	modules := testenv.NodeModules.Require(t)
	d := newDesk(t)
	d.must("POST halts", `{"scope": "team", "reason": "Zürich <b>& 📉"}`)
	got := d.only("halt.raised")

	// Node looks for a module beside the script that imports it.
	dir := t.TempDir()
	script, err := os.ReadFile("../clients/webhook.mjs")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "webhook.mjs"), script, 0o600))
	require.NoError(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	verify := func(body string) (string, error) {
		headers := map[string]string{}
		for name := range got.header {
			headers[strings.ToLower(name)] = got.header.Get(name)
		}
		input, err := json.Marshal(map[string]any{"secret": d.secret, "headers": headers, "body": body})
		require.NoError(t, err)
		node := exec.CommandContext(t.Context(), "node", filepath.Join(dir, "webhook.mjs"))
		node.Stdin = bytes.NewReader(input)
		output, err := node.CombinedOutput()
		return string(output), err
	}
	payload, err := verify(got.body)
	require.NoError(t, err, payload)
	assert.JSONEq(t, got.body, payload)
	refusal, err := verify(strings.Replace(got.body, "raised", "lifted", 1))
	require.Error(t, err)
	assert.Contains(t, refusal, "No matching signature")
}

func TestAnAddressAndASecretAreStoredNowhereInTheClear(t *testing.T) {
	d := newDesk(t)
	d.hook.answer(http.StatusNotFound, "")
	d.halt(1)
	d.news()
	assert.False(t, d.must("POST channels/"+d.channelID+"/test", "").Get("delivered").Bool())
	everything := fmt.Sprint(d.database.Contents(t), d.must("GET channels/"+d.channelID+"/deliveries", ""))
	require.Contains(t, everything, hex.EncodeToString([]byte("channel.created")), "events' bodies are among what is searched")
	for _, secret := range []string{"private-path", strings.TrimPrefix(d.secret, "whsec_")} {
		assert.NotContains(t, everything, secret)
		assert.NotContains(t, everything, hex.EncodeToString([]byte(secret)))
	}
}
