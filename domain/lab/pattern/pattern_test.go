package pattern_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/lab/bars"
	"github.com/ballast-desk/ballast/domain/lab/pattern"
	"github.com/ballast-desk/ballast/domain/op"
)

func when(conditions string) string {
	return `{"name":"p","entry_condition":{"conditions":[` + conditions + `]}}`
}

func having(members string) string { return `{"name":"p","entry_condition":{},` + members + `}` }

func parse(t *testing.T, document string) pattern.Pattern {
	t.Helper()
	p, err := pattern.Parse([]byte(document))
	require.NoError(t, err)
	return p
}

func TestAPatternTakesItsDefaultsAndKeepsItsShape(t *testing.T) {
	p := parse(t, `{"name":"p","description":"","entry_condition":{"direction":"LONG","conditions":[
		{"field":"hour_utc","op":"eq","value":14},{"field":"atr_percentile","op":"between","value":[25,75]}]},
		"exit_condition":{"stop_loss_atr":1.5,"take_profit_atr":0,"trailing_stop_atr":null,"max_holding_bars":8}}`)
	assert.Regexp(t, `^PAT-[0-9A-F]{6}$`, p.ID)
	encoded, err := json.Marshal(p)
	require.NoError(t, err)
	assert.JSONEq(t, `{"pattern_id":"`+p.ID+`","name":"p","description":"","source":"llm_discovery","confidence":0.5,"sample_count":0,
		"entry_condition":{"direction":"long","description":"","conditions":[
			{"field":"hour_utc","op":"eq","value":14},{"field":"atr_percentile","op":"between","value":[25,75]}]},
		"exit_condition":{"stop_loss_atr":1.5,"take_profit_atr":null,"trailing_stop_atr":null,"max_holding_bars":8},
		"validity_conditions":{"regime":null,"volatility_regime":null,"session":null,
			"min_atr_d1":null,"max_atr_d1":null,"min_trend_12h_pct":null,"max_trend_12h_pct":null}}`, string(encoded))
	assert.Equal(t, p, parse(t, string(encoded)))
	assert.Equal(t, "long when atr_percentile between [25, 75] and hour_utc = 14; stop 1.5 ATR, at most 8 bars", p.Rules())
}

func TestSpellingOrderAndNameDoNotChangeAPatternsIdentity(t *testing.T) {
	clean := parse(t, when(`{"field":"rsi_14","op":"lt","value":30},{"field":"price","op":"gt","value":"sma_50"},
		{"field":"session","op":"in","value":["asia"]}`))
	loose := parse(t, `{"name":"other","entry_condition":{"direction":"buy","conditions":[
		{"field":"Session","op":"IN","value":"[\"Asia\"]"},{"field":"close","op":"gt","value":"SMA50"},{"field":"rsi14","op":"lt","value":"30"}]}}`)
	assert.Equal(t, clean.Fingerprint(), loose.Fingerprint())
	loose.Validity.MinATRD1 = new(1.0)
	assert.NotEqual(t, clean.Fingerprint(), loose.Fingerprint())
}

func TestAPairIsSpeltAsItsBarsAre(t *testing.T) {
	of := func(symbol string) pattern.Pattern {
		return parse(t, when(`{"field":"symbol","op":"eq","value":"`+symbol+`"}`))
	}
	assert.Equal(t, of("BTCUSDT"), of("btc/usdt"))
}

func TestAMistakeIsRefusedWithWhatWouldWork(t *testing.T) {
	for document, want := range map[string]string{
		`[1]`:                    "one JSON object, as in {",
		`{"name":`:               "unexpected end of JSON",
		`{"name":"p"}`:           "entry_condition is required",
		`{"entry_condition":{}}`: "name is required",
		`{"name":"p","entry_condition":{"direction":"up"}}`: "direction must be one of long, short",
		having(`"exits":{}`):                                            "exit_condition, validity_conditions",
		having(`"confidence":75`):                                       "confidence must be from 0 to 1",
		having(`"created_at":"yesterday"`):                              "created_at must be an ISO 8601 time",
		having(`"exit_condition":{"stop":1}`):                           "stop_loss_atr, take_profit_atr, trailing_stop_atr, max_holding_bars",
		having(`"exit_condition":{"stop_loss_atr":-1}`):                 "exit_condition.stop_loss_atr must be from 0",
		having(`"exit_condition":{"max_holding_bars":1.5}`):             "must be a whole number",
		having(`"validity_conditions":{"regime":"bull"}`):               "ranging, volatile, trending_up, trending_down",
		having(`"validity_conditions":{"min_atr_d1":2,"max_atr_d1":1}`): "min_atr_d1 must not be above max_atr_d1",
		when(`{"field":"moon","op":"eq","value":1}`):                    "conditions[0].field must be one of price, symbol, timestamp, hour_utc",
		when(`{"field":"price","op":">","value":1}`):                    `gt, gte, lt, lte, eq, neq, between, in for price; got ">"`,
		when(`{"field":"price","op":"gt"}`):                             "conditions[0].value is required",
		when(`null`):                                                    "conditions[0].field is required",
		when(`{"field":"price","op":"gt","value":1e999}`):               "too large",
		when(`{"field":"price","op":"gt","value":"NaN"}`):               "must be a number",
		when(`{"field":"price","op":"gt","value":true}`):                "must be a number",
		when(`{"field":"price","op":"gt","value":[1]}`):                 "must be one value",
		when(`{"field":"price","op":"gt","value":"rsi_14"}`):            "one of sma_20, sma_50",
		when(`{"field":"price","op":"eq","value":"sma_20"}`):            "to compare two fields",
		when(`{"field":"price","op":"between","value":5}`):              "must be [low, high]",
		when(`{"field":"hour_utc","op":"between","value":[22,2]}`):      "across midnight, use in",
		when(`{"field":"hour_utc","op":"in","value":[]}`):               "a list of 1 to 24",
		when(`{"field":"day_of_week","op":"eq","value":7}`):             "from 0 to 6",
		when(`{"field":"session","op":"gt","value":"asia"}`):            "must be one of eq, neq, in",
		when(`{"field":"session","op":"neq","value":"tokyo"}`):          "asia, london, overlap, newyork",
		when(`{"field":"symbol","op":"eq","value":5}`):                  "must be a symbol",
		when(`{"field":"timestamp","op":"gt","value":1735689600}`):      "ISO 8601",

		when(strings.Repeat(`,{"field":"price","op":"gt","value":1}`, 13)[1:]): "at most 12",
	} {
		_, err := pattern.Parse([]byte(document))
		assert.ErrorContains(t, err, want, document)
		assert.True(t, op.Is(err, op.InvalidArgument), document)
	}
}

func TestAFieldThatTheTimeframeCannotGiveIsAnError(t *testing.T) {
	p := parse(t, when(`{"field":"atr_h1","op":"gt","value":"atr_h4"}`))
	_, err := pattern.Compile(p, bars.FourHours)
	require.NoError(t, err)
	_, err = pattern.Compile(p, bars.Day)
	assert.ErrorContains(t, err, "conditions[0] needs atr_h4, which 1d bars are too long to give")
}

func FuzzWhatParsesSurvivesBeingStored(f *testing.F) {
	f.Add(pattern.Example)
	f.Add(when(`{"field":"timestamp","op":"between","value":["2024-01-01","2025-01-01T01:00+02:00"]},{"field":"symbol","op":"in","value":["a"]}`))
	f.Add(having(`"validity_conditions":{"session":"Asia","max_trend_12h_pct":0},"confidence":0`))
	f.Fuzz(func(t *testing.T, document string) {
		p, err := pattern.Parse([]byte(document))
		if err != nil {
			require.True(t, op.Is(err, op.InvalidArgument), err)
			return
		}
		encoded, err := json.Marshal(p)
		require.NoError(t, err)
		require.Equal(t, p, parse(t, string(encoded)))
	})
}
