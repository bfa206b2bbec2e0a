// Package agents is the Agents section of the console: connecting agents and feeds, and revoking their access.
package agents

import (
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/feed"
)

// Section has the section's tabs and routes.
var Section = web.Section{
	Title: "Agents",
	Icon:  "M3 5.5h10v7.5H3zM8 5.5v-3M6 8.5v1.5M10 8.5v1.5M1 9.2h2M13 9.2h2",
	Tabs: []web.Tab{
		{Title: "Agents", Keywords: "tokens", Routes: []web.Route{
			web.Get("/agents", showAgents),
			web.Get("/agents/new", showNewToken),
			web.Post("/agents/new", createToken),
			web.Post("/agents/revoke", revokeToken),
		}},
		{Title: "Connect", Keywords: "feeds guard python freqtrade ccxt tradingview alpaca hyperliquid", Routes: []web.Route{
			web.Get("/connect", showConnect),
			web.Post("/connect", issueFeed(feed.Create, showConnect)),
			web.Get("/connect/live", showLiveConnect),
			web.Get("/connect/feed", showFeed),
			web.Post("/connect/rotate", issueFeed(feed.Rotate, showFeed)),
			web.Post("/connect/replay", replayFeed),
			web.Post("/connect/rate", changeFeed(feed.SetRate, "The rate is saved. Replay any delivery that lacked it.")),
			web.Post("/connect/dismiss", changeFeed(feed.Dismiss, "The deliveries are dismissed.")),
			web.Post("/connect/revoke", changeFeed(feed.Revoke, "The feed is revoked.")),
		}},
	},
}
