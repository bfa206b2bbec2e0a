package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"
	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/tidwall/gjson"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// Authenticator also remembers the name that a token's client declares.
type Authenticator interface {
	op.Authenticator
	NoteClient(ctx context.Context, actor op.Actor, client string) error
}

// Config is what the endpoint needs.
type Config struct {
	Runner    *op.Runner
	Auth      Authenticator
	PublicURL string
	Version   string
	Logger    *slog.Logger
}

// Path is a team's endpoint.
func Path(slug string) string { return team.MCPPath(slug) }

type endpoint struct {
	auth      Authenticator
	runner    *op.Runner
	public    *url.URL
	transport http.Handler
}

// Mount adds the endpoint, with a tool for each of the Runner's operations that is one.
func Mount(e *echo.Echo, config Config) error {
	public, err := url.Parse(config.PublicURL)
	if err != nil {
		return fmt.Errorf("read the public URL: %w", err)
	}
	mcpServer, err := newServer(config)
	if err != nil {
		return err
	}
	transport := server.NewStreamableHTTPServer(mcpServer,
		server.WithStateLess(true),
		server.WithDisableStreaming(true),
		// The endpoint checks Host itself, before it authenticates.
		server.WithDisableLocalhostProtection(true),
		server.WithStreamableHTTPLogger(config.Logger),
	)
	serve := endpoint{auth: config.Auth, runner: config.Runner, public: public, transport: transport}.serve
	e.Any(Path(":team"), serve)
	// Some clients add a slash, and not all of them follow a redirect with their token.
	e.Any(Path(":team")+"/", serve)
	return nil
}

func (e endpoint) serve(c echo.Context) error {
	r := c.Request()
	if err := checkOrigin(r, e.public); err != nil {
		return refuse(c, err)
	}
	// An OAuth access token works on this channel alone.
	request := op.RequestFrom(r.Context())
	request.Channel = op.ChannelMCP
	bearer := op.Bearer(r.Header.Get(echo.HeaderAuthorization))
	actor, err := e.auth.Authenticate(op.WithRequest(r.Context(), request), bearer, c.Param("team"))
	if op.Is(err, op.RateLimited) && e.mayExit(r) {
		request.Throttled = err
		actor, err = e.auth.Authenticate(op.Urgently(op.WithRequest(r.Context(), request)), bearer, c.Param("team"))
	}
	if err != nil {
		if op.Is(err, op.Unauthenticated) {
			e.askForToken(c, bearer)
		}
		return refuse(c, err)
	}
	// With no sessions there is no stream to open with GET, and nothing to end with DELETE.
	if r.Method != http.MethodPost {
		c.Response().Header().Set(echo.HeaderAllow, http.MethodPost)
		return c.NoContent(http.StatusMethodNotAllowed)
	}

	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), r.Body, op.MaxCallBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(c, op.Errorf(op.TooLarge, "a message may be at most %d MiB", op.MaxCallBytes>>20))
	} else if err != nil {
		return refuse(c, op.Errorf(op.InvalidArgument, "the message was cut short: send it again"))
	}
	// The transport decodes every key before an operation sees any.
	if err := op.CheckShape(body, op.MaxCallValues); err != nil {
		return refuse(c, err)
	}
	ctx, body := detachArguments(r.Context(), body)
	if isCancellation(body) {
		return c.NoContent(http.StatusAccepted)
	}
	if tool := e.beyondGrant(actor, body); tool != nil {
		e.challenge(c, "insufficient_scope", append([]op.Scope{tool.Scope}, actor.Scopes...))
		return refuse(c, op.Errorf(op.Forbidden, "%s needs the scope %q: connect again, and allow it", tool.Name, tool.Scope))
	}

	request.Client = cmp.Or(actor.LastClient, op.ClientName(r.UserAgent()))
	r = r.WithContext(context.WithValue(op.WithRequest(ctx, request), actorKey{}, actor))
	r.Body = io.NopCloser(bytes.NewReader(body))
	e.transport.ServeHTTP(c.Response(), r)
	return nil
}

// longestExit is a limit in bytes that is larger than any order's message.
const longestExit = 32 << 10

// mayExit reports whether a request calls a tool with [op.Definition.Exits]. It leaves the body to be read again.
func (e endpoint) mayExit(r *http.Request) bool {
	message, err := io.ReadAll(io.LimitReader(r.Body, longestExit))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(message), r.Body))
	tool := gjson.GetBytes(message, "params.name").Str
	return err == nil && gjson.GetBytes(message, "method").Str == string(protocol.MethodToolsCall) &&
		slices.ContainsFunc(e.runner.Definitions(), func(d *op.Definition) bool { return d.Exits && d.Name == tool })
}

// isCancellation spots the notification by which mcp-go would stop any team's
// request of the same id. Closing the connection still cancels a call. Decoders
// differ on which of two keys wins, so every key that could be the method counts.
func isCancellation(message []byte) bool {
	var envelope struct {
		Method cancelSpotter `json:"method"`
	}
	_ = json.Unmarshal(message, &envelope) // the transport reports what is malformed
	return bool(envelope.Method)
}

type cancelSpotter bool

func (s *cancelSpotter) UnmarshalText(method []byte) error {
	*s = *s || string(method) == string(protocol.MethodNotificationCancelled)
	return nil
}

// refuse answers a request that never reached the protocol.
func refuse(c echo.Context, err error) error {
	refusal := failureOf(c.Request().Context(), err)
	if refusal.RetryAfterSeconds > 0 {
		c.Response().Header().Set(echo.HeaderRetryAfter, strconv.Itoa(refusal.RetryAfterSeconds))
	}
	return c.JSON(refusal.Code.HTTPStatus(), refusal)
}
