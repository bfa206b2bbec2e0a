package trail

import (
	"cmp"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/op"
)

// EventView is an event as it is stored, without its value.
type EventView struct {
	Seq         int64        `json:"seq"`
	Type        string       `json:"type"`
	BookID      string       `json:"book_id,omitempty" doc:"Absent when the event concerns the whole team."`
	SubjectID   string       `json:"subject_id"`
	RecordedAt  time.Time    `json:"recorded_at"`
	ActorKind   op.ActorKind `json:"actor_kind"`
	MemberID    string       `json:"member_id"`
	TokenID     string       `json:"token_id"`
	Client      string       `json:"client"`
	Channel     op.Channel   `json:"channel"`
	ContentHash string       `json:"content_hash"`
	PrevHash    string       `json:"prev_hash"`
	DataHash    string       `json:"data_hash"`
}

func viewEvent(link audit.Link) EventView {
	event, _ := link.Event() // a spoiled event is still listed, with no actor
	return EventView{
		Seq: link.Seq, Type: link.Type, BookID: link.BookID, SubjectID: link.SubjectID, RecordedAt: link.ChainedAt,
		ActorKind: event.Actor.Kind, MemberID: event.Actor.MemberID, TokenID: event.Actor.TokenID, Client: event.Actor.Client, Channel: event.Channel,
		ContentHash: link.ContentHash, PrevHash: link.PrevHash, DataHash: link.DataHash,
	}
}

// CheckpointView is a stored checkpoint, with its signature and timestamp judged. Its root is not recomputed.
type CheckpointView struct {
	Day          audit.Day     `json:"day"`
	Final        bool          `json:"final" doc:"False for an interim checkpoint of an unfinished day."`
	FirstSeq     int64         `json:"first_seq"`
	LastSeq      int64         `json:"last_seq"`
	Root         string        `json:"root"`
	PrevRoot     string        `json:"prev_root"`
	SignedAt     time.Time     `json:"signed_at" doc:"By the server's own clock."`
	KeyID        string        `json:"key_id"`
	Body         string        `json:"body" doc:"The exact signed bytes. A copy kept elsewhere exposes a later rewrite."`
	SignatureB64 []byte        `json:"signature_b64"`
	Problem      string        `json:"problem,omitempty" doc:"Why the checkpoint cannot be trusted."`
	Timestamp    TimestampView `json:"timestamp"`

	token []byte
}

// TimestampStatus is an [audit.TokenStatus], or the lack of a token.
type TimestampStatus string

// The statuses of a checkpoint's timestamp.
const (
	TimestampVerified    = TimestampStatus(audit.TokenVerified)
	TimestampUnknownRoot = TimestampStatus(audit.TokenUnknownRoot)
	TimestampInvalid     = TimestampStatus(audit.TokenInvalid)

	TimestampUnanchored TimestampStatus = "unanchored"
)

// TimestampView is a checkpoint's token as judged now, or why there is none.
type TimestampView struct {
	Status        TimestampStatus `json:"status" enum:"verified,unknown_root,invalid,unanchored"`
	Time          *time.Time      `json:"time,omitempty" doc:"The authority's time. It proves nothing unless the status is verified."`
	Signer        string          `json:"signer,omitempty"`
	Reason        string          `json:"reason,omitempty" doc:"Why the status is not verified."`
	Attempts      int             `json:"attempts,omitempty" doc:"The requests made so far, while more are to come."`
	NextAttemptAt *time.Time      `json:"next_attempt_at,omitempty"`
}

const anchoringOff = "anchoring is off on this server"

func (s *Service) viewSeal(teamID string, seal audit.Seal) *CheckpointView {
	c, err := s.trustSeal(teamID, seal)
	view := &CheckpointView{
		Day: seal.Day, Final: seal.Final, FirstSeq: c.FirstSeq, LastSeq: seal.LastSeq, Root: c.Root, PrevRoot: c.PrevRoot,
		SignedAt: c.SignedAt.Time, KeyID: c.KeyID, Body: string(seal.Body), SignatureB64: seal.Signature,
		Timestamp: s.timestampOf(seal, c), token: seal.Token,
	}
	if err != nil {
		view.Problem = err.Error()
	}
	return view
}

func (s *Service) timestampOf(seal audit.Seal, c audit.Checkpoint) TimestampView {
	view := TimestampView{Status: TimestampUnanchored}
	if s.Authority != nil {
		view.Attempts, view.NextAttemptAt = seal.Attempts, seal.NextAttemptAt
	}
	switch {
	case seal.Token != nil:
		root, _ := audit.HashBytes(c.Root) // no token is for the root of an unreadable checkpoint
		check := s.Checker.CheckToken(seal.Token, root)
		view.Status, view.Signer, view.Reason = TimestampStatus(check.Status), check.Signer, check.Reason
		if check.Status != audit.TokenInvalid {
			view.Time = &check.Time
		}
	case s.Authority == nil:
		view.Reason = anchoringOff
	case seal.NextAttemptAt == nil:
		view.Reason = "no timestamp was asked for"
	default:
		view.Reason = cmp.Or(seal.Failure, "the authority has not answered yet")
	}
	return view
}
