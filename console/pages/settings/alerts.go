package settings

import (
	"net/url"
	"strconv"

	"github.com/ballast-desk/ballast/console/ui"
	"github.com/ballast-desk/ballast/console/web"
	"github.com/ballast-desk/ballast/domain/alert"
	"github.com/ballast-desk/ballast/domain/op"
)

// channelKind is how a person finds a service's address.
type channelKind struct {
	kind                alert.Kind
	name, example, help string
}

var channelKinds = []channelKind{
	{alert.Slack, "Slack", "https://hooks.slack.com/services/…", "In a Slack app, turn on Incoming Webhooks, and add one for the conversation."},
	{alert.Discord, "Discord", "https://discord.com/api/webhooks/…", "In the Discord channel's settings, open Integrations, then Webhooks, and copy one's URL."},
	{alert.Telegram, "Telegram", "https://api.telegram.org/bot<token>/sendMessage?chat_id=<chat>", "Get a token from BotFather, write to your bot, and read the chat's id from its getUpdates."},
	{alert.Ntfy, "ntfy", "https://ntfy.sh/<topic>", "Choose a topic that nobody could guess, and subscribe to it. A login may go before the host."},
	{alert.Email, "E-mail", "risk@example.com", "One recipient. The server needs a mail relay."},
	{alert.Webhook, "Webhook", "https://example.com/ballast", "It gets JSON, signed as Standard Webhooks says. The secret is shown once, on the next page."},
}

// kindOf falls back to the first kind.
func kindOf(kind alert.Kind) channelKind {
	for _, k := range channelKinds {
		if k.kind == kind {
			return k
		}
	}
	return channelKinds[0]
}

func kindLinks(v *web.Visit, current channelKind) (links []ui.Link) {
	for _, k := range channelKinds {
		links = append(links, ui.Link{Title: k.name, URL: v.URL("/alerts/new", "kind", string(k.kind)), Current: k == current})
	}
	return links
}

func alertOptions() (options []ui.Option) {
	for _, t := range alert.Types() {
		options = append(options, ui.Option{Value: string(t), Label: t.Title()})
	}
	return options
}

func channelValues(name string, silentMinutes int, types []alert.Type) url.Values {
	values := web.Values("name", name, "silent_minutes", strconv.Itoa(silentMinutes))
	for _, t := range types {
		values.Add("events", string(t))
	}
	return values
}

var errNoTypes = op.Invalid("events", "must have at least one ticked")

func showChannels(v *web.Visit) error {
	listing, err := web.Call(v, alert.ListChannels, op.None{})
	if err != nil {
		return err
	}
	return v.Render("Alerts", channelsPage(v, listing.Channels))
}

func showNewChannel(v *web.Visit) error {
	k := kindOf(alert.Kind(v.Query("kind")))
	f := v.FormOf(v.URL("/alerts/new", "kind", string(k.kind)), channelValues(k.name, alert.DefaultSilentMinutes, alert.Types()))
	return v.Render("Add a channel", newChannelPage(v, k, f))
}

// createChannel renders a webhook's secret instead of redirecting, since a secret must never be put in a URL or a cookie.
func createChannel(v *web.Visit) error {
	if v.WasShown() {
		return v.Done(v.URL("/alerts"), "", "that channel was made, and its secret is not shown again. If you did not copy it, remove the channel and add another")
	}
	if !v.Request().PostForm.Has("events") {
		return v.Refuse(errNoTypes, showNewChannel)
	}
	made, err := web.Submit(v, alert.CreateChannel)
	if err != nil {
		return v.Refuse(err, showNewChannel)
	}
	if made.Secret == "" {
		return v.Done(v.ChannelURL(made.ID), "The channel is added. Send it a test.")
	}
	v.NoteShown()
	return v.Render("Your webhook's secret", channelSecretPage(v, made))
}

func showChannel(v *web.Visit) error {
	log, err := web.Call(v, alert.ListDeliveries, alert.LogInput{Ref: alert.Ref{ChannelID: v.Query("channel_id")}, Paging: v.Paging()})
	if err != nil {
		return err
	}
	return v.Render(log.Channel.Name, channelPage(v, log))
}

func updateChannel(v *web.Visit) error {
	if !v.Request().PostForm.Has("events") {
		return v.Refuse(errNoTypes, showChannel)
	}
	changed, err := web.Submit(v, alert.UpdateChannel)
	if err != nil {
		return v.Refuse(err, showChannel)
	}
	return v.Done(v.ChannelURL(changed.ID), "The channel is saved.")
}

func testChannel(v *web.Visit) error {
	result, err := web.Submit(v, alert.TestChannel)
	if err != nil {
		return v.Refuse(err, showChannel)
	}
	page := v.ChannelURL(v.Query("channel_id"))
	if !result.Delivered {
		return v.Done(page, "", "the test was not delivered: "+result.Error)
	}
	return v.Done(page, "The test was delivered.")
}

func removeChannel(v *web.Visit) error {
	if _, err := web.Submit(v, alert.RemoveChannel); err != nil {
		return v.Refuse(err, showChannels)
	}
	return v.Done(v.URL("/alerts"), "The channel is removed.")
}
