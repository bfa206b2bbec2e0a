package risk

import (
	"cmp"
	"net/http"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// everyIntent is the tab with no filter. The empty status is taken by the first tab.
const everyIntent pause.Status = "all"

// heldShown is more real orders than a person decides in one sitting. The Orders page has the rest.
const heldShown = 20

func showInbox(v *web.Visit) error {
	tab := cmp.Or(pause.Status(v.Query("status")), pause.StatusWaiting)
	in := pause.ListIntentsInput{InBook: v.InBook(), Paging: v.Paging()}
	if tab != everyIntent {
		in.Status = tab
	}
	list, err := web.Call(v, pause.ListIntents, in)
	if err != nil {
		return err
	}
	elsewhere, err := otherBooksWaiting(v, true)
	if err != nil {
		return err
	}
	held, err := heldOrders(v, v.Book.Name, heldShown)
	if err != nil {
		return err
	}
	var tabs []ui.Link
	for _, status := range []pause.Status{pause.StatusWaiting, pause.StatusPassed, pause.StatusFilled, pause.StatusAbandoned, everyIntent} {
		tabs = append(tabs, ui.Link{Title: format.Words(status), URL: v.URL("/inbox", "status", string(status)), Current: status == tab})
	}
	return v.Render("Inbox", inboxPage(v, held, list, tab, tabs, elsewhere))
}

// OtherBooksWaiting keeps an empty inbox from hiding an order that is held in another book.
// It looks at paper orders alone, since [Brakes] has the real ones.
func OtherBooksWaiting(v *web.Visit) ([]ui.Link, error) { return otherBooksWaiting(v, false) }

func otherBooksWaiting(v *web.Visit, realToo bool) (links []ui.Link, err error) {
	for _, book := range v.Books {
		if book.ID == v.Book.ID {
			continue
		}
		list, err := web.Call(v, pause.ListIntents, pause.ListIntentsInput{Status: pause.StatusWaiting, InBook: op.InBook{Book: book.Name}, Paging: op.Paging{Limit: 1}})
		if err != nil {
			return nil, err
		}
		var held order.Listing
		if realToo {
			if held, err = heldOrders(v, book.Name, 1); err != nil {
				return nil, err
			}
		}
		if len(list.Intents)+len(held.Orders) > 0 {
			links = append(links, ui.Link{Title: book.Name, URL: v.URL("/inbox", "book", book.Name)})
		}
	}
	return links, nil
}

func showIntent(v *web.Visit) error {
	intent, err := web.Call(v, pause.GetIntent, pause.IntentRef{IntentID: v.Query("intent_id"), InBook: v.InBook()})
	if err != nil {
		return err
	}
	actors, err := parts.LoadActors(v)
	if err != nil {
		return err
	}
	return v.Render(IntentTitle(intent.IntentView), intentPage(v, intent, actors))
}

func recheckIntent(v *web.Visit) error {
	out, err := web.Submit(v, pause.RunPreflight)
	return afterIntentStep(v, out.Result, err)
}

func startIntentCooldown(v *web.Visit) error {
	out, err := web.Submit(v, pause.StartCooldown)
	return afterIntentStep(v, out.Result, err)
}

func confirmIntent(v *web.Visit) error {
	out, err := web.Submit(v, pause.Confirm)
	if out.Reason == pause.PhraseRequired {
		err = op.Invalid("phrase", "must be exactly %s", pause.Phrase)
	}
	return afterIntentStep(v, out.Result, err)
}

func abandonIntent(v *web.Visit) error {
	result, err := web.Submit(v, pause.Abandon)
	return afterIntentStep(v, result, err)
}

func afterIntentStep(v *web.Visit, result pause.Result, err error) error {
	switch {
	case err != nil:
		return v.Refuse(err, showIntent)
	case result.Status == pause.StatusRejected:
		v.Status, v.Problem = http.StatusConflict, &ui.Problem{Message: result.Message}
		return showIntent(v)
	case result.Status == pause.StatusFilled, result.Status == pause.StatusAbandoned, result.Status == pause.StatusPassed:
		return v.Done(v.IntentURL(result.IntentID), result.Message)
	default:
		return v.Done(v.IntentURL(result.IntentID), "", result.Message)
	}
}

// IntentTitle names an order by its side, quantity and symbol.
func IntentTitle(intent pause.IntentView) string {
	return format.Words(intent.Side) + " " + format.Price(intent.Quantity) + " " + intent.Symbol
}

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
	return parts.RuleNames(codes)
}

func ruleFigure(rule pause.RuleView, value *op.Decimal) string {
	if value == nil {
		return format.None
	}
	return format.Price(*value) + map[string]string{"percent": "%", "seconds": " s"}[rule.Unit]
}
