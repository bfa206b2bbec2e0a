// Package trail holds the operations that read, verify, seal and anchor a team's audit chain.
package trail

import (
	"context"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
)

// Authority gives RFC 3161 timestamps.
type Authority interface {
	// Stamp returns a token for the raw 32 bytes of digest. The token is valid, except that its root certificate
	// may be untrusted. Its errors are shown to the team.
	Stamp(ctx context.Context, digest []byte) ([]byte, error)
}

// Ports are the Service's dependencies.
type Ports struct {
	Transactor op.Transactor
	Clock      op.Clock
	Store      Store
	Trades     ledger.TradeStore
	Books      op.Books

	Keys    *audit.Keyring
	Checker audit.TokenChecker
	// Authority is nil when anchoring is off.
	Authority Authority
	// RootsGiven means that the Checker should know the Authority's root, so that a token from any other is not enough.
	RootsGiven bool
}

// Service runs the audit operations and the sweep.
type Service struct{ Ports }

// NewService returns a Service.
func NewService(ports Ports) *Service { return &Service{ports} }

// Register attaches the operations to the Runner.
func (s *Service) Register(runner *op.Runner) {
	op.Handle(runner, ExportAuditTrail, s.export)
	op.Handle(runner, VerifyAuditHash, s.verifyTrade)
	op.Handle(runner, VerifyAuditChain, s.verifyChain)
	op.Handle(runner, GetDailyRoot, s.dailyRoot)
	op.Handle(runner, GetAuditStatus, s.status)
	op.Handle(runner, ListAuditDays, s.listDays)
	op.Handle(runner, ListAuditEvents, s.listEvents)
	op.Handle(runner, GetEventProof, s.eventProof)
	op.Handle(runner, ListSigningKeys, s.listKeys)
}

// read gives body one snapshot of a team, and holds no lock.
func (s *Service) read(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID, ReadOnly: true}, body)
}

func (s *Service) write(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID}, body)
}

// ownBookID is the one book whose events the actor may see, or "" if it may see the whole team's.
func (s *Service) ownBookID(ctx context.Context, actor op.Actor) (string, error) {
	if actor.Has(op.ScopeTeam) {
		return "", nil
	}
	book, err := s.Books.BookByName(ctx, actor.BookName, false)
	return book.ID, err
}
