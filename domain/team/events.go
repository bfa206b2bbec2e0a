package team

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/ballast-desk/ballast/domain/op"
)

// The types here are hashed into the chain: their JSON is a released format.

type teamValue struct {
	Slug string `json:"slug"`
	Demo bool   `json:"demo"`
}

func teamCreated(t Team) op.Event {
	return op.Event{Type: "team.created", SubjectID: t.ID, Value: teamValue{Slug: t.Slug, Demo: t.Demo}}
}

type deletionValue struct {
	DeleteAfter *op.Instant `json:"delete_after"`
}

func deletionEvent(eventType, teamID string, deleteAfter *time.Time) op.Event {
	return op.Event{Type: eventType, SubjectID: teamID, Value: deletionValue{DeleteAfter: op.OptionalAt(deleteAfter)}}
}

type memberValue struct {
	Role     op.Role     `json:"role"`
	JoinedAt op.Instant  `json:"joined_at"`
	LeftAt   *op.Instant `json:"left_at"`
	// InvitationID is the invitation that a joining member used up.
	InvitationID *string `json:"invitation_id,omitempty"`
}

func memberEvent(eventType string, m Member, invitationID *string) op.Event {
	return op.Event{Type: eventType, SubjectID: m.ID, Value: memberValue{
		Role: m.Role, JoinedAt: op.At(m.JoinedAt), LeftAt: op.OptionalAt(m.LeftAt), InvitationID: invitationID,
	}}
}

type invitationValue struct {
	Role      op.Role     `json:"role"`
	InvitedBy string      `json:"invited_by"`
	ExpiresAt op.Instant  `json:"expires_at"`
	RevokedAt *op.Instant `json:"revoked_at"`
}

func invitationEvent(eventType string, i Invitation) op.Event {
	return op.Event{Type: eventType, SubjectID: i.ID, Value: invitationValue{
		Role: i.Role, InvitedBy: i.InvitedBy, ExpiresAt: op.At(i.ExpiresAt), RevokedAt: op.OptionalAt(i.RevokedAt),
	}}
}

type bookValue struct {
	Name           string          `json:"name"`
	Currency       string          `json:"currency"`
	StartingEquity decimal.Decimal `json:"starting_equity"`
	Timezone       string          `json:"timezone"`
	DrawdownLimit  decimal.Decimal `json:"drawdown_limit"`
	Reason         string          `json:"reason,omitempty"`
}

func bookEvent(eventType string, b op.Book, reason string) op.Event {
	return op.Event{Type: eventType, BookID: b.ID, SubjectID: b.ID, Value: bookValue{
		Name: b.Name, Currency: b.Currency, StartingEquity: b.StartingEquity,
		Timezone: b.Zone.String(), DrawdownLimit: b.DrawdownLimit, Reason: reason,
	}}
}

type tokenValue struct {
	Name      string      `json:"name"`
	MemberID  string      `json:"member_id"`
	Scopes    []op.Scope  `json:"scopes"`
	ReadOnly  bool        `json:"read_only"`
	ExpiresAt op.Instant  `json:"expires_at"`
	RevokedAt *op.Instant `json:"revoked_at"`
}

func tokenEvent(eventType string, t Token) op.Event {
	return op.Event{Type: eventType, BookID: t.BookID, SubjectID: t.ID, Value: tokenValue{
		Name: t.Name, MemberID: t.MemberID, Scopes: t.Scopes, ReadOnly: t.ReadOnly,
		ExpiresAt: op.At(t.ExpiresAt), RevokedAt: op.OptionalAt(t.RevokedAt),
	}}
}
