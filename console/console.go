// Package console is the web console: pages rendered on the server, which get
// every figure from the same operations that REST serves.
//
// Each section of the sidebar is a package under pages. A page is a handler, a template made of
// package ui's components, and a line in its section's section.go. Handlers read with [web.Call]
// and write with [web.Submit]; pages/agents shows both. What several sections show is in package parts.
package console

import (
	"github.com/labstack/echo/v4"

	"github.com/ballast-desk/ballast/console/pages/account"
	"github.com/ballast-desk/ballast/console/pages/agents"
	"github.com/ballast-desk/ballast/console/pages/audit"
	"github.com/ballast-desk/ballast/console/pages/lessons"
	"github.com/ballast-desk/ballast/console/pages/overview"
	"github.com/ballast-desk/ballast/console/pages/positions"
	"github.com/ballast-desk/ballast/console/pages/reports"
	"github.com/ballast-desk/ballast/console/pages/research"
	"github.com/ballast-desk/ballast/console/pages/risk"
	"github.com/ballast-desk/ballast/console/pages/settings"
	"github.com/ballast-desk/ballast/console/pages/trades"
	"github.com/ballast-desk/ballast/console/web"
)

// Config is what the console needs from the server.
type Config = web.Config

// MCP is the server's own MCP endpoint.
type MCP = web.MCP

// Mount adds the console's pages and assets, and a page for every address that nothing else claims.
func Mount(e *echo.Echo, config Config) {
	web.Mount(e, config, web.Pages{
		Public:   account.Public,
		Personal: account.Personal,
		// The sidebar has room for ten sections. A new page is a tab in one of them.
		Sections: []web.Section{
			overview.Section,
			positions.Section,
			trades.Section,
			reports.Section,
			risk.Section,
			research.Section,
			lessons.Section,
			audit.Section,
			agents.Section,
			settings.Section,
		},
	})
}
