package alert

import (
	"encoding/json"
	"slices"
	"time"
)

// Kind is the service behind a channel.
type Kind string

// The kinds. Their values are part of the audit format.
const (
	Webhook  Kind = "webhook"
	Slack    Kind = "slack"
	Discord  Kind = "discord"
	Telegram Kind = "telegram"
	Ntfy     Kind = "ntfy"
	Email    Kind = "email"
)

// Channel is somewhere to send alerts, with how far it has got.
type Channel struct {
	ID, Name string
	Kind     Kind
	// MemberID is who last gave it an address. It sends nothing once they have left, since the address may be their own.
	MemberID      string
	MemberLeft    bool
	Types         []Type
	SilentMinutes int
	// Sealed is its encrypted [Target].
	Sealed    []byte
	CreatedAt time.Time

	// Cursor is the last event of the chain that was read for it, and ScannedAt when every condition was last looked at.
	Cursor    int64
	ScannedAt time.Time
	// Told maps each active condition to the occasion that the channel was last alerted to.
	Told map[string]string
	// Numbered is the number of its last delivery.
	Numbered int64

	// No attempt starts before NextAt, nor before BusyUntil, which is the lease of the attempt in flight.
	NextAt, BusyUntil time.Time
	// QueuedUntil is the deadline for its queued delivery job to start. After that, another job is queued.
	QueuedUntil time.Time
	// RestedAt is when it may send a full burst again.
	RestedAt time.Time
	// Failures counts the failed attempts in a row.
	Failures   int
	LastError  string
	LastSentAt *time.Time
}

// Target is what must stay secret about a channel.
type Target struct {
	// Address is a URL, or for mail a recipient.
	Address string `json:"address"`
	// Secret signs a webhook's messages.
	Secret string `json:"secret,omitempty"`
}

func (c *Channel) wants(t Type) bool { return slices.Contains(c.Types, t) }

// add numbers an alert for the channel's queue.
func (c *Channel) add(a Alert) Delivery {
	c.Numbered++
	return Delivery{Alert: a, ChannelID: c.ID, Number: c.Numbered, Status: Waiting}
}

func (s *Service) seal(c *Channel, target Target) {
	plain, _ := json.Marshal(target) // strings always encode
	c.Sealed = s.Vault.Seal(plain, []byte(c.ID))
}

// open also reports whether the channel is under a retired key.
func (s *Service) open(c Channel) (target Target, retired bool, err error) {
	plain, retired, err := s.Vault.Open(c.Sealed, []byte(c.ID))
	if err == nil {
		err = json.Unmarshal(plain, &target)
	}
	return target, retired, err
}

// Status is how far a delivery has got.
type Status string

// The statuses. Only a test ever has Failed, since an alert is tried again.
const (
	Waiting Status = "waiting"
	Sent    Status = "sent"
	Failed  Status = "failed"
)

// Delivery is an alert in one channel's queue, and afterwards in its log.
type Delivery struct {
	Alert
	ChannelID string
	Number    int64
	Status    Status
	// MessageID is set before the first attempt, so that every attempt sends the same alerts under the same id.
	MessageID string
	Attempts  int
	Error     string
	SentAt    *time.Time
}
