package chat

import (
	"context"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/chat/route"
)

// listedIntents is as many as read well in a reply. The inbox has them all.
const listedIntents = 5

// answer is a reply in the making.
type answer struct {
	Reply
	tools   Tools
	book    op.InBook
	message Message
}

// use calls an operation's tool, and keeps the exchange.
func use[In, Out any](ctx context.Context, a *answer, operation *op.Operation[In, Out], in In) (out Out, err error) {
	exchange, err := a.tools.CallTool(ctx, operation.Name, in, &out)
	a.Exchanges = append(a.Exchanges, exchange)
	return out, err
}

func (a *answer) say(verdict Verdict, text string, items ...Item) {
	a.Parts = append(a.Parts, Part{verdict, text, items})
}

func (a *answer) act(ctx context.Context) {
	free := map[route.Action]func(context.Context) error{route.Order: a.order, route.Review: a.review, route.List: a.list, route.Quote: a.quote}
	onIntent := map[route.Action]func(context.Context, pause.IntentRef) error{
		route.Confirm: a.confirm, route.Abandon: a.abandon, route.Preflight: a.preflight,
		route.Cooldown: func(ctx context.Context, intent pause.IntentRef) error {
			return a.cool(ctx, intent, a.message.PreflightID)
		},
	}
	var err error
	switch action := a.Routing.Action; {
	case free[action] != nil:
		err = free[action](ctx)
	case onIntent[action] == nil:
		a.say("", helpText, helpItems...)
	case a.message.IntentID == "":
		a.say("", "This conversation has no order yet. State one first, or open an agent's in the Inbox.")
	default:
		err = onIntent[action](ctx, pause.IntentRef{IntentID: a.message.IntentID, InBook: a.book})
	}
	if err != nil {
		a.say(Failed, op.AsError(err).Message)
	}
}

func (a *answer) order(ctx context.Context) error {
	captured, err := use(ctx, a, pause.Capture, pause.CaptureInput{Text: a.message.Text, InBook: a.book})
	if err != nil {
		return err
	}
	if captured.IntentID == "" {
		a.say("", captured.Question)
		return nil
	}
	a.IntentID = captured.IntentID
	a.say("", "Understood: "+describe(captured)+".")
	return a.preflight(ctx, pause.IntentRef{IntentID: captured.IntentID, InBook: a.book})
}

// preflight also starts the cooldown of an intent that it leaves held.
func (a *answer) preflight(ctx context.Context, intent pause.IntentRef) error {
	result, err := use(ctx, a, pause.RunPreflight, pause.PreflightInput{IntentRef: intent})
	switch {
	case err != nil:
		return err
	case result.Status == pause.StatusRejected:
		a.say(Rejected, result.Message)
	case result.Status == pause.StatusPassed:
		a.say(Passed, "It is within every limit. "+askForPhrase)
	case result.Passed:
		a.say(Held, "It is within every limit now, but an order that was held still needs its cooldown and the phrase.")
	default:
		a.say(Held, "It fails these rules:", failures(result.Rules)...)
	}
	if result.Status == pause.StatusHeld {
		return a.cool(ctx, intent, result.PreflightID)
	}
	return nil
}

func (a *answer) cool(ctx context.Context, intent pause.IntentRef, preflightID string) error {
	if preflightID == "" {
		return a.preflight(ctx, intent)
	}
	result, err := use(ctx, a, pause.StartCooldown, pause.CooldownInput{IntentRef: intent, PreflightID: preflightID})
	if err == nil {
		a.report(result.Result)
	}
	return err
}

// confirm offers the message itself as the phrase. So every attempt is the person's own words, and is on record.
func (a *answer) confirm(ctx context.Context, intent pause.IntentRef) error {
	result, err := use(ctx, a, pause.Confirm, pause.ConfirmInput{IntentRef: intent, Phrase: a.message.Text, PreflightID: a.message.PreflightID})
	switch {
	case err != nil:
		return err
	case result.Reason == pause.PhraseRequired:
		a.say("", "Nothing is filled yet. "+askForPhrase)
	case result.Reason == pause.PreflightMismatch:
		a.say(Rejected, "The order was checked again after this page was drawn. Read its rules, then confirm again.")
	case result.Reason == pause.PolicyChanged:
		a.say(Rejected, "The policy has changed, so the order is checked again.")
		return a.preflight(ctx, intent)
	case result.Preflight != nil:
		a.say(Rejected, result.Message, failures(result.Preflight.Rules)...)
		if result.IntentStatus == pause.StatusHeld {
			return a.cool(ctx, intent, result.Preflight.PreflightID)
		}
	default:
		a.report(result.Result)
	}
	return nil
}

func (a *answer) abandon(ctx context.Context, intent pause.IntentRef) error {
	result, err := use(ctx, a, pause.Abandon, pause.AbandonInput{IntentRef: intent})
	if err == nil {
		a.report(result)
	}
	return err
}

func (a *answer) report(result pause.Result) {
	a.say(map[pause.Status]Verdict{pause.StatusRejected: Rejected, pause.StatusFilled: Filled}[result.Status], result.Message)
}

func (a *answer) review(ctx context.Context) error {
	in := pause.ReviewInput{InBook: a.book}
	if !route.AsksForLast(a.message.Text) {
		in.IntentID = a.message.IntentID
	}
	review, err := use(ctx, a, pause.ReviewDecision, in)
	if op.Is(err, op.NotFound) && in.IntentID == "" {
		a.say("", "You have no decision to review in this book yet. Agents' orders are in the Inbox.")
		return nil
	} else if err == nil {
		a.Parts = append(a.Parts, retell(review))
	}
	return err
}

func (a *answer) list(ctx context.Context) error {
	list, err := use(ctx, a, pause.ListIntents, pause.ListIntentsInput{InBook: a.book, Paging: op.Paging{Limit: listedIntents}})
	if err == nil {
		a.Parts = append(a.Parts, enumerate(list.Intents))
	}
	return err
}

func (a *answer) quote(ctx context.Context) error {
	symbol, ok := route.Symbol(a.message.Text)
	if !ok {
		a.say("", `Which one symbol? Write its ticker in capitals, as in "Quote BTC".`)
		return nil
	}
	quote, err := use(ctx, a, pause.GetQuote, pause.QuoteInput{Symbol: symbol, InBook: a.book})
	if err == nil {
		a.say("", "The mock price of "+quote.Symbol+" is "+quote.Price.String()+" "+quote.Currency+". "+quote.Message)
	}
	return err
}
