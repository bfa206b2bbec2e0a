package risk

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/chat"
	"github.com/ballast-desk/ballast/domain/risk"
)

// conversation is all that the Pause page shows.
type conversation struct {
	turns  []chat.Turn
	policy risk.CurrentPolicy
	// subject is the intent under discussion as it now stands, or nil.
	subject *pause.IntentDetail
}

func showPause(v *web.Visit) (err error) {
	var c conversation
	if c.turns, err = v.Chat.Turns(v.Ctx, v.Actor, v.Book.ID); err != nil {
		return err
	}
	if c.policy, err = web.Call(v, risk.GetPolicy, v.InBook()); err != nil {
		return err
	}
	if id := chat.Subject(c.turns); id != "" {
		subject, err := web.Call(v, pause.GetIntent, pause.IntentRef{IntentID: id, InBook: v.InBook()})
		if err != nil {
			return err
		}
		c.subject = &subject
	}
	return v.Render("Pause", pausePage(v, c))
}

func sayToPause(v *web.Visit) error {
	form := v.Request().PostForm
	message := chat.Message{Text: form.Get("message"), IntentID: form.Get("intent_id"), PreflightID: form.Get("preflight_id")}
	if err := v.Chat.Say(v.Ctx, v.Actor, v.Book, &toolCaller{visit: v}, cmp.Or(v.IdempotencyKey(), rand.Text()), message); err != nil {
		return v.Refuse(err, showPause)
	}
	return v.Redirect(pauseURL(v))
}

func clearPause(v *web.Visit) error {
	if err := v.Chat.Clear(v.Ctx, v.Actor, v.Book.ID); err != nil {
		return err
	}
	return v.Done(v.URL("/pause"), "The conversation is cleared. Its intents stay in the Inbox and the audit chain.")
}

func pauseURL(v *web.Visit) string { return v.URL("/pause", "bytes", v.Query("bytes")) }

func wantsExactBytes(v *web.Visit) bool { return v.Query("bytes") == "exact" }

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

// wireText indents a JSON body for display, unless the visitor asked for the exact bytes.
func wireText(v *web.Visit, body []byte) string {
	var indented bytes.Buffer
	if wantsExactBytes(v) || json.Indent(&indented, body, "", "  ") != nil {
		return string(body)
	}
	return indented.String()
}
