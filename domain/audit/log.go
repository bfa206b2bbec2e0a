package audit

import "context"

// Log reads the chain and the seals of the open transaction's team, as they are stored: it checks nothing.
type Log interface {
	Pages
	// Head takes no lock.
	Head(ctx context.Context) (Head, error)
	// EachLink visits in order the stored links from first to last, inclusive, and stops at the
	// visitor's first error. It reads in batches, so memory is bounded and the visitor may call any store.
	EachLink(ctx context.Context, first, last int64, visit func(Link) error) error
	// SeqsOfDays returns the first and last seq chained in the days, inclusive, or 0 and 0 if there is none.
	SeqsOfDays(ctx context.Context, first, last Day) (firstSeq, lastSeq int64, err error)
	// Seals returns those of the days, inclusive, by day and then last seq, an interim one before a final.
	Seals(ctx context.Context, first, last Day) ([]Seal, error)
	// PublicKeys lists every key that a server has started with, oldest first. They are only for publishing. Anyone
	// who can write to the database can add one, so verify with [Keyring.Key] instead.
	PublicKeys(ctx context.Context) ([]PublicKey, error)
}
