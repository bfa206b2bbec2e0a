package main

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/ballast-desk/ballast/domain/gate/chat"
	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/infra/claude"
	"github.com/ballast-desk/ballast/infra/postgres"
)

// routingShare turns the limit of calls a second into one of routed messages a minute: 20 by default, which is faster than people type.
const routingShare = 5

type modelFlags struct {
	LLMURL   string `name:"llm-url" env:"BALLAST_LLM_URL" placeholder:"URL" help:"The Messages API to use with ANTHROPIC_API_KEY. Defaults to Anthropic's, or to none with --offline."`
	LLMModel string `name:"llm-model" env:"BALLAST_LLM_MODEL" default:"claude-sonnet-5-5" help:"The model to ask. It must support structured outputs."`
}

// model is nil without a key or an endpoint.
func (f modelFlags) model(offline bool, logger *slog.Logger) (llm.Model, error) {
	// The value is not quoted back: it may hold a password.
	if _, ok := parseWebURL(f.LLMURL); f.LLMURL != "" && !ok {
		return nil, errors.New("--llm-url must be an http or https address, such as " + claude.DefaultURL)
	}
	switch key := strings.TrimSpace(os.Getenv("ANTHROPIC_API_KEY")); {
	case key == "" && f.LLMURL != "":
		logger.Warn("no model is used: --llm-url needs ANTHROPIC_API_KEY")
	case key == "":
	case offline && f.LLMURL == "":
		logger.Info("no model is used: with --offline, it needs --llm-url")
	case f.LLMModel == "":
		return nil, errors.New("--llm-model must name a model")
	default:
		return claude.New(claude.Config{URL: cmp.Or(f.LLMURL, claude.DefaultURL), Key: key, Model: f.LLMModel}), nil
	}
	return nil, nil
}

func (a *app) conversations() *chat.Service {
	return &chat.Service{
		Transactor: a.db, Store: postgres.Conversations{}, Clock: a.clock, Logger: a.logger,
		Model: a.model, Limiter: a.redis, ModelRate: (a.rateLimit + routingShare - 1) / routingShare,
	}
}
