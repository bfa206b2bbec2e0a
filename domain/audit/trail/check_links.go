package trail

import (
	"context"
	"math"

	"github.com/ballast-desk/ballast/domain/audit"
)

// span is a range of one team's chain, in the open transaction's snapshot.
type span struct {
	teamID string
	head   audit.Head
	// first and last are inclusive, and last is at most the head.
	first, last int64
}

func (s *Service) span(ctx context.Context, teamID string, first, last int64) (span, error) {
	head, err := s.Store.Head(ctx)
	return span{teamID: teamID, head: head, first: first, last: min(last, head.Seq)}, err
}

func (r span) reachesHead() bool { return r.last == r.head.Seq }

// checkLinks visits each event of the span once it has been checked, and returns the first *Break. It
// also checks that the span's two ends link to the events on either side.
func (s *Service) checkLinks(ctx context.Context, r span, visit func(audit.Link, audit.Event) error) error {
	previous := audit.Link{DataHash: audit.GenesisHash}
	if before := min(r.first-1, r.last); before > 0 {
		link, err := s.Store.Link(ctx, before)
		if err != nil {
			return err
		}
		if link == nil {
			return missing(before, r.head)
		}
		previous = *link
	}
	end := r.last
	if r.reachesHead() {
		end = math.MaxInt64 // to find any event beyond the head
	}
	err := s.Store.EachLink(ctx, previous.Seq+1, end, func(link audit.Link) error {
		switch {
		case previous.Seq == r.last:
			return broken(link.Seq, BrokenLink, "event %d lies beyond the chain's head, which is at %d", link.Seq, r.head.Seq)
		case link.Seq != previous.Seq+1:
			return missing(previous.Seq+1, r.head)
		}
		event, err := checkLink(r.teamID, previous, link)
		if err != nil {
			return err
		}
		previous = link
		return visit(link, event)
	})
	if err != nil {
		return err
	}
	return s.checkEnd(ctx, r, previous)
}

func (s *Service) checkEnd(ctx context.Context, r span, last audit.Link) error {
	switch {
	case last.Seq < r.last:
		return missing(last.Seq+1, r.head)
	case r.reachesHead() && last.DataHash != r.head.DataHash:
		return broken(last.Seq, BrokenLink, "event %d is not the one that the chain's head names", last.Seq)
	}
	next, err := s.Store.Link(ctx, r.last+1)
	if next != nil && next.PrevHash != last.DataHash {
		return unlinked(next.Seq)
	}
	return err
}

func checkLink(teamID string, previous, link audit.Link) (audit.Event, error) {
	event, err := link.Event()
	var bookID string
	if event.BookID != nil {
		bookID = *event.BookID
	}
	switch {
	case audit.ContentHash(link.Body) != link.ContentHash:
		return event, broken(link.Seq, BrokenBytes, "the bytes of event %d do not give its content_hash", link.Seq)
	case err != nil || event.Version != audit.FormatVersion || event.TeamID != teamID:
		return event, broken(link.Seq, BrokenBytes, "the bytes of event %d are not an event of this team", link.Seq)
	case event.Seq != link.Seq:
		return event, broken(link.Seq, BrokenBytes, "event %d holds the bytes of event %d", link.Seq, event.Seq)
	case link.PrevHash != previous.DataHash:
		return event, unlinked(link.Seq)
	case audit.DataHash(link.PrevHash, link.ContentHash) != link.DataHash:
		return event, broken(link.Seq, BrokenLink, "the data_hash of event %d does not follow from its prev_hash and content_hash", link.Seq)
	case event.Type != link.Type || bookID != link.BookID || event.SubjectID != link.SubjectID || !event.RecordedAt.Equal(link.ChainedAt):
		return event, broken(link.Seq, BrokenIndex, "event %d is filed under another type, book, subject or time than its bytes give", link.Seq)
	case link.ChainedAt.Before(previous.ChainedAt):
		return event, broken(link.Seq, BrokenLink, "event %d is dated before event %d", link.Seq, previous.Seq)
	}
	return event, nil
}

func missing(seq int64, head audit.Head) *Break {
	return broken(seq, BrokenGap, "event %d is missing, though the chain runs to %d", seq, head.Seq)
}

func unlinked(seq int64) *Break {
	return broken(seq, BrokenLink, "the prev_hash of event %d is not the data_hash of the event before it: one of the two was replaced", seq)
}
