package pgtest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger/stream"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
	"github.com/ballast-desk/ballast/domain/vault"
	"github.com/ballast-desk/ballast/infra/postgres"
	"github.com/ballast-desk/ballast/infra/postgres/auditstore"
	"github.com/ballast-desk/ballast/infra/postgres/ledgerstore"
	"github.com/ballast-desk/ballast/infra/postgres/teamstore"
)

// Password is every test account's password.
const Password = "a test password"

// Replica is one server's worth of wiring on the package's database: a Runner
// with the team operations, to which a test adds those of its own feature.
type Replica struct {
	Runner *op.Runner
	Teams  *team.Service
	Stream *stream.Stream
	// Clock is the real time until SetTime stops it.
	Clock op.Clock

	stoppedAt atomic.Pointer[time.Time]
}

// NewReplica wires a replica. Each option may change the team service's settings.
func NewReplica(t testing.TB, options ...func(*team.Config, *team.Ports)) *Replica {
	t.Helper()
	key := []byte("a key of 32 bytes for tests only")
	answers, err := postgres.NewAnswers(key)
	require.NoError(t, err)
	factors, err := vault.New(key)
	require.NoError(t, err)

	r := &Replica{Stream: stream.New(DB(), ledgerstore.Store{})}
	r.Stream.StoreFoldsIn(ledgerstore.Store{}, "test")
	r.Clock = func() time.Time {
		if stopped := r.stoppedAt.Load(); stopped != nil {
			return *stopped
		}
		return time.Now()
	}
	r.Runner = op.NewRunner(op.Ports{
		Transactor: DB(), Books: teamstore.Books{}, Chain: audit.Chain{Store: auditstore.Chain{}}, Answers: answers,
		Clock: r.Clock, Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError})),
	})
	config := team.Config{PublicURL: "http://ballast.test", SigningKey: key, Vault: factors, OpenSignup: true}
	ports := team.Ports{
		Transactor: DB(), Clock: r.Clock,
		Accounts: teamstore.Accounts{}, Members: teamstore.Members{}, Books: teamstore.Books{}, Tokens: teamstore.Tokens{},
	}
	for _, option := range options {
		option(&config, &ports)
	}
	r.Teams = team.NewService(config, ports)
	r.Teams.Register(r.Runner)
	return r
}

// SetTime stops the replica's clock at now.
func (r *Replica) SetTime(now time.Time) { r.stoppedAt.Store(&now) }

// Desk is a fresh team, made through the real operations.
type Desk struct {
	*Replica
	Owner op.Actor
	// OwnerToken is the owner's bearer token.
	OwnerToken string

	t testing.TB
}

// UniqueName returns a name that no other test uses, fit for a team.
func UniqueName() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// NewDesk signs a new team up.
func (r *Replica) NewDesk(t testing.TB) *Desk {
	t.Helper()
	slug := UniqueName()
	signedIn, err := team.SignUp.Call(t.Context(), r.Runner, op.Actor{}, team.SignUpInput{
		Team: slug, Credentials: team.Credentials{Email: slug + "@example.com", Password: Password},
	})
	require.NoError(t, err)
	owner, err := r.Teams.Authenticate(t.Context(), signedIn.Token, slug)
	require.NoError(t, err)
	return &Desk{Replica: r, Owner: owner, OwnerToken: signedIn.Token, t: t}
}

// Token issues a token as the owner, and returns its bearer string.
func (d *Desk) Token(in team.CreateTokenInput) string {
	d.t.Helper()
	in.Name = "test agent"
	issued, err := team.CreateToken.Call(d.t.Context(), d.Runner, d.Owner, in)
	require.NoError(d.t, err)
	return issued.Token
}

// Agent issues a token as the owner, and returns its actor.
func (d *Desk) Agent(in team.CreateTokenInput) op.Actor {
	d.t.Helper()
	return d.Actor(d.Token(in))
}

// Actor authenticates a bearer token in the team.
func (d *Desk) Actor(bearer string) op.Actor {
	d.t.Helper()
	actor, err := d.Teams.Authenticate(d.t.Context(), bearer, d.Owner.TeamSlug)
	require.NoError(d.t, err)
	return actor
}

// Member invites a new person with the role, and returns their actor.
func (d *Desk) Member(role op.Role) op.Actor {
	d.t.Helper()
	invitation, err := team.CreateInvitation.Call(d.t.Context(), d.Runner, d.Owner, team.CreateInvitationInput{Role: role})
	require.NoError(d.t, err)
	signedIn, err := team.AcceptInvitation.Call(d.t.Context(), d.Runner, op.Actor{}, team.AcceptInvitationInput{
		InvitationCode: team.InvitationCode{Code: invitation.Code},
		Credentials:    team.Credentials{Email: UniqueName() + "@example.com", Password: Password},
	})
	require.NoError(d.t, err)
	return d.Actor(signedIn.Token)
}

// InTeam runs body in a transaction of the team, as a store needs.
func (d *Desk) InTeam(body func(context.Context) error) error {
	return DB().Transact(d.t.Context(), op.Access{TeamID: d.Owner.TeamID}, body)
}

// Chain returns the team's whole chain, read as a superuser.
func (d *Desk) Chain() []audit.Link {
	d.t.Helper()
	rows, err := DB().Pool().QueryContext(d.t.Context(), `
		SELECT seq, type, book_id, subject_id, chained_at, body, content_hash, prev_hash, data_hash
		FROM events WHERE team_id = $1 ORDER BY seq`, d.Owner.TeamID)
	require.NoError(d.t, err)
	defer rows.Close()
	var links []audit.Link
	for rows.Next() {
		var l audit.Link
		require.NoError(d.t, rows.Scan(&l.Seq, &l.Type, &l.BookID, &l.SubjectID, &l.ChainedAt, &l.Body, &l.ContentHash, &l.PrevHash, &l.DataHash))
		links = append(links, l)
	}
	require.NoError(d.t, rows.Err())
	return links
}
