package alerts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/e2e/apptest"
	"github.com/ballast-desk/ballast/infra/smtp/smtptest"
)

// These tests set the environment, so none of them is parallel.

func TestAChannelOutlivesTheSecretThatEncryptedIt(t *testing.T) {
	const next, last = "the secret that comes next", "the secret that comes last"
	d := newSerialDesk(t)
	restart := func(secret, retired string) {
		t.Setenv("BALLAST_RETIRED_SECRET", retired)
		options := d.options()
		options.Secret = secret
		d.App = apptest.NewWith(t, options)
	}
	d.halt(1)
	restart(next, "a secret for tests only")
	d.Sweep(t, "rekey_channels")
	restart(next, "")
	d.only("halt.raised")

	// Without a rekey in between, the channel cannot be read, and says so.
	restart(last, next)
	restart(last, "")
	counts, err := d.Alerts.Rekey(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 1, counts.Unreadable)
	listing, err := alert.ListChannels.Call(t.Context(), d.Runner, d.tenant.Owner, op.None{})
	require.NoError(t, err)
	assert.True(t, listing.Channels[0].Failing)
}

func TestMailHasUsersTextOnlyInItsBody(t *testing.T) {
	d, relay := newSerialDesk(t), smtptest.New(t)
	t.Setenv("BALLAST_SMTP_URL", relay.URL)
	options := d.options()
	options.Settings.MailFrom = "ballast@example.com"
	options.Settings.AlertHosts = append(options.Settings.AlertHosts, "example.com")
	d.App = apptest.NewWith(t, options)
	_, refusal := d.send(d.tenant.Bearer, "POST channels", `{"kind": "email", "address": "stranger@example.org"}`)
	assert.Contains(t, refusal.Get("detail").Str, "since anyone may sign up")
	id := d.must("POST channels", `{"kind": "email", "address": "risk@example.com"}`).Get("id").Str
	d.must("POST halts", `{"scope": "team", "reason": "Stop\r\nBcc: other@example.com"}`)
	d.deliver(id)

	require.Len(t, relay.Messages(), 1)
	mail := relay.Messages()[0]
	assert.Equal(t, "risk@example.com", mail.To)
	assert.Equal(t, "Trading is halted (Ballast, "+d.tenant.Owner.TeamSlug+")", mail.Header.Get("Subject"))
	assert.Contains(t, mail.Text, "Trading is halted for the whole team: Stop Bcc: other@example.com.")
	assert.Contains(t, mail.Text, d.link("/risk"))
}
