package alert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/audit"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/imports"
	"github.com/ballast-desk/ballast/domain/ledger"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/risk"
	"github.com/ballast-desk/ballast/domain/risk/conduct"
	"github.com/ballast-desk/ballast/domain/risk/halt"
	"github.com/ballast-desk/ballast/domain/risk/order"
)

// source is an event, with the names that its alert needs.
type source struct {
	audit.Event
	book string
	// agentName is blank for a token that is no agent's.
	agentName func(tokenID string) string
}

// teller turns an event into an alert, or into none. The alert's id, time and book default to the event's.
type teller func(source) (*Alert, error)

var tellers = map[string]teller{
	order.Checked:        decoding(tellHold),
	pause.IntentHeld:     decoding(tellPaperHold),
	halt.Raised:          decoding(tellHalt),
	halt.Lifted:          decoding(tellHalt),
	conduct.OrderDefied:  decoding(tellDefiance),
	audit.TradesImported: decoding(tellImport),
	feed.DeliveryRefused: decoding(tellRefusal),
}

func decoding[Value any](tell func(source, Value) *Alert) teller {
	return func(e source) (*Alert, error) {
		var value Value
		if err := json.Unmarshal(e.Value, &value); err != nil {
			return nil, fmt.Errorf("decode event %d: %w", e.Seq, err)
		}
		return tell(e, value), nil
	}
}

// holdMark is in the canonical bytes of every check that was held. Looking for it saves decoding all the others.
var holdMark = []byte(`"decision":"` + risk.Hold + `"`)

func (r *round) readEvents(ctx context.Context, after int64) error {
	links, err := r.Store.Links(ctx, after, r.last, slices.Sorted(maps.Keys(tellers)))
	names := map[string]string{"": ""}
	agentName := func(tokenID string) string {
		if _, known := names[tokenID]; !known && err == nil {
			names[tokenID], err = r.Store.AgentName(ctx, tokenID)
		}
		return names[tokenID]
	}
	for _, link := range links {
		if link.Type == order.Checked && !bytes.Contains(link.Body, holdMark) {
			continue
		}
		e := source{agentName: agentName}
		if i := slices.IndexFunc(r.books, func(b op.Book) bool { return b.ID == link.BookID }); i >= 0 {
			e.book = r.books[i].Name
		}
		var a *Alert
		var damaged error
		if e.Event, damaged = link.Event(); damaged == nil {
			a, damaged = tellers[link.Type](e)
		}
		if r.skipped = errors.Join(r.skipped, damaged); a != nil {
			a.ID, a.At, a.Book, a.Path = cmp.Or(a.ID, stableID(link.DataHash)), link.ChainedAt, e.book, pagePath(a.Path, e.book)
			r.told = append(r.told, told{link.Seq, *a})
		}
	}
	return err
}

// who names an agent at the start of a sentence.
func who(agent string) string {
	if agent == "" {
		return "Someone"
	}
	return "The agent " + quote(agent)
}

type holdFigures struct {
	DecisionID string     `json:"decision_id"`
	Agent      string     `json:"agent,omitempty"`
	Symbol     string     `json:"symbol"`
	Side       order.Side `json:"side"`
	Quantity   op.Decimal `json:"quantity"`
	Price      op.Decimal `json:"price"`
	Value      op.Decimal `json:"value"`
	Risk       op.Decimal `json:"risk"`
	Currency   string     `json:"currency"`
	ExpiresAt  op.Instant `json:"expires_at"`
}

// tellHold gives one id to all the checks of one hold, since an agent asks again and again while it waits.
func tellHold(e source, v order.Value) *Alert {
	if v.Answer == nil || v.Answer.Decision != risk.Hold || v.Status != order.Held || v.ExpiresAt == nil {
		return nil
	}
	o, places := v.Figures, int32(op.CurrencyPlaces(v.Figures.Currency))
	f := holdFigures{
		DecisionID: e.SubjectID, Agent: e.agentName(e.Actor.TokenID), Symbol: v.Symbol, Side: v.Side, Quantity: op.Dec(o.Closes.Add(o.Opens)), Price: op.Dec(o.Price),
		Value: op.Dec(o.Value.RoundCeil(places)), Risk: op.Dec(o.Risk.RoundCeil(places)), Currency: o.Currency, ExpiresAt: *v.ExpiresAt,
	}
	return &Alert{
		ID: stableID(e.SubjectID, v.ExpiresAt.String()), Type: OrderHeld, Path: "/orders/view?decision_id=" + e.SubjectID, Figures: figures(f),
		Text: fmt.Sprintf("%s waits for approval to %s %s %s at %s in %s, which opens %s %s and risks %s %[8]s.",
			who(f.Agent), f.Side, f.Quantity, quote(f.Symbol), f.Price, e.book, f.Value, f.Currency, f.Risk),
	}
}

// paperOrder is the part of intent.held that an alert tells of.
type paperOrder struct {
	Symbol    string     `json:"symbol"`
	Side      string     `json:"side"`
	Quantity  op.Decimal `json:"quantity"`
	Price     op.Decimal `json:"price"`
	Currency  string     `json:"currency"`
	HeldFor   []string   `json:"held_for"`
	ExpiresAt op.Instant `json:"expires_at"`
}

type intentValue struct {
	Intent paperOrder `json:"intent"`
}

// tellPaperHold returns no alert for an order that is held only for repeating another, since the first order already raised one.
func tellPaperHold(e source, v intentValue) *Alert {
	o, agent := v.Intent, e.agentName(e.Actor.TokenID)
	if slices.Equal(o.HeldFor, []string{risk.RestatedOrder}) {
		return nil
	}
	return &Alert{
		Type: OrderHeld, Path: "/inbox/view?intent_id=" + e.SubjectID,
		Text: fmt.Sprintf("%s has a paper order to %s %s %s at %s in %s, which is held for %s.",
			who(agent), o.Side, o.Quantity, quote(o.Symbol), o.Price, e.book, strings.Join(o.HeldFor, ", ")),
		Figures: figures(struct {
			IntentID string `json:"intent_id"`
			Agent    string `json:"agent,omitempty"`
			paperOrder
		}{e.SubjectID, agent, o}),
	}
}

type haltFigures struct {
	HaltID string      `json:"halt_id"`
	Scope  halt.Scope  `json:"scope"`
	Target string      `json:"target,omitempty"`
	Reason string      `json:"reason"`
	Limit  halt.Limit  `json:"limit,omitempty"`
	Equity *op.Decimal `json:"equity,omitempty"`
	Floor  *op.Decimal `json:"floor,omitempty"`
	EndsAt *op.Instant `json:"ends_at,omitempty"`
}

func tellHalt(e source, v halt.Value) *Alert {
	h := halt.Halt{Scope: v.Scope, Target: quote(v.Target), BookName: e.book}
	if v.Scope == halt.Agent {
		h.AgentName = quote(e.agentName(v.Target))
	}
	reason := cmp.Or(v.LiftReason, v.Reason)
	f := haltFigures{HaltID: e.SubjectID, Scope: v.Scope, Target: v.Target, Reason: op.Clip(reason, maxQuote), Limit: v.Limit, EndsAt: v.EndsAt}
	if v.Breach != nil {
		f.Equity, f.Floor = op.OptionalDec(&v.Breach.Equity), op.OptionalDec(&v.Breach.Floor)
	}
	a := &Alert{Type: HaltRaised, Text: "Trading is halted for " + h.What(), Path: "/risk", Figures: figures(f)}
	if e.Type == halt.Lifted {
		a.Type, a.Text = HaltLifted, "A halt of "+h.What()+" is lifted"
	} else if v.EndsAt != nil {
		a.Text += " until " + minute(v.EndsAt.Time)
	}
	a.Text += ": " + quote(reason) + "."
	return a
}

type defianceFigures struct {
	PositionID string           `json:"position_id"`
	Class      conduct.Class    `json:"class"`
	Cause      conduct.Cause    `json:"cause,omitempty"`
	TokenID    string           `json:"token_id,omitempty"`
	Agent      string           `json:"agent,omitempty"`
	Symbol     string           `json:"symbol"`
	Side       ledger.Direction `json:"side"`
	Quantity   *op.Decimal      `json:"quantity,omitempty"`
	Allowed    *op.Decimal      `json:"allowed,omitempty"`
	DecisionID string           `json:"decision_id,omitempty"`
}

func tellDefiance(e source, v conduct.Value) *Alert {
	f := defianceFigures{
		PositionID: e.SubjectID, Class: v.Class, Cause: v.Cause, TokenID: v.TokenID, Agent: e.agentName(v.TokenID),
		Symbol: v.Symbol, Side: v.Side, Allowed: op.OptionalDec(v.Allowed), DecisionID: v.DecisionID,
	}
	if v.Quantity.IsPositive() {
		f.Quantity = new(op.Dec(v.Quantity))
	}
	v.Symbol = quote(v.Symbol)
	return &Alert{Type: OrderDefied, Text: fmt.Sprintf("%s %s, in the book %s.", who(f.Agent), v.Deed(), e.book), Path: "/conduct", Figures: figures(f)}
}

type disagreements struct {
	Unconfirmed int `json:"unconfirmed"`
	Unmentioned int `json:"unmentioned"`
	Doubtful    int `json:"doubtful"`
}

// importValue is the part of trades.imported that says what did not agree.
type importValue struct {
	disagreements
	Verdict string `json:"verdict"`
	Answers struct {
		Totals imports.Ruling `json:"totals"`
	} `json:"answers"`
	Reconciled bool `json:"reconciled"`
}

func tellImport(e source, v importValue) *Alert {
	if v.Verdict == "same" || v.Verdict == "different" {
		v.Doubtful = 0 // the importer has settled them
	}
	var found []string
	note := func(count int, noun, fault string) {
		if count > 0 {
			found = append(found, op.Plural(count, noun)+" "+fault)
		}
	}
	note(v.Unconfirmed, "claim", "that it does not confirm")
	note(v.Unmentioned, "trade", "that nobody recorded")
	note(v.Doubtful, "pair", "that may be one trade")
	path, totalsDiffer := "/reconciliation", v.Answers.Totals == imports.Ignore && !v.Reconciled
	if len(found) == 0 {
		path = "/import"
	}
	if totalsDiffer {
		found = append(found, "totals of its own that differ from its rows")
	}
	if len(found) == 0 {
		return nil
	}
	return &Alert{
		Type: ReconciliationFailed, Path: path, Text: fmt.Sprintf("A statement imported into %s does not reconcile: %s.", e.book, strings.Join(found, ", ")),
		Figures: figures(struct {
			ImportID string `json:"import_id"`
			disagreements
			TotalsDiffer bool `json:"totals_differ"`
		}{e.SubjectID, v.disagreements, totalsDiffer}),
	}
}

// tellRefusal gives one id to a feed's refusals of one hour, since a sender that is broken stays so.
func tellRefusal(e source, v feed.Value) *Alert {
	return &Alert{
		ID: stableID(e.SubjectID + e.RecordedAt.Truncate(time.Hour).String()), Type: ReconciliationFailed, Path: "/connect",
		Text: fmt.Sprintf("The feed %s of %s has a delivery that could not be recorded: %s.", quote(v.Name), e.book, quote(v.Cause)),
		Figures: figures(struct {
			FeedID string `json:"feed_id"`
		}{e.SubjectID}),
	}
}
