package team

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// firstOwnerLifetime is short, since the link sits in a log. A restart prints a new one.
const firstOwnerLifetime = 24 * time.Hour

var namePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9_-]*[a-z0-9])?$`)

// cleanName checks a team's or book's name, which goes into addresses.
func cleanName(field, given string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(given))
	if !namePattern.MatchString(name) {
		return "", op.Invalid(field, "must be letters a to z and digits, with - or _ between them, such as macro-desk; got %q", given)
	}
	return name, nil
}

// SignUpInput makes a team and its owner.
type SignUpInput struct {
	Team string `json:"team" maxLength:"40" doc:"The team's name, as it will stand in addresses."`
	Credentials
	Code string `json:"code,omitempty" maxLength:"1000" doc:"The code in the first owner's link, when sign-up is by invitation."`
	// Demo can be set only from inside the server.
	Demo bool `json:"-"`
}

// SignUp makes a team, and an account if the address has none.
var SignUp = op.Define[SignUpInput, SignedIn](op.Definition{
	Name: "sign_up", Title: "Sign up", Description: "Make a team with the book main, become its owner, and get a person's token.",
	Audience: op.Anyone, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/signup", Status: http.StatusCreated,
})

var errSignupClosed = op.Errorf(op.Forbidden, "sign-up on this server is by invitation: ask a team's owner or admin for a link")

func (s *Service) signUp(ctx context.Context, call *op.Call, in SignUpInput) (SignedIn, error) {
	asFirstOwner := !s.config.OpenSignup && !in.Demo
	if asFirstOwner {
		if claimed, err := s.verify(in.Code, call.Now); err != nil || claimed.Purpose != forFirstOwner {
			return SignedIn{}, errSignupClosed
		}
		// Check this before the credentials, so that a used link cannot reveal whether an address has an account.
		if err := call.Transact(ctx, s.checkNoOwnerYet); err != nil {
			return SignedIn{}, err
		}
	}
	team, err := newTeam(in.Team, call.Now)
	if err != nil {
		return SignedIn{}, err
	}
	team.Demo = in.Demo
	owner, err := s.examineJoiner(ctx, call, in.Credentials)
	if err != nil {
		return SignedIn{}, err
	}

	Membership{Team: team, MemberID: op.NewID("member"), Role: op.Owner}.admit(&call.Actor)
	return op.Answer(ctx, call, func(ctx context.Context) (SignedIn, error) {
		if asFirstOwner {
			if err := s.checkNoOwnerYet(ctx); err != nil {
				return SignedIn{}, err
			}
		}
		signedIn, err := s.openSession(ctx, call, owner, team)
		if err != nil {
			return SignedIn{}, err
		}
		return signedIn, s.found(ctx, call, team)
	})
}

func (s *Service) checkNoOwnerYet(ctx context.Context) error {
	taken, err := s.Accounts.HasRealTeam(ctx)
	if taken {
		return errSignupClosed
	}
	return err
}

// CreateTeamInput names a new team.
type CreateTeamInput struct {
	Team string `json:"team" maxLength:"40" doc:"The team's name, as it will stand in addresses."`
}

// CreateTeam gives a signed-in person another team.
var CreateTeam = op.Define[CreateTeamInput, AccountTeam](op.Definition{
	Name: "create_team", Title: "Create a team", Description: "Make another team and own it. Where sign-up is by invitation, only a team's owner may.",
	Audience: op.SignedIn, Effect: op.Writes, Staged: true,
	Method: http.MethodPost, Path: "/teams", Status: http.StatusCreated,
})

func (s *Service) createTeam(ctx context.Context, call *op.Call, in CreateTeamInput) (AccountTeam, error) {
	team, err := newTeam(in.Team, call.Now)
	if err != nil {
		return AccountTeam{}, err
	}
	Membership{Team: team, MemberID: op.NewID("member"), Role: op.Owner}.admit(&call.Actor)
	return op.Answer(ctx, call, func(ctx context.Context) (AccountTeam, error) {
		memberships, err := s.Accounts.Memberships(ctx, call.Actor.UserID)
		if err != nil {
			return AccountTeam{}, err
		}
		if !s.mayCreateTeam(memberships) {
			return AccountTeam{}, op.Errorf(op.Forbidden, "on this server only the owner of a team may make another")
		}
		return AccountTeam{Team: team.Slug, Role: op.Owner}, s.found(ctx, call, team)
	})
}

func (s *Service) mayCreateTeam(memberships []Membership) bool {
	return s.config.OpenSignup || slices.ContainsFunc(memberships, func(m Membership) bool { return m.Role == op.Owner && !m.Team.Demo })
}

func newTeam(name string, now time.Time) (Team, error) {
	slug, err := cleanName("team", name)
	return Team{ID: op.NewID("team"), Slug: slug, CreatedAt: now}, err
}

// found stores a team, with the caller as its owner, and its first book.
func (s *Service) found(ctx context.Context, call *op.Call, team Team) error {
	if err := s.Accounts.AddTeam(ctx, team); err != nil {
		return err
	}
	call.Record(teamCreated(team))
	if err := s.addCaller(ctx, call, nil); err != nil {
		return err
	}
	return s.addBook(ctx, call, defaultBook(op.DefaultBook, call.Now))
}

// FirstOwnerLink returns the address at which the first team can be made while
// sign-up is by invitation, or "" if none is needed. It stops working once used.
func (s *Service) FirstOwnerLink(ctx context.Context) (string, error) {
	if s.config.OpenSignup {
		return "", nil
	}
	var taken bool
	err := s.inDirectory(ctx, func(ctx context.Context) (err error) {
		taken, err = s.Accounts.HasRealTeam(ctx)
		return err
	})
	if err != nil || taken {
		return "", err
	}
	now := s.Clock.Now()
	code, err := s.sign(forFirstOwner, "", Team{}, now, now.Add(firstOwnerLifetime))
	return s.config.PublicURL + "/signup?code=" + code, err
}
