package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/domain/gate/pause"
	"github.com/ballast-desk/ballast/domain/op"
)

// everyIntent is the tab with no filter. The empty status is taken by the first tab.
const everyIntent pause.Status = "all"

func showInbox(v *visit) error {
	tab := cmp.Or(pause.Status(v.query("status")), pause.StatusWaiting)
	in := pause.ListIntentsInput{InBook: v.inBook(), Paging: v.paging()}
	if tab != everyIntent {
		in.Status = tab
	}
	list, err := call(v, pause.ListIntents, in)
	if err != nil {
		return err
	}
	elsewhere, err := v.otherBooksWaiting()
	if err != nil {
		return err
	}
	var tabs []ui.Link
	for _, status := range []pause.Status{pause.StatusWaiting, pause.StatusPassed, pause.StatusFilled, pause.StatusAbandoned, everyIntent} {
		tabs = append(tabs, ui.Link{Title: format.Words(status), URL: v.url("/inbox", "status", string(status)), Current: status == tab})
	}
	return v.render("Inbox", inboxPage(v, list, tab, tabs, elsewhere))
}

// otherBooksWaiting keeps an empty inbox from hiding an order that is held in another book.
func (v *visit) otherBooksWaiting() (links []ui.Link, err error) {
	for _, book := range v.books {
		if book.ID == v.book.ID {
			continue
		}
		list, err := call(v, pause.ListIntents, pause.ListIntentsInput{Status: pause.StatusWaiting, InBook: op.InBook{Book: book.Name}, Paging: op.Paging{Limit: 1}})
		if err != nil {
			return nil, err
		}
		if len(list.Intents) > 0 {
			links = append(links, ui.Link{Title: book.Name, URL: v.url("/inbox", "book", book.Name)})
		}
	}
	return links, nil
}

func (v *visit) intentURL(id string) string { return v.url("/inbox/view", "intent_id", id) }

func showIntent(v *visit) error {
	intent, err := call(v, pause.GetIntent, pause.IntentRef{IntentID: v.query("intent_id"), InBook: v.inBook()})
	if err != nil {
		return err
	}
	members, err := v.roster()
	if err != nil {
		return err
	}
	return v.render(intentTitle(intent.IntentView), intentPage(v, intent, members))
}

func recheckIntent(v *visit) error {
	out, err := submit(v, pause.RunPreflight)
	return v.afterIntentStep(out.Result, err)
}

func startIntentCooldown(v *visit) error {
	out, err := submit(v, pause.StartCooldown)
	return v.afterIntentStep(out.Result, err)
}

func confirmIntent(v *visit) error {
	out, err := submit(v, pause.Confirm)
	if out.Reason == pause.PhraseRequired {
		err = op.Invalid("phrase", "must be exactly %s", pause.Phrase)
	}
	return v.afterIntentStep(out.Result, err)
}

func abandonIntent(v *visit) error { return v.afterIntentStep(submit(v, pause.Abandon)) }

func (v *visit) afterIntentStep(result pause.Result, err error) error {
	switch {
	case err != nil:
		return v.refuse(err, showIntent)
	case result.Status == pause.StatusRejected:
		v.status, v.problem = http.StatusConflict, &ui.Problem{Message: result.Message}
		return showIntent(v)
	case result.Status == pause.StatusFilled, result.Status == pause.StatusAbandoned, result.Status == pause.StatusPassed:
		return v.done(v.intentURL(result.IntentID), result.Message)
	default:
		return v.done(v.intentURL(result.IntentID), "", result.Message)
	}
}

func intentTitle(intent pause.IntentView) string {
	return format.Words(intent.Side) + " " + format.Price(intent.Quantity) + " " + intent.Symbol
}

// ruleNames is "" for no rules.
func ruleNames(codes []string) string { return strings.ReplaceAll(strings.Join(codes, ", "), "_", " ") }

func failingRules(preflight *pause.PreflightView) string {
	if preflight == nil {
		return ""
	}
	var codes []string
	for _, rule := range preflight.Rules {
		if !rule.Passed {
			codes = append(codes, rule.Code)
		}
	}
	return ruleNames(codes)
}

func ruleFigure(rule pause.RuleView, value *op.Decimal) string {
	if value == nil {
		return format.None
	}
	return format.Price(*value) + map[string]string{"percent": "%", "seconds": " s"}[rule.Unit]
}
