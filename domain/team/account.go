package team

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// sessionLifetime asks a person for the password about twice a month.
const sessionLifetime = 14 * 24 * time.Hour

// User is a person's account, which lies outside every team.
type User struct {
	ID           string
	Email        string
	PasswordHash string
	CreatedAt    time.Time
}

// Session is one sign-in.
type Session struct {
	ID        string
	UserID    string
	CreatedAt time.Time
	ExpiresAt time.Time
}

// Membership is a person's place in one team.
type Membership struct {
	Team     Team
	MemberID string
	Role     op.Role
	// DeleteAfter is set while the team is to be deleted.
	DeleteAfter *time.Time
}

func (m Membership) admit(actor *op.Actor) {
	actor.TeamID, actor.TeamSlug, actor.MemberID, actor.Role = m.Team.ID, m.Team.Slug, m.MemberID, m.Role
}

// AccountStore is the directory. Its finders fail with NotFound, and its adders with Conflict.
type AccountStore interface {
	EmailStore
	FactorStore
	ResetStore

	UserByEmail(ctx context.Context, email string) (User, error)
	UserByID(ctx context.Context, id string) (User, error)
	// LockUser holds off other changes to the ways into an account until the commit.
	LockUser(ctx context.Context, id string) (User, error)
	AddUser(ctx context.Context, user User) error
	SetPassword(ctx context.Context, userID, hash string) error
	// RemoveUserIfUnknown removes an account unless a team has it as a member, past or present,
	// and reports whether it is gone. It works in a team's transaction too.
	RemoveUserIfUnknown(ctx context.Context, id string) (bool, error)

	AddSession(ctx context.Context, session Session) error
	SessionByID(ctx context.Context, id string) (Session, error)
	CountSessions(ctx context.Context, userID string, now time.Time) (int, error)
	EndSession(ctx context.Context, id string) error
	// EndSessions ends all of a person's but the one named, if any is.
	EndSessions(ctx context.Context, userID, except string) error

	AddTeam(ctx context.Context, team Team) error
	// HasRealTeam reports whether any team but a demo exists, and holds that answer until the commit.
	HasRealTeam(ctx context.Context) (bool, error)
	Memberships(ctx context.Context, userID string) ([]Membership, error)
	// LastStays is the person's latest membership of each team, whether or not they have left.
	LastStays(ctx context.Context, userID string) ([]Membership, error)
}

// SignedIn is a new session.
type SignedIn struct {
	Team      string    `json:"team,omitempty" doc:"The team that the token names. It works in each of the person's teams."`
	Token     string    `json:"token" doc:"A person's token."`
	ExpiresAt time.Time `json:"expires_at"`
}

// SignIn opens a session.
var SignIn = op.Define[Credentials, SignedIn](op.Definition{
	Name: "sign_in", Title: "Sign in", Description: "Exchange an address, a password and any second factor's code for a person's token.",
	Audience: op.Anyone, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/sessions", Status: http.StatusCreated,
})

func (s *Service) signIn(ctx context.Context, call *op.Call, in Credentials) (SignedIn, error) {
	person, err := s.examine(ctx, call, in)
	if err != nil {
		return SignedIn{}, err
	}
	if !person.proven {
		return SignedIn{}, errWrongCredentials
	}
	signedIn, err := op.Answer(ctx, call, func(ctx context.Context) (SignedIn, error) {
		memberships, err := s.Accounts.Memberships(ctx, person.ID)
		if err != nil {
			return SignedIn{}, err
		}
		var first Team
		if len(memberships) > 0 {
			first = memberships[0].Team
		}
		return s.openSession(ctx, call, person, first)
	})
	if failure, ok := errors.AsType[*op.Error](err); ok && failure.Field == "otp" {
		return SignedIn{}, &op.Error{Code: op.Unauthenticated, Field: failure.Field, Message: failure.Message}
	}
	return signedIn, err
}

// openSession stores the account if it is new, and otherwise checks its second factor. It then creates a session
// and makes the person the call's actor.
func (s *Service) openSession(ctx context.Context, call *op.Call, person candidate, team Team) (SignedIn, error) {
	if person.isNew {
		if err := s.Accounts.AddUser(ctx, person.User); err != nil {
			return SignedIn{}, err
		}
	} else if err := s.settle(ctx, call, person); err != nil {
		return SignedIn{}, err
	}
	session := Session{ID: op.NewID("session"), UserID: person.ID, CreatedAt: call.Now, ExpiresAt: call.Now.Add(sessionLifetime)}
	if err := s.Accounts.AddSession(ctx, session); err != nil {
		return SignedIn{}, err
	}
	call.Actor.Kind, call.Actor.UserID, call.Actor.TokenID = op.Person, person.ID, session.ID
	token, err := s.sign(forPerson, session.ID, team, call.Now, session.ExpiresAt)
	return SignedIn{Team: team.Slug, Token: token, ExpiresAt: session.ExpiresAt}, err
}

// SignOut ends the caller's session.
var SignOut = op.Define[op.None, op.None](op.Definition{
	Name: "sign_out", Title: "Sign out", Description: "End the session of the token that makes this call.",
	Audience: op.SignedIn, Effect: op.Writes,
	Method: http.MethodDelete, Path: "/sessions/current", Status: http.StatusNoContent,
})

func (s *Service) signOut(ctx context.Context, call *op.Call, _ op.None) (op.None, error) {
	return op.None{}, s.Accounts.EndSession(ctx, call.Actor.TokenID)
}

// Account is a signed-in person.
type Account struct {
	Email         string        `json:"email"`
	Teams         []AccountTeam `json:"teams"`
	CanCreateTeam bool          `json:"can_create_team"`
}

// AccountTeam is one of a person's teams.
type AccountTeam struct {
	Team        string     `json:"team"`
	Role        op.Role    `json:"role"`
	Demo        bool       `json:"demo" doc:"The team's data is synthetic."`
	DeleteAfter *time.Time `json:"delete_after" doc:"When the team will be deleted, if an owner has asked for that."`
}

// GetAccount describes the caller.
var GetAccount = op.Define[op.None, Account](op.Definition{
	Name: "get_account", Title: "Get your account", Description: "Your address, and your role in each of your teams.",
	Audience: op.SignedIn,
	Method:   http.MethodGet, Path: "/account",
})

func (s *Service) getAccount(ctx context.Context, call *op.Call, _ op.None) (Account, error) {
	user, err := s.Accounts.UserByID(ctx, call.Actor.UserID)
	if err != nil {
		return Account{}, err
	}
	memberships, err := s.Accounts.Memberships(ctx, user.ID)
	account := Account{Email: user.Email, CanCreateTeam: s.mayCreateTeam(memberships)}
	for _, m := range memberships {
		account.Teams = append(account.Teams, AccountTeam{Team: m.Team.Slug, Role: m.Role, Demo: m.Team.Demo, DeleteAfter: m.DeleteAfter})
	}
	return account, err
}
