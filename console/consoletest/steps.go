package consoletest

import "net/http"

// AddLesson adds a lesson through its form.
func (b *Browser) AddLesson(description, ban string) Page {
	return b.Get(b.Home+"/constitution/lessons/new").
		Send("/lessons/new", "strategy_name", "Momentum", "category", "timing", "description", description, "new_ban", ban)
}

// Preview uploads a file on the Import page.
func (b *Browser) Preview(file string) Page {
	return b.Get(b.Home+"/import").Upload("/import", map[string]string{"file": file})
}

// Answer asks for another preview.
func (p Page) Answer(pairs ...string) Page {
	_, values := p.Form("/import/")
	return p.Browser.Do(http.MethodPost, p.Browser.Home+"/import/preview", With(values, pairs...))
}

// Say sends a message from the composer, which is the page's first form with one.
func (p Page) Say(message string) Page {
	p.Browser.t.Helper()
	return p.Within("composer").Send("/pause", "message", message)
}

// LastReply is the text of the Pause page's newest reply.
func (p Page) LastReply() string { return p.MustBeOK().Within("reply").Text() }

// These are messages for the Pause page.
const (
	PaperPhrase = "CONFIRM PAPER ORDER"
	RashOrder   = "Buy half my portfolio of BTC now."
	ModestOrder = "Buy $900 of ETH with a 5% stop"
)
