package guard

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/shopspring/decimal"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/ledger/instrument"
	"github.com/ballast-desk/ballast/domain/op"
)

//go:embed alpaca.json
var alpaca []byte

// at is a gjson path into a tool's arguments or reply. An empty one finds nothing.
type at string

func (p at) in(document gjson.Result) gjson.Result {
	if p == "" {
		return gjson.Result{}
	}
	return document.Get(string(p))
}

// holds reports whether there is a value other than null, false or an empty string.
func (p at) holds(document gjson.Result) bool {
	value := p.in(document)
	return value.Type != gjson.False && value.String() != ""
}

// broker is a mapping file: what the tools of one broker's MCP server do, and where their figures are.
type broker struct {
	// Server is part of the MCP server's name, in any letter case.
	Server string `json:"server"`
	// NoFutures says that a symbol which could be a future, such as CL, is a share.
	NoFutures bool `json:"no_futures"`
	// Unwrap lists the keys of the envelopes around a reply, the outermost first.
	Unwrap []at `json:"unwrap"`
	// A reply says that nothing was placed if one of Rejected holds, and none of Unless.
	Rejected []at `json:"rejected"`
	Unless   []at `json:"unless"`

	Order orderShape `json:"order"`
	Fill  fillShape  `json:"fill"`
	// Tools has names or patterns with a star.
	Tools map[string]tool `json:"tools"`
}

// executionShape is what an order and a fill have in common. An order's quantity and price are the sum and mean of its fills.
type executionShape struct {
	ID       at `json:"id"`
	Symbol   at `json:"symbol"`
	Side     at `json:"side"`
	Quantity at `json:"quantity"`
	Price    at `json:"price"`
	Time     at `json:"time"`
	Fee      at `json:"fee"`
}

type orderShape struct {
	executionShape
	Status  at `json:"status"`
	Legs    at `json:"legs"`
	Trigger at `json:"trigger"`
	// Ended lists the statuses of an order that was stopped before it had filled, and Filled those of one that is complete.
	Ended  []string `json:"ended"`
	Filled []string `json:"filled"`
}

type fillShape struct {
	executionShape
	OrderID at `json:"order_id"`
	// Cumulative is how much of its order had filled, this fill included.
	Cumulative at `json:"cumulative"`
}

// effect is what a tool does to the account's risk.
type effect string

const (
	reads    effect = "read"
	closes   effect = "close"
	places   effect = "place"
	replaces effect = "replace"
	cancels  effect = "cancel"
)

var effects = []effect{reads, closes, places, replaces, cancels}

type tool struct {
	Does effect `json:"does"`

	Symbol        at `json:"symbol"`
	Side          at `json:"side"`
	Quantity      at `json:"quantity"`
	Notional      at `json:"notional"`
	Price         at `json:"price"`
	Trigger       at `json:"trigger"`
	StopLoss      at `json:"stop_loss"`
	ClientOrderID at `json:"client_order_id"`
	OrderID       at `json:"order_id"`
	// Intent is an argument by which the broker itself refuses to open anything.
	Intent struct {
		At      at       `json:"at"`
		Legs    at       `json:"legs"`
		Closing []string `json:"closing"`
	} `json:"intent"`
	Refuse []struct {
		When   at     `json:"when"`
		Unless at     `json:"unless"`
		Say    string `json:"say"`
	} `json:"refuse"`

	Orders at `json:"orders"`
	Fills  at `json:"fills"`
	// Marks is an object whose keys are symbols.
	Marks struct {
		At    at `json:"at"`
		Price at `json:"price"`
		Time  at `json:"time"`
	} `json:"marks"`
}

// loadBrokers reads the mapping files. They come before Alpaca's, so that one can take its place.
func loadBrokers(paths []string) (brokers []broker, err error) {
	for _, name := range paths {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		b, err := parseBroker(content)
		if err != nil {
			return nil, fmt.Errorf("the mapping file %s: %w", name, err)
		}
		brokers = append(brokers, b)
	}
	builtIn, err := parseBroker(alpaca)
	return append(brokers, builtIn), err
}

// parseBroker refuses a key that is unknown or comes twice, since either would leave an argument unjudged.
func parseBroker(content []byte) (b broker, err error) {
	if err := jsonv2.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &b, jsonv2.RejectUnknownMembers(true)); err != nil {
		return b, err
	}
	if b.Server == "" {
		return b, errors.New("server is required")
	}
	for name, t := range b.Tools {
		if _, err := path.Match(name, ""); err != nil {
			return b, fmt.Errorf("the tool %q: %w", name, err)
		}
		if !slices.Contains(effects, t.Does) {
			return b, fmt.Errorf("the tool %q: does must be one of %v; got %q", name, effects, t.Does)
		}
	}
	return b, nil
}

// guards reports whether the call is to this broker. Some clients do not name the server, and then the tool's name must match exactly.
func (b broker) guards(e event) bool {
	if e.server == "" {
		_, listed := b.Tools[e.tool]
		return listed
	}
	return strings.Contains(strings.ToLower(e.server), strings.ToLower(b.Server))
}

// tool finds a tool by its name, or else by the longest pattern that matches.
func (b broker) tool(name string) (tool, bool) {
	if t, ok := b.Tools[name]; ok {
		return t, true
	}
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(b.Tools), longestFirst) {
		if matches, _ := path.Match(pattern, name); matches {
			return b.Tools[pattern], true
		}
	}
	return tool{}, false
}

// multiplier returns 1 if the broker has no futures and the symbol could be mistaken for one. Otherwise it returns nil.
func (b broker) multiplier(symbol string) *op.Decimal {
	if of := instrument.Of(symbol); !b.NoFutures || of.Known() || of.Kind == instrument.Option {
		return nil
	}
	return new(op.Dec(decimal.NewFromInt(1)))
}

func (b broker) unwrap(reply gjson.Result) gjson.Result {
	for _, envelope := range b.Unwrap {
		if inner := envelope.in(reply); inner.IsObject() || inner.IsArray() {
			reply = inner
		}
	}
	return reply
}

func (b broker) rejects(reply gjson.Result) bool {
	holds := func(p at) bool { return p.holds(reply) }
	return slices.ContainsFunc(b.Rejected, holds) && !slices.ContainsFunc(b.Unless, holds)
}

// onlyCloses reports whether the order, or else each of its legs, is marked as closing.
func (t tool) onlyCloses(arguments gjson.Result) bool {
	parts := t.Intent.Legs.in(arguments).Array()
	if len(parts) == 0 {
		parts = []gjson.Result{arguments}
	}
	return !slices.ContainsFunc(parts, func(part gjson.Result) bool { return !slices.Contains(t.Intent.Closing, t.Intent.At.in(part).String()) })
}
