package chat

import (
	"fmt"
	"time"

	"github.com/ballast-desk/ballast/domain/pause"
)

const (
	askForPhrase = "To fill it on paper, type " + pause.Phrase + "."
	helpText     = "I take paper orders and check them against this book's policy. I give no advice. You can say:"
)

var helpItems = []Item{
	{Label: "order", Text: "Buy 5% of my portfolio in ETH with a 4% stop"},
	{Label: "decide", Text: "Confirm · Abandon · Check again"},
	{Label: "look back", Text: "Review my last decision · List my intents"},
	{Label: "mock price", Text: "Quote BTC"},
}

func describe(c pause.Captured) string {
	stop := "no stop"
	if c.StopLoss != nil {
		stop = "a stop at " + c.StopLoss.String()
	}
	share := ""
	if c.PortfolioPct != nil {
		share = fmt.Sprintf(" (%s%% of paper equity)", c.PortfolioPct)
	}
	return fmt.Sprintf("%s %s %s%s at a mock price of %s %s, with %s", c.Side, c.Quantity, c.Symbol, share, c.Price, c.Currency, stop)
}

func failures(rules []pause.RuleView) (items []Item) {
	for _, rule := range rules {
		if !rule.Passed {
			items = append(items, Item{Label: rule.Code, Text: rule.Message})
		}
	}
	return items
}

// retell cites every event, by its place in the chain and its hash.
func retell(review pause.Review) Part {
	part := Part{Text: fmt.Sprintf("Outcome: %s. From the audit chain:", review.Outcome)}
	for _, event := range review.Events {
		part.Items = append(part.Items, Item{Label: fmt.Sprintf("event #%d", event.Seq), Text: event.Summary, Ref: event.DataHash})
	}
	return part
}

func enumerate(intents []pause.IntentView) Part {
	if len(intents) == 0 {
		return Part{Text: "This book has no intents yet."}
	}
	part := Part{Text: "This book's latest intents, newest first:"}
	for _, intent := range intents {
		text := fmt.Sprintf("%s %s %s", intent.Side, intent.Quantity, intent.Symbol)
		if intent.Status == pause.StatusCooling {
			text += fmt.Sprintf(", with %s left", time.Duration(intent.Cooldown.RemainingSeconds)*time.Second)
		}
		part.Items = append(part.Items, Item{Label: string(intent.Status), Text: text, Ref: intent.IntentID})
	}
	return part
}
