package smtp_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/infra/smtp"
	"github.com/ballast-desk/ballast/infra/smtp/smtptest"
)

const sender = "Ballast <ballast@example.com>"

func send(t *testing.T, relayURL, text string) error {
	t.Helper()
	mailer, err := smtp.New(relayURL, sender)
	require.NoError(t, err)
	return mailer.Send(t.Context(), "ada@example.com", "A subject", text)
}

func TestALongLinkArrivesWhole(t *testing.T) {
	relay := smtptest.New(t)
	text := "https://ballast.example.com/reset?code=" + strings.Repeat("A", 80) + "\n.\nEnd\n"
	require.NoError(t, send(t, relay.URL, text))

	require.Len(t, relay.Messages(), 1)
	message := relay.Messages()[0]
	assert.Equal(t, "ada@example.com", message.To)
	assert.Equal(t, "A subject", message.Header.Get("Subject"))
	assert.Contains(t, message.Header.Get("From"), "<ballast@example.com>")
	assert.Equal(t, text, message.Text)
}

func TestARefusalGivesItsReasonButNotTheRecipientOrThePassword(t *testing.T) {
	relay := smtptest.New(t)
	err := send(t, strings.Replace(relay.URL, "relay-password", "mistyped", 1), "Text")
	require.ErrorContains(t, err, "535")
	assert.NotContains(t, err.Error(), "mistyped")

	relay.Refusing.Store(true)
	err = send(t, relay.URL, "Text")
	require.ErrorContains(t, err, "try again later")
	assert.NotContains(t, err.Error(), "ada@")
}

func TestSMTPSNeverFallsBackToPlainText(t *testing.T) {
	relay := smtptest.New(t)
	assert.ErrorContains(t, send(t, strings.Replace(relay.URL, "smtp:", "smtps:", 1), "Text"), "tls")
	assert.Empty(t, relay.Messages())
}

func TestBadSettingsAreRefusedWithoutQuotingThePassword(t *testing.T) {
	for _, url := range []string{"relay.test:587", "http://u:hunter2@relay.test", "smtp://u:hunter2@", "smtp://u:hunter2@relay.test:99999", "smtp://relay.test?tls=off"} {
		_, err := smtp.New(url, sender)
		require.ErrorContains(t, err, "must be smtp://", url)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	_, err := smtp.New("smtp://relay.test", "Ballast")
	assert.ErrorContains(t, err, "the sender must be an address")
}
