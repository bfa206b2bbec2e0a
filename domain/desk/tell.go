package desk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/constitution"
	"github.com/ballast-desk/ballast/domain/gate"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// clockSlack allows for a broker's clock, and for times given to the minute.
const clockSlack = 2 * time.Minute

// untold stands for an event whose bytes are not to be believed.
var untold = Account{Summary: "This event cannot be retold."}

// These are the parts of other packages' released events that a timeline reads.
type (
	intentValue struct {
		Intent struct {
			Symbol    string `json:"symbol"`
			Strategy  string `json:"strategy_name"`
			Reasoning string `json:"reasoning"`
		} `json:"intent"`
	}
	tradeValue struct {
		ledger.DecisionRecord
		Reason string `json:"reason"`
	}
	ruleValue struct {
		Strategy    string `json:"strategy"`
		Severity    string `json:"severity"`
		Description string `json:"description"`
		Evidence    string `json:"evidence"`
		Reason      string `json:"reason"`
		Pattern     string `json:"pattern"`
	}
)

// tell words an event from its bytes alone.
func tell(kind Kind, link audit.Link) Account {
	switch {
	case link.Type == ledger.RecallAnswered:
		return told(link, tellRecall)
	case link.Type == gate.CheckAnswered:
		return told(link, tellCheck)
	case kind == Decision:
		return told(link, tellOrder)
	case kind == Intent:
		return told(link, tellIntent)
	case kind == Trade:
		return told(link, tellTrade)
	default:
		return told(link, tellRule)
	}
}

func told[Value any](link audit.Link, word func(audit.Event, Value) Account) Account {
	event, value, ok := read[Value](link)
	if !ok {
		return untold
	}
	account := word(event, value)
	account.Details = slices.DeleteFunc(account.Details, func(detail string) bool { return detail == "" })
	return account
}

func tellRecall(_ audit.Event, v ledger.RecallValue) Account {
	return Account{
		Summary: fmt.Sprintf("Asked memory about %s, and was shown %s, %s and %s.", v.Query.Symbol,
			op.Plural(len(v.Shown.Trades), "trade"), op.Plural(len(v.Shown.Beliefs), "belief"), op.Plural(len(v.Shown.Warnings), "warning")),
		Details: []string{v.Query.MarketContext}, symbol: v.Query.Symbol, strategy: v.Query.StrategyName,
	}
}

func tellCheck(_ audit.Event, v gate.CheckValue) Account {
	check := v.Shown.Check
	if check == nil {
		return untold
	}
	setup := gate.Setup{Strategy: check.StrategyName, Symbol: v.Symbol, Regime: check.ContextRegime, Direction: check.Direction}
	asked := "Asked the gate about "
	if check.AsOf != nil {
		asked = "Replayed the gate's answer about "
	}
	return Account{
		Summary: asked + setup.String() + ".", Details: check.Reasons, Advice: check.Verdict,
		symbol: v.Symbol, strategy: check.StrategyName,
	}
}

func tellOrder(event audit.Event, v order.Value) Account {
	account := Account{Summary: v.Summary(event.Type), Details: []string{v.Reason}, symbol: v.Symbol, strategy: v.Strategy}
	if v.Answer != nil {
		account.Details = slices.Concat(v.Answer.Reasons, []string{v.Reasoning})
	}
	return account
}

func tellIntent(event audit.Event, v intentValue) Account {
	summary, err := pause.Summarise(event.Type, event.Value)
	if err != nil {
		return untold
	}
	account := Account{Summary: summary, symbol: v.Intent.Symbol, strategy: v.Intent.Strategy}
	if event.Type == pause.IntentCaptured {
		account.Details = []string{v.Intent.Reasoning}
	}
	return account
}

func tellTrade(event audit.Event, v tradeValue) Account {
	t := v.Trade
	account := Account{
		symbol: t.Symbol, strategy: t.StrategyName, Details: []string{v.Reason},
		Trade: &TradeResult{PnL: op.Dec(t.PnL), Currency: v.Currency, Provenance: t.Provenance, ClosedAt: t.ClosedAt.Time, Voided: t.Voided},
	}
	if t.PnLR != nil {
		account.Trade.PnLR = new(t.PnLR.InexactFloat64())
	}
	verb := "Corrected to"
	switch {
	case ledger.RecordsTrades(event.Type):
		verb, account.Details, account.Warning = "Recorded", []string{t.MarketContext, t.Reflection}, misgiving(t, v.Decision)
		if event.Type == audit.TradesImported {
			verb = "Imported"
		}
	case t.Voided:
		verb = "Voided"
	case event.Type == audit.TradesRevised:
		verb = "Reconciled to"
	}
	account.Summary = fmt.Sprintf("%s a %s trade in %s under %s, from %s to %s.", verb, t.Direction, t.Symbol, t.StrategyName, t.EntryPrice, t.ExitPrice)
	return account
}

// misgiving says why the decision that a trade cites does not vouch for it.
func misgiving(t ledger.TradeValue, cited *ledger.Citation) string {
	if cited == nil {
		return ""
	}
	check := cited.Shown.Check
	switch {
	case check != nil && check.AsOf != nil:
		return "The check that it cites was a replay of an earlier time, which clears no order."
	case cmp.Or(t.EntryTimestamp, &t.ClosedAt).Before(cited.MadeAt.Add(-clockSlack)):
		return "By its own times, the trade began before the recall or check that it is linked to, so that cannot have informed it."
	case cited.Inferred || check == nil:
		return ""
	case check.StrategyName != t.StrategyName:
		return "The check that it cites was of another strategy."
	case check.Verdict == string(gate.Skip):
		return "The check that it cites said to skip it."
	default:
		return ""
	}
}

func tellRule(event audit.Event, v ruleValue) Account {
	switch event.Type {
	case constitution.LessonAdded:
		return Account{Summary: "Added a lesson of " + v.Severity + " severity.", Details: []string{v.Description, v.Evidence}, strategy: v.Strategy}
	case constitution.LessonSuperseded:
		return Account{Summary: "Superseded the lesson.", Details: []string{v.Reason}}
	case constitution.BanLifted:
		return Account{Summary: "Lifted the ban on " + v.Pattern + "."}
	case constitution.BanExplained:
		return Account{Summary: "Gave a lesson as the reason for the ban on " + v.Pattern + "."}
	case constitution.BanAdded:
		return Account{Summary: "Banned " + v.Pattern + " from the team's code."}
	default:
		return Account{Summary: strings.ReplaceAll(event.Type, ".", " ") + "."}
	}
}
