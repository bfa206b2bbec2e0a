package op_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/domain/op"
)

type order struct {
	Symbol     string      `json:"symbol" maxLength:"8"`
	Note       string      `json:"note" minLength:"0"`
	Side       string      `json:"side,omitempty" enum:"long,short" alias:"buy=long" default:"short"`
	Limit      int         `json:"limit,omitempty" default:"10" minimum:"1" maximum:"100"`
	Confidence *float64    `json:"confidence,omitempty" default:"0.5" minimum:"0" maximum:"1"`
	Price      *op.Decimal `json:"price,omitempty" exclusiveMinimum:"0"`
	Hybrid     *bool       `json:"hybrid,omitempty" default:"true"`
	Types      []string    `json:"types,omitempty" enum:"episodic,semantic" maxItems:"2"`
	Action     op.JSONText `json:"action,omitempty"`
	Exit       *struct {
		Bars int `json:"bars" minimum:"1"`
	} `json:"exit,omitempty"`
}

func read(document string) (order, error) {
	args, err := op.ParseArgs([]byte(document))
	if err != nil {
		return order{}, err
	}
	in, err := op.Bind[order](args)
	if err != nil {
		return order{}, err
	}
	err = op.Validate(&in)
	return in, err
}

func TestArgumentsAreTakenAsClientsSendThem(t *testing.T) {
	t.Parallel()
	const defaults = `{"symbol":"X","note":"","side":"short","limit":10,"confidence":0.5,"hybrid":true}`
	for name, test := range map[string]struct{ sent, changed string }{
		"nothing optional":      {``, `{}`},
		"null and blank":        {`,"limit":null,"side":"","confidence":" ","types":"","exit":null`, `{}`},
		"numbers in strings":    {`,"limit":"5","confidence":" 0.25 ","price":"1e-8"`, `{"limit":5,"confidence":0.25,"price":0.00000001}`},
		"a whole float":         {`,"limit":5.0`, `{"limit":5}`},
		"a zero that is meant":  {`,"confidence":0,"hybrid":"false"`, `{"confidence":0,"hybrid":false}`},
		"an enum's case":        {`,"side":"LONG"`, `{"side":"long"}`},
		"an enum's alias":       {`,"side":"Buy"`, `{"side":"long"}`},
		"a list in a string":    {`,"types":"[\"episodic\"]"`, `{"types":["episodic"]}`},
		"a list with commas":    {`,"types":"episodic, Semantic"`, `{"types":["episodic","semantic"]}`},
		"an object for a text":  {`,"action":{"a":1}`, `{"action":"{\"a\":1}"}`},
		"an object in a string": {`,"exit":"{\"bars\":\"3\"}"`, `{"exit":{"bars":3}}`},
	} {
		t.Run(name, func(t *testing.T) {
			in, err := read(`{"symbol":"X","note":""` + test.sent + `}`)
			require.NoError(t, err)
			want := op.Args{}
			require.NoError(t, json.Unmarshal([]byte(defaults), &want))
			require.NoError(t, json.Unmarshal([]byte(test.changed), &want))
			assert.JSONEq(t, marshal(t, want), marshal(t, in))
		})
	}
}

func TestMoneyKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	in, err := read(`{"symbol":"X","note":"","price":123456789012345.123456789}`)
	require.NoError(t, err)
	assert.Contains(t, marshal(t, in), `"price":123456789012345.123456789`)
}

func TestABadArgumentIsRefusedWithItsFieldAndTheFormThatWorks(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ sent, field, says string }{
		{`"limt":5`, "limt", "the arguments are symbol, note, side"},
		{`"symbol":" "`, "symbol", "is required"},
		{`"symbol":"123456789"`, "symbol", "at most 8 characters"},
		{`"symbol":"a\u0000"`, "symbol", "no NUL"},
		{`"symbol":{"a":1}`, "symbol", "must be text"},
		{`"note":"` + strings.Repeat("é", 201) + `"`, "note", "at most 200 characters long; got 201"},
		{`"side":"up"`, "side", "one of long, short"},
		{`"limit":0`, "limit", "from 1 to 100; got 0"},
		{`"limit":2.5`, "limit", "a whole number"},
		{`"limit":1e30`, "limit", "a whole number"},
		{`"confidence":75`, "confidence", "from 0 to 1; got 75"},
		{`"confidence":"NaN"`, "confidence", "a finite number"},
		{`"confidence":"0_1"`, "confidence", "a finite number"},
		{`"confidence":"0x1p-1"`, "confidence", "a finite number"},
		{`"price":1e-45`, "price", "40 after"},
		{`"price":"NaN"`, "price", "a finite number"},
		{`"price":"1,5"`, "price", "a point for decimals"},
		{`"price":"1e999999999"`, "price", "at most 15 digits"},
		{`"price":"1e-999999999"`, "price", "a finite number"},
		{`"price":0`, "price", "more than 0"},
		{`"hybrid":"maybe"`, "hybrid", "true or false"},
		{`"types":["episodic","dreams"]`, "types[1]", "one of episodic, semantic"},
		{`"types":[null]`, "types[0]", "must be text"},
		{`"types":"[\"episodic\"] x"`, "types", "a list"},
		{`"types":"[\"episodic\",]"`, "types", "a list"},
		{`"types":{}`, "types", "a list"},
		{`"types":"[episodic"`, "types", "a list"},
		{`"types":"episodic,episodic,episodic"`, "types", "at most 2 items"},
		{`"exit":[]`, "exit", "a JSON object"},
		{`"exit":{}`, "exit.bars", "is required"},
		{`"exit":{"bars":-1}`, "exit.bars", "at least 1"},
	} {
		_, err := read(`{"symbol":"X","note":"",` + test.sent + `}`)
		require.Error(t, err, test.sent)
		failure := op.AsError(err)
		assert.Equal(t, op.InvalidArgument, failure.Code, test.sent)
		assert.Equal(t, test.field, failure.Field, test.sent)
		assert.Contains(t, failure.Message, test.says, test.sent)
	}
}

func TestArgumentsMustBeOneObject(t *testing.T) {
	t.Parallel()
	for _, document := range []string{`[1]`, `{"a":`, `5`, `{} {}`, "{\"symbol\":\"\xff\"}"} {
		_, err := op.ParseArgs([]byte(document))
		assert.True(t, op.Is(err, op.InvalidArgument), document)
	}
	_, err := op.ParseArgs([]byte(`{"limit": 5,}`))
	assert.ErrorContains(t, err, "at byte 12, invalid character ','")
}

func FuzzBindNeverFailsWithoutACode(f *testing.F) {
	f.Add(`{"symbol":"X","note":"","types":"[\"episodic\"]","exit":{"bars":"3"},"price":1e-8}`)
	f.Add(`"null"`)
	f.Fuzz(func(t *testing.T, document string) {
		if _, err := read(document); err != nil {
			require.Equal(t, op.InvalidArgument, op.AsError(err).Code)
		}
	})
}

func TestATimeWithNoOffsetIsInTheGivenZone(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for sent, want := range map[string]string{
		"2026-07-15 00:30":               "2026-07-14T22:30:00.000000Z",
		"2026-01-15":                     "2026-01-14T23:00:00.000000Z",
		"2026-01-31T22:00:00-05:00":      "2026-02-01T03:00:00.000000Z",
		"2026-01-31 22:00:00+0000":       "2026-01-31T22:00:00.000000Z",
		"2026-01-31t22:00:00.123456789z": "2026-01-31T22:00:00.123456Z",
	} {
		got, err := op.ParseTime("timestamp", sent, berlin)
		require.NoError(t, err, sent)
		assert.Equal(t, want, op.At(got).String(), sent)
	}
	for _, sent := range []string{"yesterday", "03/04/2026", "2026-02-30", "0001-01-01", "1750842900"} {
		_, err := op.ParseTime("timestamp", sent, berlin)
		require.Error(t, err, sent)
		assert.Equal(t, "timestamp", op.AsError(err).Field, sent)
	}
}

func TestATimeThatTheClocksSkippedMovesForward(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ zone, sent, want string }{
		{"America/Santiago", "2025-09-07", "2025-09-07T01:00:00-03:00"},
		{"America/New_York", "2026-03-08 02:30", "2026-03-08T03:30:00-04:00"},
		{"America/New_York", "2026-03-08 01:30", "2026-03-08T01:30:00-05:00"},
		{"Europe/Berlin", "2026-03-29 02:30", "2026-03-29T03:30:00+02:00"},
	} {
		zone, err := time.LoadLocation(test.zone)
		require.NoError(t, err)
		got, err := op.ParseTime("timestamp", test.sent, zone)
		require.NoError(t, err)
		assert.Equal(t, test.want, got.In(zone).Format(time.RFC3339))
	}
}

func TestAPeriodEndsWithItsLastDayWhereTheClocksSkipMidnight(t *testing.T) {
	t.Parallel()
	zone, err := time.LoadLocation("America/Santiago")
	require.NoError(t, err)
	for last, want := range map[string]string{"2025-09-06": "2025-09-07 01:00:00", "2025-09-07": "2025-09-08 00:00:00"} {
		_, end, err := op.ParsePeriod("", last, zone)
		require.NoError(t, err)
		assert.Equal(t, want, end.In(zone).Format(time.DateTime))
	}
}

func marshal(t *testing.T, value any) string {
	t.Helper()
	document, err := json.Marshal(value)
	require.NoError(t, err)
	return string(document)
}

// oversized are arguments of about 4 MB, with what their refusal says.
func oversized() map[string]struct{ document, says string } {
	const n = 1 << 20
	var keys strings.Builder
	for i := range n / 3 {
		fmt.Fprintf(&keys, `"k%d":1,`, i)
	}
	order := func(member string) string { return `{"symbol":"X","note":"",` + member + `}` }
	return map[string]struct{ document, says string }{
		"items":             {order(`"types":[` + strings.Repeat(`"a",`, n-20) + `"a"]`), "at most 32000 keys and values"},
		"items in a string": {order(`"types":"[` + strings.Repeat(`1,`, 2*n-40) + `1]"`), "types may hold at most 2 items"},
		"words":             {order(`"types":"` + strings.Repeat(`a,`, 2*n-40) + `"`), "types may hold at most 2 items"},
		"keys":              {order(keys.String() + `"k":1`), "at most 32000 keys and values"},
		"one key repeated":  {order(strings.Repeat(`"limit":1,`, n/3) + `"limit":1`), "at most 32000 keys and values"},
		"keys in a string":  {order(`"exit":` + strconv.Quote("{"+strings.Repeat(`"bars":1,`, n/3)+`"bars":1}`)), "exit must be a JSON object"},
		"nesting":           {order(`"action":` + strings.Repeat("[", 4*n-80)), "nested at most 64 deep"},
	}
}

func TestOversizedArgumentsAreRefusedAsTheyAreCounted(t *testing.T) {
	t.Parallel()
	for name, test := range oversized() {
		_, err := read(test.document)
		assert.True(t, op.Is(err, op.InvalidArgument), name)
		assert.ErrorContains(t, err, test.says, name)
	}
	assert.NoError(t, op.CheckShape([]byte(`{"a":[1,{}]}`), 5))
	assert.Error(t, op.CheckShape([]byte(`{"a":[1,{}]}`), 4))
}

func BenchmarkRefusingOversizedArguments(b *testing.B) {
	for name, test := range oversized() {
		b.Run(name, func(b *testing.B) {
			before := cpuTime(b)
			for b.Loop() {
				_, _ = read(test.document)
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A document that the count gave up on, and the decoder then took, would be unbounded.
func FuzzWhateverDecodesWasCountedToItsEnd(f *testing.F) {
	f.Add(`{"a":"\ud800","a":[1e999,"\u0000"]}`)
	f.Add("\"\xff\"")
	f.Fuzz(func(t *testing.T, value string) {
		most := len(value) + 1
		if document := []byte("[" + value + strings.Repeat(",0", most) + "]"); json.Valid(document) {
			require.Error(t, op.CheckShape(document, most))
		}
	})
}
