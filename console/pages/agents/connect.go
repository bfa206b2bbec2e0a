package agents

import (
	"slices"

	"github.com/ballast-desk/ballast/console/format"
	"github.com/ballast-desk/ballast/console/parts"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/feed"
	"github.com/ballast-desk/ballast/domain/op"
	"github.com/ballast-desk/ballast/domain/team"
)

// connections are the book's feeds and its working agents.
type connections struct {
	feeds  []feed.View
	agents []team.TokenView
}

func loadConnections(v *web.Visit) (connections, error) {
	listing, err := web.Call(v, feed.List, v.InBook())
	if err != nil {
		return connections{}, err
	}
	tokens, err := parts.LoadAgents(v)
	return connections{
		feeds:  slices.DeleteFunc(listing.Feeds, func(f feed.View) bool { return f.Status == feed.IsRevoked }),
		agents: slices.DeleteFunc(tokens, func(t team.TokenView) bool { return t.Book != v.Book.Name || t.Status != team.TokenActive }),
	}, err
}

func showConnect(v *web.Visit) error {
	c, err := loadConnections(v)
	if err != nil {
		return err
	}
	return v.Render("Connect", connectPage(v, c))
}

// showLiveConnect answers for the whole book, or for the one feed or agent that the address names.
func showLiveConnect(v *web.Visit) error {
	if v.Query("feed_id") != "" {
		f, err := loadFeed(v)
		if err != nil {
			return err
		}
		return v.RenderPart(feedState(v, f))
	}
	c, err := loadConnections(v)
	if err != nil {
		return err
	}
	if id := v.Query("token_id"); id != "" {
		heard := slices.ContainsFunc(c.agents, func(t team.TokenView) bool { return t.ID == id && t.LastUsedAt != nil })
		return v.RenderPart(firstCall(heard))
	}
	return v.RenderPart(connectionList(v, c))
}

func loadFeed(v *web.Visit) (feed.View, error) {
	listing, err := web.Call(v, feed.List, v.InBook())
	if err != nil {
		return feed.View{}, err
	}
	if i := slices.IndexFunc(listing.Feeds, func(f feed.View) bool { return f.ID == v.Query("feed_id") }); i >= 0 {
		return listing.Feeds[i], nil
	}
	return feed.View{}, op.Errorf(op.NotFound, "the book %q has no such feed", v.Book.Name)
}

func showFeed(v *web.Visit) error {
	f, err := loadFeed(v)
	if err != nil {
		return err
	}
	return v.Render(f.Name, feedPage(v, f))
}

func feedURL(v *web.Visit, step, id string) string { return v.URL("/connect/"+step, "feed_id", id) }

// issueFeed renders the feed's secret URL instead of redirecting, since a secret must never be put in another URL or a cookie.
func issueFeed[In any](operation *op.Operation[In, feed.Issued], again web.Handler) web.Handler {
	return func(v *web.Visit) error {
		if v.WasShown() {
			return v.Done(v.URL("/connect"), "", "that address was made, and is not shown again. If you did not copy it, open the feed and rotate it")
		}
		issued, err := web.Submit(v, operation)
		if err != nil {
			return v.Refuse(err, again)
		}
		if issued.URL == "" {
			return v.Done(feedURL(v, "feed", issued.ID), "The feed is made.")
		}
		v.NoteShown()
		return v.Render("Your feed's address", issuedFeedPage(v, issued))
	}
}

// changeFeed runs an operation on a feed, and shows the feed again.
func changeFeed[In any](operation *op.Operation[In, feed.View], done string) web.Handler {
	return func(v *web.Visit) error {
		f, err := web.Submit(v, operation)
		if err != nil {
			return v.Refuse(err, showFeed)
		}
		return v.Done(feedURL(v, "feed", f.ID), done)
	}
}

func replayFeed(v *web.Visit) error {
	out, err := web.Submit(v, feed.Replay)
	if err != nil {
		return v.Refuse(err, showFeed)
	}
	return v.Done(feedURL(v, "feed", out.Feed.ID), "The feed added "+format.Plural(out.Recorded, "new fill", "new fills")+".")
}
