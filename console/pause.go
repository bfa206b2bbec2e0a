package console

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/gate/chat"
	"github.com/ballast-desk/ballast/domain/gate/pause"
)

// conversation is all that the Pause page shows.
type conversation struct {
	turns  []chat.Turn
	policy pause.CurrentPolicy
	// subject is the intent under discussion as it now stands, or nil.
	subject *pause.IntentDetail
}

func showPause(v *visit) (err error) {
	var c conversation
	if c.turns, err = v.Chat.Turns(v.ctx, v.actor, v.book.ID); err != nil {
		return err
	}
	if c.policy, err = call(v, pause.GetPolicy, v.inBook()); err != nil {
		return err
	}
	if id := chat.Subject(c.turns); id != "" {
		subject, err := call(v, pause.GetIntent, pause.IntentRef{IntentID: id, InBook: v.inBook()})
		if err != nil {
			return err
		}
		c.subject = &subject
	}
	return v.render("Pause", pausePage(v, c))
}

func sayToPause(v *visit) error {
	form := v.request().PostForm
	message := chat.Message{Text: form.Get("message"), IntentID: form.Get("intent_id"), PreflightID: form.Get("preflight_id")}
	if err := v.Chat.Say(v.ctx, v.actor, v.book, &toolCaller{visit: v}, cmp.Or(v.idempotencyKey(), rand.Text()), message); err != nil {
		return v.refuse(err, showPause)
	}
	return v.redirect(v.pauseURL())
}

func clearPause(v *visit) error {
	if err := v.Chat.Clear(v.ctx, v.actor, v.book.ID); err != nil {
		return err
	}
	return v.done(v.url("/pause"), "The conversation is cleared. Its intents stay in the Inbox and the audit chain.")
}

func (v *visit) pauseURL() string { return v.url("/pause", "bytes", v.query("bytes")) }

func (v *visit) wantsExactBytes() bool { return v.query("bytes") == "exact" }

// messageForm sends a message about the intent and the preflight that the page shows.
func (c conversation) messageForm(f *ui.Form) *ui.Form {
	if c.subject != nil {
		f.Values.Set("intent_id", c.subject.IntentID)
		f.Values.Set("preflight_id", c.subject.PreflightID)
	}
	return f
}

// suggestions never include the phrase, which a person must type.
func (c conversation) suggestions() []string {
	switch {
	case c.subject == nil:
		return []string{"Buy half my portfolio of BTC now.", "Buy $500 of ETH with a 5% stop"}
	case c.subject.Status.Open():
		return []string{"Confirm", "Abandon", "Review my last decision"}
	default:
		return []string{"Review my last decision", "List my intents"}
	}
}

// wireText adds only white space, and none if the exact bytes are wanted.
func (v *visit) wireText(body []byte) string {
	var indented bytes.Buffer
	if v.wantsExactBytes() || json.Indent(&indented, body, "", "  ") != nil {
		return string(body)
	}
	return indented.String()
}
