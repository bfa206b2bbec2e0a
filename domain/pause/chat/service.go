package chat

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/ballast-desk/ballast/domain/llm"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause"
	"github.com/ballast-desk/ballast/domain/pause/chat/route"
	"github.com/ballast-desk/ballast/domain/team"
)

const (
	// keptTurns is several decisions, and still a light page.
	keptTurns = 30
	// turnTimeout ends a turn before a stopping server has finished waiting for it.
	turnTimeout = 20 * time.Second
)

// Service holds conversations.
type Service struct {
	Transactor op.Transactor
	Store      Store
	Clock      op.Clock
	Logger     *slog.Logger

	// Model, if set, routes the messages that the rules are not sure of.
	Model llm.Model
	// ModelRate is how many of those a team may send it in a minute, since the server's operator pays. 0 is no limit.
	ModelRate int
	Limiter   team.Limiter
}

// Message is what a person sent, and what they were looking at.
type Message struct {
	Text string `json:"message" maxLength:"500"`
	// IntentID and PreflightID are those on the person's screen, so that another tab cannot change what "it" means.
	IntentID    string `json:"intent_id,omitempty"`
	PreflightID string `json:"preflight_id,omitempty"`
}

// Say answers a message, once for each key. A tool's failure is part of the reply, not an error.
func (s *Service) Say(ctx context.Context, actor op.Actor, book team.BookView, tools Tools, key string, message Message) error {
	if err := pause.Capture.Permits(actor); err != nil {
		return err
	}
	message.Text = strings.TrimSpace(message.Text)
	if err := op.Validate(&message); err != nil {
		return err
	}
	// A closed tab must not leave an order half checked.
	ctx = context.WithoutCancel(ctx)
	thread, added := Thread{actor.MemberID, book.ID}, false
	err := s.inTeam(ctx, actor, func(ctx context.Context) (err error) {
		added, err = s.Store.AddTurn(ctx, thread, Turn{Key: key, At: s.Clock.Now(), Message: message.Text}, keptTurns)
		return err
	})
	if err != nil || !added {
		return err
	}

	limited, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	a := answer{tools: tools, book: op.InBook{Book: book.Name}, message: message}
	a.Routing = s.route(limited, actor, message.Text, book.Currency)
	a.act(limited)
	return s.inTeam(ctx, actor, func(ctx context.Context) error { return s.Store.SaveReply(ctx, thread, key, a.Reply) })
}

// Turns is the actor's own conversation in a book, oldest first.
func (s *Service) Turns(ctx context.Context, actor op.Actor, bookID string) (turns []Turn, err error) {
	err = s.inTeam(ctx, actor, func(ctx context.Context) error {
		turns, err = s.Store.Turns(ctx, Thread{actor.MemberID, bookID})
		return err
	})
	return turns, err
}

// Clear forgets that conversation. Its intents and their cooldowns stay as they are.
func (s *Service) Clear(ctx context.Context, actor op.Actor, bookID string) error {
	return s.inTeam(ctx, actor, func(ctx context.Context) error { return s.Store.ClearTurns(ctx, Thread{actor.MemberID, bookID}) })
}

// Subject is the intent that a conversation captured last, or "".
func Subject(turns []Turn) (intentID string) {
	for _, turn := range turns {
		if turn.Reply != nil && turn.Reply.IntentID != "" {
			intentID = turn.Reply.IntentID
		}
	}
	return intentID
}

func (s *Service) inTeam(ctx context.Context, actor op.Actor, body func(context.Context) error) error {
	return s.Transactor.Transact(ctx, op.Access{TeamID: actor.TeamID}, body)
}

func (s *Service) route(ctx context.Context, actor op.Actor, text, currency string) Routing {
	guess, sure := route.ByRules(text, currency)
	if sure || s.Model == nil {
		return Routing{Action: guess}
	}
	routing, err := s.askModel(ctx, actor, text)
	if err != nil {
		s.Logger.WarnContext(ctx, "the rules routed a message in the model's place", "request_id", op.RequestFrom(ctx).ID, "cause", err.Error())
		return Routing{Action: guess, Fallback: op.AsError(err).Message}
	}
	return routing
}

func (s *Service) askModel(ctx context.Context, actor op.Actor, text string) (Routing, error) {
	if s.ModelRate > 0 {
		wait, err := s.Limiter.Allow(ctx, "routing:"+actor.TeamID, s.ModelRate, s.ModelRate, time.Minute)
		if err != nil {
			return Routing{}, err
		} else if wait > 0 {
			return Routing{}, op.Errorf(op.RateLimited, "the team has asked the model too often; the limit is %d a minute", s.ModelRate)
		}
	}
	answer, err := s.Model.Ask(ctx, route.Question(text))
	if err != nil {
		return Routing{}, err
	}
	s.Logger.InfoContext(ctx, "a model routed a message", "request_id", op.RequestFrom(ctx).ID, "team_id", actor.TeamID,
		"input_tokens", answer.Usage.InputTokens, "output_tokens", answer.Usage.OutputTokens)
	action, err := route.FromAnswer(answer.JSON)
	return Routing{Action: action, Model: answer.Model}, err
}
