package trail

import (
	"errors"
	"fmt"
)

// BreakKind says what no longer holds.
type BreakKind string

// The kinds of break.
const (
	// BrokenGap is an event that is missing, from the middle or the end.
	BrokenGap BreakKind = "gap"
	// BrokenBytes is an event whose bytes do not give its hash, or belong elsewhere.
	BrokenBytes BreakKind = "bytes"
	// BrokenLink is an event that does not follow from the one before.
	BrokenLink BreakKind = "link"
	// BrokenIndex is an event whose columns, by which it is found, disagree with its bytes.
	BrokenIndex BreakKind = "index"
	// BrokenTrade is a trade that disagrees with its events.
	BrokenTrade BreakKind = "trade"
	// BrokenCheckpoint is a checkpoint that is forged or missing, or that the events no longer match.
	BrokenCheckpoint BreakKind = "checkpoint"
	// BrokenTimestamp is a stored token that is not one for its root.
	BrokenTimestamp BreakKind = "timestamp"
)

// Break is the place where the stored record stops agreeing with itself. The checks
// return it as an error, which ends a walk; the operations report it as a result.
type Break struct {
	// Seq is the first event that cannot be relied on, or 0 for a trade that has no event.
	Seq    int64
	Kind   BreakKind
	Reason string
	// Trade is set for BrokenTrade. Reason leaves it out, since not every caller may see every book.
	Trade TradeKey
}

func (b *Break) Error() string { return b.Reason }

func broken(seq int64, kind BreakKind, format string, args ...any) *Break {
	return &Break{Seq: seq, Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

// splitBreak separates a break that a check found from an error that stopped it from running.
func splitBreak(err error) (*Break, error) {
	if found, ok := errors.AsType[*Break](err); ok {
		return found, nil
	}
	return nil, err
}

// Verdict is embedded in the output of each check.
type Verdict struct {
	Verified     bool      `json:"verified"`
	FirstBreakAt *int64    `json:"first_break_at" doc:"The seq of the first event that cannot be relied on."`
	BreakKind    BreakKind `json:"break_kind,omitempty" enum:"gap,bytes,link,index,trade,checkpoint,timestamp"`
	Reason       *string   `json:"reason" doc:"Why it is not verified."`
}

func verdictOn(found *Break) Verdict {
	if found == nil {
		return Verdict{Verified: true}
	}
	verdict := Verdict{BreakKind: found.Kind, Reason: &found.Reason}
	if found.Seq > 0 {
		verdict.FirstBreakAt = &found.Seq
	}
	return verdict
}

// nothingToVerify is neither a pass nor a break.
func nothingToVerify(format string, args ...any) Verdict {
	return Verdict{Reason: new(fmt.Sprintf(format, args...))}
}
