// Package pattern is the format of a trading pattern: when to enter, when to leave, and where it is valid.
//
// Its errors are *op.Error values that name the key at fault and list what works.
package pattern

// Direction is the side that a pattern trades.
type Direction string

// The directions.
const (
	Long  Direction = "long"
	Short Direction = "short"
)

// Op compares a field with a value.
type Op string

// The operators. Between includes both ends.
const (
	Above    Op = "gt"
	AtLeast  Op = "gte"
	Below    Op = "lt"
	AtMost   Op = "lte"
	Equal    Op = "eq"
	NotEqual Op = "neq"
	Between  Op = "between"
	In       Op = "in"
)

// Ops lists the operators.
func Ops() []Op { return []Op{Above, AtLeast, Below, AtMost, Equal, NotEqual, Between, In} }

// MaxConditions is far more than any pattern that is not fitted to its history has.
const MaxConditions = 12

// Pattern encodes as the JSON that [Parse] reads.
type Pattern struct {
	ID          string `json:"pattern_id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Source      string `json:"source"`
	// CreatedAt is blank until someone who has a clock sets it.
	CreatedAt   string   `json:"created_at,omitempty"`
	Confidence  float64  `json:"confidence"`
	SampleCount int      `json:"sample_count"`
	Entry       Entry    `json:"entry_condition"`
	Exit        Exit     `json:"exit_condition"`
	Validity    Validity `json:"validity_conditions"`
}

// Entry signals at the close of a bar on which every condition holds. With none, it never signals.
type Entry struct {
	Direction   Direction   `json:"direction"`
	Description string      `json:"description"`
	Conditions  []Condition `json:"conditions"`
}

// Condition is false wherever its field has no value, under every operator.
type Condition struct {
	Field string `json:"field"`
	Op    Op     `json:"op"`
	// Value is as encoding/json decodes it: a float64 or a string, or for Between and In a []any of those.
	// Under the four inequalities, a string may name another field.
	Value any `json:"value"`
}

// Exit has distances in multiples of the signal bar's ATR, measured from its close. Nil turns a rule off.
type Exit struct {
	StopLossATR     *float64 `json:"stop_loss_atr"`
	TakeProfitATR   *float64 `json:"take_profit_atr"`
	TrailingStopATR *float64 `json:"trailing_stop_atr"`
	// MaxHoldingBars counts the entry bar.
	MaxHoldingBars *int `json:"max_holding_bars"`
}

// Validity limits the bars that may signal. Its bounds are included.
type Validity struct {
	Regime           *string  `json:"regime"`
	VolatilityRegime *string  `json:"volatility_regime"`
	Session          *string  `json:"session"`
	MinATRD1         *float64 `json:"min_atr_d1"`
	MaxATRD1         *float64 `json:"max_atr_d1"`
	MinTrend12hPct   *float64 `json:"min_trend_12h_pct"`
	MaxTrend12hPct   *float64 `json:"max_trend_12h_pct"`
}
