package notify

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/ballast-desk/ballast/domain/alert"
)

// The most text that each service takes: Slack in one block, and ntfy in bytes, past which a message becomes an attachment.
const slackLimit, discordLimit, telegramLimit, ntfyLimit = 3000, 2000, 4096, 4096

// formats write a message's body, and add to its request what else the service needs.
var formats = map[alert.Kind]func(*http.Request, alert.Target, alert.Message) ([]byte, error){
	alert.Webhook: webhook, alert.Slack: slack, alert.Discord: discord, alert.Telegram: telegram, alert.Ntfy: ntfy,
}

// fit escapes text, and cuts it between two characters if it must. It counts bytes, which are never fewer than what a service counts.
func fit(text string, limit int, escape func(rune) string) string {
	const ellipsis = "…"
	var out strings.Builder
	for _, r := range text {
		escaped := escape(r)
		if out.Len()+len(escaped)+len(ellipsis) > limit {
			return out.String() + ellipsis
		}
		out.WriteString(escaped)
	}
	return out.String()
}

func verbatim(r rune) string { return string(r) }

// webhook follows Standard Webhooks. The signed time is the attempt's, which a receiver holds against its own clock.
func webhook(request *http.Request, to alert.Target, m alert.Message) ([]byte, error) {
	body, err := json.Marshal(m)
	if err != nil {
		return nil, err
	}
	signer, err := webhooks.NewWebhook(to.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(m.ID, now, body)
	request.Header.Set(webhooks.HeaderWebhookID, m.ID)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	return body, err
}

var slackControls = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack shows the text in a plain_text block. The top-level text is what a notification shows.
func slack(_ *http.Request, _ alert.Target, m alert.Message) ([]byte, error) {
	type text struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji *bool  `json:"emoji,omitempty"`
	}
	type block struct {
		Type string `json:"type"`
		Text text   `json:"text"`
	}
	plain := fit(m.Text, slackLimit, func(r rune) string { return slackControls.Replace(string(r)) })
	return json.Marshal(struct {
		Text        string  `json:"text"`
		Markup      bool    `json:"mrkdwn"`
		UnfurlLinks bool    `json:"unfurl_links"`
		UnfurlMedia bool    `json:"unfurl_media"`
		Blocks      []block `json:"blocks"`
	}{Text: plain, Blocks: []block{
		{"section", text{"plain_text", plain, new(false)}},
		{"section", text{Type: "mrkdwn", Text: "<" + slackControls.Replace(m.URL) + "|Open in Ballast>"}},
	}})
}

// discord has no plain mode, so each character that could start markup, a mention or a link is escaped.
func discord(request *http.Request, _ alert.Target, m alert.Message) ([]byte, error) {
	const suppressEmbeds = 1 << 2
	// Without wait, Discord reports success for a message that it did not save.
	query := request.URL.Query()
	query.Set("wait", "true")
	request.URL.RawQuery = query.Encode()

	link := "\n<" + m.URL + ">"
	type mentions struct {
		Parse []string `json:"parse"`
	}
	return json.Marshal(struct {
		Content         string   `json:"content"`
		AllowedMentions mentions `json:"allowed_mentions"`
		Flags           int      `json:"flags"`
	}{fit(m.Text, discordLimit-len(link), func(r rune) string {
		if strings.ContainsRune("\\*_~`|<>[]#@:/", r) {
			return `\` + string(r)
		}
		return string(r)
	}) + link, mentions{[]string{}}, suppressEmbeds})
}

// telegram finds mentions, commands and links even in plain text, but not inside a code entity.
func telegram(request *http.Request, _ alert.Target, m alert.Message) ([]byte, error) {
	type entity struct {
		Type   string `json:"type"`
		Offset int    `json:"offset"`
		Length int    `json:"length"`
	}
	type preview struct {
		IsDisabled bool `json:"is_disabled"`
	}
	link, query := "\n"+m.URL, request.URL.Query()
	text := fit(m.Text, telegramLimit-len(link), verbatim)
	return json.Marshal(struct {
		ChatID   string   `json:"chat_id"`
		Text     string   `json:"text"`
		Entities []entity `json:"entities"`
		Preview  preview  `json:"link_preview_options"`
	}{query.Get("chat_id"), text + link, []entity{{"code", 0, len(utf16.Encode([]rune(text)))}}, preview{true}})
}

// ntfy reads its options from headers, so the text goes only in the body.
func ntfy(request *http.Request, _ alert.Target, m alert.Message) ([]byte, error) {
	request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	request.Header.Set("Title", m.Title)
	request.Header.Set("Click", m.URL)
	link := "\n" + m.URL
	return []byte(fit(m.Text, ntfyLimit-len(link), verbatim) + link), nil
}
