package trail

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast-desk/ballast/domain/audit"
)

// Coverage says how far checkpoints vouch for a range. Without one, a consistent rewrite of the events cannot be seen.
type Coverage struct {
	CheckpointsChecked int   `json:"checkpoints_checked"`
	SignedThrough      int64 `json:"signed_through" doc:"The last seq under a signed checkpoint that was checked, or 0."`
	TimestampedThrough int64 `json:"timestamped_through" doc:"The last seq under a checkpoint with a verified timestamp, or 0."`
}

// readSeal returns the checkpoint in a seal, if it is this team's and is filed as what it says.
func readSeal(teamID string, seal audit.Seal) (audit.Checkpoint, error) {
	c, err := audit.ParseCheckpoint(seal.Body)
	if err == nil && (c.TeamID != teamID || c.Day != seal.Day || c.LastSeq != seal.LastSeq || c.Final != seal.Final) {
		err = errors.New("it is filed under another team, day or range than its bytes give")
	}
	return c, err
}

// trustSeal is readSeal for a seal that must also be signed by a key which the server can derive.
func (s *Service) trustSeal(teamID string, seal audit.Seal) (audit.Checkpoint, error) {
	c, err := readSeal(teamID, seal)
	if err != nil {
		return c, err
	}
	key, known := s.Keys.Key(c.KeyID)
	switch {
	case !known:
		return c, fmt.Errorf("its key %.50q comes from none of this server's secrets, so it is forged or a former secret was not kept", c.KeyID)
	case !key.Verify(seal.Body, seal.Signature):
		return c, errors.New("its signature is wrong")
	}
	return c, nil
}

// sealCheck walks the checkpoints that overlap a span. Each is recomputed from the stored hashes of
// its whole day: [Service.checkLinks] ties those of the span to their bytes.
type sealCheck struct {
	*Service
	span
	Coverage
	// before is a break that checkLinks found. Checkpoints that cover it are
	// skipped, since they would report it again less precisely.
	before *Break
	// sealedTo and prevRoot come from the last final checkpoint so far.
	sealedTo int64
	prevRoot string
}

func (s *Service) checkSeals(ctx context.Context, r span, before *Break) (Coverage, error) {
	check := &sealCheck{Service: s, span: r, before: before, prevRoot: audit.GenesisHash}
	err := check.run(ctx)
	return check.Coverage, err
}

func (c *sealCheck) run(ctx context.Context) error {
	day, lastDay, err := c.days(ctx)
	if err != nil {
		return err
	}
	previous, err := c.Store.FinalBefore(ctx, day)
	if err != nil {
		return err
	}
	if previous != nil {
		// If it is unreadable, the next checkpoint will not follow from it.
		checkpoint, _ := readSeal(c.teamID, *previous)
		c.sealedTo, c.prevRoot = checkpoint.LastSeq, checkpoint.Root
	}
	for day <= lastDay {
		seals, err := c.Store.SealsFrom(ctx, day)
		if err != nil || len(seals) == 0 || seals[0].Day > lastDay {
			return err
		}
		if done, err := c.checkDay(ctx, seals); err != nil || done {
			return err
		}
		day = audit.DayOf(seals[0].Day.End())
	}
	return nil
}

// days returns the days that the span covers. A span that reaches the head has no last day, since
// a later day's events may have been deleted and its checkpoint left.
func (c *sealCheck) days(ctx context.Context) (first, last audit.Day, err error) {
	first, last = audit.FirstDay, audit.LastDay
	if c.first > 1 {
		first, err = c.dayOf(ctx, min(c.first, c.last), first)
	}
	if err == nil && !c.reachesHead() {
		last, err = c.dayOf(ctx, c.last, last)
	}
	return first, last, err
}

func (s *Service) dayOf(ctx context.Context, seq int64, ifMissing audit.Day) (audit.Day, error) {
	link, err := s.Store.Link(ctx, seq)
	if link == nil {
		return ifMissing, err
	}
	return audit.DayOf(link.ChainedAt), nil
}

// checkDay hashes a day once, however many checkpoints it has.
func (c *sealCheck) checkDay(ctx context.Context, seals []audit.Seal) (done bool, err error) {
	day := dayTree{last: c.sealedTo}
	for _, seal := range seals {
		if c.before != nil && seal.LastSeq >= c.before.Seq {
			return true, nil
		}
		unproven := day.last + 1
		checkpoint, err := c.trustSeal(c.teamID, seal)
		switch {
		case err != nil:
			return true, untrusted(unproven, seal.Day, err.Error())
		case checkpoint.FirstSeq != c.sealedTo+1 || checkpoint.PrevRoot != c.prevRoot:
			return true, broken(unproven, BrokenCheckpoint, "the checkpoint before that of %s is missing or was replaced", seal.Day)
		case checkpoint.LastSeq > c.head.Seq:
			return true, broken(c.head.Seq+1, BrokenGap, "the chain ends at event %d, but a checkpoint of %s covers events up to %d", c.head.Seq, seal.Day, seal.LastSeq)
		}
		if err := c.Store.EachHash(ctx, unproven, checkpoint.LastSeq, day.add); err != nil {
			return true, err
		}
		if day.last < checkpoint.LastSeq {
			return true, missing(day.last+1, c.head)
		}
		if !day.matches(checkpoint) {
			return true, rewritten(unproven, checkpoint)
		}
		if err := c.accept(ctx, seal, checkpoint); err != nil {
			return true, err
		}
	}
	return false, nil
}

// accept counts a checkpoint whose root is right, once its token and its claim to end the day hold too.
func (c *sealCheck) accept(ctx context.Context, seal audit.Seal, checkpoint audit.Checkpoint) error {
	if checkpoint.Final {
		next, err := c.dayOf(ctx, checkpoint.LastSeq+1, audit.LastDay)
		if err != nil {
			return err
		}
		if next <= checkpoint.Day {
			return broken(checkpoint.LastSeq+1, BrokenCheckpoint, "event %d is dated %s, but %s was sealed without it", checkpoint.LastSeq+1, next, checkpoint.Day)
		}
		c.sealedTo, c.prevRoot = checkpoint.LastSeq, checkpoint.Root
	}
	switch stamp := c.timestampOf(seal, checkpoint); stamp.Status {
	case TimestampInvalid:
		return broken(checkpoint.FirstSeq, BrokenTimestamp, "the timestamp of %s is invalid: %s", checkpoint.Day, stamp.Reason)
	case TimestampVerified:
		c.TimestampedThrough = min(checkpoint.LastSeq, c.last)
	case TimestampUnknownRoot, TimestampUnanchored:
	}
	c.CheckpointsChecked++
	c.SignedThrough = min(checkpoint.LastSeq, c.last)
	return nil
}

// dayTree is a day's root so far, up to event last.
type dayTree struct {
	audit.Tree
	last     int64
	lastHash string
}

func (d *dayTree) add(seq int64, dataHash string) error {
	if seq != d.last+1 {
		return broken(d.last+1, BrokenGap, "event %d is missing from its day's checkpoint", d.last+1)
	}
	if d.AddHash(dataHash) != nil {
		return broken(seq, BrokenLink, "the data_hash of event %d is not a hash", seq)
	}
	d.last, d.lastHash = seq, dataHash
	return nil
}

func (d *dayTree) matches(c audit.Checkpoint) bool {
	return d.last == c.LastSeq && d.lastHash == c.LastDataHash && d.Root() == c.Root
}

// rewritten reports a root that no longer matches. It can name only a range, since a root does not show which leaf changed.
func rewritten(from int64, c audit.Checkpoint) *Break {
	from = min(from, c.LastSeq)
	return broken(from, BrokenCheckpoint, "events %d to %d no longer give the root that was signed for %s: history was rewritten", from, c.LastSeq, c.Day)
}

func untrusted(seq int64, day audit.Day, problem string) *Break {
	return broken(seq, BrokenCheckpoint, "a checkpoint of %s cannot be trusted: %s", day, problem)
}
