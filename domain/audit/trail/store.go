package trail

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/ledger"
)

// Store holds the chain and the seals of the open transaction's team. It checks nothing. Its finders return nil if there is none.
type Store interface {
	audit.Log
	audit.History
	EventStore
	SealStore
	AnchorStore
}

// EventStore finds events, and the trades that they are about.
type EventStore interface {
	Link(ctx context.Context, seq int64) (*audit.Link, error)
	// EachHash visits in order the stored data_hash of events first to last. The visitor must not call a store.
	EachHash(ctx context.Context, first, last int64, visit func(seq int64, dataHash string) error) error
	// PageLinks returns up to limit matches, the latest first.
	PageLinks(ctx context.Context, filter EventFilter, limit int) ([]audit.Link, error)
	// DayBefore is the last day before this one with an event or a checkpoint, or "".
	DayBefore(ctx context.Context, day audit.Day) (audit.Day, error)
	// DayAfterSeq is the day of the first stored event after this one, or "".
	DayAfterSeq(ctx context.Context, seq int64) (audit.Day, error)
	// PageRoots returns in order the stored roots of a batch's pages.
	PageRoots(ctx context.Context, batchID string) ([]string, error)
	// UnvouchedTrade finds a stored trade that no event says anything of.
	UnvouchedTrade(ctx context.Context) (*TradeKey, error)
	// PageCandidates returns up to limit trades from before the position, the latest first: those that
	// match, and every corrected one, since its row no longer says what its record does.
	PageCandidates(ctx context.Context, bookID string, filter RecordFilter, before *ledger.Place, limit int) ([]ledger.Place, error)
}

// EventFilter chooses among the events FirstSeq to LastSeq. An empty field matches all.
type EventFilter struct {
	FirstSeq, LastSeq int64
	// Type is a whole type, or the noun before its dot.
	Type              string
	BookID, SubjectID string
}

// TradeKey names a trade within its team.
type TradeKey struct{ BookID, TradeID string }

// SealStore holds checkpoints, which are never changed.
type SealStore interface {
	// Fence takes the head's lock, so that once it commits no event can be chained before midnight.
	Fence(ctx context.Context, midnight time.Time) error
	// AddSeal reports false, and stores nothing, if the seal is there or is a day's second final one.
	AddSeal(ctx context.Context, seal audit.Seal) (bool, error)
	// FinalBefore is the last final seal of the days before this one.
	FinalBefore(ctx context.Context, day audit.Day) (*audit.Seal, error)
	// SealsFrom returns in order the seals of the first day, from this one on, that has any.
	SealsFrom(ctx context.Context, day audit.Day) ([]audit.Seal, error)

	// TeamsDue and AddPublicKey need the directory, and no team.
	TeamsDue(ctx context.Context, midnight, now time.Time) ([]Due, error)
	AddPublicKey(ctx context.Context, key audit.PublicKey, now time.Time) error
}

// Due is a team with an unsealed event from before midnight, or a timestamp to ask for.
type Due struct {
	TeamID string
	ToSeal bool
}

// AnchorStore holds timestamp tokens, and the queue of seals that wait for one.
type AnchorStore interface {
	// RequestAnchor does nothing if the seal is queued.
	RequestAnchor(ctx context.Context, seal audit.Seal, at time.Time) error
	DueSeal(ctx context.Context, now time.Time) (*audit.Seal, error)
	// ClaimAttempt counts an attempt and sets the time of the next. It reports false if another was counted since the seal was read.
	ClaimAttempt(ctx context.Context, seal audit.Seal, next time.Time) (bool, error)
	NoteFailure(ctx context.Context, seal audit.Seal, failure string) error
	// AddToken never overwrites a stored token, but a trusted token takes precedence over an untrusted one for the same seal.
	AddToken(ctx context.Context, seal audit.Seal, token []byte, trusted bool) error
	CloseRequest(ctx context.Context, seal audit.Seal) error
	// Unanchored counts the final seals with no token, and gives the first one's day.
	Unanchored(ctx context.Context) (count int, first audit.Day, err error)
}
