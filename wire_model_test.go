package main

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAModelNeedsAKeyAndOfflineDropsOnlyTheDefaultEndpoint(t *testing.T) {
	const given = "http://127.0.0.1:1" // never contacted
	for _, c := range []struct {
		key, url      string
		offline, want bool
	}{
		{key: "k", want: true},
		{key: "k", offline: true},
		{key: "k", url: given, offline: true, want: true},
		{url: given},
		{},
	} {
		t.Setenv("ANTHROPIC_API_KEY", c.key)
		model, err := modelFlags{LLMURL: c.url, LLMModel: "m"}.model(c.offline, slog.New(slog.DiscardHandler))
		assert.NoError(t, err)
		assert.Equal(t, c.want, model != nil, "%+v", c)
	}
	_, err := modelFlags{LLMURL: "localhost:8080"}.model(false, slog.Default())
	assert.ErrorContains(t, err, "--llm-url must be an http or https address")
}
