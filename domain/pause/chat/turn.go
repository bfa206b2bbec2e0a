// Package chat is a person's conversation with the pause: each message becomes calls of its tools.
//
// A conversation is one member's scratch pad in one book, so it has no events
// and no operations. What its calls did is in the audit chain.
package chat

import (
	"context"
	"time"

	"github.com/ballast-desk/ballast/domain/pause/chat/route"
)

// Turn is a message and all that came of it.
type Turn struct {
	// Key is the same for a message that is sent twice.
	Key     string
	At      time.Time
	Message string
	// Reply is nil while the turn runs, and for good if its server died.
	Reply *Reply
}

// Reply is the answer to a message. It is stored as JSON.
type Reply struct {
	Routing Routing `json:"routing"`
	// IntentID is the intent that the message captured, if it did.
	IntentID  string     `json:"intent_id,omitempty"`
	Parts     []Part     `json:"parts"`
	Exchanges []Exchange `json:"exchanges"`
}

// Routing is what was made of a message, and by whom.
type Routing struct {
	Action route.Action `json:"action"`
	// Model is empty if the rules chose.
	Model string `json:"model,omitempty"`
	// Fallback is why a model that was due to choose did not.
	Fallback string `json:"fallback,omitempty"`
}

// Part is one paragraph of a reply.
type Part struct {
	Verdict Verdict `json:"verdict,omitempty"`
	Text    string  `json:"text"`
	Items   []Item  `json:"items,omitempty"`
}

// Item is a line under a paragraph: a rule, an event or an intent.
type Item struct {
	Label string `json:"label"`
	Text  string `json:"text"`
	// Ref is an event's hash or an intent's id.
	Ref string `json:"ref,omitempty"`
}

// Verdict heads a paragraph that reports an outcome.
type Verdict string

// The verdicts.
const (
	Passed   Verdict = "passed"
	Held     Verdict = "held"
	Rejected Verdict = "rejected"
	Filled   Verdict = "filled"
	Failed   Verdict = "failed"
)

// Exchange is one tool call as it crossed the endpoint, without its credentials.
type Exchange struct {
	Tool     string        `json:"tool"`
	Sent     Envelope      `json:"sent"`
	Received Envelope      `json:"received"`
	Took     time.Duration `json:"took"`
}

// Envelope is an HTTP message.
type Envelope struct {
	// Head is the first line and the headers.
	Head string `json:"head"`
	Body []byte `json:"body"`
}

// Tools calls the team's tools as the person.
type Tools interface {
	// CallTool decodes the result into out. It returns the exchange even if the call failed.
	CallTool(ctx context.Context, name string, in, out any) (Exchange, error)
}

// Thread names one conversation.
type Thread struct {
	MemberID, BookID string
}

// Store holds the conversations of the open transaction's team.
type Store interface {
	// AddTurn drops all but the newest keep turns. It reports false if the key is taken.
	AddTurn(ctx context.Context, thread Thread, turn Turn, keep int) (added bool, err error)
	SaveReply(ctx context.Context, thread Thread, key string, reply Reply) error
	// Turns lists the oldest first.
	Turns(ctx context.Context, thread Thread) ([]Turn, error)
	ClearTurns(ctx context.Context, thread Thread) error
}
