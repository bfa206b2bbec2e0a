package accounts

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/e2e"
	"github.com/ballast-desk/ballast/e2e/harness"
	"github.com/ballast-desk/ballast/infra/smtp/smtptest"
)

var resetLink = regexp.MustCompile(`http\S+/reset\?code=(\w+)`)

func codeAt(t *testing.T, secret string, at time.Time) string {
	t.Helper()
	code, err := totp.GenerateCode(secret, at)
	require.NoError(t, err)
	return code
}

// turnTOTPOn spends the present code, so the next sign-in needs the following period's.
func turnTOTPOn(t *testing.T, person harness.Person) (secret string) {
	t.Helper()
	secret = e2e.REST[team.TOTPSetup](t, person.Client, http.MethodPost, "/api/v1/account/totp", team.Proof{Password: person.Password}).Secret
	e2e.REST[team.RecoveryCodes](t, person.Client, http.MethodPost, "/api/v1/account/totp/confirm", team.ConfirmTOTPInput{OTP: codeAt(t, secret, time.Now())})
	return secret
}

func serveWithMail(t *testing.T, options harness.Options) (*harness.Server, *smtptest.Relay) {
	t.Helper()
	relay := smtptest.New(t)
	options.Env = append(options.Env, "BALLAST_SMTP_URL="+relay.URL, "BALLAST_MAIL_FROM=Ballast <ballast@example.com>")
	return e2e.Serve(t, options), relay
}

func awaitMail(t *testing.T, relay *smtptest.Relay) smtptest.Message {
	t.Helper()
	require.Eventually(t, func() bool { return len(relay.Messages()) > 0 }, time.Minute, 50*time.Millisecond)
	return relay.Messages()[0]
}

func TestAPasswordIsResetByMailAndALostSecondFactorByTheOperator(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "data")
	server, relay := serveWithMail(t, harness.Options{DataDir: dataDir})
	owner, anyone := e2e.NewTeam(t, server), harness.Client{URL: server.URL}
	turnTOTPOn(t, owner)
	reset := func(text, password string) team.Credentials {
		found := resetLink.FindStringSubmatch(text)
		require.NotNil(t, found, text)
		assert.Contains(t, found[0], server.URL)
		e2e.REST[harness.None](t, anyone, http.MethodPost, "/api/v1/password-resets/complete", team.ResetPasswordInput{ResetCode: team.ResetCode{Code: found[1]}, NewPassword: password})
		assert.NotContains(t, server.Log(), found[1])
		return team.Credentials{Email: owner.Email, Password: password}
	}

	for _, email := range []string{"nobody@example.com", owner.Email} {
		reply, err := anyone.HTTP().Post(server.URL+"/api/v1/password-resets", "application/json", strings.NewReader(`{"email":"`+email+`"}`))
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		assert.Equal(t, http.StatusAccepted, reply.StatusCode)
	}
	mailed := reset(awaitMail(t, relay).Text, "the second password")
	assert.Equal(t, http.StatusUnauthorized, e2e.Refusal(t, owner.Client, http.MethodGet, "/api/v1/account", nil).Status)
	assert.Equal(t, "otp", e2e.Refusal(t, anyone, http.MethodPost, "/api/v1/sessions", mailed).Field)

	sh := e2e.Shell{T: t, Folder: t.TempDir(), Env: []string{"BALLAST_DATA_DIR=" + dataDir, "BALLAST_OFFLINE=true", "BALLAST_PUBLIC_URL=" + server.URL}}
	assert.Contains(t, sh.Exits(2, "reset-link", "nobody@example.com"), "no account has the address")
	e2e.REST[team.SignedIn](t, anyone, http.MethodPost, "/api/v1/sessions", reset(sh.Exits(0, "reset-link", owner.Email, "--clear-second-factor"), "the third password"))
	assert.Len(t, relay.Messages(), 1)
}

func TestBehindATrustedProxyEachClientHasItsOwnAllowance(t *testing.T) {
	for flag, want := range map[string]int{"--trusted-proxies=127.0.0.1/32": http.StatusUnauthorized, "--trusted-proxies=192.0.2.0/24": http.StatusTooManyRequests} {
		server := e2e.Serve(t, harness.Options{Flags: []string{flag, "--rate-limit", "10"}})
		mistype := func(client string) int {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.URL+"/api/v1/sessions", strings.NewReader(`{"email":"a@example.com","password":"a slip"}`))
			require.NoError(t, err)
			request.Header.Set("X-Forwarded-For", client)
			reply, err := http.DefaultClient.Do(request)
			require.NoError(t, err)
			require.NoError(t, reply.Body.Close())
			return reply.StatusCode
		}
		for attempt := 0; mistype("198.51.100.1") != http.StatusTooManyRequests; attempt++ {
			require.Less(t, attempt, 15)
		}
		assert.Equal(t, want, mistype("198.51.100.2"), flag)
	}
}
