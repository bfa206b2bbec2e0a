// Package audit keeps each team's hash chain of events. docs/reference/audit-format.md is the format's specification.
package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ballast-desk/ballast/domain/op"
)

// FormatVersion is the version of the audit format that this build writes.
const FormatVersion = 1

// MaxEventBytes and a line feed make the longest line that a verifier reads. An event
// can never be removed, so a longer one would leave its day's bundles unverifiable for good.
const MaxEventBytes = 16<<20 - 1

// GenesisHash is the prev_hash of a chain's first event.
const GenesisHash = "0000000000000000000000000000000000000000000000000000000000000000"

// Event is the document that is hashed. Its JSON is a released format: golden files pin it.
type Event struct {
	Version    int        `json:"version"`
	TeamID     string     `json:"team_id"`
	Seq        int64      `json:"seq"`
	Type       string     `json:"type"`
	RecordedAt op.Instant `json:"recorded_at"`
	OccurredAt op.Instant `json:"occurred_at"`
	// BookID is null when the event concerns the whole team.
	BookID    *string         `json:"book_id"`
	SubjectID string          `json:"subject_id"`
	Actor     Actor           `json:"actor"`
	Channel   op.Channel      `json:"channel"`
	RequestID string          `json:"request_id"`
	Value     json.RawMessage `json:"value"`
}

// Actor is who caused an event, by ids alone, so that a person can be erased.
type Actor struct {
	Kind     op.ActorKind `json:"kind"`
	MemberID string       `json:"member_id"`
	// TokenID is the agent's token or the person's session.
	TokenID string `json:"token_id"`
	// Client is the name that the calling program declared.
	Client string `json:"client"`
}

// Canonical serialises a document as RFC 8785 JSON.
func Canonical(document any) ([]byte, error) {
	plain, err := json.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("encode: %w", err)
	}
	canonical := jsontext.Value(plain)
	if err := canonical.Canonicalize(); err != nil {
		return nil, fmt.Errorf("canonicalise: %w", err)
	}
	return canonical, nil
}

// ContentHash is the SHA-256 of an event's bytes, in lower-case hex.
func ContentHash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// DataHash links an event to the one before: the SHA-256 of the two hashes' 128 hex characters.
func DataHash(prevHash, contentHash string) string {
	return ContentHash([]byte(prevHash + contentHash))
}
