package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/ballast-desk/ballast/domain/op"
)

// Head is the end of a team's chain.
type Head struct {
	// Seq is 0, and DataHash is GenesisHash, until the first event.
	Seq      int64
	DataHash string
	// NotBefore is the earliest time that the next event may be recorded at:
	// the last event's time, or the end of the last sealed day.
	NotBefore time.Time
}

// Link is a stored event: its exact bytes, its hashes, and copies of the fields by which it is looked up.
type Link struct {
	Seq       int64
	Type      string
	BookID    string
	SubjectID string
	ChainedAt time.Time

	Body        []byte
	ContentHash string
	PrevHash    string
	DataHash    string
}

// Event decodes the link's bytes. Like a bundle's verifier, it refuses a repeated name and bad UTF-8.
func (l Link) Event() (Event, error) {
	var event Event
	if err := jsonv2.Unmarshal(l.Body, &event); err != nil {
		return Event{}, fmt.Errorf("decode event %d: %w", l.Seq, err)
	}
	return event, nil
}

// Receipt is the link's place in the chain.
func (l Link) Receipt() op.Receipt { return op.Receipt{Seq: l.Seq, DataHash: l.DataHash} }

// ChainStore holds the chain of the open transaction's team.
type ChainStore interface {
	// LockHead holds off the team's other writers until the commit.
	LockHead(ctx context.Context) (Head, error)
	// Extend stores the links and moves the head to the last.
	Extend(ctx context.Context, links []Link) error
}

// History finds events in the chain of the open transaction's team.
type History interface {
	// LinksAbout returns a subject's events, oldest first. bookID is empty for a subject of the whole team.
	LinksAbout(ctx context.Context, bookID, subjectID string) ([]Link, error)
	// Vouchers returns the events that say what a trade is, oldest first. Its row must agree with the last.
	Vouchers(ctx context.Context, bookID, tradeID string) ([]Voucher, error)
	// LastVouched returns for each trade the seq of its last voucher, or 0.
	LastVouched(ctx context.Context, bookID string, tradeIDs []string) ([]int64, error)
}

// Chain appends events. It is the Runner's [op.Chain].
type Chain struct {
	Store ChainStore
}

// Append links the events to the head. They are durable when the transaction commits.
func (c Chain) Append(ctx context.Context, actor op.Actor, now time.Time, events []op.Event) (op.Receipt, error) {
	request := op.RequestFrom(ctx)
	documents := make([]Event, len(events))
	for i, event := range events {
		document, err := draft(event, actor, request, now)
		if err != nil {
			return op.Receipt{}, err
		}
		documents[i] = document
	}

	head, err := c.Store.LockHead(ctx)
	if err != nil {
		return op.Receipt{}, err
	}
	if head.NotBefore.After(now) {
		now = head.NotBefore
	}
	links := make([]Link, len(documents))
	for i, document := range documents {
		document.Seq, document.RecordedAt = head.Seq+1, op.At(now)
		body, err := Canonical(document)
		if err != nil {
			return op.Receipt{}, err
		}
		if len(body) > MaxEventBytes {
			return op.Receipt{}, op.Errorf(op.TooLarge, "its %s event would be over %d MiB, so nothing was stored: send less at once", document.Type, MaxEventBytes>>20)
		}
		contentHash := ContentHash(body)
		links[i] = Link{
			Seq: document.Seq, Type: document.Type, BookID: events[i].BookID, SubjectID: document.SubjectID, ChainedAt: now,
			Body: body, ContentHash: contentHash, PrevHash: head.DataHash, DataHash: DataHash(head.DataHash, contentHash),
		}
		head.Seq, head.DataHash = document.Seq, links[i].DataHash
	}
	if err := c.Store.Extend(ctx, links); err != nil {
		return op.Receipt{}, err
	}
	return links[len(links)-1].Receipt(), nil
}

// draft fills in all of an event that does not depend on the head, so that the lock is held briefly.
func draft(event op.Event, actor op.Actor, request op.Request, now time.Time) (Event, error) {
	value, err := json.Marshal(event.Value)
	if err != nil {
		return Event{}, fmt.Errorf("encode the value of %s: %w", event.Type, err)
	}
	document := Event{
		Version:    FormatVersion,
		TeamID:     actor.TeamID,
		Type:       event.Type,
		OccurredAt: op.At(now),
		SubjectID:  event.SubjectID,
		Actor:      Actor{Kind: actor.Kind, MemberID: actor.MemberID, TokenID: actor.TokenID, Client: request.Client},
		Channel:    request.Channel,
		RequestID:  request.ID,
		Value:      value,
	}
	if !event.OccurredAt.IsZero() {
		document.OccurredAt = op.At(event.OccurredAt)
	}
	if event.BookID != "" {
		document.BookID = &event.BookID
	}
	return document, nil
}
