// Package team is the tenant and its people: accounts, members, invitations,
// books and agents' tokens, and the authentication of every call.
package team

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/vault"
)

// Team is a tenant.
type Team struct {
	ID string
	// Slug is the team's name, and its part of every address.
	Slug string
	// Demo marks a team whose data is synthetic.
	Demo      bool
	CreatedAt time.Time
}

// Config is what the operator decides.
type Config struct {
	// PublicURL is the server's address as clients see it, with no slash at the end.
	PublicURL string
	// SigningKey signs sessions, tokens and invitations.
	SigningKey []byte
	// RetiredKeys sign nothing, but what they signed still works.
	RetiredKeys [][]byte
	// Vault holds authenticators' secrets.
	Vault *vault.Vault
	// OpenSignup lets anyone make a team.
	OpenSignup bool
	// RateLimit is calls a second per token. The other limits scale from it; 0 turns them all off.
	RateLimit int
}

// Ports are the service's dependencies.
type Ports struct {
	Transactor op.Transactor
	Clock      op.Clock
	Accounts   AccountStore
	Members    MemberStore
	Books      BookStore
	Tokens     TokenStore
	Limiter    Limiter
	Ledger     Ledger
	// Mailer is nil if the server sends no mail, and then Queue may be too.
	Mailer Mailer
	Queue  Queue
}

// Ledger is what a book's settings bear on. Its caller holds the book's lock.
type Ledger interface {
	// Rederive brings the book's equity, state and halts into line with its new settings. The call still has the former ones.
	Rederive(ctx context.Context, call *op.Call, book op.Book) error
	// IsEmpty reports whether no amount was ever recorded in the book.
	IsEmpty(ctx context.Context, book op.Book) (bool, error)
}

// Service runs the package's operations.
type Service struct {
	Ports
	config Config
}

// NewService returns the service.
func NewService(config Config, ports Ports) *Service {
	return &Service{Ports: ports, config: config}
}

func (s *Service) inDirectory(ctx context.Context, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{Directory: true}, body)
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	op.Handle(r, SignUp, op.Repeatable(s.signUp))
	op.Handle(r, SignIn, op.Repeatable(s.signIn))
	op.Handle(r, SignOut, s.signOut)
	op.Handle(r, GetAccount, s.getAccount)
	op.Handle(r, SignOutEverywhere, s.signOutEverywhere)
	op.Handle(r, GetSecurity, s.getSecurity)
	op.Handle(r, ChangePassword, op.Repeatable(s.changePassword))
	op.Handle(r, ChangeEmail, op.Repeatable(s.changeEmail))
	op.Handle(r, ConfirmEmail, op.Repeatable(s.confirmEmail))
	op.Handle(r, StartTOTP, s.startTOTP)
	op.Handle(r, ConfirmTOTP, op.Repeatable(s.confirmTOTP))
	op.Handle(r, DisableTOTP, op.Repeatable(s.disableTOTP))
	op.Handle(r, RenewRecoveryCodes, op.Repeatable(s.renewRecoveryCodes))
	op.Handle(r, EraseAccount, s.eraseAccount)

	op.Handle(r, GetResetOptions, s.getResetOptions)
	op.Handle(r, RequestPasswordReset, op.Repeatable(s.requestPasswordReset))
	op.Handle(r, PreviewPasswordReset, s.previewPasswordReset)
	op.Handle(r, ResetPassword, op.Repeatable(s.resetPassword))

	op.Handle(r, CreateTeam, op.Repeatable(s.createTeam))
	op.Handle(r, DeleteTeam, op.Repeatable(s.deleteTeam))
	op.Handle(r, CancelTeamDeletion, s.cancelTeamDeletion)

	op.Handle(r, ListMembers, s.listMembers)
	op.Handle(r, SetMemberRole, s.setMemberRole)
	op.Handle(r, TransferOwnership, s.transferOwnership)
	op.Handle(r, RemoveMember, s.removeMember)
	op.Handle(r, EraseMember, s.eraseMember)
	op.Handle(r, CreateInvitation, s.createInvitation)
	op.Handle(r, ListInvitations, s.listInvitations)
	op.Handle(r, RevokeInvitation, s.revokeInvitation)
	op.Handle(r, PreviewInvitation, s.previewInvitation)
	op.Handle(r, AcceptInvitation, op.Repeatable(s.acceptInvitation))

	op.Handle(r, ListBooks, s.listBooks)
	op.Handle(r, GetBook, s.getBook)
	op.Handle(r, CreateBook, s.createBook)
	op.Handle(r, UpdateBook, s.updateBook)

	op.Handle(r, CreateToken, s.createToken)
	op.Handle(r, ListTokens, s.listTokens)
	op.Handle(r, RevokeToken, s.revokeToken)
}
