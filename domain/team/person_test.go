package team_test

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/postgres/pgtest"
)

// person is a team's owner on a replica whose clock moves only when told to.
type person struct {
	*pgtest.Desk
	t     *testing.T
	email string
	now   time.Time
	// secret and recoveryCodes are set by turnTOTPOn.
	secret        string
	recoveryCodes []string
}

var rightPassword = team.Proof{Password: pgtest.Password}

// withVault takes a letter for each key, the current one first.
func withVault(t *testing.T, letters ...string) func(*team.Config, *team.Ports) {
	var keys [][]byte
	for _, letter := range letters {
		keys = append(keys, []byte(strings.Repeat(letter, 32)))
	}
	sealed, err := vault.New(keys[0], keys[1:]...)
	require.NoError(t, err)
	return func(c *team.Config, _ *team.Ports) { c.Vault = sealed }
}

func newPerson(t *testing.T, options ...func(*team.Config, *team.Ports)) *person {
	t.Helper()
	replica := pgtest.NewReplica(t, append(options, withVault(t, "a"))...)
	// The schema refuses a deletion that is near by the database's clock, so this one runs ahead of it.
	now := time.Date(2126, 3, 10, 14, 30, 0, 0, time.UTC)
	replica.SetTime(now)
	desk := replica.NewDesk(t)
	return &person{Desk: desk, t: t, email: credentialsOf(desk).Email, now: now}
}

func (p *person) wait(d time.Duration) {
	p.now = p.now.Add(d)
	p.SetTime(p.now)
}

func do[In, Out any](p *person, actor op.Actor, operation *op.Operation[In, Out], in In) (Out, error) {
	return operation.Call(p.t.Context(), p.Runner, actor, in)
}

func must[In, Out any](p *person, actor op.Actor, operation *op.Operation[In, Out], in In) Out {
	p.t.Helper()
	out, err := do(p, actor, operation, in)
	require.NoError(p.t, err)
	return out
}

func (p *person) signIn(password, otp string) (team.SignedIn, error) {
	return do(p, anonymous, team.SignIn, team.Credentials{Email: p.email, Password: password, OTP: otp})
}

func (p *person) anotherSession() string {
	p.t.Helper()
	return must(p, anonymous, team.SignIn, credentialsOf(p.Desk)).Token
}

func (p *person) works(bearer string) bool {
	p.t.Helper()
	code := codeOf(p.Teams.Authenticate(p.t.Context(), bearer, ""))
	require.Contains(p.t, []op.Code{"", op.Unauthenticated}, code)
	return code == ""
}

// turnTOTPOn leaves the clock two periods on, where no code is spent.
func (p *person) turnTOTPOn() {
	p.t.Helper()
	p.secret = must(p, p.Owner, team.StartTOTP, rightPassword).Secret
	p.recoveryCodes = must(p, p.Owner, team.ConfirmTOTP, team.ConfirmTOTPInput{OTP: p.code(0)}).Codes
	p.wait(time.Minute)
}

// code is RFC 6238 written out, for a clock that is ahead by so much.
func (p *person) code(ahead time.Duration) string {
	key, err := base32.StdEncoding.DecodeString(p.secret)
	require.NoError(p.t, err)
	mac := hmac.New(sha1.New, key)
	mac.Write(binary.BigEndian.AppendUint64(nil, uint64(p.now.Add(ahead).Unix()/30)))
	sum := mac.Sum(nil)
	return fmt.Sprintf("%06d", binary.BigEndian.Uint32(sum[sum[19]&0xf:])&0x7fffffff%1_000_000)
}

// wrongCode is none of those that would be accepted now.
func (p *person) wrongCode() string {
	accepted := p.code(-30*time.Second) + " " + p.code(0) + " " + p.code(30*time.Second)
	for n := 0; ; n++ {
		if code := fmt.Sprintf("%06d", n); !strings.Contains(accepted, code) {
			return code
		}
	}
}

// tablesHolding names the tables in which any row holds the text, as text or as bytes.
func tablesHolding(t *testing.T, text string) (tables []string) {
	t.Helper()
	for table, rows := range (pgtest.Database{Superuser: pgtest.DB()}).Contents(t) {
		if all := strings.Join(rows, "\n"); strings.Contains(all, text) || strings.Contains(all, fmt.Sprintf("%x", text)) {
			tables = append(tables, table)
		}
	}
	return tables
}
