// Package web is what every page of the console stands on: sessions, forms, rendering, the shell and the addresses of records.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/pause/chat"
)

// Authenticator finds the actor behind a token, in the team with the slug if that is not empty.
type Authenticator interface {
	Authenticate(ctx context.Context, bearer, slug string) (op.Actor, error)
}

// Config is what the console needs from the server.
type Config struct {
	Runner *op.Runner
	Auth   Authenticator
	// PublicURL is the address that browsers use, with no slash at the end. If it is https, cookies are Secure.
	PublicURL  string
	OpenSignup bool
	Clock      op.Clock
	// Chat and MCP serve the Pause page.
	Chat *chat.Service
	MCP  MCP
	// Logger defaults to slog's.
	Logger *slog.Logger
}

type server struct {
	Config
	pages       Pages
	secure      bool
	crossOrigin *http.CrossOriginProtection
	// names is [plainNames] of the Runner's operations.
	names func() map[string]string
}

// Mount adds the pages and their assets, and a page for every address that nothing else claims.
func Mount(e *echo.Echo, config Config, pages Pages) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	c := &server{Config: config, pages: pages, crossOrigin: http.NewCrossOriginProtection()}
	c.names = sync.OnceValue(func() map[string]string { return plainNames(config.Runner.Definitions()) })
	if public, err := url.Parse(config.PublicURL); err == nil {
		c.secure = public.Scheme == "https"
		// A proxy may change the Host header. Without a usable PublicURL, only the Host is trusted.
		_ = c.crossOrigin.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	c.mountPages(e)
	e.GET("/assets/:name", c.handle(serveAsset))
	e.RouteNotFound("/*", c.handle(PageNotFound))
}

// contentSecurityPolicy admits the console's own files and nothing inline.
const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// Handler answers one request. An error that it returns becomes an error page.
type Handler func(*Visit) error

// handle gives a handler its visit, the security headers and the error pages.
func (c *server) handle(h Handler) echo.HandlerFunc {
	return func(web echo.Context) error {
		header := web.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		if !mayBeInPopup(web.Path()) {
			header.Set("Cross-Origin-Opener-Policy", "same-origin")
		}
		header.Set("Cache-Control", "no-store")

		v := c.newVisit(web)
		if err := h(v); err != nil {
			return v.fail(err)
		}
		return nil
	}
}

// serve runs a handler once the visitor is admitted and any form is proven to be ours.
func (c *server) serve(at place, admit, h Handler) echo.HandlerFunc {
	return c.handle(func(v *Visit) error {
		v.section, v.Tab = at.section, at.tab
		if err := admit(v); err != nil || v.Response().Committed {
			return err
		}
		if v.IsPost() {
			if err := v.readForm(); err != nil {
				return err
			}
		}
		return h(v)
	})
}

// MCP is the server's own MCP endpoint.
type MCP struct {
	Handler http.Handler
	// Path is a team's address in the handler.
	Path func(slug string) string
	// Version is the one that the console declares as a client.
	Version string
}
