// Package console is the web console: pages rendered on the server, which get
// every figure from the same operations that REST serves.
//
// A page is a handler, a template made of package ui's components, a line in
// routes.go and, if it has a place in the sidebar, a line in navigation.go.
// Handlers read with [call] and write with [submit]; agents.go shows both.
package console

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/domain/gate/chat"
	"github.com/ballast-desk/ballast/domain/op"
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

type console struct {
	Config
	secure      bool
	crossOrigin *http.CrossOriginProtection
}

// Mount adds the console's pages and assets, and a page for every address that nothing else claims.
func Mount(e *echo.Echo, config Config) {
	config.Logger = cmp.Or(config.Logger, slog.Default())
	c := &console{Config: config, crossOrigin: http.NewCrossOriginProtection()}
	if public, err := url.Parse(config.PublicURL); err == nil {
		c.secure = public.Scheme == "https"
		// A proxy may change the Host header. Without a usable PublicURL, only the Host is trusted.
		_ = c.crossOrigin.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	c.mountRoutes(e)
	e.GET("/assets/:name", c.handle(serveAsset))
	e.RouteNotFound("/*", c.handle(pageNotFound))
}

// contentSecurityPolicy admits the console's own files and nothing inline.
const contentSecurityPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// handler answers one request. An error that it returns becomes an error page.
type handler func(*visit) error

// handle gives a handler its visit, the security headers and the error pages.
func (c *console) handle(h handler) echo.HandlerFunc {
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
func (c *console) serve(admit, h handler) echo.HandlerFunc {
	return c.handle(func(v *visit) error {
		if err := admit(v); err != nil {
			return err
		}
		if v.isPost() {
			if err := v.readForm(); err != nil {
				return err
			}
		}
		return h(v)
	})
}
