package pattern

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/op"
)

// DefaultConfidence is that of a pattern that states none.
const DefaultConfidence = 0.5

// draft is a pattern as a client sends it. Its tags are the format's defaults and limits.
type draft struct {
	ID          string        `json:"pattern_id,omitempty" maxLength:"64"`
	Name        string        `json:"name"`
	Description string        `json:"description,omitempty" maxLength:"2000"`
	Source      string        `json:"source,omitempty" maxLength:"64" default:"llm_discovery"`
	CreatedAt   string        `json:"created_at,omitempty"`
	Confidence  *float64      `json:"confidence,omitempty" minimum:"0" maximum:"1"`
	SampleCount int           `json:"sample_count,omitempty" minimum:"0"`
	Entry       *draftEntry   `json:"entry_condition"`
	Exit        draftExit     `json:"exit_condition,omitempty"`
	Validity    draftValidity `json:"validity_conditions,omitempty"`
}

type draftEntry struct {
	Direction   Direction        `json:"direction,omitempty" enum:"long,short" alias:"buy=long,sell=short" default:"long"`
	Description string           `json:"description,omitempty" maxLength:"2000"`
	Conditions  []draftCondition `json:"conditions,omitempty"`
}

type draftCondition struct {
	Field string          `json:"field"`
	Op    Op              `json:"op"`
	Value json.RawMessage `json:"value"`
}

type draftExit struct {
	StopLossATR     *float64 `json:"stop_loss_atr,omitempty" minimum:"0" maximum:"1000"`
	TakeProfitATR   *float64 `json:"take_profit_atr,omitempty" minimum:"0" maximum:"1000"`
	TrailingStopATR *float64 `json:"trailing_stop_atr,omitempty" minimum:"0" maximum:"1000"`
	MaxHoldingBars  *int     `json:"max_holding_bars,omitempty" minimum:"0" maximum:"10000000"`
}

type draftValidity struct {
	Regime           *string  `json:"regime,omitempty"`
	VolatilityRegime *string  `json:"volatility_regime,omitempty"`
	Session          *string  `json:"session,omitempty"`
	MinATRD1         *float64 `json:"min_atr_d1,omitempty" minimum:"0"`
	MaxATRD1         *float64 `json:"max_atr_d1,omitempty" minimum:"0"`
	MinTrend12hPct   *float64 `json:"min_trend_12h_pct,omitempty"`
	MaxTrend12hPct   *float64 `json:"max_trend_12h_pct,omitempty"`
}

// Parse reads a pattern from a JSON object, or from a JSON string that holds one, and normalises it.
// It refuses a key that the format does not have.
func Parse(document []byte) (Pattern, error) {
	args, err := op.ParseArgs(document)
	if err != nil {
		return Pattern{}, op.Errorf(op.InvalidArgument, "a pattern must be one JSON object, as in %s%s", Example, syntaxFault(document))
	}
	d, err := op.Bind[draft](args)
	if err != nil {
		return Pattern{}, err
	}
	p := d.pattern()
	for i, condition := range d.Entry.Conditions {
		var value any
		if err := json.Unmarshal(condition.Value, &value); err != nil {
			return Pattern{}, op.Invalid(conditionPath(i)+".value", "holds a number that is too large")
		}
		p.Entry.Conditions = append(p.Entry.Conditions, Condition{Field: condition.Field, Op: condition.Op, Value: value})
	}
	return Normalize(p)
}

// Example is a small valid pattern.
const Example = `{"name":"Dip","entry_condition":{"direction":"long","conditions":[{"field":"rsi_14","op":"lt","value":30}]},` +
	`"exit_condition":{"stop_loss_atr":1.5,"take_profit_atr":3,"max_holding_bars":8}}`

func syntaxFault(document []byte) string {
	if err := json.Unmarshal(document, new(json.RawMessage)); err != nil {
		return ": " + err.Error()
	}
	return ""
}

// pattern is the draft without its conditions.
func (d draft) pattern() Pattern {
	p := Pattern{
		ID: d.ID, Name: strings.TrimSpace(d.Name), Description: d.Description, Source: d.Source, CreatedAt: d.CreatedAt,
		Confidence: DefaultConfidence, SampleCount: d.SampleCount,
		Entry: Entry{Direction: d.Entry.Direction, Description: d.Entry.Description, Conditions: []Condition{}},
		Exit:  Exit(d.Exit), Validity: Validity(d.Validity),
	}
	if d.Confidence != nil {
		p.Confidence = *d.Confidence
	}
	return p
}

// Normalize checks a pattern, and returns a copy with its defaults and in the format's own spelling.
// A pattern with no id gets one from its [Pattern.Fingerprint].
func Normalize(p Pattern) (Pattern, error) {
	normal, _, err := read(p)
	if err == nil && normal.ID == "" {
		normal.ID = fmt.Sprintf("PAT-%.6s", strings.ToUpper(normal.Fingerprint()))
	}
	return normal, err
}

// read is the one reading of a pattern, which gives both its normal form and its meaning.
func read(p Pattern) (Pattern, Rule, error) {
	d := draft{
		ID: p.ID, Name: p.Name, Description: p.Description, Source: p.Source, CreatedAt: p.CreatedAt,
		Confidence: &p.Confidence, SampleCount: p.SampleCount,
		Entry: &draftEntry{Direction: p.Entry.Direction, Description: p.Entry.Description},
		Exit:  draftExit(p.Exit), Validity: draftValidity(p.Validity),
	}
	if err := op.Validate(&d); err != nil {
		return Pattern{}, Rule{}, err
	}
	if _, err := op.ParseOptionalTime("created_at", d.CreatedAt, time.UTC); err != nil {
		return Pattern{}, Rule{}, err
	}
	normal := d.pattern()
	rule := Rule{Direction: normal.Entry.Direction, Idle: len(p.Entry.Conditions) == 0}
	normal.Exit = rule.readExit(p.Exit)
	var err error
	if normal.Entry.Conditions, err = rule.readConditions(p.Entry.Conditions); err != nil {
		return Pattern{}, Rule{}, err
	}
	if normal.Validity, err = rule.readValidity(p.Validity); err != nil {
		return Pattern{}, Rule{}, err
	}
	return normal, rule, nil
}
