package trail

import (
	"context"
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// maxInterim bounds what one team can make the server store, and ask of the authority, in a day.
const maxInterim = 100

// sealFinishedDays gives each of a team's finished days its final checkpoint, oldest first, and returns
// the first day that is not finished. It stops with a *Break rather than sign events that do not verify.
//
// Only Fence takes a lock. After it, no event can be added to those days. So they can be hashed
// while writers continue, and two replicas always compute the same root.
func (s *Service) sealFinishedDays(ctx context.Context, teamID string, now time.Time) (today audit.Day, err error) {
	err = s.write(ctx, teamID, func(ctx context.Context) error {
		if err := s.Store.Fence(ctx, audit.DayOf(now).Start()); err != nil {
			return err
		}
		// Another replica's clock may be ahead of this one.
		head, err := s.Store.Head(ctx)
		today = audit.DayOf(head.NotBefore)
		return err
	})
	for err == nil {
		var checkpoint *audit.Checkpoint
		err = s.read(ctx, teamID, func(ctx context.Context) (err error) {
			checkpoint, err = s.draftNext(ctx, teamID, today)
			return err
		})
		if err != nil || checkpoint == nil {
			break
		}
		checkpoint.Final = true
		err = s.sign(ctx, *checkpoint, now, true)
	}
	return today, err
}

// draftNext covers the oldest unsealed day, or returns nil if that is not before today.
func (s *Service) draftNext(ctx context.Context, teamID string, today audit.Day) (*audit.Checkpoint, error) {
	previous, err := s.lastFinal(ctx, teamID, audit.LastDay)
	if err != nil {
		return nil, err
	}
	day, err := s.Store.DayAfterSeq(ctx, previous.LastSeq)
	if err != nil || day == "" || day >= today {
		return nil, err
	}
	return s.draft(ctx, previous, day)
}

// sealSoFar adds an interim checkpoint of an unfinished day, unless it has no event that the last one lacks.
func (s *Service) sealSoFar(ctx context.Context, teamID string, day audit.Day, now time.Time, anchor bool) error {
	var checkpoint *audit.Checkpoint
	err := s.read(ctx, teamID, func(ctx context.Context) error {
		_, last, err := s.Store.SeqsOfDays(ctx, day, day)
		if err != nil || last == 0 {
			return err
		}
		seals, err := s.Store.Seals(ctx, day, day)
		switch {
		case err != nil || len(seals) > 0 && seals[len(seals)-1].LastSeq >= last:
			return err
		case len(seals) >= maxInterim:
			return &op.Error{Code: op.RateLimited, RetryAfter: day.End().Sub(now), Message: fmt.Sprintf(
				"%s already has %d interim checkpoints, which is the most; it is sealed by itself when it ends", day, maxInterim)}
		}
		previous, err := s.lastFinal(ctx, teamID, day)
		if err == nil {
			checkpoint, err = s.draft(ctx, previous, day)
		}
		return err
	})
	if err != nil || checkpoint == nil {
		return err
	}
	return s.sign(ctx, *checkpoint, now, anchor)
}

// lastFinal is the last final checkpoint before a day, or one that stands for the chain's start.
// Its signature is left to verification, so that losing a former secret does not end all sealing.
func (s *Service) lastFinal(ctx context.Context, teamID string, before audit.Day) (audit.Checkpoint, error) {
	seal, err := s.Store.FinalBefore(ctx, before)
	if seal == nil {
		return audit.Checkpoint{TeamID: teamID, Root: audit.GenesisHash, LastDataHash: audit.GenesisHash}, err
	}
	return readForSealing(teamID, *seal)
}

func readForSealing(teamID string, seal audit.Seal) (audit.Checkpoint, error) {
	checkpoint, err := readSeal(teamID, seal)
	if err != nil {
		return checkpoint, untrusted(seal.LastSeq, seal.Day, err.Error())
	}
	return checkpoint, nil
}

// draft hashes a day's events so far. They must verify, follow the previous
// final checkpoint, and agree with what the day's interim checkpoints said.
func (s *Service) draft(ctx context.Context, previous audit.Checkpoint, day audit.Day) (*audit.Checkpoint, error) {
	_, last, err := s.Store.SeqsOfDays(ctx, day, day)
	if err != nil {
		return nil, err
	}
	// Check one event past the day, to confirm that the day really ends where the index says.
	r, err := s.span(ctx, previous.TeamID, previous.LastSeq+1, last+1)
	if err != nil {
		return nil, err
	}
	interim, err := s.Store.Seals(ctx, day, day)
	if err != nil {
		return nil, err
	}
	tree := dayTree{last: previous.LastSeq}
	err = s.checkLinks(ctx, r, func(link audit.Link, _ audit.Event) error {
		switch linkDay := audit.DayOf(link.ChainedAt); {
		case link.Seq > last:
			return nil
		case linkDay != day || day <= previous.Day:
			return broken(link.Seq, BrokenCheckpoint, "event %d is dated %s, but is not under that day's final checkpoint", link.Seq, linkDay)
		case link.Seq == r.first && link.PrevHash != previous.LastDataHash:
			return rewritten(previous.FirstSeq, previous)
		}
		if err := tree.add(link.Seq, link.DataHash); err != nil || len(interim) == 0 || interim[0].LastSeq != link.Seq {
			return err
		}
		earlier, err := readForSealing(r.teamID, interim[0])
		if interim = interim[1:]; err == nil && !tree.matches(earlier) {
			return rewritten(r.first, earlier)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(interim) > 0 || tree.last < r.first:
		return nil, broken(tree.last+1, BrokenGap, "the events of %s end at %d, short of its checkpoint", day, tree.last)
	}
	return &audit.Checkpoint{
		Type: audit.CheckpointType, Version: audit.FormatVersion, TeamID: r.teamID, Day: day,
		FirstSeq: r.first, LastSeq: tree.last, Root: tree.Root(), PrevRoot: previous.Root, LastDataHash: tree.lastHash,
	}, nil
}

// sign stores a checkpoint, unless another replica has, and with anchor queues it for its timestamp.
func (s *Service) sign(ctx context.Context, c audit.Checkpoint, now time.Time, anchor bool) error {
	c.SignedAt, c.KeyID = op.At(now), s.Keys.Current().ID
	body, err := audit.Canonical(c)
	if err != nil {
		return err
	}
	seal := audit.Seal{Day: c.Day, LastSeq: c.LastSeq, Final: c.Final, Body: body, Signature: s.Keys.Sign(body)}
	return s.write(ctx, c.TeamID, func(ctx context.Context) error {
		added, err := s.Store.AddSeal(ctx, seal)
		if err != nil || !added || !anchor {
			return err
		}
		return s.Store.RequestAnchor(ctx, seal, now)
	})
}
