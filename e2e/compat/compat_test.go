package compat_test

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ballast-desk/ballast/e2e/compat"
)

// edit replaces some of a document's text. finding is blank if that breaks no caller.
type edit struct{ old, now, finding string }

func assertFindings(t *testing.T, compare func(old, now []byte) ([]string, error), document string, edits []edit) {
	t.Helper()
	for _, e := range edits {
		require.Contains(t, document, e.old)
		findings, err := compare([]byte(document), []byte(strings.Replace(document, e.old, e.now, 1)))
		require.NoError(t, err, e.now)
		assert.Equal(t, e.finding, strings.Join(findings, "; "), e.now)
	}
}

func TestAToolMayOnlyGain(t *testing.T) {
	const tools = `{"tools": [{"name": "recall",
		"inputSchema": {"type": "object", "additionalProperties": false, "required": ["symbol"], "properties": {
			"symbol": {"type": "string", "maxLength": 40},
			"order": {"type": "string", "enum": ["best", "worst"]},
			"limit": {"type": "integer", "minimum": 1, "default": 10}}},
		"outputSchema": {"type": "object", "required": ["trades"], "properties": {
			"totals": {"type": "object", "additionalProperties": {"type": "boolean"}},
			"trades": {"type": "array", "items": {"type": "object", "properties": {
				"pnl": {"type": "number"}, "r": {"type": ["number", "null"]}, "at": {"type": "string", "format": "date-time"}}}}}}}]}`
	assertFindings(t, compat.Tools, tools, []edit{
		{`"recall"`, `"remember"`, "recall is gone"},
		{`"order"`, `"sort"`, "recall: arguments.order is gone"},
		{`"integer"`, `"string"`, "recall: arguments.limit took [integer] and takes [string]"},
		{`["symbol"]`, `["symbol", "limit"]`, "recall: arguments.limit has become required"},
		{`"best", `, ``, "recall: arguments.order takes only [worst]"},
		{`"maxLength": 40`, `"maxLength": 40, "enum": ["X"]`, "recall: arguments.symbol takes only [X]"},
		{`40`, `39`, "recall: arguments.symbol has a tighter maxLength, 39"},
		{`"minimum": 1`, `"minimum": 2, "maximum": 99`, "recall: arguments.limit has a tighter minimum, 2; recall: arguments.limit has a tighter maximum, 99"},
		{`10`, `20`, "recall: arguments.limit had the default 10 and has 20"},
		{`"pnl"`, `"profit"`, "recall: result.trades[].pnl is gone"},
		{`{"type": "number"}`, `{"type": ["number", "null"]}`, "recall: result.trades[].pnl was [number] and is [number null]"},
		{`"date-time"`, `"date"`, `recall: result.trades[].at had the format "date-time" and has "date"`},
		{`"boolean"`, `"string"`, "recall: result.totals.* was [boolean] and is [string]"},
		{`["trades"]`, `[]`, "recall: result.trades may now be absent"},

		{`[{"name"`, `[{"name": "other"}, {"name"`, ""},
		{`"order"`, `"book": {"type": "string"}, "order"`, ""},
		{`"pnl"`, `"fees": {"type": "number"}, "pnl"`, ""},
		{`["symbol"]`, `[]`, ""},
		{`"integer"`, `"number"`, ""},
		{`"best"`, `"best", "newest"`, ""},
		{`40`, `41`, ""},
		{`["number", "null"]`, `"number"`, ""},
	})
	_, err := compat.Tools([]byte(`{}`), []byte(tools))
	assert.ErrorContains(t, err, "lists nothing")
}

func TestARouteMayOnlyGain(t *testing.T) {
	const api = `{"paths": {"/trades": {"post": {"operationId": "store",
		"parameters": [{"in": "query", "name": "book", "schema": {"type": "string"}}],
		"requestBody": {"content": {"application/json": {"schema": {"properties": {"pnl": {}}}}}},
		"responses": {"201": {"content": {"text/csv": {}}}}}}},
		"components": {"responses": {"Problem": {"content": {"json": {"schema": {"properties": {"code": {}}}}}}}}}`
	const route = "POST /trades (store)"
	assertFindings(t, compat.Routes, api, []edit{
		{`/trades`, `/deals`, route + " is gone"},
		{`post`, `put`, route + " is gone"},
		{`store`, `keep`, route + " is gone"},
		{`query`, `header`, route + ": arguments.query book is gone"},
		{`"in"`, `"required": true, "in"`, route + ": arguments.query book has become required"},
		{`"pnl"`, `"profit"`, route + ": arguments.body.application/json.pnl is gone"},
		{`"parameters"`, `"security": [{}], "parameters"`, route + ": arguments.token has become required"},
		{`201`, `200`, route + ": result.201 is gone"},
		{`text/csv`, `text/plain`, route + ": result.201.text/csv is gone"},
		{`"code"`, `"kind"`, "Problem: result.json.code is gone"},
		{`{"post"`, `{"get": {}, "post"`, ""},
	})
}

func TestACommandMayOnlyGain(t *testing.T) {
	var old struct {
		Scan struct {
			File   string `arg:"" optional:""`
			Limit  int    `env:"LIMIT" short:"l"`
			Format string `enum:"csv,json" default:"csv"`
			Quiet  bool
		} `cmd:""`
		Serve struct{} `cmd:""`
	}
	var now struct {
		Scan struct {
			File   string `arg:""`
			Limit  string `env:"MOST"`
			Format string `enum:"csv" default:"csv"`
			Colour bool
		} `cmd:""`
		Backup struct{} `cmd:""`
	}
	describe := func(grammar any) []byte {
		document, err := compat.DescribeCommands(kong.Must(grammar).Model)
		require.NoError(t, err)
		return document
	}

	findings, err := compat.Commands(describe(&old), describe(&now))

	require.NoError(t, err)
	assert.ElementsMatch(t, []string{
		"scan: arguments.1 has become required", "scan: arguments.$LIMIT is gone", "scan: arguments.-l is gone", "scan: arguments.--quiet is gone",
		"scan: arguments.--limit took [int] and takes [string]", "scan: arguments.--format takes only [csv]", "serve is gone",
	}, findings)
}

func TestAnAnswerMayOnlyGain(t *testing.T) {
	compare := func(old, now []byte) ([]string, error) { return compat.Answer("state", old, now) }
	assertFindings(t, compare, `{"equity": 10250.5, "peak": null, "trades": [{"id": "a"}, {"id": "b"}]}`, []edit{
		{`10250.5`, `10250.51`, "state.equity was 10250.5 and is 10250.51"},
		{`"peak"`, `"top"`, "state.peak is gone"},
		{`"b"`, `"c"`, "state.trades[1].id was b and is c"},
		{`, {"id": "b"}`, ``, "state.trades had 2 items and has 1"},
		{`"id": "a"`, `"id": "a", "fees": 1`, ""},
		{`10250.5`, `10250.500000000002`, ""},
	})
}
