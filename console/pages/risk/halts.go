package risk

import (
	"cmp"
	"strings"

	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/team"
)

// urgentMember is [web.Member] for an urgent request, which skips every rate limit and queue, as the halt operation itself does.
func urgentMember(v *web.Visit) error {
	v.Ctx = op.Urgently(v.Ctx)
	return web.Member(v)
}

// raiseHalt asks for no reason, since nothing may stand between a person and the brake. An agent is chosen as "agent:" and its token's id.
func raiseHalt(v *web.Visit) error {
	form := v.Request().PostForm
	scope, tokenID, _ := strings.Cut(form.Get(web.HaltWhatField), ":")
	in := halt.RaiseInput{
		Scope: halt.Scope(scope), Target: cmp.Or(tokenID, form.Get("target")), Book: form.Get("only_book"),
		Reason: cmp.Or(strings.TrimSpace(form.Get(web.HaltWhyField)), "Halted from the console."),
	}
	if in.Scope == halt.Book {
		in.Target = v.Book.Name
	}
	// The form has no idempotency key, so an old page halts again after a lift. The operation itself makes a second press harmless.
	raised, err := web.Call(v, halt.Raise, in)
	if err != nil {
		return v.Refuse(err, showRoom)
	}
	return v.Done(v.URL("/risk"), "Halted "+raised.What+".")
}

func liftHalt(v *web.Visit) error {
	lifted, err := web.Submit(v, halt.Lift)
	if err != nil {
		return v.Refuse(err, showRoom)
	}
	return v.Done(v.URL("/risk"), "Lifted this halt of "+lifted.What+".")
}

func haltOptions(agents parts.Agents) []ui.Option {
	options := []ui.Option{{Value: string(halt.Symbol), Label: "A symbol"}, {Value: string(halt.Strategy), Label: "A strategy"}}
	for _, token := range agents {
		if token.Status == team.TokenActive {
			options = append(options, ui.Option{Value: string(halt.Agent) + ":" + token.ID, Label: "The agent " + token.Name + ", in " + token.Book})
		}
	}
	return options
}

// haltEnd says what ends a halt.
func haltEnd(v *web.Visit, h halt.View) string {
	switch {
	case h.EndsAt != nil:
		return "It ends on " + h.EndsAt.In(v.Zone).Format("2 Jan at 15:04") + "."
	case h.Limit == halt.Drawdown:
		return "It lasts until an admin resets the peak."
	case h.Limit != "":
		return "It lasts until an admin lifts it."
	default:
		return "It lasts until its author or an admin lifts it."
	}
}
