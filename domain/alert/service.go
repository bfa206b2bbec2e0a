package alert

import (
	"context"
	"errors"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/order"
	"github.com/ballast-desk/ballast/domain/vault"
)

// Store holds the channels of the open transaction's team. A write to a channel or its deliveries needs the channel's lock.
type Store interface {
	// Channels lists them, oldest first. With lock, it also holds off new ones until the commit.
	Channels(ctx context.Context, lock bool) ([]Channel, error)
	// Channel fails with NotFound if there is none.
	Channel(ctx context.Context, id string, lock bool) (Channel, error)
	SaveChannel(ctx context.Context, c Channel)
	RemoveChannel(ctx context.Context, id string)

	// AddDelivery does nothing if the channel has had the alert.
	AddDelivery(ctx context.Context, d Delivery)
	// SaveDeliveries copies first's message id, status, attempts, error and time to the waiting deliveries
	// numbered from first.Number to last.
	SaveDeliveries(ctx context.Context, first Delivery, last int64)
	// Waiting lists the start of a channel's queue.
	Waiting(ctx context.Context, channelID string, limit int) ([]Delivery, error)
	// CountWaiting counts each channel's queue, by its id.
	CountWaiting(ctx context.Context) (map[string]int, error)
	// Deliveries lists the newest first.
	Deliveries(ctx context.Context, channelID string, before *int64, limit int) ([]Delivery, error)
	DropDeliveries(ctx context.Context, before time.Time)

	// Links returns, in order, the events of those types with a sequence number above after, up to and including last.
	Links(ctx context.Context, after, last int64, types []string) ([]audit.Link, error)
	// BooksTouched lists the ids of the books that have any event in such a span.
	BooksTouched(ctx context.Context, after, last int64) ([]string, error)
	// Holders lists the agents with open live positions.
	Holders(ctx context.Context) ([]Holder, error)
	// AgentName is blank if the team has no such token.
	AgentName(ctx context.Context, tokenID string) (string, error)
	TeamSlug(ctx context.Context) (string, error)
}

// Holder is an agent with open live positions in one book.
type Holder struct {
	TokenID, Name, Book string
	Positions           int
	LastCallAt          time.Time
}

// Directory finds teams. It needs no transaction.
type Directory interface {
	// WithChannels lists the teams that have any.
	WithChannels(ctx context.Context) ([]string, error)
	// Due lists those with a channel that is behind the chain, was last scanned before scannedBy, or needs a job.
	Due(ctx context.Context, now, scannedBy time.Time) ([]string, error)
}

// Sender speaks to the services. Its errors are shown and stored, so they hold nothing of an address.
type Sender interface {
	// Check refuses an address that this server would never send to. Its error continues a sentence that starts with the argument's name.
	Check(kind Kind, address string) error
	// Send returns once the service has accepted the message. Its error may be a [*Refusal].
	Send(ctx context.Context, kind Kind, to Target, m Message) error
}

// Refusal is a service's answer that it did not take a message.
type Refusal struct {
	Reason string
	// RetryAfter is how long it asked to be left alone, or zero.
	RetryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Reason }

// Service runs the package's operations and its background work.
type Service struct {
	Transactor op.Transactor
	Clock      op.Clock
	Store      Store
	Directory  Directory
	Vault      *vault.Vault
	Sender     Sender
	PublicURL  string
	Queue      interface {
		Enqueue(ctx context.Context, task, teamID, subjectID string) error
	}
	Chain interface {
		Head(ctx context.Context) (audit.Head, error)
	}
	Books interface {
		AllBooks(ctx context.Context) ([]op.Book, error)
	}
	// Room measures the call's book against its limits.
	Room func(ctx context.Context, call *op.Call) (order.BookRoom, error)
	// OverdueDay is the first day that should have been sealed and is not, or empty.
	OverdueDay func(ctx context.Context, now time.Time) (audit.Day, error)
	// Review reviews the week of the call's book that began on monday. It returns nil if there is nothing to say.
	Review func(ctx context.Context, call *op.Call, monday time.Time) (*Review, error)

	runner *op.Runner
}

// Register attaches the operations.
func (s *Service) Register(r *op.Runner) {
	s.runner = r
	op.Handle(r, CreateChannel, s.create)
	op.Handle(r, ListChannels, s.list)
	op.Handle(r, ListDeliveries, s.listDeliveries)
	op.Handle(r, UpdateChannel, s.update)
	op.Handle(r, TestChannel, s.test)
	op.Handle(r, RemoveChannel, s.remove)
}

func (s *Service) read(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID, ReadOnly: true}, body)
}

func (s *Service) write(ctx context.Context, teamID string, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: teamID}, body)
}

// eachTeam visits the teams that have channels. One team's trouble does not stop the others.
func (s *Service) eachTeam(ctx context.Context, visit func(teamID string) error) error {
	teamIDs, err := s.Directory.WithChannels(ctx)
	for _, teamID := range teamIDs {
		err = errors.Join(err, visit(teamID))
	}
	return err
}
