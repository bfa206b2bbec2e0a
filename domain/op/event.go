package op

import (
	"context"
	"time"
)

// Event is a change, or evidence, for the team's audit chain.
type Event struct {
	// Type is noun.verb in the past tense, as in trade.recorded.
	Type string
	// BookID is empty when the event concerns the whole team.
	BookID    string
	SubjectID string
	// OccurredAt is when the caller claims that it happened; the default is the call's now.
	OccurredAt time.Time
	// Value is the subject's full new value. Its JSON is hashed and kept for
	// ever, so it has a type of its own, with money as decimal.Decimal (a
	// string), times as [Instant], and no person's name or address.
	Value any
}

// Receipt is an event's place in the chain. If an operation's output embeds
// one, the Runner fills it in for the last event that the call recorded.
type Receipt struct {
	Seq      int64  `json:"seq" doc:"The event's position in the team's audit chain."`
	DataHash string `json:"data_hash" doc:"The chain's hash at that position."`
}

func (r *Receipt) stamp(receipt Receipt) { *r = receipt }

type stamped interface{ stamp(Receipt) }

// Chain is the audit chain of the open transaction's team.
type Chain interface {
	// Append locks the chain's head, adds the events and returns the last one's receipt.
	Append(ctx context.Context, actor Actor, now time.Time, events []Event) (Receipt, error)
}
