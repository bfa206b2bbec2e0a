// Package api serves every operation over REST, with its OpenAPI document and the health checks.
package api

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
)

const (
	root     = "/api/v1"
	teamRoot = root + "/teams/{team}"
)

// Config is what the API needs.
type Config struct {
	Runner    *op.Runner
	Auth      op.Authenticator
	PublicURL string
	Version   string
	// Dependencies are what /readyz checks.
	Dependencies []Dependency
}

// Mount adds a route for each of the Runner's operations.
func Mount(e *echo.Echo, config Config) {
	// Describing every operation is most of the work of starting, so it waits until someone asks.
	described := sync.OnceValues(func() ([]byte, error) { return openAPI(config) })
	e.GET("/openapi.json", func(c echo.Context) error {
		document, err := described()
		if err != nil {
			return fmt.Errorf("describe the API: %w", err)
		}
		return c.JSONBlob(http.StatusOK, document)
	})
	// Many uptime monitors probe with HEAD.
	probes := []string{http.MethodGet, http.MethodHead}
	e.Match(probes, "/healthz", alive)
	e.Match(probes, "/readyz", ready(config.Dependencies))

	toEcho := strings.NewReplacer("{", ":", "}", "")
	for _, definition := range config.Runner.Definitions() {
		e.Add(definition.Method, toEcho.Replace(Route(definition)), config.serve(definition))
	}
	e.Any("/api/*", func(c echo.Context) error {
		return writeProblem(c, op.Errorf(op.NotFound, "no operation has this method and path: /openapi.json lists them"))
	})
}

// Route is an operation's whole path, with {name} for each argument in it.
func Route(definition *op.Definition) string {
	if definition.Audience == op.Members {
		return teamRoot + definition.Path
	}
	return root + definition.Path
}

// TakesJSON reports whether the arguments outside an operation's path belong in a JSON body, rather than in the query.
func TakesJSON(definition *op.Definition) bool {
	return definition.Method != http.MethodGet && definition.Method != http.MethodDelete && definition.Upload == nil
}

func (config Config) serve(definition *op.Definition) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		out, err := config.call(c, definition)
		if download, ok := out.(op.Download); ok && err == nil {
			if err = download.Send(c.Request().Context(), c.Response()); err == nil {
				return nil
			}
		}
		switch {
		case err != nil:
			return writeProblem(c, err)
		case definition.Output == reflect.TypeFor[op.None]():
			return c.NoContent(successStatus(definition))
		default:
			return c.JSON(successStatus(definition), out)
		}
	}
}

func successStatus(definition *op.Definition) int { return cmp.Or(definition.Status, http.StatusOK) }

func (config Config) call(c echo.Context, definition *op.Definition) (any, error) {
	r := c.Request()
	request := op.RequestFrom(r.Context())
	request.Channel, request.Client = op.ChannelREST, op.ClientName(r.UserAgent())
	request.IdempotencyKey, request.Urgent = r.Header.Get("Idempotency-Key"), definition.Urgent
	ctx := op.WithRequest(r.Context(), request)

	var actor op.Actor
	if definition.Audience != op.Anyone {
		var err error
		bearer := op.Bearer(r.Header.Get(echo.HeaderAuthorization))
		if actor, err = config.Auth.Authenticate(ctx, bearer, c.Param("team")); definition.Exits && op.Is(err, op.RateLimited) {
			request.Throttled = err
			ctx = op.WithRequest(ctx, request)
			actor, err = config.Auth.Authenticate(op.Urgently(ctx), bearer, c.Param("team"))
		}
		if err != nil {
			return nil, err
		}
	}
	args, err := readArgs(c, definition)
	if err != nil {
		return nil, err
	}
	if definition.Upload != nil {
		if err := definition.Upload.CheckSize(r.ContentLength); err != nil {
			return nil, cmp.Or(definition.Permits(actor), err)
		}
	}
	return config.Runner.InvokeWithFile(ctx, actor, definition.Name, args, r.Body)
}

func bodyArgs(c echo.Context, definition *op.Definition) (op.Args, error) {
	if definition.Upload != nil {
		if strings.HasPrefix(c.Request().Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm) {
			return nil, op.Invalid("file", "must be the whole body, not part of a form: with curl, use --data-binary @FILE")
		}
		return op.Args{}, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Response(), c.Request().Body, op.MaxCallBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, op.Errorf(op.TooLarge, "the body may be at most %d MiB", op.MaxCallBytes>>20)
	} else if err != nil {
		return nil, op.Errorf(op.InvalidArgument, "the body was cut short: send it again")
	}
	return op.ParseArgs(body)
}

// readArgs gathers the arguments from the JSON body, the query and the path.
func readArgs(c echo.Context, definition *op.Definition) (op.Args, error) {
	args, err := bodyArgs(c, definition)
	if err != nil {
		return nil, err
	}
	inURL, err := urlValues(c)
	if err != nil {
		return nil, err
	}
	for name, value := range op.FormArgs(inURL) {
		if inBody, ok := args[name]; ok && string(inBody) != string(value) {
			return nil, op.Invalid(name, "is in both the address and the body: send it once")
		}
		args[name] = value
	}
	return args, nil
}

func urlValues(c echo.Context) (url.Values, error) {
	address := c.Request().URL
	values, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return nil, op.Errorf(op.InvalidArgument, "the query is not well formed: %v", err)
	}
	for i, name := range c.ParamNames() {
		value := c.ParamValues()[i]
		// Echo routes on the escaped path when there is one, and leaves its parts escaped.
		if address.RawPath != "" {
			if value, err = url.PathUnescape(value); err != nil {
				return nil, op.Invalid(name, "is not well escaped in the path")
			}
		}
		if name != "team" {
			values.Add(name, value)
		}
	}
	// Invalid UTF-8 is refused here, because encoding it as JSON would silently turn it into U+FFFD.
	for name, texts := range values {
		if !utf8.ValidString(strings.Join(texts, " ")) {
			return nil, op.Invalid(name, "must be percent-encoded as UTF-8, such as %%C3%%A9 for é")
		}
	}
	return values, nil
}
